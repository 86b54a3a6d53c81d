"""`demo`: simulate a participant whose parameters are known, and fit them."""

from dataclasses import replace
from typing import Any

from abcfit.catalogue import model
from abcfit.core.keywords import explaining_keywords
from abcfit.core.rng import seed_from
from abcfit.datasets import read
from abcfit.simulation import simulate

from .result import FitResult
from .run import fit

TRIALS = 1000
TRUTH = {
    "discriminability": 1.2,
    "proposal_sd": 0.6,
    "threshold": 4,
    "rate": 25.0,
    "criterion": 0.1,
    "repetition": 0.0,
    "nondecision": 0.3,
    "nondecision_range": 0.1,
    "lapse": 0.02,
    "pace_sd": 0.1,
    "had_feedback": 1,
}


@explaining_keywords
def demo(*, rng: Any = None, workers: int | None = None, progress: bool = True) -> FitResult:
    """Fit `abs-choice` to one simulated participant's choices and response times.

    Parameters
    ----------
    rng, workers, progress
        As in `fit`.

    Returns
    -------
    FitResult
        Its estimates have a column, `truth`, of the values that were simulated.

    Examples
    --------
    >>> abcfit.demo(rng=1).plot_posterior()
    """
    seed, sampler = seed_from(rng), model("abs-choice")
    trials = simulate(sampler.set(**TRUTH), trials=TRIALS, rng=seed)
    data = read(trials.assign(participant="simulated"), confidence="")
    result = fit(data, sampler, rng=seed, workers=workers, progress=progress)
    truth = result.estimates["parameter"].map(TRUTH)
    return replace(result, estimates=result.estimates.assign(truth=truth))
