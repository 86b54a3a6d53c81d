"""The DDM's and the LBA's densities, against published fits, their simulators and plain sums."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from abcfit.simulators.choice.ddm import simulate_ddm
from abcfit.simulators.choice.first_passage import ddm_density
from abcfit.simulators.choice.lba import lba_density, simulate_lba
from abcfit.simulators.choice.observations import UNANSWERED, UNSCORED, Observations
from abcfit.simulators.choice.observed_density import observed_log_density
from abcfit.simulators.design import ChoiceDesign

from ..support.reference.rivals import arrival

DDM = {"drift": 1.5, "drift_bias": 0.2, "drift_sd": 1.0, "threshold": 1.4, "start": 0.4}
DDM |= {"start_range": 0.5}
LBA = {"drift": 2.0, "urgency": 1.5, "drift_sd": 1.0, "threshold": 0.7, "start": 0.4}
LBA |= {"start_range": 0.8}
MODELS = {
    "ddm": (ddm_density, simulate_ddm, DDM, {"postdecision": 1}),
    "lba": (lba_density, simulate_lba, LBA, {}),
}
RESPONDING = {"nondecision": 0.25, "nondecision_range": 0.12, "pace_sd": 0.3, "lapse": 0.05}
PLAIN = {"nondecision": 0.25, "nondecision_range": 0, "pace_sd": 0, "lapse": 0}


def columns(values, rows=1):
    return {name: np.full((rows, 1), float(value)) for name, value in values.items()}


def observations(response, rt, stimulus=1.0, deadline=np.inf, apart=True, **others):
    """With `apart`, each trial is a session of its own."""
    n = len(rt)
    outcome = np.where(np.isnan(rt), UNANSWERED, np.asarray(response) > 0)
    starts, zeros = apart | (np.arange(n) == 0), np.zeros(n, int)
    data = Observations(outcome, rt, zeros + deadline, zeros > 0, starts, zeros + stimulus, zeros)
    return replace(data, **others)


def log_density(name, data, responding):
    density, _, values, _ = MODELS[name]

    def decided(trials, response, time):
        return density(response[:, None], time, data.stimulus[trials, None], **values)

    return observed_log_density(data, decided, data.kind, **columns(responding))[0]


def simulated(name, stimulus, responding, rows=1, deadline=np.inf):
    _, simulate, values, extra = MODELS[name]
    n = len(stimulus)
    design = ChoiceDesign(np.arange(n) == 0, np.zeros(n, int), stimulus, np.zeros(n))
    options = {"with_confidence": False, "confidence_noise": None, "deadline": deadline}
    parameters = columns(values | extra | responding, rows)
    return simulate(design, np.random.default_rng(1), **options, **parameters)


@settings(max_examples=40)
@given(
    st.floats(-5, 5), st.floats(0, 3), st.floats(0.4, 4), st.floats(0.15, 0.85), st.floats(0, 0.8)
)
def test_a_decisions_density_integrates_to_1(drift, drift_sd, threshold, start, start_range):
    log_time = np.linspace(np.log(1e-6), np.log(1e5), 4000)
    values = {"drift": drift, "threshold": threshold, "start": start, "start_range": start_range}
    for density, own in [
        (ddm_density, {"drift_bias": 0, "drift_sd": drift_sd}),
        (lba_density, {"urgency": 1, "drift_sd": drift_sd + 0.2}),
    ]:
        both = density(np.array([[-1], [1]]), np.exp(log_time), 1.0, **values, **own)
        assert np.trapezoid(both.sum(axis=0) * np.exp(log_time), log_time) == pytest.approx(1, 1e-4)


@settings(max_examples=100)
@given(st.floats(-8, 8), st.floats(-3, 6), st.floats(0.5, 2), st.floats(0, 3), st.floats(0, 3))
def test_the_lbas_density_is_the_plain_one(drift, urgency, drift_sd, threshold, start_range):
    time, values = np.geomspace(1e-3, 30, 50), {"drift_sd": drift_sd, "start_range": start_range}
    wins = arrival(time, urgency + drift / 2, drift_sd, threshold, start_range)[0]
    later = arrival(time, urgency - drift / 2, drift_sd, threshold, start_range)[1]
    values |= {"drift": drift, "urgency": urgency, "threshold": threshold, "start": 0.5}
    # Both divide rounding errors by the start's range, whose least is 1e-4.
    error = 1e-8 / max(start_range, 1e-4)
    assert lba_density(1, time, 1, **values) == pytest.approx(wins * later, error, error)


def test_an_accumulator_that_all_but_never_rises_leaves_the_density_finite():
    density = lba_density(np.array([[-1], [1]]), np.array([0.02, 1]), 1, **LBA | {"drift": 90})
    assert np.all(np.isfinite(density)) and density[1, 0] > 1e6 * density[0].max()


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=40)
@given(seed=st.integers(0, 2**32 - 1))
def test_densities_on_a_shared_grid_are_those_of_each_time_alone(name, seed):
    density, _, usual, _ = MODELS[name]
    rng, time = np.random.default_rng(seed), np.geomspace(0.01, 5, 9)
    # Neighbours often differ in one parameter or none, and the grid reuses what they share.
    values = {k: rng.choice([v, v / 2], (30, 1), p=[0.85, 0.15]) for k, v in usual.items()}
    response, stimulus = rng.choice([-1, 1], (30, 1)), rng.normal(size=(30, 1))
    each = density(response, np.tile(time, (30, 1)), stimulus, **values)
    assert density(response, time, stimulus, **values) == pytest.approx(each, 1e-9, 1e-250)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("deadline", [np.inf, 0.9])
@pytest.mark.parametrize("responding", [RESPONDING, PLAIN], ids=["all terms", "none"])
def test_recorded_trials_follow_the_density(name, deadline, responding):
    rt = np.geomspace(0.005, min(deadline, 250), 5000)
    found = simulated(name, np.ones(1), responding, 400_000, deadline)
    # The standard error of a share is at most 0.0008, and wild lapses add 0.0005.
    total, allowed = 0, 4 * 0.0008 + 0.0005
    for side in (-1, 1):
        data = observations(side + 0 * rt, rt, deadline=deadline)
        below = integrate.cumulative_trapezoid(np.exp(log_density(name, data, responding)), rt)
        own = np.sort(found["rt"][found["response"] == side])
        assert np.abs(np.searchsorted(own, rt[1:]) / 400_000 - below).max() < allowed
        total += below[-1]
    if deadline < np.inf:
        data = observations([1, 1], np.array([0.5, np.nan]), deadline=deadline)
        timeout = np.exp(log_density(name, data, responding)[1])
        assert timeout == pytest.approx(np.isnan(found["rt"]).mean(), abs=allowed)
        total += timeout
    assert total == pytest.approx(1, abs=5e-4)


def test_a_truncated_density_and_a_withheld_answer_complete_the_total():
    rt = np.geomspace(0.005, 0.8, 3000)

    def mass(side, **options):
        data = observations(side + 0 * rt, rt, deadline=0.8, **options)
        return np.trapezoid(np.exp(log_density("ddm", data, RESPONDING)), rt)

    truncated = np.ones(len(rt), bool)
    assert mass(-1, truncated=truncated) + mass(1, truncated=truncated) == pytest.approx(1, 1e-3)
    data = observations([1, 1], np.array([0.5, np.nan]), deadline=0.8, recorded=(0, 1))
    assert mass(1) + np.exp(log_density("ddm", data, RESPONDING)[1]) == pytest.approx(1, 1e-3)


@pytest.mark.parametrize("spread", [0, 0.1, 1, 4])
def test_the_total_is_1_however_widely_nondecision_time_is_spread(spread):
    rt, responding = np.linspace(0.25, 1.5, 3000), PLAIN | {"nondecision_range": spread}
    total = 0
    for side in (-1, 1):
        data = observations(side + 0 * rt, rt, deadline=1.5, truncated=np.ones(len(rt), bool))
        total += np.trapezoid(np.exp(log_density("lba", data, responding)), rt)
    assert total == pytest.approx(1, 1e-3)


def plain_filter(name, data, nondecision, nondecision_range, pace_sd, lapse):
    """On a far finer grid of paces, with quadrature for the non-decision time."""
    density, _, values, _ = MODELS[name]
    paces, (nodes, weights) = np.linspace(-5, 5, 161), np.polynomial.legendre.leggauss(24)
    moves = stats.norm.pdf(paces, 0.95 * paces[:, None], np.sqrt(1 - 0.95**2))
    moves /= moves.sum(axis=1, keepdims=True)
    belief, scale, result = stats.norm.pdf(paces), np.exp(-pace_sd * paces), []
    for outcome, rt, stimulus in zip(data.outcome, data.rt, data.stimulus, strict=True):
        belief /= belief.sum()
        if outcome != UNSCORED:
            taken = rt * scale[:, None] - nondecision - nondecision_range * (nodes + 1) / 2
            decided = density(2 * outcome - 1, taken, stimulus, **values) @ weights / 2 * scale
            lapsed = (0.99 * (0.02 < rt < 3) / 2.98 + 0.03 / (3 + rt) ** 2) / 2
            belief = belief * ((1 - lapse) * decided + lapse * lapsed)
            result.append(np.log(belief.sum()))
        belief = belief @ moves
    return np.array(result)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("levels", "trials"), [(2, 300), (300, 300), (30, 30)])
@pytest.mark.parametrize("pace_sd", [0.05, 0.3])
def test_the_filter_agrees_with_a_plain_one(name, levels, trials, pace_sd):
    stimulus = np.random.default_rng(1).permutation(np.resize(np.linspace(-2, 2, levels), trials))
    responding = RESPONDING | {"pace_sd": pace_sd}
    found = simulated(name, stimulus, responding)
    data = observations(found["response"][0], found["rt"][0].astype(float), stimulus, apart=False)
    data.outcome[10:20] = UNSCORED
    gaps = log_density(name, data, responding) - plain_filter(name, data, **responding)
    assert np.abs(gaps).mean() < 0.003
    assert abs(gaps.sum()) < 0.15


def published(shared_data, model):
    """Each rtdists fit of rr98, with its trials' responses, RTs and drifts."""
    trials = pd.read_csv(shared_data / "rr98.csv.gz").query("not outlier")
    for fit in pd.read_csv(shared_data.parent / "reference" / f"rr98-{model}.csv").itertuples():
        own = trials[(trials["id"] == fit.id) & (trials["instruction"] == fit.instruction)]
        drifts = np.array([getattr(fit, f"v_{n}") for n in range(1, 6)])
        level = np.searchsorted([10, 13, 16, 19], own["strength"])
        yield fit, np.where(own["response"] == "light", 1, -1), own["rt"].to_numpy(), drifts[level]


def test_the_ddm_gives_the_published_likelihoods_of_rr98(shared_data):
    for fit, response, rt, drift in published(shared_data, "ddm"):
        values = {"drift": 1, "drift_bias": 0, "drift_sd": fit.sv, "threshold": fit.a}
        values |= {"start": fit.z, "start_range": fit.sz / fit.a / 2 / min(fit.z, 1 - fit.z)}
        found = np.log(ddm_density(response, rt - fit.t0, drift, **values)).sum()
        assert -found == pytest.approx(fit.objective, abs=1)


def test_the_lba_gives_the_published_likelihoods_of_rr98(shared_data):
    for fit, response, rt, drift in published(shared_data, "lba"):
        top = max(fit.a_1, fit.a_2) + fit.b
        dark = arrival(rt - fit.t0, drift, fit.sv, top - fit.a_1, fit.a_1)
        light = arrival(rt - fit.t0, 1 - drift, fit.sv, top - fit.a_2, fit.a_2)
        found = np.log(np.where(response > 0, light[0] * dark[1], dark[0] * light[1])).sum()
        assert -found == pytest.approx(fit.objective, abs=0.05)


def test_the_lba_gives_the_published_likelihood_of_forstmann(shared_data):
    trials = pd.read_csv(shared_data / "forstmann.csv.gz")
    response, stimulus = (2 * trials[name].to_numpy() - 3 for name in ("resp", "stim"))
    values = {"drift": 2, "urgency": 3, "drift_sd": 1, "start": 0.5, "start_range": 2}
    gap = np.array([2, 1, 0.5])[trials["condition"] - 1]
    density = lba_density(
        response, trials["rt"].to_numpy() - 0.18, stimulus, threshold=gap, **values
    )
    assert np.log(np.maximum(density, 1e-10)).sum() == pytest.approx(-44505.89, abs=0.05)
