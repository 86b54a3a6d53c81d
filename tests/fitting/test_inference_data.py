from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import abcfit
from abcfit import UsageError
from abcfit.loading import load

from ..inference.mcmc.test_method import normal
from ..results.test_saved_examples import CURRENT
from ..support.fits import example_fit

arviz = pytest.importorskip("arviz")


def test_draws_appear_as_often_as_their_weights_say():
    fit = example_fit(participants=("007", "8"), parameters=("rate", "threshold[a]"), n_draws=4)
    weights = [0.7, 0.2, 0.1, 0, 0, 0, 0.5, 0.5]
    draws = fit.draws.assign(weight=weights, rate=np.arange(8), **{"threshold[a]": -np.arange(8)})
    data = replace(fit, draws=draws).to_arviz()

    assert data.posterior["rate"].sizes == {"chain": 1, "draw": 1000, "participant": 2}
    counts = np.bincount(data.posterior["rate"].values.astype(int).ravel())
    assert counts == pytest.approx(1000 * np.array(weights), abs=1)
    assert (data.posterior["rate"] == -data.posterior["threshold[a]"]).all()
    assert data.posterior.attrs["effective_sample_size"] == pytest.approx([1 / 0.54, 2])
    means = arviz.summary(data, kind="stats", round_to=3)["mean"]
    assert means[["rate[007]", "rate[8]"]].tolist() == pytest.approx([0.4, 6.5], abs=0.005)


def test_a_bootstrap_is_not_passed_off_as_a_posterior():
    fit = load(CURRENT / "fit-mle")
    with pytest.raises(UsageError, match="no posterior"):
        fit.to_arviz()


def test_mcmc_exports_its_chains_and_each_trials_likelihood(tmp_path):
    tables = [abcfit.simulate(normal, trials=n, rng=n).assign(participant=n) for n in (30, 40)]
    data = abcfit.read(pd.concat(tables))
    fit = abcfit.fit(data, normal, abcfit.MCMC(100), rng=1, progress=False, out=tmp_path)
    exported = fit.to_arviz(400)
    mean, found = exported.posterior["mean"], exported.log_likelihood["responses"]
    assert found.sizes == {"chain": 4, "draw": 100, "observation": 70}
    own = mean.sel(participant=found["participant"].values).values
    np.testing.assert_allclose(found, stats.norm.logpdf(data.original["y"], own), rtol=1e-5)

    assert not hasattr(load(tmp_path).to_arviz(), "log_likelihood")
    again = load(tmp_path).to_arviz(400, data=data, model=normal)
    np.testing.assert_array_equal(again.log_likelihood["responses"], found)
    with pytest.raises(UsageError, match="not the data"):
        fit.to_arviz(data=abcfit.read(tables[0]), model=normal)
    with pytest.raises(UsageError, match="not the model"):
        fit.to_arviz(data=data, model=normal.prior(mean="normal(0, 9)"))
