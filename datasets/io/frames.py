"""Parquet, SPSS and R files, whose tables have typed and named columns."""

import warnings
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from abcfit.datasets.parse.cells import cell_text
from abcfit.messages import option, quoted

from .files import explaining_read_errors, read_bytes
from .limits import LIMITS, require_readable_shape, require_within


def read_parquet(path: Path) -> pd.DataFrame:
    from pyarrow import parquet

    with explaining_read_errors(path), path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        about = file.metadata
        require_readable_shape(about.num_rows, about.num_columns, path.name)
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        require_within("bytes", size, f"{path.name}, unpacked")
        # As floats, long ids in a column with a gap would lose their last digits.
        return file.read().to_pandas(integer_object_nulls=True)


def read_r(path: Path) -> dict[str, pd.DataFrame]:
    """The data frames in a file, or in a list that is all of an .rds file, by name."""
    import rdata

    content = read_bytes(path)
    with explaining_read_errors(path), warnings.catch_warnings():
        # It warns of each class that it reads as a plainer one, such as a tibble.
        warnings.simplefilter("ignore")
        parsed = rdata.parser.parse_data(content)
        found = rdata.conversion.convert(parsed, default_encoding=parsed.extra.encoding or "utf_8")
    objects = found if isinstance(found, Mapping) else {path.stem: found}
    return {str(name): one for name, one in objects.items() if isinstance(one, pd.DataFrame)}


def read_spss(
    path: Path, measures: Collection[str], stimulus: str
) -> tuple[pd.DataFrame, list[str]]:
    """The table, with user-missing values empty; and notes on labelled values that stay numbers.

    A column whose every value has a label of its own is read as its labels, unless it is among the
    `measures` or is a `stimulus` of more than two strengths. These names are case-folded.
    """
    import pyreadstat

    with explaining_read_errors(path):
        _, about = pyreadstat.read_sav(path, metadataonly=True)
        require_readable_shape(about.number_rows or 0, about.number_columns, path.name)
        frame, about = pyreadstat.read_sav(path, row_limit=LIMITS["rows"] + 1)
    notes = []
    for name, labels in about.variable_value_labels.items():
        values = set(frame[name].dropna()) - {""}
        labelled = [f"{cell_text(value)} = {labels[value]}" for value in labels if value in values]
        is_measure = name.casefold() in measures or (
            name.casefold() == stimulus and len(values) > 2
        )
        if (
            len({labels[value] for value in values & labels.keys()}) == len(values)
            and not is_measure
        ):
            frame[name] = frame[name].map(labels)
        elif is_measure and 0 < len(labelled) < len(values):
            notes.append(
                f"{path.name}: in column '{name}', the labelled values {quoted(labelled)} are "
                "read as numbers. If one is a code for no answer, use "
                f"{option('mask', f'{name}=VALUE')}."
            )
    return frame, notes
