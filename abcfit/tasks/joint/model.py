"""`joint`: the models of several tasks as one, with parameters in common."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.model import Model, Simulator, require_model, require_one_task
from abcfit.core.trials import Trials
from abcfit.datasets.joint import qualified
from abcfit.messages import listed
from abcfit.parameters import Parameter
from abcfit.summaries.summary import Responses

from .blame import in_task
from .common import Common, base_of, checked_common, with_same_changes
from .likelihood import JointLikelihood
from .parameters import JointParameter, arguments_of
from .problem import JointDryRun
from .task import JointTask
from .trials import JointTrials


def joint(
    models: Mapping[str, Model], common: str | Iterable[str] | Mapping[str, Iterable[str]] = ()
) -> "JointModel":
    """Join the models of several tasks that the same people did.

    `fit`, `compare` and `recover` take the result, with a dict of tables by the same names.

    Parameters
    ----------
    models : dict of Model
        By a name of your choice for each task.
    common : str, list of str, or dict
        The parameters that have one value in all tasks, or for each the tasks in which it does.
        Every other parameter is named after its task, as in ``choices.threshold``.

    Returns
    -------
    JointModel

    Raises
    ------
    UsageError
        If a task's model lacks a common parameter, or gives it another unit or prior.

    Examples
    --------
    >>> models = {"choices": abcfit.model("abs-choice"), "taps": abcfit.model("abs-estimate")}
    >>> model = abcfit.joint(models, common="proposal_sd").prior(proposal_sd="loguniform(0.05, 5)")
    """
    if not isinstance(models, Mapping) or len(models) < 2:
        raise UsageError("A joint model needs the models of two or more tasks, each by its name.")
    for task, model in models.items():
        if not re.fullmatch(r"[^\W\d]\w*", str(task)):
            raise UsageError(f"Name each task with one word, such as choices, and not {task!r}.")
        require_model(model)
        require_one_task(model, "be part of another")
    return JointModel.of(models, checked_common(models, common))


@dataclass(frozen=True)
class JointSimulator:
    members: tuple[tuple[str, Simulator], ...]
    parameters: tuple[JointParameter, ...] = field(compare=False)

    def __call__(
        self, trials: Trials, arguments: dict[str, Any], rng: np.random.Generator
    ) -> Responses:
        assert isinstance(trials, JointTrials)
        responses, simulators = dict[str, np.ndarray](), dict(self.members)
        for task, part in trials.parts.items():
            own = simulators[task](
                part, arguments_of(task, self.parameters, trials, arguments), rng
            )
            responses |= {qualified(task, r): trials.padded(task, own[r]) for r in part.responses}
        return responses


@dataclass(frozen=True, repr=False)
class JointModel(Model):
    """What `joint` returns: a `Model` whose `parts` are the tasks' own models.

    Its `set`, `prior`, `vary`, `regress` and `share` take a name such as ``choices.threshold``,
    or a plain one, which reaches every task that has it.
    """

    members: Mapping[str, Model] = field(default_factory=dict)
    common: Common = field(default_factory=dict)

    @classmethod
    def of(cls, models: Mapping[str, Model], common: Common) -> Self:
        models = with_same_changes(models, common)

        def named(task: str, name: str) -> str:
            return name if task in common.get(base_of(name), ()) else qualified(task, name)

        def by_name(kind: str) -> dict[str, Any]:
            return {named(t, k): v for t, m in models.items() for k, v in getattr(m, kind).items()}

        def roles(kind: str) -> tuple[str, ...]:
            return tuple(qualified(t, role) for t, m in models.items() for role in getattr(m, kind))

        sources: dict[str, dict[str, Parameter]] = {name: {} for name in common}
        for task, model in models.items():
            for parameter in model.parameters:
                sources.setdefault(named(task, parameter.name), {})[task] = parameter
        parameters = tuple(JointParameter.of(*item) for item in sources.items())
        likelihoods = {task: m.log_likelihood for task, m in models.items() if m.log_likelihood}
        has_likelihood = len(likelihoods) == len(models)
        return cls(
            " + ".join(model.name for model in models.values()),
            _description(models, common),
            JointTask({task: model.task for task, model in models.items()}),
            parameters,
            JointSimulator(tuple((task, m.simulator) for task, m in models.items()), parameters),
            own_settings=tuple(
                replace(setting, name=qualified(task, setting.name))
                for task, model in models.items()
                for setting in model.own_settings + model.task.settings
            ),
            log_likelihood=JointLikelihood.of(likelihoods, parameters) if has_likelihood else None,
            prefers_posterior=any(model.prefers_posterior for model in models.values()),
            columns=roles("columns"),
            returns=roles("predicts"),
            ordinal=roles("ordinal"),
            dry_run=JointDryRun(),
            overrides=by_name("overrides"),
            varied=by_name("varied"),
            formulas=by_name("formulas"),
            shared=tuple(dict.fromkeys(named(t, k) for t, m in models.items() for k in m.shared)),
            source_digest="".join(model.source_digest for model in models.values()),
            trials_at_once=min(model.trials_at_once for model in models.values()),
            members=models,
            common=common,
        )

    def separate(self, *names: str) -> Self:
        """The rival in which each task has its own value of these, under the same prior.

        Parameters
        ----------
        *names : str
            Common parameters.

        Returns
        -------
        JointModel
        """
        if not names or not set(names) <= set(self.common):
            known = f"Name any of {listed(self.common)}." if self.common else "There is none."
            raise UsageError(f"Only a common parameter can be made separate. {known}")
        return self.of(self.members, {k: own for k, own in self.common.items() if k not in names})

    def set(self, /, **values: Any) -> Self:
        return self._changed("set", values)

    def prior(self, /, **priors: Any) -> Self:
        return self._changed("prior", priors)

    def vary(self, /, **columns: str) -> Self:
        return self._changed("vary", columns)

    def regress(self, /, **formulas: str) -> Self:
        return self._changed("regress", formulas)

    def share(self, *names: str) -> Self:
        return self._changed("share", dict.fromkeys(names))

    @property
    def parts(self) -> Mapping[str, Model]:
        return self.members

    def with_parts(self, parts: Mapping[str, Model]) -> Self:
        return self.of(parts, self.common)

    def among(self, rivals: Collection[Model]) -> Self:
        """Separate values predict as well as a true common one, so only evidence can tell."""
        parts = {k: one.among([m.parts[k] for m in rivals]) for k, one in self.members.items()}
        predicts = all(isinstance(one, JointModel) and one.common == self.common for one in rivals)
        task = JointTask({name: part.task for name, part in parts.items()}, predicts)
        return replace(self.with_parts(parts), task=task)

    @property
    def label(self) -> str:
        return f"{super().label}; {listed(self.common) or 'nothing'} common"

    def has(self, name: str) -> bool:
        return super().has(name) or any(part.has(name) for part in self.members.values())

    def _changed(self, how: str, given: Mapping[str, Any]) -> Self:
        parts = dict(self.members)
        for name, value in given.items():
            tasks, own = self._meant(name)
            for task in tasks:
                change = getattr(parts[task], how)
                with in_task(task):
                    parts[task] = change(own) if how == "share" else change(**{own: value})
        return self.with_parts(parts)

    def _meant(self, name: str) -> tuple[Collection[str], str]:
        """The tasks that a name reaches, and what they call it."""
        task, dot, own = name.partition(".")
        if dot and task in self.members:
            if task in self.common.get(base_of(own), ()):
                raise UsageError(f"{own} is common, so name it without its task.")
            return [task], own
        having = [task for task, part in self.members.items() if part.has(base_of(name))]
        if not having:
            self._find(name)  # which explains
        return self.common.get(base_of(name), having), name


def _description(models: Mapping[str, Model], common: Common) -> str:
    shared = [
        name if len(tasks) == len(models) else f"{name} (for {listed(tasks)})"
        for name, tasks in common.items()
    ]
    tasks = listed(f"{model.name} for the task {task}" for task, model in models.items())
    return f"a joint model of {tasks}, with {listed(shared) or 'no parameter'} in common"
