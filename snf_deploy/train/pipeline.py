"""From a folder of labelled images to a checkpoint."""

import os
from dataclasses import replace
from pathlib import Path

import torch

from snf_deploy.data.folder import label_indices, read_labelled
from snf_deploy.data.metrics import evaluate
from snf_deploy.data.split import ImageRecord, choose_held_out
from snf_deploy.errors import InputError
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import (
    Checkpoint,
    Metadata,
    load_checkpoint,
    relative_location,
    save_checkpoint,
)
from snf_deploy.model.device import explain_memory_errors, select_device
from snf_deploy.model.pretrained import load_backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log
from snf_deploy.staging import staged
from snf_deploy.train.images import ImageSet
from snf_deploy.train.loop import fit

PathLike = str | os.PathLike[str]


@explain_memory_errors("Lower batch_size in a --config recipe, or use --device cpu.")
def train(
    data: PathLike,
    out: PathLike = "run.pt",
    recipe: Recipe | None = None,
    *,
    val: PathLike | None = None,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
) -> Checkpoint:
    """Train SNF on the class folders in `data` and write the checkpoint `out`."""
    out, recipe = Path(out), (recipe or Recipe()).checked()
    weights = None if weights is None else Path(weights)
    torch_device = select_device(device, threads)
    own = read_labelled(Path(data))
    labels = tuple(sorted({sample.label for sample in own}))
    if len(labels) < 2:
        raise InputError(f"{data} has only the class {labels[0]}. Add a folder of images for another class.")
    samples = own if val is None else own + read_labelled(Path(val))
    targets = torch.from_numpy(label_indices(samples, labels))

    with staged(out, overwrite, load_checkpoint) as file:
        backbone = load_backbone(recipe.backbone, weights)
        recipe = replace(recipe, backbone=backbone.name)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(recipe.seed)
            model = Adapted(backbone, recipe.flow_layers, len(labels))
        images = ImageSet(samples, model.preprocessing)
        hashes = images.pixel_hashes
        if val is None:
            held_out = choose_held_out([sample.label for sample in own], hashes, recipe.held_out, recipe.seed)
        else:
            held_out = set(hashes) - set(hashes[: len(own)])
            if shared := sum(digest not in held_out for digest in hashes[len(own) :]):
                log.warning("%d images in %s are also in %s, so they are not scored.", shared, val, data)
        chosen = torch.tensor([index for index in range(len(own)) if hashes[index] not in held_out])
        scored = list({h: sample for h, sample in zip(hashes, samples, strict=True) if h in held_out}.values())

        fit(model.to(torch_device), images, chosen, targets, recipe)
        metadata = Metadata(
            recipe=recipe,
            backbone_sha256=backbone.sha256,
            labels=labels,
            preprocessing=model.preprocessing,
            data=tuple(relative_location(Path(folder), out) for folder in (data, val) if folder is not None),
            weights=None if weights is None else relative_location(weights, out),
            images=tuple(
                ImageRecord(of_file, of_pixels, "held-out" if of_pixels in held_out else "train")
                for of_file, of_pixels in zip(images.file_hashes, hashes, strict=True)
            ),
            validation=evaluate(model.logits, scored, model.preprocessing, labels) if scored else None,
        )
        checkpoint = Checkpoint(out, metadata, dict(model.trainable().cpu().state_dict()))
        save_checkpoint(checkpoint, file)
    return checkpoint
