"""Joint fits of the ABS's choices and estimates: recovery, calibration, and common or separate.

`python benchmarks/joint.py [recovery | comparison | amortized]` runs one part. The first two use
the default method. The last is quicker for each person, and less precise.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from timing import timed

import abcfit
from abcfit.comparison.group import random_effects
from abcfit.comparison.ranking import STRONG_LOG_K

TRIALS, DATASETS, IN_A_STUDY, BY_DEFAULT = 1000, 1000, 20, 16
LOW, HIGH = 0.05, 5
CHOICES = abcfit.model("abs-choice").set(had_feedback=1)
ESTIMATES = abcfit.model("abs-estimate")
COMMON = abcfit.joint({"choices": CHOICES, "estimates": ESTIMATES}, "proposal_sd").prior(
    proposal_sd=f"loguniform({LOW}, {HIGH})"  # the default for choices
)
RIVALS = {"common": COMMON, "separate": COMMON.separate("proposal_sd")}
RUNNING = {"workers": 1, "progress": False}
cpu_seconds = partial(timed, clock=time.process_time)


LOG_FACTORS = {label: [] for label in RIVALS}
"""Of common over separate, by the true model."""


class Recording(abcfit.Amortized):
    """A recovery keeps only each data set's winner, and a group's verdict needs the evidence."""

    def evidence(self, problems, context):
        evidence = super().evidence(problems, context)
        truth = problems[0].trials.participant.partition(",")[0]
        LOG_FACTORS[truth].append(np.subtract(*evidence.log_bayes_factor))
        return evidence


def end_of_prior(values):
    """-1 in its lowest fifth, 1 in its highest, and otherwise 0."""
    rank = np.log(values / LOW) / np.log(HIGH / LOW)
    return 1 * (rank > 0.8) - 1 * (rank < 0.2)


def scores(estimates):
    """Over the data sets that could be fitted, for each parameter."""
    fitted = estimates.dropna(subset="estimate")
    covered = fitted["truth"].between(fitted["lower_90"], fitted["upper_90"])
    step = np.log(fitted.query("parameter == 'proposal_sd'")[["truth", "estimate"]])
    print(f"  proposal_sd, in logs: r = {step.corr().iloc[0, 1]:.3f} in {len(step)} data sets")
    coverage = covered.groupby(fitted["parameter"], sort=False).mean()
    print(f"  90% intervals cover {covered.mean():.1%}\n{coverage.round(3).to_string()}")


def clear_cases(result):
    """A case is clear if the choices' value lies in an outer fifth of the prior, and that of the
    estimates is either the same or in the other outer fifth. The truths alone decide that.
    """
    truths = result.estimates.pivot(index=["model", "dataset"], columns="parameter", values="truth")
    ends = end_of_prior(truths.filter(like="proposal_sd"))
    opposite = ends["choices.proposal_sd"] * ends["estimates.proposal_sd"] < 0
    return opposite | (ends["proposal_sd"] != 0)


def amortized():
    study = {"trials": TRIALS, "datasets": DATASETS, "method": Recording(), "rng": 1} | RUNNING
    seconds, alone = cpu_seconds(abcfit.recover, CHOICES, **study)
    print(f"Choices alone ({seconds:.0f} CPU-seconds)")
    scores(alone.estimates)

    seconds, both = cpu_seconds(abcfit.recover, RIVALS, **study)
    print(f"Choices and estimates ({seconds:.0f} CPU-seconds)")
    scores(both.estimates.query("model == 'common'"))
    cases = both.datasets.set_index(["model", "dataset"], drop=False)
    right = cases["model"] == cases["chosen_model"]  # a failure counts as wrong
    for name, own in {"All cases": right, "Clear cases": right[clear_cases(both)]}.items():
        by_truth = own.groupby(level="model").agg(["mean", "size"])
        print(f"{name}: {by_truth['mean'].mean():.1%} right\n{by_truth.round(3).to_string()}")
    for sign, (truth, factors) in zip((1, -1), LOG_FACTORS.items(), strict=True):
        for_truth = sign * np.array(factors)
        strong = for_truth[np.abs(for_truth) > STRONG_LOG_K]
        studies = for_truth[: len(factors) // IN_A_STUDY * IN_A_STUDY].reshape(-1, IN_A_STUDY)
        groups = [random_effects(np.column_stack([own, 0 * own])) for own in studies]
        chances = np.array([group.protected_exceedance[0] for group in groups])
        summed = studies.sum(axis=1)
        counts = {
            "strong leads of one person": len(strong),
            "of those, right": np.sum(strong > 0),
            f"studies of {IN_A_STUDY} people": len(studies),
            "led by the true model": np.sum(chances > 0.5),
            "clearly": np.sum(chances > 0.95),
            "clearly by its rival": np.sum(chances < 0.05),
            "right by the summed evidence": np.sum(summed > 0),
            "median summed log factor": np.median(summed).round(1),
        }
        print(f"If {truth}:", *(f"\n  {name}: {count}" for name, count in counts.items()))


def recovery():
    study = {"trials": TRIALS, "datasets": 100, "rng": 1} | RUNNING
    seconds, both = cpu_seconds(abcfit.recover, COMMON, **study)
    print(f"Choices and estimates, by the default method ({seconds:.0f} CPU-seconds)")
    scores(both.estimates)


def comparison():
    """Clear cases, half of each kind. The other parameters have their defaults."""
    ends = [(0.08, 0.08), (3.0, 3.0), (0.08, 3.0), (3.0, 0.08)]
    rows = []
    for seed in range(BY_DEFAULT):
        steps, data = dict(zip(COMMON.parts, ends[seed % 4], strict=True)), {}
        for task, model in COMMON.parts.items():
            table = abcfit.simulate(model.set(proposal_sd=steps[task]), trials=TRIALS, rng=seed)
            data[task] = abcfit.read(
                table.drop(columns="confidence" if task == "choices" else "rt")
            )
        seconds, result = cpu_seconds(abcfit.compare, data, RIVALS, rng=seed, **RUNNING)
        [verdict] = result.run["verdicts"]
        own = result.estimates.set_index("parameter").loc["proposal_sd"]
        log_factor = np.subtract(*verdict["log_evidence"])
        found = {key: verdict[key] for key in ("best", "clear")} | {"log_factor": log_factor}
        rows.append(steps | found | dict(own[["estimate", "lower", "upper"]]) | {"cpu": seconds})
        print(rows[-1], flush=True)
    print(pd.DataFrame(rows).round(2).to_string())


if __name__ == "__main__":
    for part in (recovery, comparison, amortized):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
