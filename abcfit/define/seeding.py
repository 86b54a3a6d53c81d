"""Global generators, seeded while a user's simulator runs and put back afterwards.

Many simulators, and scipy's `rvs`, draw from them and not from `rng`.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

import numpy as np


@contextmanager
def seeded(seed: int | None, compiled: bool) -> Iterator[np.random.Generator]:
    """numba's generators belong to a thread. The others do not, so plain functions take turns."""
    rng = np.random.default_rng(seed)
    seeds = rng.integers(2**32, size=4).tolist()
    with ExitStack() as restoring:
        if seed is not None and "numba" in sys.modules:
            _seed_numba(restoring, *seeds[:2])
        if seed is not None and not compiled:
            restoring.callback(random.setstate, random.getstate())
            restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
            random.seed(seeds[2])
            np.random.seed(seeds[3])  # noqa: NPY002
        yield rng


def _seed_numba(restoring: ExitStack, of_python: int, of_numpy: int) -> None:
    # numba has no public way to read a state. Getting a pointer fills an unused one at random.
    helpers = import_module("numba._helperlib")
    for pointer, seed in [
        (helpers.rnd_get_py_state_ptr(), of_python),
        (helpers.rnd_get_np_state_ptr(), of_numpy),
    ]:
        restoring.callback(helpers.rnd_set_state, pointer, helpers.rnd_get_state(pointer))
        helpers.rnd_seed(pointer, seed)
