"""Where jobs are run, and where they are kept until the result is whole."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from abcfit.core.errors import FitError, UsageError
from abcfit.core.rng import seed_from
from abcfit.results.folder import Claim, claimed
from abcfit.results.result import Result

from .identity import Identity, changes
from .job import Job, Outcome, decode
from .progress import progress_bar
from .threads import on_threads

_SEED = "the seed"
Folder = str | os.PathLike[str]
R = TypeVar("R", bound=Result)


class Checkpoint:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._earlier: Identity = {}
        self._identity: Identity = {}
        self.seed: int | None = None
        """That of the earlier work, if there is any."""
        if claim.started.exists():
            try:
                self._earlier = json.loads(claim.started.read_bytes())
                self.seed = int(self._earlier[_SEED])
            except (OSError, KeyError, TypeError, ValueError) as error:
                raise UsageError(
                    f"Cannot read {claim.started}. Delete {claim.folder} to start again."
                ) from error

    def begin(self, identity: Identity, seed: int) -> None:
        self._identity = identity | {_SEED: str(seed)}
        if self._earlier and (changed := changes(self._earlier, self._identity)):
            raise UsageError(
                f"{self.claim.folder} holds an unfinished run, which cannot go on because this "
                f"has changed: {'; '.join(changed)}. Undo that, name a new folder, or delete this "
                "one to start again."
            )

    def get(self, number: int) -> Outcome | None:
        """None also for a file that a copy or a disk has damaged, whose job is then redone."""
        try:
            return decode(self._path(number).read_bytes())
        except (OSError, KeyError, TypeError, ValueError):
            return None

    def put(self, number: int, outcome: bytes) -> None:
        # Only now is there work to protect; until then, the folder is free for any command.
        if not self.claim.started.exists():
            self.claim.keep(self.claim.started, json.dumps(self._identity, indent=2).encode())
        self.claim.keep(self._path(number), outcome)

    def _path(self, number: int) -> Path:
        return self.claim.work / f"{number:06}.json"


class Execution:
    """How jobs are run. Nothing here can change a result.

    A verb that takes `out` enters it, then calls `seed`, `begin`, `run` and `finish`. It may do
    several analyses in between, if the later ones follow from the first.
    """

    def __init__(
        self,
        workers: int | None = None,
        progress: bool = True,
        scheduler: Any = None,
        out: Folder | None = None,
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"workers must be at least 1, not {workers}.")
        self._workers, self._progress, self._scheduler = workers, progress, scheduler
        self._out = None if out is None else Path(out).expanduser()
        self._checkpoint: Checkpoint | None = None
        self._exits, self._numbered, self._begun = ExitStack(), 0, False

    def __enter__(self) -> Self:
        with ExitStack() as exits:
            if self._out is not None:
                claim = exits.enter_context(claimed(self._out, resuming=True))
                self._checkpoint = Checkpoint(claim)
            self._exits = exits.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # Until this run has begun on its jobs, whatever the folder holds may be another's.
        checkpoint = self._checkpoint if self._numbered else None
        with self._exits:
            if checkpoint and isinstance(error, FitError):  # everyone failed, and would again
                checkpoint.claim.started.unlink(missing_ok=True)
        if error and checkpoint and checkpoint.claim.started.exists():
            error.add_note(
                f"The finished work is kept in {self._out}. Repeat the command to go on from there."
            )

    def seed(self, rng: Any) -> int:
        """With no `rng`, an unfinished run goes on with its own."""
        self._seed = seed_from(self._checkpoint.seed if rng is None and self._checkpoint else rng)
        return self._seed

    def begin(self, identify: Callable[[], Identity]) -> None:
        """Refuse to go on with earlier work that had another identity. The first one counts."""
        if self._checkpoint and not self._begun:
            self._checkpoint.begin(identify(), self._seed)
        self._begun = True

    def run(self, jobs: Sequence[Job], seed: int, counting: str, step: str = "") -> list[Outcome]:
        """Outcomes in the order of the jobs. Their progress names what it counts, and the step."""
        numbered = dict(enumerate(jobs, self._numbered))
        self._numbered += len(jobs)
        kept = map(self._checkpoint.get, numbered) if self._checkpoint else ()
        outcomes = {n: one for n, one in zip(numbered, kept, strict=False) if one is not None}
        if left := {number: job for number, job in numbered.items() if number not in outcomes}:
            self._work_off(left, outcomes, seed, counting, f"{step}: " if step else "")
        return [outcomes[number] for number in numbered]

    @contextmanager
    def in_stages(self, name: str, count: int, unit: str) -> Iterator[Callable[[], object]]:
        """One bar in place of those of many short runs. Call what this gives after each stage."""
        wanted, self._progress = self._progress, False
        try:
            with progress_bar(wanted, desc=name, total=count, unit=f" {unit}") as bar:
                yield bar.update
        finally:
            self._progress = wanted

    def finish(self, result: R) -> R:
        if self._checkpoint:
            self._checkpoint.claim.publish(result.files())
        return result

    def _work_off(
        self,
        left: dict[int, Job],
        outcomes: dict[int, Outcome],
        seed: int,
        counting: str,
        step: str,
    ) -> None:
        counts: list[int] = []

        def advance(count: int) -> None:
            counts.append(count)  # a bar that is switched off counts nothing
            bar.update(count)

        total, local = len(left) + len(outcomes), self._scheduler is None
        with progress_bar(
            self._progress,
            desc=f"{step}{len(outcomes)} of {total} done",
            unit=f" {counting}",
            bar_format=None if local else "{desc} [{elapsed}]",
        ) as bar:
            if local:
                finishing = on_threads(left, seed, self._workers, advance)
            else:
                from .cluster import on_cluster  # Dask is slow to import

                finishing = on_cluster(left, seed, self._scheduler)
            with closing(finishing):
                for number, outcome in finishing:
                    if self._checkpoint:
                        self._checkpoint.put(number, outcome)
                    outcomes[number] = decode(outcome)
                    bar.set_description_str(done := f"{step}{len(outcomes)} of {total} done")
                    # A log gets a plain line for each tenth of the jobs.
                    if self._progress and bar.disable and 10 * len(outcomes) % total < 10:
                        spent = f" ({sum(counts):,} {counting})" if local else ""
                        print(done + spent, file=sys.stderr)
