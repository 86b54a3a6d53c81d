"""What every kind of result shares: a record of the run, tidy tables and a report."""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from . import RUN_FILE
from .folder import claimed
from .tables import digest_of, normalised, schema_of, to_csv

FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """Each field that a subclass adds is a DataFrame, saved as a CSV file of the same name."""

    kind: ClassVar[str]
    run_keys: ClassVar[tuple[str, ...]] = (
        *("seed", "n_simulations", "versions", "data", "settings"),
        *("simulated", "warnings", "failures"),
    )

    run: dict[str, Any]

    def __post_init__(self) -> None:
        if missing := [key for key in self.run_keys if key not in self.run]:
            raise ValueError(f"the record of the run lacks {', '.join(missing)}")
        # Holding what the files will hold makes a loaded result equal to the saved one.
        object.__setattr__(self, "run", _strict_json(self.run))
        for name, table in self._tables().items():
            object.__setattr__(self, name, normalised(table))

    @classmethod
    def table_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name != "run"]

    @classmethod
    def from_format_1(cls, run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Self:
        """The result that these contents of a format 1 folder stand for."""
        return cls(run, **tables)

    @abstractmethod
    def render_report(self) -> dict[str, bytes]:
        """The page, its figures and its tables, by their paths inside a result folder."""

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the result and its report.

        Parameters
        ----------
        folder : path
            A new or empty folder. Any other raises `UsageError`.

        Returns
        -------
        pathlib.Path
            The folder, which `abcfit.load` reads back.
        """
        folder = Path(folder).expanduser()
        files = self.files()
        with claimed(folder) as claim:
            claim.publish(files)
        return folder

    def files(self) -> dict[str, bytes]:
        """All that a result folder holds, by path."""
        tables = self._tables()
        record = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            **self.run,
            "tables": {name: schema_of(table) for name, table in tables.items()},
            "digests": {name: digest_of(table) for name, table in tables.items()},
        }
        files = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
        files |= self.render_report()
        # Last, so that even after a power cut a folder without it is not taken for a result.
        files[RUN_FILE] = (json.dumps(record, indent=2, allow_nan=False) + "\n").encode()
        return files

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.run == other.run and all(
            table.equals(getattr(other, name)) for name, table in self._tables().items()
        )

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in self.table_names()}


def _strict_json(run: dict[str, Any]) -> dict[str, Any]:
    """A copy in plain JSON types, with None for the NaN and infinities that JSON lacks."""
    return json.loads(json.dumps(run, default=np.generic.item), parse_constant=lambda _: None)
