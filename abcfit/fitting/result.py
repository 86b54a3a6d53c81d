"""The result of fitting one model to each participant."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.reports.outline import Outline
from abcfit.results.outlined import OutlinedResult

from .inference_data import to_inference_data
from .report.data import Names, ParticipantFit
from .report.summary import text_summary

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(OutlinedResult):
    """Estimates, predictive checks and posterior draws; docs/results.md lists their columns.

    The plot methods take a participant's id, which may be left out when there is only one.
    They draw on `ax`, which holds an axes for each panel, or else on a new pyplot figure, and
    return the axes.
    """

    kind = "fit"
    run_keys = (*OutlinedResult.run_keys, "fits", "cohort")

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

    # Drawing is imported on use: matplotlib is slow to load, and reading numbers needs none of it.

    def plot_posterior(
        self, participant: str | None = None, *, parameters: Names = None, ax: Any = None
    ) -> np.ndarray:
        """Each parameter's posterior against its prior, a panel each."""
        from abcfit.reports.canvas import draw_axes

        from .report.posterior import plot_posterior

        return draw_axes(partial(plot_posterior, self._of(participant).only(parameters)), ax)

    def plot_pairs(
        self, participant: str | None = None, *, parameters: Names = None, ax: Axes | None = None
    ) -> Axes:
        """The joint posterior and the correlation of each pair of parameters, on one axes."""
        from abcfit.reports.canvas import draw_axes

        from .report.pairs import plot_pairs

        return draw_axes(partial(plot_pairs, self._of(participant).only(parameters)), ax)[0]

    def plot_predictions(
        self, participant: str | None = None, *, measures: Names = None, ax: Any = None
    ) -> np.ndarray:
        """Observed against predicted statistics, a panel for each condition and measure."""
        from abcfit.reports.canvas import draw_axes

        from .report.predictions import plot_predictions

        return draw_axes(partial(plot_predictions, self._of(participant), measures=measures), ax)

    def to_arviz(self, draws: int = 1000) -> Any:
        """An `InferenceData` of one chain, resampled by the weights, with a participant axis."""
        return to_inference_data(self, draws)

    def outline(self) -> Outline:
        from .report.page import fit_outline

        return fit_outline(self)

    def __repr__(self) -> str:
        return text_summary(self)

    def _of(self, participant: str | None) -> ParticipantFit:
        fitted = [fit["participant"] for fit in self.run["fits"]]
        if participant is None and len(fitted) == 1:
            participant = fitted[0]
        if participant is None or str(participant) not in fitted:
            cause = "Several were fitted" if participant is None else f"No fit for {participant!r}"
            raise UsageError(f"{cause}. Name one participant: {', '.join(map(repr, fitted))}.")
        return ParticipantFit.of(self, str(participant))
