"""Confidence intervals from the Autocorrelated Bayesian Sampler: produced, and evaluated.

A belief that was always centred on the truth could not be tested for calibration. So its centre
misses by `error_ratio` times a draw from the target: at 1, the truth is one more such draw.
"""

from typing import Any

import numpy as np

from abcfit.simulators.lanes import normals

from .fixed_samples import QUANTILES, SHARE, draw_samples
from .magnitudes import MagnitudeDesign, rounded


def produce_intervals(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    level: np.ndarray,
    *,
    lapse: np.ndarray,
    lapse_sd: np.ndarray,
    **belief: Any,
) -> dict[str, np.ndarray]:
    """`lower` and `upper`, the interpolated sample quantiles that hold `level`, and `samples`."""
    asked = np.array([1 - level, 1 + level]) / 2
    centre, sd, bounds = _sample(design, rng, QUANTILES, asked, **belief)
    lapsed = design.lapses(rng, lapse)
    errors = design.slips(rng, lapsed, lapse_sd)
    responses = {"samples": np.broadcast_to(design.per_trial(belief["n_samples"]), centre.shape)}
    for role, distance in zip(("lower", "upper"), bounds, strict=True):
        distance.reshape(-1)[lapsed] += errors
        responses[role] = design.report(distance, centre, sd)
    return responses


def evaluate_intervals(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    lower: np.ndarray,
    upper: np.ndarray,
    *,
    probability_noise: np.ndarray,
    lapse: np.ndarray,
    **belief: Any,
) -> dict[str, np.ndarray]:
    """`estimate`, the share of samples from `lower` to `upper`, and `samples`."""
    asked = design.to_scale(np.array([lower, upper]))
    centre, sd, [share] = _sample(design, rng, SHARE, asked, **belief)
    share += normals(rng, share.shape) * design.per_trial(probability_noise)
    lapsed = design.lapses(rng, lapse)
    share.put(lapsed, rng.random(len(lapsed)))
    share = rounded(share, design.resolution)
    share[np.isnan(sd).any(axis=1)] = np.nan
    samples = np.broadcast_to(design.per_trial(belief["n_samples"]), centre.shape)
    return {"estimate": np.clip(share, 0, 1, out=share), "samples": samples}


def _sample(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    readout: int,
    asked: np.ndarray,
    *,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    error_ratio: np.ndarray,
    **sampler: Any,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The belief's centre and SD, and the readout of its samples."""
    (centre, sd), target = design.belief(bias, gain, target_sd), sampler.get("target")
    draws = rng.choice(target.quantiles, centre.shape) if target else normals(rng, centre.shape)
    centre -= draws * design.per_trial(sd * error_ratio)
    return centre, sd, draw_samples(design, rng, centre, sd, readout, asked, **sampler)[1:]
