import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from abcfit.fitting.gathering import shortened


@given(st.floats(-1e9, 1e9), st.floats(1e-9, 1e9))
def test_shortened_draws_keep_their_spread_their_small_values_and_their_limits(centre, spread):
    noise = np.random.default_rng(1).normal(size=50)
    columns = [centre + spread * noise, np.exp(10 * noise), (1e6 * noise).round(), 0 * noise + 0.1]
    draws = np.column_stack(columns)
    short = shortened(draws)
    allowed = 1e-4 * np.minimum(abs(draws), draws.std(axis=0)) + 2 * np.spacing(abs(draws))
    assert (abs(short - draws) <= allowed).all()
    assert (short >= draws.min(axis=0)).all() and (short <= draws.max(axis=0)).all()
    assert (short[:, 2:] == draws[:, 2:]).all()


def test_shortened_draws_are_short():
    draws = np.array([[1.23456789], [0.000987654321], [0.0], [9.0], [12.0]])
    assert shortened(draws).ravel().tolist() == [1.2346, 0.00098765, 0, 9, 12]
