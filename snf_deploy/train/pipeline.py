"""From labelled images to a checkpoint."""

import time
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from snf_deploy.data.images import Pixels
from snf_deploy.data.labelled import read_labelled, read_training
from snf_deploy.data.metrics import Logits, answer
from snf_deploy.errors import InputError, SnfError, listed
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import (
    Checkpoint,
    Epoch,
    Metadata,
    load_checkpoint,
    relative_location,
    save_checkpoint,
)
from snf_deploy.model.device import explain_memory_errors, select_device
from snf_deploy.model.pretrained import Backbone, load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log
from snf_deploy.staging import PathLike, staged
from snf_deploy.train.curves import write_curves
from snf_deploy.train.lessons import read_lessons
from snf_deploy.train.loop import Training
from snf_deploy.train.processes import Processes, join_processes
from snf_deploy.train.unfinished import Unfinished

_LESS_MEMORY = "Set micro_batch_size below batch_size in a --config recipe, which gives the same model."


@explain_memory_errors(_LESS_MEMORY)
def train(
    data: PathLike,
    out: PathLike = "run.pt",
    recipe: Recipe | None = None,
    *,
    val: PathLike | None = None,
    weights: PathLike | None = None,
    logs: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
) -> Checkpoint:
    """Train SNF on the labelled images in `data` and write the checkpoint `out`. After a kill, it carries on.

    TensorBoard's files go into the folder `logs`: by default `run.logs` for `run.pt`.
    Of several processes, only the first writes anything or scores the result.
    """
    out, recipe = Path(out), (recipe or Recipe()).checked()
    weights, logs = None if weights is None else Path(weights), Path(logs or out.parent / f"{out.stem}.logs")
    processes = join_processes(select_device(device, threads))
    own, given = read_training(Path(data))
    given = given if val is None else read_labelled(Path(val))
    labels, first = tuple(sorted({sample.label for sample in own})), processes.rank == 0
    if len(labels) < 2:
        raise InputError(f"{data} has only the class {labels[0]}. Add images of another class.")
    if logs.exists() and not logs.is_dir():
        raise InputError(f"{logs} is a file, so it cannot hold the logs. Choose a folder with --logs.")

    with staged(out, overwrite, load_checkpoint) if first else nullcontext() as file:
        backbone = load_backbone(recipe.backbone, weights, recipe.image_size)
        recipe = replace(recipe, backbone=backbone.name)
        model = new_model(backbone, recipe, len(labels)).to(processes.device)
        log.info("Found %d images of the classes %s", len(own), listed(labels, 10))
        lessons = read_lessons(own, given, labels, model.preprocessing, recipe, file and file.parent)
        metadata = Metadata(
            recipe=recipe,
            backbone_sha256=backbone.sha256,
            labels=labels,
            preprocessing=model.preprocessing,
            data=tuple(relative_location(Path(folder), out) for folder in (data, val) if folder is not None),
            weights=None if weights is None else relative_location(weights, out),
            images=lessons.records(),
            validation=None,
        )
        unfinished = Unfinished(out, metadata, lessons)
        if processes.from_first(unfinished.path.name) != unfinished.path.name:
            raise InputError(f"Process {processes.rank} has other images or settings than the first. Give it the same.")
        history = _carry_on(Training(model, lessons, recipe, processes), model, unfinished, logs, processes)
        metadata = replace(metadata, history=history)
        if first and (scored := [lessons.images.samples[index] for index in lessons.held_out.tolist()]):
            logits = partial(_logits_in_parts, model, recipe.micro_batch_size or recipe.batch_size)
            metadata = replace(metadata, validation=answer(logits, scored, model.preprocessing, labels).score())
        checkpoint = Checkpoint(out, metadata, _state(model))
        if file:
            save_checkpoint(checkpoint, file)
    processes.leave()
    if first:
        unfinished.path.unlink(missing_ok=True)
    return checkpoint


def new_model(backbone: Backbone, recipe: Recipe, classes: int) -> Adapted:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(recipe.seed)
        return Adapted(backbone, recipe.flow_layers, classes)


def _logits_in_parts(model: Adapted, size: int, pixels: Pixels) -> Logits:
    return np.concatenate([model.logits(pixels[first : first + size]) for first in range(0, len(pixels), size)])


def _state(model: Adapted) -> dict[str, Tensor]:
    return {key: tensor.cpu() for key, tensor in model.trainable().state_dict().items()}


def _carry_on(
    training: Training, model: Adapted, unfinished: Unfinished, logs: Path, processes: Processes
) -> tuple[Epoch, ...]:
    first, started, resumed = processes.rank == 0, time.time(), None
    if saved := processes.from_first(unfinished.load() if first else None):
        state, resumed = saved
        model.trainable().load_state_dict(state)
    try:
        with explain_memory_errors(_LESS_MEMORY):
            for progress in training.run(resumed):
                if first:
                    unfinished.save(_state(model), progress)
                if first and progress.history:
                    write_curves(logs, started, progress.history)
    except SnfError as error:
        if unfinished.path.exists():
            raise type(error)(f"{error} The last good state is the checkpoint {unfinished.path}.") from error
        raise
    return tuple(progress.history)
