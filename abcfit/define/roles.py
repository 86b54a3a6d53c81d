"""Which task a user's model belongs to, and what the arguments of its functions stand for."""

from collections.abc import Collection, Sequence

from abcfit.core.errors import UsageError
from abcfit.core.task import Task
from abcfit.tasks.choice.anchor import ANCHOR
from abcfit.tasks.choice.task import CHOICE
from abcfit.tasks.forecast.task import FORECAST
from abcfit.tasks.judgment.task import JUDGMENT
from abcfit.tasks.magnitude.estimate import ESTIMATE
from abcfit.tasks.magnitude.interval import EVALUATION, PRODUCTION

from .functions import UserFunction
from .numeric import NumericTask

# Each task, with the argument that tells it from others with the same responses. The first wins.
_TASKS: dict[Task, str] = {
    CHOICE: "stimulus",
    ANCHOR: "stimulus",
    PRODUCTION: "level",
    FORECAST: "outcome",
    JUDGMENT: "query",
    EVALUATION: "lower",
    ESTIMATE: "stimulus",
}


def task_of(function: UserFunction, returns: tuple[str, ...], name: str | None) -> Task:
    suited = [task for task in _TASKS if set(_required(task)) <= set(returns) <= set(task.writes)]
    if name is None:
        evident = (task for task in suited if _TASKS[task] in function.arguments)
        return next(evident, NumericTask(returns))
    if name == NumericTask.name:
        return NumericTask(returns)
    known = {task.name: task for task in _TASKS}
    if name not in known:
        raise UsageError(f"There is no task {name!r}. Use {', '.join(known)} or numeric.")
    if (task := known[name]) not in suited:
        optional = "".join(f", and may return {r}" for r in task.writes if r in task.optional)
        raise UsageError(
            f"A model of the {name} task returns {' and '.join(_required(task))}{optional}, but "
            f"{function.name} returns {', '.join(returns)}."
        )
    return task


def require_timing(function: UserFunction, task: Task) -> None:
    if task is FORECAST and "timing" not in function.arguments:
        raise UsageError(
            f"{function.name} must take `timing`: 'before' if a row's estimate came before that "
            "row's outcome, and 'after' otherwise. The wrong timing biases every parameter."
        )


def columns_of(function: UserFunction, task: Task, supplied: Collection[str]) -> list[str]:
    """The arguments that only the data can supply. Those with a default keep it."""
    known = {*supplied, "n_trials"}
    names = [name for name in function.required if name not in known]
    if "rng" in names:
        raise UsageError(f"{function.name} cannot take rng: only the simulator may be random.")
    if responses := [name for name in names if name in task.writes]:
        raise UsageError(
            f"{function.name} cannot take {responses[0]}, which is what the participant did. A "
            "simulator uses its own responses, and other functions those that it returns."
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


def require_responses(function: UserFunction, returns: Sequence[str]) -> tuple[str, ...]:
    if not (taken := tuple(role for role in returns if role in function.arguments)):
        raise UsageError(f"{function.name} must take at least one of {', '.join(returns)}.")
    return taken


def _required(task: Task) -> list[str]:
    return [role for role in task.writes if role not in task.optional]
