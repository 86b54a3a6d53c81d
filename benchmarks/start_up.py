"""What a user waits for at the command line, and its peak memory. Each is a fresh process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import peak_bytes

COMMANDS = {
    "--help": "--help",
    "models": "models",
    "demo, compiling its kernels": "demo --seed 1 --out first",
    "demo": "demo --seed 1 --out second",
    "demo, on one core": "demo --seed 1 --workers 1 --out third",
    "report": "report second",
}


def measure(arguments, folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command, start = [sys.executable, "-m", "abcfit", *arguments.split()], time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"abcfit {arguments} failed"
    return time.perf_counter() - start, peak_bytes(usage)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for title, arguments in COMMANDS.items():
            seconds, peak = measure(arguments, scratch)
            print(f"{title}: {seconds:.1f} s, {peak / 1e6:.0f} MB", flush=True)
