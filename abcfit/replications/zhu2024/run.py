"""Test every model for every effect of Table 2."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from abcfit.core.errors import FitError
from abcfit.execution import Execution, Job, Part, joined
from abcfit.execution.identity import command_identity, library_versions
from abcfit.inference.method import Context

from .curves import curve_table
from .published import EFFECTS, REASONS, RERUNS, Rerun
from .result import Zhu2024Result
from .setting import APPENDIX_A, CATALOGUE_NAMES, EXPERIMENTS, OURS, Lab
from .verdicts import ALPHA, judged, overall


def replicate(seed: int, execution: Execution) -> Zhu2024Result:
    execution.begin(lambda: command_identity("replicate zhu2024", None))
    jobs = [Job(name, partial(_of_model, name)) for name in CATALOGUE_NAMES]
    jobs += [Job(rerun.change, partial(_of_rerun, rerun)) for rerun in RERUNS]
    parts = []
    for outcome in execution.run(jobs, seed, "tests"):
        if isinstance(outcome, FitError):
            raise outcome
        parts.append(outcome)

    tables = joined(parts)
    n_tests = len(tables["measures"]) + len(tables["reruns"])
    measures, reruns = (judged(tables[name], n_tests) for name in ("measures", "reruns"))
    run: dict[str, Any] = {
        "seed": seed,
        "n_simulations": sum(part.record["n_simulations"] for part in parts),
        "versions": library_versions("statsmodels"),
        "data": {},
        "settings": {"experiments": EXPERIMENTS, "alpha": ALPHA, "tests": n_tests},
        "parameters": asdict(OURS),
        "appendix_a": asdict(APPENDIX_A),
        "simulated": True,
        "warnings": [],
        "failures": {},
    }
    return Zhu2024Result(run, effect_table(measures), measures, reruns, tables["curves"])


def measure_table(lab: Lab, effects: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"effect": name, "model": lab.name, **measure.row()}
        for name in effects
        for measure in EFFECTS[name].test(lab)
    )


def effect_table(measures: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell of Table 2 that applies."""
    verdicts = measures.groupby(["effect", "model"])["verdict"].agg(overall)
    rows = []
    for name, effect in EFFECTS.items():
        for model, expected in effect.expected.items():
            verdict = verdicts[name, model]
            found = verdict == "shown"
            explained = found != expected and verdict != "inconclusive"
            note = REASONS.get((name, model), "") if explained else ""
            rows.append((name, model, expected, found, verdict, effect.group, note))
    columns = ["effect", "model", "expected", "found", "verdict", "group", "note"]
    return pd.DataFrame(rows, columns=columns)


def _of_model(name: str, context: Context) -> Part:
    lab = Lab(name, OURS, context.streams)
    effects = [effect.name for effect in EFFECTS.values() if name in effect.expected]
    tables = {"measures": measure_table(lab, effects), "curves": curve_table(lab)}
    context.on_progress(len(tables["measures"]))
    return Part({"n_simulations": lab.n_simulations}, tables)


def _of_rerun(rerun: Rerun, context: Context) -> Part:
    lab = Lab(rerun.model, rerun.parameters, context.streams.branch(rerun.change), rerun.overrides)
    table = measure_table(lab, rerun.effects).assign(change=rerun.change, purpose=rerun.purpose)
    context.on_progress(len(table))
    return Part({"n_simulations": lab.n_simulations}, {"reruns": table})
