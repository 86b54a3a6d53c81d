"""Model recovery, and recovery by maximum likelihood."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit.cli import main
from abcfit.inference.method import Fitted
from abcfit.recovery.scores import confusion_table

from .readings import MODEL, recovered, scores

DELTA = abcfit.model("delta-rule")
QUICK = abcfit.MLE(bootstrap=0)


def test_confusion_matches_the_best_possible_classifier():
    """The mean reading has an SD of 0.5 under both models, and their centres are 1 apart."""
    narrow = MODEL.set(idle=1)
    models = {
        "low": narrow.prior(mean="normal(0, 0.3)"),
        "high": narrow.prior(mean="normal(1, 0.3)"),
    }
    result = recovered(models, trials=6, datasets=100, method=abcfit.Amortized(4096))
    right = result.confusion.query("true_model == chosen_model")["share"]
    best = stats.norm.cdf(0.5 / np.sqrt(0.09 + 1 / 6))
    assert right.mean() == pytest.approx(best, abs=3.5 * np.sqrt(best * (1 - best) / 200))
    assert list(result.recovery["model"]) == ["low", "high"]
    assert "The models can be told apart" not in repr(result)


def test_the_inverse_follows_bayes_rule_and_skips_failures():
    chosen = {"a": ["a", "a", "a", "b"], "b": ["a", "b", "", ""], "c": ["a", "b", "b", "b"]}
    rows = [(model, 10, one) for model, own in chosen.items() for one in own]
    table = confusion_table(pd.DataFrame(rows, columns=["model", "trials", "chosen_model"]))
    table = table.set_index(["true_model", "chosen_model"])
    assert table["share"]["b"].tolist() == [0.5, 0.5, 0]
    assert table["inverse_share"][:, "a"].tolist() == pytest.approx([1 / 2, 1 / 3, 1 / 6])
    assert table["inverse_share"][:, "c"].isna().all()


def test_ties_between_identical_models_are_broken_at_random():
    model = DELTA.set(learning_rate=0.1)
    result = recovered({"one": model, "two": model}, trials=60, datasets=30, method=QUICK)
    first = (result.datasets["chosen_model"] == "one").sum()
    assert stats.binomtest(int(first), 60).pvalue > 0.001
    assert "cannot all be told apart" in repr(result)
    assert result.recovery[["coverage_90", "rank_p", "contraction"]].isna().all(axis=None)


def test_bootstrap_intervals_are_expanded_at_every_level():
    draws = stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000)[:, None]
    fitted = Fitted(None, None, None, draws, np.full(len(draws), 1e-5), {}, resampled_clusters=10)
    for level, student in [(0.5, 0.703), (0.9, 1.833)]:
        assert fitted.interval(level)[1, 0] == pytest.approx(student * np.sqrt(10 / 9), abs=2e-3)
    assert replace(fitted, resampled_clusters=0).interval(0.9)[1, 0] == pytest.approx(
        1.645, abs=2e-3
    )


def test_truths_can_be_peoples_estimates():
    model = DELTA.set(timing="before")
    people = [
        abcfit.simulate(model.set(learning_rate=rate), trials=100, rng=1).assign(participant=name)
        for name, rate in {"a": 0.03, "b": 0.3}.items()
    ]
    data = abcfit.read(pd.concat(people, ignore_index=True))
    fit = abcfit.fit(data, model, replace(QUICK, check=False), rng=1, progress=False)
    result = recovered(model, design=data, trials=None, truths=fit, datasets=6, method=QUICK)
    counts = result.estimates["truth"].value_counts()
    assert counts.to_dict() == dict.fromkeys(fit.estimates["estimate"], 3)
    assert scores(result).loc["learning_rate", "correlation"] > 0.9
    with pytest.raises(abcfit.UsageError, match="none for ptn"):
        recovered(abcfit.model("ptn"), trials=60, truths=fit, method=QUICK)


def test_the_command_saves_a_result_that_loads_and_reports(tmp_path):
    command = (
        "recover --model delta-rule --model 'delta-rule learning_rate=0.5' --trials 40 --trials 80 "
        "--datasets 3 --bootstrap 100 --seed 1 --workers 1 --quiet --out"
    )
    done = CliRunner().invoke(main, [*shlex.split(command), str(tmp_path)], catch_exceptions=False)
    assert done.exit_code == 0
    assert "By maximum likelihood" in done.stdout
    assert "not a test" in done.stdout
    header = (tmp_path / "recovery.csv").read_text()
    assert header.startswith("model,parameter,correlation,bias,rmse,coverage_50,coverage_90,")
    assert (tmp_path / "confusion.csv").read_text().startswith("true_model,chosen_model,share,")
    assert abcfit.load(tmp_path).confusion["count"].sum() == 12
    assert "Simulated data" in (tmp_path / "report.html").read_text(encoding="utf-8")
