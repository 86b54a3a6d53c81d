"""Random variates for many simulations side by side.

A *lane* is one position in a vector register, with its own xoshiro128++ generator (Blackman and
Vigna). Everything is float32 arithmetic with no branch and no call to the maths library, so LLVM
turns a loop over lanes into vector instructions. Variates are good to about 1e-6, and normal
ones reach 6.6 standard deviations.
"""

from typing import Any

import numpy as np
from numba import config, types
from numba.extending import intrinsic
from numpy import float32, int32, uint32

from .elementary import log
from .jit import helper, kernel

LANES = 256
# Loops run over whole groups of lanes, because a remainder would run one lane at a time.
GROUP = 16
# Fills every lane up to 131,072 trials. With few lanes, a sample costs three times as much.
TRIALS_AT_ONCE = 2**25


def seed_lanes(rng: np.random.Generator) -> np.ndarray:
    """Four words of state a lane. The array is flat so that LLVM sees the words cannot overlap."""
    return rng.integers(1, 2**32, size=4 * LANES, dtype=uint32)


@intrinsic
def use_widest_vectors(context: Any) -> Any:
    """Let the calling kernel use 512-bit vectors where they exist; LLVM stops at 256 unasked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        # llvmlite's own `add` knows no attributes that take a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')

    return types.void(), generate


if config.DISABLE_JIT:  # as for debugging; an intrinsic exists only in compiled code
    use_widest_vectors = lambda: None  # noqa: E731


@helper
def whole_groups(lanes: int) -> int:
    return (lanes + GROUP - 1) // GROUP * GROUP


@helper
def _rotate(word: uint32, by: int) -> uint32:
    return uint32(word << uint32(by)) | uint32(word >> uint32(32 - by))


@helper
def uniform(state: np.ndarray, lane: int) -> float32:
    """Uniform on (0, 1]."""
    a, b = state[lane], state[LANES + lane]
    c, d = state[2 * LANES + lane], state[3 * LANES + lane]
    bits = uint32(_rotate(uint32(a + d), 7) + a)
    c, d = uint32(c ^ a), uint32(d ^ b)
    state[lane] = a ^ d
    state[LANES + lane] = b ^ c
    state[2 * LANES + lane] = c ^ uint32(b << uint32(9))
    state[3 * LANES + lane] = _rotate(d, 11)
    return (float32(int32(bits >> uint32(1))) + float32(0.5)) * float32(2.0**-31)


@helper
def exponential(state: np.ndarray, lane: int) -> float32:
    return -log(uniform(state, lane))


@helper
def normal_pair(state: np.ndarray, lane: int) -> tuple[float32, float32]:
    """Box-Muller, with a Taylor series at a quarter of the angle, which is then doubled twice."""
    radius = np.sqrt(float32(2) * exponential(state, lane))
    a = (uniform(state, lane) - float32(0.5)) * float32(np.pi / 2)
    a2 = a * a
    sin = a * (
        float32(1) - a2 * (float32(1 / 6) - a2 * (float32(1 / 120) - a2 * float32(1 / 5040)))
    )
    cos = float32(1) - a2 * (
        float32(1 / 2) - a2 * (float32(1 / 24) - a2 * (float32(1 / 720) - a2 * float32(1 / 40320)))
    )
    sin, cos = float32(2) * sin * cos, cos * cos - sin * sin
    return radius * float32(2) * sin * cos, radius * (cos * cos - sin * sin)


@kernel
def _fill_normal(state: np.ndarray, blocks: np.ndarray) -> None:
    use_widest_vectors()
    for block in range(len(blocks)):
        for lane in range(LANES):
            blocks[block, lane], blocks[block, LANES + lane] = normal_pair(state, lane)


@kernel
def _fill_uniform(state: np.ndarray, blocks: np.ndarray) -> None:
    use_widest_vectors()
    for block in range(len(blocks)):
        for lane in range(LANES):
            blocks[block, lane] = uniform(state, lane)


def _filled(fill: Any, width: int, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    size = int(np.prod(shape))
    blocks = np.empty((-(-size // width), width), float32)
    fill(seed_lanes(rng), blocks)
    return blocks.ravel()[:size].reshape(shape)


def normals(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Standard normal float32 variates, several times faster than NumPy's."""
    return _filled(_fill_normal, 2 * LANES, rng, shape)


def uniforms(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Uniform float32 variates on (0, 1]."""
    return _filled(_fill_uniform, LANES, rng, shape)
