"""`differences` from trials to its report, on simulated people."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main

MODEL = abcfit.model("log-odds").set(hazard=0.02, grid=21)
QUICK = abcfit.MLE(bootstrap=0, check=False)
NAMES = ["007", "<b>x</b>", "$a_1$", "d", "e", "f"]


@pytest.fixture(scope="module")
def trials():
    """People who differ in beta alone, and who are slower the higher it is."""
    people = []
    for number, name in enumerate(NAMES):
        model = MODEL.set(beta=0.6 + 0.2 * number, sigma=0.3, hold=0.5, sessions=4)
        table = abcfit.simulate(model, trials=200, rng=number)
        people.append(table.assign(participant=name, rt=1 + 0.1 * number))
    return pd.concat(people, ignore_index=True)


def analyse(trials, model=MODEL, **options):
    data = abcfit.read(trials)
    return abcfit.differences(data, model, QUICK, rng=1, workers=1, progress=False, **options)


@pytest.fixture(scope="module")
def result(trials):
    return analyse(trials)


def test_it_finds_the_differences_that_were_simulated(result):
    sizes = result.variance.set_index("parameter")["icc_size"]
    assert sizes.to_dict() == {"alpha": "uncertain", "beta": "large", "sigma": "uncertain"}
    assert "People differ strongly in beta" in repr(result)
    assert result.halves.set_index("parameter").loc["beta", "r"] > 0.9
    assert result.correlations.query("parameter == 'beta' and measure == 'rt'")["r"].min() > 0.9
    assert result.bias.set_index("parameter")["unbiased"].to_dict() == {"alpha": 0, "beta": 1}


def test_a_sessions_estimates_are_those_of_fitting_it_alone(trials, result):
    own = trials[trials["participant"] == "d"]
    last = abcfit.read(own[own["session"] == own["session"].iloc[-1]])
    alone = abcfit.fit(last, MODEL.set(timing="before"), QUICK, progress=False).estimates
    found = result.sessions.query("participant == 'd' and position == 4")
    assert found["estimate"].tolist() == pytest.approx(alone["estimate"].tolist())


def test_the_result_is_saved_with_its_report(result, tmp_path):
    folder = result.save(tmp_path / "out")
    page = (folder / "report.html").read_text()
    assert abcfit.load(folder) == result
    assert "Simulated data" in page
    assert "$a_1$" in (folder / "figures" / "participants.svg").read_text()
    with pytest.raises(abcfit.UsageError, match="There are participants, variances"):
        result.plot("other")


def value_of(cell):
    try:
        return float(cell) if "." in cell else cell
    except (TypeError, ValueError):
        return cell


def test_a_format_1_result_opens_whole_and_gains_the_icc(tmp_path):
    folder = Path(__file__).parents[1] / "results" / "saved" / "format-1" / "differences"
    result = abcfit.load(folder)
    again = result.save(tmp_path / "out")
    assert abcfit.load(again) == result
    for name in result.table_names():
        old, new = (pd.read_csv(one / f"{name}.csv", dtype=str) for one in (folder, again))
        pd.testing.assert_frame_equal(
            new[old.columns].map(value_of), old.map(value_of), check_exact=True
        )

    rates = result.sessions.query("parameter == 'learning_rate'").groupby("participant")["estimate"]
    within = (rates.var() * (rates.size() - 1)).sum() / 7
    between = (rates.size() * (rates.mean() - rates.obj.mean()) ** 2).sum() / 3
    people = (between - within) / ((11 - 31 / 11) / 3)  # they have 3, 3, 2 and 3 sessions
    assert result.variance["icc"][0] == pytest.approx(people / (people + within))
    assert result.variance["icc_size"].tolist() == ["large", "uncertain"]


def test_single_sessions_leave_out_only_the_tests_over_sessions(trials, tmp_path):
    result = analyse(
        trials[trials["session"] == trials["session"].iloc[0]], MODEL.set(timing="before")
    )
    assert result.variance.empty
    assert "icc" in result.variance
    assert len(result.bias) == 2
    assert "tests over sessions are left out" in repr(result)
    assert abcfit.load(result.save(tmp_path / "out")) == result


def test_a_session_without_adjustments_is_listed(trials):
    idle = (trials["participant"] == "d") & (trials["session"] == trials["session"].iloc[0])
    result = analyse(trials.assign(estimate=trials["estimate"].mask(idle, 0.5)))
    assert list(result.run["session_failures"]) == ["d, session 1"]
    assert "cannot be fitted alone: 1" in repr(result)
    assert result.variance["df2"].tolist() == [17] * 3


def test_shared_parameters_are_not_tested(trials):
    result = analyse(trials, MODEL.share("alpha"), unbiased={"sigma": 0.3})
    assert list(result.variance["parameter"]) == list(result.bias["parameter"]) == ["beta", "sigma"]


def test_bad_input_is_refused(trials):
    with pytest.raises(abcfit.DataError, match="hold 2 of the 3 participants"):
        analyse(trials[trials["participant"].isin(NAMES[:2])])
    with pytest.raises(abcfit.UsageError, match="no parameter 'grid'"):
        analyse(trials, unbiased={"grid": 3})


def test_the_command_saves_the_others_when_someone_never_adjusts(trials, tmp_path):
    idle = trials["estimate"].mask(trials["participant"] == "<b>x</b>", 0.5)
    trials.assign(estimate=idle).to_csv(tmp_path / "data.csv", index=False)
    options = (
        "--model log-odds --set hazard=0.02 --bootstrap 0 --unbiased beta=2 --workers 1 --quiet"
    )
    paths = [str(tmp_path / "data.csv"), "--out", str(tmp_path / "out")]
    done = CliRunner().invoke(
        main, ["differences", *paths, *options.split()], catch_exceptions=False
    )
    assert done.exit_code == 1
    assert abcfit.load(tmp_path / "out").bias["unbiased"].tolist() == [0, 2]
    assert "&lt;b&gt;x" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.slow
def test_a_choice_model_is_analysed_by_abc(tmp_path):
    model = abcfit.model("abs-choice")
    sessions = [
        abcfit.simulate(
            model.set(threshold=2 + person), trials=150, rng=2 * person + session
        ).assign(participant=f"p{person}", session=session)
        for person in range(3)
        for session in range(2)
    ]
    data = abcfit.read(pd.concat(sessions, ignore_index=True))
    method = abcfit.ABC(distance="adaptive", particles=100, max_simulations=5120)
    result = abcfit.differences(data, model, method, rng=1, workers=1, progress=False)
    assert result.sessions.groupby("parameter").size().eq(6).all()
    assert set(result.behaviour["measure"]) == {"rt"}
    assert abcfit.load(result.save(tmp_path / "out")) == result
