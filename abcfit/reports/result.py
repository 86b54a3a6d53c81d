"""A result whose page, summaries and plots all follow from one outline."""

from abc import abstractmethod
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, ClassVar

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.results.result import Result

from .outline import Outline


class ReportedResult(Result):
    """What draws is imported on use: matplotlib is slow to load, and numbers need none of it."""

    page: ClassVar[str]
    """The function that outlines the report, as module:name."""

    def outline(self) -> Outline:
        """What the report says."""
        return resolve_name(self.page)(self)

    @abstractmethod
    def methods(self) -> list[str]:
        """The sentences of the methods paragraph, before the one about the software."""

    @abstractmethod
    def command(self) -> tuple[list[str], list[str]]:
        """The words after `abcfit` that repeat the run, and notes. It may raise `Inexpressible`."""

    def plot(self, name: str | None = None, *, ax: Any = None) -> np.ndarray:
        """Draw one of the report's figures.

        Parameters
        ----------
        name : str, optional
            The stem of its file in `figures/`; by default the first. The end of a stem will do if
            no other has it, such as "posterior".
        ax : Axes or array of Axes, optional
            One for each panel. By default, a new pyplot figure.

        Returns
        -------
        array of Axes
        """
        plots = self.outline().plots
        stems = [stem for stem in plots if stem.endswith(f"-{name}")]
        if name is None or name in plots:
            stems = [name] if name else list(plots)[:1]
        if len(stems) != 1:
            raise UsageError(f"Name one of the figures. There are {', '.join(plots) or 'none'}.")
        return self._draw(plots[stems[0]].draw, ax)

    @staticmethod
    def _draw(draw: Callable[..., None], ax: Any) -> np.ndarray:
        """On `ax`, or else on a new pyplot figure. Returns an axes for each panel."""
        from .canvas import Canvas, pyplot_figure

        draw(canvas := Canvas(pyplot_figure, ax))
        return np.array(canvas.axes)

    def render_report(self) -> dict[str, bytes]:
        from .files import report_files

        return report_files(self)

    def __repr__(self) -> str:
        return self.outline().text(self.run)

    def _repr_html_(self) -> str:
        return self.outline().html(self.run)
