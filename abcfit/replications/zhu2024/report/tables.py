"""Table 2, the measures behind it, and the parameters."""

import math
from typing import Any

import pandas as pd

from abcfit.reports.outline import Cell, Table

from ..result import Zhu2024Result

MODEL_NAMES = {
    "sprt": "SPRT",
    "bayesian-sampler": "Bayesian Sampler",
    "no-prior": "no prior",
    "direct": "direct sampling",
    "fixed-n": "fixed sample size",
    "full": "full model",
}
_SIGNS = {"shown": "✓", "absent": "✗", "undefined": "✗", "inconclusive": "?"}
_UNEXPLAINED = "We know of no reason. If the test is inconclusive, try another seed."

# What each parameter is, and what the paper has where Appendix A gives no such value.
_PARAMETERS = {
    "n_chains": ("chains of the MC³ sampler", ""),
    "choice_step": ("step in choices", ""),
    "series_step": ("step in repeated estimates of one stimulus", ""),
    "estimation_step": ("step in judgments, intervals and anchored estimates", ""),
    "target_sd": ("SD of the belief in estimation", ""),
    "accuracy_threshold": ("threshold under accuracy instructions, and after an anchor", ""),
    "speed_threshold": ("threshold under speed instructions", ""),
    "n_samples": ("samples, where their number is fixed", ""),
    "speed_n_samples": ("the fixed-size variant's samples under speed instructions", "5"),
    "conjunction_share": ("share of the samples that a conjunction gets", "not given"),
    "rate": ("samples a second, which only scales RT", "0.1"),
    "sprt_accuracy_threshold": ("SPRT: log odds to stop, under accuracy instructions", "not given"),
    "sprt_speed_threshold": ("SPRT: log odds to stop, under speed instructions", "not given"),
    "sprt_discriminability": ("SPRT: one sample's d′ at a distance of 1", "not given"),
}


def table_2(effects: pd.DataFrame) -> Table:
    rows = []
    notes: list[str] = []
    for name, models in effects.groupby("effect", sort=False):
        cells = dict.fromkeys(MODEL_NAMES, Cell(""))
        for one in models.itertuples():
            cells[one.model] = Cell(_SIGNS[one.verdict])
            if one.found != one.expected:
                mark = str(len(notes) + 1)
                notes.append(f"{mark}. {one.note or _UNEXPLAINED}")
                paper = f"paper: {'✓' if one.expected else '✗'}"
                cells[one.model] = Cell(_SIGNS[one.verdict], paper, _tone(one), mark)
        rows.append([Cell(name), *cells.values()])
    return Table(["effect", *MODEL_NAMES.values()], rows, notes=notes, aside="paper")


def measure_table(result: Zhu2024Result, group: str) -> Table:
    effects = result.effects[result.effects["group"] == group]
    models = [model for model in MODEL_NAMES if model in set(effects["model"])]
    rows = []
    for effect, cells in effects.groupby("effect", sort=False):
        tones = {one.model: _tone(one) for one in cells.itertuples()}
        measures = result.measures[result.measures["effect"] == effect]
        for position, (name, each) in enumerate(measures.groupby("measure", sort=False)):
            sizes = {one.model: _size(one, tones[one.model]) for one in each.itertuples()}
            values = (sizes.get(model, Cell("")) for model in models)
            rows.append(["" if position else effect, name, _limits(each.iloc[0]), *values])
    header = ["effect", "measure", "needs", *(MODEL_NAMES[model] for model in models)]
    return Table.of(header, rows, labels=2, aside="SE")


def rerun_table(result: Zhu2024Result, reruns: pd.DataFrame) -> Table:
    """Each measure before and after a change."""
    before = {(one.effect, one.model, one.measure): one for one in result.measures.itertuples()}
    rows = []
    for one in reruns.itertuples():
        names = f"{MODEL_NAMES[one.model]}, {one.change}", one.effect, one.measure
        sizes = _size(before[one.effect, one.model, one.measure]), _size(one)
        rows.append([*names, _limits(one), *sizes])
    header = ["model and change", "effect", "measure", "needs", "before", "after"]
    return Table.of(header, rows, labels=3, aside="SE")


def parameter_table(run: dict[str, Any]) -> Table:
    rows = []
    for name, (meaning, printed) in _PARAMETERS.items():
        ours, theirs = (f"{run[source][name]:.2g}" for source in ("parameters", "appendix_a"))
        theirs = printed or theirs
        tone = "" if theirs in (ours, "not given") else "caution"
        rows.append([Cell(meaning), Cell(ours, tone=tone), Cell(theirs)])
    return Table(["parameter", "ours", "the paper's"], rows)


def _tone(cell: Any) -> str:
    if cell.found == cell.expected:
        return ""
    return "caution" if cell.note else "poor"


def _size(measure: Any, tone: str = "") -> Cell:
    if measure.verdict == "undefined":
        return Cell("undefined ✗", tone=tone)
    return Cell(f"{measure.size:z.3f} {_SIGNS[measure.verdict]}", f"SE {measure.se:.4f}", tone)


def _limits(measure: Any) -> Cell:
    if math.isinf(measure.below):
        return Cell(f"> {measure.above:g}")
    if math.isinf(measure.above):
        return Cell(f"< {measure.below:g}")
    return Cell(f"{measure.above:g} to {measure.below:g}")
