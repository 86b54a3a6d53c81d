"""How a choice depends on the trials before it.

These statistics carry most of what data can say about a sampler's autocorrelation, and they
separate it from a slow drift in pace.
"""

from functools import partial

import numpy as np

from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import Responses, Statistic, Summary, combine

from .cells import Cell, ChoiceLayout

RUN_LENGTHS = (8, 32)
FEWEST_PER_HISTORY = 5
_MEASURES = ("accuracy", "mean relative log RT", "SD of log RT")
_HISTORIES = (
    "same side after a correct response",
    "other side after an error",
    "same side after an error",
    "other side after a correct response",
)


def sequential_effects(layout: ChoiceLayout) -> Summary:
    """For each condition: responses by the previous trial, and the slow variation of log RT."""
    side = np.sign(layout.stimulus).astype(np.float32)
    follows_scored = np.roll(layout.scored, 1) & ~layout.session_start
    change = side * np.roll(side, 1) * follows_scored
    parts = []
    for cell in layout.conditions():
        transitions = np.column_stack([change > 0, change < 0])[cell.trials].astype(np.float32)
        adjacent = (np.diff(cell.trials) == 1) & ~layout.session_start[cell.trials[1:]]
        compute = partial(_of_condition, cell, transitions, adjacent.astype(np.float32))
        parts.append(Summary(_statistics(cell), compute))
    return combine(*parts)


def _statistics(cell: Cell) -> tuple[Statistic, ...]:
    history = partial(cell.statistic, family=cell.name("effects of the previous trial"))
    pace = partial(cell.statistic, family=cell.name("slow changes of pace"))
    return (
        *(history(f"{what}, {when}") for when in _HISTORIES for what in _MEASURES),
        history("share of repeated responses"),
        pace("lag-1 correlation of log RT"),
        *(pace(f"SD of log RT between runs of {n} trials", positive=True) for n in RUN_LENGTHS),
        pace(f"SD of relative speed between runs of {RUN_LENGTHS[0]} trials", positive=True),
    )


def _of_condition(
    cell: Cell, transitions: np.ndarray, adjacent: np.ndarray, responses: Responses
) -> np.ndarray:
    response = responses["response"].take(cell.trials, axis=1)
    previous = responses["response"].take(cell.trials - 1, axis=1)
    answered = ~np.isnan(response)
    log_rt = _centred_log(responses["rt"].take(cell.trials, axis=1), answered)
    squared = log_rt * log_rt
    correct = response == cell.target

    columns = []
    repeats = pairs = 0.0
    for previous_is_target in (True, False):
        target = cell.target if previous_is_target else -cell.target
        chosen = ((previous == target) & answered).astype(np.float32)
        count = chosen @ transitions
        hits, total, squares = ((chosen * v) @ transitions for v in (correct, log_rt, squared))
        repeats += (hits if previous_is_target else count - hits).sum(axis=1)
        pairs += count.sum(axis=1)
        count[count < FEWEST_PER_HISTORY] = np.nan
        mean = total / count
        spread = np.sqrt(np.maximum(squares / count - mean**2, 0))
        columns.append(np.stack([hits / count, mean, spread], axis=2).reshape(len(count), -1))

    variance = squared.mean(axis=1)
    lag_1 = (log_rt[:, 1:] * log_rt[:, :-1]) @ adjacent / adjacent.sum() / variance
    runs = [_between_runs(log_rt, length) for length in RUN_LENGTHS]
    # Decisions' own noise is mostly in the slow tail, so pace shows more clearly in 1 / RT.
    runs.append(_between_runs(np.exp(-log_rt), RUN_LENGTHS[0]))
    return np.column_stack([*columns, repeats / pairs, lag_1, *runs])


def _centred_log(rt: np.ndarray, answered: np.ndarray) -> np.ndarray:
    """Log RT less its mean, and 0 on missed trials. Outliers are pulled in to the 2% quantiles."""
    limits = row_quantiles(rt, (0.02, 0.98)).astype(np.float32)
    log_rt = np.log(np.fmin(np.fmax(rt, limits[:, :1]), limits[:, 1:]))
    weight = answered.astype(np.float32)
    log_rt *= weight
    log_rt -= log_rt.sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True)
    log_rt *= weight
    return log_rt


def _between_runs(values: np.ndarray, length: int) -> np.ndarray:
    n_runs = values.shape[1] // length
    if n_runs < 3:
        return np.full(len(values), np.nan)
    runs = values[:, : n_runs * length].reshape(len(values), n_runs, length)
    return (runs @ np.full(length, 1 / length, np.float32)).std(axis=1)
