"""The command line. Commands import what they need as they run, so that --help is instant."""

import atexit
import gc

import click

from .compare import compare
from .demo import demo
from .differences import differences
from .fit import fit
from .models import models
from .recover import recover
from .replicate import replicate
from .report import report
from .simulate import simulate
from .summarise import summarise


@click.group(
    commands=[
        demo,
        models,
        simulate,
        summarise,
        fit,
        compare,
        recover,
        differences,
        replicate,
        report,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="abcfit")
def main() -> None:
    """Fit cognitive models to people's data. Start with `abcfit demo`."""
    # Full collections, while libraries load and again at exit, scan all their objects for nothing.
    gc.set_threshold(*gc.get_threshold()[:2], 200)
    atexit.register(gc.freeze)
