"""Random streams that depend on what they are for, never on when or where they are used."""

import hashlib
import json
import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import UsageError

# Seeds that we choose stay exact when R or JavaScript reads them from JSON.
_SEED_BITS = 48


def seed_from(rng: Any) -> int:
    """The whole number that repeats a run, from anything that `np.random.default_rng` takes."""
    if rng is None:
        return secrets.randbits(_SEED_BITS)
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise UsageError(f"The seed must be a whole number of at least 0, not {rng!r}.") from None
    return int(rng if isinstance(rng, int | np.integer) else generator.integers(2**_SEED_BITS))


@dataclass(frozen=True)
class Streams:
    seed: int
    path: tuple[str | int, ...] = ()

    def branch(self, *keys: str | int) -> "Streams":
        return Streams(self.seed, self.path + keys)

    def generator(self, *keys: str | int) -> np.random.Generator:
        name = json.dumps([self.seed, *self.path, *keys]).encode()
        return np.random.default_rng(int.from_bytes(hashlib.sha256(name).digest()))
