import shlex
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit.cli import main

from .forecasters import DELTA, LOG_ODDS, PTN, cohort
from .inference.test_mle import regression_data
from .results.comparisons import example_comparison


def compared(data, models, **options):
    return abcfit.compare(data, models, rng=1, progress=False, **options)


def values(result, criterion, column="value"):
    rows = result.comparison[result.comparison["criterion"] == criterion]
    return rows.set_index(["participant", "model"])[column]


@pytest.fixture(scope="module")
def data():
    return cohort(LOG_ODDS, [{"alpha": 0.1, "sigma": 0.5}, {"beta": 1.3, "sigma": 0.5}])


def test_log_k_is_the_papers_composite_over_whole_sessions(data):
    result = compared(data, {"full": LOG_ODDS, "unbiased": LOG_ODDS.set(alpha=0, beta=1)})
    rows = regression_data(data)
    log_k = np.zeros(4)
    for fold in range(4):
        held = (rows["session"] - 1) % 4 == fold
        for _, own in rows.groupby("participant"):
            seen = own[~held[own.index]]
            for sign, line in [(1, np.polyfit(seen.x, seen.y, 1)), (-1, [1, 0])]:
                sd = np.sqrt(np.mean((seen.y - np.polyval(line, seen.x)) ** 2))
                log_k[fold] += sign * stats.norm.logpdf(own.y, np.polyval(line, own.x), sd).sum()
        log_k[fold] -= (6 - 2) / 2 * np.log(np.sum(~held))
    assert values(result, "log_k")["(all)", "unbiased"] == pytest.approx(-log_k.mean())
    assert values(result, "log_k", "spread")["(all)", "unbiased"] == pytest.approx(
        log_k.std(ddof=1)
    )
    assert values(result, "bic", "rank")["(all)"].to_dict() == {"full": 1, "unbiased": 2}


def test_the_true_model_wins_on_any_number_of_workers(data):
    one, two = (compared(data, [DELTA, LOG_ODDS, PTN], workers=n) for n in (1, 2))
    assert one == two
    assert [(v["best"], v["clear"]) for v in one.run["verdicts"]] == [("log-odds", True)] * 3


def test_identical_models_are_not_told_apart(data):
    result = compared(data, {"a": LOG_ODDS, "b": LOG_ODDS}, method=abcfit.MLE(resample="trials"))
    assert (values(result, "log_k") == 0).all()
    assert not any(verdict["clear"] for verdict in result.run["verdicts"])


def test_a_hopeless_model_keeps_its_row_and_users_text_stays_text(data, tmp_path):
    def impossible(trials, arguments):
        return np.full((len(arguments["sigma"]), trials.scored.sum()), -np.inf)

    hopeless = replace(DELTA.set(learning_rate=0.1), log_likelihood=impossible)
    result = compared(data, {"<script>$a_$": hopeless, "=1+1": LOG_ODDS})
    assert values(result, "log_likelihood")["p0", "<script>$a_$"] == -np.inf
    assert result.run["verdicts"][0]["best"] == "=1+1"
    assert abcfit.load(result.save(tmp_path / "out")) == result
    assert "<script>" not in (tmp_path / "out" / "report.html").read_text()


def test_whoever_one_model_cannot_fit_is_left_out_of_the_pool(data):
    table = data.original
    short = abcfit.read(table.assign(participant=["few"] * 3 + list(table["participant"][3:])))
    result = compared(short, [LOG_ODDS.share("alpha"), DELTA])
    assert list(result.run["failures"]) == ["few"]
    assert values(result, "n_parameters")["(all)"].to_dict() == {"log-odds": 5, "delta-rule": 4}
    assert values(result, "n_scored")["(all)"].nunique() == 1


def test_models_scored_on_different_trials_are_refused(data):
    rounded = abcfit.read(data.original.round({"estimate": 1}))
    with pytest.raises(abcfit.UsageError, match="different trials cannot be compared"):
        compared(rounded, [LOG_ODDS.set(trials="all"), DELTA.set(trials="adjusted")])


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([DELTA], "at least two"),
        ([DELTA, DELTA], "given twice"),
        ([DELTA, abcfit.model("ptn:process")], "has no likelihood"),
    ],
)
def test_impossible_comparisons_are_explained(data, models, message):
    with pytest.raises(abcfit.UsageError, match=message):
        compared(data, models, method=abcfit.MLE())


def test_a_bound_on_the_evidence_is_not_rounded_up():
    assert example_comparison([[0, "-5.19"]]).run["verdicts"][0]["verdict"].endswith("least 5.1.")


@pytest.mark.parametrize(
    ("people", "lead", "error", "method", "summed_error", "clear"),
    [
        (1, 3.5, 2.0, abcfit.ABC(), 2, False),
        (1, 4.5, 2.0, abcfit.ABC(), 2, True),
        (16, 0.3, 0.75, abcfit.ABC(), 3, False),
        (16, 0.3, 0.25, abcfit.ABC(), 1, True),
        (16, 0.3, 0.25, abcfit.Amortized(), 4, False),
    ],
)
def test_a_lead_within_its_error_is_not_clear(people, lead, error, method, summed_error, clear):
    result = example_comparison([[0, -lead]] * people, method=method, error=error)
    spreads = result.comparison.query("criterion == 'abc_log_bayes_factor'")["spread"]
    assert spreads.tolist()[:2] == pytest.approx([0, summed_error])
    verdict = result.run["verdicts"][0]
    assert verdict["clear"] is clear
    assert (f"standard error of {summed_error}.0" in verdict["verdict"]) is not clear


def test_the_pools_error_is_against_its_own_best_model():
    table = example_comparison([[0, -9, -9], [-1, 0, -1], [0, -9, "-9"]], error=1).comparison
    pool = table.query("participant == '(all)' and criterion == 'abc_log_bayes_factor'")
    assert pool["spread"].tolist() == pytest.approx([0, 3**0.5, 3**0.5])


def test_an_option_reaches_the_models_that_have_its_name(data, tmp_path):
    data.original.to_csv(tmp_path / "data.csv", index=False)
    command = (
        f"compare {tmp_path}/data.csv --model delta-rule --model log-odds --out {tmp_path}/out "
        "--model 'log-odds alpha=0 share=beta' --set hazard=0.02 --set timing=before --quiet"
    )
    assert CliRunner().invoke(main, shlex.split(command), catch_exceptions=False).exit_code == 0
    models = abcfit.load(tmp_path / "out").run["settings"]["models"].values()
    assert [(m["fixed"].get("hazard"), m["fixed"].get("alpha"), m["shared"]) for m in models] == [
        (None, None, []),
        (0.02, None, []),
        (0.02, 0, ["beta"]),
    ]
