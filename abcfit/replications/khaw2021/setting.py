"""The data, and the paper's conventions for fitting it."""

from dataclasses import dataclass
from typing import TypeVar

import abcfit.catalogue
from abcfit.comparison.candidates import labelled
from abcfit.comparison.result import ComparisonResult
from abcfit.comparison.run import compare_models
from abcfit.core.errors import FitError
from abcfit.core.model import Model
from abcfit.datasets import TrialTable
from abcfit.execution import Execution
from abcfit.fitting.result import FitResult
from abcfit.fitting.run import fit_study
from abcfit.inference.mle.method import MLE
from abcfit.tasks.forecast.clipping import FACE_VALUE
from abcfit.tasks.study import Study

from .published import OWN, PARAMETERS, SHARED, VARIANTS

R = TypeVar("R", FitResult, ComparisonResult)

COMMAND = "replicate khaw2021"
HAZARD, GRID = 0.005, 101
CONVENTIONS = {"timing": "before", "clipping": FACE_VALUE}
QUICK = MLE(bootstrap=0, check=False)


def paper_model(name: str, trials: str = "adjusted") -> Model:
    model = abcfit.catalogue.model(name).set(**CONVENTIONS, trials=trials)
    model = model.set(persistence=0, responsiveness=0)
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
    execution: Execution

    def fit(self, model: Model, method: MLE = QUICK) -> FitResult:
        study = Study.of(self.data, model)
        return _of_everyone(fit_study(study, method, self.seed, self.execution, COMMAND))

    def compare(self, models: dict[str, Model], method: MLE) -> ComparisonResult:
        found = compare_models(self.data, labelled(models), method, self.seed, self.execution)
        return _of_everyone(found)


def _of_everyone(result: R) -> R:
    for subject, reason in result.run["failures"].items():
        raise FitError(f"The replication needs every subject, but {subject} failed: {reason}")
    return result
