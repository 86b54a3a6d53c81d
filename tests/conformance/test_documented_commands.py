"""Every `abcfit` command in the README and the docs, and the Python that a new user starts from.

Most stop once their data, models and options have passed every check. Those of the pages in
`RUN_IN_FULL`, and those whose result a later command reads, go on to the end with small budgets.
"""

import inspect
import re
import shlex
import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit.cli import main
from abcfit.execution import Execution

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "docs/guide/tutorial.md"
RUN_IN_FULL = ("README.md", "own-model.md", "tutorial.md")
SMALL = {
    "abc": {"particles": 100, "max_simulations": 5120},
    "amortized": {"simulations": 8192},
}


class Validated(Exception):
    pass


def blocks_of(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def run_python(blocks):
    names = {"__name__": "example"}
    for block in blocks:
        exec(block, names)
    return SimpleNamespace(**names)


def commands_of(page):
    lines = "".join(blocks_of(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("abcfit ")]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if commands_of(page)
]


def values_of(option, words):
    return [value for word, value in pairwise(words) if word == option]


def write_study(words):
    """The docs' `study.csv` stands for the reader's file, so it gets the columns that they name."""
    table = abcfit.simulate(abcfit.model("ddm"), trials=200, rng=1).drop(columns="confidence")
    table["instruction"] = np.repeat(["speed", "accuracy"], 100)
    table["rt"] *= 1000 if values_of("--rt-unit", words) == ["ms"] else 1
    if "--covariates" in words:
        ids = np.arange(10)
        people = pd.DataFrame({"participant": ids, "age": 20 + ids**2, "group": list("ab") * 5})
        people.to_csv(*values_of("--covariates", words), index=False)
        table = table.sample(frac=1, random_state=1).assign(participant=np.repeat(ids, 20))
    if "--label" in words:
        table["stimulus"] = np.where(table["stimulus"] > 0, "right", "left")
        table = table.assign(response=table["response"].map({-1: "f", 1: "j"}), phase="main")
    names = dict(pair.split("=") for pair in values_of("--column", words))
    table.rename(columns=names).to_csv("study.csv", index=False)


def shrunk(words):
    if words[0] not in ("fit", "compare", "recover"):
        return words
    smaller, pooled = ["--workers=1"], "--hierarchical" in words
    [method] = values_of("--method", words) or ["abc"]
    # One person's fit by the DDM's likelihood is quick as it stands.
    if pooled or any(not model.startswith("ddm") for model in values_of("--model", words)):
        smaller += [f"--{name.replace('_', '-')}={size}" for name, size in SMALL[method].items()]
    if "forstmann" in words and "--participant" not in words:
        smaller += [f"--participant={person}" for person in range(1, 6 if pooled else 3)]
    if words[0] == "recover":
        smaller.append("--datasets=2")
    return [*words, *smaller]


def stop(*arguments):
    raise Validated


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_work(page, shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("ABCFIT_DATA", str(shared_data))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    saved = r"Save this as `(\w+\.py)`:\s+```python\n(.*?)```"
    for name, code in re.findall(saved, page.read_text("utf-8"), re.DOTALL):
        Path(name).write_text(code, "utf-8")

    commands, public = commands_of(page), {path.name for path in shared_data.iterdir()}
    for position, words in enumerate(commands):
        if "study.csv" in words:
            write_study(words)
        later = {
            word
            for one in commands[position + 1 :]
            for before, word in pairwise(one)
            if before != "--out"
        }
        in_full = page.name in RUN_IN_FULL or later.intersection(values_of("--out", words))
        if page.name == "README.md" and words in commands_of(TUTORIAL):  # it runs in full there
            in_full = False
        words = [str(shared_data / w) if Path(w).parts[0] in public else w for w in words]
        if "--scheduler" in words:  # its address is an example, which must never be called
            del words[words.index("--scheduler") : words.index("--scheduler") + 2]
        with monkeypatch.context() as patch:
            if not in_full:
                patch.setattr(Execution, "run", stop)
            if words[0] != "simulate" and "--out" in words and not in_full:
                words = [*words, "--out", f"unfinished-{position}"]
            result = CliRunner().invoke(main, shrunk(words) if in_full else words)
        passed = result.exit_code == 0 or isinstance(result.exception, Validated)
        assert passed, f"abcfit {shlex.join(words)}\n{result.output}\n{result.exception!r}"
    if page == TUTORIAL:  # its Python reads the commands' results
        run_python(blocks_of(page, "python"))


def shrunk_verb(verb, **sizes):
    signature = inspect.signature(verb)

    def run(*arguments, **keywords):
        given = signature.bind(*arguments, **keywords).arguments
        method = given.get("method") or abcfit.ABC()
        method = replace(method, **SMALL[method.name])
        return verb(**given | sizes | {"method": method, "workers": 1})

    return run


def test_the_readmes_python_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "README.md"
    write_study(next(words for words in commands_of(page) if "study.csv" in words))
    for name, sizes in {"fit": {}, "compare": {}, "recover": {"datasets": 2}}.items():
        monkeypatch.setitem(vars(abcfit), name, shrunk_verb(getattr(abcfit, name), **sizes))
    run_python(blocks_of(page, "python"))
    saved = {type(abcfit.load(page.parent)) for page in Path().glob("*/report.html")}
    assert saved == {abcfit.FitResult, abcfit.ComparisonResult, abcfit.RecoveryResult}


def test_the_python_of_a_fit_works(shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("ABCFIT_DATA", str(shared_data))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(vars(abcfit), "fit", shrunk_verb(abcfit.fit))
    example = run_python(blocks_of(ROOT / "docs/guide/fitting.md", "python"))
    assert example.draws["weight"][example.higher].sum() > 0.5
    assert isinstance(abcfit.load("python-fit"), abcfit.FitResult)


@pytest.mark.parametrize("name", ["your-data.md", "groups.md", "comparing.md"])
def test_the_guides_python_passes_every_check(name, shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("ABCFIT_DATA", str(shared_data))
    monkeypatch.setattr(Execution, "run", stop)
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "guide" / name
    for words in commands_of(page):
        if "study.csv" in words:
            write_study(words)
    with nullcontext() if name == "your-data.md" else pytest.raises(Validated):
        run_python(blocks_of(page, "python"))


def test_the_python_of_joint_fits_passes_every_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, stopped = ROOT / "docs/guide/joint.md", []
    for words in commands_of(page)[:2]:
        assert CliRunner().invoke(main, words).exit_code == 0

    def until_validated(verb, *arguments, **keywords):
        with pytest.raises(Validated):
            verb(*arguments, **keywords)
        stopped.append(verb.__name__)

    monkeypatch.setattr(Execution, "run", stop)
    for name in ("fit", "compare", "recover"):
        monkeypatch.setitem(vars(abcfit), name, partial(until_validated, getattr(abcfit, name)))
    run_python(blocks_of(page, "python"))
    assert stopped == ["fit", "compare", "recover"]


@pytest.fixture(scope="module")
def own():
    pages = [ROOT / "docs" / folder / "own-model.md" for folder in ("guide", "reference")]
    return run_python([block for page in pages for block in blocks_of(page, "python")])


def test_the_example_summaries_join_the_tasks_statistics(own):
    @abcfit.define_model(
        returns=["response", "rt"], parameters={"mean": "uniform(0.1, 2)"}, summaries=own.speed
    )
    def guess(stimulus, mean, rng):
        return rng.choice([-1, 1], len(stimulus)), 0.3 + rng.exponential(mean, len(stimulus))

    table = abcfit.simulate(own.race, trials=200, rng=1)
    fit = shrunk_verb(abcfit.fit)(abcfit.read(table), guess, rng=1)
    observed = fit.checks.set_index("statistic")["observed"]
    assert observed["share correct"] == pytest.approx((table.response == table.stimulus).mean())


def test_the_example_density_is_that_of_the_race(own):
    response, rt = own.race.simulator.function.call(
        np.ones(20_000), 1, 1.5, 0.3, np.random.default_rng(1)
    )
    times = np.arange(0.3005, 1, 0.001)
    chance = np.exp(own.race_density(1, times, 1, 1, 1.5, 0.3)).sum() * 0.001
    assert chance == pytest.approx(np.mean((response == 1) & (rt < 1)), abs=2 / np.sqrt(20_000))


def test_the_example_likelihood_finds_the_values_that_were_simulated(own):
    odds = np.tile(np.repeat([0.2, 0.8], 25), 8)
    design = abcfit.read(pd.DataFrame({"p_left": odds, "p_right": 1 - odds}))
    table = abcfit.simulate(own.bandit.set(alpha=0.3, beta=4), design=design, rng=1)
    fit = abcfit.fit(
        abcfit.read(table), own.bandit, abcfit.MLE(bootstrap=0, check=False), rng=1, workers=1
    )
    played = table["choice"].to_numpy(), table["reward"].to_numpy()
    gain = fit.run["fits"][0]["log_likelihood"] - own.log_chances(*played, 0.3, 4).sum()
    assert 0 <= 2 * gain < stats.chi2.ppf(0.999, df=2)  # Wilks's theorem
