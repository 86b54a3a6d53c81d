"""A model in a user's file, and its journey to another process."""

import subprocess
import sys

import cloudpickle
import numpy as np
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.cli.given import split_specification
from abcfit.define.files import IN_A_FILE

SOURCE = '''
import abcfit
import beside_the_model

@abcfit.define_model(returns="y", parameters={"mean": "normal(0, 1)"})
def shifted(mean, n_trials, rng):
    """A mean and a shift."""
    return rng.normal(mean + below(), 1, n_trials)

def below():
    return beside_the_model.shift()
'''


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (folder := tmp_path / "my models").mkdir()
    (folder / "beside_the_model.py").write_text("def shift():\n    return 100\n")
    (folder / "a model.py").write_text(SOURCE)
    yield folder / "a model.py"
    sys.modules.pop("beside_the_model", None)


@pytest.mark.parametrize("path", ["m.py", "my models/a b.py", r"C:\My Models\m.py", "a.py x/m.py"])
def test_a_path_may_hold_spaces_and_a_drive(path):
    name, *changes = split_specification(f"{path}:race drift=1 share=k")
    assert IN_A_FILE.fullmatch(name).groups() == (path, "race")
    assert changes == ["drift=1", "share=k"]


def test_the_command_line_takes_a_file(file, tmp_path):
    def run(*words):
        return CliRunner().invoke(main, list(map(str, words)))

    assert "shifted: A mean and a shift" in run("models", file).output
    run(
        "simulate", "--model", f"{file}:shifted mean=5", "--trials", 99, "--out", tmp_path / "s.csv"
    )
    y = abcfit.read(tmp_path / "s.csv").original["y"].astype(float)
    assert y.mean() == pytest.approx(105, abs=0.6)
    for name, message in [
        (f"{file}:shfted", "Name one of a model.py:shifted"),
        (f"{file}:below", "@abcfit.define_model"),
        ("absent.py:shifted", "There is no file absent.py"),
    ]:
        refused = run("models", name)
        assert refused.exit_code == 2 and message in refused.output


def test_a_second_model_is_not_given_the_first_ones_module(file, tmp_path):
    (tmp_path / "beside_the_model.py").write_text("def shift():\n    return -100\n")
    (tmp_path / "rival.py").write_text(SOURCE)
    abcfit.model(str(file))
    with pytest.raises(abcfit.UsageError, match=r"Rename the one beside rival\.py"):
        abcfit.model(str(tmp_path / "rival.py"))


def test_it_travels_without_its_files(file):
    model = abcfit.model(f"{file}:shifted")
    code = (
        "import pickle, sys, abcfit; model = pickle.load(sys.stdin.buffer); "
        "print(abcfit.simulate(model, trials=3, rng=1)['y'].tolist())"
    )
    there = subprocess.check_output([sys.executable, "-c", code], input=cloudpickle.dumps(model))
    assert there.decode().strip() == str(abcfit.simulate(model, trials=3, rng=1)["y"].tolist())


def test_the_digest_follows_the_files(file):
    def digest():
        return abcfit.model(str(file)).source_digest

    seen = [digest(), digest()]
    file.write_text(SOURCE.replace("return beside", "return 2 * beside"))
    seen.append(digest())
    file.with_name("beside_the_model.py").write_text("def shift():\n    return 1\n")
    assert seen[0] == seen[1] and len({*seen, digest()}) == 3
    assert abcfit.model("ddm").source_digest == ""


def test_the_digest_follows_a_notebooks_helpers_and_constants():
    def digest(helper="x + 1", table=(1, 2)):
        cell = {"__name__": "a notebook", "TABLE": np.array(table)}
        exec(f"def helper(x): return {helper}\ndef f(mean): return helper(mean) * TABLE", cell)
        return abcfit.define_model(returns="y", parameters={"mean": 0})(cell["f"]).source_digest

    assert digest() == digest()
    assert len({digest(), digest(helper="x + 2"), digest(table=(1, 3))}) == 3
