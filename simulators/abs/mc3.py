"""The ABS's sampler, Metropolis-coupled MCMC, for many simulations side by side.

`chains[c, lane]` is the position of chain c, in standard deviations from the target's mean.
Chain c targets the density raised to 1 / (1 + 4c), so hot chains roam, and swaps hand their
long moves down to the cold chain, whose position is the sample (Zhu et al., Appendix A).

The core knows nothing of trials or responses. A measure calls `step`, reads `chains[0]`, and
decides for each lane what that sample means. The tests' `reference.mc3` is the specification.

`step` samples the standard normal. `step_on` samples any `energy` (minus a log-density), which may
be costly, so it remembers each chain's.
"""

from collections.abc import Callable

import numpy as np
from numpy import float32

from abcfit.simulators.jit import helper
from abcfit.simulators.lanes import LANES, exponential, normal_pair, uniform, use_widest_vectors


@helper
def new_chains(n_chains: int) -> np.ndarray:
    # Chains move in pairs, so an odd number gets a spare that never swaps.
    return np.zeros((n_chains + n_chains % 2, LANES), float32)


@helper
def restart(chains: np.ndarray, lane: int, position: float32) -> None:
    for chain in range(len(chains)):
        chains[chain, lane] = position


@helper
def shift(chains: np.ndarray, lane: int, by: float32) -> None:
    for chain in range(len(chains)):
        chains[chain, lane] += by


@helper
def _power(chain: int) -> float32:
    return float32(1) / float32(1 + 4 * chain)


@helper
def _energy(x: float32) -> float32:
    return float32(0.5) * x * x


@helper
def _metropolis(x: float32, proposal: float32, power: float32, allowance: float32) -> float32:
    return proposal if power * (_energy(proposal) - _energy(x)) < allowance else x


@helper
def _move_pair(
    chains: np.ndarray, first: int, proposal_sd: np.ndarray, state: np.ndarray, lanes: int
) -> None:
    power_a, power_b = _power(first), _power(first + 1)
    use_widest_vectors()
    for lane in range(lanes):
        a, b, sd = chains[first, lane], chains[first + 1, lane], proposal_sd[lane]
        jump_a, jump_b = normal_pair(state, lane)
        allowance_a, allowance_b = exponential(state, lane), exponential(state, lane)
        chains[first, lane] = _metropolis(a, a + sd * jump_a, power_a, allowance_a)
        chains[first + 1, lane] = _metropolis(b, b + sd * jump_b, power_b, allowance_b)


@helper
def _swap_pair(one: np.ndarray, other: np.ndarray, gap: float32, state: np.ndarray, n: int) -> None:
    use_widest_vectors()
    for lane in range(n):
        a, b = one[lane], other[lane]
        swap = gap * (_energy(b) - _energy(a)) < exponential(state, lane)
        one[lane] = b if swap else a
        other[lane] = a if swap else b


@helper
def _pair_off(order: np.ndarray, state: np.ndarray) -> None:
    # One random pairing serves all lanes. That keeps loads contiguous, and each lane's law exact.
    for last in range(len(order) - 1, 0, -1):
        pick = min(int(uniform(state, 0) * (last + 1)), last)
        order[last], order[pick] = order[pick], order[last]


@helper
def step(
    chains: np.ndarray, order: np.ndarray, proposal_sd: np.ndarray, state: np.ndarray, lanes: int
) -> None:
    """Draw one sample in each of the first `lanes` lanes. `order` holds the chains' numbers."""
    for first in range(0, len(chains), 2):
        _move_pair(chains, first, proposal_sd, state, lanes)
    _pair_off(order, state)
    for pair in range(len(order) // 2):
        one, other = order[2 * pair], order[2 * pair + 1]
        _swap_pair(chains[one], chains[other], _power(one) - _power(other), state, lanes)


@helper
def draw_directly(chains: np.ndarray, state: np.ndarray, lanes: int) -> None:
    """The direct-sampling variant's `step`: an independent draw from the target."""
    use_widest_vectors()
    for lane in range(lanes):
        chains[0, lane] = normal_pair(state, lane)[0]


@helper
def _propose(
    chains: np.ndarray, first: int, sd: np.ndarray, moves: np.ndarray, state: np.ndarray, n: int
) -> None:
    use_widest_vectors()
    for lane in range(n):
        jump_a, jump_b = normal_pair(state, lane)
        moves[lane] = chains[first, lane] + sd[lane] * jump_a
        moves[LANES + lane] = chains[first + 1, lane] + sd[lane] * jump_b


@helper
def _evaluate(energy: Callable[[float32], float32], moves: np.ndarray, lanes: int) -> None:
    # A loop of its own, so that a density which does not vectorise slows nothing else.
    use_widest_vectors()
    for lane in range(lanes):
        moves[2 * LANES + lane] = energy(moves[lane])


@helper
def _accept(
    x: np.ndarray, held: np.ndarray, moves: np.ndarray, power: float32, state: np.ndarray, n: int
) -> None:
    use_widest_vectors()
    for lane in range(n):
        here, there, before, after = x[lane], moves[lane], held[lane], moves[2 * LANES + lane]
        accepted = power * (after - before) < exponential(state, lane)
        x[lane] = there if accepted else here
        held[lane] = after if accepted else before


@helper
def _swap_with_energies(
    chains: np.ndarray, energies: np.ndarray, one: int, other: int, state: np.ndarray, lanes: int
) -> None:
    gap = _power(one) - _power(other)
    use_widest_vectors()
    for lane in range(lanes):
        a, b = chains[one, lane], chains[other, lane]
        of_a, of_b = energies[one, lane], energies[other, lane]
        swap = gap * (of_b - of_a) < exponential(state, lane)
        chains[one, lane], chains[other, lane] = (b if swap else a), (a if swap else b)
        energies[one, lane] = of_b if swap else of_a
        energies[other, lane] = of_a if swap else of_b


@helper
def step_on(
    energy: Callable[[float32], float32],
    chains: np.ndarray,
    energies: np.ndarray,
    moves: np.ndarray,
    order: np.ndarray,
    proposal_sd: np.ndarray,
    state: np.ndarray,
    lanes: int,
) -> None:
    """`step` on any target. `energies` holds each chain's; `moves` is scratch, 4 * LANES long."""
    for first in range(0, len(chains), 2):
        _propose(chains, first, proposal_sd, moves, state, lanes)
        for chain in range(first, first + 2):
            own = moves[(chain - first) * LANES :]
            _evaluate(energy, own, lanes)
            _accept(chains[chain], energies[chain], own, _power(chain), state, lanes)
    _pair_off(order, state)
    for pair in range(len(order) // 2):
        _swap_with_energies(chains, energies, order[2 * pair], order[2 * pair + 1], state, lanes)
