"""Fill a folder completely or not at all, never one that is in use, and whenever we are killed."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from abcfit.core.errors import UsageError

LOCK, LEASE, UNFINISHED = ".abcfit-lock", ".abcfit-lease", ".abcfit-unfinished"
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_LEASE_SECONDS = 30.0


class Claim:
    """A folder that only we may write to. Files in `work` last as long as `started` exists."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.work = folder, folder / UNFINISHED
        self.started = self.work / "started.json"
        self._staging, self._moving = self.work / "saving", self.work / "moving.json"

    def keep(self, path: Path, content: bytes) -> None:
        """Write a file in `work`, whole or not at all."""
        with explaining_write_errors(self.folder):
            _write(self.work, {"partial": content})
            (self.work / "partial").replace(path)

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Write files, named by relative path. The last one's arrival completes the folder."""
        entries = list(dict.fromkeys(Path(name).parts[0] for name in files))
        with explaining_write_errors(self.folder):
            _write(self._staging, files)
            if taken := [entry for entry in entries if os.path.lexists(self.folder / entry)]:
                raise UsageError(f"{self.folder / taken[0]} is in the result's way. Move it.")
            self.keep(self._moving, json.dumps(entries).encode())
            for entry in entries:
                (self._staging / entry).rename(self.folder / entry)

    def settle(self) -> None:
        """Undo a save that was cut short, and remove the working files that nobody needs."""
        if self._moving.exists():
            entries = json.loads(self._moving.read_bytes())
            if (self.folder / entries[-1]).exists():
                self.started.unlink(missing_ok=True)
            else:
                for path in [path for path in self.folder.iterdir() if path.name in entries]:
                    _remove(path)
            self._moving.unlink()
        _remove(self._staging if self.started.exists() else self.work)


@contextmanager
def claimed(folder: Path, resuming: bool = False) -> Iterator[Claim]:
    """A new or empty folder or, if `resuming`, one that holds an unfinished run."""
    claim, undo = Claim(folder), ExitStack()
    try:
        with explaining_write_errors(folder):
            if not (claim.work.exists() or (folder / LOCK).exists()):
                _require_empty(folder)
            for path in reversed((folder, *folder.parents)):
                if not path.exists():
                    undo.callback(_remove_if_empty, path)
            folder.mkdir(parents=True, exist_ok=True)
            undo.enter_context(_locked(folder))
            claim.settle()
            undo.callback(claim.settle)
            if not claim.started.exists():
                _require_empty(folder)
            elif not resuming:
                raise UsageError(
                    f"{folder} holds an unfinished run. Finish it, or name a new or empty folder."
                )
        yield claim
    finally:
        with explaining_write_errors(folder):
            undo.close()


def check_available(folder: Path, resuming: bool = False) -> None:
    """Refuse now a folder that would be refused later."""
    with claimed(folder, resuming):
        pass


def check_new_file(path: Path) -> None:
    """Try a real write, since permissions say nothing of a read-only disk."""
    if os.path.lexists(path):
        raise _exists(path)
    with explaining_write_errors(path):
        tempfile.TemporaryFile(dir=next(filter(os.path.lexists, path.parents))).close()


def write_new_file(path: Path, content: bytes) -> None:
    with explaining_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise _exists(path) from None
        try:
            path.write_bytes(content)
        except BaseException:
            path.unlink()
            raise


def replace_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace files in an existing folder, leaving none of them half written."""
    with explaining_write_errors(folder), tempfile.TemporaryDirectory(dir=folder) as staging:
        _write(Path(staging), files)
        for name in files:
            (folder / name).parent.mkdir(exist_ok=True)
            Path(staging, name).replace(folder / name)


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if full else "Choose another location"
        raise UsageError(f"Cannot write to {path}: {error.strerror}. {remedy}.") from error


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import Timeout  # too slow to import for `abcfit --help`

    try:
        lock = _acquired(folder / LOCK)
    except Timeout:
        raise UsageError(
            f"Another run is using {folder}. Let it finish, or name a new or empty folder."
        ) from None
    try:
        yield
    finally:
        # Deleted while held, so that it cannot be a rival's. Windows deletes it on release.
        with suppress(PermissionError):
            (folder / LOCK).unlink(missing_ok=True)
        lock.release()


def _acquired(path: Path) -> Any:
    """A lock that ends with its process, even one that is killed on another machine."""
    from filelock import BaseFileLock, FileLock, SoftFileLease

    lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
        # As on some clusters' file systems. Only a wait shows that nobody renews the lease.
        lock = SoftFileLease(path.with_name(LEASE), lease_duration=_LEASE_SECONDS)
        lock.acquire(timeout=_LEASE_SECONDS + 3)
    return lock


def _require_empty(folder: Path) -> None:
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Name a new or empty folder for the result.")
    entries = {path.name for path in folder.iterdir()} - {LOCK, LEASE} if folder.exists() else set()
    if entries:
        raise UsageError(
            f"{folder} is not empty (it holds {min(entries)}), and results are never overwritten. "
            "Name a new or empty folder."
        )


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave a renamed file empty


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _exists(path: Path) -> UsageError:
    return UsageError(f"{path} exists, and files are never overwritten. Name a new file.")
