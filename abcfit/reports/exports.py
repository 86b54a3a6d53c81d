"""A report's tables for other documents: as rows for a spreadsheet, and as LaTeX."""

import re
import textwrap
from collections.abc import Iterable

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from abcfit.messages import printable

from .outline import Table

_MOST_LINES_ON_A_PAGE, _HEADING_WIDTH = 40, 16
# The library leaves these as they are, and pdfLaTeX refuses or misprints them.
_SYMBOLS = {"✓": r"\ensuremath{\surd}", "✗": r"\ensuremath{\times}", "|": r"\textbar"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, str.maketrans(_SYMBOLS)), "defaults"],
    unknown_char_warning=False,
)
_MINUS = re.compile(r"(?<![\w.])-(?=\d)")


def to_rows(table: Table) -> list[list[str]]:
    """The header, then the rows. A column's asides follow it in a column of their own."""
    columns = []
    for position, name in enumerate(table.header):
        cells = [row[position] for row in table.rows]
        columns.append([name, *(cell.text for cell in cells)])
        if any(cell.aside for cell in cells):
            columns.append([f"{name}: {table.aside}", *(cell.aside for cell in cells)])
    return [list(row) for row in zip(*columns, strict=True)]


def to_latex(table: Table) -> str:
    """A booktabs table, with its title and notes as comments. Asides take a line of their own."""
    worded = table.worded

    def body(text: str, column: int) -> str:
        return _escaped(text if worded[column] else _MINUS.sub("−", text))

    def styled(command: str, text: str) -> str:
        return f"{{\\{command}{{{text}}}}}" if text else ""

    lines = []
    for row in table.rows:
        cells = list(enumerate(row))
        marked = (body(c.text, i) + styled("textsuperscript", _escaped(c.mark)) for i, c in cells)
        lines.append(_line(marked))
        if any(cell.aside for cell in row):
            lines.append(_line(styled("footnotesize", body(c.aside, i)) for i, c in cells))
    sides = "".join("l" if left else "r" for left in worded)
    environment, packages, rule = "tabular", "booktabs", r"\midrule"
    if len(lines) > _MOST_LINES_ON_A_PAGE:
        environment, packages, rule = "longtable", "booktabs,longtable", r"\midrule\endhead"
    head = [
        rf"% Needs \usepackage{{{packages}}}",
        *(f"% {_escaped(text)}" for text in (table.title, *table.notes) if text),
        rf"\begin{{{environment}}}{{{sides}}}",
        r"\toprule",
        _line(map(_heading, table.header, sides)),
    ]
    return "\n".join([*head, rule, *lines, r"\bottomrule", rf"\end{{{environment}}}", ""])


def _heading(text: str, side: str) -> str:
    lines = textwrap.wrap(text, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return _escaped(text)
    stacked = r" \\ ".join(f"{{{_escaped(line)}}}" for line in lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _escaped(text: str) -> str:
    return _ENCODER.unicode_to_latex(printable(text))


def _line(cells: Iterable[str]) -> str:
    line = " & ".join(cells) + r" \\"
    # The end of the line before would take a bracket or a star for its own argument.
    return "{}" + line if line.startswith(("[", "*")) else line
