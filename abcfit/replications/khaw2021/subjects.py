"""The subjects' trials, their session-wise estimates, and Table 3."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from abcfit.cohort.behaviour import trial_measures
from abcfit.core.likelihood import NormalRegression
from abcfit.datasets import TrialTable
from abcfit.summaries.forecast.estimates import log_odds
from abcfit.tasks.study import Study

from ..agreement import Value
from .published import PARAMETERS, TABLE_3
from .setting import paper_model

ESTIMATE_TOLERANCE = 0.002
# Two bootstraps of 1,000 give limits that differ with an SD of 3.1% of the interval's width.
_LIMIT_TOLERANCE = 3 * 0.031


def trial_table(data: TrialTable) -> pd.DataFrame:
    """Every trial's truth, estimate and behaviour, and the ideal observer's log odds."""
    model = paper_model("log-odds", "all")
    assert isinstance(model.log_likelihood, NormalRegression)
    study = Study.of(data, model)
    problems = {subject: study.problem(subject) for subject in data.participants}
    table = trial_measures(study, {subject: one.trials for subject, one in problems.items()})
    table = table.assign(truth=data.original["probs"], estimate=study.coding.frame["estimate"])
    for subject, problem in problems.items():
        # The observer's forecast depends on none of the free parameters.
        arguments = problem.arguments(np.ones((1, len(problem.free))))
        forecasts = model.log_likelihood.predictor(problem.trials, arguments)[0]
        table.loc[study.rows(subject)[problem.trials.scored], "observer"] = forecasts
    adjusted = table["adjustment_lag"].notna()
    return table.assign(adjusted=adjusted, adjustment_rt=table["rt"].shift().where(adjusted))


def session_estimates(trials: pd.DataFrame) -> pd.DataFrame:
    """Eq. 1 by least squares, its maximum likelihood, in every session however few its trials.

    The paper fits even a session with two adjustments, which `fit` would refuse.
    """
    rows = []
    for keys, session in trials[trials["adjusted"]].groupby(["participant", "position"]):
        design = np.column_stack([np.ones(len(session)), session["observer"]])
        line = OLS(log_odds(session["estimate"].to_numpy()), design).fit()
        values = [*line.params, np.sqrt(line.ssr / len(session))]
        rows += [(*keys, *item, len(session)) for item in zip(PARAMETERS, values, strict=True)]
    columns = ["participant", "position", "parameter", "estimate", "adjustments"]
    return pd.DataFrame(rows, columns=columns)


def table_3(
    by_trial: pd.DataFrame, by_session: pd.DataFrame, sessions: pd.DataFrame
) -> Iterator[Value]:
    """`by_trial` and `by_session` are the estimates with the two kinds of bootstrap interval."""
    keys = ["participant", "parameter"]
    ours, wider = by_trial.set_index(keys), by_session.set_index(keys)
    over_sessions = sessions.groupby(keys)["estimate"].agg(["mean", "sem"])
    for key, (estimate, lower, upper, mean, error) in TABLE_3.items():
        place = ("table 3", " ".join(key))
        limit = _LIMIT_TOLERANCE * (upper - lower) + ESTIMATE_TOLERANCE
        yield Value(*place, "estimate", ours.loc[key, "estimate"], estimate, ESTIMATE_TOLERANCE)
        yield Value(*place, "2.5%", ours.loc[key, "lower"], lower, limit)
        yield Value(*place, "97.5%", ours.loc[key, "upper"], upper, limit)
        yield Value(
            *place, "session mean", over_sessions.loc[key, "mean"], mean, ESTIMATE_TOLERANCE
        )
        yield Value(*place, "its SE", over_sessions.loc[key, "sem"], error, ESTIMATE_TOLERANCE)
        yield Value(*place, "2.5%, whole sessions", wider.loc[key, "lower"])
        yield Value(*place, "97.5%, whole sessions", wider.loc[key, "upper"])
