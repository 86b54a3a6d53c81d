"""Posteriors as ArviZ holds them: draws of equal weight."""

from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.inference.weighted import effective_sample_size

from .report.data import FitData, participant_fits


def to_inference_data(fit: FitData, draws: int) -> Any:
    try:
        import arviz
    except ImportError as error:
        raise UsageError(
            'This needs ArviZ. In your clone, run pip install -e ".[arviz]".'
        ) from error

    people = participant_fits(fit)
    if people[0].is_bootstrap:
        raise UsageError("Maximum likelihood gives no posterior. Fit with abcfit.ABC().")
    rng, names = np.random.default_rng(fit.run["seed"]), list(fit.estimates["parameter"].unique())
    values = np.stack(
        [one.draws[names].to_numpy(float)[_resampled(one.weights, draws, rng)] for one in people], 1
    )
    return arviz.from_dict(
        posterior={name: values[None, :, :, column] for column, name in enumerate(names)},
        coords={"participant": [one.record["participant"] for one in people]},
        dims={name: ["participant"] for name in names},
        posterior_attrs={
            "inference_library": "abcfit",
            "inference_library_version": fit.run["versions"]["abcfit"],
            "effective_sample_size": [effective_sample_size(one.weights) for one in people],
        },
    )


def _resampled(weights: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Systematic, so that each draw appears as often as its weight says, to within one."""
    points = (rng.random() + np.arange(size)) / size * weights.sum()
    return rng.permutation(np.searchsorted(np.cumsum(weights)[:-1], points, side="right"))
