"""The command that repeats a run, built from its record.

It names files without their folders, and nothing that leaves the result unchanged, such as the
number of workers.
"""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from abcfit.messages import listed

from .methods import models_of

_OUT = ("--out", "repeat")
_REPEATABLE = {
    "sheet": "--sheet",
    "where": "--where",
    "mask": "--mask",
    "order": "--order",
    "participants": "--participant",
}
_CHANGES = {"varied": "--vary", "given_priors": "--prior", "given_values": "--set"}

Words = Iterator[str]


@dataclass(frozen=True)
class Repeat:
    command: str
    """Quoted for a POSIX shell; empty if there is none."""
    notes: list[str]


class _Inexpressible(Exception):
    """Its message completes "This run cannot be repeated from the command line:"."""


def repeat(result: Any) -> Repeat:
    run = result.run
    try:
        words = ["abcfit", *_words(result), "--seed", str(run["seed"]), *_OUT]
        if not all(word.isprintable() for word in words):
            raise _Inexpressible("a name in it holds a character that cannot be typed")
    except _Inexpressible as reason:
        sentence = f"This run cannot be repeated from the command line: {reason}."
        return Repeat("", [f"{sentence} Repeat it in Python, with rng={run['seed']}."])
    notes = ["With the same versions, this gives the same result on any number of cores."]
    if words[1] != "replicate":
        notes = list(_caveats(run)) or notes
        needed = ["the data"] * bool(run["data"]["sources"] and not run["data"]["credit"])
        files = (model["file"] for model in models_of(run).values() if not model["built_in"])
        if needed := needed + sorted({file.rpartition(":")[0] for file in files}):
            notes.insert(0, f"Run it in the folder that holds {listed(needed)}.")
        if run["settings"].get("truths"):
            notes.append("It reads the true values from a saved result in the current folder.")
    return Repeat(shlex.join(words), notes)


def _caveats(run: dict[str, Any]) -> Iterator[str]:
    if reason := run["method"]["irreproducible"]:
        yield reason
    if _relabelled(run):
        yield "It gives the same numbers, but may label the models differently."


def _relabelled(run: dict[str, Any]) -> bool:
    """The labels are the user's own, or list changes in an order that the command may not keep."""
    return any(
        label.partition(";")[0] != model["model"]
        or (";" in label and model["given_priors"] and model["given_values"])
        for label, model in models_of(run).items()
    )


def _words(result: Any) -> Words:
    run, kind = result.run, result.kind
    if kind not in ("fit", "comparison", "differences", "recovery"):
        yield from ("replicate", kind)
        return
    if kind == "fit" and "truth" in result.estimates:
        yield "demo"
        return
    yield {"comparison": "compare", "recovery": "recover"}.get(kind, kind)
    yield from _design(run) if kind == "recovery" else _data(run["data"])
    yield from _models(list(models_of(run).values()))
    yield from _method(run["settings"]["method"], run["method"])
    if kind == "differences":
        unbiased = zip(result.bias["parameter"], result.bias["unbiased"], strict=True)
        yield from _assignments("--unbiased", dict(unbiased))


def _data(data: dict[str, Any], flag: str = "") -> Words:
    if not data["sources"]:
        raise _Inexpressible("its data were a DataFrame, not a file")
    if len(set(data["sources"])) < len(data["sources"]):
        raise _Inexpressible("its files share a name, and their folders are not recorded")
    for name in data["sources"]:
        yield from [flag] * bool(flag)
        yield f"./{name}" if name.startswith(("-", "~")) else name
    yield from _assignments("--column", data["columns"])
    yield from _assignments("--label", data["labels"])
    yield from _options(
        {key: data.get(key) for key in ("rt_unit", "estimate_unit", "keep_practice")}
    )
    for key, option in _REPEATABLE.items():
        yield from (word for value in data.get(key, ()) for word in (option, value))


def _design(run: dict[str, Any]) -> Words:
    settings = run["settings"]
    if _relabelled(run):
        raise _Inexpressible("its true values were drawn under labels that only Python can give")
    if settings["design"] is not None:
        yield from _data(run["data"], "--design")
    for flag, values in [("--trials", settings["trials"]), ("--measure", settings["measures"])]:
        yield from (word for value in values for word in (flag, str(value)))
    for saved in settings["truths"] or ():
        if saved is None:
            raise _Inexpressible("its true values came from a result that was not saved")
        yield from ("--truths", saved)
    yield from ("--datasets", str(settings["datasets"]))


def _models(models: list[dict[str, Any]]) -> Words:
    """An option reaches every model that has its name. Other changes follow a model's own name."""
    common: dict[str, dict[str, Any]] = {key: {} for key in (*_CHANGES, "shared")}
    # The label of a model that is given twice lists its changes, so their order must be kept.
    twice = len({model["model"] for model in models}) < len(models)
    for model in models:
        own = [_name(model, models)]
        for key, name, value in _changes(model):
            if key == "given_priors" and value.startswith("scipy"):
                raise _Inexpressible(f"the prior of {name} is a scipy distribution")
            others = [one for one in models if (key, name, value) not in _changes(one)]
            if (
                (others or twice)
                and key in ("given_values", "shared")
                and not set(name) & set(" =")
            ):
                own.append(f"share={name}" if key == "shared" else f"{name}={_text(value)}")
            elif any(_would_change(one, key, name) for one in others):
                raise _Inexpressible(f"no option gives each model its own treatment of {name}")
            else:
                common[key][name] = value
        yield from ("--model", " ".join(own))
    for key, flag in _CHANGES.items():
        yield from _assignments(flag, common[key])
    for name in common["shared"]:
        yield from ("--share", name)


def _name(model: dict[str, Any], models: list[dict[str, Any]]) -> str:
    if model["built_in"]:
        return model["model"]
    if not (file := model.get("file")):
        raise _Inexpressible(f"{model['model']} is neither in the catalogue nor a my_file.py:name")
    if any(one.get("file") == file and one["model"] != model["model"] for one in models):
        raise _Inexpressible("its models' files share a name, and their folders are not recorded")
    return f"./{file}" if file.startswith("~") else file


def _changes(model: dict[str, Any]) -> list[tuple[str, str, Any]]:
    changes = [(key, name, value) for key in _CHANGES for name, value in model[key].items()]
    return changes + [("shared", name, True) for name in model["shared"]]


def _would_change(model: dict[str, Any], key: str, name: str) -> bool:
    if key == "given_priors" and name in model["given_values"]:
        return False  # its own value comes later
    names = (*model["priors"], *model["fixed"])
    return name.partition("[")[0] in (own.partition("[")[0] for own in names)


def _method(options: dict[str, Any], about: dict[str, Any]) -> Words:
    if not about["built_in"]:
        raise _Inexpressible(f"its method, {about['title']}, is not abcfit's own")
    if changed := [name for name, is_changed in about["only_in_python"].items() if is_changed]:
        raise _Inexpressible(f"there is no option for {listed(changed)} in {about['title']}")
    yield from ("--method", options["name"])
    left_out = ("name", *about["only_in_python"])
    yield from _options({key: value for key, value in options.items() if key not in left_out})


def _options(options: Mapping[str, Any]) -> Words:
    for name, value in options.items():
        if value is not None and value is not False:
            yield f"--{name.replace('_', '-')}"
            yield from [_text(value)] * (value is not True)


def _assignments(flag: str, values: Mapping[str, Any]) -> Words:
    for name, value in values.items():
        if not name or "=" in name.partition("[")[0]:
            raise _Inexpressible(f"{flag} cannot take the name {name!r}")
        yield from (flag, f"{name}={_text(value)}")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
