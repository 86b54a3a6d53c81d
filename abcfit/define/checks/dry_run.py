"""A few calls on each participant's trials, which find a user's mistakes before the long run."""

from dataclasses import dataclass, replace

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.trials import Trials
from abcfit.define.simulator import OwnLikelihood, OwnSimulator
from abcfit.parameters import Parameter

from .codes import shown

_REPEATS = 2
_WRONG_UNIT = 200


@dataclass(frozen=True)
class DryRun:
    simulator: OwnSimulator
    likelihood: OwnLikelihood | None
    parameters: tuple[Parameter, ...]
    probabilities: bool
    """The task's estimates are."""

    def __call__(self, trials: Trials) -> None:
        values = {p.name: np.full((_REPEATS, 1), p.default_value(trials)) for p in self.parameters}
        simulated = self._checked_simulation(trials, values)
        if self.likelihood and self.likelihood.applies_to(trials):
            try:
                _check_likelihood(self.likelihood, trials, values)
            except LookupError as error:  # a response is often an index, and its codes the cause
                for role in self.likelihood.of:
                    held, returned = (shown(one[role]) for one in (trials.responses, simulated))
                    error.add_note(f"{role} holds {held}, and the simulator returned {returned}.")
                raise

    def _checked_simulation(
        self, trials: Trials, values: dict[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        name = self.simulator.function.name
        first, again = (self.simulator.as_returned(trials, values, seed=0) for _ in range(2))
        if not all(np.array_equal(first[role], again[role], equal_nan=True) for role in first):
            raise UsageError(
                f"{name} gave two different results from one seed, so no fit could be repeated. "
                "Let it take `rng` and draw from that, and keep nothing from one call to the next."
            )
        if "rt" in trials.responses:
            simulated, observed = _typical(first["rt"]), _typical(trials.responses["rt"])
            if simulated > _WRONG_UNIT * observed:
                raise UsageError(
                    f"{name}'s median RT is {simulated:.3g}, and the data's is {observed:.3g} s. "
                    "Return seconds, or give priors whose middle suits these data."
                )
        if self.probabilities and (simulated := _typical(first["estimate"])) > 2:
            raise UsageError(
                f"{name}'s median estimate is {simulated:.3g}. Return probabilities, not percent."
            )
        self.simulator(trials, values, np.random.default_rng(0))
        return first


def _check_likelihood(
    likelihood: OwnLikelihood, trials: Trials, values: dict[str, np.ndarray]
) -> None:
    undefined = np.isnan(likelihood.as_returned(trials, values)[0])
    undefined &= trials.scored & ~trials.timed_out
    answered = np.all([~np.isnan(trials.responses[role]) for role in likelihood.of], axis=0)
    if (partly := undefined & ~answered).any():
        trial = int(partly.argmax())
        missing = {role: np.isnan(own[trial]) for role, own in trials.responses.items()}
        absent = next(role for role in likelihood.of if missing[role])
        present = next(role for role in missing if not missing[role])
        raise UsageError(
            f"Participant {trials.participant}'s trial {trial + 1} has a {present} but no "
            f"{absent}, and {likelihood.function.name} returns NaN for it. Return the log "
            "probability of what is there, or 0; or leave such trials out with --mask."
        )
    if answered.all() or not undefined.any():
        return
    filled = {r: np.where(answered, v, v[answered.argmax()]) for r, v in trials.responses.items()}
    if not np.isnan(likelihood.as_returned(replace(trials, responses=filled), values)).any():
        raise UsageError(
            f"A missed trial's response is NaN, and {likelihood.function.name} carries that into "
            f"participant {trials.participant}'s other trials. Let it skip such a response."
        )


def _typical(values: np.ndarray) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else np.nan
