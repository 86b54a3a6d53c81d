"""How often a comparison calls a model clearly ahead, in simulated cohorts of two-armed bandits.

The learner's and the recaller's choices look alike; the repeater's do not. The learner has a
narrow prior for half of the cohorts and a wide one for the rest. Both cover every true value.
"""

import numba
import numpy as np
import pandas as pd

import abcfit

PEOPLE, TRIALS = 12, 100
WIDTHS = ("uniform(0, 2)", "uniform(0, 10)")
METHOD = abcfit.Amortized(simulations=16_384)
RETURNS = ["choice", "reward"]


@numba.njit
def pay(arm, rng):
    return 1.0 if rng.random() < 0.3 + 0.4 * arm else -1.0


@numba.njit
def learner(n_trials, rate, sharpness, rng):
    """The delta rule, with a softmax."""
    values, choices, rewards = np.zeros(2), np.zeros(n_trials), np.zeros(n_trials)
    for trial in range(n_trials):
        arm = int(rng.logistic() < sharpness * (values[1] - values[0]))
        choices[trial], rewards[trial] = arm, pay(arm, rng)
        values[arm] += rate * (rewards[trial] - values[arm])
    return choices, rewards


@numba.njit
def recaller(n_trials, storing, guessing, rng):
    """Keeps three rewards of each arm, and takes the arm whose three are better."""
    kept, choices, rewards = np.zeros((2, 3)), np.zeros(n_trials), np.zeros(n_trials)
    for trial in range(n_trials):
        gap = kept[1].sum() - kept[0].sum()
        arm = int(rng.random() < 0.5) if gap == 0 or rng.random() < guessing else int(gap > 0)
        choices[trial], rewards[trial] = arm, pay(arm, rng)
        if rng.random() < storing:
            kept[arm, int(3 * rng.random())] = rewards[trial]
    return choices, rewards


@numba.njit
def repeater(n_trials, staying, rng):
    """Ignores the rewards."""
    arm, choices, rewards = int(rng.random() < 0.5), np.zeros(n_trials), np.zeros(n_trials)
    for trial in range(n_trials):
        arm = arm if rng.random() < staying else 1 - arm
        choices[trial], rewards[trial] = arm, pay(arm, rng)
    return choices, rewards


# The range from which people's true values are drawn, for each parameter.
TRUTHS = {
    learner: [(0.2, 0.7), (0.6, 1.6)],
    recaller: [(0.4, 0.9), (0.3, 0.7)],
    repeater: [(0.75, 0.9)],
}


def model(simulator, **priors):
    return abcfit.define_model(returns=RETURNS, parameters=priors)(simulator)


def cohort(simulator, rng):
    people = []
    for person in range(PEOPLE):
        values = [rng.uniform(*limits) for limits in TRUTHS[simulator]]
        columns = dict(zip(RETURNS, simulator(TRIALS, *values, rng), strict=True))
        people.append(pd.DataFrame(columns).assign(participant=person, simulated=True))
    return abcfit.read(pd.concat(people, ignore_index=True))


def outcome(data, models, truth):
    result = abcfit.compare(data, models, METHOD, rng=1, workers=1, progress=False)
    group, *people = result.run["verdicts"]
    rows = result.comparison.query("participant == '(all)' and model == @truth")
    summed = rows.set_index("criterion").loc[["held_out", "abc_log_bayes_factor"]]
    held_out, factor = -summed["value"] > np.fmax(3, 2 * summed["spread"])
    doubts = {finding["code"] for finding in group["findings"]}
    return {
        "cohorts": 1,
        "right, clear": group["clear"] and group["best"] == truth,
        "wrong, clear": group["clear"] and group["best"] != truth,
        "wrong, clear but for confusion": group["best"] != truth and doubts <= {"confused"},
        "right leader": group["best"] == truth,
        "wrong in the summed held-out score": held_out,
        "wrong in the summed Bayes factor": factor,
        "people wrong, clear": sum(one["clear"] and one["best"] != truth for one in people),
        **{f"doubt: {code}": 1 for code in sorted(doubts)},
    }


def main():
    rng = np.random.default_rng(1)
    for simulator, rival, cohorts in [
        (repeater, model(repeater, staying="uniform(0, 1)"), 1),
        (recaller, model(recaller, storing="uniform(0, 1)", guessing="uniform(0, 1)"), 10),
    ]:
        for width in WIDTHS:
            models = [model(learner, rate="uniform(0, 1)", sharpness=width), rival]
            for truth in (learner, simulator):
                rows = [outcome(cohort(truth, rng), models, truth.__name__) for _ in range(cohorts)]
                counts = pd.DataFrame(rows).sum().astype(int).to_dict()
                print(f"learner {width} or {rival.name}; {truth.__name__} is true: {counts}")


if __name__ == "__main__":
    main()
