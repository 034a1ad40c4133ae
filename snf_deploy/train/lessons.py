"""Which images a run learns from, and which it is scored on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from snf_deploy.data.images import Preprocessing
from snf_deploy.data.labelled import Sample, label_indices
from snf_deploy.data.split import ImageRecord, choose_held_out, draw_shots
from snf_deploy.errors import InputError, listed
from snf_deploy.model.recipe import Recipe
from snf_deploy.progress import log
from snf_deploy.train.images import ImageSet


@dataclass(frozen=True)
class Lessons:
    images: ImageSet
    targets: Tensor  # For each of the images.
    # Indices of distinct images, in an order that does not depend on their names.
    chosen: Tensor
    held_out: Tensor

    def records(self) -> tuple[ImageRecord, ...]:
        """An image that was left out counts as trained on, so that nothing is ever judged on it."""
        hashes = self.images.pixel_hashes
        held_out = {hashes[index] for index in self.held_out.tolist()}
        return tuple(
            ImageRecord(of_file, of_pixels, "held-out" if of_pixels in held_out else "train")
            for of_file, of_pixels in zip(self.images.file_hashes, hashes, strict=True)
        )


def read_lessons(
    own: Sequence[Sample],
    val: Sequence[Sample] | None,
    labels: Sequence[str],
    preprocessing: Preprocessing,
    recipe: Recipe,
    scratch: Path | None = None,
) -> Lessons:
    """Without `val`, some of `own` are held out."""
    if recipe.shots is not None:
        own, rest = draw_shots(own, recipe.shots, recipe.held_out, recipe.seed)
        val = rest if val is None else val
    samples = [*own, *(val or ())]
    targets = torch.from_numpy(label_indices(samples, labels))
    images = ImageSet(samples, preprocessing, scratch)
    learning = _distinct(images, range(len(own)))
    if val is None:
        names = [samples[index].label for index in learning.values()]
        aside = choose_held_out(names, list(learning), recipe.held_out, recipe.seed)
        scored = {digest: learning.pop(digest) for digest in sorted(aside)}
    else:
        scored = _distinct(images, range(len(own), len(samples)))
        if shared := [scored.pop(digest) for digest in sorted(scored.keys() & set(images.pixel_hashes[: len(own)]))]:
            files = listed([samples[index].path for index in shared])
            log.warning("%d validation images are also training images, so they are not scored: %s", len(shared), files)
    _check_classes(labels, *(Counter(samples[index].label for index in part.values()) for part in (learning, scored)))
    chosen, held_out = (torch.tensor(list(part.values()), dtype=torch.long) for part in (learning, scored))
    return Lessons(images, targets, chosen, held_out)


def _distinct(images: ImageSet, indices: range) -> dict[str, int]:
    """Hash → index, in order of hash, for each image that has one label."""
    copies, samples = defaultdict(list), images.samples
    for index in indices:
        copies[images.pixel_hashes[index]].append(index)
    clashes = {digest: found for digest, found in copies.items() if len({samples[i].label for i in found}) > 1}
    if clashes:
        files = listed([" = ".join(str(samples[index].path) for index in found) for found in clashes.values()])
        log.warning("%d images are under more than one label, so they are left out: %s", len(clashes), files)
    if repeated := [samples[i].path for digest, found in copies.items() if digest not in clashes for i in found[1:]]:
        log.warning("%d images are copies of others, and each picture counts once: %s", len(repeated), listed(repeated))
    return {digest: found[0] for digest, found in sorted(copies.items()) if digest not in clashes}


def _check_classes(labels: Sequence[str], learning: Counter[str], scored: Counter[str]) -> None:
    if empty := [label for label in labels if not learning[label]]:
        raise InputError(f"Every image of {listed(empty)} is also under another label. Keep each under one.")
    if scored and (unscored := [label for label in labels if not scored[label]]):
        log.warning("No image of these classes is held out, so their accuracy is unknown: %s", listed(unscored))
