"""Posteriors as ArviZ holds them: draws of equal weight."""

from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.inference.weighted import effective_sample_size, resample
from abcfit.messages import option

from .participant import ParticipantFit


def to_inference_data(run: dict[str, Any], people: list[ParticipantFit], draws: int) -> Any:
    try:
        import arviz
    except ImportError as error:
        raise UsageError(
            'This needs ArviZ. In your clone, run pip install -e ".[arviz]".'
        ) from error

    if people[0].is_bootstrap:
        remedy = f"Fit with {option('method', 'abc')}."
        raise UsageError(f"Maximum likelihood gives no posterior. {remedy}")
    rng = np.random.default_rng(run["seed"])
    names = list(dict.fromkeys(name for one in people for name in one.estimates["parameter"]))
    rows = [rng.permutation(resample(one.weights, draws, rng)) for one in people]
    values = np.stack(
        [one.draws[names].to_numpy(float)[own] for one, own in zip(people, rows, strict=True)], 1
    )
    return arviz.from_dict(
        posterior={name: values[None, :, :, column] for column, name in enumerate(names)},
        coords={"participant": [one.record["participant"] for one in people]},
        dims={name: ["participant"] for name in names},
        posterior_attrs={
            "inference_library": "abcfit",
            "inference_library_version": run["versions"]["abcfit"],
            "effective_sample_size": [effective_sample_size(one.weights) for one in people],
        },
    )
