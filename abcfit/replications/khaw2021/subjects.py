"""The subjects' trials: their session-wise estimates, Table 3, and what Figures 1 to 5 draw."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit
from statsmodels.regression.linear_model import OLS

from abcfit.cohort.sessions import trial_measures
from abcfit.comparison.ranking import POOL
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
_BINS = 20
# One subject meets few true probabilities, so finer bins would hold single episodes.
_MEDIAN_BINS = 10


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
        our_mean, our_error = over_sessions.loc[key]
        yield Value(*place, "session mean", our_mean, mean, ESTIMATE_TOLERANCE)
        yield Value(*place, "its SE", our_error, error, ESTIMATE_TOLERANCE)
        yield Value(*place, "2.5%, whole sessions", wider.loc[key, "lower"])
        yield Value(*place, "97.5%, whole sessions", wider.loc[key, "upper"])


def distribution_tables(trials: pd.DataFrame, estimates: pd.DataFrame) -> dict[str, pd.DataFrame]:
    trials = trials.assign(observer=expit(trials["observer"]))
    return {
        "histograms": _histograms(trials),
        "medians": _medians(trials),
        "densities": _densities(trials[trials["adjusted"]], estimates),
    }


def _centres(probability: pd.Series, bins: int = _BINS) -> pd.Series:
    return (np.floor(probability * bins + 1e-9).clip(upper=bins - 1) + 0.5) / bins


def _histograms(trials: pd.DataFrame) -> pd.DataFrame:
    long = trials.melt("participant", ["estimate", "truth"], var_name="of")
    bins = long.assign(centre=_centres(long["value"])).groupby(["participant", "of"])["centre"]
    return bins.value_counts(normalize=True, sort=False).rename("share").reset_index()


def _medians(trials: pd.DataFrame) -> pd.DataFrame:
    """Quartiles of one probability in bins of another, for each subject and for all together."""
    both = pd.concat([trials, trials.assign(participant=POOL)], ignore_index=True)
    parts = []
    for of, given in [("estimate", "truth"), ("observer", "truth"), ("estimate", "observer")]:
        centres = _centres(both[given], _MEDIAN_BINS).rename("centre")
        quartiles = both.groupby(["participant", centres])[of].quantile([0.25, 0.5, 0.75]).unstack()
        quartiles.columns = ["lower", "median", "upper"]
        parts.append(quartiles.reset_index().assign(of=of, given=given))
    return pd.concat(parts)


def _densities(adjusted: pd.DataFrame, estimates: pd.DataFrame) -> pd.DataFrame:
    """Counts of adjusted estimates against the observer's, in each tercile of beta."""
    people = estimates.pivot(index="participant", columns="parameter", values="estimate")
    tercile = (pd.qcut(people["beta"], 3, labels=False) + 1).rename("tercile")
    cells = adjusted[["observer", "estimate"]].apply(_centres)
    counts = cells.assign(tercile=adjusted["participant"].map(tercile)).value_counts(sort=False)
    return counts.reset_index().join(people.groupby(tercile)[["alpha", "beta"]].median(), "tercile")
