"""Checks that the query column gives each question one text, and states what logic it can."""

import re

import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import to_number
from abcfit.datasets.parse.columns import parse_labels
from abcfit.datasets.parse.queries import parse_queries
from abcfit.datasets.table import TrialTable
from abcfit.messages import option, quoted

_TOPIC_NAME = re.compile(
    r"(topic|theme|domain|scenario|vignette|story|(event[-_. ]?)?pair|events?)"
    r"[-_. ]?(id|n|nr|no|num|number|name)?",
    re.IGNORECASE,
)
_ALPHA = 1e-6
# Beliefs drift a little from block to block. Other events differ by far more than repeats do.
_VARIANCE_RATIO = 3


def require_one_text_a_question(table: TrialTable, trials: pd.DataFrame) -> None:
    """Different questions under one text would pass for noisy repeats of one question."""
    unused = table.original.columns.difference(list(table.roles.values()), sort=False)
    columns = {
        name: parse_labels(table.source_column(name, exactly=True)).loc[trials.index]
        for name in unused
    }
    columns = {name: labels for name, labels in columns.items() if labels.notna().all()}
    roles = list(trials.filter(["participant", "query", "stimulus", "condition"]))
    item = trials.groupby(roles, dropna=False).ngroup()
    split = {name: one.groupby(item).transform("nunique") > 1 for name, one in columns.items()}
    logic = {name: _related(one) for name, one in columns.items() if _names_queries(one, trials)}

    if finer := [name for name in logic if split[name].any()]:
        best = max(finer, key=logic.__getitem__)
        raise table.column("query").error(
            split[best],
            f"{{cell}} stands for several questions, which column '{best}' tells apart. Use "
            f"{option('column', {'query': best})}, or delete that column if they are one question.",
        )
    for name, labels in columns.items():
        if split[name].any() and (_TOPIC_NAME.fullmatch(name) or _differ(trials, item, labels)):
            raise table.column("query").error(
                split[name],
                f"{{cell}} seems to stand for another question under each value of column '{name}' "
                f"({quoted(labels.unique(), 3)}). If the events differ, give them names of their "
                "own, such as A1 and B1, then A2 and B2. Only if the events are the same, use "
                f"{option('column', {'condition': name})}.",
            )
    if plainer := [name for name in logic if logic[name] > _related(trials["query"])]:
        best = max(plainer, key=logic.__getitem__)
        raise DataError(
            f"The queries of column '{table.roles['query']}' would be fitted as unrelated events, "
            f"but column '{best}' states their logic. Use {option('column', {'query': best})}, "
            "or delete that column if it does not."
        )


def _names_queries(labels: pd.Series, trials: pd.DataFrame) -> bool:
    """Whether these are texts, each of which belongs to one query and recurs."""
    if labels.drop_duplicates().map(to_number).notna().all():
        return False
    queries = trials["query"].groupby([trials["participant"], labels])
    return bool(queries.nunique().max() == 1 and queries.size().median() > 1)


def _related(labels: pd.Series) -> int:
    return sum(not query.is_plain for query in parse_queries(labels.unique()).values())


def _differ(trials: pd.DataFrame, item: pd.Series, labels: pd.Series) -> bool:
    """Whether a query's estimates differ between labels far more than within (nested F test)."""
    from scipy import stats

    if "estimate" not in trials:
        return False
    estimates = trials["estimate"].dropna()
    cells, items = estimates.groupby([item, labels]), estimates.groupby(item)
    between, within = cells.ngroups - items.ngroups, cells.size().sum() - cells.ngroups
    # A design asks most queries again under each label. A recoded estimate does not.
    repeated = (cells.size() > 1).groupby(level=0).agg(["all", "size"])
    if not (between and within and (repeated["all"] & (repeated["size"] > 1)).mean() > 0.5):
        return False
    means = cells.transform("mean")
    signal = ((means - items.transform("mean")) ** 2).sum() / between
    noise = ((estimates - means) ** 2).sum() / within
    return bool(signal > noise * max(_VARIANCE_RATIO, stats.f.isf(_ALPHA, between, within)))
