"""How often a deadline is found in simulated studies that have none, and in those that have one.

People come from the default priors of `abs-choice` and `ddm`, lapses included, with 400 trials
each. A deadline cuts off a given share of a study's trials. Usage: deadlines.py [STUDIES]
"""

import sys

import numpy as np
import pandas as pd

import abcfit
from abcfit.tasks.choice.abrupt_end import abrupt_end
from abcfit.tasks.study import Study

TRIALS, POPULATION = 400, 4000
SIZES, TICKS, CUTS = (1, 5, 30, 271), (0.001, 1 / 60, 0.1), (0, 0.01, 0.03, 0.1)
RNG = np.random.default_rng(1)


def population(name):
    """RTs as (people, trials), of people whose median RT is under 1.5 s."""
    model = abcfit.model(name)
    table = abcfit.read(abcfit.simulate(model, trials=TRIALS, rng=1), confidence="")
    problem = Study.of(table, model.set(deadline="none")).problem("1")
    values = problem.from_latent(RNG.standard_normal((POPULATION, len(problem.free))))
    rt = problem.simulate(values, RNG)["rt"].astype(float)
    return rt[np.median(rt, axis=1) < 1.5]


def outcome(people, size, tick, cut):
    rt = people[RNG.choice(len(people), size, replace=False)].ravel()
    rt[rt > np.quantile(rt, 1 - cut)] = np.nan
    rt = np.round(rt / tick) * tick
    wall = abrupt_end(rt)
    return {"found": np.isfinite(wall), "lost answers": (rt > wall).any()}


def main(studies=200):
    rows = []
    for name in ("abs-choice", "ddm"):
        people = population(name)
        for size, tick, cut in pd.MultiIndex.from_product([SIZES, TICKS, CUTS]):
            count = int(studies) // 5 if cut else int(studies)
            rows += [
                {"people": size, "cut": cut, **outcome(people, size, tick, cut)}
                for _ in range(count)
            ]
    print(pd.DataFrame(rows).groupby(["cut", "people"]).mean().unstack().round(4).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
