"""The judgment summaries on known answers."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit.summaries.coherence import fallacy_rate, identities, subadditivity
from abcfit.summaries.mean_variance import implied_sampler, item_moments, mean_variance_curve


def coherent(both, only_a, only_b, neither):
    a, b = both + only_a, both + only_b
    return {
        **{"A": a, "B": b, "notA": 1 - a, "notB": 1 - b, "AorB": 1 - neither},
        **{"AandB": both, "AandnotB": only_a, "notAandB": only_b},
        **{
            "AgB": both / b,
            "BgA": both / a,
            "AgnotB": only_a / (1 - b),
            "BgnotA": only_b / (1 - a),
        },
    }


@settings(max_examples=20)
@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=4))
def test_coherent_judgments_satisfy_all_18_identities(weights):
    values = identities(coherent(*np.divide(weights, sum(weights))))
    np.testing.assert_allclose(list(values.values()), np.zeros(18), atol=1e-12)


def test_regression_to_one_half_breaks_the_additive_identities_by_multiples_of_d():
    judged = {term: 0.8 * p + 0.1 for term, p in coherent(0.1, 0.2, 0.3, 0.4).items()}
    values = identities({term: p for term, p in judged.items() if "g" not in term})
    assert list(values) == [f"Z{number}" for number in range(1, 9)]
    np.testing.assert_allclose(
        list(values.values()), np.r_[0, 0, 1, 1, 1, 1, 2, 2] / 10, atol=1e-12
    )


def test_fallacies_and_subadditivity():
    assert fallacy_rate(np.array([[0.4, 0.3, 0.1, 0.9]]), np.full((1, 4), 0.3)) == [0.5]
    parts = np.array([[0.2, 0.3, 0.4]])
    np.testing.assert_allclose([subadditivity(parts, 0.6), subadditivity(parts)], [[0.3], [-0.1]])


def test_moments_and_their_curve():
    estimates, item = np.array([[0.1, 0.9, 0.2, 1.0, 0.5, 0.0, 1.0]]), np.r_[0, 1, 0, 1, 2, 0, 1]
    means, variances = item_moments(estimates, item)
    np.testing.assert_allclose(means, [[0.1, 2.9 / 3, 0.5]])
    np.testing.assert_allclose(variances, [[0.01, 0.01 / 3, np.nan]])
    np.testing.assert_allclose(mean_variance_curve(means, variances, 3), [[0.01, np.nan, 0.01 / 3]])


def test_a_mean_on_an_edge_goes_to_the_inner_bin_on_either_side():
    means = np.float32([[0, 0.2, 0.4, 0.6, 0.8, 1]]).astype(float)
    curve = mean_variance_curve(means, np.array([[1.0, 2, 3, 5, 6, 7]]))
    np.testing.assert_allclose(curve, [[1, 2, 4, 6, 7]])


@settings(max_examples=20)
@given(st.integers(1, 100), st.floats(0, 10))
def test_the_bayesian_samplers_curve_implies_its_parameters(n, beta):
    p = np.linspace(0, 1, 9)[None]
    means, variances = (n * p + beta) / (n + 2 * beta), n * p * (1 - p) / (n + 2 * beta) ** 2
    variances[:, 2] = np.nan  # asked once
    np.testing.assert_allclose(implied_sampler(means, variances), [[n], [beta]], atol=1e-6)


def test_a_curve_that_is_no_inverted_u_implies_nothing():
    means = np.linspace(0, 1, 9)[None]
    assert np.isnan(implied_sampler(means, (means - 0.5) ** 2)).all()
