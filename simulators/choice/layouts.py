"""The two ways in which a density's kernel meets its times: one for each process, or a grid."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Kernel = Callable[..., np.ndarray]
"""Takes times, and processes as (parameters, processes)."""


def evaluate(
    at_each: Kernel, on_a_grid: Kernel, time: Any, parameters: Sequence[Any], *others: Any
) -> np.ndarray:
    """The `time` and the `parameters` broadcast. On a grid, the parameters are not copied out."""
    own, shape = np.broadcast(*parameters).shape, np.broadcast(time, *parameters).shape
    is_grid = own[-1:] == (1,) and np.shape(time)[-1:] == (np.size(time),) and np.size(time) > 1
    processes = np.empty((len(parameters), *(own if is_grid else shape)))
    for place, parameter in enumerate(parameters):
        processes[place] = parameter
    times = np.array(time if is_grid else np.broadcast_to(time, shape), float).ravel()
    kernel = on_a_grid if is_grid else at_each
    return kernel(times, processes.reshape(len(parameters), -1), *others).reshape(shape)
