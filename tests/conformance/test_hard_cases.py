"""Hard cases that only a whole fit can show."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import abcfit
from abcfit.inference import weighted

from ..support.forecasters import DELTA, LOG_ODDS, cohort

POINT = abcfit.MLE(bootstrap=0, check=False)


def fitted(data, model, method=POINT, **options):
    return abcfit.fit(data, model, method, workers=1, progress=False, **options)


def test_unseeded_fits_differ_and_record_the_seed_that_repeats_them():
    data, method = cohort(LOG_ODDS, [{}], trials=20), abcfit.MLE(bootstrap=100, check=False)
    results = [fitted(data, LOG_ODDS, method) for _ in range(4)]
    assert len({result.draws.to_csv() for result in results}) == 4
    assert fitted(data, LOG_ODDS, method, rng=results[2].run["seed"]) == results[2]


def test_a_model_learns_from_missed_trials_and_counts_may_be_unequal():
    table = cohort(DELTA, [{}, {}], sessions=1, trials=120).original.iloc[:200].copy()
    table.loc[[*range(30, 45), *range(150, 160)], "estimate"] = np.nan
    result = fitted(abcfit.read(table), DELTA.set(learning_rate=0.1, trials="all"))
    for record, (_, own) in zip(result.run["fits"], table.groupby("participant"), strict=True):
        beliefs = [0.5]
        for outcome in own["outcome"].iloc[:-1]:
            beliefs.append(beliefs[-1] + 0.1 * (outcome - beliefs[-1]))
        errors = (special.logit(own["estimate"]) - special.logit(beliefs)).dropna()
        errors = errors.iloc[1:]  # a session's first estimate is never scored
        expected = stats.norm.logpdf(errors, scale=np.sqrt(np.mean(errors**2))).sum()
        assert (record["trials"], record["n_scored"]) == (len(own), len(errors))
        assert record["log_likelihood"] == pytest.approx(expected, rel=1e-4)


def test_a_20_ms_and_a_165_s_response_hardly_move_the_fit():
    model, method = abcfit.model("abs-choice"), abcfit.Amortized(simulations=8192)
    clean = abcfit.simulate(model, trials=400, rng=1).drop(columns="confidence")
    wild = clean.copy()
    wild.loc[[5, 6], "rt"] = 0.02, 165.0
    moments = []
    for table in (clean, wild):
        draws = fitted(abcfit.read(table), model, method, rng=1).draws
        values = draws[["discriminability", "threshold", "rate", "nondecision"]].to_numpy()
        moments.append(weighted.moments(values, draws["weight"].to_numpy()))
    (before, covariance), (after, _) = moments
    assert (np.abs(after - before) < 0.5 * np.sqrt(np.diag(covariance))).all()


def test_one_of_fifty_fails_while_being_fitted_and_the_others_finish():
    def predictor(trials, values):
        predicted = DELTA.log_likelihood.predictor(trials, values)
        return predicted * np.nan if trials.participant == "17" else predicted

    one = cohort(DELTA, [{}], sessions=1, trials=40).original
    data = abcfit.read(pd.concat(one.assign(participant=str(number)) for number in range(50)))
    likelihood = replace(DELTA.log_likelihood, predictor=predictor)
    result = fitted(data, replace(DELTA.set(learning_rate=0.1), log_likelihood=likelihood))
    assert list(result.run["failures"]) == ["17"]
    assert "impossible" in result.run["failures"]["17"]
    assert result.estimates["participant"].nunique() == 49
