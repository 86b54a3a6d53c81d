import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abcfit.simulators.abs.choice import simulate_choices
from abcfit.simulators.design import ChoiceDesign

from ..support.reference.abs_choice import simulate_participant

PARAMETERS = {
    "discriminability": 1.0,
    "criterion": 0.0,
    "proposal_sd": 1.0,
    "threshold": 4,
    "n_samples": None,
    "rate": 20.0,
    "nondecision": 0.3,
    "nondecision_range": 0.1,
    "lapse": 0.0,
    "pace_sd": 0.0,
    "confidence_noise": 0.0,
}
SETTINGS = {
    "n_chains": 6,
    "carry_over": "offset",
    "adaptive_prior": True,
    "prior_count": 1.0,
    "deadline": np.inf,
}
MEASURES = ("response", "rt", "confidence", "samples")


def make_design(stimulus, session_length=10**9, condition=None):
    trials = np.arange(len(stimulus))
    condition = 0 * trials if condition is None else condition
    return ChoiceDesign(trials % session_length == 0, condition, stimulus, np.sign(stimulus))


def in_lanes(design, size, rng, **changes):
    values = PARAMETERS | SETTINGS | changes
    for name in PARAMETERS:
        if values[name] is not None:
            value = np.atleast_2d(values[name]).astype(float)
            values[name] = np.broadcast_to(value, (size, value.shape[1]))
    return simulate_choices(design, rng, **values)


def one_by_one(design, size, rng, **changes):
    values = PARAMETERS | SETTINGS | changes
    values["direct"] = values["proposal_sd"] is None
    values |= {name: np.inf if values[name] is None else float(values[name]) for name in PARAMETERS}
    arrays = design.stimulus, design.feedback, design.session_start
    runs = np.stack([simulate_participant(rng, *arrays, **values) for _ in range(size)], axis=1)
    return dict(zip(MEASURES, runs, strict=True))


SIMULATORS = pytest.mark.parametrize("simulator", [in_lanes, one_by_one])


def statistics(stimulus, responses):
    """A row for each run, by the plainest means."""
    rows = []
    for response, rt, confidence, samples in zip(*(responses[m] for m in MEASURES), strict=True):
        correct, error = response == np.sign(stimulus), response == -np.sign(stimulus)
        same = stimulus[1:] == stimulus[:-1]
        rows.append(
            {
                "accuracy": correct.mean(),
                "p_upper": np.mean(response > 0),
                "samples_correct": samples[correct].mean(),
                "samples_error": samples[error].mean(),
                **{f"rt_q{q}": np.nanpercentile(rt, q) for q in (10, 50, 90)},
                "confidence_correct": confidence[correct].mean(),
                "confidence_error": confidence[error].mean(),
                "accuracy_after_same_stimulus": correct[1:][same].mean(),
                "accuracy_after_other_stimulus": correct[1:][~same].mean(),
                "p_repeat_response": np.mean(response[1:] == response[:-1]),
                "missed": np.isnan(rt).mean(),
                "lag_1": pd.Series(np.log(rt)).autocorr(),
            }
        )
    return pd.DataFrame(rows)


@SIMULATORS
@pytest.mark.parametrize("case", range(1, 7))
def test_matches_the_authors_package(shared_data, simulator, case):
    reference = pd.read_csv(shared_data.parent / "reference" / "abs-choice.csv")
    reference = reference[reference["case"] == case].set_index("statistic")
    chosen = reference.iloc[0, 1:7].to_dict()
    chosen |= {
        "n_chains": int(chosen["n_chains"]),
        "adaptive_prior": bool(chosen["adaptive_prior"]),
    }
    rng, runs = np.random.default_rng(case), []
    for _ in range(40):  # a new stimulus sequence each time, as in the reference
        stimulus = rng.choice([-1.0, 1.0], 4100)
        responses = simulator(make_design(stimulus), 1, rng, carry_over="position", **chosen)
        runs.append(statistics(stimulus[100:], {m: v[:, 100:] for m, v in responses.items()}))
    ours = pd.concat(runs)[reference.index]
    z = (ours.mean() - reference["value"]) / np.hypot(ours.sem(), reference["se"])
    assert len(z) == 12
    assert z.abs().max() < 4, z


@SIMULATORS
@pytest.mark.parametrize("adaptive_prior", [False, True])
@pytest.mark.parametrize(("discriminability", "threshold"), [(0.4, 6), (1.0, 3), (2.0, 2)])
def test_direct_sampling_is_the_gamblers_ruin(
    simulator, adaptive_prior, discriminability, threshold
):
    responses = simulator(
        make_design(np.ones(2001)),
        50,
        np.random.default_rng(4),
        proposal_sd=None,
        discriminability=discriminability,
        threshold=threshold,
        adaptive_prior=adaptive_prior,
    )
    p, start = stats.norm.cdf(discriminability / 2), threshold + adaptive_prior
    odds = (1 - p) / p
    win = (1 - odds**start) / (1 - odds ** (2 * threshold))
    steps = (2 * threshold * win - start) / (2 * p - 1)
    for values, expected in [
        (responses["response"] > 0, win),
        (responses["samples"], steps),
        (responses["rt"], steps / 20 + 0.35),
    ]:
        values = values[:, 1:].astype(float).ravel()
        assert abs(values.mean() - expected) < 4 * stats.sem(values)


@pytest.mark.parametrize(
    "changes",
    [
        {"proposal_sd": 0.1, "threshold": 6},
        {"carry_over": "none", "proposal_sd": 0.3, "n_chains": 5},
        {"carry_over": "position", "criterion": -0.4, "n_chains": 2},
        {"adaptive_prior": False, "prior_count": 0.0},
        {"threshold": None, "n_samples": 5},
        {"lapse": 0.1, "pace_sd": 0.3, "confidence_noise": 1.0, "deadline": 1.2},
    ],
    ids=str,
)
def test_lanes_agree_with_the_specification(changes):
    rng = np.random.default_rng(5)
    design = make_design(rng.choice([-1.5, -0.5, 0, 0.5, 1.5], 600), session_length=25)
    fast, plain = (
        statistics(design.stimulus, simulator(design, 300, rng, **changes))
        for simulator in (in_lanes, one_by_one)
    )
    gap = (fast.mean() - plain.mean()).abs()
    assert (gap <= 4 * np.hypot(fast.sem(), plain.sem()) + 1e-6).all(), gap


def test_each_lane_and_condition_keeps_its_own_parameters():
    """With no doubt about the stimulus, a trial takes exactly `threshold` samples."""
    rng = np.random.default_rng(6)
    threshold, condition = rng.integers(2, 30, (300, 3)), rng.integers(3, size=200)
    design = make_design(rng.choice([-1.0, 1.0], 200), condition=condition)
    changes = {"discriminability": 50, "threshold": threshold, "adaptive_prior": False}
    responses = in_lanes(design, 300, rng, **changes)
    np.testing.assert_array_equal(responses["samples"], threshold[:, condition])
    assert (responses["response"] == design.stimulus).all()


def test_lanes_are_uncorrelated_although_they_share_swap_pairings():
    # A fixed number of samples keeps the lanes in step, which is the worst case.
    changes = {"threshold": None, "n_samples": 3, "proposal_sd": 0.3, "adaptive_prior": False}
    responses = in_lanes(make_design(np.zeros(20_000)), 256, np.random.default_rng(7), **changes)
    correlations = np.corrcoef(responses["response"])[np.triu_indices(256, 1)]
    assert abs(correlations.mean()) < 4 * stats.sem(correlations)


def test_a_trial_that_never_ends_fails_only_its_own_simulation():
    threshold = np.array([[3], [3000], [3]])
    changes = {"threshold": threshold, "discriminability": 0, "proposal_sd": None}
    rt = in_lanes(make_design(np.ones(5)), 3, np.random.default_rng(8), **changes)["rt"]
    np.testing.assert_array_equal(np.isnan(rt).mean(axis=1), [0, 1, 0])


@settings(max_examples=30)
@given(
    threshold=st.integers(2, 9),
    n_chains=st.integers(1, 7),
    size=st.integers(1, 40),
    trials=st.integers(1, 30),
    proposal_sd=st.floats(0.01, 10),
)
def test_counts_add_up(threshold, n_chains, size, trials, proposal_sd):
    rng = np.random.default_rng(9)
    design = make_design(rng.choice([-1.0, 0.0, 1.0], trials), session_length=7)
    changes = {"threshold": threshold, "n_chains": n_chains, "proposal_sd": proposal_sd}
    responses = in_lanes(design, size, rng, **changes)
    spare = responses["samples"] - (threshold - responses["response"] * design.previous_feedback)
    assert (spare >= 0).all()
    assert (spare % 2 == 0).all()
    counts = responses["samples"] + 2 + np.abs(design.previous_feedback)
    np.testing.assert_allclose(responses["confidence"], (counts + threshold) / 2 / counts, 1e-5)
    assert (responses["rt"] > 0.3).all()
