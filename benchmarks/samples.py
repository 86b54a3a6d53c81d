"""CPU time per MC³ sample of every ABS model, against `abs-choice` on its Gaussian target.

Each simulates 256 participants on 1,000 generated trials, at its default parameters. All of a
simulator's work counts, so a model with few samples a trial pays more for each.
"""

import time

import numpy as np

import abcfit
from abcfit.catalogue.estimates import with_target
from abcfit.simulators.targets import from_log_density, mixture
from abcfit.tasks.study import Study

SIMULATIONS, TRIALS, ROUNDS = 256, 1000, 15
LIMIT = 2
RNG = np.random.default_rng(1)


def quartic(x):
    return -(x**4) / 4


def simulator_of(model):
    design = abcfit.read(abcfit.simulate(model, trials=TRIALS, rng=1))
    problem = Study.of(design, model, with_responses=False).problem(design.participants[0])
    defaults = [free.parameter.default_value(problem.trials) for free in problem.free]
    values = np.tile(defaults, (SIMULATIONS, 1))
    return lambda: problem.simulate(values, RNG)


def nanoseconds(simulate):
    start = time.process_time()
    samples = simulate()["samples"]
    return (time.process_time() - start) / np.nansum(samples, dtype=float) * 1e9


def main():
    models = [m for m in abcfit.models() if m.name.startswith("abs-") and m.has("n_chains")]
    targets = mixture([-1.5, 1.5], [0.5, 0.5]), from_log_density(quartic, -10, 10)
    models += [with_target(abcfit.model("abs-estimate"), target) for target in targets]
    simulators = {model.name: simulator_of(model) for model in models}
    # Rounds alternate, so that a noisy machine slows all alike.
    rounds = [[nanoseconds(simulate) for simulate in simulators.values()] for _ in range(ROUNDS)]
    times = dict(zip(simulators, np.median(rounds, axis=0), strict=True))
    for name, each in times.items():
        ratio = each / times["abs-choice"]
        print(
            f"{name:32}{each:6.1f} ns a sample {ratio:5.2f} times{' TOO SLOW' * int(ratio > LIMIT)}"
        )
    return int(max(times.values()) > LIMIT * times["abs-choice"])


if __name__ == "__main__":
    raise SystemExit(main())
