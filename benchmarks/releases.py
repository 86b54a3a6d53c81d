"""The first release beside this checkout, for timing both in one run. It needs a git clone."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

THIS = Path(__file__).parents[1]
FIRST_RELEASE = "08c780f"


@contextmanager
def first_release():
    """Its tree, which is kept under build/ so that its kernels compile only once."""
    if not (tree := THIS / "build" / FIRST_RELEASE).exists():
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=THIS)
        tree.parent.mkdir(exist_ok=True)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(partial := tempfile.mkdtemp(dir=tree.parent), filter="data")
        Path(partial).rename(tree)
    yield tree


def printed_by(tree, program, *arguments):
    """The numbers that a program prints, when it imports abcfit from this tree."""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return np.array(subprocess.check_output(command, cwd=tree, env=environment).split(), float)
