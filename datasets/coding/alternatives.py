"""A trial table of choices among the regions between several boundaries, numbered from 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy

from abcfit.datasets.checks.evidence import reversed_participants
from abcfit.datasets.checks.order import order_problems
from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text, label_key, to_number
from abcfit.datasets.parse.columns import label_keys
from abcfit.datasets.parse.roles import find_column
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option, quoted

from .choices import choice_measures, choice_trials, fit_apart, unvarying_choices
from .feedback import feedback_remedy
from .trials import CodedTrials, problems_of, require_roles, stated_codes

MOST_ALTERNATIVES = 12
# In standard errors: enough to order two responses, and enough to doubt a stated order.
_ORDERED, _REVERSED = 2.0, -3.5


@dataclass(frozen=True, eq=False)
class AlternativesCoding(CodedTrials):
    """`response` and `feedback` are the alternatives' numbers, and `feedback` is 0 for none."""

    boundaries: tuple[float, ...]


def parse_boundaries(texts: Sequence[object]) -> tuple[float, ...]:
    values = tuple(to_number(cell_text(text)) for text in texts)
    ascending = np.isfinite(values).all() and (np.diff(values) > 0).all()
    if not (ascending and 0 < len(values) < MOST_ALTERNATIVES):
        raise DataError(
            f"The boundaries must be 1 to {MOST_ALTERNATIVES - 1} ascending numbers, not "
            f"{quoted(texts) or 'none'}. {_give_boundaries()}"
        )
    return values


def _give_boundaries() -> str:
    example = option("set", {"boundaries": "10,20,30"})
    return f"Give the stimulus values between the alternatives, as in {example}."


def region_of(stimulus: np.ndarray, boundaries: Sequence[float]) -> np.ndarray:
    """A stimulus on a boundary belongs to the upper region."""
    return np.searchsorted(boundaries, stimulus, side="right") + 1


def code_alternatives(
    table: TrialTable, *, boundaries: Sequence[float] | None, need_responses: bool = True
) -> AlternativesCoding:
    require_roles(table, ["stimulus"], ["response", "rt"], need_responses)
    trials, notes = choice_trials(table, need_responses)
    stimulus = trials["stimulus"]
    if not pd.api.types.is_float_dtype(stimulus) or {"intensity", "boundary"} & set(trials):
        raise DataError(
            "With several alternatives, the stimulus must be a number on the scale that they "
            "divide, with no intensity or boundary column. Use "
            f"{option('column', {'stimulus': 'NAME', 'intensity': '', 'boundary': ''})} to choose "
            "it and switch the others off."
        )
    cuts = tuple(boundaries or _boundaries_in_column(table, trials))
    if not cuts:
        cuts = _midway_between_stimuli(table, trials)
        notes.append(f"Put the boundaries at {', '.join(f'{cut:g}' for cut in cuts)}.")
    region = pd.Series(region_of(stimulus.to_numpy(), cuts), trials.index)
    if need_responses and region.nunique() == 1 < stimulus.nunique():
        raise DataError(f"All stimuli lie in one alternative. {_give_boundaries()}")
    frame = pd.DataFrame({"stimulus": stimulus, "feedback": region.mask(stimulus.isin(cuts), 0)})

    meanings = _numbers(len(cuts) + 1) | _stated(table, len(cuts) + 1)
    lost: dict[str, str] = {}
    if need_responses:
        meanings = _meanings(table, trials, region, len(cuts) + 1, notes)
        response = label_keys(trials["response"]).map(meanings)
        measures, lost = choice_measures(table, response, region, notes)
        frame = frame.join(measures)
    if "feedback" in trials:
        frame["feedback"] = _feedback(table, trials["feedback"], meanings, region)
    problems = _problems(table, frame, region) | lost
    return AlternativesCoding(frame, tuple(notes), problems, cuts)


def _boundaries_in_column(table: TrialTable, trials: pd.DataFrame) -> tuple[float, ...]:
    if not (name := find_column("boundaries", table.original.columns)):
        return ()
    texts = table.original[name][trials.index].map(cell_text).unique()
    if len(texts) > 1:
        raise DataError(f"The column '{name}' varies. Fit each set of them on its own.")
    return parse_boundaries(texts[0].split())


def _midway_between_stimuli(table: TrialTable, trials: pd.DataFrame) -> tuple[float, ...]:
    """Only where each stimulus has a response of its own."""
    values = np.unique(trials["stimulus"])
    missed = [key for key, meaning in table.labels.items() if label_key(meaning) == "missed"]
    answers = set(label_keys(trials["response"]).dropna()) if "response" in trials else set(values)
    if not 1 < len(values) == len(answers - set(map(label_key, missed))) <= MOST_ALTERNATIVES:
        raise DataError(
            f"The stimulus has {counted(len(values), 'value')}, which do not pair off with the "
            f"alternatives. {_give_boundaries()}"
        )
    return tuple(((values[1:] + values[:-1]) / 2).tolist())


def _numbers(n_regions: int) -> dict[str, float]:
    return {str(number): number for number in range(1, n_regions + 1)}


def _stated(table: TrialTable, n_regions: int) -> dict[str, float]:
    remedy = f"Use a number from 1 (the lowest alternative) to {n_regions}, or 'missed'."
    return stated_codes(table, _numbers(n_regions) | {"missed": math.nan}, remedy)


def _meanings(
    table: TrialTable, trials: pd.DataFrame, region: pd.Series, n_regions: int, notes: list[str]
) -> dict[str, float]:
    """Take the user's labels, or else numbers, or else the order that the stimuli make clear."""
    stated, keys = _stated(table, n_regions), label_keys(trials["response"]).dropna()
    remedy = (
        f"Use {option('label', {'RESPONSE': 'NUMBER'})} for each, from 1 (the lowest alternative) "
        f"to {n_regions}, or {option('label', {'RESPONSE': 'missed'})}."
    )
    if not all(map(math.isnan, stated.values())):
        table.column("response").refuse(
            ~keys.isin(stated), f"the response {{cell}} has no label. {remedy}"
        )
        return stated
    stimuli = dict(list(trials["stimulus"].groupby(keys[~keys.isin(stated)])))
    numbers = _numbers(n_regions)
    if not stimuli:
        return numbers | stated
    if stimuli.keys() <= numbers.keys() and len(stimuli) >= region.nunique():
        if not any(_steps(stimuli, sorted(stimuli, key=int)) < _REVERSED):
            return numbers | stated
    elif len(stimuli) == n_regions:
        order = sorted(stimuli, key=lambda key: stimuli[key].mean())
        if all(_steps(stimuli, order) > _ORDERED):
            notes.append(
                f"Took the responses {quoted(order, MOST_ALTERNATIVES)} to run from the lowest "
                "alternative to the highest, as their stimuli do. If that is wrong, use "
                f"{option('label', {'RESPONSE': 'NUMBER'})}."
            )
            return dict(zip(order, numbers.values(), strict=True)) | stated
    raise DataError(
        f"The data do not show which of the {n_regions} alternatives the responses "
        f"{quoted(sorted(stimuli), 20)} of column '{table.roles['response']}' mean. {remedy}"
    )


def _steps(stimuli: dict[str, pd.Series], order: list[str]) -> np.ndarray:
    """How far the stimuli of each response rank above the previous one's, in standard errors."""
    return np.array(
        [scipy.stats.ranksums(stimuli[b], stimuli[a]).statistic for a, b in pairwise(order)]
    )


def _feedback(
    table: TrialTable, feedback: pd.Series, meanings: dict[str, float], region: pd.Series
) -> pd.Series:
    keys = label_keys(feedback).dropna()
    coded = keys.map(meanings).astype(float)
    table.column("feedback").refuse(
        coded.isna() | (coded.nunique() == 1 < region[keys.index].nunique()),
        "the feedback {cell} does not name the correct alternative as the responses do. "
        + feedback_remedy(),
    )
    return coded.reindex(feedback.index).fillna(0.0)


def _problems(table: TrialTable, frame: pd.DataFrame, region: pd.Series) -> dict[str, str]:
    if "response" not in frame:
        return problems_of(table, frame, "stimulus")

    other_keys = (
        "Higher responses go with lower stimuli, as if the keys were in another order. "
        + fit_apart("NUMBER")
    )

    def follows(own: pd.DataFrame, direction: int, alpha: float) -> bool:
        response, correct = own["response"], direction * region[own.index]
        if min(response.nunique(), correct.nunique()) < 2:
            return False
        return bool(scipy.stats.kendalltau(response, correct, alternative="greater").pvalue < alpha)

    def problem(own: pd.DataFrame) -> str | None:
        if unvarying := unvarying_choices(own, region):
            return unvarying
        response = own["response"].dropna()
        chosen = dict(list(region[own.index].groupby(response.astype(int).astype(str))))
        is_swapped = any(_steps(chosen, sorted(chosen, key=int)) < _REVERSED)
        return other_keys if is_swapped else None

    answered = frame.dropna(subset="response")
    opposed = reversed_participants(answered, table.frame["participant"], follows)
    problems = dict.fromkeys(opposed, other_keys) | problems_of(table, frame, "stimulus", problem)
    return order_problems(table) | problems
