"""The DDM and the LBA through the verbs, by their likelihoods."""

import numpy as np
import pytest
from scipy import optimize

import abcfit
from abcfit.cli.given import build_models
from abcfit.inference.registry import method_for
from abcfit.tasks.study import Study

RUNNING = {"rng": 1, "workers": 1, "progress": False}
DDM, LBA = abcfit.model("ddm"), abcfit.model("lba")
POINT = abcfit.MLE(bootstrap=0, check=False)


def simulated(model, trials=600):
    return abcfit.simulate(model, trials=trials, rng=1).drop(columns="confidence")


def assert_covers(result, truth):
    for row in result.estimates.query("parameter in @truth").itertuples():
        # Twice a 95% interval's width is about 4 standard errors to each side.
        assert abs(row.estimate - truth[row.parameter]) < row.upper - row.lower, row.parameter


@pytest.mark.parametrize(
    ("models", "recorded", "name"),
    [
        ([DDM], ["rt"], "mcmc"),
        ([LBA], ["rt"], "mcmc"),
        ([DDM], ["rt", "confidence"], "abc"),
        ([DDM.share("start")], ["rt"], "mcmc"),
        ([DDM, LBA], ["rt"], "mle"),
        ([DDM, LBA], ["rt", "confidence"], "abc"),
        ([DDM, abcfit.model("abs-choice")], ["rt"], "abc"),
        ([abcfit.model("delta-rule")], ["estimate"], "mle"),
    ],
)
def test_the_default_method(models, recorded, name):
    assert method_for(models, None, recorded).name == name


@pytest.mark.parametrize("model", [DDM, LBA], ids=["ddm", "lba"])
def test_the_maximum_is_as_high_as_a_plain_search_from_the_truth_finds(model):
    truth = model.set(lapse=0.03, pace_sd=0.1)
    data = abcfit.read(simulated(truth, 300))
    problem = Study.of(data, model).problem(data.participants[0]).for_likelihood()
    found = optimize.minimize(
        lambda values: -problem.log_likelihood(values[None]).sum(),
        [truth.overrides.get(free.name, free.parameter.default) for free in problem.free],
        method="Nelder-Mead",
        bounds=[free.prior.support for free in problem.free],
    )
    [fit] = abcfit.fit(data, model, POINT, **RUNNING).run["fits"]
    assert fit["log_likelihood"] > -found.fun - 0.05


def test_bootstrap_intervals_are_as_wide_as_the_posteriors():
    model = DDM.set(drift_sd=0, lapse=0.02, pace_sd=0)
    data = abcfit.read(simulated(model, 1000))
    methods = (abcfit.MLE(300, "trials", check=False), abcfit.MCMC())
    tables = [abcfit.fit(data, model, method, **RUNNING).estimates for method in methods]
    ratios = np.divide(*(table["upper"] - table["lower"] for table in tables))
    # Each width has a Monte Carlo error of about 6%, and the two also differ by sample.
    assert ratios.between(0.7, 1.4).all()


@pytest.mark.parametrize("timeouts", ["kept", "deleted"])
def test_a_deadline_does_not_bias_the_fit(timeouts):
    truth = {"drift": 1, "threshold": 1.8, "start": 0.45, "nondecision": 0.3}
    model = DDM.set(drift_sd=0.5, deadline=1.1, lapse=0, pace_sd=0)
    table = simulated(model.set(**truth), 1500)
    assert table["rt"].isna().mean() > 0.2
    data = abcfit.read(table if timeouts == "kept" else table.dropna(subset="rt"))
    assert_covers(abcfit.fit(data, model, **RUNNING), truth)


@pytest.mark.parametrize("model", [DDM, LBA], ids=["ddm", "lba"])
@pytest.mark.parametrize("withheld", ["lower", "upper"])
def test_a_withheld_answer_has_the_chance_that_simulations_give_it(model, withheld):
    model = model.set(withheld=withheld, deadline=1.2, start=0.4, lapse=0.05, pace_sd=0)
    data = abcfit.read(simulated(model, 400))
    problem = Study.of(data, model).problem(data.participants[0]).for_likelihood()
    values = np.array([[free.parameter.default for free in problem.free]])
    silent = problem.trials.timed_out
    shares = np.isnan(problem.simulate(values.repeat(500, 0), np.random.default_rng(1))["rt"])
    assert silent.mean() > 0.3
    assert np.exp(problem.log_likelihood(values)[0, silent]).mean() == pytest.approx(
        shares[:, silent].mean(), abs=4 * 0.5 / np.sqrt(shares[:, silent].size)
    )


def test_each_level_of_a_parameter_gets_its_own_trials():
    design = simulated(DDM).assign(cue=np.resize(["a", "b", "b"], 600))[["stimulus", "cue"]]
    truth = {"threshold[a]": 1, "threshold[b]": 2, "nondecision[a]": 0.4, "nondecision[b]": 0.25}
    model = DDM.vary(threshold="cue", nondecision="cue").set(drift_sd=0.8)
    table = abcfit.simulate(model.set(**truth), design=abcfit.read(design), rng=1)
    assert_covers(
        abcfit.fit(abcfit.read(table.drop(columns="confidence")), model, **RUNNING), truth
    )


def test_ratings_that_the_likelihood_omits_are_named_and_not_checked():
    data = abcfit.read(abcfit.simulate(DDM, trials=200, rng=1))
    result = abcfit.fit(data, DDM, abcfit.MCMC(100), **RUNNING)
    assert any("does not cover confidence" in reason for reason in result.run["fits"][0]["reasons"])
    assert not result.checks["statistic"].str.contains("confidence").any()
    assert "postdecision" not in set(result.estimates["parameter"])


def test_one_model_of_a_comparison_can_vary_or_have_a_prior():
    given = {"set": {}, "prior": {}, "vary": {}, "regress": {}, "share": ()}
    models = build_models(["ddm vary=start:cue drift=uniform(0, 3) lapse=0", "ddm"], given)
    assert models == [DDM.vary(start="cue").prior(drift="uniform(0,3)").set(lapse=0), DDM]


def test_an_lba_that_can_start_at_its_boundary_is_within_the_default_priors():
    model, truth = LBA.set(start=0.5, lapse=0, pace_sd=0), {"threshold": 0.01, "nondecision": 0.3}
    data = abcfit.read(simulated(model.set(**truth)))
    result = abcfit.fit(data, model, abcfit.MCMC(100), **RUNNING)
    assert_covers(result, truth)
    assert "prior_edge" not in [finding["code"] for finding in result.run["fits"][0]["findings"]]
