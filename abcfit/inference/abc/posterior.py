"""An ABC posterior, and its assessment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from abcfit.core.findings import CAUTION, GOOD, POOR, Finding
from abcfit.core.problem import Free
from abcfit.inference import weighted
from abcfit.inference.diagnostics import verdict
from abcfit.inference.diagnostics.assessment import assess_posterior
from abcfit.inference.diagnostics.checks import PREDICTIVE_SIMULATIONS, Predictions
from abcfit.inference.method import Fitted
from abcfit.inference.simulations import Simulations
from abcfit.messages import option
from abcfit.summaries.summary import Statistic

from .smc.distances import Features
from .smc.schedule import LARGEST_SD_RATIO
from .width import TOO_WIDE, excess_width

AS_MEDIANS = "Estimates are posterior medians with central 95% intervals."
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
    predictions: Predictions | None = None
    sd_ratios: np.ndarray | None = None
    """If two runs are pooled: each parameter's SD, over its SD within them."""

    @property
    def rejected(self) -> np.ndarray:
        """Indices of the statistics left out because the model cannot produce them."""
        return self.features.rejected if self.features else self.used[:0]

    @property
    def discrepancy(self) -> float:
        return self.features.screen.discrepancy if self.features and self.features.screen else 0.0

    @property
    def needed_screening(self) -> bool:
        return bool(self.discrepancy or len(self.rejected))

    def pooled_with(self, second: Self) -> Self:
        """Each run gets half the weight. The one that found more misfit describes the screening.

        Data that the model cannot wholly produce can lie about equally near to several regions,
        and which statistics are left out can be a close call. One run settles on one answer.
        """
        runs = self, second
        latent = np.vstack([run.latent for run in runs])
        weights = np.concatenate([run.weights for run in runs]) / 2
        within = np.mean([weighted.variances(run.latent, run.weights) for run in runs], axis=0)
        both = None
        if self.predictions and second.predictions:
            pairs = zip(self.predictions, second.predictions, strict=True)
            both = Predictions(*(np.vstack(pair)[::2] for pair in pairs))
        return replace(
            max(runs, key=lambda run: (run.discrepancy, len(run.rejected))),
            latent=latent,
            weights=weights,
            failed_simulations=self.failed_simulations + second.failed_simulations,
            stop_reason=second.stop_reason,
            converged=second.converged,
            generations=self.generations + second.generations,
            predictions=both,
            sd_ratios=np.sqrt(weighted.variances(latent, weights) / within),
        )


def assess(posterior: Posterior, simulations: Simulations, check: bool = True) -> Fitted:
    problem = simulations.problem
    to_come = PREDICTIVE_SIMULATIONS if check and not posterior.predictions else 0
    findings = [
        *_about_screening(posterior, problem.summary.statistics),
        *_about_runs(posterior, problem.free),
        *_about_sampling(posterior, simulations.count + to_come),
    ]
    record = {
        "runs": 1 if posterior.sd_ratios is None else 2,
        "generations": posterior.generations,
        "epsilon": posterior.epsilon,
        "tolerance": posterior.discrepancy,
        "stop_reason": posterior.stop_reason,
        "converged": posterior.converged,
        "failed_simulations": posterior.failed_simulations,
        "left_out": verdict.groups_of(problem.summary.statistics, posterior.rejected),
    }
    return assess_posterior(
        simulations,
        posterior.latent,
        posterior.weights,
        check,
        findings=findings,
        own_checks=partial(_about_width, posterior, simulations),
        used=posterior.used,
        record=record,
        predicted=posterior.predictions,
    )


def _about_screening(posterior: Posterior, statistics: Sequence[Statistic]) -> Iterator[Finding]:
    if len(rejected := posterior.rejected):
        template = (
            "The fit leaves out {subject} ({count} in all), which the model cannot produce "
            "together with the rest."
        )
        names = verdict.named(statistics, rejected)
        yield Finding("left_out", CAUTION, template, names, {"count": len(rejected)})
    if posterior.discrepancy:
        template = (
            "The data differ from the model in many small ways, so the fit allows a typical "
            "statistic to be off by about {percent:g}%. This widens the intervals."
        )
        numbers = {"percent": posterior.discrepancy}
        yield Finding("discrepancy", CAUTION, template, numbers=numbers)


def _about_runs(posterior: Posterior, free: Sequence[Free]) -> list[Finding]:
    if not posterior.needed_screening:
        return []
    if posterior.sd_ratios is None:
        template = (
            "This is one run. For data that the model misses, another seed can give values outside "
            "these intervals."
        )
        return [Finding("one_run", CAUTION, template)]
    ratios = zip(free, posterior.sd_ratios, strict=True)
    apart = [(one, ratio) for one, ratio in ratios if ratio > LARGEST_SD_RATIO]
    if not apart:
        template = "Because of the misfit, the fit was finished twice. The runs agree."
        return [Finding("runs_agree", GOOD, template)]
    far = any(ratio > _FAR_APART and not one.parameter.nuisance for one, ratio in apart)
    template = (
        "Two runs disagree about {subject}. The intervals span both, but other seeds "
        "may find yet other values."
    )
    names = ", ".join(one.name for one, _ in apart)
    return [Finding("runs_disagree", POOR if far else CAUTION, template, names)]


def _about_width(
    posterior: Posterior, simulations: Simulations, drawn: np.ndarray, simulated: np.ndarray
) -> list[Finding]:
    if posterior.features and posterior.converged:  # which it does only if it is narrow enough
        return []
    compared = simulated[:, posterior.used]
    if posterior.features and posterior.features.screen:
        compared = posterior.features(simulated, simulations.streams.generator("width"))
    excess, free = excess_width(drawn, compared), simulations.problem.free
    if not (wide := [one for one, times in zip(free, excess, strict=True) if times > TOO_WIDE]):
        return []
    template = (
        "The posterior of {subject} is wider than the data allow, by {times:.0f} times or more. "
        f"Narrow the priors, or give {option('method', 'abc')} a larger budget."
    )
    severity, names = POOR if excess.max() > TOO_WIDE**2 else CAUTION, (one.name for one in wide)
    return [Finding("too_wide", severity, template, ", ".join(names), {"times": excess.max()})]


def _about_sampling(posterior: Posterior, n_simulations: int) -> Iterator[Finding]:
    if not posterior.converged:
        template = "The fit stopped before it converged: {subject}."
        is_searching = posterior.features and not posterior.features.screen
        severity = POOR if is_searching else CAUTION
        yield Finding("not_converged", severity, template, posterior.stop_reason)
    if (draws := weighted.effective_sample_size(posterior.weights)) < _ENOUGH_DRAWS:
        template = "The posterior rests on {draws:.0f} effective draws."
        if posterior.converged:  # otherwise more would only use up the budget sooner
            template += " Use more particles."
        severity = POOR if draws < _TOO_FEW_DRAWS else CAUTION
        yield Finding("few_draws", severity, template, numbers={"draws": draws})
    if failures := posterior.failed_simulations:
        template = "{count} of {total} simulations failed, and were rejected."
        severity = CAUTION if failures > _MANY_FAILURES * n_simulations else GOOD
        numbers = {"count": failures, "total": n_simulations}
        yield Finding("failed_simulations", severity, template, numbers=numbers)
