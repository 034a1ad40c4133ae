"""A bundle on disk: a folder with a manifest, engine files and self-test images."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.runtime.manifest import FORMAT, FORMAT_VERSION, Manifest

MANIFEST = "manifest.json"
_SEAL = "seal"


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest
    checked: object = None  # Its identity when its files were found to match their hashes.

    def file(self, name: str) -> Path:
        """Only a file that the manifest lists has had its hash checked."""
        if name not in self.manifest.files:
            raise InputError(f"{self.path} is damaged (its manifest lists no {name}). Copy or export it again.")
        return self.path / name

    def identity(self) -> object:
        return [file_identity(self.path / name) for name in self.manifest.files]

    def is_intact(self) -> bool:
        """Whether it has been checked, and not touched since."""
        return self.checked is not None and self.checked == self.identity()

    def check_files(self) -> None:
        for name, expected in self.manifest.files.items():
            check_file(self.path / name, expected)

    def write_manifest(self) -> None:
        content = msgspec.to_builtins(self.manifest)
        content[_SEAL] = _seal(content)
        (self.path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")

    def describe(self) -> dict[str, Any]:
        facts = {"kind": "bundle", **msgspec.to_builtins(self.manifest)}
        del facts["format"], facts["tasks"]
        facts["labels"] = self.manifest.tasks[0].labels
        facts["files"] = {name: (self.path / name).stat().st_size for name in self.manifest.files}
        return facts


def hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def check_file(path: Path, expected: str) -> None:
    if (found := hash_file(path)) != expected:
        raise CheckFailedError(
            f"{path} has changed since export (sha256 {expected[:8]}…, found {found[:8]}…). "
            "Copy or export the bundle again."
        )


def file_identity(path: Path) -> tuple[int, ...] | None:
    """Differs after any write to the file, since a program cannot set its ctime back."""
    try:
        s = path.stat()
    except OSError:
        return None
    return s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns


def _seal(content: dict[str, Any]) -> str:
    """A hash of the fields that decide what an answer means, and that the self-test cannot see changing.

    It covers no floats, so that any JSON library gives the same bytes.
    """
    meaning = {key: content[key] for key in ("target", "precision", "max_batch", "preprocessing", "files")}
    meaning["labels"] = [task["labels"] for task in content["tasks"]]
    return hashlib.sha256(msgspec.json.encode(meaning, order="sorted")).hexdigest()


def _read_manifest(path: Path) -> Manifest:
    file = path / MANIFEST
    if not file.is_file():
        found = "does not exist" if not path.exists() else f"is not a bundle: it has no {MANIFEST}"
        raise InputError(f"{path} {found}. Pass the folder that `snf export` wrote.")
    try:
        content = msgspec.json.decode(file.read_bytes().decode("utf-8-sig"))
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f"{path} is not a bundle of snf-deploy. Pass the folder that `snf export` wrote.")
        if content.get("format_version") != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {content.get('format_version')}, and this snf-deploy reads "
                f"version {FORMAT_VERSION}. Upgrade snf-deploy."
            )
        manifest = msgspec.convert(content, Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{file} is damaged ({error}). Copy or export the bundle again.") from error
    if content.get(_SEAL) != _seal(content) or any(task.self_test.is_too_loose() for task in manifest.tasks):
        raise CheckFailedError(f"{file} has been edited since export. Copy or export the bundle again.")
    return manifest


def open_bundle(path: str | os.PathLike[str]) -> Bundle:
    bundle = Bundle(Path(path), _read_manifest(Path(path)))
    for name in bundle.manifest.files:
        if not (bundle.path / name).is_file():
            raise InputError(f"{bundle.path / name} is missing. Copy or export the bundle again.")
    return bundle


def check_replaceable(path: Path) -> None:
    """Raise unless `path` is a bundle that holds nothing else."""
    ours = {MANIFEST, *_read_manifest(path).files}
    if foreign := sorted(entry.name for entry in path.iterdir() if entry.name not in ours):
        raise InputError(f"It holds {', '.join(foreign)}, which snf-deploy did not write.")
