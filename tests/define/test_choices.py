"""A user's likelihood of choices and RTs gets the task's lapses, pace and deadlines."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

import abcfit
from abcfit.tasks.study import Study

QUIET = {"rng": 1, "workers": 1, "progress": False}
PRIORS = {
    "drift": "uniform(0, 6)",
    "urgency": "uniform(0, 6)",
    "threshold": "loguniform(0.1, 3)",
    "nondecision": "uniform(0, 0.8)",
}
TRUTH = {"drift": 2, "urgency": 2.5, "threshold": 0.6, "nondecision": 0.3}
NUISANCE = {"lapse": 0.04, "pace_sd": 0.15}
PLAIN = {"nondecision_range": 0, "exponent": 1, "repetition": 0}
LBA = abcfit.model("lba").set(start=0.5, start_range=0.8, **PLAIN).prior(**PRIORS)


def arriving(time, rate, gap):
    """Brown and Heathcote's Eqs. 1 and 2, for rates above 0."""
    near, far = gap / time - rate, (gap + 0.8) / time - rate
    bells = (np.exp(-(near**2) / 2) - np.exp(-(far**2) / 2)) / np.sqrt(2 * np.pi)
    density = (rate * (ndtr(far) - ndtr(near)) + bells) / 0.8
    by_then = 1 + time * (near * ndtr(near) - far * ndtr(far) + bells) / 0.8
    return density / ndtr(rate), by_then / ndtr(rate)


def ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision):
    time, lead = rt - nondecision, response * drift * stimulus / 2
    time = np.where(time > 0, time, np.nan)
    winner = arriving(time, urgency + lead, threshold)[0]
    return np.log(np.maximum(winner * (1 - arriving(time, urgency - lead, threshold)[1]), 1e-300))


def ballistic(stimulus, drift, urgency, threshold, nondecision, rng):
    means = urgency + np.array([[-0.5], [0.5]]) * drift * stimulus
    rates = means - stats.norm.ppf(ndtr(means) * rng.random(means.shape))
    lower, upper = (threshold + 0.8 * rng.random(means.shape)) / rates
    return np.where(upper < lower, 1, -1), nondecision + np.minimum(lower, upper)


def own(density=ballistic_density, simulate=ballistic, **parameters):
    options = {"parameters": PRIORS | parameters, "log_likelihood": density}
    return abcfit.define_model(returns=["response", "rt"], **options)(simulate)


COPY = own()


def problem_of(table, model):
    data = abcfit.read(table)
    return Study.of(data, model).problem(data.participants[0]).for_likelihood()


def scores(table, model):
    return problem_of(table, model).log_likelihood(np.empty((1, 0)))[0]


@pytest.fixture(scope="module")
def table():
    table = abcfit.simulate(COPY.set(**TRUTH, **NUISANCE, deadline=1.1), trials=800, rng=1)
    assert table["rt"].isna().sum() > 20
    return table.assign(block=np.where(table.index // 10 % 2, "a", "b"))


@pytest.mark.parametrize("pace_sd", [0, 0.15])
@pytest.mark.parametrize("kind", ["timeouts", "deleted", "no deadline", "varied", "continuous"])
def test_a_copy_of_the_lba_gives_every_trial_the_same_density(table, kind, pace_sd):
    values = TRUTH | NUISANCE | {"pace_sd": pace_sd, "deadline": 1.1}
    models = [LBA.set(**values), COPY.set(**values)]
    if kind == "deleted":
        table = table.dropna(subset="rt")
    elif kind == "no deadline":
        models = [model.set(deadline="none") for model in models]
    elif kind == "varied":
        models = [one.vary(threshold="block").set(**{"threshold[a]": 0.4}) for one in models]
    elif kind == "continuous":
        table = table.assign(stimulus=table["stimulus"] * np.linspace(0.5, 1.5, len(table)))
    errors = np.abs(np.subtract(*(scores(table, model) for model in models)))
    # At a steady pace, nothing smooths the density's steep start, where few trials lie.
    assert errors.max() < (0.02 if pace_sd else 0.1) and errors.mean() < 0.003


def test_it_recovers_its_parameters_and_ties_with_the_lba(table):
    models = [LBA.set(deadline=1.1), COPY.set(deadline=1.1)]
    result = abcfit.compare(abcfit.read(table), models, **QUIET)
    assert result.run["settings"]["method"]["name"] == "mle"
    found = result.comparison.pivot(index="criterion", columns="model", values="value")
    np.testing.assert_allclose(*found.loc[["log_likelihood", "bic"]].T.to_numpy(), atol=0.2)
    assert "small_lead" in [finding["code"] for finding in result.run["verdicts"][0]["findings"]]
    best = result.estimates.query("model == 'ballistic'").set_index("parameter")["estimate"]
    at_best, at_truth = (scores(table, models[1].set(**one)) for one in (best, TRUTH | NUISANCE))
    assert 0 < 2 * (at_best.sum() - at_truth.sum()) < stats.chi2.isf(0.001, len(best))


def test_a_withheld_answer_has_the_chance_that_the_simulator_gives_it():
    model = COPY.set(**TRUTH, lapse=0.1, pace_sd=0, deadline=1.1, withheld="lower")
    problem = problem_of(abcfit.simulate(model, trials=300, rng=1), model)
    silent = np.isnan(problem.trials.responses["rt"])
    chance = np.exp(problem.log_likelihood(np.empty((1, 0)))[0, silent]).mean()
    simulated = problem.simulate(np.empty((200, 0)), np.random.default_rng(1))["rt"][:, silent]
    assert chance == pytest.approx(np.isnan(simulated).mean(), abs=2 / np.sqrt(simulated.size))


def test_without_lapses_and_pace_it_is_the_function_itself():
    model = COPY.set(**TRUTH, lapse=0, pace_sd=0, deadline="none")
    table = abcfit.simulate(model, trials=100, rng=1)
    trials = problem_of(table, model).trials
    expected = ballistic_density(**trials.responses, stimulus=trials.design["stimulus"], **TRUTH)
    np.testing.assert_array_equal(scores(table, model), expected)


def sticky(response, rt, stimulus, drift, urgency, threshold, nondecision):
    stimulus = stimulus + 0.01 * np.append(0, np.nan_to_num(response[:-1]))
    return ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)


def tiring(response, rt, stimulus, drift, urgency, threshold, nondecision):
    drift = drift * 0.999 ** np.arange(len(rt))
    return ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)


def guarded(response, rt, stimulus, drift, urgency, threshold, nondecision):
    logs = ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)
    return logs - (np.inf if np.nanmin(rt) < nondecision else 0)


def without_its_constant(response, rt, stimulus, drift, urgency, threshold, nondecision):
    return 1 + ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)


@pytest.mark.parametrize("density", [sticky, tiring, guarded, without_its_constant])
def test_what_cannot_be_tabulated_gets_lapses_alone(table, density):
    model = own(density).set(**TRUTH, deadline="none")
    problem = problem_of(table, model)
    assert [free.name for free in problem.free] == ["lapse"]
    (response, rt), scored = problem.trials.responses.values(), problem.trials.scored
    decided = np.nan_to_num(
        np.exp(density(response, rt, problem.trials.design["stimulus"], **TRUTH))
    )
    found = np.exp(problem.log_likelihood(np.array([[0.1]]))[0])
    np.testing.assert_allclose(found, 0.9 * decided[scored] + 0.1 / 2 / 2.98, rtol=0.01)
    with pytest.raises(abcfit.FitError, match="drifting pace"):
        scores(table, model.set(**NUISANCE))
    with pytest.raises(abcfit.FitError, match="take `deadline`"):
        scores(table, model.set(lapse=0.1, deadline=1.1))


def test_the_probe_tries_the_priors_that_the_user_gave(table):
    def density(response, rt, stimulus, drift, urgency, threshold, nondecision, carry):
        stimulus = stimulus + carry * np.roll(stimulus, 1)
        return ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)

    def simulate(stimulus, drift, urgency, threshold, nondecision, carry, rng):
        stimulus = stimulus + carry * np.roll(stimulus, 1)
        return ballistic(stimulus, drift, urgency, threshold, nondecision, rng)

    model = own(density, simulate, carry=0)
    assert "pace_sd" not in problem_of(table, model).fixed
    assert problem_of(table, model.prior(carry="uniform(0, 1)")).fixed["pace_sd"] == 0


def test_other_columns_tell_trials_apart_and_an_own_lapse_wins(table):
    def density(response, rt, stimulus, block, drift, urgency, threshold, nondecision, lapse):
        threshold = threshold - lapse * (block == "a")
        return ballistic_density(response, rt, stimulus, drift, urgency, threshold, nondecision)

    def simulate(stimulus, block, drift, urgency, threshold, nondecision, lapse, rng):
        threshold = threshold - lapse * (block == "a")
        return ballistic(stimulus, drift, urgency, threshold, nondecision, rng)

    values = TRUTH | {"pace_sd": 0.15, "deadline": 1.1, "lapse": 0}
    built_in = LBA.vary(threshold="block").set(**values, **{"threshold[a]": 0.4})
    table = table[~(table["rt"] < 0.4)]  # without lapses, these are all but impossible
    found = scores(table, own(density, simulate, lapse=0).set(**values | {"lapse": 0.2}))
    np.testing.assert_allclose(found, scores(table, built_in), atol=0.02)
