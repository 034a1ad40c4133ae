"""What the runtime has learnt about this machine, kept outside the bundle. A cache that cannot be written only
costs time."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from snf_deploy.errors import CheckFailedError
from snf_deploy.runtime.bundle import check_file, file_identity, hash_file

_UNUSED_SECONDS = 30 * 24 * 3600


def _path(kind: str, key: object) -> Path:
    root = os.environ.get("SNF_CACHE_DIR") or platformdirs.user_cache_dir("snf-deploy")
    return Path(root, kind, hashlib.sha256(msgspec.json.encode(key)).hexdigest())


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

    def read(self) -> bytes | None:
        try:
            file = next(file for file in self._folder.iterdir() if not file.name.startswith("."))
            check_once("intact", (file.name, file_identity(file)), lambda: check_file(file, file.name))
            with suppress(OSError):
                os.utime(self._folder)
            return file.read_bytes()
        except (OSError, StopIteration, CheckFailedError):
            return None

    def store(self, write: Callable[[Path], object]) -> None:
        """Keep the file that `write` makes, in place of any other. Raises OSError if it cannot."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=self._folder) as scratch:
            write(file := Path(scratch, "engine"))
            kept = file.replace(self._folder / hash_file(file))
        with suppress(OSError):
            for other in set(self._folder.glob("[!.]*")) - {kept}:
                other.unlink()
            for folder in self._folder.parent.iterdir():
                if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    shutil.rmtree(folder)
