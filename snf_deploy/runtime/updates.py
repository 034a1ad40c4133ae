"""Adding and removing the tasks of a shared engine, whose own files are never touched.

A task's file is named after its hash and written first. Replacing the manifest then makes the change, in one step.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from snf_deploy.errors import CheckFailedError, InputError, listed
from snf_deploy.runtime.bundle import MANIFEST, TASK_FILES, Bundle, open_bundle, task_file
from snf_deploy.runtime.classifier import Classifier
from snf_deploy.runtime.manifest import Task
from snf_deploy.runtime.trust import ensure_intact
from snf_deploy.staging import PathLike, flush, staged

_SIGNATURE, _VERSION = b"snf-deploy update\n", 1


@dataclass(frozen=True)
class Update:
    """A task that has passed the parity gate on one engine."""

    engine: str
    task: Task
    weights: bytes

    def write(self, file: Path) -> None:
        content = _SIGNATURE + bytes([_VERSION]) + msgspec.msgpack.encode(self)
        file.write_bytes(content + hashlib.sha256(content).digest())

    def alone_in(self, bundle: Bundle) -> Bundle:
        """The bundle as if this were its one task."""
        manifest = replace(bundle.manifest, tasks=(self.task,))
        return replace(bundle, manifest=manifest, unwritten={self.task.name: self.weights})


def read_update(file: Path) -> Update:
    with file.open("rb") as stream:
        if stream.read(len(_SIGNATURE)) != _SIGNATURE:
            raise InputError(f"{file} is not an update. Pass the file that `snf add-task --save-update` wrote.")
        rest = stream.read()
    if hashlib.sha256(_SIGNATURE + rest[:-32]).digest() != rest[-32:]:
        raise CheckFailedError(f"{file} is truncated or damaged. Copy it again.")
    if rest[0] != _VERSION:
        raise InputError(f"{file} has format version {rest[0]}, and this snf-deploy reads {_VERSION}. Upgrade it.")
    return msgspec.msgpack.decode(rest[1:-32], type=Update)


def open_shared(path: PathLike) -> Bundle:
    bundle = open_bundle(path)
    if bundle.manifest.sharing is None:
        raise InputError(
            f"The task {bundle.manifest.tasks[0].name} is folded into the engine of {bundle.path}, so its tasks cannot "
            "change. Export it with --max-flow-layers, or with several --checkpoint."
        )
    return bundle


def check_name_is_free(bundle: Bundle, name: str, overwrite: bool) -> None:
    if not overwrite and any(task.name == name for task in bundle.manifest.tasks):
        raise InputError(f"{bundle.path} already has a task named {name}. Choose another name, or pass --overwrite.")


def apply_update(
    bundle: PathLike, update: PathLike, *, device: str = "auto", threads: int | None = None, overwrite: bool = False
) -> Task:
    """Add the task in the file `update`, once it has passed its self-test here."""
    opened, new = open_shared(bundle), read_update(Path(update))
    _check_fits(opened, new, overwrite)
    Classifier.untested(new.alone_in(ensure_intact(opened)), device, threads).self_test()
    install(bundle, new, overwrite)
    return new.task


def install(bundle: PathLike, update: Update, overwrite: bool) -> None:
    def add(current: Bundle) -> Bundle:
        _check_fits(current, update, overwrite)
        tasks = {task.name: task for task in (*current.manifest.tasks, update.task)}
        manifest = replace(current.manifest, tasks=tuple(tasks.values()))
        return replace(current, manifest=manifest, unwritten={update.task.name: update.weights})

    _change(Path(bundle), add)


def remove_tasks(bundle: PathLike, names: str | Sequence[str]) -> None:
    def remove(current: Bundle) -> Bundle:
        gone = {current.task(name).name for name in ([names] if isinstance(names, str) else names)}
        if not (kept := tuple(task for task in current.manifest.tasks if task.name not in gone)):
            raise InputError(f"Without {listed(sorted(gone))}, {bundle} would have no task. Add another first.")
        return replace(current, manifest=replace(current.manifest, tasks=kept))

    _change(Path(bundle), remove)


def _check_fits(bundle: Bundle, update: Update, overwrite: bool) -> None:
    if update.engine != bundle.manifest.engine_digest():
        raise InputError(
            f"The task {update.task.name} was checked on another engine than that of {bundle.path}. "
            "Make the update again, from a copy of this bundle."
        )
    check_name_is_free(bundle, update.task.name, overwrite)


def _change(path: Path, change: Callable[[Bundle], Bundle]) -> None:
    change(open_shared(path))  # Whatever is refused, is refused before anything is written.
    with staged(path / MANIFEST, overwrite=True, check_ours=bool, then=lambda: _tidy(path)) as manifest:
        changed = change(open_shared(path))
        for name, content in changed.unwritten.items():
            (new := manifest.with_name("task")).write_bytes(content)
            flush(new)
            new.replace(path / task_file(changed.task(name)))
        changed.write_manifest(manifest)


def _tidy(path: Path) -> None:
    """Remove the files of tasks that are gone, or that a failed update left."""
    for file in set(path.glob(TASK_FILES)) - {path / task_file(task) for task in open_bundle(path).manifest.tasks}:
        file.unlink()
