"""Finished work on disk, so that a search that was interrupted carries on where it stopped."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import torch
from filelock import FileLock, Timeout

from snf_deploy.errors import InputError
from snf_deploy.model.checkpoint import write_tensors
from snf_deploy.staging import flush, remove

T = TypeVar("T")

_LOCK = "snf-optimize.lock"


class Journal:
    def __init__(self, folder: Path, *context: object) -> None:
        """An entry is found again only under the same `context`: all that it depends on beside its own key."""
        self._folder, self._context = folder, context

    def within(self, *context: object) -> "Journal":
        return Journal(self._folder, *self._context, *context)

    def path(self, kind: str, *key: object) -> Path:
        digest = hashlib.sha256(msgspec.json.encode((self._context, key))).hexdigest()
        return self._folder / f"{kind}-{digest[:24]}"

    def remember(self, kind: str, key: object, compute: Callable[[], T]) -> T:
        """`compute` returns tensors and built-in types."""
        file = self.path(kind, key)
        if file.exists():
            found: Any = torch.load(file, map_location="cpu", weights_only=True)
            return found
        value, partial = compute(), file.with_suffix(".partial")
        write_tensors(value, partial)
        flush(partial)
        partial.replace(file)
        return value


@contextmanager
def work_folder(folder: Path, keep: bool) -> Iterator[Path]:
    """Unless it is to be kept, the folder goes when the search succeeds, or fails before it has finished anything."""
    if not folder.parent.is_dir():
        raise InputError(f"Cannot write {folder}: the folder {folder.parent} does not exist. Create it first.")
    if folder.exists() and (not folder.is_dir() or (any(folder.iterdir()) and not (folder / _LOCK).is_dir())):
        raise InputError(f"{folder} was not made by `snf optimize`. Pass a new folder with --work.")
    (folder / _LOCK).mkdir(parents=True, exist_ok=True)
    lock, finished = FileLock(folder / _LOCK / "lock", timeout=0), False
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another search is using {folder}. Wait for it, or choose another --work.") from None
    try:
        yield folder
        finished = True
    finally:
        lock.release()
        if not keep and (finished or len(list(folder.iterdir())) == 1):
            # The lock's folder goes last, so that what a kill leaves is still known for ours. Records go before the
            # engines that they name.
            for entry in sorted(set(folder.iterdir()) - {folder / _LOCK}, key=Path.is_dir):
                remove(entry)
            shutil.rmtree(folder, ignore_errors=True)
