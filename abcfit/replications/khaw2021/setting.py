"""The data, and the paper's conventions for fitting it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import abcfit.catalogue
from abcfit.core.errors import FitError
from abcfit.core.model import Model
from abcfit.datasets import TrialTable
from abcfit.fitting.result import FitResult
from abcfit.fitting.run import fit
from abcfit.inference.mle.method import MLE
from abcfit.tasks.forecast.clipping import FACE_VALUE

from .published import OWN, PARAMETERS, SHARED, VARIANTS

HAZARD, GRID = 0.005, 101
CONVENTIONS = {"timing": "before", "clipping": FACE_VALUE}
QUICK = MLE(bootstrap=0, check=False)


def paper_model(name: str, trials: str = "adjusted") -> Model:
    model = abcfit.catalogue.model(name).set(**CONVENTIONS, trials=trials, persistence=0)
    return model.set(hazard=HAZARD, grid=GRID) if "grid" in model.settings else model


def variant(label: str, trials: str = "adjusted") -> Model:
    """One of the log-odds models of Tables 1 and 2."""
    roles = dict(zip(PARAMETERS, VARIANTS[label], strict=True))
    fixed = {name: role for name, role in roles.items() if role not in (SHARED, OWN)}
    shared = [name for name, role in roles.items() if role == SHARED]
    return paper_model("log-odds", trials).set(**fixed).share(*shared)


@dataclass(frozen=True)
class Fitter:
    """Fits that must include every subject, or the tables would not be the paper's."""

    data: TrialTable
    seed: int
    workers: int | None

    def fit(self, model: Model, method: MLE = QUICK) -> FitResult:
        return self.run(fit, model, method)

    def run(self, verb: Callable[..., Any], models: Any, method: MLE) -> Any:
        found = verb(self.data, models, method, rng=self.seed, workers=self.workers, progress=False)
        for subject, reason in found.run["failures"].items():
            raise FitError(f"The replication needs every subject, but {subject} failed: {reason}")
        return found
