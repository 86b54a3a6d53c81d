"""What the user said about how to read the data: all that is needed to read them again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from abcfit.messages import option

from .errors import DataError
from .parse.cells import cell_text


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read`, and the `participants` given to `select`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    rt_unit: str | None = None
    estimate_unit: str | None = None
    sheet: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    keep_practice: bool = False
    order: tuple[str, ...] = ()
    covariates: str | None = None
    """The file's name, or "" for a DataFrame."""
    participants: tuple[str, ...] = ()


def several(given: object) -> tuple[str, ...]:
    """One value or any number of them, as distinct texts."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return () if given is None else (str(given),)
    return tuple(dict.fromkeys(map(str, given)))


def require_known_unit(name: str, unit: str | None, of: str, known: tuple[str, str]) -> None:
    if unit not in (None, *known):
        remedy = " or ".join(option(name, one) for one in known)
        raise DataError(f"'{unit}' is no unit of {of}. Use {remedy}.")


def tidy_labels(labels: Mapping[str, object] | None) -> dict[str, str]:
    if not isinstance(labels, Mapping | None):
        raise DataError(f"Give each label its meaning, as in {option('label', {'f': 'left'})}.")
    return {cell_text(key): cell_text(value) for key, value in (labels or {}).items()}
