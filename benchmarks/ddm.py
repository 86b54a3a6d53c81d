"""abcfit's DDM beside ssm-simulators': error against the exact distribution, and CPU time.

Needs the `benchmark` extra. That package takes Euler steps, so its step is shortened until
its error is as small as sampling error. The exit status is 1 if the two then disagree.
"""

import sys
import time

import numpy as np
from scipy import stats
from ssms.basic_simulators.simulator import simulator

from abcfit.simulators.choice.ddm import simulate_ddm
from abcfit.simulators.design import ChoiceDesign

TRIALS = 100_000
STEPS = (1e-3, 1e-4, 1e-5)
DRIFT, DRIFT_SD, THRESHOLD, START, START_RANGE = 1.5, 1.0, 1.5, 0.45, 0.5
NONDECISION, NONDECISION_RANGE = 0.3, 0.1
REACH = START_RANGE * min(START, 1 - START)


def ours(trials):
    """RTs, negated for the lower answer."""
    values = {"drift": DRIFT, "drift_sd": DRIFT_SD, "threshold": THRESHOLD, "start": START}
    values |= {"start_range": START_RANGE, "nondecision": NONDECISION}
    values |= {"nondecision_range": NONDECISION_RANGE}
    values |= dict.fromkeys(["drift_bias", "postdecision", "lapse", "pace_sd"], 0)
    columns = {name: np.full((trials // 1000, 1), float(value)) for name, value in values.items()}
    ones = np.ones(1000)
    design = ChoiceDesign(np.arange(1000) == 0, np.zeros(1000, int), ones, ones)
    options = {"with_confidence": False, "confidence_noise": None, "deadline": np.inf}
    found = simulate_ddm(design, np.random.default_rng(1), **options, **columns)
    return (found["response"] * found["rt"]).ravel()


def theirs(step):
    """Their boundaries are at ±a, and their sz and st are half-widths."""
    theta = {"v": DRIFT, "sv": DRIFT_SD, "a": THRESHOLD / 2, "z": START, "sz": REACH * THRESHOLD}
    theta |= {"t": NONDECISION + NONDECISION_RANGE / 2, "st": NONDECISION_RANGE / 2}
    found = simulator(theta, "full_ddm", TRIALS, delta_t=step, random_state=1)
    return (found["choices"] * found["rts"]).ravel()


def exact_shares(rt):
    """The chances of a lower and of an upper answer later than `rt`, from Feller's series."""
    normal, normal_weights = np.polynomial.hermite_e.hermegauss(30)
    flat, flat_weights = np.polynomial.legendre.leggauss(12)
    k, drift, start, decision = np.ix_(
        np.arange(1, 100),
        DRIFT + DRIFT_SD * normal,
        START + REACH * flat,
        rt - NONDECISION - NONDECISION_RANGE * (flat + 1) / 2,
    )
    decay = (drift**2 + (k * np.pi / THRESHOLD) ** 2) / 2
    shares = []
    for v, z in [(drift, start), (-drift, 1 - start)]:
        terms = k * np.sin(k * np.pi * z) * np.exp(-v * THRESHOLD * z - decay * decision) / decay
        mean = np.einsum("kvzt,v,z,t->", terms, normal_weights, flat_weights, flat_weights)
        shares.append(np.pi / THRESHOLD**2 * mean / (4 * normal_weights.sum()))
    return shares


def report(title, simulate, argument):
    start = time.process_time()
    signed = simulate(argument)
    milliseconds = (time.process_time() - start) / len(signed) * 1e6
    error = max(
        abs(np.mean(answer * signed > rt) - share)
        for rt in np.geomspace(0.41, 3, 30)
        for answer, share in zip((-1, 1), exact_shares(rt), strict=True)
    )
    print(f"{title}: {milliseconds:.3g} ms per 1,000 trials; largest error in a share {error:.4f}")
    return signed


def main():
    ours(1000)  # compile
    print(f"The standard error of a share of {TRIALS:,} trials is up to {0.5 / TRIALS**0.5:.4f}.")
    report(f"abcfit, {TRIALS:,} trials", ours, TRIALS)
    signed = report(f"abcfit, {100 * TRIALS:,} trials", ours, 100 * TRIALS)
    finest = [report(f"ssm-simulators, step {step:g} s", theirs, step) for step in STEPS][-1]
    test = stats.ks_2samp(signed, finest)
    print(f"abcfit against the finest step: distance {test.statistic:.4f}, p = {test.pvalue:.2f}")
    sys.exit(int(test.pvalue < 0.001))


if __name__ == "__main__":
    main()
