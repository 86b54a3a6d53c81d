"""What the methods paragraphs of all reports share: the models, the data and the software."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from abcfit.messages import counted, listed

from .references import OF_DATA, OF_MODELS
from .result import ReportedResult
from .wording import participants


def methods_paragraph(result: ReportedResult) -> str:
    run = result.run
    libraries = [" ".join(item) for item in run["versions"].items() if item[0] != "abcfit"]
    software = (
        f"The analysis ran in abcfit {run['versions']['abcfit']} with seed {run['seed']}, using "
        f"{listed(libraries)}."
    )
    return " ".join(filter(None, [*result.methods(), software]))


def models_of(run: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each model's record, by its label."""
    settings = run["settings"]
    return settings.get("models") or {settings["model"]: settings}


def parts_of(record: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Of the record of data or of a model, by task. One task is its own only part, with no name."""
    return record.get("tasks") or {"": record}


def models_named(run: dict[str, Any]) -> str:
    def name(label: str, model: dict[str, Any]) -> str:
        known = (part["model"] for part in parts_of(model).values() if part["built_in"])
        sources = dict.fromkeys(OF_MODELS.get(one.partition(":")[0]) for one in known)
        aside = "; ".join(filter(None, [model["description"], *sources]))
        return f"{_quoted(label)} ({aside})" if aside else _quoted(label)

    return listed(name(*item) for item in models_of(run).items())


def data_named(run: dict[str, Any], people: int) -> str:
    public = [OF_DATA[one["sources"][0]] for one in parts_of(run["data"]).values() if one["credit"]]
    source = f" ({'; '.join(dict.fromkeys(public))})" if public else ""
    return f"the data of {participants(people, run)}{source}"


def exclusions(data: dict[str, Any]) -> list[str]:
    sentences = []
    for task, part in parts_of(data).items():
        where, mask = ([f"“{rule}”" for rule in part.get(key, ())] for key in ("where", "mask"))
        own = f" of the task {task}" if task else ""
        sentences += [
            (where, f"Only rows{own} with {' and '.join(where)} were read."),
            (
                mask,
                f"Trials{own} with {' or '.join(mask)} stayed in the sequence, but were not "
                "scored.",
            ),
        ]
    ignored = [f"the {role} (column “{name}”)" for role, name in data.get("ignored", {}).items()]
    sentences.append((ignored, f"The model does not use {_all(ignored)}."))
    return [sentence for names, sentence in sentences if names]


def estimation(run: dict[str, Any], estimates: pd.DataFrame) -> list[str]:
    """Each model's parameters, and then the method."""
    models, sentences = models_of(run), []
    searched, estimated = not run["method"]["posterior"], set(estimates["parameter"])
    for label, model in models.items():
        priors = [
            f"{name} ~ {texts[0]}" if len(texts) == 1 else f"{name} scaled to each person's data"
            for name, texts in model["priors"].items()
            if name in estimated or not run["method"]["likelihood"]
        ]
        # Under maximum likelihood a prior only bounds the search.
        free = [name for name in model["priors"] if name in estimated] if searched else priors
        clauses = [f"{name} varied by {column}" for name, column in model["varied"].items()]
        clauses += [
            f"on its link scale, {name} followed the formula “{text}”, centred on each "
            "participant's average trial"
            for name, text in model.get("formulas", {}).items()
        ]
        if free:
            what = "free parameters" if searched else "priors"
            clauses.insert(0, f"the {what} were {_all(free)}")
        if model["shared"]:
            clauses.append(f"all participants shared {_all(model['shared'])}")
        if fixed := fixed_values(model):
            clauses.append(f"the fixed values and settings were {_all(fixed)}")
        if text := "; ".join(clauses):
            sentences.append(f"For {_quoted(label) if len(models) > 1 else 'this model'}, {text}.")
    return [*sentences, run["method"]["description"]]


def widening(run: dict[str, Any], fits: Iterable[Mapping[str, str]], label: str = "") -> list[str]:
    """Each of the `fits` gives the priors that it widened, by name."""
    if not (counts := Counter(pair for priors in fits for pair in priors.items())):
        return []
    changes = [f"{name} to {text} in {counted(n, 'fit')}" for (name, text), n in counts.items()]
    what = "prior" if run["method"]["posterior"] else "search range"
    whose = f" of {_quoted(label)}" if label else ""
    return [
        f"Where an estimate{whose} lay at a limit of its default {what}, that was widened by a "
        f"fixed rule and the fit was repeated: {_all(sorted(changes))}."
    ]


def fixed_values(model: dict[str, Any]) -> list[str]:
    # The default of a fact about the experiment is no claim that the fact holds.
    return [
        f"{name} = {_value(value)}"
        for name, value in model["fixed"].items()
        if name not in model.get("unstated", ())
    ]


def failures(run: dict[str, Any]) -> list[str]:
    people = counted(len(run["failures"]), "participant")
    return [f"We left out {people} who could not be fitted."] if run["failures"] else []


def _quoted(label: str) -> str:
    return f"“{label}”" if " " in label else label


def _all(names: list[str]) -> str:
    return listed(names, most=len(names))


def _value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).lower() if isinstance(value, bool) else str(value)
