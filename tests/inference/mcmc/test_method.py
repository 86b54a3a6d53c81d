"""MCMC against grids and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import abcfit
from abcfit.inference.diagnostics.convergence import Convergence
from abcfit.tasks.study import Study

RUNNING = {"rng": 1, "workers": 1, "progress": False}
DRAWS = 1500


def assert_matches_a_grid(data, model, axes):
    """`axes` hold even quantiles of each prior, so that a cell's mass is its likelihood."""
    result = abcfit.fit(data, model, abcfit.MCMC(DRAWS), **RUNNING)
    problem = Study.of(data, model).problem(data.participants[0]).for_likelihood()
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    mass = special.softmax(problem.log_likelihood(grid).sum(axis=1))
    for free, axis, values in zip(problem.free, axes, grid.T, strict=True):
        edges = (axis[1:] + axis[:-1]) / 2
        exact = np.array([mass[values < edge].sum() for edge in edges])
        drawn = (result.draws[free.name].to_numpy()[:, None] < edges).mean(axis=0)
        assert np.abs(drawn - exact).max() < 4 * 0.5 / np.sqrt(DRAWS)
    return result


def middles(low, high, count=80):
    return low + (high - low) * (np.arange(count) + 0.5) / count


@pytest.mark.parametrize(
    ("name", "fixed"),
    [("ddm", {"drift_sd": 0.8}), ("lba", {"urgency": 2, "start_range": 0.8})],
)
def test_a_choice_models_posterior_matches_a_grid(name, fixed):
    fixed = fixed | {"start": 0.5, "nondecision": 0.3, "lapse": 0.03, "pace_sd": 0.15}
    model = abcfit.model(name).set(**fixed, nondecision_range=0.1, repetition=0)
    data = abcfit.read(abcfit.simulate(model, trials=60, rng=1).drop(columns="confidence"))
    model = model.prior(drift="uniform(0, 5)", threshold="uniform(0.3, 2.5)")
    result = assert_matches_a_grid(data, model, [middles(0, 5), middles(0.3, 2.5)])
    [fit] = result.run["fits"]
    assert fit["r_hat"] <= 1.01
    assert "converged" in [finding["code"] for finding in fit["findings"]]


def binomial(y, size, chance):
    return stats.binom.logpmf(y, size, chance)


@abcfit.define_model(
    returns="y",
    parameters={"size": "integers(1, 30)", "chance": "uniform(0, 1)"},
    log_likelihood=binomial,
    batched=True,
)
def counts(size, chance, n_simulations, n_trials, rng):
    return rng.binomial(size, chance, (n_simulations, n_trials))


def test_an_integer_on_a_curved_ridge_matches_a_grid():
    data = abcfit.read(abcfit.simulate(counts.set(size=10, chance=0.5), trials=25, rng=1))
    result = assert_matches_a_grid(data, counts, [np.arange(1.0, 31), middles(0, 1, 300)])
    assert (result.draws["size"] % 1 == 0).all()


def squared(y, root, sd):
    return stats.norm.logpdf(y, root**2, sd)


@abcfit.define_model(
    returns="y",
    parameters={"root": "uniform(-3, 3)", "sd": 1.0},
    log_likelihood=squared,
    batched=True,
)
def two_peaks(root, sd, n_simulations, n_trials, rng):
    return rng.normal(root**2, sd, (n_simulations, n_trials))


def test_both_of_two_separate_peaks_are_found():
    data = abcfit.read(abcfit.simulate(two_peaks.set(root=2), trials=50, rng=1))
    assert_matches_a_grid(data, two_peaks, [middles(-3, 3, 600)])


def shifted(y, mean):
    return stats.norm.logpdf(y, mean)


@abcfit.define_model(
    returns="y", parameters={"mean": "normal(0, 1)"}, log_likelihood=shifted, batched=True
)
def normal(mean, n_simulations, n_trials, rng):
    return rng.normal(mean, 1, (n_simulations, n_trials))


def test_the_bayes_factor_matches_its_closed_form():
    y = np.random.default_rng(1).normal(1, 1, 40)
    models = {sd: normal.prior(mean=f"normal(0, {sd})") for sd in (1, 50)}
    table = abcfit.compare(
        abcfit.read(pd.DataFrame({"y": y})), models, "mcmc", **RUNNING
    ).comparison
    [row] = table[table["criterion"].str.endswith("log_bayes_factor")].query("model == '50'").index
    exact = [stats.norm.logpdf(y.mean(), 0, np.sqrt(sd**2 + 1 / 40)) for sd in models]
    assert 0 < table.loc[row, "spread"] < 0.05
    assert table.loc[row, "value"] == pytest.approx(
        exact[1] - exact[0], abs=4 * table.loc[row, "spread"]
    )


@pytest.mark.parametrize(("shift", "code", "trust"), [(0, "converged", 0), (1, "not_converged", 2)])
def test_a_chain_that_stands_apart_is_named(shift, code, trust):
    draws = np.random.default_rng(1).standard_normal((4, 500, 2))
    draws[0, :, 1] += shift
    [finding] = Convergence.of(draws).findings(["a", "b"], 400)
    assert (finding.code, finding.severity, finding.subject) == (code, trust, "b" if shift else "")
