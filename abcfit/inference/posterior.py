"""An ABC posterior, and its assessment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..problem import Free
from ..workers import Simulations
from . import verdict, weighted
from .checks import no_checks, predictive_check
from .estimates import posterior_table
from .features import Features
from .method import Fitted
from .schedule import LARGEST_SD_RATIO
from .verdict import CAUTION, GOOD, POOR, Finding

_ENOUGH_DRAWS, _TOO_FEW_DRAWS = 100, 25
_MANY_FAILURES = 0.05
# At this ratio of SDs, two runs' 95% intervals hardly overlap.
_FAR_APART = 2.0


@dataclass(frozen=True)
class Posterior:
    latent: np.ndarray
    weights: np.ndarray
    used: np.ndarray
    """Indices of the statistics that steered the fit."""
    epsilon: float
    failed_simulations: int
    stop_reason: str
    converged: bool = True
    generations: int = 1
    features: Features | None = None
    """How ABC-SMC's last generation compared statistics."""
    sd_ratios: np.ndarray | None = None
    """If two runs are pooled: each parameter's SD, over its SD within them."""

    @property
    def rejected(self) -> np.ndarray:
        """Indices of the statistics left out because the model cannot produce them."""
        return self.features.rejected if self.features else self.used[:0]

    @property
    def tolerance(self) -> float:
        return self.features.screen.tolerance if self.features and self.features.screen else 0.0

    @property
    def needed_screening(self) -> bool:
        return bool(self.tolerance or len(self.rejected))


def assess(posterior: Posterior, simulations: Simulations, check: bool = True) -> Fitted:
    problem, weights = simulations.problem, posterior.weights
    values = problem.from_latent(posterior.latent)
    estimates = posterior_table(problem.free, posterior.latent, values, weights)
    checks = predictive_check(simulations, values, weights) if check else no_checks()
    checks["used"] = checks.index.isin(posterior.used)
    findings = [
        *verdict.about_checks(problem, checks),
        *_about_screening(posterior),
        *_about_runs(posterior, problem.free),
        *_about_sampling(posterior, simulations.count),
        *verdict.about_parameters(problem, estimates),
        *verdict.about_data(problem),
    ]
    record = {
        "n_simulations": simulations.count,
        "runs": 1 if posterior.sd_ratios is None else 2,
        "generations": posterior.generations,
        "epsilon": posterior.epsilon,
        "tolerance": posterior.tolerance,
        "effective_sample_size": weighted.effective_sample_size(weights),
        "stop_reason": posterior.stop_reason,
        "converged": posterior.converged,
        "failed_simulations": posterior.failed_simulations,
        **verdict.judge(findings),
    }
    return Fitted(problem, estimates, checks, values, weights, record)


def _about_screening(posterior: Posterior) -> list[Finding]:
    findings = []
    if rejected := len(posterior.rejected):
        sentence = (
            f"The fit leaves out {rejected} of the statistics, which the model cannot produce "
            "together with the rest."
        )
        findings.append((CAUTION, sentence))
    if posterior.tolerance:
        sentence = (
            "The data differ from the model in many small ways, so the fit allows a typical "
            f"statistic to be off by about {posterior.tolerance:g}%. This widens the intervals."
        )
        findings.append((CAUTION, sentence))
    return findings


def _about_runs(posterior: Posterior, free: Sequence[Free]) -> list[Finding]:
    if not posterior.needed_screening:
        return []
    if posterior.sd_ratios is None:
        sentence = "This is one run. For data that the model misses, another seed can give values"
        return [(CAUTION, f"{sentence} outside these intervals.")]
    ratios = zip(free, posterior.sd_ratios, strict=True)
    apart = [(one, ratio) for one, ratio in ratios if ratio > LARGEST_SD_RATIO]
    if not apart:
        return [(GOOD, "Because of the misfit, the fit was run twice. The runs agree.")]
    far = any(ratio > _FAR_APART and not one.parameter.nuisance for one, ratio in apart)
    sentence = (
        f"Two independent runs disagree about {', '.join(one.name for one, _ in apart)}. The "
        "intervals span both, but other seeds may find yet other values."
    )
    return [(POOR if far else CAUTION, sentence)]


def _about_sampling(posterior: Posterior, n_simulations: int) -> list[Finding]:
    findings = []
    if not posterior.converged:
        sentence = f"The fit stopped before it converged: {posterior.stop_reason}."
        findings.append((POOR if posterior.generations < 2 else CAUTION, sentence))
    if (draws := weighted.effective_sample_size(posterior.weights)) < _ENOUGH_DRAWS:
        sentence = f"The posterior rests on {draws:.0f} effective draws. Use more particles."
        findings.append((POOR if draws < _TOO_FEW_DRAWS else CAUTION, sentence))
    if failures := posterior.failed_simulations:
        sentence = f"{failures} of {n_simulations} simulations failed, and were rejected."
        findings.append((CAUTION if failures > _MANY_FAILURES * n_simulations else GOOD, sentence))
    return findings
