import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit.cli import main
from abcfit.messages import interface
from abcfit.reports.methods import methods_paragraph
from abcfit.reports.references import OF_DATA, OF_MODELS, references_in
from abcfit.reports.repeating import repeat
from abcfit.reports.result import ReportedResult

from ..support.comparisons import choices, made_up
from ..support.forecasters import DELTA, LOG_ODDS, cohort

RUN = {"rng": 5, "workers": 1, "progress": False}
QUICK = abcfit.MLE(bootstrap=0)
DDM, SPRT = abcfit.model("ddm"), abcfit.model("sprt")


@pytest.fixture(autouse=True)
def in_the_folder_of_the_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Equal results give equal files, so pages need not be drawn.
    monkeypatch.setattr(ReportedResult, "render_report", lambda result: {})


def repeated(command):
    words = shlex.split(command)[1:]
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    result = abcfit.load(folder := words[words.index("--out") + 1])
    shutil.rmtree(folder)
    return result


@pytest.fixture(scope="module")
def table():
    people = [{"beta": beta, "sigma": 0.5} for beta in (0.7, 0.9, 1.1, 1.3, 1.5)]
    return cohort(LOG_ODDS, people).original


@pytest.fixture
def data(table, tmp_path):
    table.to_csv("data.csv", index=False)
    return abcfit.read(tmp_path / "data.csv")


def assert_repeats(result):
    command = repeat(result).command
    assert str(Path.cwd()) not in command and "workers" not in command
    assert repeated(command) == result
    return command


def test_a_fit_of_an_awkward_file(table, tmp_path):
    awkward = table.assign(
        estimate=100 * table["estimate"],
        outcome=table["outcome"].map({1: "green ring", 0: "it's red"}),
        participant="-" + table["participant"],
        block=table["session"].astype(int) % 2,
    ).rename(columns={"estimate": "P(green); $HOME"})
    awkward.to_csv("-my data's.csv", index=False)
    data = abcfit.read(
        tmp_path / "-my data's.csv",
        estimate="P(green); $HOME",
        estimate_unit="percent",
        labels={"green ring": 1},
    ).select(["-p0", "-p2"])
    model = LOG_ODDS.vary(beta="block").prior(alpha="uniform(-1, 1)").share("sigma")
    method = abcfit.MLE(bootstrap=100, resample="trials")
    result = abcfit.fit(data, model.set(**{"beta[0]": 1 / 3}, persistence=0), method, **RUN)
    assert_repeats(result)
    assert "100 bootstrap resamples of trials" in methods_paragraph(result)


def test_a_folder_with_a_file_for_each_participant(table, tmp_path):
    for name in ("p0", "p1"):
        own = table[table["participant"] == name]
        own.drop(columns="participant").to_csv(f"{name}.csv", index=False)
    result = abcfit.fit(abcfit.read(tmp_path), DELTA, QUICK, **RUN)
    assert assert_repeats(result).startswith("abcfit fit p0.csv p1.csv --column participant=")


def test_roles_that_are_switched_off_and_no_selection(data):
    with interface(command_line=True):  # a caution names an option
        result = abcfit.fit(abcfit.read("data.csv", session=""), DELTA, QUICK, **RUN)
    assert assert_repeats(result).startswith("abcfit fit data.csv --column session= --model")


def test_models_that_differ_in_their_own_changes(data):
    models = [LOG_ODDS, LOG_ODDS.set(alpha=0).share("beta"), DELTA]
    method = abcfit.MLE(folds=3, random_folds=True)
    result = abcfit.compare(data.select(["p0", "p1"]), models, method, **RUN)
    assert "alpha=0 share=beta'" in assert_repeats(result)


def test_units_labels_and_options_of_an_abc_comparison():
    table = choices(2)
    keys = table["response"].map({-1: "f", 1: "j"})
    table.assign(rt=1000 * table["rt"], response=keys).to_csv("keys.csv", index=False)
    data = abcfit.read("keys.csv", rt_unit="ms", labels={"f": "lower", "j": "upper"})
    models = [DDM.prior(drift="uniform(0, 3)"), SPRT.set(overshoot=True)]
    scores = made_up([[0, -1], [-2, 0]], held_out=[[[0, 1], [2, 4]]] * 2)
    with scores, interface(command_line=True):  # a note names an option
        result = abcfit.compare(data, models, abcfit.ABC("adaptive", 200, 9000, 1.5), **RUN)
        assert_repeats(result)
        for method in abcfit.Amortized(5000), abcfit.ABC(skip_bayes_factor=True):
            assert_repeats(abcfit.compare(data, models, method, **RUN))
    assert "machine's speed" in " ".join(repeat(result).notes)
    cited = [reference.split(",")[0] for reference in references_in(methods_paragraph(result))]
    assert " ".join(cited) == (
        "Beaumont Gneiting Prangle Ratcliff Rigoux Robert Schälte Stephan Wald"
    )


def test_labels_change_no_number(data):
    result = abcfit.compare(data.select("p0"), {"a": DELTA, "b": LOG_ODDS}, **RUN)
    found = repeat(result)
    assert "may label the models differently" in found.notes[-1]
    assert repeated(found.command).comparison["value"].equals(result.comparison["value"])


def test_differences(table):
    table[table["session"] == "1"].to_csv("first.csv", index=False)
    data = abcfit.read("first.csv")
    with interface(command_line=True):  # a warning names an option
        result = abcfit.differences(data, DELTA, QUICK, unbiased={"learning_rate": 0.1}, **RUN)
    assert "--unbiased learning_rate=0.1" in assert_repeats(result)


def test_recovery(data):
    assert_repeats(abcfit.recover(DELTA, trials=[60, 90], datasets=2, method=QUICK, **RUN))
    models, design = [DELTA, LOG_ODDS], data.select("p1")
    assert_repeats(abcfit.recover(models, design=design, datasets=2, method=QUICK, **RUN))


@pytest.mark.parametrize(
    ("model", "method", "reason"),
    [
        (DELTA.prior(learning_rate=stats.beta(2, 2)), QUICK, "a scipy distribution"),
        (replace(DELTA, simulator=lambda *given: DELTA.simulator(*given)), QUICK, "catalogue"),
        (DELTA, replace(QUICK, check=False), "no option for check"),
    ],
)
def test_what_only_python_can_do_gets_no_command(data, model, method, reason):
    found = repeat(abcfit.fit(data.select("p0"), model, method, **RUN))
    assert not found.command
    assert re.search(f"cannot be repeated from the command line: .*{reason}.*rng=5", *found.notes)


def test_a_model_from_a_file_is_named_by_its_file(data):
    result = abcfit.fit(data.select("p0"), DELTA, QUICK, **RUN)
    settings = result.run["settings"] | {"built_in": False, "file": "my model.py:mine"}
    found = repeat(replace(result, run=result.run | {"settings": settings}))
    assert "--model 'my model.py:mine'" in found.command
    assert found.notes[0] == "Run it in the folder that holds the data and my model.py."


def test_a_dataframe_gets_no_command(table):
    result = abcfit.fit(abcfit.read(table).select("p0"), DELTA, QUICK, **RUN)
    assert "its data were a DataFrame" in repeat(result).notes[0]


def test_a_prior_for_one_of_two_models_gets_no_command(data):
    models = [DELTA.prior(sigma="uniform(0.1, 2)"), LOG_ODDS]
    assert not repeat(abcfit.compare(data.select("p0"), models, **RUN)).command


def test_every_model_and_public_data_set_has_its_reference():
    assert set(OF_MODELS) == {model.name.partition(":")[0] for model in abcfit.models()}
    assert set(OF_DATA) == {public.name for public in abcfit.datasets.public.sources.PUBLIC_DATA}
    for citations in (*OF_MODELS.values(), *OF_DATA.values()):
        assert len(references_in(citations)) == 1 + citations.count(";")
