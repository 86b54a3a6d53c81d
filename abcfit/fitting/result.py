"""The result of fitting one model to each participant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.reports.repeating import analysis_command, notes_on
from abcfit.reports.result import ReportedResult
from abcfit.reports.wording import Names

from .methods import fit_methods
from .participant import ParticipantFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from abcfit.core.model import Model
    from abcfit.core.problem import Problem
    from abcfit.datasets import TrialTable


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(ReportedResult):
    """What `fit` returns. docs/reference/results.md lists the keys and columns.

    Attributes
    ----------
    run : dict
        The settings, each participant's verdict in `fits`, and the `failures`.
    estimates, checks : pandas.DataFrame
        A row for each participant and parameter, or statistic of the predictive check.
    draws, priors : pandas.DataFrame
        Weighted posterior draws or bootstrap replicates, and the priors' quantiles.
    """

    kind = "fit"
    page = "abcfit.fitting.report.page:fit_outline"
    run_keys = (*ReportedResult.run_keys, "fits", "cohort")

    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: pd.DataFrame
    priors: pd.DataFrame

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        # Its findings were kept only as sentences, which stay.
        run = run | {"fits": [fit | {"findings": []} for fit in run["fits"]], "cohort": None}
        trust = {fit["participant"]: fit["trust"] for fit in run["fits"]}
        tables["estimates"]["trust"] = tables["estimates"]["participant"].map(trust)
        tables["checks"].insert(7, "residual", float("nan"))  # after `upper`
        return cls(run, **tables)

    def plot_posterior(
        self, participant: str | None = None, *, parameters: Names = None, ax: Any = None
    ) -> np.ndarray:
        """Draw each parameter's posterior against its prior.

        Parameters
        ----------
        participant : str, optional
            An id, which may be left out if there is only one.
        parameters : str or list of str, optional
            By default all. "threshold" stands for each of its levels.
        ax : Axes or array of Axes, optional
            One for each panel. By default, a new pyplot figure.

        Returns
        -------
        array of Axes
        """
        from .report.posterior import plot_posterior

        return self._draw(partial(plot_posterior, self._of(participant).only(parameters)), ax)

    def plot_pairs(
        self, participant: str | None = None, *, parameters: Names = None, ax: Axes | None = None
    ) -> Axes:
        """Draw the joint posterior and the correlation of each pair of parameters.

        Parameters
        ----------
        participant, parameters, ax
            As in `plot_posterior`. All pairs share one axes.

        Returns
        -------
        Axes
        """
        from .report.pairs import plot_pairs

        return self._draw(partial(plot_pairs, self._of(participant).only(parameters)), ax)[0]

    def plot_predictions(
        self, participant: str | None = None, *, measures: Names = None, ax: Any = None
    ) -> np.ndarray:
        """Draw observed against predicted statistics, a panel for each condition and measure.

        Parameters
        ----------
        participant, ax
            As in `plot_posterior`.
        measures : str or list of str, optional
            From ``checks["measure"]``. By default all.

        Returns
        -------
        array of Axes
        """
        from .report.participant import plot_checks

        return self._draw(partial(plot_checks, self._of(participant), measures=measures), ax)

    def to_arviz(
        self, draws: int = 1000, *, data: TrialTable | None = None, model: Model | None = None
    ) -> Any:
        """Export the posteriors. Without ArviZ, or without a posterior, it raises `UsageError`.

        Parameters
        ----------
        draws : int
            How many of equal weight to take for each participant.
        data, model : optional
            Those of the fit. A saved result holds no trials, so one that was loaded needs them for
            its pointwise log-likelihood.

        Returns
        -------
        xarray.DataTree or arviz.InferenceData
            The posterior, with a `participant` dimension. MCMC also gives `log_likelihood`.
        """
        from .inference_data import to_inference_data

        problems = vars(self).get("_problems", {})
        if data is not None or model is not None:
            from .run import problems_of

            problems = problems_of(self.run, data, model)
        return to_inference_data(self.run, self.participant_fits(), draws, problems)

    def remembering(self, problems: Mapping[str, Problem]) -> Self:
        """Keep what `to_arviz` needs for a log-likelihood, though it is never saved."""
        vars(self)["_problems"] = problems
        return self

    def participant_fits(self) -> list[ParticipantFit]:
        return self._rows_of(self.run["fits"])

    def methods(self) -> list[str]:
        return list(fit_methods(self.run, self.estimates))

    def command(self) -> tuple[list[str], list[str]]:
        if "truth" in self.estimates:
            return ["demo"], notes_on(self.run)
        return analysis_command("fit", self.run)

    def __repr__(self) -> str:
        from .report.summary import text_summary

        return text_summary(self)

    def _of(self, participant: str | None) -> ParticipantFit:
        fitted = [fit["participant"] for fit in self.run["fits"]]
        if participant is None and len(fitted) == 1:
            participant = fitted[0]
        if participant is None or str(participant) not in fitted:
            cause = "Several were fitted" if participant is None else f"No fit for {participant!r}"
            raise UsageError(f"{cause}. Name one participant: {', '.join(map(repr, fitted))}.")
        return self._rows_of([self.run["fits"][fitted.index(str(participant))]])[0]

    def _rows_of(self, records: list[dict[str, Any]]) -> list[ParticipantFit]:
        tables = (self.estimates, self.checks, self.draws, self.priors)
        places = [table.groupby("participant").indices for table in tables]

        def rows(participant: str) -> Iterator[pd.DataFrame]:
            for table, of in zip(tables, places, strict=True):
                yield table.iloc[of.get(participant, [])]

        simulated = self.run["simulated"]
        return [ParticipantFit(one, simulated, *rows(one["participant"])) for one in records]
