"""The command line. Commands import what they need as they run, so that --help is instant."""

import atexit
import gc
import io
import sys

import click

from .analyses import compare, demo, differences, fit, recover, replicate
from .command import SPELLING_OUT
from .tools import models, report, simulate, summarise

_COMMANDS = demo, models, simulate, summarise, fit, compare, recover, differences, replicate, report


@click.group(
    commands=_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="abcfit")
def main() -> None:
    """Fit cognitive models to people's data. Start with `abcfit demo`."""
    # On Windows, redirected output is in a code page that lacks many of our signs.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELLING_OUT)
    # Full collections, while libraries load and again at exit, scan all their objects for nothing.
    gc.set_threshold(*gc.get_threshold()[:2], 200)
    atexit.register(gc.freeze)
