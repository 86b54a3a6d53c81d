"""A user's own file, from the command line to the saved result."""

import re
import shlex
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.execution import Execution
from abcfit.reports.repeating import repeat

from ..support.forecasters import DELTA, cohort

ODD = ["<script>", "=1+1", "../x", "$a_1$"]


def run(words):
    done = CliRunner().invoke(main, [*words, "--workers", "1"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def test_odd_text_stays_text_and_the_run_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = cohort(DELTA, [{}] * 2, sessions=4, trials=60).original
    table = table.assign(
        participant=table["participant"].map({"p0": "../x<script>$a_1$", "p1": "=1+1"}),
        cue=table["session"].astype(int).map(lambda session: ODD[session % 4]),
        trial=np.arange(480) % 60,
        block=np.where(np.arange(480) % 60 < 4, "practice", "warm-up"),
    )
    with pd.ExcelWriter("study.xlsx") as writer:
        for name in ("trials", "copy"):
            table.to_excel(writer, sheet_name=name)
            for cell in (cell for row in writer.sheets[name] for cell in row):
                cell.data_type = cell.data_type.replace("f", "s")  # text, not a formula

    done = run(
        shlex.split(
            "fit study.xlsx --sheet trials --where block!=practice --keep-practice "
            "--mask 'cue=\"=1+1\" & trial>=55' --mask trial=9 --model delta-rule --vary sigma=cue "
            "--bootstrap 0 --seed 1 --out results/first"
        )
    )
    for told in ("448 trials", "2 participants", "Left out 32 rows", "Masked 10 trials by"):
        assert told in done.stderr
    assert done.output.count("Left out 32 rows") == 1

    folder = Path("results/first")
    result = abcfit.load(folder)
    assert set(result.estimates["participant"]) == {"../x<script>$a_1$", "=1+1"}
    assert {f"sigma[{label}]" for label in ODD} < set(result.estimates["parameter"])
    files = [path for path in Path().rglob("*") if path.is_file() and path.name != "study.xlsx"]
    assert all(folder in path.parents and not set(path.name) & set("<>$=") for path in files)
    page = (folder / "report.html").read_text("utf-8")
    assert "<script" not in page and "../x&lt;script&gt;$a_1$" in page
    for path in folder.rglob("*.csv"):
        cells = pd.read_csv(path, dtype=str, header=None).stack().dropna()
        assert not cells.str.startswith("=").any()
    drawn = [text for svg in folder.rglob("*.svg") for text in ElementTree.parse(svg).iter()]
    assert any("sigma[$a_1$]" in (element.text or "") for element in drawn)
    assert not any(element.tag.endswith("script") for element in drawn)

    monkeypatch.setattr(type(result), "render_report", lambda self: {"report.html": b""})
    run(shlex.split(repeat(result).command)[1:])
    assert abcfit.load("repeat") == result


def test_a_model_in_a_file_can_be_repeated_and_its_folder_is_not_told(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(abcfit.FitResult, "render_report", lambda self: {"report.html": b""})
    table = cohort(DELTA, [{}], sessions=4, trials=60).original
    table.assign(estimate=table["estimate"].mask(table.index == 5)).to_csv("a.csv", index=False)
    Path("my model.py").write_text("import abcfit\nmine = abcfit.model('delta-rule')\n")
    model = str(tmp_path / "my model.py")
    done = run(["fit", "a.csv", "--model", model, "--bootstrap", "0", "--out", "first"])
    assert done.output.count("Missed, with no estimate") == 1 and "Warning" not in done.output
    assert "1 of 1 done (" in done.stderr and "\r" not in done.stderr
    quiet = run(["fit", "a.csv", "--model", model, "--bootstrap", "0", "--out", "b", "--quiet"])
    assert "Note: Missed, with no estimate" in quiet.stdout and not quiet.stderr
    assert tmp_path.name not in Path("first/run.json").read_text()
    result = abcfit.load("first")
    run(shlex.split(repeat(result).command)[1:])
    assert abcfit.load("repeat") == result


def test_simulated_labels_are_no_formulas_and_read_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"=1+1,{side}" for side in ["@a", "@b"] * 30]
    Path("design.csv").write_text("\n".join(["participant,stimulus", *rows]))
    command = "simulate --model ddm --set deadline=0.7 --design design.csv --seed 1 --out s.csv"
    assert CliRunner().invoke(main, command).exit_code == 0
    cells = Path("s.csv").read_text().replace("\n", ",").split(",")
    assert "'=1+1" in cells and "" in cells[:-1]
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    table = abcfit.read("s.csv")
    assert list(table.participants) == ["=1+1"]
    assert set(table.frame["response"].dropna()) == {"@a", "@b"}


def test_recovery_says_how_it_read_the_design_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Execution, "run", Mock(side_effect=abcfit.FitError("No work.")))
    cohort(DELTA, [{}], sessions=4, trials=60).original.to_csv("a.csv", index=False)
    command = "recover --model delta-rule --out out"
    given = CliRunner().invoke(main, f"{command} --design a.csv").stderr
    assert given.startswith("Read 240 trials from a.csv") and given.endswith("No work.\n")
    assert CliRunner().invoke(main, f"{command} --trials 60").stderr.startswith("Error: No work.")


@pytest.mark.parametrize(
    "columns",
    [
        {"Subject ID": ["a", "b"] * 30},
        {"rt": np.random.default_rng(1).integers(400, 1000, 60)},
        {'the "$block\'s"': ["practice 1"] * 4 + ["main"] * 56},
        {"phase": ["practice"] * 4 + ["main"] * 56, "item": [*range(59), "Mean"]},
    ],
)
def test_remedies_work_as_printed_in_both_interfaces(columns, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trials = abcfit.simulate(abcfit.model("ddm"), trials=60, rng=1)[["stimulus", "response", "rt"]]
    trials.assign(**columns).to_csv("a.csv", index=False)
    words, keywords = ["summarise", "a.csv", "--model", "ddm"], {}
    for _ in columns:
        told = CliRunner().invoke(main, words).stderr
        assert "read(" not in told
        words += shlex.split(re.search(r" (--.*?)(, or |\.\s)", told)[1])
        with pytest.raises(abcfit.DataError) as refusal:
            abcfit.read("a.csv", **keywords)
        assert "--" not in str(refusal.value)
        call = re.search(r"read\(.*?\)", str(refusal.value))[0]
        keywords |= eval(call, {"read": lambda _, **given: given})
    done = CliRunner().invoke(main, words)
    assert done.exit_code == 0, done.output
    assert all(told in done.stderr for told in abcfit.read("a.csv", **keywords).information)
