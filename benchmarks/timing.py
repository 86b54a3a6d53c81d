"""Time and memory."""

import sys
import time


def timed(work, *arguments, clock=time.perf_counter, **options):
    """The seconds that it took, and its result."""
    start = clock()
    result = work(*arguments, **options)
    return clock() - start, result


def peak_bytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
