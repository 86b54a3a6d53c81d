import numpy as np
import pytest

from abcfit.inference import weighted
from abcfit.inference.abc.amortized.method import Amortized, OutOfRangeError
from abcfit.parameters import Parameter

from ...support.toys import (
    MEAN,
    OBSERVED,
    context_of,
    gaussian,
    noisy_mean,
    problem_of,
    with_integer,
)

METHOD = Amortized(16_384, 1000)


def fitted(problem, seed=0, check=True):
    return METHOD.fit([problem], context_of(seed, check))[0]


@pytest.mark.parametrize("toy", [gaussian, with_integer])
def test_mean_and_sd_are_exact(toy):
    problem, means, sds = toy()
    fit = fitted(problem)
    mean, covariance = weighted.moments(fit.draws, fit.weights)
    error = METHOD.particles**-0.5
    assert np.abs((mean - means) / sds).max() < 4 * error + 0.03
    assert np.sqrt(np.diag(covariance)) / sds == pytest.approx(1, abs=4 * error / 2**0.5 + 0.03)


def test_data_sets_of_one_design_share_their_simulations_and_others_do_not():
    rows = []

    def counting(values, rng):
        rows.append(len(values["mean"]))
        return noisy_mean(values, rng)

    def simulated(observed, parameter=MEAN):
        rows.clear()
        return fitted(problem_of(counting, observed, parameter), check=False), sum(rows)

    first, cost = simulated(OBSERVED)
    assert cost >= METHOD.simulations
    assert simulated(np.negative(OBSERVED))[1] < 100
    again, cost = simulated(OBSERVED)
    assert cost < 100
    assert np.array_equal(first.draws, again.draws)
    assert simulated(OBSERVED, Parameter("mean", "", 0, "normal(0, 2)"))[1] >= METHOD.simulations


@pytest.mark.parametrize(
    "observed",
    [np.add(OBSERVED, 6), [*OBSERVED[:5], -9], [*OBSERVED[:5], np.nan], [5, -4, 4, -5, 5, -4]],
    ids=["beyond the prior", "one outlier", "undefined", "too spread out"],
)
def test_data_outside_the_simulated_range_are_refused(observed):
    with pytest.raises(OutOfRangeError, match='Use method="abc"'):
        fitted(problem_of(noisy_mean, observed, MEAN))
