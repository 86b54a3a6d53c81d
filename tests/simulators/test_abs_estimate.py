"""Estimates and intervals against samplr, the scalar specification and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from abcfit.simulators.abs.estimate import simulate_estimates
from abcfit.simulators.abs.fixed_samples import LAST, draw_samples
from abcfit.simulators.abs.interval import evaluate_intervals, produce_intervals
from abcfit.simulators.abs.magnitudes import MagnitudeDesign
from abcfit.simulators.targets import from_log_density, mixture

from ..support.reference.abs_estimate import sample_trials

BELIEF = {"target_sd": 1, "bias": 0, "gain": 1, "lapse": 0, "n_samples": 5, "proposal_sd": 0.5}
TIMING = {"rate": 20, "nondecision": 0.3, "nondecision_range": 0.1, "pace_sd": 0}
NOISE = {"trend": 0, "response_noise": 0, "motor_noise": 0, "lapse_sd": 10}


def make_design(stimulus, session_length=10**9, condition=None, **options):
    trials = np.arange(len(stimulus))
    condition = 0 * trials if condition is None else condition
    return MagnitudeDesign(trials % session_length == 0, condition, stimulus, **options)


def arguments(size, parameters, changes):
    values = {"n_chains": 6} | parameters | changes
    for name in parameters:
        if values[name] is not None:
            value = np.atleast_2d(values[name]).astype(float)
            values[name] = np.broadcast_to(value, (size, value.shape[1]))
    return values


def estimate(design, size, rng, **changes):
    values = arguments(size, BELIEF | TIMING | NOISE, changes)
    return simulate_estimates(design, rng, **values)


def produce(design, size, rng, level, **changes):
    values = arguments(size, BELIEF | {"error_ratio": 0, "lapse_sd": 10}, changes)
    intervals = produce_intervals(design, rng, np.full(len(design), level), **values)
    return intervals["lower"], intervals["upper"]


def evaluate(design, size, rng, lower, upper, **changes):
    values = arguments(size, BELIEF | {"error_ratio": 0, "probability_noise": 0}, changes)
    bounds = design.stimulus + lower, design.stimulus + upper
    return evaluate_intervals(design, rng, *bounds, **values)["estimate"]


def one_by_one(design, size, rng, carry_over="offset", n_chains=6, **changes):
    values = BELIEF | changes
    sampler = float(values["target_sd"]), float(values["proposal_sd"] or 0), values["n_samples"]
    rest = n_chains, carry_over, values["proposal_sd"] is None
    arrays = design.stimulus, design.session_start
    return np.array([sample_trials(rng, *arrays, *sampler, *rest) for _ in range(size)])


def z_score(runs, expected, se=0.0):
    """`runs` has a row for each independent run."""
    means = np.reshape(runs, (len(runs), -1)).mean(axis=1, dtype=float)
    return abs(means.mean() - expected) / np.hypot(stats.sem(means), se)


def z_between(one, other):
    return z_score(one, other.mean(), stats.sem(other.reshape(len(other), -1).mean(axis=1)))


@pytest.mark.parametrize("in_lanes", [True, False])
@pytest.mark.parametrize("case", [1, 2, 3])
def test_every_reference_row_is_matched(shared_data, case, in_lanes):
    rows = pd.read_csv(shared_data.parent / "reference" / "abs-estimate.csv").query("case == @case")
    given = rows.iloc[0]
    values = {
        "target_sd": given["target_sd"],
        "proposal_sd": given["proposal_sd"] / given["target_sd"],
        "n_chains": int(given["n_chains"]),
        "n_samples": int(given["n_samples"]),
        "carry_over": "position",
    }
    design, rng, burn_in = make_design(np.zeros(4500)), np.random.default_rng(case), 500
    if in_lanes:
        last = estimate(design, 128, rng, **values)["estimate"]
        lower, upper = produce(design, 128, rng, 0.8, **values)
    else:
        samples = one_by_one(design, 20, rng, **values)
        last, (lower, upper) = samples[..., -1], np.quantile(samples, [0.1, 0.9], axis=2)
    last, lower, upper = (series[:, burn_in:] for series in (last, lower, upper))
    found = {
        "estimate_rms_error": np.sqrt((last**2).mean(axis=1)),
        "mean_squared_step": np.diff(last) ** 2,
        "mean_squared_step_lag10": (last[:, 10:] - last[:, :-10]) ** 2,
        "mean_absolute_step": np.abs(np.diff(last)),
        "interval80_width": upper - lower,
        "interval80_covers_target_mean": (lower <= 0) & (upper >= 0),
    }
    assert set(rows["statistic"]) == set(found)
    for row in rows.itertuples():
        assert z_score(found[row.statistic], row.value, row.se) < 4, row.statistic


@pytest.mark.parametrize(
    "changes",
    [
        {"carry_over": "offset", "n_chains": 3},
        {"carry_over": "position", "target_sd": 2},
        {"carry_over": "none", "proposal_sd": 0.2},
        {"proposal_sd": None},
    ],
    ids=str,
)
def test_every_readout_follows_the_specification(changes):
    rng = np.random.default_rng(1)
    design = make_design(rng.uniform(10, 16, 200), session_length=10)
    samples = one_by_one(design, 100, rng, **changes) - design.stimulus[:, None]
    for readout, plain in [("last", samples[..., -1]), ("mean", samples.mean(axis=2))]:
        fast = estimate(design, 300, rng, readout=readout, **changes)["estimate"] - design.stimulus
        for measure in (np.square, lambda e: np.diff(e) ** 2, lambda e: e * design.stimulus):
            assert z_between(measure(fast), measure(plain)) < 4
    bounds = produce(design, 300, rng, 0.7, **changes)
    for fast, plain in zip(bounds, np.quantile(samples, [0.15, 0.85], axis=2), strict=True):
        assert z_between(fast - design.stimulus, plain) < 4
    fast, plain = evaluate(design, 300, rng, -0.5, 1, **changes), abs(samples - 0.25) <= 0.75
    assert z_between(fast**2, plain.mean(axis=2) ** 2) < 4


def test_each_simulation_and_condition_keeps_its_own_sample_size():
    rng, condition = np.random.default_rng(2), np.arange(400) % 2
    design = make_design(np.zeros(400), condition=condition)
    sizes = rng.choice([2, 5, 13], (300, 2))
    n, values = sizes[:, condition], {"n_samples": sizes, "proposal_sd": None}
    result = estimate(design, 300, rng, readout="mean", target_sd=[1, 3], **values)
    assert np.array_equal(result["samples"], n)
    assert z_score(result["estimate"] ** 2 * n / (1 + 8 * condition), 1) < 4
    assert z_score(result["rt"] - n / 20, 0.35) < 4
    assert z_score((result["rt"] - n / 20 - 0.35) ** 2 - n / 400, 0.01 / 12) < 4
    # The range of n independent draws holds one more with probability (n - 1) / (n + 1).
    lower, upper = produce(design, 300, rng, 1.0, error_ratio=1, **values)
    assert z_score(((lower < 0) & (upper > 0)) - (n - 1) / (n + 1), 0) < 4


def test_noise_and_lapses_add_their_variances():
    design, rng = make_design(np.zeros(500)), np.random.default_rng(3)
    for with_rt in (True, False):
        result = estimate(design, 200, rng, response_noise=0.5, lapse=0.02, with_rt=with_rt)
        assert z_score(result["estimate"] ** 2, 1 + 0.25 + 0.02 * 10**2) < 4


def test_each_condition_keeps_its_own_size_of_lapses():
    condition, rng = np.arange(400) % 2, np.random.default_rng(8)
    design = make_design(np.zeros(400), condition=condition)
    values = {"lapse": 0.2, "lapse_sd": [1, 5], "n_samples": 1, "proposal_sd": None}
    single = estimate(design, 100, rng, **values)["estimate"]
    for errors in (single, produce(design, 100, rng, 0.5, **values)[0]):
        assert z_score(errors[:, ::2] ** 2, 1 + 0.2) < 4
        assert z_score(errors[:, 1::2] ** 2, 1 + 0.2 * 25) < 4


def test_motor_noise_has_the_autocovariance_of_wing_and_kristofferson():
    design, rng = make_design(np.zeros(500)), np.random.default_rng(9)
    taps = estimate(design, 100, rng, motor_noise=0.7, proposal_sd=None)["estimate"]
    for lag, expected in enumerate([1 + 2 * 0.7**2, -(0.7**2), 0]):
        assert z_score(taps[:, lag:] * taps[:, : 500 - lag], expected) < 4


@pytest.mark.parametrize("log_scale", [False, True])
def test_a_trend_moves_the_centre_through_each_session(log_scale):
    design = make_design(np.full(14, 50.0), session_length=10, log_scale=log_scale)
    level, rising = (
        estimate(design, 3, np.random.default_rng(12), bias=30, target_sd=4, trend=trend)[
            "estimate"
        ]
        for trend in (0, 20)
    )
    moved = 80 * np.log(rising / level) if log_scale else rising - level
    assert moved == pytest.approx(np.tile([*range(-9, 10, 2), -7.5, -2.5, 2.5, 7.5], (3, 1)), 1e-3)


def test_with_the_added_terms_off_an_estimate_is_exactly_the_last_sample():
    design, one = make_design(np.zeros(50)), np.ones((20, 1))
    given = estimate(design, 20, np.random.default_rng(10), lapse_sd=3)["estimate"]
    sampler = {"n_samples": 5 * one, "proposal_sd": one / 2, "n_chains": 6}
    drawn = draw_samples(design, np.random.default_rng(10), 0 * given, one, LAST, **sampler)
    assert np.array_equal(given, drawn[1])


def test_each_simulation_keeps_its_own_number_of_chains():
    design, rng = make_design(np.zeros(200), session_length=50), np.random.default_rng(11)
    chains, step = rng.choice([1, 2, 5], (700, 1), p=[0.6, 0.2, 0.2]), {"proposal_sd": 0.1}
    sizes = rng.choice([2, 5], (700, 1))
    fast = estimate(design, 700, rng, n_chains=chains, n_samples=sizes, **step)["estimate"]
    for count in (1, 2, 5):
        plain = one_by_one(design, 100, rng, n_chains=count, **step)[..., -1]
        own = fast[(chains == count)[:, 0] & (sizes == 5)[:, 0]]
        assert z_between(np.abs(np.diff(own)), np.abs(np.diff(plain))) < 4


def test_the_log_scale_is_a_power_law_with_weber_noise():
    stimulus = np.tile([10.0, 100, 1000], 100)
    design, rng = make_design(stimulus, log_scale=True), np.random.default_rng(4)
    result = estimate(design, 200, rng, bias=-20, gain=0.7, target_sd=16)
    errors = np.log(result["estimate"] / (80 * (stimulus / 100) ** 0.7))
    for first in range(3):
        assert z_score(errors[:, first::3], 0) < 4
        assert z_score(errors[:, first::3] ** 2, 0.2**2) < 4


def test_evaluation_is_unbiased():
    judged = evaluate(make_design(np.zeros(500)), 100, np.random.default_rng(5), -0.5, 1.5)
    assert z_score(judged, stats.norm.cdf(1.5) - stats.norm.cdf(-0.5)) < 4


def assert_samples_from(target, cdf, points):
    rng = np.random.default_rng(6)
    restless, burn_in = make_design(rng.uniform(0, 1e-3, 600)), 300  # hot chains start too cold
    restarting = {"n_chains": 1, "carry_over": "none"}
    for changes in ({}, {"proposal_sd": None}, {"carry_over": "position"}, restarting):
        changes = {"proposal_sd": 1.5} | changes
        drawn = estimate(restless, 256, rng, target=target, target_sd=2, **changes)["estimate"]
        for point in points:
            assert z_score((drawn - restless.stimulus)[:, burn_in:] / 2 <= point, cdf(point)) < 4
    lower, upper = produce(restless, 256, rng, 1.0, target=target, proposal_sd=None, error_ratio=1)
    assert z_score((lower < restless.stimulus) & (restless.stimulus < upper), 4 / 6) < 4


def test_a_mixture_has_its_quantiles():
    means, sds, weights = np.array([-3, 0, 2]), np.array([0.5, 1, 0.3]), np.array([2, 3, 5])
    target = mixture(means, sds, weights)
    assert_samples_from(
        target, lambda x: stats.norm.cdf(x, means, sds) @ weights / 10, range(-4, 3)
    )


def exponential_density(x):
    return -x if x > 0 else -np.inf


def test_a_log_density_is_tabulated_to_its_quantiles():
    quantiles = from_log_density(exponential_density, -1, 30).quantiles
    shares = [0.01, 0.5, 0.99]
    assert np.quantile(quantiles, shares) == pytest.approx(stats.expon.ppf(shares), abs=2e-3)


@pytest.mark.slow
def test_a_log_density_with_an_edge_has_its_quantiles():
    target = from_log_density(exponential_density, -1, 30)
    assert_samples_from(target, stats.expon.cdf, (0.1, 0.5, 1, 3))


@pytest.mark.slow
def test_a_gaussian_target_moves_as_the_built_in_one():
    design, rng = make_design(np.zeros(500)), np.random.default_rng(7)
    plain = one_by_one(design, 200, rng, n_chains=5)[..., -1]
    fast = estimate(design, 500, rng, n_chains=5, target=mixture([0], [1]))["estimate"]
    assert z_between(np.diff(fast) ** 2, np.diff(plain) ** 2) < 4


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mixture([0, 1], [1]), "for each of its components"),
        (lambda: mixture([0, 1], [1, 0]), "above 0"),
        (lambda: from_log_density(exponential_density, 1, 0), "in order"),
        (lambda: from_log_density(exponential_density, -2, -1), "density is zero"),
        (lambda: from_log_density(lambda x: np.log(x), -1, 1), "NaN"),
    ],
)
def test_an_impossible_target_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
