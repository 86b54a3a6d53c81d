"""The reference lists every public name, argument and option, as the code has them."""

import inspect
import re
from dataclasses import fields
from operator import attrgetter
from pathlib import Path

import pytest

import abcfit
from abcfit.cli import main

REFERENCE = Path(__file__).parents[2] / "docs" / "reference"
PAGE = (REFERENCE / "python.md").read_text("utf-8")
CALLS = dict(re.findall(r"`([\w.]+)\(([\w*, ]*)\)`", PAGE))
del CALLS["help"]
RESULTS = [name for name in abcfit.__all__ if name.endswith("Result")]
# Users receive, catch or subclass these, and do not call them.
NEVER_CALLED = {"JointModel", "Method", "Model", "Task", "TrialTable", "Trials", *RESULTS}
NEVER_CALLED |= {"DataError", "FitError", "UsageError"}


def arguments_of(function):
    """As a signature prints them, with no types or defaults."""
    bare = [
        one.replace(default=one.empty, annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(bare))[1:-1]


def test_every_public_name_is_there():
    assert {name for name in abcfit.__all__ if name not in CALLS} == NEVER_CALLED
    assert [name for name in NEVER_CALLED if f"`{name}`" not in PAGE] == []


def test_every_call_has_the_arguments_of_the_code():
    assert {name: arguments_of(attrgetter(name)(abcfit)) for name in CALLS} == CALLS


@pytest.mark.parametrize("name", RESULTS)
def test_every_table_of_a_result_is_there(name):
    tables = [one.name for one in fields(getattr(abcfit, name)) if one.name != "run"]
    assert f"| `{name}` | {', '.join(f'`{table}`' for table in tables)} |" in PAGE


def test_the_command_lines_page_has_every_command_and_option():
    page = (REFERENCE / "command-line.md").read_text("utf-8")
    commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
    options = {flag for one in commands.values() for part in one.params for flag in part.opts}
    assert set(re.findall(r"^\| `abcfit (\w+)", page, re.MULTILINE)) == set(commands)
    assert set(re.findall(r"--[a-z][a-z-]*", page)) - {"--help"} == {
        flag for flag in options if flag.startswith("--")
    }
