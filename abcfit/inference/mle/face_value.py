"""Whether a fit that took clipped estimates at face value was misled by them."""

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import CAUTION, POOR, Finding
from abcfit.core.likelihood import CENSORED, NormalRegression, with_clipping

from .group import Group

# As a share of a 95% interval's width, which is about four standard errors.
_NOTABLE_MOVE = 0.25


def best_if_censored(group: Group, best: np.ndarray) -> np.ndarray:
    """The best values had clipped trials been censored; NaN if there would be none."""
    problems = [member.problem for member in group.members]
    form = problems[0].model.log_likelihood
    if not isinstance(form, NormalRegression) or all(
        np.array_equal(form.clipped(one.trials), form.censored(one.trials)) for one in problems
    ):
        return best
    problems = [one.with_trials(with_clipping(one.trials, CENSORED)) for one in problems]
    try:
        return Group(problems, [member.clusters for member in group.members]).maximise(
            start=best[0]
        )
    except FitError:
        return np.full_like(best, np.nan)


def about_face_value(estimates: pd.DataFrame, if_censored: np.ndarray) -> list[Finding]:
    if np.isnan(if_censored).any():
        template = "Nearly all estimates are at the ends of the scale. Use --method abc."
        return [Finding("all_clipped", POOR, template)]
    findings = []
    columns = (estimates[name] for name in ("parameter", "estimate", "lower", "upper"))
    for name, estimate, lower, upper, censored in zip(*columns, if_censored, strict=True):
        # An estimate at a bound has an interval no wider than the search's precision.
        if np.isclose(censored, estimate, rtol=1e-3, atol=1e-4):
            continue
        outside = censored < lower or censored > upper
        if outside or abs(censored - estimate) > _NOTABLE_MOVE * (upper - lower):
            template = (
                "Taking clipped estimates at face value biases {subject}. With them censored it is "
                f"{{censored:.3g}}{', outside its interval' if outside else ''}. Use --set "
                "clipping=censored."
            )
            severity = POOR if outside else CAUTION
            findings.append(Finding("face_value", severity, template, name, {"censored": censored}))
    return findings
