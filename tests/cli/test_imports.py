"""Libraries take most of a short command's time, so each must load only those that it uses."""

import shutil
import subprocess
import sys

import abcfit

from ..results.save_examples import DELTA, SAVED

PROGRAM = """
import sys
from abcfit.cli import main

for command, unwanted in zip(sys.argv[1::2], sys.argv[2::2]):
    main(command.split(), standalone_mode=False)
    loaded = set(unwanted.split()) & set(sys.modules)
    assert not loaded, (command, loaded)
"""


def run(folder, commands):
    """In one process, so the lightest must come first."""
    arguments = [word for pair in commands.items() for word in pair]
    subprocess.run([sys.executable, "-c", PROGRAM, *arguments], cwd=folder, check=True)


def test_commands_load_no_library_that_they_do_not_use(tmp_path):
    abcfit.simulate(DELTA, trials=100, rng=1).to_csv(tmp_path / "data.csv", index=False)
    never = "pyabc sklearn statsmodels dask formulaic"
    commands = {
        "--help": "numpy pandas",
        "models": f"{never} matplotlib scipy.stats",
        "summarise data.csv --model delta-rule": f"{never} matplotlib",
        "fit data.csv --model delta-rule --bootstrap 0 --workers 1 --out fit": never,
    }
    run(tmp_path, commands)


def test_a_report_loads_no_simulator_and_no_method(tmp_path):
    shutil.copytree(SAVED / "format-2" / "fit-abc", tmp_path / "fit")
    run(tmp_path, {"report fit": "numba scipy.stats sklearn pyabc"})
