"""The statistics of a series of estimates: errors, their dependence over trials, and RTs."""

from functools import partial

import numpy as np

from abcfit.summaries import series
from abcfit.summaries.quantiles import row_quantiles
from abcfit.summaries.summary import (
    Responses,
    Statistic,
    Summary,
    combine,
    in_condition,
    statistic_in,
)

from .errors import CLIP, MagnitudeLayout, accuracy_by_stimulus, trend

AUTOCORRELATION, RT = "autocorrelation of errors", "RT (s)"
LAGS = (1, 2, 3, 5, 8, 16, 32, 64)
_ERROR_QUANTILES = (0.01, 0.03, 0.25, 0.75, 0.97, 0.99)
_CHANGE_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99)
_RT_QUANTILES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
_FEWEST_PAIRS = 30
# Families, so that dependence which the sampler cannot produce does not bend the bias and spread.
# Changes have their own, as a coarse clock can spoil their shape and leave the correlations whole.
_SERIAL, _CHANGES = "dependence between trials", "successive changes"


def estimate_summary(layout: MagnitudeLayout) -> Summary:
    """Accuracy in each condition, the dependence of errors over trials, and their shape."""
    parts = [accuracy_by_stimulus(layout, label, ("estimate",)) for label in layout.conditions()]
    runs = _runs(layout)
    lags = {label: _lags(layout, inside) for label, inside in runs.items()}
    edges = {label: _band_edges(layout, inside) for label, inside in runs.items()}
    # Of two families that conflict, a fit keeps the earlier.
    statistics = [s for run in runs for s in _serial_statistics(run, lags[run], edges[run])]
    statistics += [s for label in layout.conditions() for s in _shape_statistics(layout, label)]
    follows = np.append(False, series.pairs(1, layout.session_start, layout.scored))

    previous = np.roll(layout.scaled(layout.stimulus), 1)
    trial = np.arange(len(previous))
    since_start = trial - np.maximum.accumulate(trial * layout.session_start)

    def compute(responses: Responses) -> np.ndarray:
        standard, slopes = _residuals(layout, responses, standardised=True)
        clipped, change = standard.clip(-CLIP, CLIP), np.diff(standard, prepend=standard[:, :1])
        columns = []
        for label, inside in runs.items():
            where = layout.session_start, inside
            columns.append(series.autocorrelations(clipped, lags[label], *where))
            columns.append(np.log10(series.band_power(clipped, edges[label], *where)))
            columns.append(_correlation(clipped, since_start, inside))
        for label, inside in layout.conditions().items():
            columns.append(row_quantiles(standard.compress(inside, axis=1), _ERROR_QUANTILES))
            changes = change.compress(inside & follows, axis=1)
            columns.append(series.change_quantiles(changes, _CHANGE_QUANTILES))
            if np.ptp(layout.stimulus[inside]):
                columns += [slopes[label] + 1, _correlation(clipped, previous, inside & follows)]
        return np.column_stack(columns)

    return combine(*parts, Summary(tuple(statistics), compute))


def estimate_descriptives(layout: MagnitudeLayout) -> Summary:
    """The field's usual measures. They use every error as it is, so an outlier moves them."""
    runs = _runs(layout)
    names = ("spectral slope", "excess kurtosis of successive changes")

    def compute(responses: Responses) -> np.ndarray:
        errors, columns = _residuals(layout, responses, standardised=False)[0], []
        for inside in runs.values():
            where = errors, layout.session_start, inside
            columns.append(series.spectral_slope(*where))
            columns.append(series.change_kurtosis(series.successive_changes(*where)))
        return np.column_stack(columns)

    return Summary(tuple(statistic_in(run, name) for run in runs for name in names), compute)


def rt_summary(layout: MagnitudeLayout) -> Summary:
    """RT quantiles in each condition, and the slow variation of log RT. `scored` marks the RTs."""
    conditions, lags = layout.conditions(), (1, 4, 16)
    timing = partial(statistic_in, positive=True, measure=RT, axis="quantile")
    statistics = [
        timing(label, f"RT q{100 * q:.0f}", level=q) for label in conditions for q in _RT_QUANTILES
    ]
    pace = partial(Statistic, may_be_empty=True, family="slow changes of pace")
    statistics += [pace(f"lag-{lag} correlation of log RT") for lag in lags]

    def compute(responses: Responses) -> np.ndarray:
        rt, columns = responses["rt"], []
        log_rt = np.zeros_like(rt)
        for inside in conditions.values():
            own = rt.compress(inside, axis=1)
            columns.append(quantiles := row_quantiles(own, _RT_QUANTILES))
            low, middle, high = quantiles.T[::3, :, None].astype(rt.dtype)
            log_rt[:, inside] = np.log(own.clip(low, high) / middle)
        columns.append(series.autocorrelations(log_rt, lags, layout.session_start, layout.scored))
        return np.hstack(columns)

    return Summary(tuple(statistics), compute)


def rt_descriptives(layout: MagnitudeLayout) -> Summary:
    return Summary(
        (Statistic("spectral slope of log RT"),),
        lambda responses: series.spectral_slope(
            np.log(responses["rt"]), layout.session_start, layout.scored
        )[:, None],
    )


def _residuals(
    layout: MagnitudeLayout, responses: Responses, standardised: bool
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Errors about each condition's line, 0 on masked trials; and the lines' slopes."""
    reported = layout.scaled(responses["estimate"])
    residuals, slopes = np.zeros_like(reported), {}
    for label, inside in layout.conditions().items():
        line = trend(*layout.errors(reported, inside))
        residuals[:, inside] = line.residual / line.spread if standardised else line.residual
        slopes[label] = line.slope
    return residuals, slopes


def _correlation(errors: np.ndarray, x: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Roughly, that of standardised errors with `x`."""
    x = np.where(inside, x - x[inside].sum() / inside.sum(), 0)
    return errors @ (x / np.sqrt(x @ x * inside.sum())).astype(errors.dtype)


def _runs(layout: MagnitudeLayout) -> dict[str, np.ndarray]:
    """Each condition is a series of its own if it came in blocks; interleaved ones form one."""
    conditions = layout.conditions()
    blocked = all(
        sum(map(len, series.stretches(layout.session_start, inside))) > 0.9 * inside.sum()
        for inside in conditions.values()
    )
    return conditions if blocked else {"": layout.scored}


def _lags(layout: MagnitudeLayout, inside: np.ndarray) -> list[int]:
    fewest = max(_FEWEST_PAIRS, inside.sum() / 2)
    enough = (k for k in LAGS[1:] if series.pairs(k, layout.session_start, inside).sum() >= fewest)
    return [1, *enough]


def _band_edges(layout: MagnitudeLayout, inside: np.ndarray) -> np.ndarray:
    """Octaves, down to one that holds at least two frequencies of the longest stretch."""
    # Half of a short series may have no stretch, and then gets no band.
    longest = max(map(len, series.stretches(layout.session_start, inside)), default=4)
    return 0.5 ** np.arange(int(np.log2(longest)) - 1, 0, -1)


def _shape_statistics(layout: MagnitudeLayout, label: str) -> list[Statistic]:
    def at(q: float, name: str, measure: str, family: str = "") -> Statistic:
        quantile = partial(statistic, f"{name} q{100 * q:.0f}", measure=measure, axis="quantile")
        if 0.05 < q < 0.95:
            return quantile(level=q, family=family, negligible=0.02)
        return quantile(level=q, family=f"outlying {name}s", negligible=np.nan)

    statistic = partial(statistic_in, label, may_be_empty=True)
    statistics = [at(q, "error", "error, in spreads") for q in _ERROR_QUANTILES]
    changes = "successive change, in spreads"
    statistics += [at(q, "change", changes, _CHANGES) for q in _CHANGE_QUANTILES]
    if np.ptp(layout.stimulus[layout.conditions()[label]]):
        pull = "pull of the previous stimulus"
        statistics.append(statistic_in(label, "slope on the stimulus", negligible=np.nan))
        statistics.append(statistic(pull, family=in_condition(pull, label)))
    return statistics


def _serial_statistics(label: str, lags: list[int], edges: np.ndarray) -> list[Statistic]:
    serial = partial(statistic_in, label, may_be_empty=True, family=_SERIAL, negligible=0.02)
    lagged = partial(serial, measure=AUTOCORRELATION, axis="lag in trials (log scale)")
    power = partial(serial, measure="log10 power of errors", axis="cycles per trial (log scale)")
    return [
        *(lagged(f"lag-{lag} autocorrelation", level=lag) for lag in lags),
        *(power(f"log10 power near {f:.2g}", level=f) for f in np.sqrt(edges[:-1] * edges[1:])),
        serial("trend over the session"),
    ]
