"""A model: its task, parameters and simulator, and what the user has fixed, freed or varied."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Self

import numpy as np

from abcfit.datasets import TrialTable
from abcfit.datasets.joint import JointTable
from abcfit.datasets.parse.roles import ROLES
from abcfit.messages import option
from abcfit.parameters import NEVER_WIDER, Parameter, Setting
from abcfit.summaries.summary import Responses

from .dry_run import DryRun
from .errors import UsageError
from .formulas import Formula
from .likelihood import Likelihood
from .priors import Prior
from .task import Task
from .trials import Trials

Simulator = Callable[[Trials, dict[str, Any], np.random.Generator], Responses]
"""Takes every setting and parameter by name, and returns one data set for each row of parameters.

A parameter has shape (simulations, 1), or (simulations, conditions) if it varies.
"""


def split_name(name: str) -> tuple[str, str | None]:
    """`threshold[speed]` is the parameter `threshold` at the level `speed`."""
    match = re.fullmatch(r"([\w.]+)\[(.+)\]", name, re.DOTALL)
    return (match[1], match[2]) if match else (name, None)


def slope(name: str) -> Parameter:
    """`threshold:theta` is the slope of `threshold` on the term `theta`."""
    return Parameter(name, "a slope on the link scale", 0.0)


@dataclass(frozen=True, repr=False)
class Model:
    """A model, with the parameters that the user has fixed, freed, varied or shared.

    Get one from `abcfit.model` or `abcfit.define_model`. It is immutable: `set`, `prior`, `vary`,
    `regress` and `share` return a new model.

    Examples
    --------
    >>> abcfit.model("ddm").set(start=0.5).vary(threshold="instruction")
    <Model ddm; start = 0.5; threshold by instruction>
    """

    name: str
    description: str
    task: Task = field(compare=False)
    """A comparison may add to it, which leaves the model the same."""
    parameters: tuple[Parameter, ...]
    simulator: Simulator
    own_settings: tuple[Setting, ...] = ()
    log_likelihood: Likelihood | None = None
    prefers_posterior: bool = False
    """By default it is fitted by MCMC, or by ABC if the data hold what its likelihood omits."""
    columns: tuple[str, ...] = field(default=(), compare=False)
    """What it needs beyond the roles that all its task's models read."""
    returns: tuple[str, ...] = field(default=(), compare=False)
    """The responses to fit, if not all that its task writes."""
    ordinal: tuple[str, ...] = ()
    """Responses of which it predicts the order, but not the values."""
    dry_run: DryRun = field(default_factory=DryRun, compare=False)
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """What the user gave for a name: a value, or a `Prior`."""
    varied: Mapping[str, str] = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    rival_formulas: tuple[tuple[str, Formula], ...] = field(default=(), compare=False)
    """In a comparison, those of all the models, its own among them, each with its parameter."""
    shared: tuple[str, ...] = ()
    source_digest: str = ""
    """Changes when a user's own code does. Empty for a built-in model."""
    file: str = field(default="", compare=False)
    """`my_file.py:name`, without its folder, if the model was named so."""
    trials_at_once: int = 2**21
    """The most that one call simulates, over all its data sets. This caps memory."""

    def set(self, /, **values: Any) -> Self:
        """Fix parameters, or choose settings.

        Parameters
        ----------
        **values
            By name. One level of a varying parameter is ``**{"threshold[speed]": 3}``.

        Returns
        -------
        Model
        """
        checked = {name: self._find(name).check(name, value) for name, value in values.items()}
        return replace(self, overrides={**self.overrides, **checked})

    def prior(self, /, **priors: Any) -> Self:
        """Fit parameters with these priors.

        Parameters
        ----------
        **priors
            By name: text such as "uniform(0, 3)", or a frozen scipy distribution.

        Returns
        -------
        Model
        """
        checked = {name: self._parameter(name).check_prior(name, p) for name, p in priors.items()}
        return replace(self, overrides={**self.overrides, **checked})

    def vary(self, /, **columns: str) -> Self:
        """Give parameters a separate value for each level of a column.

        Parameters
        ----------
        **columns : str
            For each parameter, a role or a column of the data.

        Returns
        -------
        Model
        """
        for name in columns:
            if self._parameter(name).name != name:
                raise UsageError(f"Name the parameter to vary without a level, not as {name}.")
        return replace(self, varied={**self.varied, **columns})._varying_once()

    def regress(self, /, **formulas: str) -> Self:
        """Make parameters functions of columns, on their link scales.

        Parameters
        ----------
        **formulas : str
            For each parameter, the right side of a formula in R's notation. Numbers give slopes,
            and labels or ``factor(NAME)`` give contrasts.

        Returns
        -------
        Model

        Examples
        --------
        >>> abcfit.model("ddm").regress(threshold="theta * conflict")
        <Model ddm; threshold ~ theta * conflict>
        """
        for name in formulas:
            if self._parameter(name).name != name or ":" in name:
                raise UsageError(f"Name the parameter to regress without a level, not as {name}.")
        parsed = {name: Formula.parse(text) for name, text in formulas.items()}
        return replace(self, formulas={**self.formulas, **parsed})._varying_once()

    def _varying_once(self) -> Self:
        if both := sorted(self.varied.keys() & self.formulas.keys()):
            raise UsageError(
                f"{both[0]} both varies and has a formula. Put factor({self.varied[both[0]]}) in "
                "the formula instead."
            )
        return self

    def share(self, *names: str) -> Self:
        """Estimate one value for all participants.

        Parameters
        ----------
        *names : str
            Parameters, without their levels.

        Returns
        -------
        Model
        """
        bases = [self._parameter(name).name for name in names]
        if bases != list(names):
            raise UsageError("Name the parameters to share without their levels.")
        return replace(self, shared=tuple(dict.fromkeys([*self.shared, *names])))

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting's value, by name."""
        defaults = {setting.name: setting.default for setting in self._all_settings}
        return defaults | {n: v for n, v in self.overrides.items() if split_name(n)[0] in defaults}

    def describe(self) -> str:
        """The model's roles, parameters, priors and settings, as text."""
        task = self.task
        lines = [f"{self.name}: {self.description}", "", f"Task: {task.name}"]
        reads = [role for role in self.reads if not self.has(role) or role in ROLES]
        optional = set(task.optional) - set(self.columns)
        for title, roles in [("Reads", reads), ("Predicts", self.predicts)]:
            named = (f"{role} (optional)" if role in optional else role for role in roles)
            lines.append(f"{title}: {', '.join(named) or 'nothing'}")
        scores = self.log_likelihood.description if self.log_likelihood else "none"
        lines += [f"Likelihood: {scores}", "", "Parameters"]
        for parameter in self.parameters:
            unit = f" ({parameter.unit})" if parameter.unit else ""
            lines.append(f"  {parameter.name}{unit}: {parameter.description}".rstrip(": "))
            lines.append(f"      {self._status(parameter)}")
        if self._all_settings:
            lines += ["", "Settings"]
        for setting in self._all_settings:
            value = self.settings[setting.name]
            shown = "" if value is None else f" = {str(value).lower()}"
            lines.append(f"  {setting.name}{shown}: {setting.description}")
        return "\n".join(lines)

    @property
    def label(self) -> str:
        """The name, and what the user has changed."""
        changes = [
            f"{name} ~ {choice.text}" if isinstance(choice, Prior) else f"{name} = {choice}"
            for name, choice in self.overrides.items()
        ]
        changes += [f"{name} by {column}" for name, column in self.varied.items()]
        changes += [f"{name} ~ {formula.text}" for name, formula in self.formulas.items()]
        return "; ".join([self.name, *changes, *(f"{name} shared" for name in self.shared)])

    def has(self, name: str) -> bool:
        """Whether a parameter, slope or setting has this name."""
        base, is_slope, _ = split_name(name)[0].partition(":")
        if is_slope:
            return base in self.formulas
        return any(one.name == base for one in self.parameters + self._all_settings)

    @property
    def every_formula(self) -> tuple[tuple[str, Formula], ...]:
        """Those whose columns it reads: its own or, in a comparison, every model's."""
        return self.rival_formulas or tuple(self.formulas.items())

    @property
    def reads(self) -> tuple[str, ...]:
        """The roles and columns that make up its design."""
        return tuple(dict.fromkeys([*self.task.reads, *self.columns]))

    @property
    def predicts(self) -> tuple[str, ...]:
        """The responses that a fit matches, as far as the data have them."""
        return self.returns or self.task.writes

    @property
    def ignores(self) -> dict[str, str]:
        """Those of `reads` that it makes no use of, each with the reason if there is one."""
        return {role: "" for role in self.task.offers if role not in self.columns}

    @property
    def parts(self) -> Mapping[str, "Model"]:
        """By task. The model of one task is its own only part, which has no name."""
        return {"": self}

    def with_parts(self, parts: Mapping[str, "Model"]) -> "Model":
        """The model with these in place of its `parts`."""
        return parts[""]

    def among(self, rivals: Collection["Model"]) -> Self:
        """The model as a comparison with these `rivals`, which include itself, must fit it."""
        return self

    def prepare(self, trials: Trials) -> Trials:
        """One participant's trials as it fits them. Raises FitError if it cannot."""
        trials = self.task.prepare(trials)
        if trials.responses:
            self.task.added(trials)  # so that a fault in one shows before any long work
        return trials

    def __repr__(self) -> str:
        return f"<Model {self.label}>"

    @property
    def _all_settings(self) -> tuple[Setting, ...]:
        return self.own_settings + self.task.settings

    def _status(self, parameter: Parameter) -> str:
        choice = self.overrides.get(parameter.name, parameter.prior)
        if choice is None or isinstance(choice, int | float):
            return f"fixed at {parameter.default if choice is None else choice:g}"
        text = getattr(choice, "text", None) or parameter.check_prior("", choice).text
        if parameter.name not in self.overrides and parameter.widest not in (None, NEVER_WIDER):
            text += ", widened if need be"
            if np.isfinite(parameter.room).all():
                text += " within {:g} to {:g}".format(*parameter.room)
        return f"prior {text}; simulated at {parameter.default:g}"

    def _find(self, name: str) -> Parameter | Setting:
        base, level = split_name(name)
        owner, is_slope, term = base.partition(":")
        if is_slope and owner in self.formulas:
            return slope(name)
        if is_slope and self.has(owner):
            remedy = option("regress", {owner: term.partition("[")[0]})
            raise UsageError(f"{name} is a slope, so {owner} needs a formula first: {remedy}.")
        settings = {setting.name: setting for setting in self._all_settings}
        if level is not None and base in settings and not settings[base].by_condition:
            raise UsageError(f"{base} is a setting, which has one value for all conditions.")
        known = settings | {parameter.name: parameter for parameter in self.parameters}
        if base not in known:
            guess = "".join(f" Did you mean {g}?" for g in get_close_matches(base, known, 1))
            raise UsageError(
                f"{self.name} has no parameter {base!r}.{guess} It has {', '.join(sorted(known))}."
            )
        return known[base]

    def _parameter(self, name: str) -> Parameter:
        found = self._find(name)
        if isinstance(found, Setting):
            remedy = option("set", {name: "VALUE"})
            raise UsageError(f"{name} is a setting, which cannot be fitted. Use {remedy}.")
        return found


def require_model(given: Any) -> None:
    if not isinstance(given, Model):
        raise UsageError(
            f"A {type(given).__name__} is not a model. Get one from abcfit.model(NAME), or put "
            "@abcfit.define_model(...) above a function that simulates."
        )


def require_one_task(model: Model, purpose: str) -> None:
    """`purpose` completes "A joint model cannot"."""
    if len(model.parts) > 1:
        raise UsageError(f"A joint model cannot {purpose}. Use each task's own model.")


def as_table(given: Any) -> TrialTable:
    """A trial table, or a joint model's dict of them as one."""
    tables = given if isinstance(given, Mapping) and len(given) > 1 else {"": given}
    for table in tables.values():
        require_table(table)
    return JointTable.of(tables) if len(tables) > 1 else given


def require_table(given: Any) -> None:
    if not isinstance(given, TrialTable):
        raise UsageError(
            f"A {type(given).__name__} is not a trial table. Get one from abcfit.read(...), which "
            "takes a file, a folder or a DataFrame."
        )
