"""The ways in which this field codes choices. Each gives the plain table's numbers, or a remedy."""

import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import abcfit
from abcfit.cli import main
from abcfit.datasets import DataError, code_choices, read
from abcfit.tasks.study import Study

DDM = abcfit.model("ddm")


def choices(seed=1, size=300):
    rng = np.random.default_rng(seed)
    side = rng.choice([-1, 1], size)
    response = side * np.where(rng.random(size) < 0.8, 1, -1)
    rt = (0.3 + rng.gamma(3, 0.1, size)).round(3)
    return pd.DataFrame({"stimulus": side, "response": response, "rt": rt})


def counts(seed=1, size=80):
    rng = np.random.default_rng(seed)
    stimulus = rng.integers(20, 121, size)
    estimate = (stimulus * rng.lognormal(0, 0.1, size)).round()
    return pd.DataFrame({"trial": range(1, size + 1), "stimulus": stimulus, "estimate": estimate})


PLAIN = choices()
CORRECT = PLAIN["stimulus"] == PLAIN["response"]
UPPER = PLAIN["response"] > 0
WORDS = PLAIN.replace({name: {-1: "go", 1: "nogo"} for name in ("stimulus", "response")})


def coded(frame, **options):
    return code_choices(read(frame, **options), boundary=None)


def problem(frame, model=DDM, **options):
    return Study.of(read(frame, **options), model).problem("1")


def statistics(frame, model=DDM, **options):
    return abcfit.summarise(read(frame, **options), model).set_index("statistic")["value"]


def followed(frame, folder, model="ddm", options=""):
    """The table and the options of the command that the first refusal advises, once it has run."""
    frame.to_csv(path := folder / "study.csv", index=False)
    words = ["summarise", str(path), "--model", model, *options.split()]
    refusal = CliRunner().invoke(main, words)
    assert refusal.exit_code == 2 and "the whole command is" in refusal.stderr, refusal.output
    advised = shlex.split(refusal.stderr.splitlines()[-1])[1:]
    result = CliRunner().invoke(main, [*advised, "--out", str(folder / "out.csv")])
    assert result.exit_code == 0, result.output
    return pd.read_csv(folder / "out.csv"), " ".join(advised[len(words) :])


@settings(max_examples=15)
@given(seed=st.integers(0, 999), form=st.sampled_from(range(6)))
def test_signs_and_accuracy_give_the_plain_choices(seed, form):
    plain = choices(seed, 100)
    score = plain["stimulus"] * plain["response"]
    scored = plain.drop(columns="response")
    frame, options = [
        (plain.assign(rt=plain["rt"] * score), {}),
        (plain.assign(rt=plain["rt"] * plain["response"]), {}),
        (scored.assign(rt=plain["rt"] * score), {"accuracy": "rt", "rt": "rt"}),
        (scored.assign(rt=plain["rt"] * plain["response"]), {"response": "rt"}),
        (scored.assign(accuracy=score > 0), {}),
        (
            scored.assign(ok=np.where(score > 0, "j", "n")),
            {"accuracy": "ok", "labels": {"n": "error"}},
        ),
    ][form]
    assert coded(frame, **options).frame[list(plain)].equals(plain.astype(float))


def test_a_mask_on_signed_times_reads_their_size():
    table = read(PLAIN.assign(rt=PLAIN["rt"].where(CORRECT, -PLAIN["rt"])), mask="rt<0.4")
    assert table.masked.equals(PLAIN["rt"] < 0.4)


def test_anticipations_and_codes_are_no_signed_errors():
    for negative in ([-0.02, -0.05, -0.01], -1):
        frame = PLAIN.copy()
        frame.loc[[3, 50, 90], "rt"] = negative
        assert coded(frame).frame["rt"].isna().sum() == 3


SCORED = pd.DataFrame({"rt": PLAIN["rt"], "response": CORRECT * 1})
PEOPLE = np.repeat([1, 2], 150)
LAYOUTS = {
    "HDDM": (
        SCORED.assign(subj_idx=PEOPLE, stim=["LL", "WL", "WW"] * 100),
        "--column participant=subj_idx --column accuracy=response",
    ),
    "HSSM": (
        SCORED.assign(participant_id=PEOPLE, response=2 * CORRECT - 1),
        "--column participant=participant_id --column accuracy=response",
    ),
    "PyDDM": (
        pd.DataFrame(
            {"monkey": PEOPLE, "rt": PLAIN["rt"], "coh": 0.128, "correct": CORRECT * 1.0}
        ).assign(trgchoice=UPPER + 1.0),
        "--column participant=monkey --column accuracy=correct --column intensity=coh",
    ),
    "hBayesDM": (
        pd.DataFrame({"RT": PLAIN["rt"], "choice": CORRECT + 1, "subjID": PEOPLE}),
        "--column participant=subjID --column accuracy=choice --label 2=correct",
    ),
    "a side and a score": (
        WORDS.drop(columns="response").assign(participant=PEOPLE, correct=CORRECT),
        "--column accuracy=correct",
    ),
    "a score called response": (
        WORDS.assign(participant=PEOPLE, response=CORRECT * 1),
        "--column accuracy=response",
    ),
    "OpenSesame, with a stale variable": (
        pd.DataFrame({"subject_nr": PEOPLE, "correct_response": WORDS["stimulus"]}).assign(
            response=WORDS["response"],
            response_time=1000 * PLAIN["rt"],
            time_slow_prac=np.where(np.arange(300) > 160, 31870, np.nan),
        ),
        "--column participant=subject_nr --column stimulus=correct_response "
        "--column rt=response_time --rt-unit ms",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_refusal_gives_a_command_that_reads_everyone(layout, tmp_path):
    frame, expected = LAYOUTS[layout]
    table, options = followed(frame, tmp_path)
    assert options == expected
    accuracy = table.loc[table["statistic"] == "accuracy", "value"]
    np.testing.assert_allclose(accuracy, CORRECT.groupby(PEOPLE).mean())


def test_choices_with_an_unnamed_stimulus_are_not_guessed_to_be_accuracy():
    with pytest.raises(DataError, match='stimulus="NAME"') as refusal:
        coded(PLAIN.rename(columns={"stimulus": "shown"}))
    assert not refusal.value.fix


def test_with_no_side_the_answers_are_correct_and_error():
    frame = SCORED.assign(intensity=[1, 2] * 150)
    frame.loc[7, ["rt", "response"]] = np.nan
    table = read(frame, accuracy="response")
    study = Study.of(table, abcfit.model("abs-choice"))
    bound = study.problem("1")
    assert "`start`" in study.coding.notes[0] and "`criterion`" in study.coding.notes[0]
    assert list(bound.trials.design["stimulus"]) == [1, 2] * 150
    assert not bound.trials.design["feedback"].any() and "had_feedback" in bound.fixed
    assert not any("side" in one.name for one in bound.summary.statistics)
    assert not bound.model.task.findings(bound.trials)
    again = abcfit.simulate(DDM.set(drift=20), design=table, rng=1)
    assert (coded(again).frame["response"] == 1).all()


def test_scores_that_count_errors_are_named_and_their_remedy_works():
    frame = SCORED.assign(response=1 - SCORED["response"])
    assert "below chance" in coded(frame, accuracy="response").problems["1"]
    mended = statistics(frame, accuracy="response", labels={"0": "correct"})
    assert mended["accuracy"] == CORRECT.mean()


GO_NO_GO = {
    "no key": (WORDS.assign(response=np.where(UPPER, "None", "space")), np.nan, {}),
    "no key, and the deadline": (WORDS.assign(response=np.where(UPPER, "", "space")), 3, {}),
    "no time": (WORDS, np.nan, {}),
    "a time of 0": (WORDS, 0, {}),
    "a code": (WORDS, 999, {"missing": 999}),
    "scores": (WORDS.assign(response=CORRECT), np.nan, {"accuracy": "response"}),
}


@pytest.mark.parametrize("form", GO_NO_GO)
def test_a_withheld_response_is_a_choice_with_no_time(form):
    frame, time, options = GO_NO_GO[form]
    frame = frame.assign(rt=frame["rt"].mask(UPPER, time))
    trials, found = problem(frame, **options).trials, statistics(frame, **options)
    assert (trials.settings["withheld"] == 1).all() and trials.scored.all()
    assert list(trials.timed_out) == list(UPPER)
    assert found["accuracy"] == CORRECT.mean()
    assert found["overall share of upper responses"] == UPPER.mean()
    assert found["error RT q50"] == pytest.approx(PLAIN["rt"][~CORRECT & ~UPPER].median())


def test_a_key_whose_time_is_lost_is_missing_and_not_withheld():
    frame = WORDS.assign(rt=WORDS["rt"].mask(UPPER))
    frame.loc[lost := (~UPPER).idxmax(), "rt"] = np.nan
    assert list(np.flatnonzero(~problem(frame).trials.scored)) == [lost]


@abcfit.define_model(returns=["response", "rt"], parameters={"gain": "uniform(0, 3)"})
def guesser(stimulus, gain, rng):
    return np.sign(rng.normal(gain * stimulus)), 0.3 + rng.gamma(2, 0.2, len(stimulus))


@pytest.mark.parametrize("model", [DDM, abcfit.model("abs-choice"), guesser], ids=lambda m: m.name)
def test_every_model_withholds_its_no_go_decisions_and_its_timeouts(model):
    # In go/no-go a timeout counts as the withheld answer, which the next trial could repeat.
    model = model.set(deadline=0.9, **{"repetition": 0} if model.has("repetition") else {})
    both, one = problem(WORDS, model), problem(WORDS.assign(rt=WORDS["rt"].mask(UPPER)), model)
    values = both.from_prior(20, np.random.default_rng(1))
    free, held = (bound.simulate(values, np.random.default_rng(2)) for bound in (both, one))
    assert np.isnan(free["rt"]).any() and (free["response"] == 1).any()
    for role in ("response", "rt"):
        expected = np.where(free["response"] == -1, free[role], np.nan)
        np.testing.assert_array_equal(held[role], expected)


def test_simulated_go_no_go_data_read_back():
    table = abcfit.simulate(DDM.set(withheld="lower"), trials=200, rng=1)
    assert set(table["response"].dropna()) == {1}
    assert (problem(table).trials.settings["withheld"] == -1).all()


def test_responses_that_vanish_in_a_pattern_are_not_missed_at_random():
    untimed = PLAIN.assign(rt=PLAIN["rt"].where(CORRECT))
    with pytest.raises(DataError, match="Nearly all of the errors"):
        coded(untimed)
    cohort = pd.concat([untimed.assign(participant="a"), choices(2).assign(participant="b")])
    assert list(coded(cohort).problems) == ["a"]
    blanked = untimed.assign(response=PLAIN["response"].where(CORRECT))
    assert "no error remains" in problem(blanked).trials.cautions[0]
    assert not problem(blanked, DDM.set(deadline=2)).trials.cautions
    for lost, cautions in [(PLAIN["stimulus"] > 0, 1), (True, 0)]:
        frame = PLAIN.assign(rt=PLAIN["rt"].mask(lost & (PLAIN.index % 4 == 0)))
        assert len(problem(frame).trials.cautions) == cautions


def test_a_column_of_deadlines_applies_by_trial():
    deadline = np.resize([0.6, 2.5, np.nan], 300)
    late = PLAIN["rt"] > deadline
    frame = PLAIN.assign(deadline=1000 * deadline, rt=1000 * PLAIN["rt"].mask(late))
    frame.loc[2, "rt"] = np.nan
    seen = []

    @abcfit.define_model(returns=["response", "rt"], parameters={"gain": "uniform(0, 3)"})
    def hurried(stimulus, deadline, gain, rng):
        seen.append(deadline)
        return np.sign(rng.normal(gain * stimulus)), np.ones(len(stimulus))

    bound = problem(frame, hurried.set(lapse=0, pace_sd=0), rt_unit="ms")
    assert list(bound.trials.timed_out) == list(late) and not bound.trials.scored[2]
    simulated = bound.simulate(np.ones((1, 1)), np.random.default_rng(1))
    np.testing.assert_array_equal(seen[0], np.fmin(deadline, np.inf))
    assert list(np.isnan(simulated["rt"][0])) == list(deadline == 0.6)


def test_a_column_of_deadlines_that_holds_no_times():
    assert np.isinf(problem(PLAIN.assign(deadline="long")).trials.settings["deadline"]).all()
    with pytest.raises(abcfit.FitError, match='deadline=""'):
        problem(PLAIN.assign(deadline=1500))
    assert problem(PLAIN.assign(deadline=1500), deadline="").trials.scored.all()


@pytest.mark.parametrize(("unit", "code"), [(1, 999), (1000, 9999), (1000, 999), (1, 3)])
def test_a_code_among_times_is_refused_with_a_remedy(unit, code, tmp_path):
    missed = PLAIN.index % 8 == 0
    table, options = followed(PLAIN.assign(rt=(unit * PLAIN["rt"]).mask(missed, code)), tmp_path)
    assert options.startswith(f"--missing rt={code}")
    kept = PLAIN["rt"][CORRECT & ~missed & (unit * PLAIN["rt"] != code)]
    assert table.set_index("statistic")["value"]["correct RT q50"] == pytest.approx(kept.median())


@pytest.mark.parametrize("code", [999, -999, 9999, -1])
def test_a_code_among_estimates(code):
    frame = counts()
    frame.loc[[0, 9, 30], "estimate"] = code
    with pytest.raises(DataError, match=f'missing="estimate={code}"'):
        read(frame)
    for declared in (code, f"estimate={code}"):
        assert read(frame, missing=declared).frame["estimate"].isna().sum() == 3
    assert read(frame, missing="estimate=").frame["estimate"][0] == code


def test_a_bare_code_spares_the_design_and_the_choices():
    assert read(PLAIN, missing=-1).frame.equals(read(PLAIN).frame)
    assert (
        read(pd.DataFrame({"confidence": [*range(101), *[99] * 30]})).frame.notna().all(axis=None)
    )


COUNTED = PLAIN.assign(participant="a", trial=range(1, 301))


@pytest.mark.parametrize("frame", [PLAIN.round(2), COUNTED])
def test_copies_of_trials_are_refused(frame, tmp_path):
    for copied in (frame.loc[frame.index.repeat(2)], pd.concat([frame, frame[100:140]])):
        with pytest.raises(DataError, match=r"same trials.*Delete the repeated rows"):
            read(copied)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame[:40].to_csv(tmp_path / "a_autosave.csv", index=False)
    with pytest.raises(DataError, match=r"a\.csv, row 2.*a_autosave\.csv, row 2.*less complete"):
        read(tmp_path)


@settings(max_examples=10)
@given(seed=st.integers(0, 999), decimals=st.integers(1, 3))
def test_real_trials_are_neither_copies_nor_totals(seed, decimals):
    frame = choices(seed, 2000).round(decimals).assign(participant=np.repeat(range(100), 20))
    assert len(read(frame.assign(remark=np.resize(["a", "b", None], 2000))).frame) == 2000


def test_two_people_under_one_id():
    second = choices(2).assign(participant="a", trial=range(1, 301))
    both = pd.concat([COUNTED, second], ignore_index=True)
    with pytest.raises(DataError, match=r"index 300.*two people.*as-is"):
        read(both)
    assert len(read(both, order="as-is").frame) == 600
    assert len(read(both.assign(block=np.repeat([1, 2], 300))).frame) == 600
    everyone = pd.concat([both, both.assign(participant="b")])
    assert read(everyone).participants == ("a", "b")


@pytest.mark.parametrize(("label", "decimals"), [("Mean RT", 6), (None, 1), ("no column", 2)])
@pytest.mark.parametrize("total", ["mean", "sum"])
def test_a_row_of_means_is_no_trial(label, decimals, total, tmp_path):
    frame = counts().astype({"trial": object})
    foot = frame[["stimulus", "estimate"]].agg([total]).round(decimals).assign(trial=label)
    table = pd.concat([frame, foot]).drop(columns=["trial"] if label == "no column" else [])
    found, _ = followed(table, tmp_path, "abs-estimate")
    np.testing.assert_allclose(found["value"], statistics(frame, abcfit.model("abs-estimate")))


def test_probabilities_typed_among_percentages():
    frame = pd.DataFrame({"query": ["A", "B"] * 20, "estimate": np.arange(40.0) + 30})
    model = abcfit.model("bayesian-sampler")
    frame.loc[4, "estimate"] = 0.6
    assert "index 4" in read(frame, estimate_unit="percent").notes[0]
    frame.loc[5:8, "estimate"] = 0.35
    with pytest.raises(DataError, match=r"index 4.*look like probabilities.*write %"):
        Study.of(read(frame, estimate_unit="percent", order="as-is"), model)
    signed = frame.assign(estimate=[f"{one}%" if one < 1 else one for one in frame["estimate"]])
    study = Study.of(read(signed, estimate_unit="percent", order="as-is"), model)
    assert study.coding.frame["estimate"][4] == 0.006


def test_ids_that_are_equal_as_numbers_are_named():
    table = read(PLAIN.assign(participant=np.repeat(["1", "01", "2"], 100)))
    assert table.participants == ("1", "01", "2") and "'1', '01' are" in table.information[0]
