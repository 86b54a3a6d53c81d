"""Each gets one message before any long work, from Python and from the command line."""

import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import abcfit
from abcfit.cli import main
from abcfit.execution import Execution

from ...support.studies import MODEL, people, trials

PEOPLE = people(8)
GAP = PEOPLE.assign(age=PEOPLE["age"].mask(PEOPLE.index == 2), group=["a", "", "b", "a"] * 2)
CODE = "__import__('pathlib').Path('ran').touch()"
CASES = {
    "too few people": (4, PEOPLE, "block", "needs at least 5 participants, and 4 can be fitted"),
    "too few for the terms": (6, PEOPLE, "age * group", "needs at least 8 participants"),
    "the remedy for that": (5, PEOPLE, "age", "5 can be fitted. Drop a between-person term"),
    "random effects": (8, PEOPLE, "age + (1 | participant)", "Write no random effects"),
    "a missing number": (8, GAP, "age", "'age' is empty for 1 participant: '003'"),
    "a missing label": (8, GAP, "group", "'group' is empty for 2 participants: '002', '006'"),
    "a constant": (8, PEOPLE.assign(age=30), "age", "'age' is always 30"),
    "collinear": (8, PEOPLE.assign(born=2020 - PEOPLE["age"]), "age + born", "born follows from"),
    "other ids": (8, PEOPLE.assign(participant=np.arange(1, 9)), "age", "in leading zeros"),
    "a response": (8, PEOPLE, "estimate", "'estimate' is what the participant did"),
    "no such column": (8, PEOPLE, "sex", "no column 'sex' in study.csv or the covariates"),
    "code": (8, PEOPLE, CODE, "Cannot read the formula"),
    "code in braces": (8, PEOPLE, f"age + {{{CODE}}}", "Cannot read the formula"),
    "code in a function": (8, PEOPLE, f"log({CODE})", "Cannot read the formula"),
}


class Began(Exception):
    pass


@pytest.fixture(autouse=True)
def with_no_work(tmp_path, monkeypatch):
    def begin(*arguments):
        raise Began

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Execution, "run", begin)
    yield
    assert not (tmp_path / "ran").exists()


def written(count, covariates):
    table = trials()
    kept = table["participant"].isin(PEOPLE["participant"][:count])
    table[kept].to_csv("study.csv", index=False)
    covariates.to_csv("people.csv", index=False)


def fit(model, hierarchical=True):
    data = abcfit.read("study.csv", covariates="people.csv")
    return abcfit.fit(data, model, hierarchical=hierarchical, workers=1, progress=False)


@pytest.mark.parametrize("case", CASES)
def test_a_study_that_cannot_answer_is_refused(case, tmp_path):
    count, covariates, formula, message = CASES[case]
    written(count, covariates)
    with pytest.raises((abcfit.UsageError, abcfit.DataError), match=message):
        fit(MODEL.regress(sigma=formula))
    words = "fit study.csv --model delta-rule --covariates people.csv --hierarchical --out fit"
    done = CliRunner().invoke(main, [*shlex.split(words), "--regress", f"sigma ~ {formula}"])
    assert done.exit_code == 2 and message in done.output and done.output.count("Error:") == 1
    assert not (tmp_path / "fit").exists()


def test_vary_refuses_the_same_covariates():
    written(8, GAP.assign(site="here"))
    with pytest.raises(abcfit.UsageError, match="'group' is empty for 2 participants"):
        fit(MODEL.vary(sigma="group"))
    with pytest.raises(abcfit.UsageError, match="'site' is always here"):
        fit(MODEL.vary(sigma="site"))


def test_a_faulty_covariate_that_is_not_used_stops_nothing():
    written(8, GAP.assign(site="here", score=range(8)))
    with pytest.raises(Began):
        fit(MODEL.regress(sigma="score"))


def test_a_between_person_term_needs_a_hierarchy():
    written(8, PEOPLE)
    with pytest.raises(abcfit.UsageError, match="only a fit with hierarchical=True"):
        fit(MODEL.regress(sigma="age"), hierarchical=False)
