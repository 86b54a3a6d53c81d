"""A report as plain data: a verdict, then sections of text, tables and figures."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from abcfit.messages import printable

from .wording import MISSING, aligned, remarks

if TYPE_CHECKING:
    from .canvas import Canvas

TEMPLATES = Environment(
    loader=PackageLoader("abcfit.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class Cell:
    text: str
    aside: str = ""
    """Shown small, under the text."""
    tone: str = ""
    """good, caution or poor."""
    mark: str = ""
    """The label of one of the table's notes."""

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1
    """How many leading columns name the row."""
    notes: Sequence[str] = ()
    title: str = ""
    aside: str = "detail"
    """What the cells' asides are."""
    most_across: int | None = None
    """How many columns a page has room for, beside the labels."""

    @staticmethod
    def of(header: Iterable[str], rows: Iterable[Iterable[Cell | str]], **options: Any) -> Table:
        """Plain text stands for a cell that holds nothing else."""
        cells = [[Cell(one) if isinstance(one, str) else one for one in row] for row in rows]
        return Table(list(header), cells, **options)

    @staticmethod
    def by_column(columns: Mapping[str, Iterable[Cell | str]], **options: Any) -> Table:
        return Table.of(columns, zip(*columns.values(), strict=True), **options)

    @property
    def parts(self) -> list[Table]:
        """For a page, where nothing shows a reader that a wide table scrolls."""
        count = len(self.header) - self.labels
        if self.most_across is None or count <= self.most_across:
            return [self]
        width = ceil(count / ceil(count / self.most_across))
        return [
            replace(
                self,
                header=[*self.header[: self.labels], *self.header[start : start + width]],
                rows=[[*row[: self.labels], *row[start : start + width]] for row in self.rows],
                notes=self.notes if start + width >= len(self.header) else (),
            )
            for start in range(self.labels, len(self.header), width)
        ]

    @property
    def worded(self) -> list[bool]:
        """For each column, whether it holds words, which go on the left and may wrap."""
        filled = [
            [row[column].text for row in self.rows if row[column].text not in ("", MISSING)]
            for column in range(len(self.header))
        ]
        return [
            column < self.labels or 2 * sum(text[0].isalpha() for text in texts) > len(texts)
            for column, texts in enumerate(filled)
        ]

    def lines(self) -> list[str]:
        """For a terminal."""
        rows = [[str(cell) for cell in row] for row in self.rows]
        lines = aligned([list(self.header), *rows])
        return [self.title, *lines] if self.title else lines


@dataclass(frozen=True)
class Plot:
    name: str
    """The stem of its file."""
    caption: str
    draw: Callable[[Canvas], None]


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    points: Sequence[str] = ()
    folds: Sequence[Fold] = ()


@dataclass(frozen=True)
class Fold:
    """Detail that the reader opens, such as one participant's."""

    title: str
    text: str
    sections: Sequence[Section]
    tone: str = ""
    open: bool = False


@dataclass(frozen=True)
class Outline:
    headline: str
    lead: str
    points: Sequence[str]
    sections: Sequence[Section]
    tone: str = ""
    """Of the verdict: good, caution or poor."""
    summary: Sequence[Table] = ()
    """The tables that terminals and notebooks show too."""
    answers: Sequence[str] = ()
    """To the study's question. They come before the verdict."""

    @property
    def plots(self) -> dict[str, Plot]:
        return {plot.name: plot for section in _all(self.sections) for plot in section.plots}

    @property
    def tables(self) -> dict[str, Table]:
        """Those outside the folds, by a file stem that follows their section's title."""
        tables: dict[str, Table] = {}
        for section in self.sections:
            words = re.findall(r"[a-z0-9]+", section.title.lower()[:40])
            for table in section.tables:
                tables["-".join([f"{len(tables) + 1:02}", *words])] = table
        return tables

    def text(self, run: dict[str, Any]) -> str:
        lines = [f"{self.headline} (seed {run['seed']})", ""]
        lines += [*self.answers, "", self.lead] if self.answers else [self.lead]
        lines += [f"  - {point}" for point in self.points]
        lines += [line for table in self.summary for line in ("", *table.lines())]
        if last := remarks(run):
            lines += ["", *last]
        return "\n".join(map(printable, lines))

    def html(self, run: dict[str, Any]) -> str:
        return TEMPLATES.get_template("outline_summary.html").render(outline=self, run=run)


def _all(sections: Sequence[Section]) -> Iterator[Section]:
    for section in sections:
        yield section
        for fold in section.folds:
            yield from _all(fold.sections)
