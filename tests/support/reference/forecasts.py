"""The forecasting rules written plainly: the specification and test oracle of their kernels.

Each function takes one session's outcomes, with a parameter's value on each trial, and returns the
forecast before the first outcome and after every one.
"""

import numpy as np


def observer(outcomes: np.ndarray, q: np.ndarray, hazard: np.ndarray, nodes: np.ndarray) -> list:
    prior = np.full(len(nodes), 1 / len(nodes))
    belief, forecasts = prior, [0.5]
    for outcome, power, chance in zip(outcomes, q, hazard, strict=True):
        belief = belief * (nodes if outcome else 1 - nodes) ** power
        belief = (1 - chance) * belief / belief.sum() + chance * prior
        forecasts.append(belief @ nodes)
    return forecasts


def delta_rule(outcomes: np.ndarray, learning_rate: np.ndarray) -> list:
    forecasts = [0.5]
    for outcome, rate in zip(outcomes, learning_rate, strict=True):
        forecasts.append(forecasts[-1] + rate * (outcome - forecasts[-1]))
    return forecasts


def ptn(outcomes: np.ndarray, window: int, flip: float) -> list:
    shares = [outcomes[:seen][-window:].mean() for seen in range(1, len(outcomes) + 1)]
    return [0.5, *((1 - 2 * flip) * share + flip for share in shares)]
