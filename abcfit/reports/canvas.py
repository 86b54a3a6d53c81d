"""Where a figure's panels go: on a new figure, on a user's own axes, or into an SVG file."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from abcfit.core.errors import UsageError

from .drawing import LITERAL, MUTED

WIDTH = 9.6
_HEADER, _CELL_WIDTH = 0.4, 3.2
_LEFT, _RIGHT, _TOP, _BOTTOM = 0.6, 0.15, 0.4, 0.5
_SVG_SETTINGS = {"svg.hashsalt": "abcfit", "svg.fonttype": "none"}


class Canvas:
    """A figure asks once for its axes. Sizes are in inches, and only shape a new figure."""

    axes: list[Axes]
    figure: Figure

    def __init__(self, new_figure: Callable[..., Figure] = Figure, ax: Any = None) -> None:
        self._new_figure = new_figure
        self._given = None if ax is None else list(np.ravel(ax))

    def panels(self, title: str, count: int, columns: int = 3, height: float = 2.6) -> list[Axes]:
        """Filled row by row."""
        columns = min(columns, count)
        width = min(WIDTH, _CELL_WIDTH * max(columns, 2))
        cells = [divmod(cell, columns) for cell in range(count)]
        return self.grid(title, cells, columns, height, width)

    def even_rows(self, title: str, count: int, most_columns: int, height: float) -> list[Axes]:
        """Across the page, with the last row as full as it can be."""
        columns = max(most_columns - 1, math.ceil(count / math.ceil(count / most_columns)))
        return self.grid(title, [divmod(cell, columns) for cell in range(count)], columns, height)

    def grid(
        self,
        title: str,
        cells: Sequence[tuple[int, int]],
        columns: int,
        height: float,
        width: float = WIDTH,
    ) -> list[Axes]:
        """At each (row, column). Margins are fixed: automatic layout doubles the drawing time."""
        if self._given is not None:
            return self._take(self._given, len(cells))
        rows, across = 1 + max(row for row, _ in cells), width / columns
        self._start(title, width, rows * height)
        size = across - _LEFT - _RIGHT, height - _TOP - _BOTTOM
        for row, column in cells:
            axes = self._add(column * across + _LEFT, (rows - 1 - row) * height + _BOTTOM, *size)
            axes.spines[["top", "right"]].set_visible(False)
            axes.spines[:].set_color(MUTED)
            axes.tick_params(labelsize=8, length=3, color=MUTED)
        return self.axes

    def square(self, title: str, side: float) -> Axes:
        if self._given is not None:
            return self._take(self._given, 1)[0]
        self._start(title, max(4, side + 0.8), side + _LEFT)
        return self._add(_LEFT, _LEFT, side, side)

    def fitted(self, title: str, height: float, width: float = WIDTH) -> Axes:
        """One axes, with margins that fit labels of any length."""
        if self._given is not None:
            return self._take(self._given, 1)[0]
        self._start(title, width, height)
        self.figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - 0.35 / (height + _HEADER)))
        self.axes.append(self.figure.add_subplot())
        return self.axes[0]

    def legend(self, handles: Mapping[str, Any]) -> None:
        """Above the panels or, since the rest of a user's figure is not ours, inside the first."""
        marks, names = list(handles.values()), list(handles)
        style: dict[str, Any] = {"frameon": False, "fontsize": 8}
        if self._given is None:
            legend = self.figure.legend(marks, names, loc="upper right", ncols=len(names), **style)
        else:
            legend = self.axes[0].legend(marks, names, **style)
        for text in legend.get_texts():
            text.set(**LITERAL)

    def _take(self, given: list[Axes], count: int) -> list[Axes]:
        if len(given) < count:
            raise UsageError(
                f"This plot has {count} panels, but ax holds {len(given)}. Give {count} axes, or "
                "leave out ax."
            )
        self.axes = given[:count]
        return self.axes

    def _start(self, title: str, width: float, height: float) -> None:
        self.figure, self.axes = self._new_figure(figsize=(width, height + _HEADER)), []
        self.figure.set_layout_engine("none")
        place = {"x": 0.1 / width, "y": 1 - 0.25 / (height + _HEADER)}
        look = {"ha": "left", "va": "baseline", "size": 9, "color": MUTED}
        self.figure.suptitle(title, **place, **look, **LITERAL)

    def _add(self, left: float, bottom: float, width: float, height: float) -> Axes:
        across, up = self.figure.get_size_inches()
        place = left / across, bottom / up, width / across, height / up
        self.axes.append(self.figure.add_axes(place))
        return self.axes[-1]


def draw_svg(draw: Callable[[Canvas], None]) -> bytes:
    """The same bytes every time, whatever the user's matplotlib settings."""
    canvas, svg = Canvas(), io.BytesIO()
    with matplotlib.style.context(["default", _SVG_SETTINGS]), warnings.catch_warnings():
        # Text is stored as text, so the reader's fonts supply what matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw(canvas)
        canvas.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def pyplot_figure(**options: Any) -> Figure:
    from matplotlib import pyplot  # it starts a backend, which nothing else needs

    return pyplot.figure(**options)
