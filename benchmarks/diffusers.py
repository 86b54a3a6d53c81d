"""Simulated people for the benchmarks of the DDM's likelihood. Each has a biased start."""

import abcfit

DDM = abcfit.model("ddm")
MAIN = ["drift", "threshold", "start", "drift_sd", "nondecision"]
RUNNING = {"workers": 1, "progress": False}
TRUTHS = [
    (1.5, 1.5, 0.62, 0.8, 0.30),
    (2.5, 1.0, 0.40, 1.2, 0.25),
    (1.0, 2.0, 0.35, 0.5, 0.40),
    (2.0, 1.3, 0.68, 1.0, 0.35),
    (0.8, 1.1, 0.58, 0.6, 0.28),
]


def people(trials=1000):
    """Tables of choices and RTs, with 2% lapses and a drifting pace."""
    for seed, truth in enumerate(TRUTHS):
        model = DDM.set(**dict(zip(MAIN, truth, strict=True)), lapse=0.02, pace_sd=0.1)
        yield abcfit.simulate(model, trials=trials, rng=seed).drop(columns="confidence")
