"""Where to simulate next: a heavy-tailed normal around the current posterior, in latent space."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from abcfit.inference import weighted
from abcfit.inference.abc.latent import LatentSpace

# A proposal as narrow as the posterior gives wildly uneven weights.
WIDENING = 3.0
# One much wider component bounds the weights, and lets a misplaced population move.
DEFENSIVE_SHARE, DEFENSIVE_WIDENING = 0.12, 10.0
LEAN = 0.5
# Draws that are worth less than this share of their number lie off their proposal's centre. The
# posterior is then still moving, and the next proposal is up to twice as wide in variance.
_EVEN, _MOST_CAUTION = 1 / 3, 2.0


@dataclass(frozen=True)
class Proposal:
    """A mixture of normals, to which `slopes` times the integers' centres is then added."""

    space: LatentSpace
    mean: np.ndarray
    shares: np.ndarray
    covariances: np.ndarray
    slopes: np.ndarray

    @classmethod
    def prior(cls, space: LatentSpace) -> "Proposal":
        size = space.dimensions
        slopes = np.zeros((space.integer.sum(), size))
        return cls(space, np.zeros(size), np.ones(1), np.eye(size)[None], slopes)

    @classmethod
    def around(cls, space: LatentSpace, draws: np.ndarray, weights: np.ndarray) -> "Proposal":
        even = weighted.effective_sample_size(weights) / (_EVEN * len(weights))
        caution = np.clip(even**-0.5, 1, _MOST_CAUTION)
        weights = weighted.tempered(weights, _EVEN * len(weights))
        centres = space.centres(draws)
        centred = centres - weights @ centres
        gram = centred.T * weights @ centred + 1e-3 * np.eye(centres.shape[1])
        slopes = np.linalg.solve(gram, centred.T * weights @ draws) * ~space.integer
        mean, covariance = weighted.moments(draws - centres @ slopes, weights)
        shares = np.array([1 - DEFENSIVE_SHARE, DEFENSIVE_SHARE])
        wider = [_widen(covariance, caution * factor) for factor in (WIDENING, DEFENSIVE_WIDENING)]
        # Weights are even where the proposal slopes as the prior does, so lean toward the prior.
        mean -= LEAN * wider[0] @ (weights @ draws * ~space.integer)
        return cls(space, mean, shares, np.array(wider), slopes)

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        roots = np.linalg.cholesky(self.covariances)[
            rng.choice(len(self.shares), size, p=self.shares)
        ]
        noise = rng.standard_normal((size, len(self.mean)))
        latent = self.mean + np.einsum("nij,nj->ni", roots, noise)
        return latent + self.space.centres(latent) @ self.slopes

    def log_density(self, latent: np.ndarray) -> np.ndarray:
        unsheared = latent - self.space.centres(latent) @ self.slopes
        # Given a matrix, scipy would take very unequal variances for a singular one.
        roots = map(stats.Covariance.from_cholesky, np.linalg.cholesky(self.covariances))
        normals = (stats.multivariate_normal(self.mean, root) for root in roots)
        parts = [np.atleast_1d(normal.logpdf(unsheared)) for normal in normals]
        return special.logsumexp(parts, axis=0, b=self.shares[:, None])

    def log_weights(self, latent: np.ndarray) -> np.ndarray:
        """The importance weights that turn its draws into the prior's."""
        return self.prior(self.space).log_density(latent) - self.log_density(latent)


def _widen(covariance: np.ndarray, factor: float) -> np.ndarray:
    """Act as if there were `factor` times less data: never much wider than the prior."""
    variances, axes = np.linalg.eigh(covariance)
    information = np.maximum(1 / np.maximum(variances, 1e-15) - 1, 0)
    return axes * np.maximum(1.1 / (1 + information / factor), variances) @ axes.T
