"""The DDM and the SPRT against closed forms and their scalar specifications."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from abcfit.simulators.choice.ddm import simulate_ddm
from abcfit.simulators.choice.exit_times import exit_time, exit_time_table
from abcfit.simulators.choice.sprt import simulate_sprt
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.jit import kernel

from ..support.reference.rivals import ddm_decisions, sprt_decisions

NO_NUISANCE = dict.fromkeys(
    ["nondecision", "nondecision_range", "lapse", "pace_sd", "confidence_noise"], 0.0
)
DDM = {"drift": 1.0, "threshold": 1.5, "start": 0.5, "postdecision": 0.3}
DDM |= {"drift_bias": 0.0, "drift_sd": 0.0, "start_range": 0.0}
SPRT = {"discriminability": 0.3, "assumed_discriminability": 0.3, "criterion": 0.0}
SPRT |= {"threshold": 1.5, "rate": 50.0}
FOUR_SIGMA = 2 * stats.norm.sf(4)


def run(simulator, stimulus, values, condition=None, **options):
    """A value is a number, or an array of (simulations, conditions)."""
    trials = np.arange(len(stimulus))
    condition = 0 * trials if condition is None else condition
    design = ChoiceDesign(trials == 0, condition, stimulus, np.sign(stimulus))
    values = {name: np.atleast_2d(value) for name, value in (NO_NUISANCE | values).items()}
    size = max(map(len, values.values()))
    values = {name: np.broadcast_to(v, (size, v.shape[1])) for name, v in values.items()}
    return simulator(design, np.random.default_rng(1), deadline=np.inf, **values, **options)


def assert_mean(values, expected):
    error = values.std(dtype=float) / np.sqrt(values.size)
    assert values.mean(dtype=float) == pytest.approx(expected, abs=4 * error)


def upper_share(drift, threshold, start):
    return np.expm1(-2 * drift * threshold * start) / np.expm1(-2 * drift * threshold)


def lower_cdf(time, drift, threshold, start):
    """Feller's series for the chance of reaching the lower boundary by this time."""
    k = np.arange(1, 400)[:, None]
    decay = (drift**2 + (k * np.pi / threshold) ** 2) / 2
    later = (k * np.sin(k * np.pi * start) * np.exp(-decay * time) / decay).sum(axis=0)
    later *= np.pi / threshold**2 * np.exp(-drift * threshold * start)
    return 1 - upper_share(drift, threshold, start) - later


@pytest.mark.parametrize("pull", [0, 0.01, 0.3, 1, 2.5, 10, 100, 1e5])
def test_the_table_of_exit_times_has_the_known_laplace_transform(pull):
    table, scores = exit_time_table(), np.linspace(-6.6, 6.6, 4001, dtype=np.float32)
    times = np.array([_look_up(table, np.float32(pull), score) for score in scores])
    weights = special.softmax(-(scores.astype(float) ** 2) / 2)
    mean = np.tanh(pull) / pull if pull else 1
    assert weights @ times == pytest.approx(mean, rel=2e-4)
    for s in (0.5 / mean, 2 / mean):
        root = np.sqrt(pull**2 + 2 * s)
        expected = np.exp(np.logaddexp(pull, -pull) - np.logaddexp(root, -root))
        assert weights @ np.exp(-s * times) == pytest.approx(expected, rel=2e-4)


@kernel
def _look_up(table, pull, score):
    return exit_time(table, pull, score)


@pytest.mark.parametrize(
    ("drift", "threshold", "start"),
    [(1, 1.5, 0.5), (1e-4, 1, 0.3), (-2, 0.6, 0.62), (0.4, 4, 0.13), (5, 2, 0.05)],
)
def test_ddm_choices_and_times_have_their_closed_forms(drift, threshold, start):
    size = 400_000
    values = {"drift": drift, "threshold": threshold, "start": start}
    found = run(simulate_ddm, np.ones(size), DDM | values)
    share = upper_share(drift, threshold, start)
    assert_mean(found["response"] > 0, share)
    assert_mean(found["rt"], threshold * (share - start) / drift)
    for answer, mirrored in [(-1, (drift, threshold, start)), (1, (-drift, threshold, 1 - start))]:
        chosen = found["response"] == answer
        times = np.quantile(found["rt"][chosen], [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
        for time, expected in zip(times, lower_cdf(times, *mirrored), strict=True):
            assert_mean(chosen & (found["rt"] <= time), expected)


def test_ddm_variability_averages_the_closed_form_and_moves_errors():
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    starts = 0.4 + 0.8 * 0.4 * np.linspace(-0.999, 0.999, 1000)[:, None]
    expected = upper_share(1 + 1.2 * nodes, 1.5, starts).mean(axis=0) @ weights / weights.sum()
    both = {"drift_sd": 1.2, "start": 0.4, "start_range": 0.8}
    assert_mean(run(simulate_ddm, np.ones(400_000), DDM | both)["response"] > 0, expected)

    for source, direction in [("drift_sd", "greater"), ("start_range", "less")]:
        found = run(simulate_ddm, np.ones(50_000), DDM | {source: 0.9})
        errors, correct = (found["rt"][found["response"] == answer] for answer in (-1, 1))
        assert stats.ttest_ind(errors, correct, alternative=direction).pvalue < FOUR_SIGMA


def assert_same_law(stimulus, found, expected):
    """Time and confidence are signed by the choice, so that each test is of a joint law."""
    for rows in (stimulus < 0, stimulus > 0):
        for measure, plain in [("rt", expected[1]), ("confidence", expected[2])]:
            ours = (found["response"] * found[measure])[0].astype(float)
            pair = (np.round(signed[rows], 5) for signed in (ours, expected[0] * plain))
            assert stats.ks_2samp(*pair, method="asymp").pvalue > FOUR_SIGMA


def test_ddm_agrees_with_its_specification():
    stimulus = np.tile([-0.5, 1], 20_000)
    values = DDM | {"drift_bias": 0.3, "drift_sd": 1.2, "start": 0.4, "start_range": 0.7}
    expected = ddm_decisions(np.random.default_rng(2), stimulus, **values)
    assert_same_law(stimulus, run(simulate_ddm, stimulus, values), expected)


@pytest.mark.parametrize("overshoot", [False, True])
def test_sprt_agrees_with_its_specification(overshoot):
    stimulus = np.tile([-0.5, 1], 40_000)
    values = SPRT | {"discriminability": 0.5, "criterion": 0.05}
    expected = sprt_decisions(np.random.default_rng(2), stimulus, overshoot=overshoot, **values)
    assert_same_law(stimulus, run(simulate_sprt, stimulus, values, overshoot=overshoot), expected)


def test_sprt_obeys_walds_identities():
    stimulus = np.tile([-1.0, 1], 200_000)
    found = run(simulate_sprt, stimulus, SPRT, overshoot=True)
    outcome, confidence = found["response"] * stimulus, found["confidence"]
    assert_mean((outcome > 0) - confidence, 0)  # the posterior is calibrated
    assert_mean(outcome * special.logit(confidence) - found["samples"] * 0.3**2 / 2, 0)
    errors, correct = (found["rt"][outcome == kind] for kind in (-1, 1))
    assert stats.ttest_ind(errors, correct).pvalue > FOUR_SIGMA

    at_threshold = run(simulate_sprt, stimulus[:100], SPRT, overshoot=False)["confidence"]
    np.testing.assert_allclose(at_threshold, special.expit(1.5), rtol=1e-6)


def test_each_simulation_and_condition_gets_its_own_parameters():
    condition, thresholds = np.arange(40_000) % 2, np.array([[0.5, 2], [3, 1]])
    stimulus, values = np.zeros(len(condition)), {"threshold": thresholds}
    ddm = run(simulate_ddm, stimulus, DDM | values, condition)
    sprt = run(simulate_sprt, stimulus, SPRT | values, condition, overshoot=True)
    for (row, column), threshold in np.ndenumerate(thresholds):
        cell = row, condition == column
        assert_mean(ddm["rt"][cell], threshold**2 / 4)
        reached = special.logit(sprt["confidence"][cell])
        assert threshold - 1e-4 < reached.min() < threshold + 0.01
        assert_mean((reached / 0.3) ** 2 - sprt["samples"][cell], 0)


def test_an_endless_sprt_is_abandoned_and_spares_the_others():
    values = SPRT | {"threshold": np.array([[1.0], [1e9], [1.0]])}
    for measure in run(simulate_sprt, np.ones(5000), values, overshoot=False).values():
        assert np.isnan(measure[1]).all()
        assert np.isfinite(measure[[0, 2]]).all()


@settings(max_examples=40)
@given(
    st.floats(0, 1e4), st.floats(1e-3, 100), st.floats(0, 1), st.floats(0, 1), st.integers(1, 600)
)
def test_ddm_always_answers(drift, threshold, start, start_range, size):
    values = {"drift": drift, "threshold": threshold, "start": start, "start_range": start_range}
    found = run(simulate_ddm, np.linspace(-1, 1, size), DDM | values)
    assert (np.abs(found["response"]) == 1).all()
    assert (np.isfinite(found["rt"]) & (found["rt"] >= 0)).all()
    assert ((found["confidence"] >= 0) & (found["confidence"] <= 1)).all()
