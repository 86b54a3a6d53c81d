"""`read`: from files or a DataFrame to a trial table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from abcfit.messages import counted, option

from .checks.missing import refuse_undeclared_codes, with_codes_emptied
from .checks.order import in_presentation_order
from .checks.participants import require_distinct_trials, require_one_run_each, with_ids_noted
from .checks.practice import with_practice_checked
from .checks.totals import refuse_totals
from .covariates import with_covariates
from .errors import DataError, another_column
from .io.files import list_files
from .io.formats import sheets_from_file
from .io.limits import require_within
from .io.sheets import Sheet, sheet_from_frame
from .options import ReadOptions, require_known_unit, several, tidy_labels
from .parse.estimates import estimate_unit_of, stray_fractions
from .parse.joining import joined_table
from .parse.response_times import in_seconds
from .parse.roles import CHOICE_ROLES, ROLES, wanted_columns
from .parse.selection import with_masks, with_selected_rows
from .public.downloads import sheet_from_public
from .public.sources import public_data_named
from .table import TrialTable

FilePath = str | os.PathLike[str]


def read(
    source: FilePath | Iterable[FilePath] | pd.DataFrame,
    *,
    rt_unit: str | None = None,
    estimate_unit: str | None = None,
    labels: Mapping[str, str] | Mapping[str, int] | None = None,
    sheet: str | Iterable[str] = (),
    where: str | Iterable[str] = (),
    mask: str | Iterable[str] = (),
    missing: object = (),
    keep_practice: bool = False,
    order: str | Iterable[str] = (),
    covariates: FilePath | pd.DataFrame | None = None,
    **columns: str,
) -> TrialTable:
    """Read and validate a table with one row a trial.

    Parameters
    ----------
    source : path, iterable of paths or DataFrame
        Files or folders, a DataFrame, or the name of a public data set, which has default roles:
        "cavanagh2011", "forstmann", "khaw2017", "rr98", "zhu2020" or "zhu2022".
    rt_unit : {"s", "ms"}, optional
        The unit of response times. If it is not given, they must look like seconds.
    estimate_unit : {"percent", "probability"}, optional
        The unit of estimates that are probabilities.
    labels : mapping, optional
        What each response means: a label of the stimulus, "lower", "upper" or "missed". For
        forecasts, 1 for the outcome whose probability was estimated.
    sheet : str or iterable of str, optional
        The sheets of a workbook, or the data frames of an R file.
    where : str or iterable of str, optional
        Only rows that meet every such rule, like "block!=practice", are read.
    mask : str or iterable of str, optional
        A trial that meets any such rule, like "rt>4", stays in the sequence but is not scored.
    missing : number, str or iterable of them, optional
        Codes for a missing value: 999 among RTs, ratings and estimates, or "rt=-1" in one column.
        "rt=" says that the column has none.
    keep_practice : bool, default False
        Keep trials that are marked as practice, which are otherwise refused.
    order : str or iterable of str, optional
        The columns that give the order of the trials, like ["block", "trial"], or "as-is". By
        default, sorted rows are put back in order where a trial counter settles it.
    covariates : path or DataFrame, optional
        A table with a row for each participant, joined by id. Its columns serve `Model.regress`
        and `Model.vary`.
    **columns : str
        The column for each role, as in ``rt="latency"``. A column that is named after its role
        needs none, and "" switches a role off.

    Returns
    -------
    TrialTable

    Raises
    ------
    DataError
        If the data are faulty, or could be read in more than one way.

    Examples
    --------
    >>> trials = pd.DataFrame({"subj": "a", "stimulus": [-1, 1], "latency": [510, 620]})
    >>> data = abcfit.read(trials, participant="subj", rt="latency", rt_unit="ms")
    >>> data.frame["rt"].tolist()
    [0.51, 0.62]
    """
    if "participants" in columns or pd.api.types.is_list_like(columns.get("participant")):
        raise DataError(
            f"To fit only some participants, read them all and use {option('participant', 'ID')}. "
            f"To name their column, use {option('column', {'participant': 'NAME'})}."
        )
    require_known_unit("rt-unit", rt_unit, "response time", ("s", "ms"))
    require_known_unit("estimate-unit", estimate_unit, "estimates", ("percent", "probability"))
    options = ReadOptions(
        columns=columns,
        labels=tidy_labels(labels),
        rt_unit=rt_unit,
        estimate_unit=estimate_unit,
        sheet=several(sheet),
        where=several(where),
        mask=several(mask),
        missing=several(missing),
        keep_practice=keep_practice,
        order=several(order),
    )
    sources: tuple[str, ...] = ()
    notes: list[str] = []
    information = []
    if isinstance(source, pd.DataFrame):
        sheets = [sheet_from_frame(source, wanted_columns(columns))]
    elif public := public_data_named(paths := _paths(source)):
        sources, sheets = (public.name,), [sheet_from_public(public)]
        information.append(f"Data of {public.credit}.")
        columns = {**public.roles, **columns}
        if columns.get("estimate", "").casefold() == public.roles.get("estimate", "").casefold():
            estimate_unit = estimate_unit or public.estimate_unit
    else:
        files, notes = list_files([Path(path).expanduser() for path in paths])
        sources, sheets = tuple(file.name for file in files), _sheets_of(files, options)

    table = joined_table(sheets, columns, options, sources)
    table = with_selected_rows(table.noting(*notes).informing(*information))
    table = with_masks(with_codes_emptied(table))
    refuse_totals(table)
    table = _parsed(with_practice_checked(table))
    refuse_undeclared_codes(table)
    require_distinct_trials(table)
    require_one_run_each(table)
    table = in_presentation_order(with_ids_noted(table))
    table = _with_times_in_seconds(_without_anonymous_rows(table), rt_unit)
    table = _with_percent_as_probability(table, estimate_unit)
    return table if covariates is None else with_covariates(table, covariates)


def read_generated(design: pd.DataFrame) -> TrialTable:
    """A design that a task made, without the slow search for the faults of a file."""
    sheets = [sheet_from_frame(design, wanted_columns({}))]
    table = _parsed(joined_table(sheets, {}, ReadOptions(), ()))
    return _with_percent_as_probability(table, None)


def _paths(source: FilePath | Iterable[FilePath]) -> list[str]:
    paths = (
        list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    )
    # An empty name, as from an unset shell variable, would be the current folder.
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in paths):
        raise DataError(
            "Give the data as the names of files or folders, or as one pandas DataFrame. "
            "Join several DataFrames with pandas.concat."
        )
    return [os.fspath(path) for path in paths]


def _sheets_of(files: Sequence[Path], options: ReadOptions) -> list[Sheet]:
    sheets: list[Sheet] = []
    rows = cells = 0
    for file in files:
        for sheet in sheets_from_file(file, options.columns, options.sheet):
            sheets.append(sheet)
            require_within("rows", rows := rows + len(sheet.cells), "the files together")
            require_within("cells", cells := cells + sheet.cells.size, "the files together")
    return sheets


def _parsed(table: TrialTable) -> TrialTable:
    frame = table.frame.copy()
    for role, name in table.roles.items():
        frame[role] = ROLES[role](table.column(role))
        if role in CHOICE_ROLES and name == table.roles.get("rt"):  # the RT's sign gives it
            rt = ROLES["rt"](table.column(role))
            frame[role] = (rt > 0).map({True: "1", False: "-1"}).where(rt.abs() > 0)
        if role in ("participant", "session", "condition", "query"):
            remedy = f"If that is not the {role}, {another_column(role)}."
            what = "participants" if role == "participant" else "levels"
            require_within(what, frame[role].nunique(), f"column '{name}'", remedy)
    require_within("participants", frame["participant"].nunique(), table.origin)
    return replace(table, frame=frame)


def _without_anonymous_rows(table: TrialTable) -> TrialTable:
    anonymous = table.frame["participant"].isna()
    if not anonymous.any():
        return table
    has_data = table.frame.notna().any(axis=1)
    table.column("participant").refuse(
        anonymous & (has_data | anonymous.all()),
        "{cell} names no participant. Put an id in every row, "
        f"or use {option('column', {'participant': ''})} if each file is one person's.",
    )
    dropped = f"Dropped {counted(anonymous.sum(), 'row')} with no id and no data."
    return table.only(~anonymous).informing(dropped)


def _with_times_in_seconds(table: TrialTable, unit: str | None) -> TrialTable:
    if "rt" not in table.roles:
        return table
    frame = in_seconds(table, unit)
    notes = ["Converted response times from milliseconds to seconds."] if unit == "ms" else []
    return replace(table, frame=frame).informing(*notes)


def _with_percent_as_probability(table: TrialTable, stated_unit: str | None) -> TrialTable:
    if "estimate" not in table.roles:
        return table
    table = replace(table, estimate_unit=estimate_unit_of(table.column("estimate"), stated_unit))
    if table.estimate_unit != "percent":
        return table
    frame = table.frame.assign(estimate=table.frame["estimate"] / 100)
    table = replace(table, frame=frame)
    if (stray := stray_fractions(table)).any():
        doubt = "{cell} is taken as percent, though it looks like a probability among the others."
        table = table.noting(str(table.column("estimate").error(stray, doubt)))
    return table.informing("Converted estimates from percent to probabilities.")
