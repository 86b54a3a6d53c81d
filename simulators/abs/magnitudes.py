"""A belief about a magnitude: where it is centred and how wide it is, on a linear or log scale.

`bias` and `target_sd` describe the belief about the median stimulus, in the stimulus's own unit,
so they mean the same on either scale.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from abcfit.simulators.design import Design
from abcfit.simulators.lanes import uniforms


def rounded(values: np.ndarray, resolution: float) -> np.ndarray:
    """To multiples of `resolution`, unless it is 0."""
    if not resolution:
        return values
    # In double precision, so that a response can equal a stimulus such as 0.3 exactly.
    return (np.rint(values / resolution).astype(float) * resolution).astype(np.float32)


@dataclass(frozen=True)
class MagnitudeDesign(Design):
    stimulus: np.ndarray
    """The true value."""
    log_scale: bool = False
    resolution: float = 0.0
    """Responses are rounded to multiples of this, unless it is 0."""

    @cached_property
    def reference(self) -> float:
        return float(np.median(self.stimulus))

    @cached_property
    def progress(self) -> np.ndarray:
        """How far each trial lies through its session, from -1/2 to 1/2."""
        lengths = np.bincount(np.cumsum(self.session_start))
        return np.concatenate([(np.arange(n) + 0.5) / n - 0.5 for n in lengths], dtype=np.float32)

    def to_scale(self, values: np.ndarray) -> np.ndarray:
        if not self.log_scale:
            return (values - self.reference).astype(np.float32)
        with np.errstate(divide="ignore"):  # a bound of 0 is below every sample
            return np.log(np.maximum(values, 0) / self.reference).astype(np.float32)

    def belief(
        self, bias: np.ndarray, gain: np.ndarray, target_sd: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The centre on each trial, and the SD in each condition, on the scale of sampling."""
        if self.log_scale:
            typical = np.where(bias > -self.reference, self.reference + bias, np.nan)
            bias, target_sd = np.log(typical / self.reference), target_sd / typical
        return self.per_trial(bias) + self.per_trial(gain) * self.to_scale(self.stimulus), target_sd

    def report(self, distance: np.ndarray, centre: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The recorded response, `distance` SDs from the centre. `distance` is reused for it."""
        values = distance
        values *= self.per_trial(sd)
        values += centre
        if self.log_scale:
            np.exp(np.clip(values, -30, 30, out=values), out=values)
            values *= self.reference
        else:
            values += self.reference
        values = rounded(values, self.resolution)
        return np.maximum(values, self.resolution) if self.log_scale else values

    def lapses(self, rng: np.random.Generator, lapse: np.ndarray) -> np.ndarray:
        """The flat indices of the trials that lapse."""
        return np.flatnonzero(uniforms(rng, (len(lapse), len(self))) <= self.per_trial(lapse))

    def slips(self, rng: np.random.Generator, lapsed: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """How far each of the `lapsed` trials lands from the intended response."""
        return rng.normal(0, np.broadcast_to(self.per_trial(sd), (len(sd), len(self))).flat[lapsed])
