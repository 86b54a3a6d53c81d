from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from abcfit.core.errors import UsageError
from abcfit.results.folder import UNFINISHED, check_available, claimed

FILES = {"a.csv": b"a", "figures/b.svg": b"b", "run.json": b"c"}


def write_new(folder, files):
    with claimed(folder) as claim:
        claim.publish(files)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("name", [".", "new", "new/and/deep"])
def test_a_new_or_empty_folder_is_filled(tmp_path, name):
    check_available(tmp_path / name)
    assert not any(tmp_path.iterdir())
    write_new(tmp_path / name, FILES)
    assert contents(tmp_path / name) == FILES
    assert not (tmp_path / name / UNFINISHED).exists()


@pytest.mark.parametrize("attempt", [check_available, lambda folder: write_new(folder, FILES)])
@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "not empty"), ("notes.txt", "is a file"), ("notes.txt/fit", "Cannot write")],
)
def test_a_place_in_use_is_refused_and_untouched(tmp_path, attempt, name, message):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    with pytest.raises(UsageError, match=message):
        attempt(tmp_path / name)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_a_folder_that_is_claimed_is_left_alone(tmp_path):
    with claimed(tmp_path) as claim:
        with pytest.raises(UsageError, match="Another run"):
            write_new(tmp_path, {"theirs": b""})
        claim.publish(FILES)
    assert contents(tmp_path) == FILES


@pytest.mark.parametrize("name", [".", "new/deep"])
@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), UsageError)],
)
def test_an_interrupted_save_leaves_nothing(tmp_path, monkeypatch, name, error, raised):
    rename = Path.rename

    def fail_on_the_last_file(path, target):
        if path.name == "run.json":
            raise error
        rename(path, target)

    monkeypatch.setattr(Path, "rename", fail_on_the_last_file)
    with pytest.raises(raised):
        write_new(tmp_path / name, FILES)
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_appears_meanwhile_is_spared(tmp_path):
    with pytest.raises(UsageError, match="in the result's way"), claimed(tmp_path) as claim:
        (tmp_path / "a.csv").write_bytes(b"mine")
        claim.publish(FILES)
    assert contents(tmp_path) == {"a.csv": b"mine"}


def test_of_racing_runs_exactly_one_is_saved(tmp_path):
    start = Barrier(4)

    def save(folder, runner):
        files = dict.fromkeys([*FILES, f"{runner}.csv"], str(runner).encode())
        start.wait()
        try:
            write_new(folder, files)
        except UsageError:
            return None
        return files

    with ThreadPoolExecutor(4) as pool:
        for race in range(30):
            folder = tmp_path / str(race)
            saved = list(filter(None, pool.map(save, [folder] * 4, range(4))))
            assert saved == [contents(folder)]
