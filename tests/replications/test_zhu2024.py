"""Zhu, Sundh, Spicer, Chater & Sanborn (2024), on simulations."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import abcfit
from abcfit.cli import main
from abcfit.core.rng import Streams
from abcfit.replications.zhu2024 import choices, setting
from abcfit.replications.zhu2024.published import EFFECTS, REASONS
from abcfit.replications.zhu2024.run import effect_table, measure_table
from abcfit.replications.zhu2024.setting import OURS, Lab, average
from abcfit.replications.zhu2024.verdicts import ALPHA, Measure, judged, overall

N_TESTS = 200
"""No fewer than a whole run corrects for."""


def lab(name, **overrides):
    return Lab(name, OURS, Streams(1), overrides)


def verdicts(samples, n_tests=1, **limits):
    rows = [Measure("", values, **limits).row() for values in samples]
    return judged(pd.DataFrame(rows), n_tests)["verdict"]


def assert_near(values, exact):
    assert abs(np.mean(values) - exact) < 4 * stats.sem(values)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The whole command, on too few experiments to settle most effects."""
    folder = tmp_path_factory.mktemp("zhu2024")
    command = ["replicate", "zhu2024", "--out", str(folder), "--seed", "1", "--workers", "1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(setting, "EXPERIMENTS", 2)
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    return folder


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-2, 2), st.floats(0.1, 3), st.integers(1, 200))
def test_a_verdict_is_that_of_corrected_one_sided_t_tests(mean, sd, n_tests):
    values, level = np.random.default_rng(1).normal(mean, sd, 32), ALPHA / (2 * n_tests)

    def clearly(side, limit):
        return stats.ttest_1samp(values, limit, alternative=side).pvalue < level

    verdict = verdicts([values], n_tests, above=-1, below=1).item()
    assert (verdict == "shown") == (clearly("greater", -1) and clearly("less", 1))
    assert (verdict == "absent") == (clearly("less", -1) or clearly("greater", 1))


def test_a_certain_but_trivial_effect_is_absent_and_a_noisy_null_is_no_equivalence():
    rng = np.random.default_rng(1)
    assert verdicts([rng.normal(0.005, 1e-6, 32)], above=0.01).item() == "absent"
    assert verdicts([rng.normal(0, 1, 32)], above=-0.05, below=0.05).item() == "inconclusive"
    assert verdicts([np.full(32, np.nan)], above=0).item() == "undefined"


def test_an_effect_needs_all_of_its_measures():
    assert overall(["shown", "shown"]) == "shown"
    assert overall(["shown", "inconclusive"]) == "inconclusive"
    assert overall(["inconclusive", "absent", "shown"]) == "absent"


def test_table_2_has_the_papers_totals():
    marks = pd.DataFrame([effect.expected for effect in EFFECTS.values()])
    totals = {model: (marks[model].sum(), marks[model].count()) for model in marks}
    assert totals == {
        "sprt": (4, 10),
        "bayesian-sampler": (5, 7),
        "no-prior": (16, 22),
        "direct": (15, 22),
        "fixed-n": (15, 22),
        "full": (22, 22),
    }


def test_the_bayesian_samplers_measures_match_their_closed_forms():
    sampler = lab("bayesian-sampler")
    slope, _, z5 = EFFECTS["conservatism and probabilistic identities"].test(sampler)
    assert_near(slope.values, 5 / 7)
    assert_near(z5.values, (3 * 0.45 + 2) / 5 - (5 * 0.45 + 1) / 7)  # P(A) is 0.45 on average
    assert_near(EFFECTS["explicit subadditivity"].test(sampler)[1].values, 1 / 7)
    assert_near(EFFECTS["partition dependence"].test(sampler)[0].values, 3.5 / 12 - 0.5)
    both, one = np.ogrid[:4, :6]
    chance = stats.binom.pmf(both, 3, 0.05) * stats.binom.pmf(one, 5, 0.1)
    rate = chance[(both + 1) / 5 > (one + 1) / 7].sum()
    assert_near(EFFECTS["conjunction fallacy"].test(sampler)[0].values, rate)


def test_shuffled_decisions_match_the_gamblers_ruin():
    trials = choices.decisions(lab("direct", adaptive_prior=False), "accuracy", 0.5)
    odds = stats.norm.cdf(0.5) / stats.norm.sf(0.5)
    assert_near(average(trials["correct"]), 1 / (1 + odds**-OURS.accuracy_threshold))
    assert len(np.unique(trials["order"], axis=0)) == setting.EXPERIMENTS


def test_the_full_model_shows_every_effect():
    measures = judged(measure_table(lab("full"), EFFECTS), N_TESTS)
    assert measures["effect"].nunique() == 22
    assert measures.loc[measures["verdict"] != "shown", "measure"].tolist() == []


@pytest.mark.parametrize(
    ("model", "lost"),
    [
        ("no-prior", ["conjunction fallacy", "partition dependence", "mean-variance relationship"]),
        ("direct", ["anchoring", "long-range autocorrelation in estimates"]),
        ("fixed-n", ["repulsion", "slow errors", "confidence falls with RT across trials"]),
    ],
)
def test_a_variant_loses_the_effects_of_what_it_removes(model, lost):
    measures = judged(measure_table(lab(model), lost), N_TESTS)
    assert set(measures.groupby("effect")["verdict"].agg(overall)) == {"absent"}


def test_the_folder_has_table_2_and_every_figure(folder):
    effects = pd.read_csv(folder / "effects.csv")
    assert list(effects)[:4] == ["effect", "model", "expected", "found"]
    assert effects["expected"].dtype == effects["found"].dtype == bool
    assert (effects["model"] == "full").sum() == 22
    for number in [*range(4, 13), "S1", "S2", "S3"]:
        svg = (folder / "figures" / f"figure-{number}.svg").read_text(encoding="utf-8")
        assert ("Simulated data" in svg) == (number not in ("S1", "S2"))


def test_the_report_states_what_was_found_and_not_what_was_hoped(folder):
    result = abcfit.load(folder)
    found = result.effects.query("model == 'full'")["found"].sum()
    assert found < 22
    assert f"shows {found} of 22 effects" in repr(result)
    assert "Inconclusive, against the paper: slow errors (full model)" in repr(result)
    assert result.run["settings"]["tests"] == len(result.measures) + len(result.reruns) <= N_TESTS


def test_a_reason_is_given_only_for_the_difference_that_it_explains(folder):
    measures = abcfit.load(folder).measures
    noted = {
        verdict: set(effect_table(measures.assign(verdict=verdict)).query("note != ''")["model"])
        for verdict in ("shown", "inconclusive")
    }
    assert noted == {"shown": {"fixed-n"}, "inconclusive": set()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3, 4, 5])
def test_other_seeds_give_the_same_verdicts(seed):
    result = abcfit.replicate("zhu2024", rng=seed, workers=1, progress=False)
    effects, reruns = result.effects, result.reruns
    differing = effects[effects["found"] != effects["expected"]]
    assert set(zip(differing["effect"], differing["model"], strict=True)) == set(REASONS)
    assert "inconclusive" not in set(effects["verdict"])
    lacking = reruns[reruns["change"].str.startswith("Appendix") & (reruns["verdict"] != "shown")]
    assert lacking["effect"].nunique() == 3
