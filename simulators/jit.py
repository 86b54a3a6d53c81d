"""How kernels are compiled: without the GIL, so that threads can share the cores, and cached."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# NumPy's error model drops the division checks that would keep loops from vectorising.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nsz"}, "nogil": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_SOURCE_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it on disk where a folder is writable."""
    # numba watches only the kernel's own file, so a changed helper must change the cache's name.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    compiled = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        with contextlib.suppress(RuntimeError):
            compiled.enable_caching()
    return compiled


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. LLVM inlines it into their loops."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def summing_helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that may add in any order, so that its sums vectorise."""
    options = _OPTIONS | {"fastmath": {"contract", "nsz", "reassoc"}}
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **options)(function)
