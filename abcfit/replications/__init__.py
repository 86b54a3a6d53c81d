"""Published papers, computed again and set beside their printed values."""

from importlib import import_module
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.execution import Execution, Folder
from abcfit.reports.result import ReportedResult

REPLICATIONS = ("khaw2021", "zhu2024")
"""Each is a folder here, whose `run.replicate` takes the seed and the `Execution`."""


@explaining_keywords
def replicate(
    name: str,
    *,
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> ReportedResult:
    """Compute a paper's tables and figures again.

    Parameters
    ----------
    name : {"khaw2021", "zhu2024"}
        Any other raises `UsageError`.
    rng, workers, progress, scheduler, out
        As in `fit`.

    Returns
    -------
    result
        Our values beside the published ones. docs/reference/replications.md lists its tables.

    Examples
    --------
    >>> abcfit.replicate("khaw2021", rng=1).save("my-replication")
    """
    if name not in REPLICATIONS:
        raise UsageError(f"There is no replication {name!r}. Name {' or '.join(REPLICATIONS)}.")
    paper = import_module(f".{name}.run", __name__)
    with Execution(workers, progress, scheduler, out) as execution:
        return execution.finish(paper.replicate(execution.seed(rng), execution))
