"""The libraries whose versions a result records."""

from importlib.metadata import version

_LIBRARIES = (
    *("abcfit", "matplotlib", "numba", "numpy", "pandas"),
    *("pyabc", "scikit-learn", "scipy", "statsmodels"),
)


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
