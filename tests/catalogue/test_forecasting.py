import numpy as np
import pytest
from scipy import signal, special, stats

import abcfit
from abcfit.tasks.study import Study

# Table 3 of Khaw, Stevens and Woodford (2021): alpha, beta and sigma of each subject.
TABLE_3 = [
    (0.091, 1.059, 0.790),
    (-0.130, 0.407, 1.208),
    (0.044, 0.905, 0.443),
    (0.198, 1.124, 1.088),
    (0.159, 0.814, 0.548),
    (0.196, 1.203, 1.161),
    (0.050, 0.810, 0.576),
    (0.267, 1.823, 1.167),
    (0.018, 0.498, 0.517),
    (-0.059, 1.460, 0.930),
    (0.161, 1.186, 0.727),
]
LIMIT = special.logit(0.99)


@pytest.fixture(scope="module")
def khaw(shared_data):
    path = shared_data / "khaw2017.csv.gz"
    return abcfit.read(path, participant="subject", outcome="obs", estimate="phats")


def problems(data, model):
    study = Study.of(data, model)
    return [study.problem(participant) for participant in data.participants]


@pytest.mark.parametrize(("trials", "count"), [("all", 109_780), ("adjusted", 9_673)])
def test_the_papers_trials_and_timing(khaw, trials, count):
    everyone = [p.trials for p in problems(khaw, abcfit.model("log-odds").set(trials=trials))]
    assert sum(one.scored.sum() for one in everyone) == count
    assert {one.settings["timing"] for one in everyone} == {"before"}


@pytest.mark.parametrize(("grid", "tolerance"), [(101, 0.002), ("auto", 0.012)])
def test_least_squares_gives_table_3(khaw, grid, tolerance):
    model = abcfit.model("log-odds").set(grid=grid, hazard=0.005, persistence=0, responsiveness=0)
    for problem, published in zip(problems(khaw, model), TABLE_3, strict=True):
        arguments = problem.arguments(np.ones((1, len(problem.free))))
        x = model.log_likelihood.predictor(problem.trials, arguments)[0]
        y = model.log_likelihood.target(problem.trials)
        beta, alpha = np.polyfit(x, y, 1)
        sigma = np.std(y - alpha - beta * x)
        np.testing.assert_allclose([alpha, beta, sigma], published, atol=tolerance)


def test_a_fit_at_face_value_gives_table_3(khaw):
    model = abcfit.model("log-odds").set(hazard=0.005, clipping="face-value")
    fit = abcfit.fit(khaw, model, abcfit.MLE(bootstrap=0, check=False), rng=1, progress=False)
    np.testing.assert_allclose(fit.estimates["estimate"], np.ravel(TABLE_3), atol=0.012)


def test_hazard_is_fitted_unless_set():
    model = abcfit.model("quasi-bayes")
    (problem,) = problems(abcfit.read(abcfit.simulate(model, trials=100, rng=1)), model)
    assert [free.name for free in problem.free] == ["q", "sigma", "hazard", "persistence"]


@pytest.mark.parametrize(("timing", "hold"), [("before", 0.7), ("after", 0)])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("log-odds", {"alpha": 0.2, "beta[a]": 0.6, "beta[b]": 1.1, "hazard": 0.05}),
        ("quasi-bayes", {"q[a]": 0.5, "q[b]": 1.4, "hazard": 0.05}),
        ("delta-rule", {"learning_rate[a]": 0.03, "learning_rate[b]": 0.1}),
        ("ptn", {"window[a]": 5, "window[b]": 20, "flip": 0.15}),
    ],
)
def test_a_simulator_agrees_with_its_likelihood(name, values, timing, hold):
    """Away from the clip, the log-likelihood of simulated data is that of normal noise."""
    design = abcfit.datasets.ring_design(1000, 8, 0.05, np.random.default_rng(1))
    design = abcfit.read(design.assign(block=np.where(np.arange(8000) // 70 % 2, "a", "b")))
    varied = next(key for key in values if "[" in key).split("[")[0]
    model = abcfit.model(name).vary(**{varied: "block"})
    model = model.set(sigma=0.3, hold=hold, clipping="face-value", timing=timing, **values)
    model = model.set(persistence=0, responsiveness=0)
    (problem,) = problems(abcfit.read(abcfit.simulate(model, design=design, rng=2)), model)
    pointwise = model.log_likelihood(problem.trials, problem.arguments(np.empty((1, 0))))[0]
    squared = -2 * (pointwise + np.log(0.3 * np.sqrt(2 * np.pi)))
    assert stats.kstest(squared, stats.chi2(1).cdf).pvalue > 1e-3


def test_rows_of_parameters_are_independent():
    model = abcfit.model("quasi-bayes")
    (problem,) = problems(abcfit.read(abcfit.simulate(model, trials=100, rng=1)), model)
    values = np.array(
        [[2, 0.5, 0.01, 0], [1, 0.5, 0.01, 0.3], [2, 0.9, 0.01, 0.8], [2, 0.5, 0.1, 0]]
    )
    together = model.log_likelihood(problem.trials, problem.arguments(values))
    alone = [model.log_likelihood(problem.trials, problem.arguments(v[None]))[0] for v in values]
    np.testing.assert_allclose(together, alone)


def exact_posterior(table):
    """The mean and SD of log learning rate and log sigma. A clipped estimate is censored."""
    rates, sigmas = np.geomspace(0.06, 0.16, 150), np.geomspace(0.4, 0.62, 90)
    adjusted = (table.groupby("session")["estimate"].diff().abs() > 0).to_numpy()
    target = special.logit(table["estimate"].to_numpy(float))[adjusted]
    outcomes = table["outcome"].to_numpy().reshape(table["session"].nunique(), -1) - 0.5
    clipped, log_density = np.abs(target) > LIMIT, []
    for rate in rates:
        forecast = 0.5 + signal.lfilter([0, rate], [1, rate - 1], outcomes).ravel()[adjusted]
        mean = np.clip(special.logit(forecast), -LIMIT, LIMIT)
        inside = stats.norm.logpdf((target - mean)[~clipped, None], scale=sigmas)
        beyond = stats.norm.logsf(LIMIT, (np.sign(target) * mean)[clipped, None], sigmas)
        log_density.append(inside.sum(axis=0) + beyond.sum(axis=0))
    weights = special.softmax(np.array(log_density))
    return moments(np.log(rates), weights.sum(axis=1)), moments(np.log(sigmas), weights.sum(axis=0))


def moments(values, weights):
    mean = np.average(values, weights=weights)
    return mean, np.average((values - mean) ** 2, weights=weights) ** 0.5


@pytest.mark.parametrize(
    ("sessions", "hold"),
    [
        (1, 0),
        pytest.param(3, 0.7, marks=pytest.mark.slow),
        pytest.param(10, 0.9, marks=pytest.mark.slow),
    ],
)
def test_abc_agrees_with_the_exact_posterior_of_the_delta_rule(sessions, hold):
    model = abcfit.model("delta-rule").set(persistence=0, responsiveness=0)
    table = abcfit.simulate(model.set(sessions=sessions, hold=hold), trials=1000, rng=5)
    fit = abcfit.fit(abcfit.read(table), model, abcfit.ABC(), rng=6, workers=1, progress=False)
    for name, (mean, sd) in zip(["learning_rate", "sigma"], exact_posterior(table), strict=True):
        found_mean, found_sd = moments(np.log(fit.draws[name]), fit.draws["weight"])
        error, ratio = (found_mean - mean) / sd, found_sd / sd
        print(f"{name}: mean off by {error:+.2f} SD, SD × {ratio:.2f}")
        # With 300 effective draws, these are 4 Monte Carlo errors.
        assert abs(error) < 4 / 300**0.5
        assert abs(ratio - 1) < 4 / 600**0.5
