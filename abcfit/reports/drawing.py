"""The colours, labels and marks that all figures share."""

import re
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from abcfit.messages import printable

MODEL, DATA, FLAGGED, MUTED = "#2166ac", "#1c2430", "#d55e00", "#7b8594"
SIMULATED = "Simulated data"

# Without these, matplotlib would typeset a label such as $a_1$ as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def origin(run: dict[str, Any]) -> str:
    """The title of a figure of several participants."""
    return SIMULATED if run["simulated"] else ""


def whose(participant: str, simulated: bool, model: str = "") -> str:
    """The title of a figure of one."""
    words = [f"Participant {shortened(participant, 24)}", shortened(model, 36)]
    if simulated and participant == "simulated":  # the demo's
        words[0] = "Simulated participant"
    elif simulated:
        words.append("simulated data")
    return ", ".join(filter(None, words))


def set_title(axes: Axes, text: str) -> None:
    axes.set_title(text, size=9, y=1, **LITERAL)


def label(axes: Axes, title: str = "", x: str = "", y: str = "") -> None:
    set_title(axes, shortened(title, 44))
    axes.set_xlabel(shortened(x, 44), size=8, labelpad=2, **LITERAL)
    axes.set_ylabel(shortened(y, 36), size=8, labelpad=2, **LITERAL)


def shortened(text: str, length: int) -> str:
    """Cut in the middle, since labels often differ only at their ends."""
    text, half = printable(text), length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def wrapped(name: str, width: int) -> str:
    """A parameter's name on up to three lines, broken after its task and before its condition."""
    name = shortened(name, 2 * width)
    if len(name) <= width:
        return name
    parts = re.sub(r"^(\w+\.)(?=\D)", "\\1\n", name).replace("[", "\n[", 1).splitlines()
    return "\n".join(line for part in parts for line in textwrap.wrap(part, width))


def scatter_with_line(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    """The entries that both have, and their least-squares line."""
    pairs = pd.DataFrame({"x": x, "y": y}).dropna()
    axes.plot(pairs["x"], pairs["y"], "o", color=DATA, ms=4 if len(pairs) < 50 else 2, alpha=0.7)
    if pairs["x"].nunique() > 1:
        line = np.polynomial.Polynomial.fit(pairs["x"], pairs["y"], 1)
        axes.plot(*line.linspace(2), color=MODEL, lw=1.2)
