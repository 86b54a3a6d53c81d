"""Serial dependence in a batch of series: spectra, autocorrelations and successive changes.

Nothing is compared across sessions, and the values of masked trials are never used. A statistic
that the trials cannot define is NaN.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from .quantiles import row_quantiles

SHORTEST_STRETCH = 32
LONGEST_GAP = 5
LEAST_SCORED = 0.75
HIGHEST_FREQUENCY = 0.1
"""Faster fluctuations are mostly motor noise, so slopes stop here, in cycles per trial."""

Mask = np.ndarray | None


def stretches(session_start: np.ndarray, scored: np.ndarray) -> list[np.ndarray]:
    """The scored trials of each run that is long and full enough to have a spectrum."""
    trials = np.flatnonzero(scored)
    breaks = (np.diff(np.cumsum(session_start)[trials]) > 0) | (np.diff(trials) > LONGEST_GAP + 1)
    runs = np.split(trials, np.flatnonzero(breaks) + 1)
    return [r for r in runs if len(r) >= SHORTEST_STRETCH and len(r) > LEAST_SCORED * np.ptp(r)]


def periodograms(
    series: np.ndarray, session_start: Mask = None, scored: Mask = None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The spectrum of each long run of scored trials. White noise has its variance as its power.

    Short gaps are bridged by a line: zeros would add white noise, and closing up would shift time.

    Parameters
    ----------
    series : ndarray, (data sets, trials)
    session_start, scored : ndarray of bool, (trials,), optional
        By default there is one session, and no trial is masked.

    Returns
    -------
    list of (ndarray, ndarray)
        Frequencies in cycles per trial, and power as (data sets, frequencies).
    """
    spectra = []
    for known in stretches(*_layout(series, session_start, scored)):
        values = series[:, known[0] : known[-1] + 1].copy()
        gaps = np.setdiff1d(np.arange(known[0], known[-1]), known, assume_unique=True)
        after = np.searchsorted(known, gaps)
        left, right = known[after - 1], known[after]
        along = (gaps - left) / (right - left)
        values[:, gaps - known[0]] = series[:, left] * (1 - along) + series[:, right] * along
        waves = fft.rfft(values - values.mean(axis=1, keepdims=True))[:, 1:]
        length = values.shape[1]
        spectra.append((fft.rfftfreq(length)[1:], (waves.real**2 + waves.imag**2) / length))
    return spectra


def spectral_slope(
    series: np.ndarray, session_start: Mask = None, scored: Mask = None
) -> np.ndarray:
    """The slope of log power on log frequency: 0 for white noise, -1 for pink, -2 for brown.

    Stretches share the slope, and each has its own intercept.

    Parameters
    ----------
    series : ndarray, (data sets, trials)
    session_start, scored : ndarray of bool, (trials,), optional
        By default there is one session, and no trial is masked.

    Returns
    -------
    ndarray, (data sets,)
    """
    products, squares = np.zeros(len(series)), 0.0
    with np.errstate(invalid="ignore", divide="ignore"):
        for frequency, power in periodograms(series, session_start, scored):
            low = np.log(frequency[frequency < HIGHEST_FREQUENCY])
            low -= low.sum() / max(len(low), 1)
            products += np.log(power[:, : len(low)]) @ low
            squares += low @ low
        return products / squares


def band_power(
    series: np.ndarray, edges: np.ndarray, session_start: Mask = None, scored: Mask = None
) -> np.ndarray:
    """Mean power in bands of frequency.

    Parameters
    ----------
    series : ndarray, (data sets, trials)
    edges : ndarray, (bands + 1,)
        A band lies above one edge and up to the next, in cycles per trial.
    session_start, scored : ndarray of bool, (trials,), optional
        By default there is one session, and no trial is masked.

    Returns
    -------
    ndarray, (data sets, bands)
    """
    total, count = np.zeros((len(series), len(edges) - 1)), np.zeros(len(edges) - 1)
    for frequency, power in periodograms(series, session_start, scored):
        inside = (frequency[:, None] > edges[:-1]) & (frequency[:, None] <= edges[1:])
        total += power @ inside.astype(power.dtype)
        count += inside.sum(axis=0)
    return total / np.where(count > 0, count, np.nan)


def pairs(lag: int, session_start: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """From trial `lag` on: are a trial and the one `lag` before both scored, in one session?"""
    session = np.cumsum(session_start)
    return scored[lag:] & scored[:-lag] & (session[lag:] == session[:-lag])


def autocorrelations(
    series: np.ndarray, lags: Sequence[int], session_start: Mask = None, scored: Mask = None
) -> np.ndarray:
    """Autocorrelations about each session's own mean.

    Parameters
    ----------
    series : ndarray, (data sets, trials)
    lags : sequence of int
    session_start, scored : ndarray of bool, (trials,), optional
        By default there is one session, and no trial is masked.

    Returns
    -------
    ndarray, (data sets, lags)
    """
    session_start, scored = _layout(series, session_start, scored)
    centred, session = np.where(scored, series, 0), np.cumsum(session_start) - 1
    starts = np.flatnonzero(session_start)
    counts = np.bincount(session, scored).clip(1).astype(centred.dtype)
    centred -= (np.add.reduceat(centred, starts, axis=1) / counts)[:, session] * scored
    columns = []
    with np.errstate(invalid="ignore", divide="ignore"):
        for lag in lags:
            usable = pairs(lag, session_start, scored)
            products = (centred[:, lag:] * centred[:, :-lag]) @ usable.astype(centred.dtype)
            columns.append(products / usable.sum())
        return np.column_stack(columns) / ((centred**2).sum(axis=1, keepdims=True) / scored.sum())


def successive_changes(
    series: np.ndarray, session_start: Mask = None, scored: Mask = None
) -> np.ndarray:
    """The differences between neighbouring trials.

    Parameters
    ----------
    series : ndarray, (data sets, trials)
    session_start, scored : ndarray of bool, (trials,), optional
        By default there is one session, and no trial is masked.

    Returns
    -------
    ndarray, (data sets, pairs)
    """
    return np.diff(series).compress(pairs(1, *_layout(series, session_start, scored)), axis=1)


def change_quantiles(changes: np.ndarray, probabilities: Sequence[float]) -> np.ndarray:
    """Quantiles of the size of changes.

    Parameters
    ----------
    changes : ndarray, (data sets, pairs)
        As `successive_changes` returns them.
    probabilities : sequence of float

    Returns
    -------
    ndarray, (data sets, probabilities)
    """
    if not changes.shape[1]:
        return np.full((len(changes), len(probabilities)), np.nan)
    return row_quantiles(np.abs(changes), probabilities)


def change_kurtosis(changes: np.ndarray) -> np.ndarray:
    """Excess kurtosis about 0: 0 for Gaussian changes, 3 for Laplace, more for heavier tails.

    Parameters
    ----------
    changes : ndarray, (data sets, pairs)
        As `successive_changes` returns them.

    Returns
    -------
    ndarray, (data sets,)
    """
    squares = np.square(changes, dtype=float)
    with np.errstate(invalid="ignore", divide="ignore"):
        return changes.shape[1] * (squares**2).sum(axis=1) / squares.sum(axis=1) ** 2 - 3


def _layout(series: np.ndarray, session_start: Mask, scored: Mask) -> tuple[np.ndarray, np.ndarray]:
    first = np.arange(series.shape[1]) == 0
    return (
        first if session_start is None else first | session_start,
        np.ones(len(first), bool) if scored is None else scored,
    )
