import numpy as np
import pytest
from scipy import stats

from abcfit.simulators.abs.anchor import AnchorDesign, simulate_anchoring
from abcfit.summaries.anchoring import pull, trough

from ..support.reference.abs_anchor import simulate_participant

SAMPLING = {"target_sd": 4.0, "bias": 0.0, "gain": 1.0, "sd_growth": 0.0, "response_sd": 0.0}
SAMPLING |= {"outliers": 0.0, "proposal_sd": 0.8, "threshold": 3, "n_samples": None}
RESPONDING = {"rate": 20, "nondecision": 0.3, "nondecision_range": 0, "lapse": 0, "pace_sd": 0}
RESPONDING |= {"pauses": 0}
SETTINGS = {"adaptive_prior": True, "n_chains": 6, "readout": "last", "deadline": np.inf}
FIXED_N = {"threshold": None, "n_samples": 5}


def make_design(magnitude, boundary, asked=True):
    magnitude, boundary, asked = np.broadcast_arrays(magnitude, boundary, asked)
    trials, signed = np.arange(len(magnitude)), magnitude - boundary
    return AnchorDesign(trials == 0, 0 * trials, signed, np.sign(signed), boundary, asked)


def in_lanes(design, size, rng, **changes):
    values = SAMPLING | RESPONDING | SETTINGS | changes
    for name in SAMPLING | RESPONDING:
        values[name] = None if values[name] is None else np.full((size, 1), float(values[name]))
    return simulate_anchoring(design, rng, **values)


def one_by_one(design, size, rng, **changes):
    given = SAMPLING | SETTINGS | changes
    values = {name: np.inf if given[name] is None else float(given[name]) for name in SAMPLING}
    values |= {"direct": given["proposal_sd"] is None, "use_mean": given["readout"] == "mean"}
    arrays = design.magnitude, design.boundary, design.previous_feedback * given["adaptive_prior"]
    runs = [simulate_participant(rng, *arrays, n_chains=6, **values) for _ in range(size)]
    return dict(zip(("response", "estimate", "samples"), np.stack(runs, axis=1), strict=True))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"readout": "mean", "proposal_sd": 5, "adaptive_prior": False},
        {"proposal_sd": None, "readout": "mean"},
        FIXED_N,
        {"bias": -3, "gain": 0.8, "sd_growth": 0.7, "response_sd": 2, "outliers": 0.1},
    ],
    ids=str,
)
def test_lanes_agree_with_the_specification(changes):
    rng = np.random.default_rng(1)
    cells = np.array([[24, 25.5], [28, 75.5], [78, 75.5], [40, 25.5]])
    cell = rng.integers(4, size=120)
    design = make_design(*cells[cell].T)
    runs = [simulator(design, 300, rng, **changes) for simulator in (in_lanes, one_by_one)]
    for index, (magnitude, _) in enumerate(cells):
        for measure in (
            lambda r: r["response"],
            lambda r: r["samples"],
            lambda r: r["estimate"],
            lambda r, truth=magnitude: np.abs(r["estimate"] - truth),
            lambda r: r["estimate"] * r["response"],
        ):
            fast, plain = (measure(r)[:, cell == index].mean(axis=1, dtype=float) for r in runs)
            error = np.hypot(stats.sem(fast), stats.sem(plain))
            assert abs(fast.mean() - plain.mean()) <= 4 * error


@pytest.mark.parametrize("readout", ["last", "mean"])
@pytest.mark.parametrize(
    ("changes", "anchors", "repels"),
    [
        ({}, True, True),
        ({"adaptive_prior": False}, True, True),
        ({"proposal_sd": None}, False, True),
        (FIXED_N, True, False),
    ],
    ids=["full", "no-prior", "direct", "fixed-n"],
)
def test_variants_lose_the_effects_that_the_paper_says(readout, changes, anchors, repels):
    rng = np.random.default_rng(2)
    magnitude = rng.integers(21, 31, 2000).astype(float)
    z = []
    for measure, boundary in [(pull, 75.5), (trough, 25.5)]:
        design = make_design(magnitude, boundary)
        chosen = {"threshold": 6, "readout": readout} | changes
        effect = measure(
            in_lanes(design, 100, rng, **chosen)["estimate"], magnitude, design.boundary
        )
        z.append(effect.mean() / stats.sem(effect))
    assert (z[0] > 4, z[1] > 4) == (anchors, repels), z


def test_a_chain_that_stays_at_the_anchor_favours_neither_answer():
    design = make_design(np.full(500, 50.0), 50.0)
    response = in_lanes(design, 100, np.random.default_rng(3), proposal_sd=10)["response"]
    assert abs(response.mean()) < 4 / np.sqrt(response.size)


def test_independent_samples_have_the_perceived_mean_and_sd():
    design = make_design(np.tile([20.0, 80.0], 100), 50.0)
    changes = {"bias": 2, "gain": 0.9, "sd_growth": 1, "target_sd": 10, "proposal_sd": None}
    estimate = in_lanes(design, 50, np.random.default_rng(4), **changes, **FIXED_N)["estimate"]
    for first, mean, sd in [(0, 25, 4), (1, 79, 16)]:
        assert stats.kstest(estimate[:, first::2].ravel(), "norm", (mean, sd)).pvalue > 1e-4


def test_estimates_are_missing_where_not_asked_or_timed_out():
    design = make_design(np.full(90, 26.0), 25.5, np.arange(90) % 3 == 0)
    responses = in_lanes(design, 20, np.random.default_rng(5), outliers=0.5, deadline=0.6)
    missed = np.isnan(responses["rt"])
    assert 0 < missed.mean() < 1
    np.testing.assert_array_equal(np.isnan(responses["estimate"]), missed | ~design.asked)


def test_pauses_add_a_lognormal_delay_and_change_no_answer():
    design = make_design(np.full(200, 30.0), 25.5)
    plain, paused = (in_lanes(design, 100, np.random.default_rng(7), pauses=p) for p in (0, 0.2))
    for role in ("response", "estimate", "samples"):
        assert np.array_equal(plain[role], paused[role])
    delays = (paused["rt"] - plain["rt"])[paused["rt"] != plain["rt"]]
    assert stats.binomtest(len(delays), plain["rt"].size, 0.2).pvalue > 1e-4
    assert stats.kstest(delays, stats.lognorm(1.5, scale=5).cdf).pvalue > 1e-4
    # With none, the time is that of the samples alone.
    excess = plain["rt"] - 0.3 - plain["samples"] / 20
    assert abs(excess.mean()) < 4 * stats.sem(excess, axis=None)


def test_a_pause_past_the_deadline_is_a_timeout():
    design = make_design(np.full(200, 30.0), 25.5)
    result = in_lanes(design, 50, np.random.default_rng(8), pauses=1, rate=1e6, deadline=5.3)
    late = np.isnan(result["rt"])
    assert np.array_equal(late, np.isnan(result["estimate"]))
    assert stats.binomtest(int(late.sum()), late.size, 0.5).pvalue > 1e-4
