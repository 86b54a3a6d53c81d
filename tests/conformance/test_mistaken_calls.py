"""What a script can pass to a verb by mistake."""

import pytest

import abcfit

from ..support.forecasters import DELTA, LOG_ODDS, cohort


@pytest.fixture(scope="module")
def data():
    return cohort(DELTA, [{}], sessions=4, trials=30)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: abcfit.fit(data.original, DELTA), "DataFrame is not a trial table"),
        (lambda data: abcfit.compare("study.csv", [DELTA, LOG_ODDS]), "abcfit.read"),
        (lambda data: abcfit.recover(DELTA, design=data.original), "abcfit.read"),
        (lambda data: abcfit.simulate(DELTA, design=data.original), "abcfit.read"),
        (lambda data: abcfit.summarise(data.original, DELTA), "abcfit.read"),
        (lambda data: abcfit.fit(data, "ddm"), "str is not a model"),
        (lambda data: abcfit.compare(data, [DELTA, "ptn"]), "not a model"),
        (lambda data: abcfit.recover(cohort, trials=10), "function is not a model"),
        (lambda data: abcfit.simulate("ddm", trials=10), "not a model"),
        (lambda data: abcfit.summarise(data, "ddm"), "not a model"),
        (lambda data: abcfit.compare(data, DELTA), "at least two"),
        (lambda data: abcfit.fit(data, DELTA, "nuts"), "not a method"),
        (lambda data: abcfit.compare(data, [DELTA, LOG_ODDS], abcfit.MLE), "not a method"),
    ],
)
def test_the_wrong_kind_of_argument_is_explained(data, call, message):
    with pytest.raises(abcfit.UsageError, match=message):
        call(data)


def test_a_parameter_that_is_fixed_by_default_cannot_quietly_vary(data):
    @abcfit.define_model(returns="estimate", parameters={"mean": "normal(0, 1)", "sd": 1})
    def model(mean, sd, n_trials, rng):
        return rng.normal(mean, sd, n_trials)

    with pytest.raises(abcfit.UsageError, match="does not fit sd here"):
        abcfit.compare(data, [model, model.vary(sd="session")])


@pytest.mark.parametrize(
    ("keyword", "remedy"),
    [
        ("seed", "rng="),
        ("participants", r"data\.select"),
        ("priors", r"model\.prior"),
        ("where", r"abcfit\.read\(\.\.\., where="),
        ("particles", r"method=abcfit\.ABC\(particles="),
        ("worker", "mean workers"),
        ("xyz", "It takes .*rng"),
    ],
)
@pytest.mark.parametrize("verb", ["fit", "compare", "recover", "differences"])
def test_a_wrong_keyword_gets_its_remedy(verb, keyword, remedy):
    with pytest.raises(TypeError, match=rf"{verb}\(\) takes no '{keyword}'.*{remedy}"):
        getattr(abcfit, verb)(**{keyword: 1})


@pytest.mark.parametrize("verb", ["simulate", "demo", "replicate"])
def test_every_seeded_verb_names_rng(verb):
    with pytest.raises(TypeError, match="rng="):
        getattr(abcfit, verb)(seed=1)


@pytest.mark.parametrize("keyword", ["participant", "participants"])
def test_reading_does_not_select_participants(data, keyword):
    with pytest.raises(abcfit.DataError, match=r"data\.select"):
        abcfit.read(data.original, **{keyword: ["p0"]})
    assert abcfit.read(data.original).select(["p0"]).participants == ("p0",)
