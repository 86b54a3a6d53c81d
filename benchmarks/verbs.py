"""What a user waits for: whole commands, beside the first release. Arguments pick rows by a word.

Each runs in a fresh process, with one worker and compiled kernels. The methods are cheap ones, so
that reading, imports, saving and the report count.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from releases import THIS, first_release, printed_by
from timing import peak_bytes

FAMILIES = ("abs-choice", "abs-estimate", "abs-judgment", "log-odds")
RUN = "--seed 1 --workers 1 --quiet --out"
AMORTIZED = f"--model ddm --method amortized --simulations 8192 {RUN}"
RINGS = f"khaw2017 --model log-odds --set hazard=0.005 {RUN}"
COMMANDS = {
    "models": "models",
    "simulate": "simulate --model abs-choice --trials 1000 --seed 1 --out one.csv",
    "summarise rr98": "summarise rr98 --model ddm --set boundary=16",
    **{f"summarise 200 people, {one}": f"summarise ../{one}.csv --model {one}" for one in FAMILIES},
    "fit khaw2017": f"fit {RINGS} rings",
    "compare khaw2017": f"compare {RINGS} ranks --model delta-rule",
    "differences khaw2017": f"differences {RINGS} people",
    "recover 50": f"recover --trials 200 --datasets 50 {AMORTIZED} recovery",
    "fit 200 people": f"fit ../ddm.csv {AMORTIZED} many",
    "report 200 people": "report many",
    "replicate khaw2021": f"replicate khaw2021 {RUN} khaw",
}
CALLS = {
    "simulate": "abcfit.simulate(abcfit.model('ddm'), trials=200, rng=1)",
    "read rr98": "abcfit.read('rr98')",
    "load 200 people": "abcfit.load(folder / 'many')",
    "save 200 people": "loaded.save(tempfile.mkdtemp(dir=folder))",
}
PROGRAM = """
import abcfit, pathlib, sys, tempfile, time, timeit
folder = pathlib.Path(sys.argv[1])
if "loaded" in sys.argv[2]:
    loaded = abcfit.load(folder / "many")
timer = timeit.Timer(sys.argv[2], timer=time.process_time, globals=vars())
print(first if (first := timer.timeit(1)) > 2 else min(timer.repeat(5, 1)))
"""
# In a process of its own, since a child's peak memory counts what its parent held.
STUDY = """
import abcfit, pandas, sys
model = abcfit.model(sys.argv[1])
one = abcfit.simulate(model, trials=200, rng=1).filter(regex="^(?!rt|response|confidence|estimate)")
design = pandas.concat([one.assign(participant=f"p{n}") for n in range(200)], ignore_index=True)
table = abcfit.simulate(model, design=abcfit.read(design), rng=1)
table.drop(columns="confidence", errors="ignore").to_csv(sys.argv[2], index=False)
"""
WARM_UP = f"""
import abcfit, abcfit.cli
for name in {(*FAMILIES, "ddm", "quasi-bayes", "delta-rule", "ptn")}:
    abcfit.simulate(abcfit.model(name), trials=50, rng=1)
"""


def command(tree, folder, arguments):
    words = [sys.executable, "-m", "abcfit", *arguments.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(words, cwd=folder, env=os.environ | {"PYTHONPATH": tree}, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"abcfit {arguments} failed in {tree}"
    out = folder / arguments.partition("--out ")[2].partition(" ")[0]
    size = sum(path.stat().st_size for path in out.rglob("*")) if out != folder else 0
    seconds, disk = (
        usage.ru_utime + usage.ru_stime,
        f", {size / 1e6:.0f} MB on disk" if size > 1e7 else "",
    )
    return f"{seconds:.1f} s, {peak_bytes(usage) / 1e6:.0f} MB{disk}"


def call(tree, folder, code):
    return f"{printed_by(tree, PROGRAM, folder, code)[0]:.3f} s"


def main(wanted):
    rows = [(f"abcfit {title}", command, one) for title, one in COMMANDS.items()]
    rows += [(f"Python: {title}", call, one) for title, one in CALLS.items()]
    rows = [row for row in rows if any(word in row[0] for word in wanted or [""])]
    with first_release() as released, tempfile.TemporaryDirectory() as scratch:
        folders = {THIS: Path(scratch, "now"), released: Path(scratch, "released")}
        for tree, folder in folders.items():
            folder.mkdir()
            printed_by(tree, WARM_UP)
        for name in (*FAMILIES, "ddm"):
            if any(f"../{name}.csv" in row[2] for row in rows):
                printed_by(THIS, STUDY, name, Path(scratch, f"{name}.csv"))
        print("| CPU time and peak memory | now | 0.1.0 |\n| --- | --- | --- |")
        for title, measure, what in rows:
            cells = [measure(tree, folder, what) for tree, folder in folders.items()]
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
