"""The model's discrepancy, as a cohort shows it and no single person can.

People's statistics are compared with what their own parameters predict. If the cohort's residuals
exceed those of simulated cohorts, each statistic gets that much noise in the simulations, so that
the summaries learn not to rely on what the model gets wrong.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from abcfit.inference.abc.regression import whitening

from .table import Table

_SIMULATED_COHORTS, _BEYOND_CHANCE = 40, 3.0
# Under misfit, no statistic is trusted to better than this share of its sampling variance.
_FLOOR = 0.1
# A miss that everyone shares does not average out, so it counts this many times more.
_SHARED = 4.0
# One person counts for at most this many of the cohort's, or the simulations', typical residuals.
_MOST_WEIGHT = 4.5
# In medians of the cohort's squared residuals.
_UNLIKE = 8.0


@dataclass(frozen=True)
class Discrepancy:
    noise: np.ndarray
    """Its SD, for each statistic."""
    excess: float
    """The cohort's squared residuals, over those of simulated people."""
    unlike: np.ndarray
    """Who is beyond all the simulations, and far beyond the cohort."""

    @classmethod
    def of(cls, table: Table, rng: np.random.Generator) -> Self:
        sds = np.sqrt(_unexplained(table.latent, table.simulated, 0).var(axis=0) + 1e-6)
        simulated, observed = np.split(_residuals(table, sds), [len(table.simulated)])
        to_white = whitening(simulated, _FLOOR)
        rows = [np.flatnonzero(table.person == person) for person in np.unique(table.person)]
        cohorts = simulated[np.transpose([rng.choice(own, _SIMULATED_COHORTS) for own in rows])]
        usual, found = (
            np.array([_sizes(one @ to_white) for one in cohorts]),
            _sizes(observed @ to_white),
        )

        variances = np.zeros(len(sds))
        if np.any(found > usual.mean(axis=0) + _BEYOND_CHANCE * usual.std(axis=0)):
            reach = _MOST_WEIGHT * np.maximum(np.median(np.abs(observed), axis=0), simulated.std(0))
            ours, theirs = np.clip(cohorts, -reach, reach), np.clip(observed, -reach, reach)
            excess = np.mean(theirs**2, axis=0) - np.mean(ours**2, axis=(0, 1))
            shared = theirs.mean(axis=0) ** 2 - np.mean(ours.mean(axis=1) ** 2, axis=0)
            variances = excess.clip(0) + _SHARED * shared.clip(0) + _FLOOR

        ours, theirs = (np.sum((one @ to_white) ** 2, axis=1) for one in (simulated, observed))
        unlike = theirs > max(_UNLIKE * np.median(theirs), ours.max())
        return cls(sds * np.sqrt(variances), float(np.exp(found[0] - usual[:, 0].mean())), unlike)

    def added_to(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return simulated + self.noise * rng.standard_normal(simulated.shape)


def _residuals(table: Table, sds: np.ndarray) -> np.ndarray:
    """The simulations' and then the people's, given a linear estimate that misfit hardly sways."""
    centred = table.simulated - table.simulated.mean(axis=0)
    gram = centred.T @ centred + len(centred) * np.diag(sds**2)
    both = np.vstack([table.simulated, table.observed])
    estimates = both @ np.linalg.solve(gram, centred.T @ table.latent)
    return _unexplained(estimates, both, len(table.observed)) / sds


def _unexplained(inputs: np.ndarray, outputs: np.ndarray, held_out: int) -> np.ndarray:
    """By a quadratic regression on all but the last `held_out` rows."""
    fitted = slice(len(inputs) - held_out)
    inputs = inputs - inputs[fitted].mean(axis=0)
    inputs = np.clip(inputs @ whitening(inputs[fitted], 1e-9), -6, 6)
    basis = PolynomialFeatures(2).fit_transform(inputs)
    gram = basis[fitted].T @ basis[fitted] + np.eye(basis.shape[1])
    return outputs - basis @ np.linalg.solve(gram, basis[fitted].T @ outputs[fitted])


def _sizes(residuals: np.ndarray) -> np.ndarray:
    """Logs of the squared size of a typical person's residuals, and of those that people share."""
    typical, shared = np.median(np.sum(residuals**2, axis=1)), np.median(residuals, axis=0)
    return np.log(np.array([typical, shared @ shared]) + 1e-12)
