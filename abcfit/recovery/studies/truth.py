"""From a population as the group table reports it, to the latent values that give those numbers.

Both follow from `quantities`, so an assumption means exactly what the estimate of it means.
"""

from collections.abc import Mapping

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.fitting.hierarchical.quantities import quantities
from abcfit.inference.group.hierarchy import Block, Hierarchy
from abcfit.messages import option

Key = tuple[str, str, str]
"""A row of the group table: its parameter, quantity and term."""
EFFECTS = ("contrast", "slope")

_NUDGE, _LONGEST_STEP, _MOST_STEPS, _SETTLED = 1e-6, 0.5, 40, 1e-9
# Estimates that are each a median may contradict each other by this share of the largest variance.
_SLACK = 0.05


def overall(
    hierarchy: Hierarchy, effects: np.ndarray, covariance: np.ndarray | None = None
) -> dict[Key, np.ndarray]:
    """The group table's draws, with a parameter's cells averaged, and no effects within cells."""
    if covariance is None:
        covariance = np.tile(np.eye(hierarchy.personal.sum()), (len(effects), 1, 1))
    links, cells = {b.free.name: b.link for b in hierarchy.blocks}, dict[Key, list[np.ndarray]]()
    for one in quantities(hierarchy, effects, covariance):
        if one.parameter in links or not one.term:
            key = one.parameter.partition("[")[0], one.quantity, one.term
            cells.setdefault(key, []).append(one.draws)
    found = {key: draws[0] for key, draws in cells.items()}
    for name, link in links.items():
        linear = link(cells[name, "typical", ""])
        is_held = np.isin(cells[name, "typical", ""], [link.low, link.high]).any(axis=0)
        found[name, "typical", ""] = np.where(is_held, np.nan, link.inverse(linear.mean(axis=0)))
        if (key := (name, "sd", "")) in cells:
            found[key] = np.sqrt(np.square(cells[key]).mean(axis=0))
    return found


def effects_for(hierarchy: Hierarchy, values: Mapping[Key, float]) -> np.ndarray:
    """The smallest that come nearest to the typical values, contrasts and slopes (Gauss-Newton)."""
    keys = [key for key in values if key[1] in ("typical", *EFFECTS)]
    effects, targets = np.zeros(hierarchy.loadings.shape[2]), np.array([values[k] for k in keys])
    for block in hierarchy.blocks:
        typical = block.link(values[block.free.name, "typical", ""])
        effects[block.effects.start] = (typical - block.centre) / block.scale
    nudges = _NUDGE * np.eye(len(effects) + 1, len(effects), -1)
    for _ in range(_MOST_STEPS):
        found = _rows(overall(hierarchy, effects + nudges), keys)
        if np.isnan(found).any():
            name = keys[np.isnan(found).any(axis=1).argmax()][0]
            raise _past_limits(next(b for b in hierarchy.blocks if b.free.name == name))
        step = _smallest_change((found[:, 1:] - found[:, :1]) / _NUDGE, targets - found[:, 0])
        if (length := np.abs(step).max()) < _SETTLED:
            break
        effects += step * min(1, _LONGEST_STEP / length)
    return effects


def covariance_for(hierarchy: Hierarchy, values: Mapping[Key, float]) -> np.ndarray:
    """Where no effect's SD is given, a person's values in any two conditions correlate at 0.5."""
    place, size = np.cumsum(hierarchy.personal) - 1, int(hierarchy.personal.sum())
    blocks = [block for block in hierarchy.blocks if hierarchy.personal[block.coefficients.start]]
    firsts = {block.free.name: place[block.coefficients.start] for block in blocks}
    covariance, weights = np.zeros((size, size)), _weights(hierarchy, size)
    for block in blocks:
        units, first = block.units(block.coefficients), firsts[block.free.name]
        slopes = np.arange(first + 1, first + len(units))
        variance = values[block.free.name, "sd", ""] ** 2 / (2 * len(units))
        covariance[slopes, slopes] = variance / units[1:] ** 2
    if keys := [key for key in values if key[1] == "sd" and key[2]]:
        matrix = _rows(weights, keys)
        gaps = np.square([values[key] for key in keys]) - matrix @ covariance.ravel()
        covariance += _smallest_change(matrix, gaps).reshape(size, size)
    for name, first in firsts.items():
        own = weights[name, "sd", ""].reshape(size, size)
        if (rest := values[name, "sd", ""] ** 2 - np.sum(own * covariance)) <= 0:
            raise UsageError(
                f"The effects on {name} vary so much between people that its own SD must be over "
                f"{np.sqrt(np.sum(own * covariance)):.3g}. Use {option('sd', {name: 'SD'})}."
            )
        covariance[first, first] = rest / own[first, first]
    for (name, quantity, other), value in values.items():
        if quantity == "correlation":
            i, j = firsts[name], firsts[other]
            product = covariance[i, i] * covariance[j, j]
            covariance[i, j] = covariance[j, i] = value * np.sqrt(product)
    variances, axes = np.linalg.eigh(covariance)
    if variances.min(initial=0) < -_SLACK * variances.max(initial=0):
        raise UsageError(f"No population has all these SDs at once. Change {option('sd')}.")
    return axes * variances.clip(1e-14) @ axes.T


def _weights(hierarchy: Hierarchy, size: int) -> dict[Key, np.ndarray]:
    """Each SD's square is a weighted sum of the covariance's entries."""
    entries = np.eye(size**2 + 1, size**2, -1).reshape(size**2 + 1, size, size)
    effects = np.zeros((len(entries), hierarchy.loadings.shape[2]))
    found = overall(hierarchy, effects, np.eye(size) + (entries + entries.mT) / 4)
    return {key: 2 * (sd[1:] ** 2 - sd[0] ** 2) for key, sd in found.items() if key[1] == "sd"}


def _rows(found: Mapping[Key, np.ndarray], keys: list[Key]) -> np.ndarray:
    if lacking := [key for key in keys if key not in found]:
        raise UsageError(f"These people's trials lack the term {lacking[0][2]}.")
    return np.array([found[key] for key in keys])


def _smallest_change(matrix: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(matrix, axis=1).clip(1e-300)  # so that a row's unit cannot matter
    return np.linalg.lstsq(matrix / lengths[:, None], gaps / lengths, rcond=1e-5)[0]


def _past_limits(block: Block) -> UsageError:
    name, link = block.free.name, block.link
    return UsageError(
        f"In every condition, the typical {name} must lie between {link.low:.3g} and "
        f"{link.high:.3g}. Change {option('typical', {name: 'VALUE'})} or the effect's size, or "
        f"widen those limits with {option('prior')}."
    )
