"""Confidence intervals from the Autocorrelated Bayesian Sampler: produced, and evaluated.

A belief that was always centred on the truth could not be tested for calibration. So its centre
misses by `error_ratio` times a draw from the target: at 1, the truth is one more such draw.
"""

from typing import Any

import numpy as np

from abcfit.simulators.lanes import normals
from abcfit.simulators.targets import Target

from .fixed_samples import QUANTILES, SHARE, draw_samples
from .magnitudes import LAPSE_SD, MagnitudeDesign, rounded


def produce_intervals(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    level: np.ndarray,
    *,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    error_ratio: np.ndarray,
    lapse: np.ndarray,
    **sampler: Any,
) -> dict[str, np.ndarray]:
    """`lower` and `upper`, the interpolated sample quantiles that hold `level`, and `samples`."""
    centre, sd = _belief(design, rng, bias, gain, target_sd, error_ratio, sampler.get("target"))
    asked = np.array([1 - level, 1 + level]) / 2
    _, lower, upper = draw_samples(design, rng, centre, sd, QUANTILES, asked, **sampler)
    lapsed = design.lapses(rng, lapse)
    errors = rng.normal(0, LAPSE_SD, len(lapsed))
    responses = {"samples": np.broadcast_to(design.per_trial(sampler["n_samples"]), centre.shape)}
    for role, distance in (("lower", lower), ("upper", upper)):
        distance.reshape(-1)[lapsed] += errors
        responses[role] = design.report(distance, centre, sd)
    return responses


def evaluate_intervals(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    lower: np.ndarray,
    upper: np.ndarray,
    *,
    target_sd: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    error_ratio: np.ndarray,
    probability_noise: np.ndarray,
    lapse: np.ndarray,
    **sampler: Any,
) -> dict[str, np.ndarray]:
    """`estimate`, the share of samples from `lower` to `upper`, and `samples`."""
    centre, sd = _belief(design, rng, bias, gain, target_sd, error_ratio, sampler.get("target"))
    asked = design.to_scale(np.array([lower, upper]))
    _, share = draw_samples(design, rng, centre, sd, SHARE, asked, **sampler)
    share += normals(rng, share.shape) * design.per_trial(probability_noise)
    lapsed = design.lapses(rng, lapse)
    share.put(lapsed, rng.random(len(lapsed)))
    share = rounded(share, design.resolution)
    share[np.isnan(sd).any(axis=1)] = np.nan
    samples = np.broadcast_to(design.per_trial(sampler["n_samples"]), centre.shape)
    return {"estimate": np.clip(share, 0, 1, out=share), "samples": samples}


def _belief(
    design: MagnitudeDesign,
    rng: np.random.Generator,
    bias: np.ndarray,
    gain: np.ndarray,
    target_sd: np.ndarray,
    error_ratio: np.ndarray,
    target: Target | None,
) -> tuple[np.ndarray, np.ndarray]:
    centre, sd = design.belief(bias, gain, target_sd)
    draws = rng.choice(target.quantiles, centre.shape) if target else normals(rng, centre.shape)
    centre -= draws * design.per_trial(sd * error_ratio)
    return centre, sd
