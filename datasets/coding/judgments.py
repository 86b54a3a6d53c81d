"""A trial table of probability judgments: the queries, the estimates and any true probabilities."""

import pandas as pd

from abcfit.datasets.checks.order import repeat_order_problems
from abcfit.datasets.checks.questions import require_one_text_a_question
from abcfit.datasets.parse.cells import to_number, without_percent
from abcfit.datasets.parse.estimates import is_stimulus_in_percent, probability_estimates
from abcfit.datasets.parse.queries import Query, parse_queries
from abcfit.datasets.table import TrialTable
from abcfit.messages import counted, option, quoted

from .trials import CodedTrials, missed_notes, problems_of, require_roles, trials_of


def code_judgments(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `query` as text, and with `need_responses` also `estimate`, as a probability.

    `stimulus`, if present, is the true probability.
    """
    require_roles(table, ["query"], ["estimate"], need_responses)
    trials, dropped = trials_of(table, ["query"], ["estimate"], optional=["stimulus"])
    require_one_text_a_question(table, trials)
    frame, notes = trials[["query"]], _understood(trials)
    if "stimulus" in trials:
        probabilities, note = _true_probabilities(table, trials.index)
        frame, notes = frame.assign(stimulus=probabilities), [*notes, note]
    notes += dropped
    problems = problems_of(table, frame, "query")
    if need_responses:
        problems |= repeat_order_problems(table)
        frame = frame.assign(estimate=probability_estimates(table))
        notes += missed_notes(table, frame["estimate"], "no estimate")
    return CodedTrials(frame, tuple(notes), problems)


def _understood(trials: pd.DataFrame) -> list[str]:
    read = {
        pair
        for _, texts in trials["query"].groupby(trials["participant"])
        for pair in parse_queries(texts.unique()).items()
    }
    logical = sorted(((t, q) for t, q in read if not q.is_plain), key=lambda pair: str(pair[1]))
    linked = sorted({name for _, query in logical for name in query.names})
    unrelated = sorted({text for text, query in read if query.names[0] not in linked})
    notes = []
    if logical:
        kinds: dict[str, list[str]] = {}
        for text, query in logical:
            kinds.setdefault(_kind(query), []).append(f"'{text}' is {query}")
        listed = "; ".join(f"{counted(len(e), kind)} ({e[0]})" for kind, e in sorted(kinds.items()))
        notes.append(f"Queries read as logic, on the events {quoted(linked, 12)}: {listed}.")
    if unrelated:
        notes.append(
            "Queries read as unrelated simple events, with no negation, conjunction or "
            f"conditional: {quoted(unrelated, 2)}. To relate them, write them as in 'A', 'not A', "
            "'A and B', 'A or B', 'A given B'."
        )
    return notes


def _kind(query: Query) -> str:
    if query.given.literals:
        return "conditional"
    if query.compound:
        return "disjunction" if query.event.either else "conjunction"
    return "negation"


def _true_probabilities(table: TrialTable, trials: pd.Index) -> tuple[pd.Series, str]:
    numbers = table.column("stimulus").converted(lambda text: to_number(without_percent(text)))
    numbers = numbers.loc[trials]
    percent = is_stimulus_in_percent(table, numbers)
    leave_out = f"use {option('column', {'stimulus': ''})} to leave it out"
    table.column("stimulus").refuse(
        ~numbers.between(0, 100 if percent else 1),
        "{cell} is no probability. Here the stimulus is the event's true probability, from 0 to 1 "
        f"or in the estimates' unit. If that is unknown, {leave_out}.",
    )
    note = (
        f"Column '{table.roles['stimulus']}' is read as each query's true probability"
        f"{', in percent' if percent else ''}. If it is not, {leave_out}."
    )
    return numbers / (100 if percent else 1), note
