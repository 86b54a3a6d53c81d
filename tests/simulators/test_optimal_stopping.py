from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from abcfit.simulators.abs.choice import simulate_choices
from abcfit.simulators.design import ChoiceDesign
from abcfit.simulators.optimal_stopping import policy_table, stopping_leads


def plain_rule(cost, prior, horizon):
    """Eqs. S4 and S5 as printed. Gives how much more it costs to sample again than to stop."""

    def chance(i, j):
        return (j + prior) / (i + j + 2 * prior) if i != j else 0.5

    def stop(i, j):
        return min(chance(i, j), 1 - chance(i, j))

    def go_on(i, j):
        return cost + chance(i, j) * best(i, j + 1) + (1 - chance(i, j)) * best(i + 1, j)

    @cache
    def best(i, j):
        return stop(i, j) if i + j >= horizon else min(stop(i, j), go_on(i, j))

    return lambda i, j: go_on(i, j) - stop(i, j)


@settings(max_examples=12)
@given(cost=st.floats(0.004, 0.5), prior=st.sampled_from([0.0, 0.3, 1.0, 5.0]))
def test_the_policy_is_that_of_the_plain_recursion(cost, prior):
    size = int(0.3 / cost) + 5
    excess = plain_rule(cost, prior, horizon=2 * size + 20)
    expected = np.array([[excess(i, j) for j in range(size)] for i in range(size)])
    clear = np.abs(expected) > 1e-12
    np.testing.assert_array_equal(policy_table(cost, size, prior)[clear], expected[clear] > 0)


def test_the_papers_example_stops_at_three_against_five_and_its_bound_collapses():
    stop = policy_table(0.006, 60)
    assert stop[3, 5]
    assert not stop[3, 4]
    assert not stop[0, 0]
    assert stop[50, 50]


def test_a_policy_does_not_depend_on_the_costs_solved_beside_it():
    together = stopping_leads(np.array([0.0003, 0.02, 0.001]))
    alone = stopping_leads(np.array([0.02]))[0]
    np.testing.assert_array_equal(together[1], np.pad(alone, (0, together.shape[1] - len(alone))))


def exact_outcome(stop, p, head_start):
    """Accuracy and mean samples for independent samples, by passing probability down the tree."""
    running, accuracy, samples = {(0, head_start): 1.0}, 0.0, 0.0
    while running:
        samples += sum(running.values())
        reached = {}
        for (i, j), mass in running.items():
            for state, chance in [((i + 1, j), 1 - p), ((i, j + 1), p)]:
                reached[state] = reached.get(state, 0) + mass * chance
        running = {state: mass for state, mass in reached.items() if not stop[state]}
        accuracy += sum(m * (np.sign(j - i) + 1) / 2 for (i, j), m in reached.items() if stop[i, j])
    return accuracy, samples


@pytest.mark.parametrize("adaptive_prior", [False, True])
def test_each_lane_and_condition_follows_its_own_policy(adaptive_prior):
    costs = np.tile([[0.006, 0.001], [0.2, 0.03]], (150, 1))  # at 0.2, a tie can end a trial
    trials = np.arange(401)
    design = ChoiceDesign(trials == 0, trials % 2, np.ones(401), np.ones(401))
    zero = np.zeros((300, 1))
    unused = ("criterion", "nondecision", "nondecision_range", "pace_sd", "lapse")
    responses = simulate_choices(
        design,
        np.random.default_rng(1),
        sample_cost=costs,
        discriminability=zero + 0.6,
        rate=zero + 20,
        adaptive_prior=adaptive_prior,
        prior_count=1.0,
        deadline=np.inf,
        confidence_noise=zero,
        **dict.fromkeys(unused, zero),
    )
    for row, condition in np.ndindex(2, 2):
        stop = policy_table(costs[row, condition], 300)
        expected = exact_outcome(stop, stats.norm.cdf(0.3), int(adaptive_prior))
        found = (responses["response"] + 1) / 2, responses["samples"]
        for values, exact in zip(found, expected, strict=True):
            values = values[row::2, 2 - condition :: 2].astype(float).ravel()
            assert abs(values.mean() - exact) <= 4 * stats.sem(values)
