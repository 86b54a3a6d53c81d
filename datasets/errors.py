"""The error for data that cannot be read with certainty, and help with its wording."""

import shlex
from collections.abc import Iterable


class DataError(ValueError):
    """A fault or an ambiguity in the user's data. The message gives the cause and the remedy."""


def listing(items: Iterable[object], limit: int = 8) -> str:
    """Quote the first few items for a message."""
    quoted = [f"'{item}'" for item in items]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def column_option(role: str, name: str) -> str:
    """As it has to be typed in a shell, where a name may hold spaces."""
    return f"--column {role}={shlex.quote(name)}"
