"""One participant's trials as arrays: all that a simulator, summary or likelihood is given."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

T = TypeVar("T")
_FEWEST_IN_A_GROUP = 4


@dataclass(frozen=True)
class Trials:
    """One participant's trials. Every array has one entry a trial, in the order of presentation.

    A `Task` receives them, and changes them with `dataclasses.replace`.
    """

    participant: str
    design: Mapping[str, np.ndarray]
    """What the experiment presented, by role."""
    responses: Mapping[str, np.ndarray]
    """What the participant did, by role; NaN where missed. Empty when only simulating."""
    session_start: np.ndarray
    scored: np.ndarray
    """False on masked trials: a model steps through them, but they count for nothing."""
    condition: np.ndarray
    """Which column of a varying parameter applies."""
    condition_label: np.ndarray
    settings: Mapping[str, Any] = field(default_factory=dict)
    n_masked: int = 0
    """How many trials the user masked. They have no responses here, but were not missed."""
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """Notes that are reasons to distrust a fit."""
    recorded: tuple[str, ...] = ()
    """The roles that the table has a column for. A task may have filled in others."""
    splits: tuple[np.ndarray, ...] = ()
    """If there are any, statistics are taken by each of these labels, and not by the condition."""
    in_group: bool = False
    """Whether the fit borrows from other participants."""

    @property
    def parts(self) -> Mapping[str, "Trials"]:
        """By task, in their order here. Those of one task are their own only part."""
        return {"": self}

    def fewest(self, alone: int) -> int:
        """How much data a fit needs, if `alone` is what it needs with nobody to borrow from."""
        return min(alone, _FEWEST_IN_A_GROUP) if self.in_group else alone

    def as_batch(self) -> dict[str, np.ndarray]:
        """The responses as one data set, in the precision of simulated ones."""
        return {role: one[None].astype(np.float32) for role, one in self.responses.items()}

    def with_settings(self, **settings: Any) -> Self:
        """The same trials, with these settings settled."""
        return replace(self, settings={**self.settings, **settings})

    @property
    def timed_out(self) -> np.ndarray:
        """A scored trial with no response at all is an outcome, and not a mask."""
        return self.scored & np.all([np.isnan(one) for one in self.responses.values()], axis=0)

    def derived(self, name: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, kept under this name for as long as these trials are."""
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def __len__(self) -> int:
        return len(self.scored)
