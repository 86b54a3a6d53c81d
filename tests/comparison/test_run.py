import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import abcfit
from abcfit.cli import main

from ..inference.mle.test_mle import regression_data
from ..reports.test_pages import visible_text
from ..support.comparisons import example_comparison
from ..support.forecasters import DELTA, LOG_ODDS, PTN, cohort, scored_by


def compared(data, models, **options):
    return abcfit.compare(data, models, rng=1, progress=False, **options)


def values(result, criterion, column="value"):
    rows = result.comparison[result.comparison["criterion"] == criterion]
    return rows.set_index(["participant", "model"])[column]


def codes(verdict):
    assert verdict["clear"] == (not verdict["findings"])
    return {finding["code"] for finding in verdict["findings"]}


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
    assert [(v["best"], v["clear"]) for v in one.run["verdicts"]] == [("log-odds", False)] + [
        ("log-odds", True)
    ] * 2, "two people are no majority"


def test_identical_models_are_not_told_apart(data):
    result = compared(data, {"a": LOG_ODDS, "b": LOG_ODDS}, method=abcfit.MLE(resample="trials"))
    assert (values(result, "log_k") == 0).all()
    assert not any(verdict["clear"] for verdict in result.run["verdicts"])


def test_a_hopeless_model_keeps_its_row_and_users_text_stays_text(data, tmp_path):
    def impossible(trials, arguments):
        return np.full((len(arguments["sigma"]), trials.scored.sum()), -np.inf)

    hopeless = scored_by(impossible, DELTA.set(learning_rate=0.1))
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


@pytest.mark.parametrize("limit", ["-0.04", "0", "2"])
def test_a_limit_that_says_nothing_is_not_given_as_a_factor(limit):
    verdict = example_comparison([[0, limit]]).run["verdicts"][0]
    assert codes(verdict) == {"small_lead"}
    assert "0.0" not in verdict["verdict"]


@pytest.mark.parametrize(
    ("people", "lead", "error", "method", "summed_error", "clear"),
    [
        (1, 3.5, 2.0, abcfit.ABC(), 2, False),
        (1, 4.5, 2.0, abcfit.ABC(), 2, True),
        (16, 2, 4.0, abcfit.ABC(), 16, False),
        (16, 2, 1.0, abcfit.ABC(), 4, True),
        (16, 2, 1.0, abcfit.Amortized(), 16, False),
    ],
)
def test_a_lead_within_its_error_is_not_clear(people, lead, error, method, summed_error, clear):
    result = example_comparison([[0, -lead]] * people, method=method, error=error)
    spreads = result.comparison.query("criterion == 'abc_log_bayes_factor'")["spread"]
    assert spreads.tolist()[:2] == pytest.approx([0, summed_error])
    verdict = result.run["verdicts"][0]
    assert codes(verdict) == (set() if clear else {"within_error"})


def test_small_leads_that_add_up_are_not_a_clear_one():
    result = example_comparison([[0, -0.3]] * 14, error=0.01)
    assert values(result, "abc_log_bayes_factor")["(all)", "abs-choice"] < -4
    assert codes(result.run["verdicts"][0]) == {"small_lead"}


@pytest.mark.parametrize(
    ("options", "doubts"),
    [
        ({}, set()),
        ({"information": [1, 7]}, {"prior_width"}),
        ({"information": [7, 1]}, set()),
        ({"right": 0.79}, {"confused"}),
        ({"converged": False}, {"unfinished"}),
        ({"missing": [(p, m) for p in range(8) for m in (0, 1)]}, {"all_miss"}),
        ({"edges": {(p, 1): "threshold" for p in range(8)}}, {"prior_edge"}),
        ({"edges": {(p, 0): "threshold" for p in range(8)}}, {"prior_edge"}),
        ({"edges": {(p, 1): "lapse" for p in range(8)}}, {"prior_edge"}),
        ({"edges": {(p, 0): "lapse" for p in range(8)}}, set()),
    ],
)
def test_what_casts_doubt_on_a_persons_lead_does_so_on_the_groups(options, doubts):
    result = example_comparison([[0, -6]] * 8, **options)
    assert [codes(verdict) for verdict in result.run["verdicts"]] == [doubts] * 9
    text = repr(result)
    assert ("ddm is clearly ahead" in text) == (not doubts)
    assert ("often confuses" in text) == ("confused" in doubts)


@pytest.mark.parametrize(
    ("gaps", "options", "doubts"),
    [
        ([-3, -4, -5], {}, set()),
        ([-3, -4, -5], {"information": [7, 1]}, set()),
        ([-0.1, -0.1, -0.1], {}, {"small_lead"}),
        ([30, -10, -30], {}, {"within_error"}),
        ([-3, -4, -5], {"right": 0.79}, {"confused"}),
        ([-3, -4, -5], {"edges": {(p, 1): "threshold" for p in range(8)}}, {"prior_edge"}),
        ([-3, -4, -5], {"missing": [(p, m) for p in range(8) for m in (0, 1)]}, {"all_miss"}),
    ],
)
def test_the_held_out_score_decides_against_the_bayes_factor(gaps, options, doubts):
    result = example_comparison([[-9, 0]] * 8, held_out=[[[0, 0, 0], gaps]] * 8, **options)
    verdicts = result.run["verdicts"]
    assert [(one["best"], codes(one)) for one in verdicts] == [("ddm", doubts)] * 9
    assert verdicts[0]["summed_best"] == "ddm"
    assert values(result, "abc_log_bayes_factor")["(all)", "ddm"] == -72
    assert values(result, "held_out")["(all)", "abs-choice"] == pytest.approx(8 * sum(gaps))
    errors = values(result, "held_out", "spread")
    assert errors["0", "abs-choice"] == pytest.approx(3 * stats.sem(gaps))
    assert errors["(all)", "abs-choice"] == pytest.approx(24 * stats.sem(gaps * 8))


def log_density(y, mean, sd):
    return stats.norm.logpdf(y, mean, sd)


@abcfit.define_model(
    returns="y",
    parameters={"mean": "normal(0, 2)", "sd": 1.0},
    log_likelihood=log_density,
    batched=True,
)
def normal(mean, sd, n_simulations, n_trials, rng):
    return rng.normal(mean, sd, (n_simulations, n_trials))


def measured(sd=1.0):
    return abcfit.read(pd.DataFrame({"y": np.random.default_rng(1).normal(1, sd, 240)}))


@pytest.mark.parametrize(
    ("method", "factor"),
    [
        (abcfit.MCMC(100), {"log_bayes_factor"}),
        (abcfit.Amortized(4096), {"abc_log_bayes_factor"}),
        (abcfit.ABC(particles=200, max_simulations=8000, skip_bayes_factor=True), set()),
    ],
    ids=["mcmc", "amortized", "abc"],
)
def test_every_method_gives_the_held_out_score_of_the_closed_form(method, factor, tmp_path):
    data, exact = measured(), []
    y, odd = data.original["y"].to_numpy(float), np.arange(240) // 20 % 2 == 1
    for sd in (1, 2):
        variance = 1 / (1 / 4 + 120 / sd**2)
        means = np.where(odd, y[~odd].sum(), y[odd].sum()) * variance / sd**2
        exact.append(stats.norm.logpdf(y, means, np.sqrt(sd**2 + variance)).sum())
    result = compared(data, {"right": normal, "wide": normal.set(sd=2)}, method=method)
    [_, behind] = values(result, "held_out")
    assert behind / 240 == pytest.approx((exact[1] - exact[0]) / 240, abs=0.02)
    assert {name for name in result.comparison["criterion"] if "bayes" in name} == factor
    assert abcfit.load(result.save(tmp_path)) == result
    text = visible_text((tmp_path / "report.html").read_text("utf-8"))
    assert ("ABC" in text + repr(result)) == (method.name != "mcmc")


def test_a_comparison_needs_a_held_out_score_or_a_bayes_factor():
    method = abcfit.ABC(skip_bayes_factor=True)
    with pytest.raises(abcfit.UsageError, match="only the Bayes factor can compare"):
        example_comparison([[0, -9]], method=method)
    with pytest.raises(abcfit.UsageError, match="do not skip"):
        abcfit.recover({"a": normal, "b": normal.set(sd=2)}, trials=50, method=method)


@pytest.mark.parametrize(("sd", "doubts"), [(1, set()), (3, {"all_miss"})])
def test_by_likelihood_no_lead_is_clear_if_every_model_misses(sd, doubts):
    result = compared(measured(sd), {"near": normal, "far": normal.set(sd=0.4)})
    [verdict] = result.run["verdicts"]
    assert (verdict["best"], codes(verdict)) == ("near", doubts)
    assert result.checks.groupby("model")["flagged"].any().to_dict() == {
        "near": sd != 1,
        "far": True,
    }
    assert "Absolute fit" in [section.title for section in result.outline().sections]


def test_a_groups_lead_is_said_to_rest_only_on_the_doubt_that_undoes_it():
    missing = [(p, m) for p in range(8) for m in (0, 1)]
    result = example_comparison([[0, -6]] * 9, missing=missing, edges={(0, 1): "threshold"})
    assert codes(result.run["verdicts"][0]) == {"all_miss"}


def test_a_groups_lead_survives_one_doubtful_person_and_keeps_a_doubtful_opponent():
    one = example_comparison([[0, -6]] * 9, edges={(0, 1): "threshold"}).run["verdicts"]
    assert [verdict["clear"] for verdict in one[:3]] == [True, False, True]
    # Eight to none would be clear, and eight to two is not.
    edges = {(person, 1): "threshold" for person in range(8, 16)}
    split = example_comparison([[0, -9]] * 14 + [[-9, 0]] * 2, edges=edges)
    assert codes(split.run["verdicts"][0]) == {"prior_edge"}


def test_a_limit_on_the_leaders_evidence_does_not_count_for_it():
    measured, limited = (
        example_comparison([[0, -9]] * 8 + [[own, 0]] * 3).run["verdicts"][0]
        for own in (-0.1, "-0.1")
    )
    assert (codes(measured), codes(limited)) == (set(), {"within_error"})


def test_a_maximum_on_the_edge_of_the_search_decides_nothing():
    data = cohort(LOG_ODDS, [{"alpha": 0.6, "sigma": 0.5}] * 8)
    held_back = LOG_ODDS.prior(alpha="uniform(-0.5, -0.3)")
    for rival, doubts in [(held_back, {"prior_edge"}), (LOG_ODDS.set(alpha=-0.3), set())]:
        verdicts = compared(data, {"free": LOG_ODDS, "rival": rival}, workers=1).run["verdicts"]
        assert [(one["best"], codes(one)) for one in verdicts] == [("free", doubts)] * 9


@pytest.mark.parametrize("name", ["comparison-abc", "comparison-mle"])
def test_a_format_1_comparison_opens_whole_and_claims_nothing_unchecked(name, tmp_path):
    folder = Path(__file__).parents[1] / "results" / "saved" / "format-1" / name
    result, saved = abcfit.load(folder), json.loads((folder / "run.json").read_text())
    for old, new in zip(saved["verdicts"], result.run["verdicts"], strict=True):
        assert codes(new) == {"unchecked"}
        assert old.items() <= (new | new["as_saved"]).items()
    assert result.run["verdicts"][0]["best"] == saved["verdicts"][0]["random_effects"]["best"]
    for table, schema in saved["tables"].items():
        assert getattr(result, table)[list(schema["columns"])].shape[0] == schema["rows"]
    assert result.checks["residual"].isna().all()
    assert abcfit.load(result.save(tmp_path)) == result
    assert "delta-rule is clearly" not in (tmp_path / "report.html").read_text()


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
