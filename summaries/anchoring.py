"""Anchoring and repulsion: how a decision's boundary moves the estimate that follows it.

Centres are means of the three quartiles, which outliers hardly move.
"""

import numpy as np

from .quantiles import row_quantiles

_FEWEST_PER_SIDE = 3
_FEWEST_FOR_TROUGH = 12


def centre_and_iqr(values: np.ndarray) -> np.ndarray:
    quartiles = row_quantiles(values, (0.25, 0.5, 0.75))
    return np.column_stack([quartiles.mean(axis=1), quartiles[:, 2] - quartiles[:, 0]])


def pull(estimate: np.ndarray, stimulus: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """How far estimates move toward the boundary: above 0 is anchoring, and below 0 repulsion.

    Boundaries above and below the stimulus count equally, so a constant bias cancels. Failing to
    tell close stimuli apart also gives a pull, and can hide a repulsion that `trough` shows.

    Parameters
    ----------
    estimate : ndarray, (data sets, trials)
        NaN where there is none.
    stimulus, boundary : ndarray, (trials,)

    Returns
    -------
    ndarray, (data sets,)
    """
    error, sides = estimate - stimulus, []
    for side in (-1, 1):
        trials = np.flatnonzero(np.sign(boundary - stimulus) == side)
        if len(trials) >= _FEWEST_PER_SIDE:
            sides.append(side * centre_and_iqr(error[:, trials])[:, 0])
    return np.mean(sides, axis=0) if sides else np.full(len(estimate), np.nan)


def trough(estimate: np.ndarray, stimulus: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """Repulsion as a lack of estimates at the boundary, from -1 to 1 (none is there).

    A window on the boundary, a quarter of the IQR wide, is compared with the geometric mean of its
    two neighbours. No log-concave density, such as a normal with any bias, gives more than 0.
    Rounded estimates are spread evenly over their step, and windows hold whole steps.
    It is NaN if the windows hold few estimates, or if the stimuli themselves avoid the middle one.

    Parameters
    ----------
    estimate : ndarray, (data sets, trials)
        NaN where there is none.
    stimulus, boundary : ndarray, (trials,)

    Returns
    -------
    ndarray, (data sets,)
    """
    gap = estimate - boundary
    steps = np.diff(np.sort(estimate, axis=1).astype(float))
    step = np.min(steps, axis=1, where=steps > 0, initial=np.inf)
    step[np.isinf(step)] = np.nan
    width = np.maximum(np.round(centre_and_iqr(gap)[:, 1] / 4 / step), 1) * step
    edges = np.multiply.outer([-1.5, -0.5, 0.5, 1.5], width)[..., None]
    under = np.nansum(np.clip((edges - gap) / step[:, None] + 0.5, 0, 1), axis=2)
    below, on, above = np.diff(under, axis=0)
    beside = np.sqrt(below * above)
    telling = (beside + on >= _FEWEST_FOR_TROUGH) & (np.abs(stimulus - boundary).min() < width)
    return np.where(telling, beside - on, np.nan) / (beside + on)


def anchoring_index(estimate: np.ndarray, stimulus: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """The least-squares slope of estimates on the boundary, with the stimulus held constant.

    0 ignores the boundary, and 1 repeats it. Unlike `pull`, this is not fooled by a compressed
    scale. It is NaN if the boundary is constant or follows the stimulus.

    Parameters
    ----------
    estimate : ndarray, (data sets, trials)
        NaN where there is none.
    stimulus, boundary : ndarray, (trials,)

    Returns
    -------
    ndarray, (data sets,)
    """
    predictors = np.column_stack([boundary, stimulus, np.ones(len(stimulus))])
    slopes = np.full(len(estimate), np.nan)
    for row, values in enumerate(estimate):
        given = predictors[~np.isnan(values)]
        if len(given) > 3 and np.linalg.matrix_rank(given) > np.linalg.matrix_rank(given[:, 1:]):
            slopes[row] = np.linalg.lstsq(given, values[~np.isnan(values)], rcond=None)[0][0]
    return slopes
