"""Outputs that appear whole or not at all."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from snf_deploy.errors import InputError, SnfError

PathLike = str | os.PathLike[str]

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def stage_of(final: Path) -> Path:
    return final.with_name(f".{final.name}.partial")


@contextmanager
def staged(
    out: Path,
    overwrite: bool,
    check_ours: Callable[[Path], object],
    then: Callable[[], object] = bool,
    option: str = "--out",
) -> Iterator[Path]:
    """Yield a path at which to write a file or folder, and move it to `out` if the body succeeds.

    Collisions are found on entry. `check_ours` raises if an existing `out` is not ours to replace.
    `then` runs last, whatever happened, while other writers are still kept out. `option` is for messages.
    """
    from filelock import FileLock, Timeout  # Its import would slow every start of the runtime.

    final = out.resolve()
    stage = stage_of(final)
    new, old = stage / "new", stage / "old"

    def check_free() -> None:
        if final.exists():
            if not overwrite:
                raise InputError(f"{out} already exists. Choose another {option}, or pass --overwrite.")
            try:
                check_ours(final)
            except SnfError as error:
                raise InputError(f"{out} was not replaced. Choose another {option}. {error}") from error

    def restore() -> None:
        if old.exists() and not final.exists():
            old.rename(final)

    if not final.parent.is_dir():
        raise InputError(f"Cannot write {out}: the folder {final.parent} does not exist. Create it first.")
    stage.mkdir(exist_ok=True)
    lock = FileLock(stage / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing {out}. Wait for it, or choose another {option}.") from None
    try:
        restore()  # A killed run may have left these two behind.
        remove(old)
        remove(new)
        check_free()
        yield new
        flush(new)
        check_free()
        if not final.is_dir():
            new.replace(final)
        elif not _exchange(new, final):
            final.rename(old)
            new.rename(final)
    finally:
        try:
            restore()
            then()
            shutil.rmtree(stage, ignore_errors=True)
        finally:
            lock.release()


def _exchange(a: Path, b: Path) -> bool:
    """Swap two folders in one step, where the kernel and the file system can."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return rename is not None and rename(_AT_FDCWD, bytes(a), _AT_FDCWD, bytes(b), _RENAME_EXCHANGE) == 0


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("r+b") as stream:
            os.fsync(stream.fileno())
