"""The exponent, adaptation and repetition, in every two-choice simulator and likelihood."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import abcfit
from abcfit.simulators.abs.choice import simulate_choices
from abcfit.simulators.choice.ddm import simulate_ddm
from abcfit.simulators.choice.lba import simulate_lba
from abcfit.simulators.choice.signal import perceived
from abcfit.simulators.choice.sprt import simulate_sprt
from abcfit.tasks.choice.decision import design_of
from abcfit.tasks.study import Study

KERNELS = {"abs-choice": simulate_choices, "ddm": simulate_ddm}
KERNELS |= {"lba": simulate_lba, "sprt": simulate_sprt}
MODELS = pytest.mark.parametrize("name", KERNELS)
GRADED = [-4, -2, -1, 0, 1, 2, 4]
TERMS = {"exponent": 0.6, "adaptation": 0.2, "repetition": 0.5}


def design(levels, trials=300):
    """In sessions of 100 trials."""
    stimulus = np.random.default_rng(1).permutation(np.resize(levels, trials)).astype(float)
    return pd.DataFrame({"stimulus": stimulus, "session": np.arange(trials) // 100})


def bound(model, table, answered=True, **columns):
    data = abcfit.read(table, **columns)
    return Study.of(data, model, answered).problem(data.participants[0])


def answered(model, table):
    simulated = abcfit.simulate(model, design=abcfit.read(table), rng=1)
    return simulated.drop(columns="confidence")


def defaults(problem, rows=1):
    return np.tile([one.parameter.default_value(problem.trials) for one in problem.free], (rows, 1))


def by_hand(table, exponent, adaptation, repetition=0):
    """The equation in the docs."""
    s = table["stimulus"]
    middle = np.median(sorted(set(s.abs()) - {0}))
    felt = np.sign(s) * middle * (s.abs() / middle) ** exponent
    signal = felt - adaptation * felt.groupby(table["session"]).shift().fillna(0)
    if repetition:
        signal += repetition * table["response"].groupby(table["session"]).shift().fillna(0)
    return signal.to_numpy()


@MODELS
@pytest.mark.parametrize(("exponent", "adaptation"), [(1, 0), (0.6, 0), (1.7, 0.3)])
def test_a_simulator_is_the_plain_one_on_the_signal(name, exponent, adaptation):
    """So with the terms off, it is the published model."""
    table, model = design(GRADED), abcfit.model(name)
    problem = bound(model.set(exponent=exponent, adaptation=adaptation), table, False)
    found = problem.simulate(defaults(problem), np.random.default_rng(1))

    arguments = problem.arguments(defaults(problem))
    for term in (*TERMS, "slips", "boundary", "withheld"):
        del arguments[term]
    plain = replace(design_of(problem.trials), stimulus=by_hand(table, exponent, adaptation))
    expected = KERNELS[name](plain, np.random.default_rng(1), **arguments)
    np.testing.assert_array_equal(found["response"], expected["response"])
    np.testing.assert_allclose(found["rt"], expected["rt"], rtol=0 if exponent == 1 else 1e-4)


def ruin(signal):
    """The chance that independent votes reach a lead of +3 before one of -3."""
    return special.expit(3 * special.logit(stats.norm.cdf(signal / 2)))


@pytest.mark.parametrize(
    ("name", "values", "law"),
    [
        (
            "abs-choice:direct",
            {"discriminability": 1, "threshold": 3, "adaptive_prior": False},
            ruin,
        ),
        ("ddm", {"drift": 1, "drift_sd": 0, "start_range": 0}, lambda x: special.expit(1.5 * x)),
    ],
)
@pytest.mark.parametrize("repetition", [0.4, -0.4])
def test_the_last_response_shifts_the_signal(name, values, law, repetition):
    table = design([-1, 1], 200).assign(session=np.arange(200) // 4)
    problem = bound(abcfit.model(name).set(repetition=repetition, **values), table, False)
    response = problem.simulate(defaults(problem, 400), np.random.default_rng(1))["response"]
    last = np.where(problem.trials.session_start, 0, np.roll(response, 1, axis=1))
    signal = table["stimulus"].to_numpy() + repetition * last
    assert len(np.unique(signal)) == 6
    for level in np.unique(signal):
        upper = response[signal == level] > 0
        assert upper.mean() == pytest.approx(law(level), abs=4 * stats.sem(upper))


@pytest.mark.parametrize("name", ["ddm", "lba", "sprt"])
def test_a_slight_repetition_leaves_the_pace_the_lapses_and_the_timeouts_as_they_were(name):
    model = abcfit.model(name).set(pace_sd=0.3, lapse=0.1, deadline=1.5)
    table, found = answered(model, design([-1, 1])), []
    for seed, repetition in enumerate((0, 1e-6)):
        problem = bound(model.set(repetition=repetition), table)
        found.append(problem.statistics(defaults(problem, 400), np.random.default_rng(seed)))
    assert np.nanmax(np.abs(stats.ttest_ind(*found, nan_policy="omit").statistic)) < 4.5


@pytest.mark.parametrize("name", ["ddm", "lba"])
@pytest.mark.parametrize(
    "levels", [GRADED, np.arange(-16, 17) / 4, np.linspace(-4, 4, 300)], ids=len
)
@pytest.mark.parametrize("adaptation", [0, 0.2])
def test_a_likelihood_is_the_plain_one_on_the_signal(name, levels, adaptation):
    model = abcfit.model(name).set(drift=1, lapse=0.02, pace_sd=0.1, deadline=1.5, boundary=0)
    terms = TERMS | {"adaptation": adaptation}
    table = answered(model.set(**terms), design(levels))
    problem = bound(model.set(**terms), table).for_likelihood()
    found = problem.log_likelihood(defaults(problem, 2))

    # With the signal as each trial's own drift, nothing is interpolated.
    plain = bound(model, table).for_likelihood()
    arguments = plain.arguments(defaults(plain))
    arguments["drift"] = by_hand(table, **terms)[None]
    flat = {**plain.trials.design, "stimulus": np.ones(len(table))}
    trials = replace(plain.trials, design=flat, condition=np.arange(len(table)))
    expected = plain.likelihood(trials, arguments)
    assert np.abs(found - expected).mean() < 0.002


@pytest.mark.parametrize("withheld", ["none", "lower"])
def test_the_likelihood_and_the_simulator_agree_on_what_follows_no_response(withheld):
    """A likelihood ratio's mean is 1 only under the law that the likelihood describes."""
    model = abcfit.model("ddm").set(deadline=0.7, withheld=withheld, lapse=0.05, pace_sd=0)
    table = answered(model.set(repetition=0.8), design([-1, 1], 10_000))
    problem = bound(model.set(start_range=0.2), table).for_likelihood()
    values, place = defaults(problem, 2), [one.name for one in problem.free].index("repetition")
    values[:, place] = 0.8, 0.4
    true, other = problem.log_likelihood(values)
    after_none = np.roll(table["rt"].isna(), 1)
    for ratio in np.exp(other - true)[after_none], np.exp(other - true)[~after_none]:
        assert len(ratio) > 1000
        assert ratio.mean() == pytest.approx(1, abs=4 * stats.sem(ratio) + 1e-4)


@MODELS
@pytest.mark.parametrize(
    ("term", "statistic", "direction"),
    [
        ("exponent", "accuracy [strength 1]", 1),
        ("adaptation", "accuracy, same side after a correct response", -1),
        ("repetition", "share of repeated responses", 1),
    ],
)
def test_a_statistic_responds(name, term, statistic, direction):
    model, found = abcfit.model(name), []
    table = answered(model, design(GRADED))
    for own in model, model.set(**{term: TERMS[term]}):
        problem = bound(own, table)
        column = [one.name for one in problem.summary.statistics].index(statistic)
        found.append(problem.statistics(defaults(problem, 64), np.random.default_rng(1))[:, column])
    assert direction * stats.ttest_ind(found[1], found[0]).statistic > 4


def test_a_term_is_free_only_where_the_design_can_tell_it():
    def free(model, table, **columns):
        names = {one.name for one in bound(model, table, **columns).free}
        return names & {*TERMS, "start_range"}

    ddm = abcfit.model("ddm")
    graded, long = answered(ddm, design(GRADED)), answered(ddm, design([-1, 1], 1500))
    assert free(ddm, graded) == {"exponent", "repetition"}
    assert free(ddm, long) == {"repetition", "start_range"}
    by_level = graded.assign(level=graded["stimulus"].abs())
    assert free(ddm.vary(drift="level"), by_level) == {"repetition"}
    no_sides = pd.DataFrame(
        {"hit": graded["response"] * graded["stimulus"] > 0, "rt": graded["rt"]}
    )
    assert free(ddm, no_sides, accuracy="hit") == set()


def test_an_extreme_exponent_keeps_the_signal_finite():
    stimulus = np.array([-8, -0.1, 0, 1, 8], np.float32)
    with np.errstate(over="raise"):
        signal = perceived(stimulus, stimulus, 1.0, np.float32([[300]]), np.zeros(1))
    assert np.isfinite(signal).all() and signal[0, 3] == 1 and signal[0, 0] < -1e6


@MODELS
@pytest.mark.parametrize("repetition", [0, 1e-6])
def test_slips_reverse_their_share_of_answers(name, repetition):
    table, shares = design([-2, 2]), []
    for seed, slips in enumerate((0, 0.2)):
        problem = bound(abcfit.model(name).set(slips=slips, repetition=repetition), table, False)
        answers = problem.simulate(defaults(problem, 100), np.random.default_rng(seed))["response"]
        shares.append(np.mean(answers * table["stimulus"].to_numpy() > 0, axis=1))
    assert abs(stats.ttest_ind(0.2 + 0.6 * shares[0], shares[1], equal_var=False).statistic) < 4


@pytest.mark.parametrize("name", ["ddm", "lba"])
def test_the_likelihood_of_slips_mixes_those_of_the_two_answers(name):
    model = abcfit.model(name).set(repetition=0, pace_sd=0, lapse=0.02)
    problem = bound(model, answered(model, design([-1, 1]))).for_likelihood()
    trials, arguments = problem.trials, problem.arguments(defaults(problem))
    mirrored = trials.responses | {"response": -trials.responses["response"]}
    meant, other = (
        np.exp(problem.likelihood(one, arguments))
        for one in (trials, replace(trials, responses=mirrored))
    )
    found = problem.likelihood(trials, arguments | {"slips": np.array([[0.2]])})
    np.testing.assert_allclose(np.exp(found), 0.8 * meant + 0.2 * other, rtol=1e-3)


@pytest.mark.parametrize("name", ["adaptation", "repetition"])
def test_a_term_of_the_last_side_is_refused_where_the_data_hold_only_accuracy(name):
    model = abcfit.model("ddm")
    trials = abcfit.simulate(model, trials=100, rng=1)
    data = abcfit.read(trials[["rt"]].assign(accuracy=trials["response"] == trials["stimulus"]))
    for changed in model.set(**{name: 0.2}), model.prior(**{name: "normal(0, 1)"}):
        with pytest.raises(abcfit.UsageError, match=f"{name} has no meaning"):
            abcfit.fit(data, changed)
    assert Study.of(data, model.set(**{name: 0})).problem(data.participants[0]).fixed[name] == 0
