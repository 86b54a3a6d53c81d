import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcfit.datasets import DataError, read

CLEAN = """\
participant,condition,stimulus,response,rt
007,müde,left,left,0.5
007,none,right,left,1.25
7,müde,right,right,0.75
7,none,left,,
"""
EXPECTED = {
    "participant": ["007", "007", "7", "7"],
    "condition": ["müde", "none", "müde", "none"],
    "stimulus": ["left", "right", "right", "left"],
    "response": ["left", "left", "right", None],
    "rt": [0.5, 1.25, 0.75, None],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace(",,", ",NA,NA").replace(",", " ")


def with_column(cell, delimiter):
    header, *rows = CLEAN.replace(",", delimiter).splitlines()
    return f"{header}{delimiter}extra\n" + "".join(f"{row}{delimiter}{cell}\n" for row in rows)


def values(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def save(folder, content, name="study.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "spaces": CLEAN.replace(",", " , "),
    "delimited by spaces": SPACED,
    "aligned by spaces": "".join(
        "".join(f"{cell:^14}" for cell in row.split()) + "\n" for row in SPACED.splitlines()
    ),
    "spaces, a title and decimal commas": "Pilot study, day 2\n" + SPACED.replace(".", ","),
    "padded bars": CLEAN.replace(",", " | "),
    "numpy's header": "# " + CLEAN,
    "a header in a comment": "# made today\n# " + SPACED,
    "lists among tabs": with_column("['f', 'j', 'f']", "\t"),
    "sentences among tabs": with_column("is it rainy, cold or wet", "\t"),
    "json among semicolons": with_column('"{""a"":""x"",""b"":""y"",""c"":""z""}"', ";"),
    "a trajectory among commas": with_column(";".join(map(str, range(50))), ","),
    "header case": CLEAN.replace("rt\n", "RT\n").replace("stimulus", "Stimulus"),
    "label case": CLEAN.replace("left,,", "LEFT,,"),
    "empty rows": CLEAN.replace("\n7,m", "\n\n,,,,\n7,m"),
    "title": "Pilot study\n\n" + GERMAN,
    "padded title": "Participant,all,,,\n" + CLEAN,
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "missing markers": CLEAN.replace("left,,", "left,None,NA"),
    "matlab's markers": CLEAN.replace("left,,", "left,<undefined>,NaN"),
    "r's row names": '""' + "".join(f"{n or ''},{row}\n" for n, row in enumerate(CLEAN.split())),
    "gorilla's footer": CLEAN + "END OF FILE\n",
    "qualtrics' headers": CLEAN.replace(
        "rt\n", "rt\nWho,How,What,Which,When\n" + ",".join(['"{""ImportId"":""Q""}"'] * 5) + "\n"
    ),
    "e-prime's export": ("C:\\dots.edat2\n" + CLEAN.replace(",", "\t")).encode("utf-16"),
    "a long cell": CLEAN.replace("\n", ",\n")
    .replace("rt,", "rt,mouse")
    .replace("0.5,", "0.5," + "x" * 140_000),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_table(tmp_path, spelling):
    assert values(read(save(tmp_path, SPELLINGS[spelling])).frame) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("1 1 0.547\n0 0 0.887\n", "row 1: the table starts with values"),
        ("# dots\nleft,left,0.547\nleft,right,0.887\n", "row 2: the table starts with values"),
        (SPACED + "7 none left left 1\n" * 40 + "7 none  left 1 \n", "row 46.*4 cells.*NA"),
        ("*** Header Start ***\nSubject: 1\n\tLevel: 3\n".encode("utf-16"), "E-DataAid"),
        ("stimulus,rt\n", "no rows below"),
        ("Title\n\n" + CLEAN.replace("1.25", "slow"), "study.csv, row 5, column 'rt': 'slow'"),
        (CLEAN.replace("1.25", "inf"), "row 3.*not a plain number"),
        (CLEAN * 2, "row 6: the header appears again"),
        (CLEAN + "7,none,left,left,1\n" * 40 + "7,none,left,left,0,5\n", "row 46.*6 cells"),
        (CLEAN + "7,none,left,left,1\n" * 40 + "7,left,left,1\n", "row 46.*4 cells"),
        (CLEAN.replace("7,none,left", '7,"none,left'), "row 5.*quotation mark"),
        (CLEAN.replace("\n7,m", "\n,m"), "row 4.*names no participant"),
        (CLEAN.replace("condition", "rt"), "2 columns 'rt'"),
        (CLEAN.replace("condition", "RT"), "'RT', 'rt' could each be"),
        ("participant,rt\nab,1\nAB,1\n", "row 3.*letter case"),
        ("trial;rt\n1;856\n2;1.204\n3;790\n", "row 3.*decimals or thousands"),
        ("trial;rt\n1;1,050.6\n2;1,204\n3;790\n", "row 3.*decimals or thousands"),
        ('trial,estimate\n1,"2,400"\n2,"3,100"\n', "row 2.*decimals or thousands"),
        ('trial,estimate\n1,350\n2,"120,000"\n3,20\n', "row 3.*decimals or thousands"),
        ("participant,rt\n1.23457E+11,0.5\n", "row 2.*long id"),
        ("stimulus\trt\n" + "".join(f"{n}\tleft\t0.5\n" for n in range(40)), "row.names = FALSE"),
        ("confidence\n80%\n0.9\n", "row 2.*not a plain number"),
        ("confidence\n1\n2\n3\n4\n-99\n", "row 6.*missing value"),
        (b"PK\x03\x04\x00\x00\x08\x00\x81\x8d\x00", "not text"),
    ],
)
def test_faulty_files_are_refused_with_their_place(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(save(tmp_path, content))


@settings(max_examples=60)
@given(
    label=st.text("éàô°€£ßñ“–×½", min_size=1, max_size=3),
    encoding=st.sampled_from(["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    rows_before=st.sampled_from([0, 3, 300]),
)
def test_labels_come_back_in_each_encoding(tmp_path_factory, label, encoding, rows_before):
    text = "extra,rt\n" + "plain,0.5\n" * rows_before + f"9{label}é,0.5\n"
    path = save(tmp_path_factory.mktemp("labels"), text.encode(encoding))
    assert read(path).original["extra"].iloc[-1] == f"9{label}é"


@pytest.mark.parametrize("label", ["\uf0e0\uf0df", "←→", "左", "Ã©", "🙂"])
def test_valid_utf8_is_utf8(tmp_path, label):
    assert set(read(save(tmp_path, with_column(label, ","))).original["extra"]) == {label}


@pytest.mark.parametrize(
    "content", ["query\nA\nnot A\nA and B\n", "The question\nA\nB\n", "query\nnot A\nnot B\n"]
)
def test_spaces_do_not_split_a_single_column(tmp_path, content):
    header, *cells = content.splitlines()
    assert list(read(save(tmp_path, content)).original[header]) == cells


def test_a_column_may_be_named_like_a_comment(tmp_path):
    path = save(tmp_path, "# stimulus rt\n" + "".join(f"{n} left 0.5\n" for n in range(40)))
    assert list(read(path).original.iloc[7].items()) == [
        ("#", "7"),
        ("stimulus", "left"),
        ("rt", "0.5"),
    ]


def test_fast_dm_calls_the_response_time_time(tmp_path):
    path = save(tmp_path, "# STIMULUS RESPONSE TIME\n  1  0  0.547\n  0  0  0.887\n", "7.dat")
    for table in (read(path), read(path, rt="TIME"), read(tmp_path)):
        assert values(table.frame[["stimulus", "rt"]]) == {"stimulus": [1, 0], "rt": [0.547, 0.887]}
    assert "rt" not in read(save(tmp_path, "STIMULUS RESPONSE TIME\n1 0 1700\n")).roles


@pytest.mark.parametrize("cell", ["1,050.5", "1.050,5", "1\u00a0050,5", "1'050.5"])
def test_thousands_separators_that_leave_no_doubt(cell):
    assert list(read(pd.DataFrame({"rt": [cell, "750"]}), rt_unit="ms").frame["rt"]) == [
        1.0505,
        0.75,
    ]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["2,400", "0,125", "3"], [2.4, 0.125, 3]),
        (["1,200,000", "500", "20"], [1_200_000, 500, 20]),
        (["25%", "50 %", "-12,5%"], [25, 50, -12.5]),
    ],
)
def test_numbers_on_a_scale(cells, numbers):
    frame = read(pd.DataFrame({"stimulus": cells, "confidence": cells})).frame
    assert list(frame["stimulus"]) == list(frame["confidence"]) == numbers


@pytest.mark.parametrize("source", ["", None, pd.Series([0.5]), [pd.DataFrame({"rt": [0.5]})]])
def test_what_is_no_source_is_refused(source):
    with pytest.raises(DataError, match="names of files or folders"):
        read(source)


def test_arguments_of_other_types():
    frame = pd.DataFrame({"participant": [1, 2], "rt": 0.5})
    assert read(frame, where=None).select(2).participants == ("2",)
    with pytest.raises(DataError, match="labels="):
        read(frame, labels=["f", "j"])


def test_ids_that_were_saved_as_floats(tmp_path):
    path = save(tmp_path, "participant,rt\n1.0,0.5\n2.0,0.5\n10.0,0.5\n")
    assert read(path, where="participant!=2").participants == ("1", "10")


def test_other_formats_and_absent_files_are_refused(tmp_path):
    with pytest.raises(DataError, match=r"does not read \.jasp"):
        read(save(tmp_path, CLEAN, "study.jasp"))
    with pytest.raises(DataError, match=r"Cannot read .*absent\.csv"):
        read(tmp_path / "absent.csv")
    with pytest.raises(DataError, match=r"no \.csv or \.tsv"):
        read(tmp_path)


def test_the_digest_follows_the_content_alone(tmp_path):
    digest = read(save(tmp_path, CLEAN)).digest
    assert read(save(tmp_path, gzip.compress(CLEAN.encode()), "b.csv.gz")).digest == digest
    assert read(save(tmp_path, CLEAN.replace("0.5", "0.6"))).digest != digest


def test_a_folder_names_participants_after_its_files(tmp_path):
    save(tmp_path, "stimulus,rt\n1,0.5\n", "02.csv")
    save(tmp_path, gzip.compress(b"RT\tstimulus\n0.7\t-1\n"), "01.tsv.gz")
    save(tmp_path, "Notes", "readme.md")
    table = read(tmp_path)
    assert values(table.frame) == {
        "participant": ["01", "02"],
        "stimulus": [-1, 1],
        "rt": [0.7, 0.5],
    }
    assert table.sources == ("01.tsv.gz", "02.csv")
    assert "1 other item" in table.notes[0]


def test_numbered_files_are_joined_in_counting_order(tmp_path):
    for block in (1, 2, 10):
        save(tmp_path, f"participant,rt\na,{block}\n", f"block{block}.csv")
    table = read(tmp_path)
    assert list(table.frame["rt"]) == [1, 2, 10]
    assert "'block1.csv', 'block2.csv', 'block10.csv'" in table.notes[0]


def test_participants_may_share_a_design(tmp_path):
    files = [save(tmp_path, "stimulus\n1\n-1\n", name) for name in ("a.csv", "b.csv")]
    assert read(files).participants == ("a", "b")


@pytest.mark.parametrize(
    ("first", "second", "name", "message"),
    [
        (CLEAN, CLEAN, "b.csv", "the same trials"),
        (
            "participant,rt\na,1\n",
            "rt,participant,age\n1,a,20\n2,b,30\n",
            "all.csv",
            "the same trials",
        ),
        ("rt\n1\n2\n", "rt\n1\n2\n", "a - Copy.csv", "the same trials"),
        ("rt\n1\n", "rt\n2\n", "a.tsv", "both be participant 'a'"),
        ("rt\n1\n", "time\n2\n", "b.csv", "Only one of a.csv and b.csv has the column 'rt'"),
    ],
)
def test_files_that_do_not_go_together_are_refused(tmp_path, first, second, name, message):
    with pytest.raises(DataError, match=message):
        read([save(tmp_path, first, "a.csv"), save(tmp_path, second, name)])


@pytest.mark.parametrize(
    "name", ["id", "Subject", "subj_idx", "participant_id", "PID", "run_id", "ResponseId"]
)
def test_participants_are_not_pooled_silently(name):
    frame = pd.DataFrame({name: [1, 1, 2, 2], "rt": 0.5})
    for source in (frame, frame.set_index(name)):
        with pytest.raises(DataError, match=f'participant="{name}"'):
            read(source)
    assert read(frame, participant=name).participants == ("1", "2")
    assert read(frame, participant="").participants == ("1",)


def test_the_remedy_for_gorillas_ids_can_be_pasted_into_a_shell():
    with pytest.raises(DataError, match='participant="Participant Private ID"'):
        read(pd.DataFrame({"Participant Private ID": [1, 1, 2, 2], "rt": 0.5}))


def test_an_id_of_rows_is_no_participant():
    assert read(pd.DataFrame({"id": [5, 6, 7], "rt": 0.5})).participants == ("1",)


def test_roles_are_mapped_and_switched_off():
    frame = pd.DataFrame({"condition": ["a", "b"], "Time": 0.5, "feedback": "good"})
    table = read(frame, stimulus="condition", rt="time", feedback="")
    assert table.roles == {"stimulus": "condition", "rt": "Time"}
    with pytest.raises(DataError, match=r"no column 'RT'.*'Time'"):
        read(frame, rt="RT")
    with pytest.raises(DataError, match="no role 'subject'"):
        read(frame, subject="Time")
    with pytest.raises(DataError, match=r"response=.NAME.*'condition', 'Time'"):
        table.require("rt", "response")


def test_select_and_levels():
    frame = pd.DataFrame(
        {"participant": ["7", "007", "7", "007"], "Cue": ["none", " Fast", "Fast", "fast"]}
    )
    table = read(frame)
    assert list(table.levels("cue")) == ["none", "Fast", "Fast", "Fast"]
    assert list(table.levels("participant")) == ["7", "007", "7", "007"]
    chosen = table.select(["007"])
    assert list(chosen.frame.index) == list(chosen.original.index) == [1, 3]
    assert "1 participant: '007'" in repr(chosen)
    with pytest.raises(DataError, match="no participant '07'"):
        table.select(["07"])
    with pytest.raises(DataError, match="no column 'block'"):
        table.levels("block")


def test_milliseconds_are_converted_only_on_request():
    frame = pd.DataFrame({"rt": [500, 750, 20]})
    with pytest.raises(DataError, match='rt_unit="ms"'):
        read(frame)
    assert list(read(frame, rt_unit="ms").frame["rt"]) == [0.5, 0.75, 0.02]
    assert list(read(frame, rt_unit="s").frame["rt"]) == [500, 750, 20]


def test_seconds_survive_wild_times_but_not_conversion():
    frame = pd.DataFrame({"rt": [0.5, 165, 0.02, 0.7, 0.6]})
    assert list(read(frame).frame["rt"]) == list(frame["rt"])
    with pytest.raises(DataError, match="looks like seconds"):
        read(frame, rt_unit="ms")


@pytest.mark.parametrize(
    ("last", "message"), [("b", "participant b .* milliseconds"), ("a", "were mixed")]
)
def test_a_few_trials_in_milliseconds_are_found(last, message):
    frame = pd.DataFrame({"participant": ["a"] * 40 + [last] * 5, "rt": [0.5] * 40 + [500] * 5})
    with pytest.raises(DataError, match=f"index 40.*{message}"):
        read(frame)


@settings(max_examples=30)
@given(
    strengths=st.lists(st.floats(-50, 50), min_size=1, max_size=20),
    marks=st.sampled_from([",.", ";,", "\t.", "\t,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_numbers_come_back_exactly(tmp_path_factory, strengths, marks, encoding):
    path = tmp_path_factory.mktemp("numbers") / "study.csv"
    frame = pd.DataFrame({"stimulus": strengths, "rt": 0.5})
    frame.to_csv(path, sep=marks[0], decimal=marks[1], encoding=encoding)
    np.testing.assert_array_equal(read(path).frame["stimulus"], strengths)
    np.testing.assert_array_equal(read(frame).frame["stimulus"], strengths)
