"""Where the runtime keeps what it has learnt about this machine. Bundles themselves may be read-only."""

import hashlib
import os
from pathlib import Path

import msgspec
import platformdirs


def cache_path(kind: str, *key: object) -> Path:
    root = os.environ.get("SNF_CACHE_DIR") or platformdirs.user_cache_dir("snf-deploy")
    return Path(root, kind, hashlib.sha256(msgspec.json.encode(key)).hexdigest())
