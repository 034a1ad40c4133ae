"""A bundle on disk: a folder with a manifest, engine files and self-test images."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from snf_deploy.errors import CheckFailedError, InputError, listed
from snf_deploy.runtime.manifest import FORMAT, FORMAT_VERSIONS, SHARED, Manifest, Task
from snf_deploy.staging import stage_of

MANIFEST = "manifest.json"
TASK_FILES = f"task-{'[0-9a-f]' * 32}.bin"
_SEAL = "seal"


def task_file(task: Task) -> str:
    return f"task-{task.weights!s:.32}.bin"


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest
    checked: object = None  # Its identity when its files were found to match their hashes.
    unwritten: Mapping[str, bytes] = field(default_factory=dict)  # The weights of tasks that have no file yet.

    @cached_property
    def _tasks(self) -> dict[str | None, Task]:
        return {task.name: task for task in self.manifest.tasks}

    def task(self, name: str | None) -> Task:
        """With no name, the only one."""
        if name is None and len(self._tasks) == 1:
            return self.manifest.tasks[0]
        if name not in self._tasks:
            problem = "several tasks, and none was chosen" if name is None else f"no task named {name}"
            raise InputError(f"{self.path} has {problem}. Choose with --task or task= among {listed([*self._tasks])}.")
        return self._tasks[name]

    def task_weights(self, task: Task) -> bytes:
        file = self.path / task_file(task)
        try:
            content = self.unwritten.get(task.name) or file.read_bytes()
        except FileNotFoundError:
            raise InputError(
                f"{file}, of the task {task.name}, is missing. Copy the bundle or load it again."
            ) from None
        if hashlib.sha256(content).hexdigest() != task.weights:
            raise CheckFailedError(f"{file}, of the task {task.name}, has changed since export. Add the task again.")
        return content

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

    def write_manifest(self, file: Path | None = None) -> None:
        content = msgspec.to_builtins(self.manifest)
        content[_SEAL] = _seal(content)
        (file or self.path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")

    def describe(self) -> dict[str, Any]:
        facts = {"kind": "bundle", **msgspec.to_builtins(self.manifest)}
        tasks, names = facts.pop("tasks"), list(self.manifest.files)
        del facts["format"]
        if self.manifest.sharing is None:
            facts.pop("sharing", None)
            facts["labels"] = tasks[0]["labels"]
        else:
            facts["tasks"] = {
                t["name"]: {k: t.get(k) for k in ("labels", "flow_layers", "verification")} for t in tasks
            }
            names += map(task_file, self.manifest.tasks)
        facts["files"] = {name: (self.path / name).stat().st_size for name in names}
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
    if content["format_version"] == SHARED:
        meaning["sharing"] = content["sharing"]
        meaning["tasks"] = [[task["name"], task["weights"]] for task in content["tasks"]]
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
        if content.get("format_version") not in FORMAT_VERSIONS:
            raise InputError(
                f"{path} has format version {content.get('format_version')}, and this snf-deploy reads "
                f"versions up to {FORMAT_VERSIONS[-1]}. Upgrade snf-deploy."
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
    ours = {MANIFEST, stage_of(path / MANIFEST).name, *_read_manifest(path).files}
    ours |= {file.name for file in path.glob(TASK_FILES)}
    if foreign := sorted(entry.name for entry in path.iterdir() if entry.name not in ours):
        raise InputError(f"It holds {', '.join(foreign)}, which snf-deploy did not write.")
