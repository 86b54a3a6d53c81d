"""Published papers, computed again and set beside their printed values."""

from importlib import import_module
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.rng import seed_from
from abcfit.reports.result import ReportedResult

REPLICATIONS = ("khaw2021", "zhu2024")
"""Each is a folder here, whose `run.replicate` takes the seed, the workers and the progress."""


@explaining_keywords
def replicate(
    name: str, *, rng: Any = None, workers: int | None = None, progress: bool = True
) -> ReportedResult:
    """Compute a paper's tables and figures again.

    Parameters
    ----------
    name : {"khaw2021", "zhu2024"}
        Any other raises `UsageError`.
    rng, workers, progress
        As in `fit`.

    Returns
    -------
    result
        Our values beside the published ones. docs/replications.md lists its tables.

    Examples
    --------
    >>> abcfit.replicate("khaw2021", rng=1).save("my-replication")
    """
    if name not in REPLICATIONS:
        raise UsageError(f"There is no replication {name!r}. Name {' or '.join(REPLICATIONS)}.")
    return import_module(f".{name}.run", __name__).replicate(seed_from(rng), workers, progress)
