from dataclasses import replace

import numpy as np
import pandas as pd

import abcfit
from abcfit.tasks.study import Study

from ..support.fits import example_fit


def test_confidence_gets_a_row_under_each_condition():
    model = abcfit.model("ddm")
    table = abcfit.simulate(model, trials=400, rng=1).assign(condition=["a", "b"] * 200)
    problem = Study.of(abcfit.read(table), model).problem("1")
    fit = example_fit()
    values = dict.fromkeys(["observed", "predicted", "lower", "upper"], problem.observed)
    checks = pd.DataFrame(problem.summary.statistics).assign(**values, flagged=False)
    checks["participant"] = fit.checks["participant"].iloc[0]
    axes = replace(fit, checks=checks).plot_predictions()

    assert len(axes) == 10
    correct, error = axes[8:]
    assert error.get_title() == "b\nError: mean confidence rank"
    errors = (table["condition"] == "b") & (table["response"] != table["stimulus"])
    rank = (table["confidence"].rank() - 0.5) / len(table)
    np.testing.assert_allclose(error.lines[1].get_ydata(), rank[errors].mean(), rtol=1e-5)
    assert correct.get_ylim() == error.get_ylim() != axes[6].get_ylim()
