"""Elementary functions with no branch and no call to the maths library, so loops vectorise."""

import math
from typing import Any

from numba import config, types
from numba.extending import intrinsic
from numpy import float32, float64, int32, int64
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from .jit import helper


def _bit_cast(source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return target(source), generate


@intrinsic
def _bits_of(context: Any, value: Any) -> Any:
    return _bit_cast(value, types.int32 if value == types.float32 else types.int64)


@intrinsic
def _float_of(context: Any, bits: Any) -> Any:
    return _bit_cast(bits, types.float32 if bits == types.int32 else types.float64)


if config.DISABLE_JIT:  # as for debugging; an intrinsic exists only in compiled code
    _bits_of, _float_of = (
        (lambda x: x.view(int32) if type(x) is float32 else float64(x).view(int64)),
        (lambda bits: bits.view(float32 if type(bits) is int32 else float64)),
    )


@helper
def log(x: float32) -> float32:
    """Split x into 2^k times a number near 1, whose log is a short series in (m-1)/(m+1)."""
    bits = _bits_of(x)
    exponent = int32(int32(bits - _bits_of(float32(0.5**0.5))) >> int32(23))
    mantissa = _float_of(int32(bits - int32(exponent << int32(23))))
    s = (mantissa - float32(1)) / (mantissa + float32(1))
    s2 = s * s
    series = float32(2) + s2 * (float32(2 / 3) + s2 * (float32(2 / 5) + s2 * float32(2 / 7)))
    return float32(exponent) * float32(0.6931471805599453) + s * series


_ROUNDER = 1.5 * 2.0**52  # adding it leaves a whole number in the lowest bits
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(10, -1, -1))
_SIN_SERIES = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(7, -1, -1))


@helper
def exp(x: float) -> float:
    """Good to 1e-12 between -700 and 700, and constant beyond."""
    x = min(max(x, -700.0), 700.0)
    rounded = x * (1 / math.log(2)) + _ROUNDER
    rest, series = x - (rounded - _ROUNDER) * math.log(2), 0.0
    for n in range(len(_EXP_SERIES)):
        series = series * rest + _EXP_SERIES[n]
    return _float_of(_bits_of(series) + (_bits_of(rounded) << 52))


@helper
def sin(x: float) -> float:
    """Good to 1e-11 between -π/2 and π/2."""
    series = 0.0
    for n in range(len(_SIN_SERIES)):
        series = series * x * x + _SIN_SERIES[n]
    return x * series


# Mills's ratio falls as 1 / z. Without that factor, it is smooth in u = (z - 5) / (z + 5).
_MILLS = Chebyshev.interpolate(lambda u: erfcx(5 * (1 + u) / (1 - u) / 2**0.5) / (1 - u), 16)
# An array, since a loop over so long a tuple does not vectorise.
_MILLS_SERIES = _MILLS.convert(kind=Polynomial).coef[::-1] * (math.pi / 2) ** 0.5


@helper
def normal_bell_and_tail(z: float) -> tuple[float, float]:
    """The standard normal's density, and its mass beyond |z|. Both are good to 1e-11."""
    rest, series = 10 / (abs(z) + 5), 0.0
    for n in range(len(_MILLS_SERIES)):
        series = series * (1 - rest) + _MILLS_SERIES[n]
    bell = exp(-z * z / 2) * (2 * math.pi) ** -0.5
    return bell, bell * series * rest
