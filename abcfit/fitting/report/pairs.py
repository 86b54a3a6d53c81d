"""The joint posterior of each pair of parameters.

Fifteen parameters make 105 pairs. An Axes for each would take seconds, so all are tiles of
one image on one Axes, whose unit square (column, row) belongs to one pair.
"""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from abcfit.inference.weighted import quantiles
from abcfit.reports.canvas import WIDTH, Canvas
from abcfit.reports.drawing import FLAGGED, LITERAL, MUTED, whose, wrapped
from abcfit.reports.wording import two_decimals

from ..participant import ParticipantFit
from .posterior import Span, binned_shares, correlation, to_position

TILE_PIXELS = 48
STRONG_CORRELATION = 0.7
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}
_SHADES = LinearSegmentedColormap.from_list("density", ["#f5f8fb", "#7fb0d8", "#0b3c75"])


def plot_pairs(fit: ParticipantFit, canvas: Canvas) -> None:
    names, scales = fit.estimates["parameter"], fit.estimates["scale"]
    count = len(names)
    tile_inches = max(0.8, min(1.3, (WIDTH - 0.8) / count))
    axes = canvas.square(whose(fit.record["participant"], fit.simulated), count * tile_inches)
    draws = [fit.draws[name].to_numpy() for name in names]
    spans = [_bulk(values, fit.weights, scale) for values, scale in zip(draws, scales, strict=True)]
    axes.spines[:].set_visible(False)
    axes.tick_params(labelsize=7.5, length=2, color=MUTED)

    image = np.full((count, TILE_PIXELS, count, TILE_PIXELS), np.nan)
    for first, second in combinations(range(count), 2):
        pair = [draws[second], draws[first]], [spans[second], spans[first]]
        image[second, :, first, :] = _tile(*pair, fit.weights)[::-1]
        x, y = (to_position(draws[index], spans[index].scale) for index in (first, second))
        r = correlation(x, y, fit.weights)
        c, weight = (FLAGGED, "bold") if abs(r) >= STRONG_CORRELATION else (MUTED, "normal")
        axes.text(
            second + 0.5, first + 0.5, two_decimals(r), size=9, c=c, weight=weight, **_CENTRED
        )
    tiles, extent = image.reshape(count * TILE_PIXELS, -1), (0, count, count, 0)
    axes.imshow(tiles, _SHADES, vmin=0, vmax=1, extent=extent, origin="upper", interpolation="none")
    axes.hlines(range(count + 1), 0, count, color="white", lw=3)
    axes.vlines(range(count + 1), 0, count, color="white", lw=3)
    for index, name in enumerate(names):
        label = wrapped(name, 16)
        size = min(9, 9 * tile_inches)
        axes.text(index + 0.5, index + 0.5, label, size=size, **_CENTRED, **LITERAL)
    _set_ticks(axes, spans)


def _bulk(values: np.ndarray, weights: np.ndarray, scale: str) -> Span:
    """The central 99.8%, so that far draws of little weight do not squeeze the rest."""
    return Span.covering(quantiles(values, weights, [0.001, 0.999]), scale)


def _tile(draws: list[np.ndarray], spans: list[Span], weights: np.ndarray) -> np.ndarray:
    shares = binned_shares(draws, spans, weights, TILE_PIXELS)
    # An integer has fewer bins than pixels, so each pixel looks up the bin that it lies in.
    centres = (np.arange(TILE_PIXELS) + 0.5) / TILE_PIXELS
    bins = [
        np.digitize(span.low + centres * (span.high - span.low), span.edges(TILE_PIXELS)) - 1
        for span in spans
    ]
    return shares[np.ix_(*bins)] / shares.max()


def _set_ticks(axes: Axes, spans: list[Span]) -> None:
    across, down = {}, {}
    for index, span in enumerate(spans):
        ticks = span.ticks(3)
        for tick, fraction in zip(ticks, span.fraction(ticks), strict=True):
            # A label at a tile's edge would collide with its neighbour's.
            if not 0.07 < fraction < 0.93:
                continue
            if index < len(spans) - 1:
                across[index + fraction] = f"{tick:g}"
            if index > 0:
                down[index + 1 - fraction] = f"{tick:g}"
    axes.set_xticks(list(across), across.values(), rotation=90)
    axes.set_yticks(list(down), down.values())
