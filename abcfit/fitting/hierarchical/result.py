"""The result of a hierarchical fit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import UsageError

from ..participant import ParticipantFit
from ..result import FitResult
from .methods import hierarchical_methods

if TYPE_CHECKING:
    from collections.abc import Sequence

    from abcfit.core.model import Model
    from abcfit.core.problem import Problem
    from abcfit.datasets import TrialTable


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalResult(FitResult):
    """What `fit` returns for a population. As a `FitResult`, it has people's pooled estimates.

    Attributes
    ----------
    group : pandas.DataFrame
        The population's typical values, SDs, contrasts, slopes and correlations.
    group_draws : pandas.DataFrame
        After the column `chain`, the draws of each row of `group`.
    people : pandas.DataFrame
        Each participant's value of every between-person column.
    curves : pandas.DataFrame
        Each parameter along each column of its formula, as the report draws it.
    """

    kind = "hierarchical"
    page = "abcfit.fitting.hierarchical.report.page:hierarchical_outline"
    run_keys = (*FitResult.run_keys, "group")

    group: pd.DataFrame
    group_draws: pd.DataFrame
    people: pd.DataFrame
    curves: pd.DataFrame

    def to_arviz(
        self, draws: int = 1000, *, data: TrialTable | None = None, model: Model | None = None
    ) -> Any:
        """Export the joint posterior of the people and the population, with its chains.

        Parameters
        ----------
        draws : int
            The most to take, over all chains.
        data, model
            Not used, since a saved fit cannot regain its likelihood. Either raises `UsageError`.

        Returns
        -------
        xarray.DataTree or arviz.InferenceData
            Each parameter has a `participant` dimension. The rows of `group` are in
            `group_typical`, `group_sd`, `group_contrast`, `group_slope` and `group_correlation`.
            The result of a fit by MCMC also gives `log_likelihood`, unless it was loaded.
        """
        from .inference_data import joint_posterior

        if data is not None or model is not None:
            raise UsageError(
                "A hierarchical fit exports a log-likelihood only as `fit` returns it, and not "
                "once it is loaded. Leave out `data` and `model`."
            )
        return joint_posterior(self, draws, *vars(self).get("_people", ([], np.empty(0))))

    def remembering_people(self, problems: Sequence[Problem], latent: np.ndarray) -> Self:
        """For `to_arviz`. The saved draws, being rounded and held within limits, would not do."""
        vars(self)["_people"] = problems, latent
        return self

    def methods(self) -> list[str]:
        return list(hierarchical_methods(self.run))

    def __repr__(self) -> str:
        return self.outline().text(self.run)

    def _rows_of(self, records: list[dict[str, Any]]) -> list[ParticipantFit]:
        return [replace(one, pooled=True) for one in super()._rows_of(records)]
