"""Compute the paper's tables from its data."""

from dataclasses import replace

from abcfit.cohort.sessions import behaviour_table
from abcfit.cohort.tables import cohort_tables
from abcfit.core.rng import Streams
from abcfit.datasets import read
from abcfit.execution import Execution
from abcfit.execution.identity import command_identity, library_versions

from ..agreement import value_table
from . import alternatives, stability, subjects, variants
from .published import FULL, TABLE_3
from .result import Khaw2021Result
from .setting import COMMAND, CONVENTIONS, GRID, HAZARD, QUICK, Fitter, variant

_BOOTSTRAP = 1000
_MEASURES = ["participant", "position", "rt", "adjustment_rt", "adjustment_lag"]


def replicate(seed: int, execution: Execution) -> Khaw2021Result:
    fitter, streams = Fitter(read("khaw2017"), seed, execution), Streams(seed)
    execution.begin(lambda: command_identity(COMMAND, fitter.data))
    with execution.in_stages("khaw2021", 5, "tables") as done:
        fits = variants.fit_variants(fitter)
        values = list(variants.table_1(fits))
        done()
        values += variants.table_2(fitter)
        done()

        by_trial, by_session = (
            fitter.fit(variant(FULL), replace(QUICK, bootstrap=_BOOTSTRAP, resample=unit))
            for unit in ("trials", "sessions")
        )
        estimates = by_trial.estimates[["participant", "parameter", "estimate", "lower", "upper"]]
        trials = subjects.trial_table(fitter.data)
        sessions = subjects.session_estimates(trials)
        values += subjects.table_3(estimates, by_session.estimates, sessions)
        done()

        behaviour = behaviour_table(trials[_MEASURES])
        tables = cohort_tables(estimates, sessions, behaviour, {}, streams)
        values += stability.table_4(tables, estimates, sessions)
        values += stability.variances(tables, sessions, streams.generator("partitions"))
        values += stability.signed_ranks(fits["all", FULL].estimates)
        values += stability.correlations(tables)
        done()

        rivals = alternatives.fit_alternatives(fitter)
        values += [*alternatives.table_5(rivals), *alternatives.figure_9(rivals)]
        done()

    run = {key: by_trial.run[key] for key in Khaw2021Result.run_keys}
    run["versions"] = library_versions("statsmodels")
    run["warnings"] = list(fitter.data.notes)
    run["settings"] = {"hazard": HAZARD, "grid": GRID, **CONVENTIONS, "bootstrap": _BOOTSTRAP}
    keys = zip(estimates["participant"], estimates["parameter"], strict=True)
    return Khaw2021Result(
        run,
        values=value_table(values),
        estimates=estimates.assign(published=[TABLE_3[key][0] for key in keys]),
        alternatives=rivals,
        sessions=sessions,
        behaviour=behaviour,
        **{name: tables[name] for name in ("variance", "ratios", "groups")},
        **subjects.distribution_tables(trials, estimates),
    )
