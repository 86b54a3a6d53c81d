"""A user's likelihood of choices and RTs, with the task's lapses, drifting pace and deadlines.

The pace and the deadline need its density at times that nobody responded at. So it is *tabulated*:
called on a stack of made-up trials. That is right only if it scores each trial on its own, which a
probe finds out. Otherwise it sees the real trials alone, and only lapses are mixed in.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.model import Model, split_name
from abcfit.core.priors import Prior
from abcfit.core.problem import Problem
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.parameters import Parameter, prior_if
from abcfit.simulators.choice.observations import UNANSWERED, Observations
from abcfit.simulators.choice.observed_density import observed_log_density
from abcfit.tasks.choice.likelihood import observations

from .batches import FunctionLikelihood, FunctionSimulator

TABULATED = "tabulated"
"""Among a participant's settings: whether the probe passed."""
# In log RT. The density holds the non-decision time, so it rises more steeply than a decision's.
_STEP = 0.02
_MOST_CELLS, _VALUES_AT_ONCE, _PROBE_DRAWS = 128, 2**18, 8
_INTERPOLATION_ERROR, _MASS_ERROR = 0.01, 0.05
_UNCUT = {"deadline": np.inf, "withheld": 0.0}


def where_it_applies(parameter: Parameter) -> Parameter:
    """One of the task's, with the prior that it has beside a user's likelihood."""
    if parameter.name != "pace_sd":
        return parameter
    condition = "the likelihood scores each trial on its own"
    prior = prior_if(parameter.prior, condition, lambda t: t.settings.get(TABULATED, True))
    return replace(parameter, prior=prior)


@dataclass(frozen=True)
class ChoiceLikelihood(FunctionLikelihood):
    nuisance: tuple[str, ...]
    """Those of the task's parameters that the model leaves to it."""

    def __call__(self, trials: Trials, arguments: dict[str, Any]) -> np.ndarray:
        zero = np.zeros((len(arguments[self.binding.parameters[0]]), 1))
        lapse, pace_sd = (
            arguments[n] if n in self.nuisance else zero for n in ("lapse", "pace_sd")
        )
        varies = any(arguments[n].shape[1] > 1 for n in self.binding.parameters + self.nuisance)
        data = trials.derived(("own", varies), lambda: self._observations(trials, varies))
        if trials.settings[TABULATED] and (pace_sd.any() or self.binding.task.censoring(trials)):
            return observed_log_density(
                data,
                partial(self._density, trials, arguments, varies),
                trials.condition,
                nondecision=zero,
                nondecision_range=zero,
                pace_sd=pace_sd,
                lapse=lapse,
                step=_STEP,
            )
        if pace_sd.any():
            raise FitError(
                f"A drifting pace needs a density that scores each trial on its own, which "
                f"{self.function.name} is not. Use {option('set', {'pace_sd': 0})}, or "
                f"{option('method', 'abc')}."
            )
        pointwise = super().__call__(trials, arguments)
        if not lapse.any():
            return pointwise
        lapsed = data.under_a_lapse[0] / np.where(data.outcome < UNANSWERED, data.time, 1)
        lapse = self.per_trial(trials, lapse)
        with np.errstate(divide="ignore"):
            kept = np.log1p(-lapse) + np.fmax(pointwise, -np.inf)  # NaN is an impossible trial
            return np.logaddexp(kept, np.log(lapse * lapsed[trials.scored]))

    def is_smooth(self, problem: Problem) -> bool:
        """Lapses fill the holes of a density. A parameter that acts in steps has no gradient."""
        trials = problem.trials
        lapses = (problem.fixed.get(name) != 0 for name in problem.columns.get("lapse", ()))
        if not (trials.settings[TABULATED] and "lapse" in self.nuisance and all(lapses)):
            return False

        def responds() -> bool:
            size = len(problem.free)
            latent = np.random.default_rng(0).normal(0, 0.5, (3, 1, size))
            nudged = (latent + 1e-5 * np.eye(size + 1, size)).reshape(-1, size)
            own = problem.arguments(problem.from_latent(nudged))
            scores = np.nan_to_num(self.as_returned(trials, own)).reshape(3, size + 1, -1)
            moved = np.any(scores[:, :-1] != scores[:, -1:], axis=(0, 2))
            return all(moved | [free.parameter.name in self.nuisance for free in problem.free])

        return trials.derived("responds", responds)

    def can_be_tabulated(self, trials: Trials, values: Mapping[str, Any], varies: bool) -> bool:
        """Whether its table is of a density, and gives what it says of trials in their places."""
        data, rng = self._observations(trials, varies), np.random.default_rng(0)
        cells, rt = data.cells, data.rt[data.outcome < UNANSWERED]
        if len(cells.example) > _MOST_CELLS:
            return False
        times = np.median(rt) * np.exp(np.arange(-7, 5, _STEP))
        sides = np.tile([-1.0, 1.0], len(cells.example))
        table = self._density(trials, values, varies, cells.example.repeat(2), sides, times)
        table = table.reshape(len(table), len(cells.example), 2, -1)
        mass = np.sum(table * times, axis=(2, 3)) * _STEP

        side = rng.integers(2, size=len(trials))
        when = np.searchsorted(times[:-1], rng.choice(rt, len(trials)))
        made_up = replace(trials, responses={"response": 2.0 * side - 1, "rt": times[when]})
        direct = _as_density(self.as_returned(made_up, values))
        near = np.minimum(cells.first + np.arange(cells.blend.shape[1])[:, None], len(mass.T) - 1)
        blended = np.sum(table[:, near, side, when] * cells.blend.T, axis=1)
        in_time = times[when] <= data.deadline
        exact = in_time & (np.count_nonzero(cells.blend, axis=1) == 1)
        return bool(
            np.allclose(blended[:, exact], direct[:, exact], 1e-4, 1e-9)
            and np.abs(blended - direct)[:, in_time].sum() < _INTERPOLATION_ERROR * direct.sum()
            and np.median(mass) - _MASS_ERROR < 1 < mass.max() + _MASS_ERROR
        )

    def _observations(self, trials: Trials, varies: bool) -> Observations:
        data = observations(trials, varies)
        columns = [trials.design[name] for name in self._columns(trials) if name != "stimulus"]
        codes = [np.unique(one.astype(str), return_inverse=True)[1] for one in columns]
        kind = np.unique([data.kind, *codes], axis=1, return_inverse=True)[1].ravel()
        stimulus = data.stimulus if "stimulus" in self.function.arguments else 0 * data.stimulus
        return replace(data, kind=kind, stimulus=stimulus)

    def _columns(self, trials: Trials) -> list[str]:
        taken = {*self.binding.task.reads, *self.function.required} - {*self.binding.parameters}
        return [name for name in self.function.arguments if name in taken & trials.design.keys()]

    def _density(
        self,
        trials: Trials,
        arguments: Mapping[str, Any],
        varies: bool,
        examples: np.ndarray,
        sides: np.ndarray,
        times: np.ndarray,
    ) -> np.ndarray:
        """A `DecisionDensity` for times that all trials share. Each condition is one session."""
        rows = examples.repeat(times.size)
        condition = trials.condition[rows] if varies else np.zeros_like(rows)
        stack = replace(
            trials,
            design={name: trials.design[name][rows] for name in self._columns(trials)},
            responses={
                "response": sides.repeat(times.size),
                "rt": np.tile(times.ravel(), len(sides)),
            },
            session_start=np.diff(condition, prepend=-1) != 0,
            scored=np.ones(len(rows), bool),
            condition=condition,
            settings={**trials.settings, **{n: np.full(len(rows), v) for n, v in _UNCUT.items()}},
        )
        names, step = self.binding.parameters, max(1, _VALUES_AT_ONCE // len(rows))
        parts = [
            self.as_returned(stack, {name: arguments[name][i : i + step] for name in names})
            for i in range(0, len(arguments[names[0]]), step)
        ]
        return _as_density(np.concatenate(parts)).reshape(-1, len(examples), times.size)


@dataclass(frozen=True, repr=False)
class ChoiceModel(Model):
    """A model with a `ChoiceLikelihood`, which it probes at the values that a fit will try."""

    def prepare(self, trials: Trials) -> Trials:
        trials, likelihood, simulator = super().prepare(trials), self.log_likelihood, self.simulator
        if not trials.responses or not isinstance(likelihood, ChoiceLikelihood):
            return trials
        assert isinstance(simulator, FunctionSimulator)
        # A simulator that stops at the deadline has lost the trials that a fast pace would save.
        is_cut = set(self.task.censoring(trials)) & set(simulator.function.arguments)
        values = {one.name: self._draws(one, trials) for one in self.parameters}
        try:
            passed = not is_cut and likelihood.can_be_tabulated(trials, values, bool(self.varied))
        except Exception:  # if real trials fail too, the dry run says so
            passed = False
        if not passed and "pace_sd" in likelihood.nuisance and "pace_sd" not in self.overrides:
            note = (
                f"pace_sd is held at 0, since {likelihood.function.name} could not be tabulated as "
                "the density of each trial on its own."
            )
            trials = replace(trials, notes=(*trials.notes, note))
        return replace(trials, settings={**trials.settings, TABULATED: passed})

    def _draws(self, parameter: Parameter, trials: Trials) -> np.ndarray:
        given = [v for name, v in self.overrides.items() if split_name(name)[0] == parameter.name]
        if parameter.name not in self.overrides:
            given.append(parameter.default_prior(trials) or parameter.default)
        rng = np.random.default_rng(list(parameter.name.encode()))
        choices: Sequence[Any] = (given * _PROBE_DRAWS)[:_PROBE_DRAWS]
        ranks = rng.uniform(0.1, 0.9, (_PROBE_DRAWS, 1))
        pairs = zip(choices, ranks, strict=True)
        return np.array([c.quantile(u) if isinstance(c, Prior) else [c] for c, u in pairs], float)


def _as_density(log_density: np.ndarray) -> np.ndarray:
    return np.exp(np.clip(np.nan_to_num(log_density, nan=-np.inf), -200, 50))
