"""One journey through every verb, for any method and any task."""

import numpy as np
import pandas as pd

import abcfit

RUNNING = {"rng": 1, "workers": 1, "progress": False}


def through_every_verb(truth, model, rival, method, folder, trials=100):
    """`truth` simulates two people. `model` covers it, and `rival` cannot produce its data."""
    tables = [abcfit.simulate(truth, trials=trials, rng=n).assign(participant=n) for n in (1, 2)]
    data = abcfit.read(pd.concat(tables))

    fit = abcfit.fit(data, model, method, **RUNNING)
    assert not fit.run["failures"]
    for row in fit.estimates.itertuples():
        # Twice a 95% interval's width is about 4 standard errors to each side.
        assert abs(row.estimate - truth.overrides[row.parameter]) < row.upper - row.lower
    np.testing.assert_allclose(fit.draws.groupby("participant")["weight"].sum(), 1)
    assert abcfit.fit(data, model, method, **RUNNING | {"workers": 2}) == fit

    models = {"right": model, "wrong": rival}
    comparison = abcfit.compare(data, models, method, **RUNNING)
    assert {verdict["best"] for verdict in comparison.run["verdicts"]} == {"right"}

    recovery = abcfit.recover(model, trials=trials, datasets=6, method=method, **RUNNING)
    assert recovery.recovery["correlation"].min() > 0.8
    confusion = abcfit.recover(models, trials=trials, datasets=2, method=method, **RUNNING)
    chosen = confusion.datasets.query("failure == ''")
    assert (chosen["model"] == chosen["chosen_model"]).mean() > 0.8

    results = {"fit": fit, "comparison": comparison, "recovery": recovery, "confusion": confusion}
    for name, result in results.items():
        page = result.save(folder / name) / "report.html"
        assert abcfit.load(folder / name) == result
        saved = page.read_bytes()
        page.unlink()
        assert abcfit.report(folder / name).read_bytes() == saved
        assert "simulated" in repr(result).lower()
    return results
