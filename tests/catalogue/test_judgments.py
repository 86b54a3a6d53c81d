"""The judgment task and its models, from a table to statistics and a fit."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit
from abcfit.core.errors import FitError
from abcfit.datasets.designs import judgment_design
from abcfit.execution import runs
from abcfit.tasks.judgment.design import event_space, known_beliefs, questions_of
from abcfit.tasks.study import Study

SAMPLER = abcfit.model("bayesian-sampler")
DESIGN = judgment_design(120, np.random.default_rng(1))


def problem_of(table, model=SAMPLER):
    return Study.of(abcfit.read(table), model, "estimate" in table).problem("1")


def answered(design):
    return design.assign(estimate=np.random.default_rng(1).random(len(design)))


def statistics(model, design=DESIGN, rows=2000):
    """The descriptives of simulations at the defaults."""
    problem = problem_of(answered(design), model)
    values = np.tile([free.parameter.default for free in problem.free], (rows, 1))
    summary = model.task.descriptives(problem.trials)
    found = summary(problem.simulate(values, np.random.default_rng(2)))
    return pd.DataFrame(found, columns=[statistic.name for statistic in summary.statistics])


def assert_mean(values, expected):
    assert abs(np.mean(values) - expected) <= 4 * stats.sem(values)


def test_drawn_probabilities_are_coherent_and_have_the_stated_distribution():
    texts = ["A", "B", "AandB", "AorB", "AgB", "AandBandC", "CgAandB", "rain"]
    questions = questions_of(problem_of(pd.DataFrame({"query": texts})).trials)
    space, ones = event_space(questions.families), np.ones((3000, 1))
    drawn = space.draw(3 * ones, 0.3 * ones, np.random.default_rng(1)).take(questions.asked)
    a, b, both, either, a_given_b, three, c_given_both, rain = drawn.probability.T
    np.testing.assert_allclose(
        [a + b, a_given_b * b, c_given_both * both, drawn.event[:, 4], drawn.condition[:, 4]],
        [both + either, both, three, a, b],
        atol=1e-6,
    )
    for event in (a, rain):
        assert stats.kstest(event, stats.beta(0.9, 2.1).cdf).pvalue > 0.001


def test_a_known_conditional_finds_its_parts():
    table = pd.DataFrame({"query": ["AgB", "A", "notB", "AgC"], "stimulus": [0.75, 0.25, 0.8, 0.4]})
    beliefs = known_beliefs(problem_of(table).trials)
    np.testing.assert_allclose(beliefs.event, [[0.25, 0.25, 0.8, 0.4]])
    np.testing.assert_allclose(beliefs.condition, [[0.2, 1, 1, 1]])


@pytest.mark.parametrize(
    ("name", "d", "compound_d"),
    [
        ("abs-judgment", 1 / 7, 1 / 5),
        ("abs-judgment:direct", 1 / 7, 1 / 5),
        ("abs-judgment:no-prior", 0, 0),
        ("ptn-judgment", 0.1, 0.15),
    ],
)
def test_the_identities_are_broken_as_the_closed_forms_say(name, d, compound_d):
    found = statistics(abcfit.model(name))
    assert_mean(found["sum of complements - 1"], 0)
    assert_mean(found["disjunction sum (Z3)"], compound_d)
    assert_mean(found["subadditivity (Z5)"], compound_d)
    assert_mean(found["Z7 (A = a1, B = b1)"], 2 * compound_d)
    # Z5 is 2d' - d + 2(d - d')P(A), and P(A) is uniform. The judgment of A adds its own noise.
    own_noise = found["SD of simple queries"] ** 2 / 3
    assert_mean(found["trend of Z5 with P(A)"] + own_noise, (d - compound_d) * (1 - 2 * d) / 6)


def test_fallacies_are_counted_on_single_judgments():
    queries = ["A", "AandB", "AorB"] * 5
    estimates = [0.5, 0.6, 0.7] * 2 + [0.5, 0.5, 0.4] * 3
    problem = problem_of(pd.DataFrame({"query": queries, "estimate": estimates}))
    found = dict(zip((s.name for s in problem.summary.statistics), problem.observed, strict=True))
    assert (found["conjunction fallacy rate"], found["disjunction fallacy rate"]) == (0.4, 0.6)


def test_conditions_take_their_own_alternatives_unpacking_and_parameters():
    design = pd.DataFrame({"condition": ["week", "plain", "listed"] * 12, "query": "Sunday"})
    model = abcfit.model("abs-judgment").vary(n_samples="condition")
    model = model.set(**{"alternatives[week]": 7, "unpacking[listed]": "typical"})
    found = statistics(model.set(**{"n_samples[week]": 2}), design.assign(stimulus=0.2))
    assert_mean(found["mean estimate [week]"], 1.4 / 9)
    assert_mean(found["mean estimate [plain]"], 2 / 7)
    listed = found["mean estimate [listed]"]
    assert listed.mean() > 2 / 7 + 4 * listed.sem()


def test_a_query_may_have_many_known_probabilities():
    found = statistics(SAMPLER, pd.DataFrame({"query": "red", "stimulus": [0.1, 0.5, 0.9] * 6}))
    assert_mean(found["slope on the true probability, simple queries"], 5 / 7)
    assert_mean(found["mean at 0.1"], 1.5 / 7)


def test_fitted_statistics_ignore_which_event_is_which():
    table = answered(DESIGN)
    swapped = table["query"].str.translate(str.maketrans("AB12", "BA21"))
    negated = swapped.str.replace("A1", "notA1").str.replace("notnot", "")
    problem = problem_of(table)
    logical = np.array(["negation" not in one.name for one in problem.summary.statistics])
    for queries, kept in (swapped, slice(None)), (negated, logical):
        relabelled = problem_of(table.assign(query=queries))
        np.testing.assert_allclose(relabelled.observed[kept], problem.observed[kept], atol=1e-7)


def test_only_slips_make_negated_queries_vary_more():
    assert_mean(statistics(SAMPLER)["variance added by a negation"], 0)
    slipping = statistics(SAMPLER.set(negation_slip=0.1))["variance added by a negation"]
    assert slipping.mean() > 4 * slipping.sem()


def test_simulations_do_not_depend_on_the_estimates():
    table = answered(DESIGN)
    one, other = problem_of(table), problem_of(table.assign(estimate=table["estimate"].round(1)))
    values = one.from_latent(np.zeros((3, len(one.free))))
    np.testing.assert_array_equal(
        *(problem.statistics(values, np.random.default_rng(1)) for problem in (one, other))
    )


def test_what_a_design_cannot_show_is_fixed():
    def free(table):
        return {one.name for one in problem_of(table, abcfit.model("abs-judgment")).free}

    optional = {"conjunction_share", "concentration", "base_rate", "proposal_sd", "negation_slip"}
    unrelated = pd.DataFrame({"query": ["rain", "snow", "fog", "hail"]})
    assert free(DESIGN) & optional == {"concentration", "negation_slip"}
    assert free(unrelated) & optional == {"concentration", "base_rate"}
    assert not free(unrelated.assign(stimulus=0.5)) & optional


def test_those_who_cannot_be_fitted_are_named_and_the_others_kept():
    table = answered(DESIGN)
    people = {
        "once": table[:40],
        "few": table[:45],
        "flat": table.assign(estimate=0.5),
        "silent": table.assign(estimate=np.nan),
        "gaps": table.assign(estimate=table["estimate"].mask(table.index % 7 == 0)),
    }
    data = abcfit.read(pd.concat(part.assign(participant=name) for name, part in people.items()))
    problems, failures = runs.bind(Study.of(data, SAMPLER))
    assert list(problems) == ["gaps"]
    required = [not statistic.may_be_empty for statistic in problems["gaps"].summary.statistics]
    assert np.isfinite(problems["gaps"].observed[required]).all()
    causes = ["No query is repeated", "only 5 times", "the same estimate", "no answered trials"]
    assert all(cause in failures[name] for name, cause in zip(people, causes, strict=False))


def test_too_many_linked_events_are_refused():
    chain = pd.DataFrame({"query": [f"A{n}andA{n + 1}" for n in range(12)]})
    with pytest.raises(FitError, match="link 13 events"):
        problem_of(chain)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("abs-judgment", {"n_samples": 12, "prior_count": 1.5}),
        ("bayesian-sampler", {"n_samples": 6, "prior_count": 0.8}),
    ],
)
def test_a_fit_recovers_the_parameters_without_the_probabilities(name, truth):
    model = abcfit.model(name)
    person = model.set(**truth, response_noise=0.04, round_to_10=0.6, round_to_5=0.7)
    data = abcfit.read(abcfit.simulate(person, trials=600, rng=1))
    estimates = abcfit.fit(data, model, rng=1, workers=1, progress=False).estimates
    for parameter, value in truth.items():
        row = estimates.set_index("parameter").loc[parameter]
        assert value / 4 < row["lower"] <= value <= row["upper"] < value * 4


@pytest.mark.slow
def test_response_noise_widens_the_interval_of_n_samples_and_does_not_displace_it():
    model, truth = abcfit.model("ptn-judgment"), {"n_samples": 10, "flip": 0.12}
    person = model.set(**truth, response_noise=0.04, round_to_10=0.6, round_to_5=0.7)
    data = abcfit.read(abcfit.simulate(person, trials=600, rng=1))
    unknown, known = (
        abcfit.fit(data, one, rng=1, workers=1, progress=False).estimates.set_index("parameter")
        for one in (model, model.set(response_noise=0.04))
    )
    for name, value in truth.items():
        assert unknown["lower"][name] <= value <= unknown["upper"][name]
        assert value / 4 < known["lower"][name] <= value <= known["upper"][name] < value * 4
    assert unknown["upper"]["n_samples"] > known["upper"]["n_samples"]
    assert (
        truth["flip"] / 4 < unknown["lower"]["flip"] < unknown["upper"]["flip"] < truth["flip"] * 4
    )
