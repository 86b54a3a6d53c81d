"""The true values of simulated participants: from the priors, or from people's estimates."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from abcfit.comparison.result import ComparisonResult
from abcfit.core.errors import UsageError
from abcfit.core.problem import Free, Problem
from abcfit.fitting.result import FitResult
from abcfit.loading import load
from abcfit.messages import option

from .designs import Templates

Saved = FitResult | ComparisonResult | str | os.PathLike[str]


@dataclass(frozen=True)
class People:
    """The participants of saved fits or comparisons."""

    estimates: pd.DataFrame
    sources: list[str | None]
    """Each folder's name; None for a result that was passed as an object."""

    @classmethod
    def of(cls, saved: Saved | Sequence[Saved]) -> "People":
        tables, sources = [], []
        for one in saved if isinstance(saved, list | tuple) else [saved]:
            result = load(one) if isinstance(one, str | os.PathLike) else one
            if not isinstance(result, FitResult | ComparisonResult):
                raise UsageError(f"{option('truths')} takes the result of `fit` or of `compare`.")
            tables.append(result.estimates)
            sources.append(None if result is one else Path(str(one)).expanduser().resolve().name)
        estimates = pd.concat(tables)
        if estimates.duplicated(["model", "participant", "parameter"]).any():
            raise UsageError(
                f"{option('truths')} holds two fits of one model to one participant. Give one."
            )
        return cls(estimates, sources)

    def values(self, template: Problem, label: str) -> np.ndarray:
        """As (participants, free)."""
        if not template.free:
            return np.empty((1, 0))
        own = self._of(template, label)
        table = own.pivot(index="participant", columns="parameter", values="estimate")
        table = table.reindex(columns=[free.name for free in template.free])
        table = table.fillna({free.name: free.parameter.default for free in _optional(template)})
        if table.dropna().index.empty:
            lacking = table.isna().sum().idxmax()
            raise UsageError(
                f"{option('truths')} has no estimate of {lacking} for {label}. Give the model "
                "the fixed values, priors and varying parameters that the saved fit had."
            )
        return table.dropna().to_numpy(float)

    def notes(self, templates: Templates) -> list[str]:
        """Where these people do not suit the models as they are now specified."""
        notes = []
        for label, template in templates.items():
            for free, values in zip(template.free, self.values(template, label).T, strict=True):
                low, high = free.prior.support
                if outside := np.count_nonzero((values < low) | (values > high)):
                    notes.append(
                        f"{label}: {free.name} lies outside {free.prior.text} for {outside} of "
                        f"{len(values)} people. A fit may widen a default prior. If it still "
                        f"limits estimates, use {option('prior')}."
                    )
            estimated = set(self._of(template, label)["parameter"]) if template.free else set()
            notes += [
                f"{option('truths')} has no estimate of {free.name} for {label}, so everyone is "
                f"simulated with {free.name} = {free.parameter.default:g}. {option('set')} gives "
                "another value."
                for free in _optional(template)
                if free.name not in estimated
            ]
            if unused := sorted(estimated - {free.name for free in template.free}):
                names = ", ".join(unused)
                notes.append(
                    f"{label} does not fit {names} here, so {option('truths')} does not set it."
                )
        return notes

    def _of(self, template: Problem, label: str) -> pd.DataFrame:
        known = list(self.estimates["model"].unique())
        name = label if label in known else template.model.name
        if name not in known:
            raise UsageError(
                f"{option('truths')} has estimates for {', '.join(known)}, but none for {label}. "
                "Add a fit of that model."
            )
        return self.estimates[self.estimates["model"] == name]


def _optional(template: Problem) -> list[Free]:
    """A fit leaves these at their defaults where its data give the answer, or cannot tell."""
    return [free for free in template.free if free.parameter.answers or free.parameter.nuisance]
