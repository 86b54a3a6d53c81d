import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abcfit.simulators.abs.choice import simulate_alternatives, simulate_choices
from abcfit.simulators.design import ChoiceDesign

from ..support.reference.abs_alternatives import simulate_participant

PARAMETERS = {"discriminability": 1.0, "criterion": 0.2, "proposal_sd": 0.7, "threshold": 3}
PARAMETERS |= {"rate": 20, "nondecision": 0.3, "nondecision_range": 0.1, "pace_sd": 0}
PARAMETERS |= {"lapse": 0, "confidence_noise": 0}
SETTINGS = {"adaptive_prior": True, "prior_count": 0.5, "n_chains": 6, "deadline": np.inf}


def arguments(size, **changes):
    values = PARAMETERS | SETTINGS | changes
    return values | {name: np.full((size, 1), float(values[name])) for name in PARAMETERS}


def make_design(stimulus, feedback):
    trials = np.arange(len(stimulus))
    return ChoiceDesign(trials == 0, 0 * trials, stimulus, feedback)


def in_lanes(stimulus, boundaries, size, rng, **changes):
    design = make_design(stimulus, np.searchsorted(boundaries, stimulus) + 1)
    return simulate_alternatives(design, rng, boundaries=boundaries, **arguments(size, **changes))


@pytest.mark.parametrize("carry_over", ["offset", "position", "none"])
def test_two_alternatives_are_abs_choice(carry_over):
    """Both draw the same variates, so they agree trial by trial."""
    stimulus = np.random.default_rng(1).choice([-1.5, -0.5, 0.5, 1.5], 100)
    changes = {"carry_over": carry_over, "pace_sd": 0.2, "deadline": 1.5}
    many = in_lanes(stimulus + 16, [16.0], 20, np.random.default_rng(2), **changes)
    design = make_design(stimulus, np.sign(stimulus))
    two = simulate_choices(design, np.random.default_rng(2), **arguments(20, **changes))
    many["response"] = 2 * many["response"] - 3
    for measure, values in two.items():
        np.testing.assert_allclose(many[measure], values, rtol=1e-5)


@pytest.mark.parametrize("boundaries", [[9.0, 11.0], [7.0, 9.0, 10.0, 13.0]])
def test_lanes_agree_with_the_specification(boundaries):
    rng = np.random.default_rng(3)
    stimulus = rng.choice([8.0, 9.5, 12.0], 150)
    fast = in_lanes(stimulus, boundaries, 300, rng)
    favoured = np.append(0, np.searchsorted(boundaries, stimulus[:-1]) + 1)
    given = stimulus / 2, np.array(boundaries) / 2 + 0.2, favoured, 0.7, 3.0, 6, 0.5
    runs = np.stack([simulate_participant(rng, *given) for _ in range(300)], axis=1)
    plain = dict(zip(("response", "confidence", "samples"), runs, strict=True))

    def measures(r):
        chosen = [r["response"] == number + 1 for number in range(len(boundaries) + 1)]
        values = np.array([*chosen, r["response"] == favoured, r["confidence"], r["samples"]])
        return np.vstack([values[..., stimulus == s].mean(axis=2) for s in np.unique(stimulus)]).T

    a, b = measures(fast), measures(plain)
    error = np.hypot(stats.sem(a), stats.sem(b))
    assert (np.abs(a.mean(axis=0) - b.mean(axis=0)) <= 4 * error).all()


def test_a_lapse_is_a_guess_among_all_alternatives():
    responses = in_lanes(np.zeros(200), [1.0, 2.0, 3.0], 20, np.random.default_rng(4), lapse=1)
    numbers, counts = np.unique(responses["response"], return_counts=True)
    assert numbers.tolist() == [1, 2, 3, 4]
    assert stats.chisquare(counts).pvalue > 1e-4
    np.testing.assert_allclose(responses["confidence"], 0.25)


@settings(max_examples=20)
@given(n_regions=st.integers(2, 12), threshold=st.integers(2, 9), size=st.integers(1, 40))
def test_with_no_doubt_a_trial_takes_the_threshold_give_or_take_the_prior(
    n_regions, threshold, size
):
    rng = np.random.default_rng(5)
    region = rng.integers(1, n_regions + 1, 30)
    changes = {"discriminability": 100, "threshold": threshold}
    responses = in_lanes(region * 1.0, np.arange(1, n_regions) + 0.5, size, rng, **changes)
    assert (responses["response"] == region).all()
    assert (
        responses["samples"] == threshold + np.append(0, np.where(np.diff(region), 1, -1))
    ).all()
