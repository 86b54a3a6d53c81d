"""A trial table of probability judgments: the queries, the estimates and any true probabilities."""

import pandas as pd

from .cells import to_number, without_percent
from .coding import CodedTrials, missed_notes, problems_of, trials_of
from .columns import parse_labels
from .errors import column_option, counted, listing
from .estimates import is_stimulus_in_percent, probability_estimates
from .queries import Query, parse_queries
from .table import TrialTable


def code_judgments(table: TrialTable, *, need_responses: bool = True) -> CodedTrials:
    """Code `query` as text, and with `need_responses` also `estimate`, as a probability.

    `stimulus`, if present, is the true probability.
    """
    table.require("query", *["estimate"] * need_responses)
    trials, dropped = trials_of(table, ["query"], ["estimate"], optional=["stimulus"])
    namings = _other_namings(table, trials)
    _refuse_conflated_queries(table, trials, namings)
    frame, notes = trials[["query"]], _understood(trials, namings)
    if "stimulus" in trials:
        probabilities, note = _true_probabilities(table, trials.index)
        frame, notes = frame.assign(stimulus=probabilities), [*notes, note]
    notes += dropped
    if need_responses:
        frame = frame.assign(estimate=probability_estimates(table))
        notes += missed_notes(table, frame["estimate"], "no estimate")
    return CodedTrials(frame, tuple(notes), problems_of(table, frame, "query"))


def _other_namings(table: TrialTable, trials: pd.DataFrame) -> dict[str, pd.Series]:
    """The unused columns of text in which each label belongs to one query, and recurs."""
    namings = {}
    for name in table.original.columns.difference(list(table.roles.values())):
        labels = parse_labels(table.source_column(name, exactly=True)).loc[trials.index]
        if labels.isna().any() or labels.drop_duplicates().map(to_number).notna().all():
            continue
        queries = trials["query"].groupby([trials["participant"], labels])
        if queries.nunique().max() == 1 and queries.size().median() > 1:
            namings[name] = labels
    return namings


def _refuse_conflated_queries(
    table: TrialTable, trials: pd.DataFrame, namings: dict[str, pd.Series]
) -> None:
    """Different questions under one label would pass for noisy repeats of one question."""
    items = [
        trials[role] for role in trials.filter(["participant", "query", "stimulus", "condition"])
    ]
    split = {
        name: labels.groupby(items).transform("nunique") > 1 for name, labels in namings.items()
    }
    if finer := [name for name in namings if split[name].any()]:
        best = max(finer, key=lambda name: _related(namings[name]))
        raise table.column("query").error(
            split[best],
            f"{{cell}} stands for several questions, which column '{best}' tells apart. Give "
            f"{column_option('query', best)}, or delete that column if they are the same question.",
        )


def _is_plain(query: Query) -> bool:
    return list(query.event.literals) == [(query.names[0], True)] and not query.given.literals


def _related(labels: pd.Series) -> int:
    return sum(not _is_plain(query) for query in parse_queries(labels.unique()).values())


def _understood(trials: pd.DataFrame, namings: dict[str, pd.Series]) -> list[str]:
    read = {
        pair
        for _, texts in trials["query"].groupby(trials["participant"])
        for pair in parse_queries(texts.unique()).items()
    }
    logical = sorted(((t, q) for t, q in read if not _is_plain(q)), key=lambda pair: str(pair[1]))
    linked = sorted({name for _, query in logical for name in query.names})
    unrelated = sorted({text for text, query in read if query.names[0] not in linked})
    notes = []
    if logical:
        kinds: dict[str, list[str]] = {}
        for text, query in logical:
            kinds.setdefault(_kind(query), []).append(f"'{text}' is {query}")
        listed = "; ".join(f"{counted(len(e), kind)} ({e[0]})" for kind, e in sorted(kinds.items()))
        notes.append(f"Queries read as logic, on the events {listing(linked, 12)}: {listed}.")
    if unrelated:
        plainer = [name for name in namings if _related(namings[name]) > _related(trials["query"])]
        remedy = (
            f"{column_option('query', plainer[0])} states their logic."
            if plainer
            else "To relate them, write them as in 'A', 'not A', 'A and B', 'A or B', 'A given B'."
        )
        notes.append(
            "Queries read as unrelated simple events, with no negation, conjunction or "
            f"conditional: {listing(unrelated, 2)}. {remedy}"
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
    table.column("stimulus").refuse(
        ~numbers.between(0, 100 if percent else 1),
        "{cell} is no probability. Here the stimulus is the event's true probability, from 0 to 1 "
        "or in the estimates' unit. If that is unknown, give --column stimulus= to leave it out.",
    )
    note = (
        f"Column '{table.roles['stimulus']}' is read as each query's true probability"
        f"{', in percent' * percent}. If it is not, give --column stimulus=."
    )
    return numbers / (100 if percent else 1), note
