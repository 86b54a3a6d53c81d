import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pooch
import pytest

from abcfit.datasets import DataError, code_choices, code_forecasts, read
from abcfit.datasets.public import downloads
from abcfit.datasets.public.sources import PUBLIC_DATA, public_data_named


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """An empty cache, no local data, and a host that is a closed port on loopback."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ABCFIT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.fixture
def local(shared_data, offline, monkeypatch):
    monkeypatch.setenv("ABCFIT_DATA", str(shared_data))


@pytest.fixture
def served(shared_data, offline, monkeypatch):
    """The original files by name, which a server on loopback gives out."""
    files = {path.name: path.read_bytes() for path in (shared_data / "originals").rglob("*.*")}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = files.get(self.path.rpartition("/")[2])
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        yield files
        server.shutdown()


@pytest.mark.parametrize("data", PUBLIC_DATA, ids=lambda data: data.name)
def test_a_download_gives_the_same_table_as_the_csv(data, served, shared_data, monkeypatch):
    downloaded = read(data.name)
    served.clear()
    monkeypatch.setenv("ABCFIT_DATA", str(shared_data))
    ready_made = read([data.stem])
    pd.testing.assert_frame_equal(downloaded.frame, ready_made.frame, check_exact=True)
    assert list(downloaded.original) == list(ready_made.original)
    assert downloaded.digest == ready_made.digest
    assert data.credit in downloaded.information[0]


def test_a_download_is_cached_and_a_damaged_cache_mended(served, tmp_path):
    read("rr98")
    (tmp_path / "cache/rr98.rda").write_text("damaged")
    read("rr98")
    served.clear()
    assert len(read("rr98").frame) == 24358


def test_a_wrong_checksum_is_refused_and_not_kept(served, tmp_path):
    served["rr98.rda"] += b"changed"
    with pytest.raises(DataError, match="wrong checksum"):
        read("rr98")
    assert not list((tmp_path / "cache").iterdir())


def test_no_network_says_what_to_get_and_where_to_put_it():
    with pytest.raises(DataError, match="ABCFIT_DATA") as caught:
        read("khaw2017")
    for name in ("obs", "probs", "phats", "rtimes"):
        assert f"khaw2017/{name}.txt from http" in str(caught.value)
        assert f"/data/Khaw_2017_Data/{name}.txt" in str(caught.value)


def test_local_originals_are_used_and_checked(shared_data, monkeypatch, tmp_path):
    monkeypatch.setenv("ABCFIT_DATA", str(tmp_path))
    shutil.copyfile(shared_data / "originals/rr98.rda", "rr98.rda")
    assert code_choices(read("rr98"), boundary=16).labels == ("dark", "light")
    (tmp_path / "rr98.rda").write_text("damaged")
    with pytest.raises(DataError, match="checksum differs"):
        read("rr98")
    (tmp_path / "rr98.csv.gz").write_text("damaged")
    with pytest.raises(DataError, match="Replace or remove"):
        read("rr98")


def test_the_ring_data_need_no_options(local, shared_data):
    table = read("khaw2017")
    coding, published = code_forecasts(table), pd.read_csv(shared_data / "khaw2017.csv.gz")
    assert set(table.roles) == {"participant", "session", "rt", "outcome", "estimate"}
    assert (len(table.participants), coding.notes, coding.problems) == (11, (), {})
    assert (coding.frame.to_numpy() == published[["obs", "phats"]].to_numpy()).all()


def test_the_weather_queries_are_read_from_the_column_that_states_their_logic(local):
    assert read("zhu2020_e1").roles["query"] == "querydetail"


def test_the_callers_mappings_override_the_defaults(local):
    assert read("zhu2020").frame["estimate"][0] == 0.6
    table = read("zhu2020", estimate="trial", participant="")
    assert (table.frame["estimate"][0], table.participants) == (1, ("zhu2020",))


def test_a_file_of_the_same_name_wins(tmp_path):
    (tmp_path / "rr98").write_text("outcome\n1\n0\n")
    assert len(read("rr98").frame) == 2


def test_a_result_of_the_same_name_does_not(tmp_path):
    (tmp_path / "rr98").mkdir()
    (tmp_path / "rr98" / "run.json").write_text("{}")
    assert public_data_named(["rr98"]).name == "rr98"


def test_a_name_cannot_be_joined_with_other_data():
    with pytest.raises(DataError, match="Name it alone"):
        read(["rr98", "mine.csv"])


def test_the_loaders_are_imported_only_when_needed():
    code = "import sys, abcfit.datasets; assert not {'pooch', 'rdata'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
