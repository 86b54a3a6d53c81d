"""What a user's functions do in a few calls, which their text cannot show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abcfit.core.dry_run import DryRun
from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.core.task import Batch
from abcfit.core.trials import Trials
from abcfit.define.batches import FunctionLikelihood, FunctionSimulator
from abcfit.tasks.numeric import NumericTask

from .codes import require_known_codes
from .consequences import require_fixed_design
from .likelihood import require_log_likelihood, require_missed_trials_skipped

_REPEATS, _DRAWS = 2, 12
_WRONG_UNIT = 200
# Independent simulations give an F of about 1. At 7 and 504 df, 8 is reached 3 times in 10^9.
_BATCHES, _BATCH_SIZE, _SHARED_NOISE = 8, 64, 8


@dataclass(frozen=True)
class FunctionDryRun(DryRun):
    """The simulator never sees the responses, so it cannot depend on them."""

    simulator: FunctionSimulator
    likelihood: FunctionLikelihood | None
    undeclared: tuple[str, ...]
    """The columns that it reads, and that neither its task nor its author calls design."""

    def __call__(self, problems: Sequence[Problem]) -> None:
        for problem in problems:
            self._try_defaults(problem)
        first, simulator = problems[0], self.simulator
        if simulator.binding.batched:
            self._require_separate_noise(first)
        if not first.trials.responses:
            return
        outputs, again = self.outputs(first), self.outputs(first)
        for job in outputs:
            self._require_repeatable(job, outputs[job], again[job])
        if all(map(self._ignores_the_seed, problems)):
            raise UsageError(
                f"{simulator.function.name} gives the same result from every seed, so a fit would "
                "leave chance out of its intervals. Let it take `rng` and draw its noise from "
                "that, and set no seed of your own."
            )
        if isinstance(first.model.task, NumericTask):  # the others code the data themselves
            require_known_codes(problems, simulator)
        require_fixed_design(problems, simulator, self.undeclared)
        likelihood = self._likelihood_of(first.trials)
        cuts = set(first.model.task.censoring(first.trials))
        if likelihood and cuts.isdisjoint(likelihood.function.arguments):
            require_log_likelihood(first, _draws(first), simulator, likelihood)

    def outputs(self, problem: Problem) -> dict[str, np.ndarray]:
        """By the function's job. They show a change in a constant, a file or a library.

        Single precision hides how processors differ in rounding.
        """
        trials, arguments = problem.trials, problem.arguments(_draws(problem))
        outputs = {"simulator": _stacked(self.simulator.as_returned(trials, arguments, 0))}
        if likelihood := self._likelihood_of(trials):
            outputs["likelihood"] = likelihood.as_returned(trials, arguments)
        if summaries := problem.model.task.added(trials):
            outputs["summaries"] = np.hstack([summary(trials.as_batch()) for summary in summaries])
        with np.errstate(over="ignore"):
            return {job: output.astype(np.float32) for job, output in outputs.items()}

    def _try_defaults(self, problem: Problem) -> None:
        trials, name = problem.trials, self.simulator.function.name
        values = _defaults(problem, _REPEATS)
        batch, again = (self.simulator.as_returned(trials, values, seed=0) for _ in range(2))
        self._require_repeatable("simulator", _stacked(batch), _stacked(again))
        if "rt" in trials.responses:
            simulated, observed = _typical(batch["rt"]), _typical(trials.responses["rt"])
            if simulated > _WRONG_UNIT * observed:
                raise UsageError(
                    f"{name}'s median RT is {simulated:.3g}, and the data's is {observed:.3g} s. "
                    "Return seconds, or give priors whose middle suits these data."
                )
        for role in batch.keys() & problem.model.task.probabilities:
            if (simulated := _typical(batch[role])) > 2:
                raise UsageError(
                    f"{name}'s median {role} is {simulated:.3g}. Return probabilities, not percent."
                )
        self.simulator(trials, values, np.random.default_rng(0))  # the task checks the codes
        if likelihood := self._likelihood_of(trials):
            require_missed_trials_skipped(likelihood, trials, values, batch)

    def _require_repeatable(self, job: str, first: np.ndarray, again: np.ndarray) -> None:
        if not np.array_equal(first, again, equal_nan=True):
            raise UsageError(
                f"The {job} of {self.simulator.function.name} gave two different results from one "
                "seed, so no fit could be repeated. Only the simulator may be random, by drawing "
                "from `rng`, and nothing may be kept from one call to the next."
            )

    def _require_separate_noise(self, problem: Problem) -> None:
        """Noise of the shape (trials,) broadcasts, and then batches differ more than their rows."""
        values = _defaults(problem, _BATCH_SIZE)
        batches = [self.simulator.as_returned(problem.trials, values, s) for s in range(_BATCHES)]
        for role in self.simulator.returns:
            rows = np.array([batch[role] for batch in batches], float)
            rows[~np.isfinite(rows)] = 0
            between = _BATCH_SIZE * rows.mean(axis=1).var(axis=0, ddof=1)
            within = rows.var(axis=1, ddof=1).mean(axis=0)
            if between.sum() > _SHARED_NOISE * within.sum():
                raise UsageError(
                    f"The simulations in one call of {self.simulator.function.name} share noise in "
                    f"their {role}. Draw it with size=(n_simulations, n_trials)."
                )

    def _ignores_the_seed(self, problem: Problem) -> bool:
        one, other = (_stacked(self.simulator.from_prior(problem, _DRAWS, s)) for s in (0, 1))
        return bool(np.isfinite(one).any()) and np.array_equal(one, other, equal_nan=True)

    def _likelihood_of(self, trials: Trials) -> FunctionLikelihood | None:
        applies = self.likelihood and set(self.likelihood.responses) <= set(trials.responses)
        return self.likelihood if applies else None


def _defaults(problem: Problem, rows: int) -> dict[str, np.ndarray]:
    parameters = problem.model.parameters
    return {p.name: np.full((rows, 1), p.default_value(problem.trials)) for p in parameters}


def _draws(problem: Problem) -> np.ndarray:
    return problem.from_prior(_DRAWS, np.random.default_rng(0))


def _stacked(batch: Batch) -> np.ndarray:
    return np.array(list(batch.values()))


def _typical(values: np.ndarray) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else np.nan
