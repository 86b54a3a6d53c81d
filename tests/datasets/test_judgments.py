"""Reading probability queries."""

import numpy as np
import pandas as pd
import pytest

from abcfit.datasets import DataError, read
from abcfit.datasets.coding.judgments import code_judgments
from abcfit.datasets.parse.queries import parse_queries


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("notA", "not [a]"),
        ("notBgA", "not [b] given [a]"),
        ("A1andnotB1", "[a1] and not [b1]"),
        ("P(A | ¬B)", "[a] given not [b]"),
        ("b_or_not_a", "not [a] or [b]"),
        ("Icy and not  very cold", "[icy] and not [very cold]"),
        ("icy given A or B", "[icy] given [a] or [b]"),
        ("5 or more", "[5 or more]"),
        ("not rock and roll", "[not rock and roll]"),
        ("A and B or C", "[a and b or c]"),
        ("not (A and B)", "[not (a and b)]"),
        ("B given A and not A", "[b given a and not a]"),
        ("nothing", "[nothing]"),
    ],
)
def test_only_plain_logic_is_read_as_logic(text, meaning):
    assert str(parse_queries([text, "icy", "not very cold", "5"])[text]) == meaning


def coded(estimate_unit=None, **columns):
    columns = {"query": ["A", "notA", "rain"], "estimate": [0.2, 0.7, 0.5]} | columns
    return code_judgments(read(pd.DataFrame(columns), estimate_unit=estimate_unit))


def test_the_notes_say_what_was_understood():
    logic, unrelated = coded().notes
    assert "1 negation ('notA' is not [a])" in logic
    assert "unrelated simple events" in unrelated
    assert "'rain'" in unrelated


@pytest.mark.parametrize("truth", [[20, 80, 1], [0.2, 0.8, 0.01]])
def test_true_probabilities_may_be_in_percent_with_the_estimates(truth):
    frame = coded("percent", estimate=[20, 70, 50], stimulus=truth).frame
    np.testing.assert_allclose(frame["stimulus"], [0.2, 0.8, 0.01])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"stimulus": ["a.png", "b.png", "c.png"]}, "is no probability"),
        ({"stimulus": [20, 80, 50]}, "is no probability"),
        ({"stimulus": [0.2, None, 0.5]}, "with no stimulus"),
        ({"query": ["A", None, "B"]}, "with no query"),
        ({"estimate": [20, 70, 50]}, "look like percent"),
    ],
)
def test_bad_input_is_refused(columns, message):
    with pytest.raises(DataError, match=message):
        coded(**columns)


@pytest.fixture(scope="module")
def weather(shared_data):
    return pd.read_csv(shared_data / "zhu2020_e1.csv.gz").query("ID <= 2")


def weather_coded(weather, column):
    return code_judgments(read(weather, participant="ID", query=column, estimate_unit="percent"))


def test_the_words_of_the_weather_queries_mean_what_their_published_codes_do(weather):
    words, codes = (parse_queries(weather[name]) for name in ("querydetail", "querytype"))
    letters = {"icy": "a", "frosty": "b", "normal": "a", "typical": "b"}
    for detail, code in zip(weather["querydetail"], weather["querytype"], strict=True):
        worded, coded = words[detail], codes[code]
        for one, other in [(worded.event, coded.event), (worded.given, coded.given)]:
            assert {(letters[name], holds) for name, holds in one.literals} == other.literals
            assert one.either == other.either


def test_each_column_of_the_weather_queries_is_read_rightly_or_explained(weather):
    (note,) = weather_coded(weather, "querydetail").notes
    assert all(part in note for part in ["16 conditionals", "8 conjunctions", "4 negations"])
    with pytest.raises(DataError, match=r"unrelated events.*query=.querydetail"):
        weather_coded(weather, "query")
    with pytest.raises(DataError, match=r"several questions.*query=.querydetail"):
        weather_coded(weather, "querytype")


def judged(seed, shift, repeats=3):
    """Eight queries under each of two values of `set`, whose beliefs are unrelated if `shift`."""
    rng = np.random.default_rng(seed)
    queries = ["A", "notA", "B", "notB", "AandB", "AorB", "AgB", "BgA"]
    beliefs = rng.uniform(0.1, 0.9, (2, 8))[[0, int(shift)]]
    frame = pd.DataFrame({"query": queries * 2 * repeats, "set": ([1] * 8 + [2] * 8) * repeats})
    return frame.assign(estimate=rng.binomial(30, np.tile(beliefs.ravel(), repeats)) / 30)


@pytest.mark.parametrize("seed", range(3))
def test_topics_that_share_their_queries_are_refused_but_blocks_are_not(seed):
    topics = judged(seed, shift=True, repeats=4)
    with pytest.raises(DataError, match="column 'set'"):
        code_judgments(read(topics))
    apart = topics["query"].str.replace("([AB])", r"\g<1>2", regex=True)
    renamed = topics.assign(query=topics["query"].mask(topics["set"] == 2, apart))
    assert code_judgments(read(renamed)).frame["query"].nunique() == 16
    blocks = judged(seed, shift=False)
    assert not code_judgments(read(blocks.assign(high=blocks["estimate"] > 0.5))).problems


def test_a_topic_is_known_by_its_name_where_it_has_no_repeats():
    frame = judged(0, shift=True, repeats=1).rename(columns={"set": "Topic"})
    with pytest.raises(DataError, match="column 'Topic'"):
        code_judgments(read(frame))
    assert not code_judgments(read(frame, condition="Topic")).problems


def test_sentences_are_refused_beside_a_column_that_states_their_logic():
    frame = judged(0, shift=False).rename(columns={"query": "code"})
    frame["query"] = "How likely is case " + frame.groupby("code").ngroup().astype(str) + "?"
    with pytest.raises(DataError, match='query="code"'):
        code_judgments(read(frame))
    assert "conjunction" in code_judgments(read(frame, query="code")).notes[0]


def test_rows_may_be_sorted_by_query_but_not_by_estimate():
    frame = judged(0, shift=False)
    assert not code_judgments(read(frame.sort_values("query", kind="stable"))).problems
    with pytest.raises(DataError, match="sorted by column 'estimate'"):
        code_judgments(read(frame.sort_values(["query", "estimate"])))
