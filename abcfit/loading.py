"""Read a result folder back."""

import csv
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from abcfit.core.errors import UsageError
from abcfit.reports.result import ReportedResult
from abcfit.results import PAGE_FILE, RUN_FILE
from abcfit.results.folder import replace_files
from abcfit.results.result import FORMAT_VERSION
from abcfit.results.tables import digest_of, from_csv

KINDS = {
    "fit": "abcfit.fitting.result:FitResult",
    "hierarchical": "abcfit.fitting.hierarchical.result:HierarchicalResult",
    "comparison": "abcfit.comparison.result:ComparisonResult",
    "recovery": "abcfit.recovery.result:RecoveryResult",
    "planning": "abcfit.recovery.studies.result:PlanningResult",
    "differences": "abcfit.cohort.result:DifferencesResult",
    "khaw2021": "abcfit.replications.khaw2021.result:Khaw2021Result",
    "zhu2024": "abcfit.replications.zhu2024.result:Zhu2024Result",
}
"""By name, so that opening one kind of result does not wait for the others' libraries."""


def load(folder: str | os.PathLike[str]) -> ReportedResult:
    """Read a saved result.

    Parameters
    ----------
    folder : path
        Where `save`, or a verb's `out`, wrote it.

    Returns
    -------
    result
        Equal to the one that was saved, and of its class, such as `FitResult`.

    Raises
    ------
    UsageError
        If the folder holds no result, a damaged or edited one, or one from a newer abcfit.

    Examples
    --------
    >>> abcfit.load("my-fit").estimates
    """
    folder = Path(folder).expanduser()
    run_file = folder / RUN_FILE
    with _explaining_damage(run_file):
        if not run_file.is_file():
            remedy = "Name the folder that a result was saved to."
            raise UsageError(f"No result in {folder}: there is no {RUN_FILE}. {remedy}")
        run = json.loads(run_file.read_bytes())
        if (version := run.pop("format_version")) > FORMAT_VERSION or run["kind"] not in KINDS:
            raise UsageError(
                f"{folder} was saved by a newer abcfit (format {version}, "
                f"kind {run.get('kind')!r}). Upgrade abcfit to read it."
            )
        result_type, schemas = resolve_name(KINDS[run.pop("kind")]), run.pop("tables")
        digests, tables = run.pop("digests") if version > 1 else {}, {}
        for name, schema in schemas.items():
            if name not in result_type.table_names():
                raise ValueError(f"a result of its kind has no table {name!r}")
            path = folder / f"{name}.csv"
            with _explaining_damage(path):
                tables[name] = from_csv(path.read_bytes(), schema)
                if version == 1:
                    _require_known_participants(tables[name], run)
                elif digest_of(tables[name]) != digests[name]:
                    raise ValueError("its values were changed after it was saved")
        if version == 1:
            return result_type.from_format_1(_with_method(run, tables), tables)
        return result_type(run, **tables)


def report(folder: str | os.PathLike[str]) -> Path:
    """Render a saved result's page, figures and tables again.

    Parameters
    ----------
    folder : path
        A result's folder, which `load` must accept.

    Returns
    -------
    pathlib.Path
        The page.

    Examples
    --------
    >>> abcfit.report("my-fit")
    PosixPath('my-fit/report.html')
    """
    folder = Path(folder).expanduser()
    result = load(folder)
    with _explaining_damage(folder):
        files = result.render_report()
    replace_files(folder, files)
    return folder / PAGE_FILE


def _with_method(run: dict[str, Any], tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """Format 1 kept only a method's name and options."""
    from abcfit.inference.registry import method_named, with_method  # they are slow to import

    if not (options := dict(run["settings"].get("method", {}))):
        return run
    if "draws" in tables:
        counts = tables["draws"]["participant"].value_counts()
        run["fits"] = [fit | {"n_draws": counts[fit["participant"]]} for fit in run["fits"]]
    verb = "fit" if "fits" in run else "compare" if "verdicts" in run else "recover"
    return with_method(run, method_named(options.pop("name"))(**options), verb)


def _require_known_participants(table: pd.DataFrame, run: dict[str, Any]) -> None:
    """Format 1 has no digests, but this shows a spreadsheet's usual damage, such as 007 to 7."""
    records = run.get("fits") or run.get("verdicts")
    if records and "participant" in table:
        known = {record["participant"] for record in records} | run["failures"].keys()
        if unknown := set(table["participant"]) - known:
            raise ValueError(f"the id {min(unknown)!r} was changed after it was saved")


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (OSError, LookupError, TypeError, ValueError, ArithmeticError, csv.Error) as error:
        cause = str(error)
        if isinstance(error, OSError):
            cause = error.strerror or cause
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        raise UsageError(
            f"Cannot read {path}: {cause}. Restore the file from a copy, or repeat the run."
        ) from error
