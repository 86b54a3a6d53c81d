"""Values for the parameters that a maximum leaves out, so that its predictions can be checked."""

import numpy as np

from abcfit.core.errors import FitError
from abcfit.core.findings import GOOD, Finding
from abcfit.core.problem import Problem
from abcfit.inference.resampling import Clusters
from abcfit.messages import listed

from .group import Group


def completed(problem: Problem, best: np.ndarray) -> tuple[Problem, list[Finding]]:
    """The problem with its serial parameters at their own maximum, given the `best` of the rest.

    A bootstrap of sessions allows for dependent trials, so the check must not simulate independent
    ones.
    """
    serial = problem.only_serial(best)
    if not serial.free:
        return problem, []
    try:
        problem.likelihood.scale.require_new_responses(problem.trials)
        [found] = Group([serial], [Clusters.of(problem.trials, "sessions")]).maximise()
    except FitError:
        return problem, []
    values = {free.name: float(value) for free, value in zip(serial.free, found, strict=True)}
    template = "The predictive check also used {subject}, fitted given these estimates."
    subject = listed([f"{name} ({value:.2f})" for name, value in values.items()], len(values))
    return problem.with_fixed(values), [Finding("completed", GOOD, template, subject)]
