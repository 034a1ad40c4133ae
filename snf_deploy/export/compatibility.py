"""Naming tasks, and whether they can share an engine."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from snf_deploy.data.images import Preprocessing
from snf_deploy.errors import InputError, listed
from snf_deploy.model.checkpoint import Checkpoint
from snf_deploy.model.sharing import reductions_digest
from snf_deploy.runtime.manifest import Manifest
from snf_deploy.staging import PathLike

Named = PathLike | Sequence[PathLike] | Mapping[str, PathLike]


def split_name(given: PathLike) -> tuple[str | None, Path]:
    """`NAME=PATH`, unless something has that very path."""
    name, sign, rest = os.fspath(given).partition("=")
    return (name, Path(rest)) if sign and not Path(given).exists() else (None, Path(given))


def _pairs(given: Named) -> list[tuple[str | None, Path]]:
    if isinstance(given, Mapping):
        return [(name, Path(path)) for name, path in given.items()]
    return [split_name(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def name_checkpoints(given: Named) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for name, path in _pairs(given):
        name = path.stem if name is None else name
        if not (name and name.isprintable()):
            raise InputError(f"{name!a} cannot be the name of a task. Give one with NAME={path}.")
        if name in named:
            raise InputError(f"{named[name]} and {path} would both be the task {name}. Name them with NAME=FILE.")
        named[name] = path
    if not named:
        raise InputError("No checkpoint was given. Pass one with --checkpoint.")
    return named


def name_data(given: Named | None, tasks: Sequence[str]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for name, path in _pairs(() if given is None else given):
        name = tasks[0] if name is None and len(tasks) == 1 else name
        if name is None or name not in tasks or name in named:
            raise InputError(f"Say once which task {path} is for, with --data NAME=DIR. The tasks are {listed(tasks)}.")
        named[name] = path
    return named


def _traits(
    backbone: str, backbone_sha256: str, reductions: Sequence[str], reductions_sha256: str, size: Preprocessing
) -> dict[str, tuple[object, str]]:
    """What must be equal: for each, its identity and how a message puts it."""
    return {
        # Two architectures can hold the same weights, and differ in an activation.
        "backbones": ((backbone, backbone_sha256), f"{backbone}, sha256 {backbone_sha256[:8]}…"),
        "reductions": (reductions_sha256, ", ".join(reductions) or "none"),
        "preprocessing": (size, f"{size.height}×{size.width} px"),
    }


def _traits_of(checkpoint: Checkpoint) -> dict[str, tuple[object, str]]:
    backbone = checkpoint.metadata.recipe.backbone, checkpoint.metadata.backbone_sha256
    return _traits(*backbone, checkpoint.reductions, reductions_digest(checkpoint), checkpoint.preprocessing)


def check_shareable(checkpoints: Mapping[str, Checkpoint], layers: int, engine: Manifest | None = None) -> None:
    """Raise unless they go together, and with the tasks that `engine` has."""
    traits = [(name, _traits_of(checkpoint)) for name, checkpoint in checkpoints.items()]
    if engine is not None and engine.sharing is not None:
        backbone = engine.backbone, engine.sharing.backbone_sha256
        own = _traits(*backbone, engine.reductions, engine.sharing.reductions_sha256, engine.preprocessing)
        traits += [(task.name, own) for task in engine.tasks]
    for kind in traits[0][1]:
        groups = defaultdict(list)
        for name, own in traits:
            groups[own[kind]].append(name)
        if len(groups) > 1:
            found = " and ".join(f"{listed(names)} ({words})" for (_, words), names in groups.items())
            raise InputError(f"These tasks have different {kind}, so they cannot share an engine: {found}.")
    lengths = {name: checkpoint.metadata.recipe.flow_layers for name, checkpoint in checkpoints.items()}
    if longer := [f"{name} ({length})" for name, length in lengths.items() if length > layers]:
        raise InputError(
            f"The engine's flows have {layers} layer{'s' * (layers > 1)}, and those of {listed(longer)} have more. "
            f"Export it with --max-flow-layers {max(lengths.values())}."
        )
