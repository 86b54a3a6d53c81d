"""The same study in every format, and the limits on size."""

import bz2
import datetime
import gzip
import json
import lzma
import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlwt
from odf import opendocument
from odf import table as odf_table
from odf import text as odf_text
from scipy.io import savemat

from abcfit.datasets import DataError, code_choices, code_forecasts, read
from abcfit.datasets.io.limits import LIMITS

SAVED_BY_R = Path(__file__).parent / "saved_by_r"
CHOICES = pd.DataFrame(
    {
        "participant": ["007", "007", "7", "7"],
        "condition": ["müde", "wach", "müde", "wach"],
        "stimulus": ["left", "right", "right", "left"],
        "response": ["left", "right", None, "left"],
        "rt": [0.5, 1.25, None, 0.75],
        "confidence": [1, 4, None, 2],
    }
)
FORECASTS = pd.DataFrame(
    {
        "participant": ["a", "a", "b", "b"],
        "session": [1, 2, 1, 1],
        "outcome": [0, 1, 1, 0],
        "estimate": [0.25, None, 0.5, 0.75],
    }
)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


def for_r(frame):
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def with_title(frame, path):
    frame.to_csv(path, sep=";", decimal=",", index=False, na_rep="NA")
    path.write_text("Study 1\n\n" + path.read_text("utf-8") + ";;;\n", "cp1252", newline="\r\n")


def old_excel(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("trials")
    for row, cells in enumerate([frame.columns, *frame.astype(object).fillna("").to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def for_matlab(frame):
    """Column vectors of numbers, and cell arrays of texts."""
    return {
        name: (column if column.dtype.kind in "if" else column.fillna("")).to_numpy()[:, None]
        for name, column in frame.items()
    }


def struct_array(frame, path):
    cells = frame.astype(object).map(lambda cell: np.empty((0, 0)) if pd.isna(cell) else cell)
    savemat(path, {"results": {"trials": cells.to_records(index=False), "version": "2"}})


def jspsych(frame, path):
    trials = [
        {key: cell for key, cell in row.items() if pd.notna(cell)}
        for row in frame.to_dict("records")
    ]
    trials[0]["mouse"] = [{"x": 1, "y": 2}]
    path.write_text(json.dumps(trials))


WRITERS = {
    "spaces.txt": lambda frame, path: frame.to_csv(path, sep=" ", index=False, na_rep="NA"),
    "vectors.mat": lambda frame, path: savemat(path, {**for_matlab(frame), "keys": [70, 74]}),
    "struct.mat": lambda frame, path: savemat(path, {"data": for_matlab(frame), "n": 4}),
    "records.mat": struct_array,
    "jspsych.json": jspsych,
    "jatos.txt": jspsych,
    "lines.jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "wrapped.json": lambda frame, path: frame.to_json(path, orient="table", index=False),
    "columns.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    "title.csv": with_title,
    "unicode.txt": lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16"),
    "quoted.csv.gz": lambda frame, path: frame.to_csv(path, quoting=1, encoding="utf-8-sig"),
    "plain.xlsx": lambda frame, path: frame.to_excel(path),
    "offset.xlsx": lambda frame, path: frame.to_excel(path, startrow=3, startcol=2, na_rep="#N/A"),
    "text.xlsx": lambda frame, path: frame.map(str).to_excel(path),
    "plain.xls": old_excel,
    "offset.ods": lambda frame, path: frame.to_excel(path, engine="odf", startrow=3, startcol=2),
    "plain.parquet": lambda frame, path: frame.to_parquet(path),
    "indexed.parquet": lambda frame, path: for_r(frame).set_index("participant").to_parquet(path),
    "plain.sav": pyreadstat.write_sav,
    "packed.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "factors.rds": lambda frame, path: rdata.write_rds(path, for_r(frame)),
    "objects.RData": lambda frame, path: rdata.write_rda(
        path, {"n": 3, "trials": for_r(frame)}, compression="xz"
    ),
}


def coded(source, **options):
    table = read(source, **options)
    coding = code_choices(table, boundary=None) if "rt" in table.roles else code_forecasts(table)
    cells = table.frame.filter(["participant", "session", "condition"]).join(coding.frame)
    return cells.to_csv()


@pytest.mark.parametrize("frame", [CHOICES, FORECASTS], ids=["choices", "forecasts"])
@pytest.mark.parametrize("name", WRITERS)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, name, frame):
    WRITERS[name](frame, tmp_path / name)
    assert coded(tmp_path / name) == coded(frame)


@pytest.mark.parametrize(
    "name",
    [
        "plain.xlsx",
        "plain.xls",
        "offset.ods",
        "plain.parquet",
        "plain.sav",
        "factors.rds",
        "struct.mat",
        "jspsych.json",
    ],
)
def test_a_damaged_file_gets_a_message(tmp_path, name):
    WRITERS[name](CHOICES, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(DataError, match=f"Cannot read .*{name}"):
        read(path)


def test_the_sheet_of_trials_is_found_or_asked_for(tmp_path):
    people = pd.DataFrame({"participant": ["007", "7"], "age": [20, 30]})
    path = workbook(tmp_path / "a.xlsx", people=people, empty=pd.DataFrame(), trials=CHOICES)
    assert coded(path) == coded(CHOICES)
    assert "passed over 'people'" in read(path).notes[0]

    anonymous = CHOICES.drop(columns="participant")
    path = workbook(tmp_path / "b.xlsx", **{"007": anonymous[:2], "7": anonymous[2:]})
    with pytest.raises(DataError, match=r"any sheet of '007', '7'.*sheet="):
        read(path)
    with pytest.raises(DataError, match="no sheet '8'"):
        read(path, sheet="8")
    assert coded(path, sheet=["007", "7"]) == coded(CHOICES)


def test_several_data_frames_in_an_r_file(tmp_path):
    rdata.write_rda(path := tmp_path / "a.rda", {"one": for_r(CHOICES), "two": for_r(FORECASTS)})
    with pytest.raises(DataError, match="any data frame of 'one', 'two'"):
        read(path)
    assert coded(path, sheet="two") == coded(FORECASTS)
    rdata.write_rda(path, {"n": 3})
    with pytest.raises(DataError, match="holds no data frame"):
        read(path)


@pytest.mark.parametrize(
    ("cell", "message"),
    [(datetime.date(2024, 5, 1), "is a date"), ("#DIV/0!", "'#DIV/0!' is not a plain number")],
)
def test_what_excel_made_of_a_number_is_refused_with_its_place(tmp_path, cell, message):
    frame = CHOICES.assign(rt=[0.5, cell, None, 0.75])
    frame.to_excel(tmp_path / "a.xlsx", startrow=2)
    with pytest.raises(DataError, match=rf"a\.xlsx, row 5, column 'rt': .*{message}"):
        read(tmp_path / "a.xlsx")


def test_spss_labels_name_categories_and_user_missing_values_are_missing(tmp_path):
    frame = CHOICES.assign(
        condition=[1, 2, 1, 2],
        stimulus=[2, 1, 1, 2],
        response=[5, 6, 9, 5],
        rt=[0.5, 1.25, 8, 0.75],
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "a.sav",
        variable_value_labels={
            "condition": {1: "müde", 2: "wach"},
            "stimulus": {1: "right", 2: "left"},
            "response": {5: "left", 6: "right", 9: "too slow"},
            "confidence": {1: "guess", 4: "sure"},
        },
        missing_ranges={"response": [9], "rt": [{"lo": 7, "hi": 9}]},
    )
    assert coded(path) == coded(CHOICES)
    assert "'1 = guess', '4 = sure' are read as numbers" in read(path).notes[0]


def test_spss_labels_do_not_merge_values(tmp_path):
    groups = {"participant": {1: "patient", 2: "patient"}}
    frame = CHOICES.assign(participant=[1, 1, 2, 2])
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=groups)
    assert read(path).participants == ("1", "2")


def test_a_folder_prefers_text_to_other_formats(tmp_path):
    workbook(tmp_path / "a.xlsx", trials=CHOICES)
    assert read(tmp_path).sources == ("a.xlsx",)
    CHOICES.to_csv(tmp_path / "a.csv")
    assert read(tmp_path).sources == ("a.csv",)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_unicode(tmp_path):
    (tmp_path / os.fsdecode(b"m\xfcller.csv")).write_text("rt\n0.5\n")
    assert read(tmp_path).participants == ("m?ller",)


@pytest.mark.parametrize(
    "name", ["title.csv", "plain.xlsx", "plain.parquet", "plain.sav", "struct.mat", "jspsych.json"]
)
@pytest.mark.parametrize("what", LIMITS)
def test_each_limit_holds_in_each_format(tmp_path, monkeypatch, name, what):
    WRITERS[name](CHOICES, tmp_path / name)
    monkeypatch.setitem(LIMITS, what, 1)
    with pytest.raises(DataError, match=f"over 1 {what}"):
        read(tmp_path / name)


@pytest.mark.parametrize(("name", "packer"), [("a.csv.gz", gzip), ("a.rds", bz2), ("a.rda", lzma)])
def test_a_file_is_unpacked_no_further_than_the_limit(tmp_path, monkeypatch, name, packer):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    # Its end is cut off, which only a reader that went on would notice.
    (tmp_path / name).write_bytes(packer.compress(b"0" * 500_000)[:-4])
    with pytest.raises(DataError, match=r"over 10,000 bytes in .*unpacked"):
        read(tmp_path / name)


def test_a_workbook_that_is_small_only_on_disk(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", trials=CHOICES)
    monkeypatch.setitem(LIMITS, "bytes", path.stat().st_size)
    with pytest.raises(DataError, match=r"bytes in a\.xlsx, unpacked"):
        read(path)


@contextmanager
def editing(path):
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


@pytest.mark.parametrize("place", ["CA1048576", "Z1048576", "ZZ200000"])
def test_a_far_cell_is_refused_but_far_formatting_is_not(tmp_path, place):
    with editing(path := workbook(tmp_path / "a.xlsx", trials=CHOICES)) as book:
        book.active[place] = " "
    with pytest.raises(
        DataError, match=rf"a\.xlsx, sheet 'trials': stray cells.* reach row {place.lstrip('ACZ')}"
    ):
        read(path)
    with editing(path) as book:
        book.active[place] = None
        book.active[place].number_format = "0.00"
    assert coded(path) == coded(CHOICES)


def test_a_far_cell_in_an_opendocument_file(tmp_path):
    CHOICES.to_excel(path := tmp_path / "a.ods", engine="odf", index=False)
    book = opendocument.load(path)
    (table,) = book.getElementsByType(odf_table.Table)
    table.addElement(empty := odf_table.TableRow(numberrowsrepeated=1_000_000))
    empty.addElement(odf_table.TableCell(numbercolumnsrepeated=1024))
    book.save(path)
    assert coded(path) == coded(CHOICES)
    table.addElement(last := odf_table.TableRow())
    last.addElement(stray := odf_table.TableCell(valuetype="string"))
    stray.addElement(odf_text.P(text="x"))
    book.save(path)
    with pytest.raises(DataError, match=r"stray cells.* row 1000006 and column 6"):
        read(path)


def test_hidden_rows_are_read_and_named(tmp_path):
    with editing(path := workbook(tmp_path / "a.xlsx", other=FORECASTS, trials=CHOICES)) as book:
        for row in (2, 3, 50):
            book["trials"].row_dimensions[row].hidden = True
    assert coded(path, sheet="trials") == coded(CHOICES)
    assert "2 hidden rows" in read(path, sheet="trials").notes[0]
    assert not read(path, sheet="other").notes


@pytest.mark.parametrize("clean", [CHOICES, CHOICES.add_prefix("my_")])
def test_a_hidden_sheet_is_never_read_unasked(tmp_path, clean):
    with editing(path := workbook(tmp_path / "a.xlsx", clean=clean, old=CHOICES[:2])) as book:
        book["old"].sheet_state = "hidden"
    with pytest.raises(DataError, match=r"hides 'old'.*sheet="):
        read(path)
    assert len(read(path, sheet="clean").frame) == 4


def test_formulas_with_no_stored_value_are_no_missed_trials(tmp_path):
    path = workbook(tmp_path / "a.xlsx", trials=CHOICES.assign(rt=["=1/2", 1.25, None, 0.75]))
    with pytest.raises(DataError, match="formulas in column 'rt' have no stored value"):
        read(path)
    assert "formulas in column 'rt'" in read(path, rt="").notes[0]

    # A spreadsheet program stores each result beside its formula.
    with ZipFile(path) as before, ZipFile(tmp_path / "b.xlsx", "w") as after:
        for name in before.namelist():
            after.writestr(
                name, re.sub(rb"</f><v( ?/|></v)>", b"</f><v>0.5</v>", before.read(name))
            )
    assert coded(tmp_path / "b.xlsx") == coded(CHOICES)


@pytest.mark.parametrize("kind", ["float32", "Float32", "float16"])
def test_single_precision_numbers_are_those_that_were_typed(tmp_path, kind):
    frame = pd.DataFrame({"stimulus": [-0.1, 0.1, 0.3, None], "rt": 0.5}).astype({"stimulus": kind})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for source in (path, frame):
        assert list(read(source, where="stimulus<=0.1").frame["stimulus"]) == [-0.1, 0.1]
    assert frame["stimulus"].dtype == kind


@pytest.mark.parametrize(
    "name", ["scale.rds", "addNA.rds", "aggregate.RData", "fun.RData", "glm.RData", "table.RData"]
)
def test_what_r_saved_beside_the_trials_does_not_matter(name):
    table = read(SAVED_BY_R / name)
    assert len(table.frame) == 40
    assert coded(SAVED_BY_R / name) == coded(SAVED_BY_R / "scale.rds")
    assert (
        set(table.frame["stimulus"]) == set(table.frame["response"].dropna()) == {"left", "right"}
    )
    assert table.frame["rt"].mean() == pytest.approx(0.88897436)  # as R's scale() recorded it


def test_r_classes_that_change_what_a_number_means():
    assert read(SAVED_BY_R / "int64.rds").participants[0] == "5012345678901"
    frame = read(SAVED_BY_R / "haven.rds").frame
    assert set(frame["stimulus"]) == {"left", "right"}
    assert frame["confidence"].isna().any()
    assert frame["confidence"].max() < 9


def test_a_role_without_one_value_a_trial_is_named(tmp_path):
    columns = {**for_matlab(CHOICES), "confidence": [1, 2, 3], "participant": "P1"}
    savemat(path := tmp_path / "a.mat", columns)
    assert "left out 'participant', 'confidence'" in read(path).notes[0]


def test_matlab_files_with_no_named_columns(tmp_path):
    savemat(tmp_path / "matrix.mat", {"data": np.ones((40, 3))})
    (tmp_path / "hdf5.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    for path in tmp_path.iterdir():
        with pytest.raises(DataError, match=r"'-v7'.*writetable"):
            read(path)


def test_the_runs_in_one_json_file_are_not_pooled(tmp_path):
    runs = (CHOICES[start : start + 2].drop(columns="participant") for start in (0, 2))
    (path := tmp_path / "a.txt").write_text(
        "\n".join(run.to_json(orient="records") for run in runs)
    )
    with pytest.raises(DataError, match="any table of '1', '2'"):
        read(path)
    assert list(read(path, sheet=["1", "2"]).frame["participant"]) == ["1", "1", "2", "2"]
