"""The ABS's simulator against the scalar one, a fit against stock pyabc, and one core against two.

Rounds alternate, so that a noisy machine slows both sides alike. Figures are medians over rounds.
"""

import time

import numpy as np
import pyabc
import stock_pyabc
from threadpoolctl import threadpool_limits
from timing import timed

import abcfit
from abcfit.inference.simulations import _caches
from abcfit.tasks.study import Study

ROUNDS = 5
MODEL = abcfit.model("abs-choice").set(had_feedback=1, repetition=0, nondecision_range=0.1)
TABLE = abcfit.simulate(MODEL.set(lapse=0.02, pace_sd=0.15), trials=1000, rng=1)
DATA = abcfit.read(TABLE, confidence="")
PROBLEM = Study.of(DATA, MODEL).problem("1")
RNG = np.random.default_rng(1)


def simulators(title, values):
    def scalar():
        return [stock_pyabc.scalar(PROBLEM, row, RNG) for row in values]

    times = [[timed(PROBLEM.simulate, values, RNG)[0], timed(scalar)[0]] for _ in range(ROUNDS)]
    fast, plain = np.median(times, axis=0) / len(values) * 1e3
    print(f"{title}: {fast:.3f} ms against {plain:.2f} ms a participant, {plain / fast:.1f} times")


def our_fit(workers, seed):
    """Wall seconds, CPU seconds and simulations."""
    _caches.cache_clear()  # or a repeat would be handed the first generation
    options = {"rng": seed, "workers": workers, "progress": False}
    cpu, (wall, fit) = timed(timed, abcfit.fit, DATA, MODEL, clock=time.process_time, **options)
    return wall, cpu, fit.run["n_simulations"]


def stock_rate(scaling, seconds):
    """On one core, where it pays nothing to pass particles between processes."""
    arguments = PROBLEM, scaling, pyabc.sampler.SingleCoreSampler(), 200, seconds
    cpu, (_, simulations) = timed(stock_pyabc.fit, *arguments, clock=time.process_time)
    return simulations / cpu


def fits():
    scaling, rounds = stock_pyabc.scaling_for(PROBLEM), []
    for seed in range(1, ROUNDS + 1):
        (one, cpu, simulations), (two, busy, _) = our_fit(1, seed), our_fit(2, seed)
        ours, stock = simulations / cpu, stock_rate(scaling, two)
        rounds.append([one, two, one / two, busy / two, simulations, ours, stock, ours / stock])
    one, two, gain, busy, simulations, ours, stock, ratio = np.median(rounds, axis=0)
    print(f"A default fit: {simulations:.0f} simulations")
    print(f"  {one:.1f} s on one core, {two:.1f} s on two, {gain:.2f} times as fast")
    print(f"  {busy:.2f} of the two cores are busy, on average")
    print(f"  {ours:.0f} a CPU-second against stock pyabc's {stock:.0f}, {ratio:.1f} times")


def main():
    defaults = np.tile([free.parameter.default for free in PROBLEM.free], (256, 1))
    PROBLEM.simulate(defaults, RNG), stock_pyabc.scalar(PROBLEM, defaults[0], RNG)  # compile
    simulators("Simulator, one setting", defaults)
    draws = PROBLEM.from_latent(RNG.standard_normal((512, len(PROBLEM.free))))
    simulators("Simulator, over the prior", draws)
    fits()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
