"""Options are named as their user would type them, and through one mechanism."""

import ast
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit.messages import interface, on_command_line, option

ROOT = Path(__file__).parents[1]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path
    for folder in ("abcfit", "datasets", "simulators", "summaries")
    for path in sorted((ROOT / folder).rglob("*.py"))
}
MAY_HOLD_FLAGS = ("abcfit/cli/", "abcfit/messages.py", "abcfit/reports/repeating.py")
FLAG = re.compile(r"(?<![\w-])--(?:[a-z][a-z-]*|$)")
NO_FLAG = re.compile(r"[-yn]+")  # a dashed line, or a row of a paper's table of yes and no
TEXTS = st.text("ab Zé=µ'\"\\$`*<>|&;#~{}[]\n\t-") | st.sampled_from(["lambda", "rt", "µ"])


@pytest.mark.parametrize(
    ("asked", "shell", "python"),
    [
        (("column", {"rt": "latency"}), "--column rt=latency", 'read(..., rt="latency")'),
        (("column", {"participant": ""}), "--column participant=", 'read(..., participant="")'),
        (
            ("column", {"rt": "a b", "response": "key"}),
            "--column 'rt=a b' --column response=key",
            'read(..., rt="a b", response="key")',
        ),
        (("label", {"red": 1}), "--label red=1", 'read(..., labels={"red": 1})'),
        (("rt-unit", "ms"), "--rt-unit ms", 'read(..., rt_unit="ms")'),
        (("order", "a", "b"), "--order a --order b", 'read(..., order=["a", "b"])'),
        (("mask", "rt>4"), "--mask 'rt>4'", 'read(..., mask="rt>4")'),
        (("keep-practice",), "--keep-practice", "read(..., keep_practice=True)"),
        (("participant", "007"), "--participant 007", 'data.select(["007"])'),
        (("set", {"pace_sd": 0}), "--set pace_sd=0", "model.set(pace_sd=0)"),
        (("set", {"cuts": (1, 2)}), "--set cuts=1,2", "model.set(cuts=[1, 2])"),
        (("set", {"a[b]": True}), "--set 'a[b]=True'", 'model.set(**{"a[b]": True})'),
        (("workers", 1), "--workers 1", "workers=1"),
        (("workers",), "--workers", "workers=..."),
    ],
)
def test_an_option_is_spelled_for_the_interface_in_use(asked, shell, python):
    with interface(command_line=True):
        assert option(*asked) == shell
    assert option(*asked) == python


def test_the_interface_is_restored_after_an_error():
    with pytest.raises(KeyError), interface(command_line=True):
        raise KeyError
    assert not on_command_line()


@settings(max_examples=100)
@given(TEXTS, TEXTS)
def test_any_text_comes_back_from_either_form(name, text):
    with interface(command_line=True):
        assert shlex.split(option("where", name, text)) == ["--where", name, "--where", text]
        assert shlex.split(option("label", {name: text})) == ["--label", f"{name}={text}"]
    scope = {"read": lambda _, **given: given, "model": SimpleNamespace(set=dict)}
    assert eval(option("where", name, text), scope) == {"where": [name, text]}
    assert eval(option("column", {"rt": text}), scope) == {"rt": text}
    assert eval(option("label", {name: text}), scope) == {"labels": {name: text}}
    assert eval(option("set", {name: text}), scope) == {name: text}


def flags(tree):
    """A final "--" is the start of a flag whose name an f-string supplies."""
    return [
        node.lineno
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and not NO_FLAG.fullmatch(node.value)
        and FLAG.search(node.value)
    ]


def is_text_or_list(node):
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str)
    return isinstance(node, ast.JoinedStr | ast.List | ast.Tuple)


def is_count(node, counts):
    """Whatever is not plainly a number may be a condition."""
    match node:
        case ast.Constant(value=value):
            return not isinstance(value, bool)
        case ast.Call(func=ast.Name(id=name)):
            return name in ("len", "int", "max", "min", "round", "sum")
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name in counts or name.startswith("n_")
    return isinstance(node, ast.BinOp) and not isinstance(node.op, ast.BitAnd | ast.BitOr)


def products_with_conditions(tree):
    nodes = list(ast.walk(tree))
    counts = {
        node.arg
        for node in nodes
        if isinstance(node, ast.arg) and getattr(node.annotation, "id", "") == "int"
    }
    return [
        node.lineno
        for node in nodes
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        for one, other in [(node.left, node.right), (node.right, node.left)]
        if is_text_or_list(one) and not is_count(other, counts)
    ]


def found_in_source(find, exempt=()):
    assert "datasets/reading.py" in SOURCES
    return [
        f"{name}:{line}"
        for name, path in SOURCES.items()
        if not name.startswith(exempt)
        for line in find(ast.parse(path.read_text("utf-8")))
    ]


def test_only_the_command_line_spells_out_flags():
    assert not found_in_source(flags, MAY_HOLD_FLAGS)


def test_no_text_or_list_is_multiplied_by_a_condition():
    assert not found_in_source(products_with_conditions)


@pytest.mark.parametrize(
    ("find", "code", "is_found"),
    [
        (flags, "'Give --rt-unit ms.'", True),
        (flags, "f'Give --{name} 1.'", True),
        (flags, "plot(x, '--'), 'a--b', '--yyny', '|---|'", False),
        (products_with_conditions, "'s' * (n > 1)", True),
        (products_with_conditions, "bool(a) * f'{a}'", True),
        (products_with_conditions, "[a] * self.flag", True),
        (products_with_conditions, "[0] * 3, '-' * len(a), [a] * n_rows", False),
        (products_with_conditions, "def pad(width: int): return ' ' * width", False),
    ],
)
def test_the_searches_find_what_they_should(find, code, is_found):
    assert bool(find(ast.parse(code))) == is_found
