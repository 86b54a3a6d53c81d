"""The result of comparing models."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, Finding
from abcfit.reports.methods import (
    data_named,
    estimation,
    exclusions,
    failures,
    models_named,
    models_of,
    widening,
)
from abcfit.reports.repeating import analysis_command
from abcfit.reports.result import ReportedResult

from .doubts import group_sentence
from .ranking import ABC_EVIDENCE, EVIDENCE, HELD_OUT, LOG_K

_CHECKS = "statistic", "observed", "predicted", "lower", "upper", "flagged", "residual"
COLUMNS = {
    "folds": ("participant", "model", "fold"),
    "checks": ("participant", "model", *_CHECKS),
    "confusion": ("participant", "true_model", "chosen_model", "share"),
}
"""Of the tables that one of the methods leaves empty."""


@dataclass(frozen=True)
class Ranking:
    """How the models rank for one participant, or for the pool."""

    record: dict[str, Any]
    criteria: dict[str, dict[str, Any]]
    """Rows of the comparison, by criterion and then model."""
    confusion: dict[tuple[str, str], float]
    """By true and chosen model."""
    log_evidence: dict[str, float]
    """Unlike the Bayes factor's rows, it does not cut off at 0 a limit above the best model's."""

    @property
    def by_simulation(self) -> bool:
        return LOG_K not in self.criteria

    @property
    def factor(self) -> str:
        """The criterion that is a Bayes factor of posteriors, if there is one."""
        return next((name for name in (ABC_EVIDENCE, EVIDENCE) if name in self.criteria), "")

    @property
    def criterion(self) -> str:
        """The one that decides."""
        return next(name for name in (LOG_K, HELD_OUT, self.factor) if name in self.criteria)

    @property
    def evidence(self) -> dict[str, Any]:
        return self.criteria[self.criterion]

    @property
    def reference(self) -> str:
        """The model that the evidence is against. A group's sum may not favour its best model."""
        return self.record.get("summed_best", self.record["best"])

    @property
    def order(self) -> list[str]:
        """The models, best first."""
        best, rows = self.record["best"], self.evidence
        return sorted(rows, key=lambda model: (model != best, rows[model].rank))


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(ReportedResult):
    """What `compare` returns. docs/reference/results.md lists the keys and columns.

    Attributes
    ----------
    run : dict
        The settings, the group's and each participant's `verdicts`, and the `failures`.
    comparison, estimates : pandas.DataFrame
        A row for each participant, model and criterion, or parameter.
    folds : pandas.DataFrame
        By likelihood only: the scores of each fold of the cross-validation.
    checks, confusion : pandas.DataFrame
        The predictive checks, and, by simulation, how often the design confuses the models.
    """

    kind = "comparison"
    page = "abcfit.comparison.report.page:comparison_outline"
    run_keys = (*ReportedResult.run_keys, "verdicts")

    comparison: pd.DataFrame
    folds: pd.DataFrame
    estimates: pd.DataFrame
    checks: pd.DataFrame
    confusion: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        """Format 1 lacks what a clear lead now needs. Each old verdict is kept `as_saved`."""
        verdicts = [_unchecked(record, tables["comparison"]) for record in run["verdicts"]]
        checks = tables["checks"].assign(residual=np.nan)
        return cls(run | {"verdicts": verdicts}, **tables | {"checks": checks})

    def rankings(self) -> tuple[Ranking, list[Ranking]]:
        """The pool's, or else the only participant's; and each participant's."""
        found = {one["participant"]: Ranking(one, {}, {}, {}) for one in self.run["verdicts"]}
        for row in self.comparison.itertuples():
            found[row.participant].criteria.setdefault(row.criterion, {})[row.model] = row
        for row in self.confusion.itertuples():
            found[row.participant].confusion[row.true_model, row.chosen_model] = row.share
        overall, *people = found.values()
        people = people or [overall]
        if overall.factor:
            for one in people:
                one.log_evidence.update(_log_evidence(one.record))
            totals = {m: sum(one.log_evidence[m] for one in people) for m in overall.evidence}
            overall.log_evidence.update(totals)
        return overall, people

    def methods(self) -> list[str]:
        run, people = self.run, max(len(self.run["verdicts"]) - 1, 1)
        sentences = [f"We compared {models_named(run)} on {data_named(run, people)}."]
        sentences += exclusions(run["data"]) + estimation(run, self.estimates)
        for label in models_of(run):
            own = [one.get("widened", {}).get(label, {}) for one in run["verdicts"]]
            sentences += widening(run, own, label)
        overall, everyone = self.rankings()
        if overall.criterion == HELD_OUT:
            sentences.append(
                "Sessions (contiguous blocks where there were too few) were dealt in turn into two "
                "folds. Models were ranked by the log predictive density of each fold's trials "
                "(Gneiting & Raftery, 2007), which was estimated by histograms of simulations from "
                "the posterior given the other fold."
            )
        if overall.factor == ABC_EVIDENCE:
            sentences.append(
                "Bayes factors from summary statistics can mislead (Robert et al., 2011)."
            )
        if "fits" in everyone[0].record:
            sentences.append("Each model's fit was checked against its own simulations.")
        if overall.confusion:
            sentences.append(
                "A confusion matrix was computed from simulations of the design under the priors."
            )
        if people > 1:
            sentences.append(
                "The evidence was pooled over participants, and also entered into random-effects "
                "model selection (Stephan et al., 2009), with protected exceedance probabilities "
                "(Rigoux et al., 2014)."
            )
        return sentences + failures(run)

    def command(self) -> tuple[list[str], list[str]]:
        return analysis_command("compare", self.run)


def _unchecked(old: dict[str, Any], comparison: pd.DataFrame) -> dict[str, Any]:
    doubt = Finding(
        "unchecked",
        CAUTION,
        "An earlier abcfit saved this result, and did not test whether the lead rests on the "
        "priors or on models that the design confuses. Repeat the comparison to test that.",
    )
    record: dict[str, Any] = old | {
        "clear": False,
        "verdict": f"No model is shown to be clearly ahead. {old['best']} leads.",
        "reasons": [doubt.sentence],
        "findings": [doubt.plain()],
        "as_saved": {k: old[k] for k in ("best", "clear", "verdict", "random_effects") if k in old},
    }
    if group := record.pop("random_effects", None):
        best = group["best"]
        rows = comparison[(comparison["participant"] == old["participant"])]
        values = rows[rows["model"] == best].set_index("criterion")["value"]
        shares = values["model_frequency"], values["protected_exceedance"]
        record["verdict"] = group_sentence(best, False, *shares)
        record |= {"best": best, "summed_best": old["best"], "omnibus_risk": group["omnibus_risk"]}
    return record


def _log_evidence(record: dict[str, Any]) -> dict[str, float]:
    # JSON has null for the infinitely negative evidence of a hopeless model.
    values = (-math.inf if value is None else value for value in record["log_evidence"])
    return dict(zip(record["fits"], values, strict=True))
