"""A seeded run leaves every global generator as it found it."""

import random
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import abcfit

from .test_verbs import DATA, QUIET, density, gaussian

# ruff: noqa: NPY002
SMALL = abcfit.ABC(particles=100, max_simulations=9000)


def draw():
    return random.random(), np.random.random()


def seed(number):
    random.seed(number)
    np.random.seed(number)


def from_globals(mean, n_trials):
    return np.random.normal(mean, 1, n_trials) + 0.01 * random.random()


compiled_draw, compiled_seed = numba.njit(draw), numba.njit(seed)
PLAIN = gaussian(from_globals, log_likelihood=density)
COMPILED = gaussian(numba.njit(from_globals), log_likelihood=density)
MLE = abcfit.MLE(bootstrap=0)
VERBS = {
    "simulate": lambda model: abcfit.simulate(model, trials=20, rng=1),
    "summarise": lambda model: abcfit.summarise(DATA, model),
    "fit": lambda model: abcfit.fit(DATA, model, SMALL, **QUIET),
    "compare": lambda model: abcfit.compare(
        DATA, {"free": model, "narrow": model.prior(mean="uniform(0, 1)")}, MLE, **QUIET
    ),
    "recover": lambda model: abcfit.recover(
        model, trials=20, datasets=10, method=abcfit.MLE(bootstrap=100), **QUIET
    ),
}


def next_draws_after(action):
    seed(7)
    compiled_seed(7)
    action()
    return draw(), compiled_draw()


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("model", [PLAIN, COMPILED], ids=["plain", "compiled"])
def test_the_callers_streams_go_on_where_they_were(model, verb):
    assert next_draws_after(lambda: VERBS[verb](model)) == next_draws_after(lambda: None)


def test_they_do_so_after_an_error():
    def fail():
        with pytest.raises(ZeroDivisionError):
            VERBS["simulate"](gaussian(lambda mean, n_trials: 1 // 0))

    assert next_draws_after(fail) == next_draws_after(lambda: None)


def test_a_thread_that_never_drew_before_is_left_unpredictable():
    def on_a_new_thread():
        with ThreadPoolExecutor(1) as thread:
            table = thread.submit(VERBS["simulate"], COMPILED).result()
            return table["y"].tolist(), thread.submit(compiled_draw).result()

    (table, draws), (same_table, other_draws) = on_a_new_thread(), on_a_new_thread()
    assert table == same_table
    assert len({*draws, *other_draws}) == 4
