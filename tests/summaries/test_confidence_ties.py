import numpy as np
import pytest
from scipy.stats import rankdata

from abcfit.summaries.choice.cells import ChoiceLayout
from abcfit.summaries.choice.confidence import confidence_ranks


def test_tied_simulated_confidence_has_one_rank_in_every_block():
    """With no prior on responses, most of the ABS's confidences are exactly 1."""
    rng, size = np.random.default_rng(1), 800
    ones, block = np.ones(size), np.repeat(["early", "late"], size // 2)
    layout = ChoiceLayout(ones, np.arange(size) == 0, ones > 0, block)
    observed = {"response": ones, "rt": rng.random(size), "confidence": rng.random(size)}
    summary = confidence_ranks(layout, observed)

    confidence = np.minimum(3 * rng.random((4, size)), 1)
    simulated = {role: np.tile(values, (4, 1)) for role, values in observed.items()}
    found = summary(simulated | {"confidence": confidence})
    names = [statistic.name for statistic in summary.statistics]
    ranks = (rankdata(confidence, axis=1) - 0.5) / size
    for label in ("early", "late"):
        column = names.index(f"mean confidence rank, correct [{label}]")
        assert found[:, column] == pytest.approx(ranks[:, block == label].mean(axis=1), abs=1e-5)
