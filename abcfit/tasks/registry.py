"""The tasks that a model can name. One of the user's own is passed as an object instead."""

from abcfit.core.task import Task

from .choice.anchor import ANCHOR
from .choice.task import CHOICE
from .forecast.task import FORECAST
from .judgment.task import JUDGMENT
from .magnitude.estimate import ESTIMATE
from .magnitude.interval import EVALUATION, PRODUCTION

TASKS: dict[Task, str] = {
    CHOICE: "stimulus",
    ANCHOR: "stimulus",
    PRODUCTION: "level",
    FORECAST: "outcome",
    JUDGMENT: "query",
    EVALUATION: "lower",
    ESTIMATE: "stimulus",
}
"""Each with the role that tells it from others with the same responses. The first wins."""
