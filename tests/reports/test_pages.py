import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from abcfit.fitting.report.page import fit_outline
from abcfit.inference.abc.amortized.method import Amortized
from abcfit.reports.methods import methods_paragraph
from abcfit.reports.wording import number, percent, with_interval

from ..support.fits import example_fit


def visible_text(html):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", " ", html, flags=re.DOTALL).split())


def figures(files):
    return [name for name in files if name.endswith(".svg")]


def test_the_page_gives_the_verdict_first_and_the_settings_last():
    page = example_fit(simulated=True, warnings=["Check this."]).render_report()["report.html"]
    text = visible_text(page.decode())
    expected = [
        "Simulated data.",
        "Verdict caution The model reproduces most of the data. It misses the slowest responses.",
        "Check this.",
        "rate 30.0 [20.1, 44.8] samples/s loguniform(4, 200)",
        "threshold 4 [3, 5] samples integer(1, 8) The data say little about it.",
        "flags 1 of 22 statistics",
        "correct_rt 0.9 at 0.0 1.60 1.30 [1.26, 1.34] left out",
        "5 statistics not flagged, but left out",
        "160 of 200 draws",
        "Methods We fitted abs-choice (a sampler; Zhu et al., 2024) to the data of 1 simulated",
        "abcfit 0.1.0",
        "References Beaumont",
        "abcfit fit study.csv",
        "Every setting",
    ]
    positions = [text.index(phrase) for phrase in expected]
    assert positions == sorted(positions)
    assert re.findall(rb'(?:src|href)="(\w+)', page) == [b"data"] * 3


def test_a_cohort_is_counted_and_its_failures_listed():
    fit = example_fit("abcd", parameters=["threshold"], failures={"e": "No responses."})
    fit = replace(fit, checks=fit.checks.assign(measure="other"))
    files = fit.render_report()
    assert len(figures(files)) == 1 + 4, "no pairs of one parameter, nor a figure of 'other'"
    page = visible_text(files["report.html"].decode())
    for text in (page, visible_text(fit._repr_html_()), " ".join(repr(fit).split())):
        assert "abs-choice fitted to 4 of 5 participants" in text
        assert "1 has a good fit, 2 need caution, 1 has a poor fit, 1 could not be fitted." in text
        assert re.search(r"b good 4 ?\*( \[3, 5\])? c poor 4", text)
    assert "could not be fitted e No responses." in page
    assert "Simulated data" not in page


def test_a_large_cohort_draws_only_its_least_trusted_fits():
    fit = example_fit([f"p{number}" for number in range(100)], parameters=["rate"], n_draws=2)
    outline = fit.outline()
    drawn = {name.split("-")[1] for name in outline.plots if name[0].isdigit()}
    trust = {one["participant"]: one["trust"] for one in fit.run["fits"]}
    assert [trust[participant] for participant in drawn] == ["poor"] * 12
    assert len(fit.plot("estimates")[0].lines[0].get_xdata()) == 100
    missed = outline.tables["02-what-the-model-misses"].rows
    assert [[cell.text for cell in row[1:]] for row in missed] == [["100", "100", "0"]]


def test_an_amortized_fit_is_not_described_as_sequential():
    fit = example_fit(parameters=["rate"], method=Amortized(simulations=8192, particles=200))
    text = visible_text(fit.render_report()["report.html"].decode())
    assert "one reference table of 8,192 simulations" in text
    assert "the 200 simulations nearest to the data" in text
    assert not re.search("generation|epsilon|sequential|pyABC|Toni", text)


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text():
    odd = r"<script>$\a_1$"
    fit = example_fit(
        [f"../{odd}\x01被", f"{odd}"],
        parameters=["rate", f"rate[{odd}]"],
        conditions=[odd],
        warnings=[odd, "\udce9.csv"],
        failures={f"{odd}2": odd},
    )
    files = fit.render_report()
    for html in (files.pop("report.html").decode(), fit._repr_html_()):
        assert "<script" not in html
        assert r"&lt;script&gt;$\a_1$" in html
    own = {name: svg for name, svg in files.items() if name.startswith("figures/0")}
    assert len(own) == 6
    for name, svg in own.items():
        assert re.fullmatch(r"figures/00[12]-script-a_1-[a-z]+\.svg", name)
        assert "".join(ElementTree.fromstring(svg).itertext()).count(odd) >= 1


def test_repr_shows_the_truth_beside_the_estimates():
    fit = example_fit(simulated=True, seed=3)
    lines = repr(replace(fit, estimates=fit.estimates.assign(truth=[28, 5, 0.31]))).splitlines()
    assert lines[0] == "abs-choice fitted to 1 simulated participant (seed 3)"
    assert lines[5:] == [
        "  parameter    truth  estimate  95% interval    unit",
        "  rate         28.0   30.0      20.1 to 44.8    samples/s",
        "  threshold    5      4         3 to 5          samples",
        "  nondecision  0.310  0.300     0.260 to 0.340  s",
        "  * threshold: The data say little about it.",
        "",
        "For what each parameter means, run: abcfit models abs-choice",
    ]
    assert lines[2].startswith("Verdict (caution):")


@pytest.mark.parametrize("participants", [["a"], ["a", "b"]])
def test_only_a_built_in_models_page_says_where_its_parameters_are_explained(participants):
    fit = example_fit(participants)
    own = replace(fit, run=fit.run | {"settings": fit.run["settings"] | {"built_in": False}})
    told = [fit_outline(one).sections[0].text for one in (fit, own)]
    assert told[0].endswith("abcfit models abs-choice") and told[1] == ""


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.3, "0.300"), (-0.0, "0"), (99.96, "100"), (1234.4, "1234"), (None, "n/a")],
)
def test_numbers_have_three_significant_digits(value, text):
    assert number(value) == text


def test_a_narrow_interval_does_not_pass_for_a_point():
    assert with_interval(1000.31, 1000.2, 1000.4) == ["1000.3", "[1000.2, 1000.4]"]
    assert with_interval(0.30022, 0.3001, 0.3004) == ["0.3002", "[0.3001, 0.3004]"]
    assert with_interval(4, 4, 4, "integer") == ["4", "[4, 4]"]
    assert with_interval(0.5, float("nan"), float("nan")) == ["0.500", ""]


def test_only_never_and_always_read_as_0_and_100_percent():
    shares = [0, 1 / 200, 0.006, 0.994, 199 / 200, 1]
    assert list(map(percent, shares)) == ["0%", "< 1%", "1%", "99%", "> 99%", "100%"]


@pytest.mark.parametrize(
    ("trust", "failures", "tone"),
    [
        (["good", "good"], {}, "good"),
        (["good", "good"], {"c": "No responses."}, "caution"),
        (["good", "poor"], {}, "caution"),
        (["poor", "poor"], {}, "poor"),
    ],
)
def test_a_cohorts_verdict_has_the_tone_of_its_fits(trust, failures, tone):
    fit = example_fit("ab", failures=failures)
    fits = [one | {"trust": own} for one, own in zip(fit.run["fits"], trust, strict=True)]
    assert replace(fit, run=fit.run | {"fits": fits}).outline().tone == tone


def with_data(fit, **data):
    return replace(fit, run=fit.run | {"data": fit.run["data"] | data})


def test_how_the_data_were_read_is_told_but_is_no_warning():
    fit = with_data(example_fit(parameters=["rate"]), information=["Converted from <ms>."])
    assert "Note: Converted from <ms>." in repr(fit)
    for html in (fit._repr_html_(), fit.render_report()["report.html"].decode()):
        assert "<p>Note: Converted from &lt;ms&gt;." in html or "<li>Converted from &lt;" in html
        assert "Warning" not in html + repr(fit)


def test_the_methods_state_which_trials_were_excluded():
    text = methods_paragraph(with_data(example_fit(), where=["day=1"], mask=["rt<0.2", "rt>4"]))
    assert "Only rows with “day=1” were read." in text
    assert "Trials with “rt<0.2” or “rt>4” stayed in the sequence, but were not scored." in text


def test_a_fit_without_intervals_claims_none():
    fit = example_fit("ab", n_draws=1)
    fit = replace(fit, estimates=fit.estimates.assign(lower=float("nan"), upper=float("nan")))
    assert "n/a to n/a" not in repr(fit)
    assert "interval" not in fit.outline().plots["estimates"].caption


def test_a_wide_table_of_estimates_is_split_only_on_the_page():
    names = [f"threshold[{level}]" for level in range(9)]
    whole = fit_outline(example_fit(["a", "b"], names)).tables["01-estimates"]
    first, second = whole.parts
    assert [*first.header[2:], *second.header[1:]] == whole.header[2:] == names
    assert [len(row) for row in (*first.rows, *second.rows)] == [6, 6, 6, 6]
    assert second.rows[1][0].text == "b" and second.notes and not first.notes
