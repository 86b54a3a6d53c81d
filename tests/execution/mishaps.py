"""`python mishaps.py FOLDER`: a tiny run meets each mishap, each time that it touches a file.

It needs a process of its own, since an audit hook cannot be removed. FOLDER/MISHAP/STEP is what
the run left, and is missing if that was nothing.
"""

import errno
import itertools
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from abcfit import UsageError
from abcfit.execution import Execution, Job, Part


def tiny_run(out, rng=None):
    def draw(number, context):
        return Part({"value": context.streams.generator(number).random()}, {})

    with Execution(1, False, out=out) as execution:
        seed = execution.seed(rng)
        execution.begin(dict)
        jobs = [Job(str(n), lambda context, n=n: draw(n, context)) for n in range(2)]
        values = repr([part.record for part in execution.run(jobs, seed, "draws")]).encode()
        files = {"a.csv": values, "figures/a.svg": values, "run.json": str(seed).encode()}
        execution.finish(SimpleNamespace(files=lambda: files))


def kill(running, left):
    """A killed run leaves its folder as it is at this moment, with no lock held."""
    if running.exists():
        shutil.copytree(running, left)


def fill_the_disk(running, left):
    raise OSError(errno.ENOSPC, "No space left on device")


def press_ctrl_c(running, left):
    signal.raise_signal(signal.SIGINT)


MISHAPS = {mishap.__name__: mishap for mishap in (kill, fill_the_disk, press_ctrl_c)}


def main(folder):
    def before_touching_a_file(event, arguments):
        touches = event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir")
        # Imports and threadpoolctl read files too, which no full disk can stop.
        path = str(arguments[0]) if touches else ""
        saves = touches and not (path.endswith((".py", ".pyc")) or path.startswith("/proc/"))
        if saves and next(steps) == step:
            mishap(running, left)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    tiny_run(folder / "imports")
    steps, step = itertools.count(), -1
    sys.addaudithook(before_touching_a_file)
    for name, mishap in MISHAPS.items():
        (folder / name).mkdir()
        for step in itertools.count():
            steps, left = itertools.count(), folder / name / str(step)
            running = folder / f"killed-{step}" if mishap is kill else left
            with suppress(UsageError, KeyboardInterrupt):
                tiny_run(running)
            if next(steps) <= step:
                steps = itertools.repeat(None)
                (folder / name / "steps").write_text(str(step))
                break


if __name__ == "__main__":
    main(Path(sys.argv[1]))
