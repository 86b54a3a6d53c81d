"""Everything that a run's jobs follow from, named so that a change can be told to the user."""

import sys
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from abcfit.core.problem import Problem
from abcfit.datasets import TrialTable

Identity = dict[str, str]

LIBRARIES = ("abcfit", "numba", "numpy", "pandas", "pyabc", "scikit-learn", "scipy")
"""Those that results depend on."""
_PACKAGES = ("abcfit", "abcfit.datasets", "abcfit.simulators", "abcfit.summaries")
_PRIOR_QUANTILES = np.arange(1, 200) / 200
_BOUND = "the trials and priors that the models are given"
_OUTPUT = "what your own functions return, perhaps through a constant, a file or a library"
_DIGEST = "digest:"
version = cache(metadata.version)  # each look-up parses a file, and a fit makes fifteen


def library_versions(*others: str) -> dict[str, str]:
    """For a result's record: also of what draws its report, and of any `others` that it used."""
    return {name: version(name) for name in sorted([*LIBRARIES, "matplotlib", *others])}


def versions() -> Identity:
    numbers = {f"the version of {name}": version(name) for name in LIBRARIES}
    python = "{}.{}".format(*sys.version_info)
    return numbers | {"the version of Python": python, "the code of abcfit": _own_code()}


@cache
def _own_code() -> str:
    """An installation from git changes without a new version number."""
    folders = [Path(folder) for name in _PACKAGES for folder in import_module(name).__path__]
    files = {path.resolve() for folder in folders for path in folder.rglob("*.py")}
    return _digest(sorted(path.read_text(encoding="utf-8") for path in files))


def command_identity(verb: str, data: TrialTable | None) -> Identity:
    """All of it, for a command whose models and method are part of its code."""
    identity = {"the command": verb, **versions()}
    if data is not None:
        identity["the data"] = _DIGEST + data.digest
        identity["the participants"] = _digest(data.participants)
        identity |= {f"the column of {role}": column for role, column in data.roles.items()}
        identity |= {f"the meaning of {code}": label for code, label in data.labels.items()}
    return identity


def identity_of(
    verb: str,
    data: TrialTable | None,
    problems: Mapping[str, Collection[Problem]],
    method: Any,
    **others: Any,
) -> Identity:
    """`problems` are by model label. Arrays among the `others` are compared, but not shown."""
    identity = command_identity(verb, data) | {"the models": ", ".join(problems)}
    identity["the method"] = method.name
    identity |= {f"the method's {name}": str(value) for name, value in asdict(method).items()}
    for label, own in problems.items():
        model = next(iter(own)).model
        identity[f"the settings of {label}"] = model.label
        identity[f"the code of {label}"] = _DIGEST + model.source_digest
    for name, value in others.items():
        identity[f"the {name}"] = _digest(value) if isinstance(value, np.ndarray) else str(value)
    bound = [problem for own in problems.values() for problem in own]
    identity[_BOUND] = _digest([_of_problem(problem) for problem in bound])
    return identity | {_OUTPUT: _digest([one.model.dry_run.outputs(one) for one in bound])}


def changes(before: Identity, now: Identity) -> list[str]:
    changed = [name for name in before | now if before.get(name) != now.get(name)]
    # Most changes also alter the bound problems, and a new model or method brings its own entries.
    for consequence in (_OUTPUT, _BOUND):
        changed = [name for name in changed if name != consequence] or changed
    changed = [name for name in changed if name in before and name in now] or changed
    described = []
    for name in changed:
        old, new = before.get(name, "none"), now.get(name, "none")
        described.append(name if _DIGEST in old + new else f"{name} (was {old}, is {new})")
    return described


def _of_problem(problem: Problem) -> str:
    """What a job really gets, whichever option brought it about."""
    trials = replace(problem.trials, notes=(), cautions=())  # their words follow the interface
    # Two scipy distributions can have the same text. Their last digits vary with the processor.
    priors = {free.name: free.prior.quantile(_PRIOR_QUANTILES) for free in problem.free}
    priors = {name: quantiles.astype(np.float32) for name, quantiles in priors.items()}
    slopes = [one.slopes.matrix.astype(np.float32) for one in problem.predictors.values()]
    return _digest([trials, problem.fixed, priors, slopes])


def _digest(value: Any) -> str:
    return _DIGEST + joblib.hash(value)
