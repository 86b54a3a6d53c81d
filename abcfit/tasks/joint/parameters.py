"""A joint model's parameters: each stands for one task's own, or for one that tasks share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from abcfit.core.errors import UsageError
from abcfit.core.priors import Prior
from abcfit.core.trials import Trials
from abcfit.messages import listed, option
from abcfit.parameters import Parameter, Range

from .trials import conditions_in


@dataclass(frozen=True)
class JointParameter(Parameter):
    sources: Mapping[str, Parameter] = field(default_factory=dict, hash=False)
    """By task."""

    @classmethod
    def of(cls, name: str, sources: Mapping[str, Parameter]) -> Self:
        first, *_ = every = list(sources.values())
        units = {
            task: f"in {one.unit}" if one.unit else "unitless" for task, one in sources.items()
        }
        if len(set(units.values())) > 1:
            raise UsageError(
                f"{name} cannot be common, since its units differ: it is {_by_task(units)}. Keep "
                "it separate or, in a model of your own, state its unit with abcfit.Parameter."
            )
        ranges = [one.range for one in every]
        if len({one.integer for one in ranges}) > 1:
            kinds = {task: str(one.range) for task, one in sources.items()}
            raise UsageError(f"{name} cannot be common, since it is {_by_task(kinds)}.")
        low, open_low = max((one.low, one.open_low) for one in ranges)
        least, most = zip(*(one.room for one in every), strict=True)
        return replace(
            cls(**{one.name: getattr(first, one.name) for one in fields(Parameter)}),
            name=name,
            range=Range(low, min(one.high for one in ranges), first.range.integer, open_low),
            nuisance=all(one.nuisance for one in every),
            in_likelihood=any(one.in_likelihood for one in every),
            widest=Range(max(least), min(most)) if len(every) > 1 else first.widest,
            sources=sources,
        )

    def is_brought_in_by(self, other: Parameter) -> bool:
        theirs = other.sources if isinstance(other, JointParameter) else {}
        both = self.sources.keys() & theirs.keys()
        return any(self.sources[task].is_brought_in_by(theirs[task]) for task in both)

    def tasks_in(self, trials: Trials) -> list[str]:
        """Those that have it, and that this person did."""
        return [task for task in trials.parts if task in self.sources]

    def default_value(self, trials: Trials) -> float:
        task = self.tasks_in(trials)[0]
        return self.sources[task].default_value(trials.parts[task])

    def default_prior(self, trials: Trials) -> Prior | None:
        priors = {t: self.sources[t].default_prior(trials.parts[t]) for t in self.tasks_in(trials)}
        stated = {
            task: prior.text if prior else f"fixed at {self.sources[task].default:g}"
            for task, prior in priors.items()
        }
        if len(set(stated.values())) > 1:
            example = next((prior.text for prior in priors.values() if prior), "PRIOR")
            raise UsageError(
                f"{self.name} is common, but its priors differ: it is {_by_task(stated)}. Give it "
                f"one, as with {option('prior', {self.name: example})}."
            )
        return next(iter(priors.values()))

    def columns_of(self, task: str, trials: Trials) -> slice:
        """Where it varies, it has a value for each condition of each of its tasks in turn."""
        tasks = self.tasks_in(trials)
        counts = [conditions_in(trials.parts[one]) for one in tasks[: tasks.index(task) + 1]]
        return slice(sum(counts[:-1]), sum(counts))


def arguments_of(
    task: str, parameters: tuple[JointParameter, ...], trials: Trials, arguments: dict[str, Any]
) -> dict[str, Any]:
    """What one task's simulator and likelihood take."""
    own = dict(trials.parts[task].settings)
    for parameter in (one for one in parameters if task in one.sources):
        values = arguments[parameter.name]
        if values.shape[1] > 1:
            values = values[:, parameter.columns_of(task, trials)].copy()
        own[parameter.sources[task].name] = values
    return own


def _by_task(texts: Mapping[str, str]) -> str:
    return listed(f"{text} for {task}" for task, text in texts.items())
