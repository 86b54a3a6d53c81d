import html
import re
import shlex
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import abcfit
from abcfit.cli import main
from abcfit.fitting.hierarchical.report.answers import answers
from abcfit.fitting.hierarchical.report.predictions import quantile_points
from abcfit.fitting.hierarchical.report.rows import Row, rounded
from abcfit.messages import interface
from abcfit.reports.methods import methods_paragraph
from abcfit.reports.references import references_in
from abcfit.reports.repeating import repeat

from ...support.studies import MODEL, OF_AGE, OF_THETA, RUN, people, trials

SMALL = abcfit.MCMC(effective_draws=100)
NUMBER = r"([-+]?[\d.]+)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    trials().to_csv(folder / "study.csv", index=False)
    people(8).to_csv(folder / "people.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def result(folder):
    data = abcfit.read(folder / "study.csv", covariates=folder / "people.csv")
    model = MODEL.regress(sigma="block + theta + age + group").share("learning_rate")
    with interface(command_line=True):
        return abcfit.fit(data, model, SMALL, hierarchical=True, **RUN)


def values_of(result, quantity, parameter, term=""):
    rows = result.group.set_index(["quantity", "parameter", "term"]).sort_index()
    return rows.loc[(quantity, parameter, term), ["estimate", "lower", "upper"]].to_numpy(float)


def test_the_summary_opens_with_the_answer(result):
    lines = repr(result).splitlines()
    first = f"The sigma is {NUMBER} .*higher under hard than under easy"
    first += f" .95% interval {NUMBER} to {NUMBER}"
    said = np.array(re.match(first, lines[2]).groups(), float)
    contrast = values_of(result, "contrast", "sigma", "easy - hard")
    assert said == pytest.approx(-contrast[[0, 2, 1]], abs=0.001)
    for column, truth in {"theta": OF_THETA, "age": OF_AGE}.items():
        slope = f"rises by {NUMBER}% for each unit of {column} .95% interval {NUMBER}% to {NUMBER}%"
        said = np.array(re.search(slope, repr(result)).groups(), float)
        assert said == pytest.approx(
            100 * np.expm1(values_of(result, "slope", "sigma", column)), 0.02
        )
        assert abs(said[0] - 100 * np.expm1(truth)) < said[2] - said[1]  # four SDs


def test_the_page_has_the_answer_before_the_verdict_and_no_figure_of_one_person(result):
    files = result.render_report()
    page = html.unescape(files["report.html"].decode())
    assert page.index(repr(result).splitlines()[2]) < page.index("<h2>Verdict")
    figures = [name[8:-4] for name in files if name.startswith("figures/")]
    assert figures == [
        *("01-sigma-by-block", "02-sigma-by-theta", "03-sigma-by-age", "predictions", "people")
    ]
    assert result.priors.empty and not result.participant_fits()[0].is_bootstrap
    assert len(result.plot_posterior("001")) == result.estimates["parameter"].nunique()


def test_the_curves_are_the_tables_own_values(result):
    curves = result.curves.query("column == 'block'")
    for row in curves.query("participant == ''").itertuples():
        name = f"sigma[{row.level}, {row.series.removeprefix('group ')}]"
        assert values_of(result, "typical", name) == pytest.approx(row[-3:])
    pooled = result.estimates.set_index(["participant", "parameter"])
    for row in curves.query("participant != ''").itertuples():
        own = pooled.loc[row.participant, f"sigma[{row.level}]"]
        assert row.estimate == pytest.approx(own["estimate"], abs=(own["upper"] - own["lower"]) / 8)
    by_age = result.curves.query("column == 'age' and participant != ''")
    assert by_age["x"].tolist() == result.people["age"].tolist() == people(8)["age"].tolist()
    line = result.curves.query(
        "column == 'theta' and participant == '' and series.str.endswith('l')"
    )
    slope = np.polyfit(line["x"], np.log(line["estimate"]), 1)[0]
    assert slope == pytest.approx(values_of(result, "slope", "sigma", "theta")[0], abs=0.005)


def test_the_methods_say_what_ran(result):
    text, sigma = methods_paragraph(result), result.run["group"]["parameters"]["sigma"]
    assert f"normal({sigma['prior_mean']:.3g}, {sigma['prior_sd']:.3g}) for log(sigma)" in text
    assert "log(sigma) ~ block + theta + age + group" in text
    assert "effects of block and theta were within" in text and "shared learning_rate" in text
    assert "uniform(" not in text
    assert any(one.startswith("Huang") for one in references_in(text))


def test_the_command_repeats_it(result, folder, monkeypatch):
    monkeypatch.chdir(folder)
    command, notes = repeat(result)
    assert "people.csv" in notes[0]
    done = CliRunner().invoke(main, [*shlex.split(command)[1:], "--workers", "1"])
    assert done.exit_code == 0, done.output
    assert abcfit.load("repeat") == result
    from_a_frame = result.run | {"data": result.run["data"] | {"covariates": ""}}
    assert "covariates were a DataFrame" in repeat(replace(result, run=from_a_frame)).notes[0]


@pytest.mark.parametrize("draws", [1000, 40])
def test_arviz_gets_joint_draws_with_their_chains(result, draws):
    posterior = result.to_arviz(draws).posterior
    assert (posterior.sizes["chain"], posterior.sizes["draw"]) == (4, min(draws, 400) // 4)
    # A shared parameter is the same in a person as in the population, draw by draw.
    typical = posterior["group_typical"].sel(typical_of="learning_rate")
    np.testing.assert_allclose(posterior["learning_rate"].sel(participant="003"), typical, 1e-5)
    last = posterior["group_slope"].sel(slope_of="sigma: age").isel(chain=3, draw=-1)
    assert float(last) == result.group_draws["slope sigma: age"].iloc[-1]


def test_someone_who_is_set_aside_is_named_with_the_reason(result):
    group = result.run["group"] | {"set_aside": ["odd"]}
    failures = {"odd": "Their sigma is far off.", "brief": "Too few trials."}
    edited = replace(result, run=result.run | {"group": group, "failures": failures})
    outline, text = edited.outline(), methods_paragraph(edited)
    assert "8 of 10" in outline.headline
    assert "Participant odd: Their sigma is far off." in outline.points
    assert "1 was set aside, 1 could not be fitted" in " ".join(outline.points)
    assert "set aside 1 participant (odd)" in text and "1 participant who could not be" in text


def test_with_no_effects_the_answer_is_the_typical_values_and_a_fact_gets_no_row():
    model = abcfit.model("abs-choice").set(lapse=0, pace_sd=0, criterion=0, threshold=3)
    tables = [abcfit.simulate(model, trials=60, rng=n).assign(participant=n) for n in range(6)]
    data = abcfit.read(pd.concat(tables).drop(columns=["confidence", "feedback"], errors="ignore"))
    result = abcfit.fit(data, model, abcfit.Amortized(8192), hierarchical=True, **RUN)
    outline = result.outline()
    assert outline.answers and all(one.startswith("The typical") for one in outline.answers)
    assert "had_feedback" in set(result.group["parameter"])
    assert "had_feedback was not known" in outline.sections[0].text
    assert not any("had_feedback" in str(table.lines()) for table in outline.tables.values())
    assert outline.plots["predictions"].caption.startswith("Quantile-probability")
    assert result.render_report()


def test_a_model_that_fits_most_people_poorly_is_not_trusted():
    table = trials()
    table["estimate"] = np.random.default_rng(0).permuted(1 - table["estimate"] ** 4)
    model = MODEL.set(sigma=0.2)
    result = abcfit.fit(abcfit.read(table), model, SMALL, hierarchical=True, **RUN)
    assert "mostly_poor" in {one["code"] for one in result.run["group"]["findings"]}
    assert result.outline().tone == "poor"


def test_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    column, person = "open('ran','w')", "$a_{$ <i>"
    levels = {"easy": "=<b>$\\x$ - [1]", "hard": "{0}, 'a' & \"b\""}
    table = trials().replace({"block": levels}).rename(columns={"block": column})
    covariates = people(8).replace({"group": {"control": "$\\frac$", "patient": "_<u>"}})
    data = abcfit.read(table, covariates=covariates.rename(columns={"group": person}))
    model = MODEL.regress(sigma=f"`{column}` * `{person}`")
    result = abcfit.fit(data, model, SMALL, hierarchical=True, **RUN)
    assert abcfit.load(result.save("fit")) == result and not (tmp_path / "ran").exists()
    page = (tmp_path / "fit" / "report.html").read_text("utf-8")
    assert not re.search("<[biu]>", page)
    assert f"{column} is {levels['hard']} than where it is {levels['easy']}" in html.unescape(page)
    [figure] = (tmp_path / "fit" / "figures").glob("01-*.svg")
    texts = set(ElementTree.parse(figure).getroot().itertext())
    assert texts >= {column, *levels.values(), f"{person} $\\frac$"}
    assert result.to_arviz().posterior.sizes["contrast_of"] == 6


def test_a_plain_fit_of_several_points_to_the_hierarchy():
    data, method = abcfit.read(trials()), abcfit.MLE(bootstrap=0, check=False)
    several = abcfit.fit(data.select(["001", "002"]), MODEL, method, **RUN)
    assert "hierarchical=True" in repr(several)
    assert "hierarchical=True" in several.outline().sections[0].tables[0].notes[-1]
    assert "hierarchical" not in repr(abcfit.fit(data.select("001"), MODEL, method, **RUN))


def row(values, link="log", terms=(["x"],), sd=1.0, quantity="slope", **about):
    columns = {
        "x": {"between": True, "levels": [], "sd": sd},
        "z": {"between": True, "levels": [], "sd": 1.0},
        "g": {"between": True, "levels": ["a", "b"], "sd": None},
    }
    parameter = {"link": link, "unit": "s", "main": True, "terms": terms, "columns": columns}
    return Row("delay", parameter, quantity, "x", values, 0.5, **{"columns": ["x"]} | about)


HALVING = tuple(np.log([0.5, 0.4, 0.9]))


@pytest.mark.parametrize(
    ("one", "words"),
    [
        (row(HALVING), "The delay falls by 50% for each unit of x (95% interval 10% to 60%)."),
        (row(HALVING, "logit"), "The odds of the delay fall by 50%"),
        (row((2, 1, 3), "identity"), "rises by 2.0 s for each unit of x (95% interval 1.0 to 3.0)"),
        (row((2000, 1000, 3000), "identity", sd=0.004), "rises by 2.0 s for each 0.001 of x"),
        (
            row((-1, -3, 1), "identity"),
            "-1.0 s for each unit of x, but the 95% interval (-3.0 to +1",
        ),
        (row(HALVING, terms=[["x", "z"]]), "Where z is 0, the delay falls"),
        (row(HALVING, terms=[["x", "g"]], where={"g": "b"}), "Where g is b, the delay falls"),
        (row((1, 0.5, 2), columns=["g", "x"]), "The effect of x on the delay depends on g"),
        (
            row((-1, -3, 1), quantity="contrast", columns=["g"], levels=["a", "b"]),
            "1.0 s higher where g is b than where it is a, but the 95% interval (-1.0 to 3.0) "
            "includes 0",
        ),
    ],
)
def test_an_effect_in_words(one, words):
    [sentence] = answers([one])
    assert words in sentence and "no effect" not in sentence


def test_many_contrasts_are_counted_and_not_picked():
    pair = {"quantity": "contrast", "columns": ["g"], "levels": ["a", "b"]}
    [sentence] = answers([row((1, lower, 2), **pair) for lower in (-1, 0.5, -1, -1, 0.5, -1, -1)])
    assert "Of the 7 effects of g" in sentence and "2 have" in sentence


@given(st.floats(1e-6, 1e6), st.floats(1e-5, 1e6))
def test_rounding_never_lets_an_interval_reach_zero_or_become_a_point(lower, width):
    _, low, high = map(float, rounded(lower + width / 2, lower, lower + width))
    assert 0 < low < high and abs(low - lower) <= width / 20


def test_quantile_points_are_means_over_people_with_errors_at_their_own_share():
    cells = [("accuracy", np.nan, 0.8), ("correct_rt", 0.5, 0.4), ("error_rt", 0.5, 0.6)]
    checks = pd.DataFrame(
        {"participant": n, "group": "", "condition": "", "level": 1 + n, "measure": measure}
        | {"quantile": quantile, "observed": value + n / 100, "predicted": value}
        for n in range(5)
        for measure, quantile, value in cells
        if (measure, n) != ("error_rt", 4)
    )
    points = quantile_points(checks).set_index("measure")[["observed", "observed_share"]]
    assert points.loc["correct_rt"].tolist() == pytest.approx([0.42, 0.82])
    assert points.loc["error_rt"].tolist() == pytest.approx([0.615, 0.18])
