"""What a search learns from, chooses by and is judged on. No image is in two of these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from snf_deploy.data.folder import Sample, find_images, label_indices
from snf_deploy.data.images import Preprocessing, load_image, read_ahead
from snf_deploy.data.metrics import run_on
from snf_deploy.data.split import ImageRecord, file_hash, pixel_hash
from snf_deploy.errors import InputError
from snf_deploy.export.evidence import MAX_JUDGED_IMAGES, MIN_CALIBRATION_IMAGES, Evidence, gather
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint
from snf_deploy.optimize.clock import Clock
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.views import BATCH, Views, answers, draw
from snf_deploy.optimize.yardstick import Yardstick, fit_yardstick
from snf_deploy.progress import track

MIN_IMAGES, MIN_JUDGED_IMAGES = 32, 16
_CHOICE_VIEWS, _PROBE_VIEWS = 256, 160
_LESSON_VIEWS = 1024, 4096  # As many as there are images, within these bounds.
_MOST_VIEWS_OF_ONE = 4
_FEWEST_VIEWS = 32


@dataclass(frozen=True)
class Images:
    evidence: Evidence
    learning: Sequence[Path]  # Labelled or not, in order of content hash.
    records: tuple[ImageRecord, ...]  # The checkpoint's, with every image in `learning` as trained on.


@dataclass(frozen=True)
class Material:
    evidence: Evidence
    original_logits: dict[str, Tensor]  # Of the judged images.
    yardstick: Yardstick
    choice: Views  # Rates finished trials.
    lessons: Views  # Repairs them.
    pooled: list[Tensor]  # For each depth from 1, the lessons' features there.
    # Rows of the lessons: those that screen cuts, and those of other images.
    probe: Tensor
    others: Tensor


def find_images_for(checkpoint: Checkpoint, data: Path | None, unlabelled: Path | None) -> Images:
    evidence, preprocessing = gather(checkpoint, data), checkpoint.metadata.preprocessing
    trained, unseen = list(evidence.trained), list(evidence.unseen)
    if len(trained) < MIN_CALIBRATION_IMAGES:  # A folder of new images has to serve for both.
        trained, unseen = trained + unseen[: 2 * len(unseen) // 3], unseen[2 * len(unseen) // 3 :]
    if not trained:
        raise InputError(
            f"The images that {checkpoint.path} was trained on were not found, and the search needs them. "
            "Pass their folder, or another of the same classes, with --data."
        )
    if len(unseen) < MIN_JUDGED_IMAGES:
        raise InputError(
            f"The result must be judged on at least {MIN_JUDGED_IMAGES} labelled images that the model was not "
            f"trained on, and {len(unseen)} were found. Add new ones to the folder, or train with more held out."
        )
    files = [sample.path for sample in trained]
    if unlabelled is not None:
        if not (extra := list(find_images(unlabelled)) if unlabelled.is_dir() else []):
            raise InputError(f"{unlabelled} is not a folder with images in it. Check --unlabelled.")
        files += extra
    unseen = unseen[:MAX_JUDGED_IMAGES]
    judged = {record.pixels for record in _records([sample.path for sample in unseen], preprocessing)}
    found = zip(_records(files, preprocessing), files, strict=True)
    learning = sorted({r.pixels: (r.pixels, r, file) for r, file in found if r.pixels not in judged}.values())
    if len(learning) < MIN_IMAGES:
        raise InputError(
            f"The search needs {MIN_IMAGES} images to learn from, and {len(learning)} were found. "
            "Add some with --data or --unlabelled."
        )
    used = {digest for digest, _, _ in learning}
    kept = [replace(r, role="train") if r.pixels in used else r for r in checkpoint.metadata.images]
    records = tuple(dict.fromkeys([*kept, *(record for _, record, _ in learning)]))
    return Images(Evidence(trained, unseen), [file for _, _, file in learning], records)


def _records(files: Sequence[Path], preprocessing: Preprocessing) -> list[ImageRecord]:
    def record(file: Path) -> ImageRecord:
        pixels = pixel_hash(load_image(file, preprocessing))
        return ImageRecord(file_hash(file), pixels, "train")

    return list(track(read_ahead(record, files), "Reading images", len(files)))


def prepare(checkpoint: Checkpoint, original: Adapted, images: Images, journal: Journal, clock: Clock) -> Material:
    """Runs the original model, on as much as the time limit allows."""
    judged, logits = _held_out_logits(original, images.evidence.unseen, journal, clock)
    truth = torch.from_numpy(label_indices(judged, checkpoint.metadata.labels))

    def ask(files: Sequence[Path], count: int, name: str, share: float) -> tuple[Views, list[Tensor]]:
        pixels = draw(files, min(count, _MOST_VIEWS_OF_ONE * len(files)), original, checkpoint.metadata.recipe)
        batches, parts = pixels.split(BATCH), []
        for index, batch in track(enumerate(batches), f"Asking the original model about {name}", len(batches)):
            if index * BATCH >= _FEWEST_VIEWS and not clock.allows(0, share):
                break
            parts.append(journal.remember("answers", (name, index), partial(answers, original, batch)))
        logits, features, *pooled = map(torch.cat, zip(*parts, strict=True))
        return Views(pixels[: len(logits)], logits, features), pooled

    aside = min(len(images.learning) // 5, _CHOICE_VIEWS)
    rest = images.learning[aside:]
    choice, _ = ask(images.learning[:aside], _CHOICE_VIEWS, "the images to choose by", 0.22)
    count = min(max(len(rest), _LESSON_VIEWS[0]), _LESSON_VIEWS[1])
    lessons, pooled = ask(rest, count, "the images to learn from", 0.4)
    rows, probed = torch.arange(len(lessons)), min(_PROBE_VIEWS, math.ceil(min(len(rest), len(lessons)) / 3))
    return Material(
        evidence=replace(images.evidence, unseen=judged),
        original_logits={file_hash(sample.path): row.clone() for sample, row in zip(judged, logits, strict=True)},
        yardstick=fit_yardstick(logits, truth),
        choice=choice,
        lessons=lessons,
        pooled=pooled,
        probe=rows[:probed],
        others=rows[rows % len(rest) >= probed],
    )


def _held_out_logits(
    original: Adapted, unseen: Sequence[Sample], journal: Journal, clock: Clock
) -> tuple[Sequence[Sample], Tensor]:
    def run(samples: Sequence[Sample]) -> Tensor:
        return torch.from_numpy(run_on(original.logits, samples, original.preprocessing, "Scoring"))

    starts, parts = range(0, len(unseen), _FEWEST_VIEWS), []
    for start in track(starts, "Asking the original model about the held-out images", len(starts)):
        if start and not clock.allows(0, 0.14):
            break
        parts.append(journal.remember("held-out", start, partial(run, unseen[start : start + _FEWEST_VIEWS])))
    logits = torch.cat(parts)
    return unseen[: len(logits)], logits
