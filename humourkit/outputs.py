"""Writing files without losing any: no input is replaced, and no file is left half written."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from humourkit.errors import DISK_FULL, InputError, causes_of

_LOCK, _PIECES = ".lock", ".pieces"
# In characters, of up to four bytes each. A scratch file's name must still fit in 255.
_LONGEST_NAME = 58


class MadeFromInputs(type(Path())):  # type: ignore[misc]
    """An input that was made from other files, and can tell them wherever they now lie."""

    def was_made_from(self, path: Path) -> bool:
        """Return whether the file at `path` is one of those that this input was made from."""
        raise NotImplementedError


def check_destination(path: Path, *, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Raise InputError if `path` is one of `inputs` or a run's database, or exists without `overwrite`."""
    # A path through a folder that has yet to be made, such as new/../jokes.csv, can still end at a file.
    target = path if path.exists() else Path(os.path.realpath(path))
    if not target.exists():
        return
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if target.is_file() and _is_database(target):
        raise InputError(f"{path} is a database, and a run's is never overwritten. Choose another name.")
    if any(_stands_for(source, target) for source in inputs):
        raise InputError(f"{path} is an input, and inputs are never overwritten. Choose another name.")
    if not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite.")


def _is_database(path: Path) -> bool:
    with suppress(PermissionError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _stands_for(source: Path, path: Path) -> bool:
    with suppress(OSError):
        if path.samefile(source):
            return True
    return isinstance(source, MadeFromInputs) and path.is_file() and source.was_made_from(path)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it has been written in full.

    A link is written through, and a file that is replaced keeps its permissions.
    """
    with _full_disk_named(path):
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            yield path
            return
        target, name = Path(os.path.realpath(path)), path.name[-_LONGEST_NAME:]
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(target.parent, name)
        scratch = target.with_name(f".{os.getpid()}.{name}")
        try:
            with _claimed(scratch):
                scratch.touch(0o600 if target.exists() else 0o666, exist_ok=False)
                yield scratch
                with scratch.open("rb+") as written:
                    os.fsync(written)
                if target.exists():
                    _copy_permissions(target, scratch)
                scratch.replace(target)
        except OSError as error:
            if str(error.filename).startswith(str(scratch)):
                raise OSError(error.errno, error.strerror, str(path)) from error
            raise


@contextmanager
def whole_folder(out: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `out` only once it is complete."""
    (out := out.resolve()).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as scratch:
        (new := Path(scratch) / "new").mkdir()
        yield new
        if out.exists():
            shutil.move(out, Path(scratch) / "old")
        shutil.move(new, out)


def pieces_folder(scratch: Path) -> Path | None:
    """Make a folder for a writer's temporary files, which goes when `scratch` goes. None for a device."""
    if not scratch.is_file():
        return None
    folder = Path(f"{scratch}{_PIECES}")
    folder.mkdir(0o700)
    return folder


@contextmanager
def _full_disk_named(path: Path) -> Iterator[None]:
    """Writers wrap that error in types of their own, and leave out the file."""
    try:
        yield
    except Exception as error:
        full = [each for each in causes_of(error) if isinstance(each, OSError) and each.errno in DISK_FULL]
        if not full or full[0].filename:
            raise
        raise OSError(full[0].errno, os.strerror(full[0].errno or 0), str(path)) from error


def _copy_permissions(old: Path, new: Path) -> None:
    was = old.stat()
    same_group = True
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, was.st_gid)
            os.chown(new, was.st_uid, -1)
        same_group = new.stat().st_gid == was.st_gid
    with suppress(OSError):  # Some file systems have no permissions to set.
        shutil.copystat(old, new)  # Unlike chmod, this carries access lists too.
        os.utime(new)
        if not same_group:
            new.chmod(was.st_mode & ~0o070)


@contextmanager
def _claimed(scratch: Path) -> Iterator[None]:
    """Hold a lock that the system drops however this process ends, and remove the scratch files after."""
    import filelock

    lock = Path(f"{scratch}{_LOCK}")
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(lock, blocking=False, mode=0o600))
        except filelock.Timeout:
            raise InputError(f"{scratch} is being written. Wait, and run it again.") from None
        except NotImplementedError:  # A file system without locks.
            _remove(lock)
        try:
            yield
        finally:
            _remove(scratch)
            shutil.rmtree(f"{scratch}{_PIECES}", ignore_errors=True)
            stack.close()
            _remove(lock)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _clear_abandoned(folder: Path, name: str) -> None:
    """Remove what killed processes left while they wrote this file."""
    ours = re.compile(rf"\.(\d{{1,10}})\.{re.escape(name)}(?:{re.escape(_LOCK)})?")
    with suppress(PermissionError):  # A folder may be writable and yet not readable.
        for pid in {found[1] for entry in folder.iterdir() if (found := ours.fullmatch(entry.name))}:
            scratch = folder / f".{pid}.{name}"
            # A lock tells more than a process id, which may be reused or belong to another machine.
            if Path(f"{scratch}{_LOCK}").exists() or not _is_running(int(pid)):
                with suppress(InputError, OSError), _claimed(scratch):
                    pass


def _is_running(pid: int) -> bool:
    # On Windows any signal would end the process, and a file that is open cannot be removed anyway.
    if sys.platform == "win32" or pid == os.getpid():
        return False
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True
