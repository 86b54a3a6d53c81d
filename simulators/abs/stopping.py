"""What one sample does to a running decision, in all lanes at once: its vote, and whether to stop.

A lane's running trial lives in the flat array `trial`. Each name below is where one row starts.
"""

import numpy as np
from numpy import float32

from abcfit.simulators.jit import helper
from abcfit.simulators.lanes import LANES, exponential, use_widest_vectors

CUT, MEAN, BOUND, LIMIT, LEAD, SAMPLES, WAIT, READOUT = range(0, 8 * LANES, LANES)
POLICY, HEAD_START, SCALE, RUNNER_UP, COUNTS = range(8 * LANES, 13 * LANES, LANES)


@helper
def _spend_sample(trial: np.ndarray, lead: float32, state: np.ndarray, lane: int) -> bool:
    count = trial[SAMPLES + lane] + float32(1)
    trial[SAMPLES + lane] = count
    trial[WAIT + lane] += exponential(state, lane)
    return (lead >= trial[BOUND + lane]) | (count >= trial[LIMIT + lane])


@helper
def count_sides(
    trial: np.ndarray, samples: np.ndarray, ended: np.ndarray, state: np.ndarray, lanes: int
) -> None:
    """Two answers. LEAD is the upper one's lead, which is negative if it trails."""
    use_widest_vectors()
    for lane in range(lanes):
        # A chain that has not left its anchor is exactly on the cut, and supports neither answer.
        sample, cut = samples[lane], trial[CUT + lane]
        lead = trial[LEAD + lane] + float32(sample > cut) - float32(sample < cut)
        trial[LEAD + lane] = lead
        ended[lane] = _spend_sample(trial, abs(lead), state, lane)


@helper
def count_regions(
    trial: np.ndarray,
    counts: np.ndarray,
    edges: np.ndarray,
    samples: np.ndarray,
    ended: np.ndarray,
    state: np.ndarray,
    lanes: int,
) -> None:
    """Max minus next. READOUT is the leading region, and LEAD its count."""
    use_widest_vectors()
    for lane in range(lanes):
        trial[LEAD + lane] = trial[RUNNER_UP + lane] = 0
    for region in range(len(counts)):
        low, high, number = edges[region], edges[region + 1], float32(region)
        is_first, is_last = region == 0, region == len(counts) - 1
        for lane in range(lanes):
            sample, scale = samples[lane] - trial[CUT + lane], trial[SCALE + lane]
            inside = (is_first | (sample > scale * low)) & (is_last | (sample <= scale * high))
            count, most = counts[region, lane] + float32(inside), trial[LEAD + lane]
            counts[region, lane] = count
            trial[RUNNER_UP + lane] = max(trial[RUNNER_UP + lane], min(count, most))
            trial[READOUT + lane] = number if count > most else trial[READOUT + lane]
            trial[LEAD + lane] = max(count, most)
    for lane in range(lanes):
        lead = trial[LEAD + lane] - trial[RUNNER_UP + lane]
        ended[lane] = _spend_sample(trial, lead, state, lane)


@helper
def follow_policy(trial: np.ndarray, policies: np.ndarray, active: int) -> None:
    """Look up the lead that will end each trial once it has one more sample."""
    for lane in range(active):
        counted = trial[SAMPLES + lane] + trial[HEAD_START + lane] + float32(1)
        trial[BOUND + lane] = policies[np.uint32(trial[POLICY + lane]), np.uint32(counted)]


@helper
def read_samples(trial: np.ndarray, samples: np.ndarray, kept: float32, lanes: int) -> None:
    """READOUT is the last sample if `kept` is 0, and the sum of the samples if it is 1."""
    use_widest_vectors()
    for lane in range(lanes):
        trial[READOUT + lane] = kept * trial[READOUT + lane] + samples[lane]
