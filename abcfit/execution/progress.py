"""Progress bars, which are for someone who watches."""

import io
import sys
from typing import Any

from tqdm.auto import tqdm


def progress_bar(wanted: bool, **options: Any) -> tqdm:
    """It is disabled in a file or a pipe. A notebook's stream is neither, nor is it a terminal."""
    redirected = isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty()
    return tqdm(disable=redirected or not wanted, **options)
