"""The finished jobs of an unfinished run, kept inside its result folder."""

import json
from pathlib import Path

from abcfit.core.errors import UsageError
from abcfit.results.folder import Claim

from .identity import Identity, changes
from .job import Outcome, decode

_SEED = "the seed"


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

    def discard(self) -> None:
        self.claim.started.unlink(missing_ok=True)

    def _path(self, number: int) -> Path:
        return self.claim.work / f"{number:06}.json"
