"""The interface of a method of inference: what it is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError, UsageError
from abcfit.core.problem import Problem
from abcfit.core.rng import Streams
from abcfit.inference.resampling import bootstrap_interval
from abcfit.messages import option

from . import weighted
from .group.hierarchy import Hierarchy, Run
from .group.population import GroupPosterior
from .scores import Score
from .simulations import OnInterim, Pool, Simulations, carry_on

Record = Mapping[str, Any]
"""A participant's entry in the `fits` of run.json."""
Draws = tuple[np.ndarray, np.ndarray]
"""Parameter values, as (draws, parameters), and their weights."""


@dataclass(frozen=True)
class Context:
    """The random streams and the cores that one job may use."""

    streams: Streams
    pool: Pool
    on_progress: Callable[[int], object]
    check: bool = True
    """Whether fits end with the predictive check, which never changes an estimate."""
    on_interim: OnInterim = carry_on

    def simulations(self, problem: Problem, *purpose: str) -> Simulations:
        streams = self.streams.branch(problem.trials.participant, problem.model.name, *purpose)
        return Simulations(problem, streams, self.pool, self.on_progress, self.on_interim)


@dataclass(frozen=True)
class Fitted:
    """One participant's part of a result."""

    problem: Problem
    estimates: pd.DataFrame
    checks: pd.DataFrame
    draws: np.ndarray
    weights: np.ndarray
    record: dict[str, Any]
    resampled_clusters: int = 0
    """How many the bootstrap resampled; 0 if the draws are from a posterior."""

    def interval(self, level: float) -> np.ndarray:
        """Central limits by the rule of the estimates' own 95%, as (2, parameters)."""
        if self.resampled_clusters:
            return bootstrap_interval(self.draws, self.resampled_clusters, level)
        return weighted.quantiles(self.draws, self.weights, [(1 - level) / 2, (1 + level) / 2])


@dataclass(frozen=True)
class Evidence:
    """What one participant's data say of several models. Each entry is a model's."""

    log_bayes_factor: np.ndarray
    """Against the best model that has more than a `bound`. NaN unless `gives_bayes_factor`."""
    bound: np.ndarray
    """Whether the value is only an upper limit."""
    error: np.ndarray
    fits: Sequence[Fitted | FitError]
    n_simulations: int
    discrepancy: float = 0.0
    confusion: np.ndarray | None = None
    """How often each model is chosen in this design, as (true, chosen), if the method knows."""
    nearest: Sequence[np.ndarray] = ()
    """For each model that has no fit, the latent values at which it comes nearest to the data."""

    @classmethod
    def of(
        cls,
        log_evidence: np.ndarray,
        error: np.ndarray,
        fits: Sequence[Fitted | FitError],
        n_simulations: int,
        bound: np.ndarray | None = None,
    ) -> Self:
        """From each model's own log evidence, and its standard error."""
        bound = np.zeros(len(fits), bool) if bound is None else bound
        best = np.where(bound, -np.inf, log_evidence).argmax()
        error = np.hypot(error, error[best])
        error[best] = 0
        return cls(log_evidence - log_evidence[best], bound, error, fits, n_simulations)


@dataclass(frozen=True)
class Method(ABC):
    """A way to estimate parameters, and to weigh models against each other.

    A subclass is a frozen dataclass whose fields are its options. It needs a `name`, a `title`
    and `fit`. With `evidence` it can also compare models.

    Attributes
    ----------
    name, title : str
        As in run.json, and as in a sentence.
    uses_likelihood : bool
        Whether it scores every trial by the model's likelihood, and not by statistics.
    gives_posterior : bool
        Whether its draws are from a posterior.
    can_share : bool
        Whether `fit` takes several participants who share parameters.
    only_in_python : tuple of str
        Options that the command line lacks.
    unused_by : dict
        For each verb, the options that make no difference there.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    progress_unit: ClassVar[str] = "simulations"
    uses_likelihood: ClassVar[bool] = False
    gives_posterior: ClassVar[bool] = True
    can_share: ClassVar[bool] = False
    only_in_python: ClassVar[tuple[str, ...]] = ()
    unused_by: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    @abstractmethod
    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        """Fit one participant, or all who share parameters. Raise `FitError` if that fails."""

    def evidence(self, problems: Sequence[Problem], context: Context) -> Evidence:
        """Weigh several models of one participant. The context's `check` asks for diagnostics."""
        raise UsageError(f"Models cannot be compared by {self.title}. Choose another method.")

    def fit_group(self, hierarchy: Hierarchy, run: Run) -> GroupPosterior:
        """Fit all participants at once, through jobs that `run` keeps and distributes."""
        remedy = f"{option('method', 'mcmc')} or {option('method', 'abc')}"
        raise UsageError(f"A group cannot be fitted by {self.title}. Use {remedy}.")

    def fit_halves(
        self, halves: Sequence[Problem], fit: Fitted | FitError, context: Context
    ) -> tuple[list[Draws], int]:
        """Draws given each half of the data, and the simulations spent, for a held-out score.

        `fit` is of the whole. It may make the work quicker, but must not inform the draws.
        """
        fits = [self.fit([half], context)[0] for half in halves]
        spent = sum(one.record["n_simulations"] for one in fits)
        return [(one.draws, one.weights) for one in fits], spent

    def prepare(self, problem: Problem) -> Problem:
        """The problem as `fit` takes it."""
        return problem.for_likelihood() if self.uses_likelihood else problem

    def after(self, simulations: int, seconds: float) -> Self | None:
        """With what is left of its budgets once these are spent; None if too little for a refit."""
        return self

    def for_point_estimates(self) -> Self:
        """The same estimates, without the work that only intervals and checks need."""
        return self

    @property
    def gives_bayes_factor(self) -> bool:
        return True

    @property
    def shared_simulations(self) -> int:
        """How many serve everyone on one design, who then share their error too."""
        return 0

    def pooled(self, fits: Sequence[Record]) -> dict[str, Any]:
        """What run.json records of all the fits together."""
        return {}

    def describe(self, fits: Sequence[Record]) -> str:
        """How parameters were estimated, for the methods paragraph. There may be no `fits`."""
        return f"Parameters were estimated by {self.title}."

    def describe_comparison(self) -> str:
        """How models were compared, for the methods paragraph."""
        return f"Models were compared by {self.title}."

    def describe_fit(self, fit: Record) -> str:
        """How one fit ran."""
        return ""

    def irreproducible(self) -> str:
        """Why the seed may not repeat a run, if it may not."""
        return ""


@dataclass(frozen=True)
class CrossValidating(Method):
    """A method whose evidence is the likelihood of held-out data."""

    uses_likelihood = True

    @property
    def checks_predictions(self) -> bool:
        return True

    def for_predictions(self, problem: Problem, best: np.ndarray) -> Problem:
        """The problem as the predictive check simulates it, given the `best` values."""
        return problem

    @abstractmethod
    def cross_validate(self, problems: Sequence[Problem], context: Context) -> list[Score]:
        """Score one model, for one participant or all who share parameters."""
