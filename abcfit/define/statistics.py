"""A user's own summaries, as batch statistics."""

from collections.abc import Sequence

import numpy as np

from abcfit.core.errors import FitError, UsageError
from abcfit.core.trials import Trials
from abcfit.summaries.summary import Responses, Statistic, Summary

from .calls import SummaryCalls
from .functions import UserFunction
from .inputs import design_arrays
from .processes import run


def own_summaries(
    functions: Sequence[UserFunction], trials: Trials, roles: Sequence[str], drawn: bool
) -> list[Summary]:
    """A statistic that several models bring counts once. `roles` are all that the task writes."""
    batch = trials.as_batch()
    known: dict[str, float] = {}
    parts = []
    for function in functions:
        if lacking := [r for r in function.arguments if r in roles and r not in trials.responses]:
            raise UsageError(
                f"{function.name} summarises {lacking[0]}, which the data or one of the models "
                f"lack. Give its column with --column {lacking[0]}=NAME, or drop that summary."
            )
        [observed] = _evaluate(function, trials, batch)
        for name in observed.keys() & known.keys():
            if not np.array_equal(observed[name], known[name], equal_nan=True):
                raise UsageError(f"Two summaries are called {name!r}, but differ. Rename one.")
        if names := [name for name in observed if name not in known]:
            parts.append(_summary(function, trials, names, drawn))
        known |= observed
    if functions and not parts and drawn:
        raise FitError(f"{functions[0].name} gives no statistic for these data.")
    return parts


def _summary(function: UserFunction, trials: Trials, names: list[str], drawn: bool) -> Summary:
    def compute(responses: Responses) -> np.ndarray:
        rows = _evaluate(function, trials, responses)
        return np.array([[row.get(name, np.nan) for name in names] for row in rows])

    statistics = (Statistic(n, negligible=np.nan, measure=n if drawn else "other") for n in names)
    return Summary(tuple(statistics), compute)


def _evaluate(function: UserFunction, trials: Trials, batch: Responses) -> list[dict[str, float]]:
    """It sees the trials on which the data and the batch have every response that it takes."""
    taken = {role: batch[role] for role in trials.responses if role in function.arguments}
    kept = np.all([~np.isnan(trials.responses[role]) for role in taken], axis=0) | trials.timed_out
    kept = kept & np.all([~np.isnan(values) for values in taken.values()], axis=0)
    design = {
        name: one for name, one in design_arrays(trials).items() if name in function.arguments
    }
    return run(SummaryCalls(function, taken, design, kept))
