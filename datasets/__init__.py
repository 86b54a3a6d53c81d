"""The input layer: users' files become a validated trial table, and a table becomes numbers."""

from .coding.choices import code_choices
from .coding.forecasts import code_forecasts
from .designs import choice_design, ring_design
from .errors import DataError
from .reading import read
from .table import TrialTable

__all__ = [
    "DataError",
    "TrialTable",
    "choice_design",
    "code_choices",
    "code_forecasts",
    "read",
    "ring_design",
]
