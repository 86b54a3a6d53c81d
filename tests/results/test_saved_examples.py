"""Results that each format's abcfit saved. `save_examples.py` made them, from simulated data."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import abcfit
from abcfit.loading import KINDS
from abcfit.results import PAGE_FILE, RUN_FILE
from abcfit.results.result import FORMAT_VERSION
from abcfit.results.tables import from_csv

SAVED = Path(__file__).parent / "saved"
CURRENT = SAVED / f"format-{FORMAT_VERSION}"
FIRST_FORMATS = {"hierarchical": 2, "planning": 2}
FOLDERS = sorted(SAVED.glob("format-*/*"))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_has_a_result_of_every_kind(version):
    records = SAVED.glob(f"format-{version}/*/{RUN_FILE}")
    kinds = {kind for kind in KINDS if FIRST_FORMATS.get(kind, 1) <= version}
    assert {json.loads(path.read_bytes())["kind"] for path in records} == kinds


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_saved_result_loads_whole_renders_and_saves_again(folder, tmp_path):
    result, saved = abcfit.load(folder), json.loads((folder / RUN_FILE).read_text())
    assert (result.kind, result.run["simulated"]) == (saved["kind"], True)
    for name, schema in saved["tables"].items():
        table = from_csv((folder / f"{name}.csv").read_bytes(), schema)
        pd.testing.assert_frame_equal(getattr(result, name)[table.columns], table)
    assert result.run.keys() >= saved.keys() - {"format_version", "kind", "tables", "digests"}
    for before, after in zip(saved.get("fits", []), result.run.get("fits", []), strict=True):
        assert after.items() >= before.items()
    assert abcfit.load(result.save(tmp_path)) == result
    assert "simulated" in (tmp_path / PAGE_FILE).read_text(encoding="utf-8").lower()
    assert any(tmp_path.glob("figures/*.svg"))
    assert "simulated" in repr(result).lower()


def test_a_format_1_fit_gains_each_participants_trust():
    result = abcfit.load(SAVED / "format-1" / "fit-abc")
    assert set(result.estimates["trust"]) == {result.run["fits"][0]["trust"]}


@pytest.mark.parametrize("name", ["draws.csv", "estimates.csv"])
def test_a_format_1_table_whose_ids_were_changed_is_refused(name, tmp_path):
    folder = shutil.copytree(SAVED / "format-1" / "fit-abc", tmp_path / "copy")
    (folder / name).write_bytes((folder / name).read_bytes().replace(b"\n007,", b"\n7,"))
    with pytest.raises(abcfit.UsageError, match=f"{name}: the id '7' was changed"):
        abcfit.report(folder)
    assert not (folder / PAGE_FILE).exists()
