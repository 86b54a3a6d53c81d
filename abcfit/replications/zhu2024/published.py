"""The paper's Table 2, with the test of each effect, and tests repeated with something changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import choices, estimates, judgments
from .setting import APPENDIX_A, CATALOGUE_NAMES, OURS, Lab, Parameters
from .verdicts import Measure


class Effect(NamedTuple):
    group: str
    name: str
    test: Callable[[Lab], list[Measure]]
    expected: dict[str, bool]
    """For each model that it applies to."""


# The marks are for the SPRT, the Bayesian Sampler, no prior, direct sampling, a fixed sample size
# and the full model: y shows the effect, n does not, and - does not apply.
_TABLE_2 = {
    "Probability judgments": [
        ("-ynyyy", "conservatism and probabilistic identities", judgments.conservatism),
        ("-ynyyy", "mean-variance relationship", judgments.mean_variance),
        ("-ynyyy", "explicit subadditivity", judgments.explicit_subadditivity),
        ("-ynyyy", "conjunction fallacy", judgments.conjunction_fallacy),
        ("-nynyy", "implicit subadditivity in typical unpacking", judgments.typical_unpacking),
        ("-nynyy", "implicit superadditivity in atypical unpacking", judgments.atypical_unpacking),
        ("-ynyyy", "partition dependence", judgments.partition_dependence),
    ],
    "Decisions affecting later estimates": [
        ("--ynyy", "anchoring", estimates.anchoring),
        ("--yyny", "repulsion", estimates.repulsion),
    ],
    "Accuracy and response times": [
        ("y-yyyy", "speed-accuracy trade-off", choices.speed_accuracy),
        ("n-ynny", "slow errors", choices.slow_errors),
        ("n-nyny", "fast errors", choices.fast_errors),
        ("y-yyny", "near-linear RT quantiles with a fan shape", choices.rt_quantiles),
    ],
    "Confidence in decisions": [
        ("y-yyyy", "confidence rises with discriminability", choices.discriminability),
        ("n-ynny", "resolution of confidence", choices.resolution),
        ("n-yyyy", "metacognitive inefficiency", choices.inefficiency),
        ("n-yyny", "confidence falls with RT across trials", choices.within_conditions),
        ("y-yyyy", "confidence rises with RT across conditions", choices.between_conditions),
    ],
    "Confidence intervals": [
        ("--yyyy", "strong overconfidence in produced intervals", estimates.production),
        ("--yyyy", "little or no overconfidence in evaluated intervals", estimates.evaluation),
    ],
    "Autocorrelation across trials": [
        ("--ynyy", "long-range autocorrelation in estimates", estimates.estimate_spectrum),
        ("n-ynny", "lesser long-range autocorrelation in RT", estimates.rt_spectrum),
    ],
}


def _expected(marks: str) -> dict[str, bool]:
    cells = zip(CATALOGUE_NAMES, marks, strict=True)
    return {model: mark == "y" for model, mark in cells if mark != "-"}


EFFECTS = {
    name: Effect(group, name, test, _expected(marks))
    for group, rows in _TABLE_2.items()
    for marks, name, test in rows
}


@dataclass(frozen=True)
class Rerun:
    purpose: str
    """parameters, difference or readout: the section of the report that it belongs to."""
    change: str
    model: str
    effects: Sequence[str]
    overrides: Mapping[str, Any] = field(default_factory=dict)
    parameters: Parameters = OURS


_DISCRIMINABILITY = "confidence rises with discriminability"
_CONDITIONS = "confidence rises with RT across conditions"

RERUNS = (
    Rerun("parameters", "Appendix A's values", "full", list(EFFECTS), parameters=APPENDIX_A),
    Rerun(
        "parameters",
        f"{OURS.n_samples} samples under both instructions",
        "fixed-n",
        ["speed-accuracy trade-off", _CONDITIONS],
        {"n_samples": OURS.n_samples},
    ),
    Rerun(
        "parameters",
        f"a step of {OURS.series_step} after an anchor too",
        "full",
        ["repulsion"],
        {"proposal_sd": OURS.series_step},
    ),
    Rerun("difference", "overshoot counts", "sprt", [_DISCRIMINABILITY], {"overshoot": True}),
    Rerun("difference", "a uniform prior added", "no-prior", [_CONDITIONS], {"prior_count": 1}),
    Rerun(
        "readout",
        "the mean of the samples",
        "full",
        ["anchoring", "repulsion", "long-range autocorrelation in estimates"],
        {"readout": "mean"},
    ),
)

REASONS = {
    (_DISCRIMINABILITY, "sprt"): (
        "The SPRT's confidence is the posterior at its threshold, whatever the stimulus. The "
        "paper's text says so too, against its own table. Counting the evidence beyond the "
        "threshold (footnote 12) adds little, since our SPRT's samples are weak."
    ),
    (_CONDITIONS, "no-prior"): (
        "With no prior, Eq. 9 gives a confidence of 1 whenever the samples all agree, and the "
        "short runs of a low threshold agree more often. So hurried decisions are the more "
        "confident. A prior tempers short runs most, which restores the effect."
    ),
    ("resolution of confidence", "fixed-n"): (
        "The paper derives resolution from slow errors, but it does not need them. With a fixed "
        "number of samples, confidence follows the size of the majority, and wrong majorities "
        "tend to be narrow."
    ),
    ("metacognitive inefficiency", "fixed-n"): (
        "This is a limit of our test more than of the claim. Figure 9 shows that the ratio does "
        "fall, but only at the very highest confidence, where all 5 samples and the prior agree. "
        "Under a quarter of trials are that sure, so our criterion lies one level lower."
    ),
}
"""By effect and model. A reason is shown only if the run finds that difference."""
