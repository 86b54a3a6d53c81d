"""A user's model under `fit`, `compare` and `recover`, against exact answers."""

import threading

import numba
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit
from abcfit import UsageError, define_model
from abcfit.comparison.candidates import bind_all, labelled, method_for
from abcfit.define import processes

QUICK = abcfit.ABC(particles=500, max_simulations=12_000)
QUIET = {"rng": 1, "workers": 1, "progress": False}
Y = np.array([2.1, 0.9, 1.7, np.nan, 2.6, 1.2, 1.9, 0.4, 1.1, 2.2, 1.5, 0.8, 1.3])
DATA = abcfit.read(pd.DataFrame({"trial": range(len(Y)), "y": Y}))


def noisy(mean, n_trials, rng):
    return mean + rng.standard_normal(n_trials)


def density(y, mean):
    return -0.5 * (y - mean) ** 2 - 0.5 * np.log(2 * np.pi)


def gaussian(simulate=noisy, prior="normal(0, 1)", **options):
    return define_model(returns="y", parameters={"mean": prior}, **options)(simulate)


@pytest.mark.parametrize("summaries", [None, lambda y: {"mean": y.mean()}])
def test_a_fit_finds_the_exact_posterior(summaries):
    fit = abcfit.fit(DATA, gaussian(prior=stats.norm(0, 1), summaries=summaries), QUICK, **QUIET)
    mean, sd = np.nansum(Y) / 13, 13**-0.5
    draws, weights = fit.draws["mean"], fit.draws["weight"]
    error = np.sqrt(np.sum(weights**2))
    assert np.average(draws, weights=weights) == pytest.approx(mean, abs=4 * sd * error)
    assert np.cov(draws, aweights=weights) ** 0.5 == pytest.approx(sd, rel=4 * error / 2**0.5)


def test_one_impossible_held_out_trial_does_not_decide_a_comparison():
    def above(y, mean):
        return np.where(y >= mean, mean - y, -np.inf)

    shifted = gaussian(
        lambda mean, n_trials, rng: mean + rng.exponential(1, n_trials), log_likelihood=above
    )
    models = {"shifted": shifted, "normal": gaussian(log_likelihood=density)}
    with pytest.raises(abcfit.FitError, match="held-out trial impossible"):
        abcfit.compare(DATA, models, **QUIET)


def test_its_likelihood_gives_the_exact_maximum_and_ranks_models():
    model = gaussian(log_likelihood=density)
    fit = abcfit.fit(DATA, model, abcfit.MLE(bootstrap=0), **QUIET)
    assert fit.estimates["estimate"].item() == pytest.approx(np.nanmean(Y), abs=1e-2)
    exact = np.nansum(stats.norm.logpdf(Y, np.nanmean(Y)))
    assert fit.run["fits"][0]["log_likelihood"] == pytest.approx(exact, abs=1e-3)
    comparison = abcfit.compare(DATA, {"null": model.set(mean=0), "free": model}, **QUIET)
    assert comparison.run["verdicts"][0]["best"] == "free"


def test_recovery_finds_the_exact_correlation():
    model, method = gaussian(log_likelihood=density), abcfit.MLE(bootstrap=0)
    result = abcfit.recover(model, trials=4, datasets=20, method=method, **QUIET)
    found = np.arctanh(result.recovery["correlation"].item())
    assert found == pytest.approx(np.arctanh(0.8**0.5), abs=3 / 17**0.5)


def test_recovery_keeps_the_missed_trials_of_a_response_that_is_no_role():
    data = abcfit.read(pd.DataFrame({"trial": range(400), "y": [1, 2, 3, 4] + [None] * 396}))
    model, method = gaussian(log_likelihood=density), abcfit.MLE(bootstrap=0)
    result = abcfit.recover(model, design=data, datasets=20, method=method, **QUIET)
    assert result.recovery["rmse"].item() == pytest.approx(4**-0.5, rel=3 / 40**0.5)
    assert not result.run["warnings"]


def test_a_likelihood_neither_fits_nor_counts_what_it_does_not_take():
    @define_model(
        returns=["y", "time"],
        parameters={"mean": "normal(0, 1)", "pace": "uniform(1, 2)"},
        log_likelihood=lambda y, mean: density(np.nan_to_num(y), mean),
    )
    def timed(mean, pace, n_trials, rng):
        return noisy(mean, n_trials, rng), rng.exponential(pace, n_trials)

    data = abcfit.read(pd.DataFrame({"y": Y, "time": np.arange(len(Y))}))
    fit = abcfit.fit(data, timed, abcfit.MLE(bootstrap=0), **QUIET)
    assert fit.estimates["parameter"].tolist() == ["mean"]
    exact = np.nansum(stats.norm.logpdf(Y, np.nanmean(Y)))
    assert fit.run["fits"][0]["aic"] == pytest.approx(2 - 2 * exact, abs=1e-2)


def test_a_rivals_column_does_not_displace_a_default():
    plain = gaussian(lambda mean, n_trials, rng, trial=0: trial + noisy(mean, n_trials, rng))
    rival = gaussian(lambda mean, trial, rng: rng.normal(mean * trial))
    _, problems, _ = bind_all(DATA, labelled({"plain": plain, "rival": rival}), abcfit.ABC())
    simulated = problems["plain"]["1"].simulate(np.zeros((100, 1)), np.random.default_rng(0))
    assert np.nanmean(simulated["y"]) == pytest.approx(0, abs=4 / 1200**0.5)


def test_processes_and_global_generators_change_no_result(monkeypatch):
    def simulate(mean, n_trials):
        return np.random.normal(mean, 1, n_trials)  # noqa: NPY002

    model, method = gaussian(simulate), abcfit.ABC(particles=100, max_simulations=5120)
    sent, send = [], processes._in_a_process
    monkeypatch.setattr(processes, "_in_a_process", lambda calls: sent.append(1) or send(calls))
    processes._crowded.clear()
    alone = abcfit.fit(DATA, model, method, **QUIET)
    assert not sent
    processes._crowded.set()
    shared = abcfit.fit(DATA, model, method, **QUIET | {"workers": 2})
    processes._crowded.clear()
    assert sent
    pd.testing.assert_frame_equal(alone.draws, shared.draws, check_exact=True)


def test_an_error_in_a_process_comes_with_the_users_traceback(monkeypatch):
    def simulate(mean, n_trials, rng):
        return rng.normal([mean][int(mean > 2)], 1, n_trials)

    sent, send = [], processes._in_a_process
    monkeypatch.setattr(processes, "_in_a_process", lambda calls: sent.append(1) or send(calls))
    processes._crowded.set()
    with pytest.raises(IndexError) as caught:
        abcfit.fit(DATA, gaussian(simulate), QUICK, **QUIET)
    processes._crowded.clear()
    assert sent and "[mean][int(mean > 2)]" in str(caught.traceback[-1].statement)


def test_a_function_that_cannot_reach_a_process_is_explained():
    lock = threading.Lock()
    model = gaussian(lambda mean, n_trials, rng: lock and noisy(mean, n_trials, rng))
    processes._crowded.set()
    with pytest.raises(UsageError, match=r"cannot be sent.*workers=1"):
        abcfit.fit(DATA, model, QUICK, **QUIET)
    processes._crowded.clear()


def test_a_numba_function_releases_the_gil_and_follows_the_seed():
    @numba.njit
    def simulate(mean, n_trials, rng):
        y = np.empty(n_trials)
        for trial in range(n_trials):
            y[trial] = mean + rng.random() + np.random.random()  # noqa: NPY002
        return y

    model = gaussian(simulate)
    assert model.simulator.function.call.targetoptions["nogil"]
    first, again, other = (abcfit.simulate(model, trials=9, rng=seed)["y"] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_simulations_that_all_give_nan_end_the_fit():
    model = gaussian(lambda mean, n_trials: np.full(n_trials, np.nan))
    with pytest.raises(abcfit.FitError, match="simulations from the prior failed"):
        abcfit.fit(DATA, model, QUICK, **QUIET)


def chooser(returns=("response", "rt"), **options):
    @define_model(returns=returns, parameters={"drift": "uniform(0, 3)"}, **options)
    def race(stimulus, drift, rng):
        evidence = rng.normal(drift * stimulus)
        outputs = np.sign(evidence), 0.3 + rng.gamma(3, 0.15, len(stimulus)), np.abs(evidence)
        return outputs[: len(returns)]

    return race


def test_a_built_in_rival_gets_the_same_responses_and_statistics():
    rated = chooser(("response", "rt", "confidence"))
    data = abcfit.read(abcfit.simulate(rated, trials=200, rng=1))
    models = labelled([abcfit.model("ddm"), chooser(summaries=lambda rt: {"SD": rt.std()})])
    _, problems, _ = bind_all(data, models, abcfit.ABC())
    for [problem] in (own.values() for own in problems.values()):
        assert list(problem.trials.responses) == ["response", "rt"]
        assert problem.summary.statistics[-1].name == "SD"
        assert problem.observed[-1] == pytest.approx(data.frame["rt"].std(ddof=0))
    assert models["ddm"] == abcfit.model("ddm")


def test_what_cannot_be_compared_is_refused():
    rated = chooser(("response", "rt", "confidence"), summaries=lambda confidence: {})
    with pytest.raises(UsageError, match="only the order of ratings"):
        labelled([rated, abcfit.model("ddm")])

    one = gaussian(summaries=lambda y: {"centre": y.mean()}, name="one")
    other = gaussian(summaries=lambda y: {"centre": np.median(y)}, name="other")
    with pytest.raises(UsageError, match="called 'centre', but differ"):
        abcfit.compare(DATA, [one, other])

    with pytest.raises(UsageError, match="Two models are called noisy"):
        abcfit.compare(DATA, [gaussian(), gaussian(prior="normal(0, 2)")])

    models = {
        "times": chooser(log_likelihood=lambda rt, drift: -rt),
        "choices": chooser(log_likelihood=lambda response, drift: -response),
    }
    assert isinstance(method_for(models, None, ()), abcfit.ABC)
    with pytest.raises(UsageError, match="same responses"):
        method_for(models, abcfit.MLE(), ())


def test_a_file_with_no_roles_can_be_masked_and_a_varying_column_is_simulated_once():
    def shifted(block, mean, rng):
        return mean + block + rng.standard_normal(len(block))

    data = abcfit.read(pd.DataFrame({"block": [1, 1, 2, 2], "y": Y[:4]}), mask="y>2")
    assert data.masked.tolist() == [True, False, False, False]
    simulated = abcfit.simulate(gaussian(shifted).vary(mean="block"), design=data, rng=1)
    assert list(simulated).count("block") == 1
