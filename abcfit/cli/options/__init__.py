"""Options that several commands share, and the objects that they describe."""

from .data import data_and_out, data_options, read_data, read_design, showing_what_was_read
from .execution import out_option, run_options, running, scheduler_option, seed_option
from .methods import bootstrap_option, build_method, fold_options, method_options
from .models import build_models, model_changes, model_options
from .parsing import ExpandedPath, Given, repeatable_pairs

__all__ = [
    "ExpandedPath",
    "Given",
    "bootstrap_option",
    "build_method",
    "build_models",
    "data_and_out",
    "data_options",
    "fold_options",
    "method_options",
    "model_changes",
    "model_options",
    "out_option",
    "read_data",
    "read_design",
    "repeatable_pairs",
    "run_options",
    "running",
    "scheduler_option",
    "seed_option",
    "showing_what_was_read",
]
