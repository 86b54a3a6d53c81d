import json
import shutil
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest

from abcfit.core.errors import UsageError
from abcfit.loading import load, report

from ..support.fits import example_fit


@pytest.fixture(scope="module")
def result():
    return example_fit(["007", "NA"], parameters=["rate", "threshold[=a,b]"])


@pytest.fixture(scope="module")
def saved(result, tmp_path_factory):
    return result.save(tmp_path_factory.mktemp("saved"))


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_folder_holds_tidy_tables_and_a_record(saved):
    names = "checks.csv draws.csv estimates.csv figures priors.csv report.html run.json tables"
    assert sorted(path.name for path in saved.iterdir()) == names.split()
    run = json.loads((saved / "run.json").read_text())
    assert (run["format_version"], run["kind"], run["seed"]) == (2, "fit", 2**100 + 1)
    assert list(pd.read_csv(saved / "estimates.csv")["estimate"]) == [30, 4, 30, 4]


def test_loading_gives_an_equal_result(result, saved):
    loaded = load(str(saved))
    assert loaded == result
    assert list(loaded.estimates["participant"]) == ["007", "007", "NA", "NA"]


def test_results_differ_by_one_bit_or_one_setting(result):
    draws = result.draws.assign(rate=np.nextafter(result.draws["rate"], 0))
    assert result != replace(result, draws=draws)
    assert result != replace(result, run=result.run | {"seed": 1})


def test_files_are_identical_whatever_the_plot_settings(saved, tmp_path):
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        before = dict(matplotlib.rcParams.copy())
        load(saved).save(tmp_path)
        assert dict(matplotlib.rcParams.copy()) == before
    assert contents(tmp_path) == contents(saved)


def test_the_record_is_strict_json():
    run = example_fit(extra=(np.float32(0.5), np.int64(3), np.True_, np.inf, np.nan)).run
    assert json.dumps(run["extra"]) == "[0.5, 3, true, null, null]"


def test_report_restores_the_page_and_figures(saved, copy):
    shutil.rmtree(copy / "figures")
    (copy / "report.html").write_text("stale")
    assert report(copy) == copy / "report.html"
    assert contents(copy) == contents(saved)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", None, "No result in"),
        ("run.json", lambda text: text[:50], "Cannot read .*run.json"),
        ("run.json", lambda text: "[]", "Cannot read .*run.json"),
        ("run.json", lambda text: "{}", "'format_version' is missing"),
        ("run.json", lambda text: text.replace('"fits"', '"x"'), "lacks fits"),
        ("run.json", lambda text: text.replace('version": 2', 'version": 3'), "Upgrade"),
        ("run.json", lambda text: text.replace('"fit"', '"other"'), "Upgrade"),
        ("draws.csv", None, "draws.csv: No such file"),
        ("draws.csv", lambda text: "", "Cannot read .*draws.csv"),
        ("draws.csv", lambda text: text[:-2], "a row is incomplete"),
        ("draws.csv", lambda text: text + text, "801 rows and should have 400"),
        ("estimates.csv", lambda text: text.replace("lower", "low"), "columns should be"),
        ("checks.csv", lambda text: text.replace("True", "yes"), "True or False"),
        ("draws.csv", lambda text: text.replace("007", "7"), "draws.csv: its values were changed"),
        ("estimates.csv", lambda text: text.replace("30.0", "31"), "values were changed"),
    ],
)
def test_a_broken_folder_gets_a_clear_message(copy, name, damage, message):
    if damage:
        (copy / name).write_text(damage((copy / name).read_text()))
    else:
        (copy / name).unlink()
    page = (copy / "report.html").read_bytes()
    for read in (load, report):
        with pytest.raises(UsageError, match=message):
            read(copy)
    assert (copy / "report.html").read_bytes() == page


def test_the_same_values_in_another_programs_spelling_are_the_same_result(result, copy):
    text = (copy / "checks.csv").read_text().replace("True", "TRUE").replace(",0.0,", ",0,")
    (copy / "checks.csv").write_text(text, encoding="utf-8-sig")
    assert load(copy) == result


@pytest.mark.parametrize("participant", [None, "7"])
def test_plots_ask_for_a_fitted_participant(result, participant):
    with pytest.raises(UsageError, match="Name one participant: '007', 'NA'"):
        result.plot_posterior(participant)
