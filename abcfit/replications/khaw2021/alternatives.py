"""Table 5 and Figure 9: the log-odds model against three other accounts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.likelihood import NormalRegression
from abcfit.core.problem import Problem
from abcfit.tasks.study import Study

from ..agreement import Value
from .published import FIGURE_9, SUBJECTS, TABLE_5, TABLE_5_CORRELATIONS
from .setting import Fitter, paper_model

BENCHMARK = "log-odds"
# Half a unit of the last printed digit, and a little for the search's precision.
_TOLERANCE = 0.006
_AT_PUBLISHED = "Using the published parameters of Table 5 in place of our optima."


def fit_alternatives(fitter: Fitter) -> pd.DataFrame:
    """A row for each subject and model at our optimum, and for the rivals one at Table 5's."""
    rows = []
    for name, parameters in TABLE_5.items():
        model = paper_model(name)
        result, study = fitter.fit(model), Study.of(fitter.data, model)
        for record in result.run["fits"]:
            subject = record["participant"]
            own = result.estimates[result.estimates["participant"] == subject]
            noted = own[own["note"] != ""]
            ours = {key: record[key] for key in ("participant", "model", "log_likelihood", "bic")}
            note = "; ".join(noted["parameter"] + ": " + noted["note"])
            estimates = dict(zip(own["parameter"], own["estimate"], strict=True))
            rows.append(ours | {"source": "ours", "note": note} | estimates)
            if name != BENCHMARK:
                values = {key: row[SUBJECTS.index(subject)] for key, row in parameters.items()}
                theirs = _at(study.problem(subject).for_likelihood(), values)
                # The published values were fitted too, so they carry the same penalty.
                bic = ours["bic"] + 2 * (ours["log_likelihood"] - theirs["log_likelihood"])
                rows.append(ours | theirs | {"source": "published", "bic": bic})
    return pd.DataFrame(rows)


def table_5(fits: pd.DataFrame) -> Iterator[Value]:
    fits = fits.set_index(["source", "model", "participant"]).sort_index()
    beta = fits.loc[("ours", BENCHMARK), "beta"]
    for subject, paper in zip(SUBJECTS, TABLE_5[BENCHMARK]["beta"], strict=True):
        yield Value("table 5", subject, "beta", beta[subject], paper, _TOLERANCE, decimals=2)
    for name in FIGURE_9:
        ours, theirs = fits.loc[("ours", name)], fits.loc[("published", name)]
        gains = ours["log_likelihood"] - theirs["log_likelihood"]
        for parameter in TABLE_5[name]:
            own, printed = ours[parameter], theirs[parameter]
            value = partial(Value, "table 5", decimals=0 if parameter == "window" else 3)
            for subject in SUBJECTS:
                known = _evidence(gains[subject], ours.loc[subject, "note"])
                pair = own[subject], printed[subject]
                yield value(subject, parameter, *pair, _TOLERANCE, evidence=known)
            pair = own.corr(beta), TABLE_5_CORRELATIONS[parameter]
            candidates = {_AT_PUBLISHED: printed.corr(beta)}
            yield value("r with beta", parameter, *pair, 0.05, candidates, decimals=1)
        for subject in SUBJECTS:
            yield Value("table 5, gains", subject, name, gains[subject], decimals=1)


def figure_9(fits: pd.DataFrame) -> Iterator[Value]:
    fits = fits.set_index(["source", "model", "participant"]).sort_index()[["bic", "sigma"]]
    quantities = ["subjects with a lower BIC", "subjects with less noise", "subject 6's ΔBIC"]

    def counts(source: str, name: str) -> list[float]:
        excess = fits.loc[(source, name)] - fits.loc[("ours", BENCHMARK)]
        return [(excess["bic"] < 0).sum(), (excess["sigma"] < 0).sum(), excess.loc["6", "bic"]]

    for name, printed in FIGURE_9.items():
        columns = quantities, counts("ours", name), printed, counts("published", name), [0, 0, 1]
        for quantity, ours, value, theirs, tolerance in zip(*columns, strict=True):
            candidates = {_AT_PUBLISHED: theirs}
            evidence = "Table 5's published parameters do not give the published value either."
            place = ("figure 9", name, quantity)
            yield Value(*place, ours, value, tolerance, candidates, evidence, decimals=0)


def _at(problem: Problem, values: dict[str, float]) -> dict[str, Any]:
    """These values, the best sigma for them, which Table 5 omits, and the log-likelihood."""
    likelihood, trials = problem.model.log_likelihood, problem.trials
    assert isinstance(likelihood, NormalRegression)

    def row(sigma: float) -> np.ndarray:
        return np.array([[(values | {"sigma": sigma})[free.name] for free in problem.free]])

    errors = likelihood.target(trials) - likelihood.predictor(trials, problem.arguments(row(1)))
    sigma = np.sqrt(np.mean(errors**2))
    return values | {"sigma": sigma, "log_likelihood": problem.log_likelihood(row(sigma)).sum()}


def _evidence(gain: float, note: str) -> str:
    if gain < 0:
        return "The published values are more likely than ours, so our search missed the optimum."
    known = "Our values are more likely than the published ones, by the amount in the next table."
    cause = f"Our fit has a note on {note}." if note else "Why the paper has others is not known."
    return f"{known} {cause}"
