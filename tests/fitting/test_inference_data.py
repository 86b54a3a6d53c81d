from dataclasses import replace

import numpy as np
import pytest

from abcfit import UsageError
from abcfit.loading import load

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
