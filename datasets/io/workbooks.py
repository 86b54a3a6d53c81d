"""Excel and OpenDocument workbooks, as the rows of text that their sheets show."""

import re
import zipfile
from pathlib import Path

from abcfit.datasets.parse.cells import cell_text

from .files import explaining_read_errors
from .limits import require_readable_shape, require_within

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(path: Path) -> dict[str, list[list[str]]]:
    """The sheets that are not empty, by name."""
    import python_calamine as calamine

    def text(cell: object) -> str:
        # An error such as #DIV/0! must not pass for an empty cell.
        return cell.value if isinstance(cell, calamine.CellError) else cell_text(cell)

    sheets = {}
    with explaining_read_errors(path):
        if zipfile.is_zipfile(path):
            _require_small_when_unpacked(path)
        with calamine.CalamineWorkbook.from_path(path) as book:
            for about in book.sheets_metadata:
                if about.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                if sheet.end is not None:
                    require_readable_shape(sheet.end[0] + 1, sheet.end[1] + 1, path.name)
                    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                    sheets[about.name] = [list(map(text, row)) for row in rows]
    return sheets


def _require_small_when_unpacked(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        require_within("bytes", sum(part.file_size for part in parts), f"{path.name}, unpacked")
        for part in parts:
            with archive.open(part) as stream:
                corner = _LAST_CELL.search(stream.read(4096))
            # The library holds a sheet as one rectangle, which a stray far cell makes vast.
            if corner:
                letters = enumerate(reversed(corner[1]))
                columns = sum((letter - ord("@")) * 26**place for place, letter in letters)
                remedy = f"Delete the unused rows and columns, which reach {corner[1].decode()}"
                remedy += f"{corner[2].decode()}, or copy the table to a new workbook."
                require_within("cells", columns * int(corner[2]), path.name, remedy)
