"""Words that messages share, and the one way in which they name an option."""

import json
import keyword
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

_OF_READ = (
    "rt-unit",
    "estimate-unit",
    "where",
    "mask",
    "missing",
    "keep-practice",
    "order",
    "sheet",
    "covariates",
)
_OF_MODEL = ("set", "prior", "vary", "regress", "share")
_TAKING_A_DICT = {"effect": "effects", "typical": "typical", "sd": "sd", "common": "common"}

# Not a context variable: the threads that a command starts must see it too.
_on_command_line = False


def on_command_line() -> bool:
    return _on_command_line


@contextmanager
def interface(command_line: bool) -> Iterator[None]:
    """Within it, `option` speaks to a user of the command line, or else of Python."""
    global _on_command_line
    before, _on_command_line = _on_command_line, command_line
    try:
        yield
    finally:
        _on_command_line = before


def option(name: str, *values: object) -> str:
    """An option as the user would type it, in the interface that is in use.

    Call it while making the message, and never on import.

    Parameters
    ----------
    name : str
        Its name on the command line, without the dashes.
    *values
        What to give it: plain values, or a mapping for those that take ``NAME=VALUE``.
        With none, it is only named.

    Returns
    -------
    str
        Words for a shell, or Python's call or keyword argument, quoted as each needs.

    Examples
    --------
    ``option("column", {"rt": "latency"})`` is ``--column rt=latency`` on the command line, and
    ``read(..., rt="latency")`` in Python.
    """
    return _in_a_shell(name, values) if _on_command_line else _in_python(name, values)


def _in_a_shell(name: str, values: tuple[object, ...]) -> str:
    words: list[str] = []
    for value in values:
        if isinstance(value, Mapping):
            words += (f"{key}={_word(item)}" for key, item in value.items())
        else:
            words.append(_word(value))
    return " ".join(f"--{name} {shlex.quote(word)}" for word in words) or f"--{name}"


def _word(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _in_python(name: str, values: tuple[object, ...]) -> str:
    pairs = {key: item for one in values if isinstance(one, Mapping) for key, item in one.items()}
    given = _keywords(pairs) if pairs else ", ".join(map(_literal, values))
    if name in _OF_MODEL:
        return f"model.{name}({given or '...'})"
    if name == "participant":
        return f"data.select([{given or '...'}])"
    if name == "column":
        return f"read(..., {given or 'ROLE=...'})"
    if name == "label":
        return f"read(..., labels={_literal(pairs) if pairs else '...'})"
    if name in _TAKING_A_DICT:
        return f"{_TAKING_A_DICT[name]}={_literal(pairs) if pairs else '...'}"
    if len(values) > 1:
        given = f"[{given}]"
    if not given:
        is_flag = name in ("hierarchical", "keep-practice", "skip-bayes-factor")
        given = "True" if is_flag else "..."
    argument = f"{name.replace('-', '_')}={given}"
    return f"read(..., {argument})" if name in _OF_READ else argument


def _keywords(pairs: Mapping[str, object]) -> str:
    # Python rewrites some letters in a name, such as µ, but not in a string.
    if all(key.isascii() and key.isidentifier() and not keyword.iskeyword(key) for key in pairs):
        return ", ".join(f"{key}={_literal(value)}" for key, value in pairs.items())
    return f"**{_literal(pairs)}"


def _literal(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def joint_labels(separated: Sequence[Sequence[str]]) -> list[str]:
    """The command line's names for a joint model, and for rivals that keep these apart."""
    if len(separated) == 1:
        return ["common", "separate"]
    return ["common", *(f"separate {listed(names)}" for names in separated)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str], most: int = 12) -> str:
    """Names in a sentence: a, b and c."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(items: Iterable[object], most: int = 8) -> str:
    """The first few of a user's own values: 'a', 'b' and 3 more."""
    shown = [f"'{item}'" for item in items]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def printable(text: str) -> str:
    """One line without control characters, which upset terminals and are illegal in SVG."""
    return "".join(character if character.isprintable() else " " for character in text)
