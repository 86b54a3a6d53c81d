"""Excel and OpenDocument workbooks, as the rows of text that their sheets store."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from abcfit.datasets.errors import DataError
from abcfit.datasets.parse.cells import cell_text
from abcfit.datasets.parse.roles import wanted_columns
from abcfit.messages import counted, option, quoted

from .files import explaining_read_errors
from .limits import require_readable_shape, require_within
from .sheets import Sheet, roles_in_header, sheet_from_rows

# What the library does not tell, or tells too late, is taken from the XML of an .xlsx sheet.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>(?!</)')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^<>]*\bhidden="(?:1|true)"[^<>]*(?<!/)>(?!</)')
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+)\d+"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SMALL_RECTANGLE = 2_000_000
_SPARSEST = 20


@dataclass(frozen=True, eq=False)
class Worksheet:
    rows: list[list[str]]
    hidden: bool
    hidden_rows: int = 0
    uncalculated: frozenset[int] = frozenset()
    """The columns, from 0, that hold formulas with no stored value."""

    def roles(self, columns: Mapping[str, str]) -> int:
        return roles_in_header(self.rows, wanted_columns(columns))

    def sheet(self, columns: Mapping[str, str], name: str, participant: str) -> Sheet:
        wanted = wanted_columns(columns)
        sheet = sheet_from_rows(self.rows, wanted, name, participant)
        notes = list(sheet.notes)
        if empty := [one for place, one in enumerate(sheet.cells) if place in self.uncalculated]:
            notes.append(
                f"{name}: the formulas in column {quoted(empty)} have no stored value, so they "
                "look empty. Open the workbook in a spreadsheet program, and save it again."
            )
            if any(one.casefold() in wanted for one in empty):
                raise DataError(notes[-1])
        if self.hidden_rows:
            notes.append(
                f"{name}: read {counted(self.hidden_rows, 'hidden row')} with the rest. To leave "
                f"trials out, use {option('where', 'RULE')} or {option('mask', 'RULE')}."
            )
        return replace(sheet, notes=tuple(notes))


def read_workbook(path: Path) -> dict[str, Worksheet]:
    """The sheets that are not empty, by name."""
    import python_calamine as calamine

    def text(cell: object) -> str:
        # An error such as #DIV/0! must not pass for an empty cell.
        return cell.value if isinstance(cell, calamine.CellError) else cell_text(cell)

    sheets = {}
    with explaining_read_errors(path):
        sources = _xml_of_sheets(path) if zipfile.is_zipfile(path) else {}
        with calamine.CalamineWorkbook.from_path(path) as book:
            for about in book.sheets_metadata:
                if about.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                xml = sources.pop(about.name, b"")
                _require_no_stray_cell(_filled_in_xlsx(xml), path, about.name)
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end is not None:
                    require_readable_shape(sheet.end[0] + 1, sheet.end[1] + 1, path.name)
                    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                    sheets[about.name] = Worksheet(
                        [list(map(text, row)) for row in rows],
                        about.visible != calamine.SheetVisibleEnum.Visible,
                        len(_HIDDEN_ROW.findall(xml)),
                        frozenset(_place(letters) for letters in _BARE_FORMULA.findall(xml)),
                    )
    return sheets


def _xml_of_sheets(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        require_within("bytes", size, f"{path.name}, unpacked")
        parts = {name.lower(): name for name in archive.namelist()}
        if "content.xml" in parts:  # OpenDocument, which the library loads whole on opening
            for table in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS}table"):
                _require_no_stray_cell(_filled_in_ods(table), path, table.get(f"{_ODS}name", ""))
        if "xl/workbook.xml" not in parts:
            return {}
        book, links = (
            ElementTree.fromstring(archive.read(parts[name]))
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        targets = {
            link.get("Id"): "xl/" + link.attrib["Target"].lower().removeprefix("/xl/")
            for link in links
        }
        return {
            sheet.attrib["name"]: archive.read(parts[targets[value]])
            for sheet in book.iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and targets.get(value) in parts
        }


def _filled_in_xlsx(xml: bytes) -> Iterator[tuple[int, int]]:
    return ((int(cell[2]), _place(cell[1]) + 1) for cell in _FILLED_CELL.finditer(xml))


def _filled_in_ods(table: ElementTree.Element) -> Iterator[tuple[int, int]]:
    """A run of equal cells is stored once, and gives its last."""
    height = 0
    for row in table.iter(f"{_ODS}table-row"):
        height, width = height + int(row.get(f"{_ODS}number-rows-repeated", 1)), 0
        for cell in row:
            width += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            if len(cell):
                yield height, width


def _require_no_stray_cell(filled: Iterable[tuple[int, int]], path: Path, sheet: str) -> None:
    """The library holds a sheet as one rectangle, which a single far cell makes vast."""
    height = width = count = 0
    for row, column in filled:
        height, width, count = max(height, row), max(width, column), count + 1
    if height * width > max(_SMALL_RECTANGLE, _SPARSEST * count):
        raise DataError(
            f"{path.name}, sheet '{sheet}': stray cells, which may hold only a space, reach row "
            f"{height} and column {width}. Delete the rows and columns beyond the table, or copy "
            "it to a new workbook."
        )
    require_readable_shape(height, width, path.name)


@cache
def _place(letters: bytes) -> int:
    """0 for column A, and 26 for AA."""
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1
