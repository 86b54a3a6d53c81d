"""A result whose page, summaries and plots all follow from one outline."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.reports.outline import Outline

from .result import Result
from .tables import rows_to_csv


@dataclass(frozen=True, eq=False, repr=False)
class OutlinedResult(Result):
    run_keys: ClassVar[tuple[str, ...]] = (
        "seed",
        "n_simulations",
        "versions",
        "data",
        "settings",
        "simulated",
        "warnings",
        "failures",
    )

    @abstractmethod
    def outline(self) -> Outline:
        """What the report says."""

    def plot(self, name: str | None = None, *, ax: Any = None) -> np.ndarray:
        """One of the report's figures, by the stem of its file; by default the first.

        It draws on `ax`, which holds an axes for each panel, or else on a new pyplot figure, and
        returns an array of the axes. The end of a stem will do, if no other has it: "posterior".
        """
        from abcfit.reports.canvas import draw_axes

        plots = self.outline().plots
        stems = [stem for stem in plots if stem.endswith(f"-{name}")]
        if name is None or name in plots:
            stems = [name] if name else list(plots)[:1]
        if len(stems) != 1:
            raise UsageError(f"Name one of the figures. There are {', '.join(plots) or 'none'}.")
        return draw_axes(plots[stems[0]].draw, ax)

    def render_report(self) -> dict[str, bytes]:
        from abcfit.reports.exports import to_latex, to_rows
        from abcfit.reports.files import page_files

        outline, files = self.outline(), {}
        for stem, table in outline.tables.items():
            files[f"tables/{stem}.csv"] = rows_to_csv(to_rows(table))
            files[f"tables/{stem}.tex"] = to_latex(table).encode()
        return files | page_files(outline, self)

    def __repr__(self) -> str:
        return self.outline().text(self.run)

    def _repr_html_(self) -> str:
        return self.outline().html(self.run)
