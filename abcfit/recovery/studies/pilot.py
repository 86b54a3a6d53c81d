"""A saved hierarchical fit, as the source of a plan's population."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.core.model import Model, split_name
from abcfit.fitting.hierarchical.result import HierarchicalResult
from abcfit.inference.group.hierarchy import Hierarchy
from abcfit.loading import load
from abcfit.messages import listed, option

from .population import DEFAULT
from .truth import EFFECTS, Key

_KEY = ["parameter", "quantity", "term"]


@dataclass(frozen=True)
class Pilot:
    result: HierarchicalResult
    source: str | None
    """Its folder's name; None if it was passed as an object."""

    @classmethod
    def of(cls, saved: Any, model: Model) -> Self:
        one = saved[0] if isinstance(saved, list | tuple) and len(saved) == 1 else saved
        result = load(one) if isinstance(one, str | os.PathLike) else one
        if not isinstance(result, HierarchicalResult):
            raise UsageError(
                f"To plan a study, {option('truths')} takes one result of `fit` with "
                f"{option('hierarchical')}."
            )
        if (fitted := result.run["settings"]["model"]) != model.name:
            raise UsageError(f"{option('truths')} holds a fit of {fitted}, not of {model.name}.")
        return cls(result, None if result is one else Path(one).expanduser().resolve().name)

    @property
    def levels(self) -> dict[str, list[str]]:
        """Of each column by which a parameter varied."""
        cells = list(map(split_name, self._group.query("quantity == 'typical'")["parameter"]))
        return {
            column: [level for name, level in cells if name == parameter and level]
            for parameter, column in self.result.run["settings"]["varied"].items()
        }

    @property
    def typical(self) -> dict[str, float]:
        """Roughly, for each parameter."""
        rows = self._group.query("quantity == 'typical'")
        return rows["estimate"].groupby(rows["parameter"].str.partition("[")[0]).median().to_dict()

    def values(self, hierarchy: Hierarchy, with_slopes: bool) -> dict[Key, float]:
        """As `overall` has them. A slope is in its column's unit, which a generated one lacks."""
        group, fitted = self._group, self.result.run["group"]["parameters"]
        contrasts = group.loc[group["quantity"] == "contrast", "term"]
        unitless = group["term"].isin(contrasts) | (group["quantity"] == "correlation")
        rows = group[(group["term"] != "") & (unitless | with_slopes)]
        values = rows.set_index(_KEY)["estimate"].to_dict()
        cells, names = group[group["term"] == ""], group["parameter"].str.partition("[")[0]
        for block in (block for block in hierarchy.blocks if block.free.name in fitted):
            name, link = block.free.name, block.link
            if fitted[name]["link"] != link.name:
                raise UsageError(
                    f"{name} is on another scale in {option('truths')}. Give it the "
                    f"{option('prior')} that it had there."
                )
            for quantity, own in cells[names[cells.index] == name].groupby("quantity")["estimate"]:
                typical, sd = link.inverse(link(own).mean()), np.sqrt(np.mean(own**2))
                values[name, quantity, ""] = float(sd if quantity == "sd" else typical)
        return values

    def warnings(self, population: pd.DataFrame) -> list[str]:
        """Where the pilot and the plan do not match."""
        found, effects = [], population[population["quantity"].isin(EFFECTS)]
        unknown = effects[(effects["source"] == DEFAULT) & (effects["value"] == 0)]
        if names := [f"{row.parameter}:{row.term}" for row in unknown.itertuples()]:
            found.append(
                f"The pilot does not give {listed(names)} for this design, so 0 is assumed. Give "
                f"a size with {option('effect')}, or the pilot's trials with {option('design')}."
            )
        settings = self.result.run["settings"]
        varied = {*settings["varied"], *settings["formulas"]}
        if unused := sorted(varied - set(effects["parameter"])):
            found.append(
                f"The pilot has effects on {listed(unused)}, which these studies lack. To simulate "
                f"them, give the pilot's {option('vary')} or {option('regress')}."
            )
        if fixed := sorted(self.typical.keys() - set(population["parameter"])):
            found.append(
                f"The pilot's estimates of {listed(fixed)} are not used, since these studies do "
                f"not draw them from a population. {option('set')} chooses their values."
            )
        if (trust := self.result.run["group"]["trust"]) != "good":
            found.append(f"The verdict on the pilot's own fit is {trust}. Read its report.")
        return found

    @property
    def _group(self) -> pd.DataFrame:
        return self.result.group.fillna({"term": ""})
