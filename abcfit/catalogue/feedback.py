"""The adaptive prior, which follows feedback that the data may not record."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

from abcfit.core.model import Model, split_name
from abcfit.core.trials import Trials
from abcfit.parameters import Parameter, Range, Setting, prior_if


def _is_feedback_in_doubt(trials: Trials) -> bool:
    """With no column, the design's `feedback` is only what would have been shown."""
    adapts = trials.responses and trials.settings["adaptive_prior"]
    return bool(adapts) and "feedback" not in trials.recorded


HAD_FEEDBACK = Parameter(
    "had_feedback",
    "1 if the adaptive prior followed the last correct answer, and 0 if there was none to follow",
    1,
    prior_if(
        "integers(0, 1)",
        "the adaptive prior is on and the data have no feedback column",
        _is_feedback_in_doubt,
    ),
    Range(0, 1, integer=True),
    nuisance=True,
    answers=("this person had no feedback, or did not use it", "this person followed feedback"),
)
ADAPTIVE_PRIOR = Setting("adaptive_prior", "start with a count for the last correct answer", True)


@dataclass(frozen=True, repr=False)
class AdaptiveModel(Model):
    """A model with `ADAPTIVE_PRIOR` and `HAD_FEEDBACK`."""

    assumes_feedback: bool = field(default=False, compare=False)
    """With no feedback column, take it that every trial had feedback rather than infer it."""

    @property
    def ignores(self) -> dict[str, str]:
        return {} if _adapts(self) else {"feedback": "its adaptive prior is not in use"}

    def among(self, rivals: Collection[Model]) -> Self:
        """If it were free to find no feedback, it would turn into a twin that has no such prior."""
        stated = HAD_FEEDBACK.name in (split_name(n)[0] for n in [*self.overrides, *self.varied])
        twin = any(one.parameters == self.parameters and not _adapts(one) for one in rivals)
        return replace(self, assumes_feedback=_adapts(self) and twin and not stated)

    def prepare(self, trials: Trials) -> Trials:
        if self.assumes_feedback and "feedback" not in trials.recorded:
            note = (
                f"{self.name} assumes feedback on every trial here, so that it differs from its "
                "rival with no adaptive prior."
            )
            recorded = (*trials.recorded, "feedback")
            trials = replace(trials, recorded=recorded, notes=(*trials.notes, note))
        return super().prepare(trials)


def _adapts(model: Model) -> bool:
    """Whether the prior is on, and the user has not said that there was no feedback to adapt to."""
    return bool(model.settings.get("adaptive_prior")) and model.overrides.get("had_feedback") != 0
