import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main


def test_statistics_are_those_of_the_data_and_a_short_participant_is_named(tmp_path):
    trials = abcfit.simulate(abcfit.model("abs-choice"), trials=200, rng=1)
    pd.concat([trials, trials[:5].assign(participant="short")]).to_csv(tmp_path / "data.csv")
    command = ["summarise", f"{tmp_path}/data.csv", "--model", "abs-choice"]
    outcome = CliRunner().invoke(main, [*command, "--out", f"{tmp_path}/out.csv"])
    assert outcome.exit_code == 1
    assert "short: Only 5 trials" in outcome.stderr
    values = pd.read_csv(tmp_path / "out.csv").set_index("statistic")["value"]
    correct = trials["response"] == trials["stimulus"]
    assert values["accuracy"] == pytest.approx(correct.mean())
    assert values["correct RT q50"] == pytest.approx(trials["rt"][correct].median())
