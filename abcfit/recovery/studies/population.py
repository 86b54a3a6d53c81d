"""The population that a plan assumes: what the user gave, else a pilot study's, else defaults."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.core.problem import Free
from abcfit.core.trials import Trials
from abcfit.inference.group.hierarchy import Block, Hierarchy
from abcfit.messages import listed, option, quoted
from abcfit.parameters import NON_NEGATIVE, POSITIVE, Range

from .truth import EFFECTS, Key, covariance_for, effects_for, overall

GIVEN, PILOT, DEFAULT = "given", "pilot", "default"
_SD, _NUISANCE_QUANTILE, _NEGLIGIBLE = 0.25, 0.25, 1e-8


@dataclass(frozen=True)
class Assumptions:
    """By name, as the user gave them."""

    typical: Mapping[str, Any]
    effects: Mapping[str, Any]
    sd: Mapping[str, Any]

    def __post_init__(self) -> None:
        for name, given in zip(("typical", "effect", "sd"), vars(self).values(), strict=True):
            if not isinstance(given, Mapping):
                raise UsageError(f"Give each value by name, as in {option(name, {'NAME': 0.3})}.")

    def simulable(self, model: Model, pilot: Mapping[str, float]) -> dict[str, float]:
        """The typical values as one person could have them. A median need not be whole."""
        values, typical = {}, {**pilot, **self.typical}
        for one in (one for one in model.parameters if one.name in typical):
            value = replace(one.range, integer=False).check(one.name, typical[one.name])
            values[one.name] = round(value) if one.range.integer else value
        return values


def usual_value(free: Free, trials: Trials) -> float:
    """The default, unless it is at a limit, as a lapse rate of 0 is: nobody lies beyond one."""
    value, (low, high) = free.parameter.default_value(trials), free.prior.support
    if low < value < high or free.parameter.answers:
        return value
    share = _NUISANCE_QUANTILE if free.parameter.nuisance else 0.5
    return _rounded(free.prior.quantile(np.array(share)))


def population_table(
    hierarchy: Hierarchy, stated: Assumptions, pilot: Mapping[Key, float]
) -> pd.DataFrame:
    """A row for each typical value, effect, SD and correlation, which hold in every study."""
    keys = list(overall(hierarchy, np.zeros((1, hierarchy.loadings.shape[2]))))
    terms = {block.free.name: _terms(block, keys) for block in hierarchy.blocks}
    given = _given(stated, keys, terms)

    def family(key: Key) -> tuple[str, bool, str]:
        """The contrasts of one column limit each other, so they come from one source."""
        return key[0], key[1] == "sd", terms[key[0]].get(key[2], key[1])

    spoken = set(map(family, given))
    borrowed = {key: pilot[key] for key in keys if key in pilot and family(key) not in spoken}
    spoken |= set(map(family, borrowed))
    values = {key: 0.0 for key in keys if key[1] in EFFECTS and family(key) not in spoken}
    for block in hierarchy.blocks:
        name, has_units = block.free.name, block.link.name == "identity"
        values[name, "typical", ""] = usual_value(block.free, hierarchy.problems[0].trials)
        values[name, "sd", ""] = _rounded(_SD * block.scale) if has_units else _SD
    values |= borrowed | given
    effects, covariance = effects_for(hierarchy, values), covariance_for(hierarchy, values)
    found = {k: v[0] for k, v in overall(hierarchy, effects[None], covariance[None]).items()}

    rows, blocks = [], {block.free.name: block for block in hierarchy.blocks}
    for key in keys:
        value = 0.0 if abs(found[key]) < _NEGLIGIBLE else float(found[key])
        if key in values and (key not in borrowed or not key[2]):
            if key[1] in EFFECTS and not math.isclose(value, values[key], rel_tol=1e-4):
                raise UsageError(
                    f"The effects on {key[0]} cannot all have these sizes, where one that is not "
                    f"given is 0. Change {option('effect')}."
                )
            value = values[key]
        elif key[1] == "sd" and key not in borrowed:
            value = _rounded(value)
        source = GIVEN if key in given else PILOT if key in borrowed else DEFAULT
        if key[1] != "correlation" or source == PILOT:
            rows.append((*key, value, source, blocks[key[0]].link.name))
    return pd.DataFrame(rows, columns=["parameter", "quantity", "term", "value", "source", "link"])


def _terms(block: Block, keys: list[Key]) -> dict[str, str]:
    """Each term of its effects and their SDs, with the columns that make it."""
    own = [key for key in keys if key[0] == block.free.name and key[1] in (*EFFECTS, "sd")]
    terms = {key[2]: re.sub(r"\[.*?\](?=:|$)", "", key[2]) for key in own if key[2]}
    if formula := block.regressors:
        columns = [
            formula.names[symbol]
            for symbol, levels in formula.levels.items()
            for _ in itertools.combinations(levels, 2)
        ]
        terms |= zip((key[2] for key in own if key[1] == "contrast"), columns, strict=True)
    return terms


def _given(
    stated: Assumptions, keys: list[Key], terms: Mapping[str, Mapping[str, str]]
) -> dict[Key, float]:
    given: dict[Key, float] = {}
    kinds = {"typical": ("typical",), "effect": EFFECTS, "sd": ("sd",)}
    for (flag, quantities), values in zip(kinds.items(), vars(stated).values(), strict=True):
        possible = [key for key in keys if key[1] in quantities]
        for text, value in values.items():
            name, _, term = (part.strip() for part in str(text).partition(":"))
            if name not in terms:
                raise UsageError(
                    f"{option(flag)} names {name}, which these studies do not fit. They fit "
                    f"{listed(terms, 30)}. Fix a value with {option('set')}, or fit one with "
                    f"{option('prior')}."
                )
            meant = [
                key
                for key in possible
                if key[0] == name
                and (term in (key[2], terms[name].get(key[2])) or (flag == "effect" and not term))
            ]
            allowed = Range() if flag != "sd" else NON_NEGATIVE if term else POSITIVE
            size = allowed.check(option(flag, {text: "VALUE"}), value)
            if not meant or (flag == "effect" and size and len(meant) > 1):
                raise _not_one(flag, text, meant or [key for key in possible if key[0] == name])
            if twice := [key for key in meant if key in given]:
                raise UsageError(f"{option(flag)} gives {_name(twice[0])} twice. Give it once.")
            given |= dict.fromkeys(meant, size)
    return given


def _not_one(flag: str, text: str, possible: list[Key]) -> UsageError:
    if possible:
        remedy = f"Name one of {quoted(map(_name, possible), 20)}."
    elif flag == "effect":
        remedy = f"Give the parameter a column with {option('vary')} or {option('regress')}."
    else:
        remedy = "The parameter is shared, so people do not differ in it."
    return UsageError(f"{option(flag)} cannot take {text!r}. {remedy}")


def _name(key: Key) -> str:
    return f"{key[0]}:{key[2]}" if key[2] else key[0]


def _rounded(value: Any) -> float:
    return float(f"{float(value):.3g}")
