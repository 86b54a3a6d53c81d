"""Published papers, computed again and set beside their printed values."""

from collections.abc import Callable
from typing import Any

from abcfit.core.errors import UsageError
from abcfit.core.rng import seed_from
from abcfit.results.outlined import OutlinedResult

from .khaw2021 import replicate_khaw2021
from .zhu2024 import replicate_zhu2024

REPLICATIONS: dict[str, Callable[[int, int | None, bool], OutlinedResult]] = {
    "khaw2021": replicate_khaw2021,
    "zhu2024": replicate_zhu2024,
}
"""Each takes the seed, the number of workers and whether to show progress."""


def replicate(
    name: str, *, rng: Any = None, workers: int | None = None, progress: bool = True
) -> OutlinedResult:
    """Compute a paper's tables and figures again; `.save(folder)` writes the report."""
    if name not in REPLICATIONS:
        raise UsageError(f"There is no replication {name!r}. Name {' or '.join(REPLICATIONS)}.")
    return REPLICATIONS[name](seed_from(rng), workers, progress)
