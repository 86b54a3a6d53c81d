"""A model bound to one participant: from free parameters to responses and statistics."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from abcfit.messages import listed, option
from abcfit.parameters import NEVER_WIDER, Parameter
from abcfit.summaries.summary import Responses, Summary

from .errors import UsageError
from .likelihood import Likelihood
from .links import Link
from .model import Model, slope
from .predictors import EFFECT_SCALE, Predictor, Slopes
from .priors import Prior, as_prior
from .trials import Trials

_PROBE_SIZE, _VALUES_AT_ONCE = 32, 2**19


@dataclass(frozen=True)
class Free:
    """A quantity to estimate: a parameter, one of its levels, or a slope in its formula."""

    name: str
    parameter: Parameter
    prior: Prior
    chosen: bool
    """The prior is the user's own."""


class Problem:
    def __init__(
        self,
        model: Model,
        trials: Trials,
        levels: Mapping[str, Sequence[str]],
        slopes: Mapping[str, Slopes] | None = None,
    ) -> None:
        """`levels` gives each varying parameter's level in each of the conditions."""
        self.model, self.trials = model, trials
        self.free: list[Free] = []
        self.fixed: dict[str, float] = {}
        self._omitted: list[Free] = []
        self.columns = {
            p.name: [f"{p.name}[{level}]" for level in levels.get(p.name, [])] or [p.name]
            for p in model.parameters
        }
        self.predictors: dict[str, Predictor] = {}
        for parameter in model.parameters:
            for name in dict.fromkeys(self.columns[parameter.name]):
                chosen = model.overrides.get(name, model.overrides.get(parameter.name))
                self._add(name, parameter, chosen)
            if slopes and parameter.name in slopes:
                self._add_slopes(parameter, slopes[parameter.name])

    def _add(self, name: str, parameter: Parameter, chosen: Any) -> None:
        is_changed = chosen not in (None, parameter.default)
        if is_changed and parameter.needs and not parameter.needs[1](self.trials):
            raise UsageError(
                f"{name} has no meaning unless {parameter.needs[0]}. Leave it at its default."
            )
        choice = parameter.default_prior(self.trials) if chosen is None else chosen
        if isinstance(choice, Prior):
            self.free.append(Free(name, parameter, choice, chosen is not None))
        else:
            self.fixed[name] = parameter.default if choice is None else choice

    def _add_slopes(self, parameter: Parameter, slopes: Slopes) -> None:
        own = [free for free in self.free if free.name == parameter.name]
        link = Link.of(parameter, [free.prior for free in own], any(free.chosen for free in own))
        scale = EFFECT_SCALE * (link.moments([own[0].prior])[1] if own else 1)
        names = [f"{parameter.name}:{term}" for term in slopes.names]
        for name in self.model.overrides:
            if name.startswith(f"{parameter.name}:") and name not in names:
                raise UsageError(f"There is no slope {name}. There are {listed(names) or 'none'}.")
        for name, spread in zip(names, slopes.spreads, strict=True):
            prior = as_prior(f"normal(0, {scale / spread:.3g})")
            like = replace(slope(name), prior=prior, in_likelihood=parameter.in_likelihood)
            self._add(name, like, self.model.overrides.get(name))
        self.columns[parameter.name] += names
        self.predictors[parameter.name] = Predictor(link, slopes)

    def for_likelihood(self) -> "Problem":
        """The same problem, without the parameters and ratings that only simulations have."""
        kept = {
            role: values
            for role, values in self.trials.responses.items()
            if role in self.likelihood.responses or role not in self.model.ordinal
        }
        notes = tuple(
            f"The likelihood does not cover {role}, which is left out. "
            f"{option('method', 'abc')} fits it too."
            for role in self.trials.responses.keys() - kept.keys()
        )
        trials = replace(self.trials, responses=kept, notes=self.trials.notes + notes)
        problem = self.with_trials(trials) if notes else self
        needed = self._brought_in()
        return problem._without(
            [f for f in self.free if not (f.parameter.in_likelihood or f.name in needed)]
        )

    def _brought_in(self) -> set[str]:
        active = [one for one in self.model.parameters if self._may_act(one)]
        needed = (p for p in self.model.parameters if any(map(p.is_brought_in_by, active)))
        return {name for parameter in needed for name in self.columns.get(parameter.name, ())}

    def _may_act(self, parameter: Parameter) -> bool:
        return any(self.fixed.get(name) != 0 for name in self.columns.get(parameter.name, ()))

    def without_serial(self) -> "Problem":
        """The same problem with independent trials, unless the user chose otherwise."""
        return self._without([f for f in self.free if f.parameter.serial and not f.chosen])

    def _without(self, rest: Sequence[Free]) -> "Problem":
        fixed = {free.name: free.parameter.default_value(self.trials) for free in rest}
        problem = copy.copy(self)
        problem.free = [free for free in self.free if free.name not in fixed]
        problem.fixed, problem._omitted = self.fixed | fixed, [*self._omitted, *rest]
        return problem

    def only_serial(self, values: np.ndarray) -> "Problem":
        """What `without_serial` left out is free, and what is free now has these values."""
        problem = self.with_fixed({f.name: v for f, v in zip(self.free, values, strict=True)})
        for free in self._omitted:
            if free.parameter.serial:
                del problem.fixed[free.name]
        needed = problem._brought_in()
        return problem.with_free(
            [f for f in self._omitted if f.parameter.serial or f.name in needed]
        )

    def with_fixed(self, values: Mapping[str, float]) -> "Problem":
        problem = self.with_free([free for free in self.free if free.name not in values])
        problem.fixed = {**self.fixed, **values}
        return problem

    def scope(self, free: Free) -> np.ndarray | None:
        """The scored trials that it applies to, if that need not be all of them."""
        if free.parameter.name not in self.model.varied:
            return None
        condition = self.trials.condition[self.trials.scored]
        return np.array(self.columns[free.parameter.name])[condition] == free.name

    @property
    def is_serial(self) -> bool:
        """Whether a trial may depend on the responses before it."""
        return any(one.serial and self._may_act(one) for one in self.model.parameters)

    def with_trials(self, trials: Trials) -> "Problem":
        """The same parameters and priors, on other trials."""
        problem = copy.copy(self)
        for derived in ("summary", "observed", "fingerprint"):
            vars(problem).pop(derived, None)
        problem.trials = trials
        return problem

    def with_free(self, free: Sequence[Free]) -> "Problem":
        """The same quantities and trials, under other priors."""
        problem = copy.copy(self)
        vars(problem).pop("fingerprint", None)
        problem.free = list(free)
        return problem

    def room(self, free: Free) -> tuple[float, float]:
        """How far out its prior's limits may be moved."""
        least, most = (NEVER_WIDER.low, NEVER_WIDER.high) if free.chosen else free.parameter.room
        if predictor := self.predictors.get(free.name):  # which holds values within its link's
            least, most = max(least, predictor.link.low), min(most, predictor.link.high)
        return least, most

    def with_responses(self, participant: str, simulated: Responses) -> "Problem":
        """Someone else's data on this design, to be fitted with these priors and statistics.

        The two problems share their simulations, so the simulator must not read the responses.
        """
        trials = self.model.task.with_responses(self.trials, simulated)
        problem = self.with_trials(replace(trials, participant=participant))
        problem.summary, problem.fingerprint = self.summary, self.fingerprint
        return problem

    def from_latent(self, latent: np.ndarray) -> np.ndarray:
        """Parameter values, as (simulations, free), for standard normal `latent` values."""
        values = np.empty_like(latent)
        for column, free in enumerate(self.free):
            values[:, column] = free.prior.from_latent(latent[:, column])
        return values

    def from_prior(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.from_latent(rng.standard_normal((count, len(self.free))))

    def arguments(self, values: np.ndarray) -> dict[str, Any]:
        """Every setting and parameter by name, as a simulator takes them."""
        by_name = {name: np.full(len(values), float(value)) for name, value in self.fixed.items()}
        by_name |= {free.name: values[:, column] for column, free in enumerate(self.free)}
        arguments = dict(self.trials.settings)
        for parameter, names in self.columns.items():
            columns = np.array([by_name[name] for name in names]).T.copy()
            predictor = self.predictors.get(parameter)
            arguments[parameter] = predictor(columns) if predictor else columns
        return arguments

    def simulate(self, values: np.ndarray, rng: np.random.Generator) -> Responses:
        return self.model.simulator(self.trials, self.arguments(values), rng)

    @property
    def likelihood(self) -> Likelihood:
        assert self.model.log_likelihood is not None
        return self.model.log_likelihood

    @property
    def censored(self) -> np.ndarray:
        """Among the scored trials, those whose response the likelihood takes as only a limit."""
        return self.likelihood.scale.censored(self.trials)

    def log_likelihood(self, values: np.ndarray) -> np.ndarray:
        """As (rows of values, scored trials)."""
        return self.likelihood(self.trials, self.arguments(values))

    def in_chunks(self, rows: np.ndarray, width: int = 0) -> list[np.ndarray]:
        """Few enough at a time that a value for each trial, or `width` values, fit in a cache."""
        size = max(1, _VALUES_AT_ONCE // max(len(self.trials), width))
        return [rows[first : first + size] for first in range(0, len(rows), size)]

    def statistics(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        responses = self.simulate(values, rng)
        return self.summary({role: responses[role] for role in self.trials.responses})

    @cached_property
    def summary(self) -> Summary:
        return self.model.task.summary(self.trials)

    @cached_property
    def observed(self) -> np.ndarray:
        return self.summary(self.trials.as_batch())[0]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for problems of one model whose simulations are interchangeable.

        Statistics can depend on the data in many ways, such as a mask or a rating scale. A few
        simulations from a fixed seed reveal them all, whatever the task.
        """
        rng = np.random.default_rng(0)
        values = self.from_prior(_PROBE_SIZE, rng)
        stated = [
            *((free.name, free.prior.text) for free in self.free),
            ("statistics", [statistic.name for statistic in self.summary.statistics]),
            ("probe", self.statistics(values, rng)),
            *self.fixed.items(),
            *((name, one.slopes.matrix) for name, one in self.predictors.items()),
            *self.trials.design.items(),
            *self.trials.settings.items(),
        ]
        plain = [(name, v.tolist() if isinstance(v, np.ndarray) else v) for name, v in stated]
        return hashlib.sha256(repr(plain).encode()).hexdigest()
