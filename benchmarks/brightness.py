"""The documented fit of rr98 beside the first release's: CPU time, and movement between seeds.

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
data = abcfit.read(study.original[study.frame["participant"] == sys.argv[1]], **study.roles)
abcfit.simulate(model, design=data, rng=1)  # compilation
start = time.process_time()
fit = abcfit.fit(data, model, rng=int(sys.argv[2]), workers=1, progress=False)
main = fit.estimates[fit.estimates["parameter"].str.startswith((*varied, "proposal_sd"))]
print(time.process_time() - start, *main["estimate"], *(main["upper"] - main["lower"]) / 3.92)
"""


def measure(tree, participant, seeds):
    runs = np.array([printed_by(tree, FIT, participant, 1 + seed) for seed in range(seeds)])
    line, (estimates, sds) = f"{runs[:, 0].mean():.0f} CPU-seconds", np.hsplit(runs[:, 1:], 2)
    if seeds == 1:
        return line
    moved = estimates.std(axis=0, ddof=1) / np.maximum(sds.mean(axis=0), 1e-9)
    return f"{line}; seeds differ by {moved.mean():.2f} posterior SDs, at most {moved.max():.2f}"


def main(participants="jf,kr,nh", seeds="2"):
    with first_release() as released:
        for participant in participants.split(","):
            for name, tree in ("now", THIS), ("first release", released):
                print(f"{participant}, {name}:", measure(tree, participant, int(seeds)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
