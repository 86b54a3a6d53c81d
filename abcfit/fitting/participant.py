"""Each participant's part of a fit's result, and their posteriors as ArviZ holds them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.inference.weighted import effective_sample_size, resample
from abcfit.messages import option
from abcfit.reports.wording import Names, chosen


@dataclass(frozen=True)
class ParticipantFit:
    """One participant's entry in the run's `fits`, and their rows of each table."""

    record: dict[str, Any]
    simulated: bool
    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: pd.DataFrame
    priors: pd.DataFrame

    def only(self, parameters: Names) -> Self:
        """With the estimates of these parameters, in this order."""
        names = chosen(list(self.estimates["parameter"]), parameters)
        estimates = self.estimates.set_index("parameter").loc[names].reset_index()
        return replace(self, estimates=estimates)

    @property
    def is_bootstrap(self) -> bool:
        """The draws are replicates of a point estimate, which no prior enters."""
        return self.priors.empty

    @property
    def weights(self) -> np.ndarray:
        return self.draws["weight"].to_numpy()


def to_inference_data(run: dict[str, Any], people: list[ParticipantFit], draws: int) -> Any:
    try:
        import arviz
    except ImportError as error:
        remedy = 'In your clone, run pip install -e ".[arviz]".'
        raise UsageError(f"This needs ArviZ. {remedy}") from error

    if people[0].is_bootstrap:
        remedy = f"Fit with {option('method', 'abc')}."
        raise UsageError(f"Maximum likelihood gives no posterior. {remedy}")
    rng = np.random.default_rng(run["seed"])
    names = list(dict.fromkeys(name for one in people for name in one.estimates["parameter"]))
    rows = [rng.permutation(resample(one.weights, draws, rng)) for one in people]
    values = np.stack(
        [one.draws[names].to_numpy(float)[own] for one, own in zip(people, rows, strict=True)], 1
    )
    posterior = arviz.dict_to_dataset(
        {name: values[None, :, :, column] for column, name in enumerate(names)},
        coords={"participant": [one.record["participant"] for one in people]},
        dims={name: ["participant"] for name in names},
        attrs={
            "inference_library": "abcfit",
            "inference_library_version": run["versions"]["abcfit"],
            "effective_sample_size": [effective_sample_size(one.weights) for one in people],
        },
    )
    if arviz.__version__.startswith("0."):  # the newest that Python 3.11 can install
        return arviz.InferenceData(posterior=posterior)
    return arviz.convert_to_datatree(posterior)
