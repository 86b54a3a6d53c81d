"""Parquet and SPSS files, and what is done alike to all tables with typed and named columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from abcfit.datasets.parse.cells import cell_text
from abcfit.datasets.parse.roles import NUMERIC_ROLES, wanted_columns
from abcfit.messages import option, quoted

from .files import explaining_read_errors
from .limits import LIMITS, require_readable_shape, require_within
from .sheets import Sheet, roles_in_header, sheet_from_frame


@dataclass(frozen=True, eq=False)
class Frame:
    """A table, the labels of its columns' values, and the names of what has no value a row."""

    cells: pd.DataFrame
    labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    hidden = False

    def roles(self, columns: Mapping[str, str]) -> int:
        return roles_in_header([list(self.cells)], wanted_columns(columns))

    def sheet(self, columns: Mapping[str, str], name: str, participant: str) -> Sheet:
        wanted = wanted_columns(columns)
        cells, notes = self._labelled(columns, name)
        if unusable := [one for one in self.left_out if one.casefold() in wanted]:
            notes.append(f"{name}: left out {quoted(unusable)}, for want of one value a trial.")
        return replace(sheet_from_frame(cells, wanted, name, participant), notes=tuple(notes))

    def _labelled(self, columns: Mapping[str, str], source: str) -> tuple[pd.DataFrame, list[str]]:
        """A column whose every value has a label of its own is read as its labels.

        Not so if its role takes numbers, or it is a stimulus of more than two strengths.
        """
        frame, notes = self.cells.copy(deep=False), []
        for name, labels in self.labels.items():
            values = set(frame[name].dropna()) - {""}
            labelled = [f"{cell_text(one)} = {labels[one]}" for one in labels if one in values]
            measures = (*NUMERIC_ROLES, "stimulus") if len(values) > 2 else NUMERIC_ROLES
            if name.casefold() not in wanted_columns(columns, measures):
                if len({labels[one] for one in values & labels.keys()}) == len(values):
                    frame[name] = frame[name].map(labels)
            elif 0 < len(labelled) < len(values):
                notes.append(
                    f"{source}: in column '{name}', the labelled values {quoted(labelled)} are "
                    "read as numbers. If one is a code for no answer, use "
                    f"{option('mask', f'{name}=VALUE')}."
                )
        return frame, notes


def read_parquet(path: Path) -> dict[str, Frame]:
    from pyarrow import parquet

    with explaining_read_errors(path), path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        about = file.metadata
        require_readable_shape(about.num_rows, about.num_columns, path.name)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        require_within("bytes", size, f"{path.name}, unpacked")
        # As floats, long ids in a column with a gap would lose their last digits.
        return {path.stem: Frame(file.read().to_pandas(integer_object_nulls=True))}


def read_spss(path: Path) -> dict[str, Frame]:
    """User-missing values are empty."""
    import pyreadstat

    with explaining_read_errors(path):
        _, about = pyreadstat.read_sav(path, metadataonly=True)
        require_readable_shape(about.number_rows or 0, about.number_columns, path.name)
        frame, about = pyreadstat.read_sav(path, row_limit=LIMITS["rows"] + 1)
    return {path.stem: Frame(frame, about.variable_value_labels)}
