"""Where a default fit's CPU time goes."""

import time
from collections import Counter

from speed import DATA, MODEL
from timing import timed

import abcfit
from abcfit.inference.abc.smc import distances, generations
from abcfit.simulators.abs import choice as abs_choice
from abcfit.simulators.abs import decisions
from abcfit.summaries.summary import Summary

STAGES = {
    "the sampler's kernel": (decisions, "_decide"),
    "pace, lapses and response times": (abs_choice, "respond"),
    "statistics": (Summary, "__call__"),
    "scaling statistics": (distances.Features, "__init__"),
    "screening": (distances.Features, "apply_screen"),
    "learning summaries": (distances.LearnedDistance, "__init__"),
    "adjustment": (generations, "adjust"),
}
spent = Counter()


def watch(stage, owner, name):
    function = getattr(owner, name)

    def watched(*arguments, **options):
        seconds, result = timed(function, *arguments, clock=time.thread_time, **options)
        spent[stage] += seconds
        return result

    setattr(owner, name, watched)


def fit(seed):
    return abcfit.fit(DATA, MODEL, rng=seed, workers=1, progress=False)


if __name__ == "__main__":
    fit(0)  # imports and compilation
    for stage, place in STAGES.items():
        watch(stage, *place)
    total = sum(timed(fit, seed, clock=time.process_time)[0] for seed in (1, 2))
    for stage in STAGES:
        print(f"{stage}: {spent[stage] / total:.0%}")
    rest = total - spent.total()
    print(f"proposals, weights, the check and pyabc: {rest / total:.0%}")
