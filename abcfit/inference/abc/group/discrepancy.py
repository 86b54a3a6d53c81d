"""The model's discrepancy, as a cohort shows it and no single person can.

People's statistics are compared with what their own parameters predict. Wherever the cohort's
residuals exceed those of simulated cohorts, that much noise is added to the simulations, so that
the summaries learn not to rely on what the model gets wrong.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from abcfit.inference.abc.regression import whitening

from .table import Table

_SIMULATED_COHORTS = 12
# No statistic is trusted to better than this share of its sampling variance.
_FLOOR = 0.05
# In medians of the cohort's squared residuals: how much one person may count, and who is unlike it.
_MOST_WEIGHT, _UNLIKE = 2.0, 8.0


@dataclass(frozen=True)
class Discrepancy:
    root: np.ndarray
    """Standard normals times this are the noise."""
    excess: float
    """The cohort's squared residuals, over those of simulated people."""
    unlike: np.ndarray
    """Who is beyond all the simulations, and far beyond the cohort."""

    @classmethod
    def of(cls, table: Table, rng: np.random.Generator) -> Self:
        simulated, observed = table.simulated, table.observed
        sampling = simulated - _predicted(table.latent, simulated, table.latent)
        variances = sampling.var(axis=0) + 1e-6
        centre = simulated.mean(axis=0)
        gram = (simulated - centre).T @ (simulated - centre) + len(simulated) * np.diag(variances)
        reading = np.linalg.solve(gram, (simulated - centre).T @ table.latent)
        both = np.vstack([simulated, observed])
        residuals = both - _predicted(simulated @ reading, simulated, both @ reading)
        residuals /= np.sqrt(variances)
        to_white = whitening(residuals[: len(simulated)], _FLOOR)
        ours, theirs = np.split(residuals @ to_white, [len(simulated)])

        by_person = [np.flatnonzero(table.person == n) for n in np.unique(table.person)]
        picks = np.transpose([rng.choice(rows, _SIMULATED_COHORTS) for rows in by_person])
        sizes, peaks = np.transpose(
            [(size, spectrum[0]) for size, spectrum, _ in map(_spread, ours[picks])]
        )
        size, spectrum, directions = _spread(theirs)
        excess, roots = size / sizes.mean(), [np.zeros((0, len(centre)))]
        if size > sizes.mean() + 3 * sizes.std():
            white = np.linalg.inv(whitening(sampling / np.sqrt(variances), _FLOOR))
            roots.append(np.sqrt(excess - 1) * white)
        beyond = spectrum - max(excess, 1) * peaks.mean()
        missed = beyond > 3 * peaks.std()
        roots.append(np.sqrt(beyond[missed, None]) * directions[missed] @ np.linalg.inv(to_white))

        squares = np.sum(theirs**2, axis=1)
        limit = max(_UNLIKE * np.median(squares), np.sum(ours**2, axis=1).max())
        return cls(np.vstack(roots) * np.sqrt(variances), float(excess), squares > limit)

    def added_to(self, simulated: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return simulated + rng.standard_normal((len(simulated), len(self.root))) @ self.root


def _predicted(inputs: np.ndarray, outputs: np.ndarray, at: np.ndarray) -> np.ndarray:
    """By a quadratic regression."""
    centre = inputs.mean(axis=0)
    to_white, terms = whitening(inputs - centre, 1e-9), PolynomialFeatures(2).fit_transform
    basis = terms((inputs - centre) @ to_white)
    slopes = np.linalg.solve(basis.T @ basis + np.eye(basis.shape[1]), basis.T @ outputs)
    return terms(np.clip((at - centre) @ to_white, -6, 6)) @ slopes


def _spread(residuals: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """A cohort's median squared residual, and its second moments along their principal axes."""
    squares = np.sum(residuals**2, axis=1, keepdims=True) + 1e-12
    size = float(np.median(squares))
    capped = residuals * np.sqrt(np.minimum(1, _MOST_WEIGHT * size / squares))
    _, singular, directions = np.linalg.svd(capped, full_matrices=False)
    return size, singular**2 / len(residuals), directions
