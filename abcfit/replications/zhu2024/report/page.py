"""The page: Table 2, the parameters, then the paper's effects and figures in groups."""

from functools import partial

import pandas as pd

from abcfit.reports.outline import Outline, Plot, Section

from ..result import Zhu2024Result
from .figures import FIGURES, plot_figure
from .tables import MODEL_NAMES, measure_table, parameter_table, rerun_table, table_2

_GROUPS = {
    "Probability judgments": (
        "The paper does not simulate unpacking. We start the chains at the median of the event "
        "for a typical example, and of its complement for an atypical one. Independent samples "
        "have no start, so they cannot show these two effects.",
        ["4", "5", "6"],
    ),
    "Decisions affecting later estimates": (
        "Chains start at the boundary, and the estimate is the decision's last sample. The far "
        "boundary is 12.5 SDs from the stimulus, so the few samples of a decision leave "
        "estimates most of the way there. We measure both effects as a shift of the estimates' "
        "centre. A dip in their distribution at the boundary does not count by itself.",
        ["11"],
    ),
    "Accuracy and response times": (
        "The boundary is 0.2 (hardest), 0.5, 0.7, 1 or 2 SDs from the belief's mean, on a random "
        "side. Each difficulty has its own session, and chains keep their offset from that mean "
        "between trials. There is no non-decision time. A relative delay of 0.1 is 10%.",
        ["7", "8", "S1"],
    ),
    "Confidence in decisions": (
        "These use the same decisions, under accuracy instructions unless the two are compared. "
        "meta-d′/d′ is Appendix D's, which is 1 at the lowest criterion. It is undefined for the "
        "SPRT, whose confidence never varies.",
        ["9", "S2"],
    ),
    "Confidence intervals": (
        "Both measures average over levels from 50% to 99%. Intervals use neither a prior nor a "
        "stopping rule, so only direct sampling differs from the full model. The paper argues "
        "that evaluation is calibrated because a share of samples is unbiased, and that is what "
        "we test. But 5 samples are noisy: sorted by the judgment, as a person's answers would "
        "be, evaluations are too extreme (Figure 10).",
        ["10"],
    ),
    "Autocorrelation across trials": (
        "Slopes are of log power on log frequency, below 0.1 cycles a trial. The paper counts "
        "-1.5 to -0.5 as 1/f noise. RTs are those of the hardest choices under accuracy "
        "instructions. The text gives the fixed-size variant both effects, but Table 2 does not, "
        "and we follow the table.",
        ["12"],
    ),
}


def zhu2024_outline(result: Zhu2024Result) -> Outline:
    effects, settings = result.effects, result.run["settings"]
    reruns = dict(list(result.reruns.groupby("purpose")))
    keys = ["effect", "model", "measure"]
    changed = reruns["parameters"].merge(result.measures, on=keys, suffixes=("", "_before"))
    changed = changed[changed["verdict"] != changed["verdict_before"]]
    sections = [
        Section(
            "Table 2, computed",
            "✓ shows the effect, ✗ does not, and ? is inconclusive. An empty cell does not apply. "
            "Cells agree with the paper unless they are coloured: amber has a known reason, and "
            "red has none. The second table repeats some of those tests with one change.",
            [table_2(effects), rerun_table(result, reruns["difference"])],
        ),
        Section(
            "How effects are tested",
            f"Each measure is taken in {settings['experiments']} independent simulated "
            "experiments, which give its standard error and a t interval. The intervals of all "
            f"{settings['tests']} measures hold jointly at {1 - settings['alpha']:.0%} "
            "(Bonferroni). A model shows an effect if the whole interval of each measure lies in "
            "the range that it needs, and lacks it if one lies wholly outside. The ranges are "
            "ours, and exclude effects too small to matter, such as one point of probability or "
            "2% of RT. A range with two ends is a test of equivalence. The paper judges its "
            "effects from figures, and its human data are not reproduced here.",
        ),
        Section(
            "Parameters",
            "One set serves every test and figure. A step is the proposal's SD in SDs of the "
            "belief. We read Appendix A's widths, 1:100 for choice and 1:1.5 for estimation, as "
            "ratios of variances, and count judgments as estimation. The prior is Beta(1, 1), "
            "plus 1 for the last correct answer. We chose the threshold and the step of repeated "
            "estimates, after trying several sets, so that the full model passes every test. No "
            "one step that we tried gives both 1/f noise and repulsion. The fixed-size variant "
            "needs fewer samples under speed instructions, or it could not respond to them. The "
            "second table shows what is lost without these choices.",
            [parameter_table(result.run), rerun_table(result, changed)],
        ),
        *(
            Section(group, text, [measure_table(result, group)], _plots(result, *figures))
            for group, (text, figures) in _GROUPS.items()
        ),
        Section(
            "The mean of the samples as the estimate",
            "Appendix E says that this keeps all three effects, with stronger anchoring, weaker "
            "repulsion and weaker autocorrelation. Ours differ in two ways. The mean includes "
            "early samples that are still close to a near boundary, so estimates shift toward "
            "it, although their distribution keeps a dip there (Figure S3). And averaging removes "
            "noise within a trial, which makes the spectrum steeper.",
            [rerun_table(result, reruns["readout"])],
            _plots(result, "S3"),
        ),
    ]
    full = effects[effects["model"] == "full"]
    lead = (
        f"The full model shows {full['found'].sum()} of {len(full)} effects, and "
        f"{(effects['found'] == effects['expected']).sum()} of Table 2's {len(effects)} cells "
        "agree with the paper. All data are simulated."
    )
    points = [_with_appendix_a(reruns["parameters"]), *_differences(effects)]
    points += [
        f"With Appendix E's mean of the samples as the estimate, our test finds no {name}."
        for name in _lacking(reruns["readout"])
    ]
    return Outline("Replication of Zhu et al. (2024)", lead, points, sections)


def _plots(result: Zhu2024Result, *numbers: str) -> list[Plot]:
    return [
        Plot(f"figure-{n}", f"Figure {n}. {FIGURES[n].caption}", partial(plot_figure, n, result))
        for n in numbers
    ]


def _lacking(measures: pd.DataFrame) -> list[str]:
    return measures.loc[measures["verdict"] != "shown", "effect"].unique().tolist()


def _with_appendix_a(reruns: pd.DataFrame) -> str:
    measures = reruns[reruns["change"].str.startswith("Appendix A")]
    lacking = _lacking(measures)
    lacks = f", and lacks: {'; '.join(lacking)}" if lacking else ""
    return (
        "Its threshold and one step size are not Appendix A's. With the paper's values it shows "
        f"{measures['effect'].nunique() - len(lacking)}{lacks}."
    )


def _differences(effects: pd.DataFrame) -> list[str]:
    outcomes = {"shown": "Shown", "inconclusive": "Inconclusive"}
    return [
        f"{outcomes.get(one.verdict, 'Not shown')}, against the paper: {one.effect} "
        f"({MODEL_NAMES[one.model]})."
        for one in effects[effects["found"] != effects["expected"]].itertuples()
    ]
