"""Which task a user's model belongs to, and what the arguments of its functions stand for."""

from collections.abc import Collection, Sequence

from abcfit.core.errors import UsageError
from abcfit.core.task import Task
from abcfit.tasks.numeric import NUMERIC
from abcfit.tasks.registry import TASKS

from .functions import UserFunction


def task_of(function: UserFunction, returns: tuple[str, ...], given: Task | str | None) -> Task:
    def required(task: Task) -> list[str]:
        return [role for role in task.writes if role not in task.optional]

    def suits(task: Task) -> bool:
        return set(required(task)) <= set(returns) <= set(task.writes)

    numeric = NUMERIC.for_models(returns, ())
    if given is None:
        evident = (t for t, role in TASKS.items() if suits(t) and role in function.arguments)
        return next(evident, numeric)
    known = {task.name: task for task in (*TASKS, numeric)}
    task = known.get(given) if isinstance(given, str) else given
    if not isinstance(task, Task):
        raise UsageError(
            f"There is no task {given!r}. Use {', '.join(known)}, or an instance of your own "
            "subclass of abcfit.Task."
        )
    if not (hasattr(task, "name") and isinstance(getattr(task, "writes", None), tuple | list)):
        raise UsageError(
            f"{type(task).__name__} must have a `name`, and a tuple of responses as `writes`."
        )
    if not suits(task):
        optional = "".join(f", and may return {r}" for r in task.writes if r in task.optional)
        raise UsageError(
            f"A model of the {task.name} task returns {' and '.join(required(task))}{optional}, "
            f"but {function.name} returns {', '.join(returns)}."
        )
    return task


def settings_of(task: Task) -> list[str]:
    """Those that a function may take, as the task has settled them."""
    return [setting.name for setting in task.settings if setting.name not in task.withheld]


def require_own_names(function: UserFunction, names: Sequence[str], taken: Sequence[str]) -> None:
    for name in names:
        if name in taken:
            raise UsageError(f"In this task, {name} has another meaning. Rename the parameter.")
        if name not in function.arguments:
            raise UsageError(
                f"{name} is in `parameters`, but {function.name} takes only "
                f"{', '.join(function.arguments)}. Spell it alike in both."
            )


def require_settings(function: UserFunction, task: Task) -> None:
    for setting, reason in task.demands:
        if setting not in function.arguments:
            raise UsageError(f"{function.name} must take `{setting}`: {reason}")


def columns_of(function: UserFunction, task: Task, supplied: Collection[str]) -> list[str]:
    """The arguments that only the data can supply. Those with a default keep it."""
    names = [name for name in function.required if name not in (*supplied, "n_trials")]
    if "rng" in names:
        raise UsageError(f"{function.name} cannot take rng: only the simulator may be random.")
    if responses := [name for name in names if name in task.writes]:
        raise UsageError(
            f"{function.name} cannot take {responses[0]}, which is what the participant did. A "
            "simulator uses its own responses, a distribution none, and other functions those "
            "that the simulator returns."
        )
    return names


def require_design(function: UserFunction, columns: Sequence[str], known: Collection[str]) -> None:
    """A real participant's rewards, say, would be set beside a simulated one's choices."""
    if unknown := [name for name in columns if name not in (*known, "participant", "session")]:
        raise UsageError(
            f"{function.name} takes {unknown[0]}, which the simulator neither takes nor returns. "
            "If it depends on what the participant did, as a reward does, simulate it and add it "
            "to `returns`. If the experiment fixed it, let the simulator take it too."
        )


def responses_of(function: UserFunction, returns: Sequence[str]) -> tuple[str, ...]:
    if not (taken := tuple(role for role in returns if role in function.arguments)):
        raise UsageError(f"{function.name} must take at least one of {', '.join(returns)}.")
    return taken


def undeclared(
    function: UserFunction, columns: Sequence[str], task: Task, declared: Sequence[str]
) -> tuple[str, ...]:
    """The columns that neither the task nor the model's author calls design."""
    if unknown := [name for name in declared if name not in columns]:
        raise UsageError(
            f"design names {unknown[0]}, which is no column that {function.name} takes."
        )
    fixed = (*declared, *task.reads, "participant", "session", "condition", "stimulus")
    return tuple(name for name in columns if name not in fixed)
