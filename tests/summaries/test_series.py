import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats

from abcfit.summaries import series
from abcfit.summaries.intervals import calibration_curve, hit_rates
from abcfit.summaries.magnitude.errors import trend


def coloured_noise(slope, rng, shape=(300, 1024)):
    frequency = np.fft.rfftfreq(shape[1])
    gain = np.append(0, frequency[1:] ** (slope / 2))
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(shape)) * gain)


def assert_near(values, expected, bias=0.0):
    assert abs(values.mean() - expected) < 4 * stats.sem(values) + bias


@pytest.mark.parametrize("slope", [0, -1, -2])
def test_slopes_of_white_pink_and_brown_noise(slope):
    assert_near(series.spectral_slope(coloured_noise(slope, np.random.default_rng(1))), slope)


def test_a_random_walk_has_a_slope_of_minus_two():
    walk = np.random.default_rng(2).standard_normal((300, 1000)).cumsum(axis=1)
    assert_near(series.spectral_slope(walk), -2, bias=0.01)  # its power is 1 / sin², not 1 / f²


@pytest.mark.parametrize("slope", [0, -1, -2])
def test_slopes_respect_sessions_and_masked_trials(slope):
    rng = np.random.default_rng(3)
    sessions = [coloured_noise(slope, rng, (300, n)) + 100 * n for n in (512, 20, 300)]
    session_start = np.isin(np.arange(832), [0, 512, 532])
    whole = np.hstack(sessions)
    scored = rng.random(832) > 0.05
    found = series.spectral_slope(np.where(scored, whole, np.nan), session_start, scored)
    assert_near(found, slope, bias=0.02)


def test_the_periodogram_is_scipys():
    values = np.random.default_rng(4).standard_normal((3, 101))
    [(frequency, power)] = series.periodograms(values)
    expected = signal.periodogram(values)
    assert frequency == pytest.approx(expected[0][1:])
    assert 2 * power == pytest.approx(expected[1][:, 1:])


def test_band_power_of_white_noise_is_its_variance():
    noise = 2 * np.random.default_rng(5).standard_normal((500, 256))
    for band in series.band_power(noise, np.array([0, 0.05, 0.25, 0.5])).T:
        assert_near(band, 4)


def test_a_long_gap_ends_a_stretch_and_a_short_series_has_no_slope():
    scored = ~np.isin(np.arange(100), [5, *range(40, 50)])
    assert [len(run) for run in series.stretches(np.arange(100) == 0, scored)] == [39, 50]
    assert np.isnan(series.spectral_slope(np.arange(20.0)[None])).all()


def test_autocorrelations_of_an_autoregression_with_sessions_and_gaps():
    rng = np.random.default_rng(6)
    values = signal.lfilter([1], [1, -0.6], rng.standard_normal((100, 6000)))
    session, scored = np.arange(6000) // 3000, rng.random(6000) > 0.2
    values = np.where(scored, values + 50 * session, np.nan)
    found = series.autocorrelations(values, (1, 2, 5), np.diff(session, prepend=-1) > 0, scored)
    for lag, column in zip((1, 2, 5), found.T, strict=True):
        assert_near(column, 0.6**lag, bias=4 / 3000)  # from estimating each session's mean


def test_changes_skip_sessions_and_masked_trials():
    values = np.array([[0.0, 1, 50, 53, np.nan, 70, 65]])
    found = series.successive_changes(values, np.arange(7) == 2, ~np.isnan(values[0]))
    assert found.tolist() == [[1, 3, -5]]


def test_tails_of_gaussian_and_laplace_changes():
    rng = np.random.default_rng(7)
    gaussian, laplace = rng.standard_normal((50, 20_000)), rng.laplace(size=(50, 20_000))
    assert_near(series.change_kurtosis(gaussian), 0)
    assert_near(series.change_kurtosis(laplace), 3)
    assert_near(series.change_quantiles(laplace, [0.99])[:, 0], np.log(100))


@settings(max_examples=20)
@given(st.floats(1e-3, 1e3), st.floats(-1e3, 1e3), st.integers(40, 200))
def test_serial_measures_do_not_depend_on_the_unit(factor, offset, length):
    values = np.random.default_rng(length).standard_normal((2, length))
    for measure in (series.spectral_slope, lambda v: series.autocorrelations(v, (1, 3))):
        assert measure(values * factor + offset) == pytest.approx(measure(values), abs=1e-6)


@pytest.mark.parametrize("levels", [[1, 2], [1, 1, 1, 1, 2], [1, 2, 2, 2, 2], range(20)])
def test_the_line_through_errors_ignores_wild_responses(levels):
    rng, stimulus = np.random.default_rng(8), np.resize(levels, 1000).astype(float)
    errors = 2 + 0.3 * (stimulus - np.median(stimulus)) + rng.standard_normal((200, 1000))
    line = trend(stimulus, errors)
    for found, expected in zip(line[:3], (2, 0.3, 1), strict=True):
        assert_near(found[:, 0], expected, bias=0.004)
    errors[:, 1] = 1e6
    assert np.hstack(trend(stimulus, errors)[:3]) == pytest.approx(np.hstack(line[:3]), abs=0.06)


def test_hit_rates_count_bounds_as_inside_and_skip_missed_trials():
    lower, upper = np.array([[0, 1, 2, np.nan, 0.0]]), np.array([[1, 2, 3, np.nan, 5.0]])
    found = hit_rates(lower, upper, np.ones(5), np.array([0.5, 0.9, 0.5, 0.9, 0.9]))
    assert found.tolist() == [[0.5, 1]]


def test_a_calibrated_judge_lies_on_the_diagonal():
    rng = np.random.default_rng(9)
    judged = rng.random(60_000)
    hit = rng.random(60_000) < judged
    judged[:100] = np.nan
    mean, hit_rate, count = calibration_curve(judged[None], hit)
    assert count.sum() == 59_900
    assert mean[0] == pytest.approx([0.05, 0.2, 0.4, 0.6, 0.8, 0.95], abs=0.005)
    assert (abs(hit_rate - mean) < 4 * np.sqrt(mean * (1 - mean) / count)).all()
