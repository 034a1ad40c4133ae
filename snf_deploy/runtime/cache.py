"""What the runtime has learnt about this machine, kept outside the bundle. A cache that cannot be written only
costs time."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from snf_deploy.errors import CheckFailedError, UnavailableError
from snf_deploy.runtime.bundle import check_file, file_identity, hash_file

T = TypeVar("T")

_UNUSED_SECONDS = 30 * 24 * 3600
_LOCK = ".lock"


def _root() -> Path:
    return Path(os.environ.get("SNF_CACHE_DIR") or platformdirs.user_cache_dir("snf-deploy"))


def _path(kind: str, key: object) -> Path:
    return _root() / kind / hashlib.sha256(msgspec.json.encode(key)).hexdigest()


def check_writable() -> Path:
    nearest = next(path for path in (_root(), *_root().absolute().parents) if os.access(path, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UnavailableError(f"{_root()} cannot be written, so loading is slow. Set SNF_CACHE_DIR to another folder.")
    return _root()


def check_once(kind: str, key: object, check: Callable[[], object], again: bool = False) -> None:
    """Run `check`, which raises if it fails, unless it has passed before with this key."""
    marker = _path(kind, key)
    if again or not os.access(marker, os.F_OK):
        with suppress(OSError):
            marker.unlink()
        check()
        with suppress(OSError):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


class CachedEngine:
    """A compiled engine. Its file is named after its hash, so that a damaged one is never loaded."""

    def __init__(self, *key: object) -> None:
        self._folder = _path("engines", key)
        self.digest: str | None = None  # Of the one that was last loaded or stored.

    def load_or_build(self, load: Callable[[bytes], T | None], build: Callable[[], T]) -> T:
        """`build` may call `store`. One process builds at a time, and the others then load its result."""
        if (engine := self.load(load)) is not None:
            return engine
        from filelock import FileLock  # Its import would slow every start.

        with ExitStack() as held:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(self._folder / _LOCK))
            return build() if (engine := self.load(load)) is None else engine

    def load(self, load: Callable[[bytes], T | None]) -> T | None:
        try:
            file = next(self._folder.glob("[!.]*"))
            check_once("intact", (file.name, file_identity(file)), lambda: check_file(file, file.name))
            content = file.read_bytes()
        except (OSError, StopIteration, CheckFailedError):
            return None
        with suppress(OSError):
            os.utime(self._folder)
        if (engine := load(content)) is not None:
            self.digest = file.name
        return engine

    def store(self, write: Callable[[Path], object]) -> None:
        """Keep the file that `write` makes, in place of any other. Raises OSError if it cannot."""
        self.forget()
        with suppress(OSError):
            for folder in self._folder.parent.iterdir():
                if folder != self._folder and folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(folder)
        partial = self._folder / f".{os.urandom(8).hex()}"
        try:
            write(partial)
            self.digest = partial.replace(self._folder / hash_file(partial)).name
        finally:
            partial.unlink(missing_ok=True)

    def forget(self) -> None:
        """Also removes what a killed build has left."""
        with suppress(OSError):
            for file in set(self._folder.iterdir()) - {self._folder / _LOCK}:
                file.unlink()
