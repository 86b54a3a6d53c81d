"""`--task`: one command for several tasks, each with its own data, columns and model."""

from collections.abc import Sequence
from itertools import islice

import click

from abcfit.core.errors import UsageError

from .given import OF_READ

_OF_MODELS = ("set", "prior", "vary", "regress", "share")
_OF_A_TASK = ("model", "design", "column", "label", *OF_READ, *_OF_MODELS)


def commands_by_task(command: click.Command, args: Sequence[str]) -> dict[str, list[str]]:
    """For each `--task`, the words of a command for that task alone.

    Files and options that describe data or a model belong to the `--task` before them, or to all
    if there is none. Every other option belongs to all, wherever it stands.
    """
    options = {flag: one for one in command.params for flag in one.opts if flag.startswith("-")}
    if "--task" not in options:
        return {}
    sections: dict[str, list[str]] = {}
    everywhere = section = list[str]()
    changes, words = [], iter(args)
    for word in words:
        flag, has_value, value = word.partition("=")
        if (option := options.get(flag)) is None:
            section.append(word)
            continue
        given = [word]
        if not has_value and not getattr(option, "is_flag", False):
            given += islice(words, 1)
            value = "".join(given[1:])
        if option.name == "task":
            if value in sections or not value.isidentifier():
                raise UsageError(
                    f"Give each --task its own name, of one word, and not {value!r}. Then give its "
                    "data and model: --task choices choices.csv --model ddm."
                )
            section = sections[value] = []
        elif option.name in _OF_MODELS:
            changes.append((section, flag, value))
        else:
            (section if option.name in _OF_A_TASK else everywhere).extend(given)
    for section, flag, value in changes:
        task, dot, own = value.strip().partition(".")
        if dot and task in sections:
            section, value = sections[task], own
        section += [flag, value]
    return {task: [*everywhere, *own] for task, own in sections.items()}
