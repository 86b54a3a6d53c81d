"""Fit each real data set with its documented model and the default settings, and survey the fits.

The files are in the folder that ABCFIT_DATA names. A fit that is already saved is not made again.

    python benchmarks/real_data.py --out fits khaw2017 zhu2020_e1 --people 10
"""

import argparse
import json
import os
import time
from collections import Counter
from pathlib import Path

import abcfit
from abcfit.core.model import split_name

ABS = abcfit.model("abs-choice")
BY_INSTRUCTION = ("threshold", "rate", "nondecision", "discriminability", "criterion", "slips")
ANCHORS = {"participant": "Pt", "response": "Decision", "rt": "Dec_RT"}
ANCHORS |= {"labels": {"higher": "upper"}}
# For each: the model, and for a file that abcfit does not know by name, how to read it.
DATA = {
    "cavanagh2011": (abcfit.model("ddm").vary(drift="stim").set(start=0.5), None),
    "forstmann": (ABS.vary(threshold="condition"), None),
    "hellmann2023": (ABS, {"intensity": "SOA", "confidence": "disc_rating"}),
    "khaw2017": (abcfit.model("log-odds").set(hazard=0.005), None),
    "rr98": (
        ABS.set(boundary=16, adaptive_prior=False)
        .prior(slips="uniform(0, 0.2)")
        .vary(**dict.fromkeys(BY_INSTRUCTION, "instruction")),
        None,
    ),
    "spicer2022_e1": (abcfit.model("abs-anchor"), ANCHORS | {"stimulus": "DotCount"}),
    "spicer2022_e2": (abcfit.model("abs-anchor"), ANCHORS | {"stimulus": "Answer"}),
    "zhu2020_e1": (abcfit.model("abs-judgment"), None),
    "zhu2022_time": (abcfit.model("abs-estimate"), None),
}
POOLED = {"spicer2022_e2"}  # 20 trials each are too few to fit anyone alone


def read(name, people):
    """With `people`, so many participants, evenly spaced among all."""
    options = DATA[name][1]
    source = name if options is None else Path(os.environ["ABCFIT_DATA"], f"{name}.csv.gz")
    data = abcfit.read(source, **options or {})
    everyone = list(data.participants)
    count = min(people or len(everyone), len(everyone))
    return data.select([everyone[i * len(everyone) // count] for i in range(count)])


def fitted(name, arguments):
    """The result, and the CPU-seconds that it took."""
    folder = arguments.out / "-".join(filter(None, [name, arguments.method]))
    timing = folder.with_suffix(".json")
    if not timing.exists():
        data, start = read(name, arguments.people), time.process_time()
        options = {"rng": 1, "workers": arguments.workers, "progress": False, "out": folder}
        abcfit.fit(data, DATA[name][0], arguments.method, hierarchical=name in POOLED, **options)
        timing.write_text(json.dumps(time.process_time() - start))
    return abcfit.load(folder), json.loads(timing.read_text())


def tally(names, most=None):
    """`names` has a set for each person."""
    counts = Counter(name for own in names for name in sorted(own)).most_common(most)
    which = ", ".join(f"{name} {count}" for name, count in counts)
    return f"{sum(map(bool, names))}" + (f" ({which})" if which else "")


def subjects(fits, code):
    found = ([one["subject"] for one in fit["findings"] if one["code"] == code] for fit in fits)
    return [{split_name(subject)[0] for subject in own} for own in found]


def survey(name, result, seconds):
    fits, checks = result.run["fits"], result.checks
    trust = Counter(fit["trust"] for fit in fits)
    nuisance = {one.name for one in DATA[name][0].parameters if one.nuisance}
    piled = subjects(fits, "prior_edge")
    missed = [set(own["statistic"][own["flagged"]]) for _, own in checks.groupby("participant")]
    print(f"{name}: {len(fits)} people fitted by {result.run['method']['title']}", end=", ")
    print(f"{len(result.run['failures'])} not; {seconds / len(fits):.1f} CPU-seconds a person")
    print(f"  good / caution / poor: {trust['good']} / {trust['caution']} / {trust['poor']}")
    print(f"  a main parameter piled: {tally([own - nuisance for own in piled])}")
    print(f"  a nuisance piled: {tally([own & nuisance for own in piled])}")
    print(f"  widened: {tally(subjects(fits, 'widened'))}")
    print(f"  a statistic missed: {tally(missed, 5)}")
    if name == "rr98":
        rows = checks[checks["measure"] == "accuracy"]
        gaps = (rows["predicted"] - rows["observed"]).abs().groupby(rows["participant"]).max()
        print(f"  largest gap in accuracy: {gaps.round(3).to_dict()}")
    if name == "zhu2022_time":
        for lag in 1, 16:
            rows = checks[checks["statistic"].str.endswith(f"lag-{lag} autocorrelation")]
            observed, predicted = rows[["observed", "predicted"]].median()
            print(
                f"  median autocorrelation at lag {lag}: {observed:.2f}, predicted {predicted:.2f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(DATA)}")
    parser.add_argument("--out", type=Path, required=True, help="where to save each fit's folder")
    parser.add_argument("--people", type=int, help="how many of each data set; by default all")
    parser.add_argument("--method", help="in place of each model's default")
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(DATA):
        parser.error(f"unknown data: {', '.join(sorted(unknown))}")
    for name in arguments.names or DATA:
        survey(name, *fitted(name, arguments))
        print(flush=True)
