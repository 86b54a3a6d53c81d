"""The command that repeats a run, built from its record.

It names files without their folders, and nothing that leaves the result unchanged, such as the
number of workers.
"""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from abcfit.messages import joint_labels, listed

from .methods import models_of, parts_of
from .result import ReportedResult

EXACT = "With the same versions, this gives the same result on any number of cores."
_CHANGES = {"formulas": "regress", "varied": "vary", "given_priors": "prior", "given_values": "set"}
_SPACES = re.compile(r"(`[^`]*`)|\s+")

Words = Iterator[str]


class Repeat(NamedTuple):
    command: str
    """Quoted for a POSIX shell; empty if there is none."""
    notes: list[str]


class Inexpressible(Exception):
    """Its message completes "This run cannot be repeated from the command line:"."""


def repeat(result: ReportedResult) -> Repeat:
    seed = result.run["seed"]
    try:
        words, notes = result.command()
        if not all(word.isprintable() for word in words):
            raise Inexpressible("a name in it holds a character that cannot be typed")
    except Inexpressible as reason:
        sentence = f"This run cannot be repeated from the command line: {reason}."
        return Repeat("", [f"{sentence} Repeat it in Python, with rng={seed}."])
    return Repeat(shlex.join(["abcfit", *words, "--seed", str(seed), "--out", "repeat"]), notes)


def analysis_command(verb: str, run: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Of a verb that takes data, models and a method."""
    pooled = option_words({"hierarchical": "group" in run and verb == "fit"})
    return [verb, *data_words(run["data"]), *model_words(run), *pooled], notes_on(run)


def notes_on(run: dict[str, Any]) -> list[str]:
    """Where to run the command, and how far it repeats the result."""
    notes = [run["method"]["irreproducible"]] if run["method"]["irreproducible"] else []
    if is_relabelled(run):
        notes.append("It gives the same numbers, but may label the models differently.")
    models = (part for model in models_of(run).values() for part in parts_of(model).values())
    needed = sorted({model["file"].rpartition(":")[0] for model in models if not model["built_in"]})
    tables = parts_of(run["data"]).values()
    if any(data["sources"] and not data["credit"] for data in tables):
        needed.insert(0, "the data")
    needed += dict.fromkeys(data["covariates"] for data in tables if data.get("covariates"))
    where = [f"Run it in the folder that holds {listed(needed)}."] if needed else []
    return where + (notes or [EXACT])


def is_relabelled(run: dict[str, Any]) -> bool:
    """The labels are the user's own, or list changes in an order that the command may not keep."""
    if "tasks" in run["data"]:
        return "models" in run["settings"] and list(models_of(run)) != _joint_labels(run)
    return any(
        label.partition(";")[0] != model["model"]
        or (";" in label and model["given_priors"] and model["given_values"])
        or (";" in label and any(" " in text for text in model.get("formulas", {}).values()))
        for label, model in models_of(run).items()
    )


def data_words(data: dict[str, Any], option: str = "") -> Words:
    """The files, as arguments or else after `option`, and how they were read."""
    if "tasks" in data:  # each one's files stand with its model
        return
    if not data["sources"]:
        raise Inexpressible("its data were a DataFrame, not a file")
    if len(set(data["sources"])) < len(data["sources"]):
        raise Inexpressible("its files share a name, and their folders are not recorded")
    names = [f"./{name}" if name.startswith(("-", "~")) else name for name in data["sources"]]
    yield from each(option, names) if option else names
    yield from assignments("column", data["columns"])
    yield from assignments("label", data["labels"])
    yield from option_words({k: data.get(k) for k in ("rt_unit", "estimate_unit", "keep_practice")})
    if (covariates := data.get("covariates")) == "":
        raise Inexpressible("its covariates were a DataFrame, not a file")
    if covariates:
        yield from ("--covariates", f"./{covariates}" if covariates[0] == "~" else covariates)
    for key in ("sheet", "where", "mask", "missing", "order"):
        yield from each(key, data.get(key, ()))
    yield from each("participant", data.get("participants", ()))


def model_words(run: dict[str, Any]) -> Words:
    """The models, and then the method."""
    yield from _tasks(run) if "tasks" in run["data"] else _models(list(models_of(run).values()))
    yield from _method(run["settings"]["method"], run["method"])


def _tasks(run: dict[str, Any]) -> Words:
    """A joint model, and its rivals if they only make some of its common parameters separate."""
    first, *rivals = models_of(run).values()
    for task, data in run["data"]["tasks"].items():
        yield from ("--task", task)
        if "design" not in run["settings"]:
            yield from data_words(data)
        elif run["settings"]["design"] is not None:
            yield from data_words(data, "design")
        yield from _models([first["tasks"][task]])
    for name, tasks in first["common"].items():
        to_all = len(tasks) == len(first["tasks"])
        yield from ("--common", name if to_all else f"{name}={','.join(tasks)}")
    for rival in rivals:
        is_within = all(first["common"].get(name) == own for name, own in rival["common"].items())
        if rival["tasks"] != first["tasks"] or not is_within:
            raise Inexpressible("its joint models are not the first with fewer common parameters")
        yield from ("--separate", ",".join(_separated(first, rival)))


def _separated(first: dict[str, Any], rival: dict[str, Any]) -> list[str]:
    return [name for name in first["common"] if name not in rival["common"]]


def _joint_labels(run: dict[str, Any]) -> list[str]:
    first, *rivals = models_of(run).values()
    return joint_labels([_separated(first, rival) for rival in rivals])


def _models(models: list[dict[str, Any]]) -> Words:
    """An option reaches every model that has its name. Other changes follow a model's own name."""
    common: dict[str, dict[str, Any]] = {key: {} for key in (*_CHANGES, "shared")}
    # The label of a model that is given twice lists its changes, so their order must be kept.
    twice = len({model["model"] for model in models}) < len(models)
    for model in models:
        own = [_name(model, models)]
        for key, name, value in _changes(model):
            if key == "given_priors" and value.startswith("scipy"):
                raise Inexpressible(f"the prior of {name} is a scipy distribution")
            others = [one for one in models if (key, name, value) not in _changes(one)]
            may_follow = key in ("given_values", "shared") and not set(name) & set(" =")
            if (others or twice) and key == "formulas":
                own.append(f"regress={name}:{_SPACES.sub(lambda found: found[1] or '', value)}")
            elif (others or twice) and may_follow:
                own.append(f"share={name}" if key == "shared" else f"{name}={_text(value)}")
            elif any(_would_change(one, key, name) for one in others):
                raise Inexpressible(f"no option gives each model its own treatment of {name}")
            else:
                common[key][name] = value
        yield from ("--model", " ".join(own))
    yield from each(
        "regress", (f"{name} ~ {text}" for name, text in common.pop("formulas").items())
    )
    for key, option in _CHANGES.items():
        yield from assignments(option, common.get(key, {}))
    yield from each("share", common["shared"])


def _name(model: dict[str, Any], models: list[dict[str, Any]]) -> str:
    if model["built_in"]:
        return model["model"]
    if not (file := model.get("file")):
        raise Inexpressible(f"{model['model']} is neither in the catalogue nor a my_file.py:name")
    if any(one.get("file") == file and one["model"] != model["model"] for one in models):
        raise Inexpressible("its models' files share a name, and their folders are not recorded")
    return f"./{file}" if file.startswith("~") else file


def _changes(model: dict[str, Any]) -> list[tuple[str, str, Any]]:
    changes = [(key, name, value) for key in _CHANGES for name, value in model.get(key, {}).items()]
    return changes + [("shared", name, True) for name in model["shared"]]


def _would_change(model: dict[str, Any], key: str, name: str) -> bool:
    if key == "given_priors" and name in model["given_values"]:
        return False  # its own value comes later
    names = (*model["priors"], *model["fixed"])
    return name.partition("[")[0] in (own.partition("[")[0] for own in names)


def _method(options: dict[str, Any], about: dict[str, Any]) -> Words:
    if not about["built_in"]:
        raise Inexpressible(f"its method, {about['title']}, is not abcfit's own")
    if changed := [name for name, is_changed in about["only_in_python"].items() if is_changed]:
        raise Inexpressible(f"there is no option for {listed(changed)} in {about['title']}")
    yield from ("--method", options["name"])
    left_out = ("name", *about["only_in_python"])
    yield from option_words({key: value for key, value in options.items() if key not in left_out})


def option_words(options: Mapping[str, Any]) -> Words:
    for name, value in options.items():
        if value is not None and value is not False:
            yield f"--{name.replace('_', '-')}"
            if value is not True:
                yield _text(value)


def each(option: str, values: Iterable[Any]) -> Words:
    for value in values:
        yield from (f"--{option}", str(value))


def assignments(option: str, values: Mapping[str, Any]) -> Words:
    for name, value in values.items():
        if not name or "=" in name.partition("[")[0]:
            raise Inexpressible(f"--{option} cannot take the name {name!r}")
        yield from (f"--{option}", f"{name}={_text(value)}")


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
