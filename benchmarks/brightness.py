"""The first release's documented fit of rr98, then and now: CPU time, and movement between seeds.

Today's defaults fit more terms and widen their priors, so the release's own model is fitted too.
Usage: brightness.py [PARTICIPANT,... [SEEDS]]
"""

import sys

import numpy as np
from releases import THIS, first_release, printed_by

FIT = """
import sys, time, abcfit
varied = ["threshold", "rate", "nondecision", "discriminability"]
model = abcfit.model("abs-choice").set(boundary=16, adaptive_prior=False)
model, study = model.vary(**dict.fromkeys(varied, "instruction")), abcfit.read("rr98")
if sys.argv[3] == "True":
    model = model.set(exponent=1, repetition=0, nondecision_range=0.1).prior(
        threshold="logintegers(2, 20)", rate="loguniform(4, 300)", proposal_sd="loguniform(0.05, 5)"
    )
data = abcfit.read(study.original[study.frame["participant"] == sys.argv[1]], **study.roles)
abcfit.simulate(model, design=data, rng=1)  # compilation
start = time.process_time()
fit = abcfit.fit(data, model, rng=int(sys.argv[2]), workers=1, progress=False)
main = fit.estimates[fit.estimates["parameter"].str.startswith((*varied, "proposal_sd"))]
print(time.process_time() - start, *main["estimate"], *(main["upper"] - main["lower"]) / 3.92)
"""


def measure(tree, participant, seeds, as_first=False):
    runs = np.array([printed_by(tree, FIT, participant, 1 + n, as_first) for n in range(seeds)])
    line, (estimates, sds) = f"{runs[:, 0].mean():.0f} CPU-seconds", np.hsplit(runs[:, 1:], 2)
    if seeds == 1:
        return line
    moved = estimates.std(axis=0, ddof=1) / np.maximum(sds.mean(axis=0), 1e-9)
    return f"{line}; seeds differ by {moved.mean():.2f} posterior SDs, at most {moved.max():.2f}"


def main(participants="jf,kr,nh", seeds="2"):
    with first_release() as released:
        for participant in participants.split(","):
            for name, tree, as_first in [
                ("now", THIS, False),
                ("now, with the first release's model", THIS, True),
                ("first release", released, False),
            ]:
                line = measure(tree, participant, int(seeds), as_first)
                print(f"{participant}, {name}: {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
