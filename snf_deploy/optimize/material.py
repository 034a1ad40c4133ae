"""What a search learns from, chooses by and is judged on. No image is in two of these.

Before the verdict, the judged images meet only the original model, to calibrate the yardstick.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from timeit import repeat

import numpy as np
import torch
from torch import Tensor

from snf_deploy.data.folder import find_images
from snf_deploy.data.images import Preprocessing, load_batches, load_image, read_ahead
from snf_deploy.data.labelled import Sample, label_indices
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
    held_out: Tensor  # The original's logits for the judged images.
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
    files, most = [sample.path for sample in trained], _CHOICE_VIEWS + _LESSON_VIEWS[1]
    if unlabelled is not None:
        if not (extra := list(find_images(unlabelled)) if unlabelled.is_dir() else []):
            raise InputError(f"{unlabelled} is not a folder with images in it. Check --unlabelled.")
        files += random.Random(0).sample(extra, len(extra))
    files = files[:most]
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
    clock.begin()
    hastened = original.hastened()

    def in_time(name: str, rows: int, share: float, compute: Callable[[slice], list[Tensor]]) -> list[Tensor]:
        """Tensors for the first of so many rows. A search that is resumed gets as many as it had."""

        def batch(start: int) -> list[Tensor]:
            return journal.remember("answers", (name, start), partial(compute, slice(start, start + BATCH)))

        def count() -> int:
            starts = range(0, rows, BATCH)
            for start in track(starts, f"Asking the original model about {name}", len(starts)):
                if start >= _FEWEST_VIEWS and not clock.allows(share=share):
                    return start
                batch(start)
            return rows

        done = journal.remember("count", (name, clock.minutes), count)
        clock.ran_out |= done < rows
        return list(map(torch.cat, zip(*map(batch, range(0, done, BATCH)), strict=True)))

    def ask(files: Sequence[Path], count: int, name: str, share: float, exact: bool) -> tuple[Views, list[Tensor]]:
        count, model = min(count, _MOST_VIEWS_OF_ONE * len(files)), original if exact else hastened
        coming, drawn = draw(files, count, original, checkpoint.metadata.recipe), list[Tensor]()

        def up_to(stop: int) -> list[Tensor]:
            """Batches are decoded only when asked for, so that the time limit holds for large photos too."""
            drawn.extend(islice(coming, math.ceil(stop / BATCH) - len(drawn)))
            return drawn

        logits, features, *pooled = in_time(
            name, count, share, lambda rows: answers(model, up_to(rows.stop)[-1], exact)
        )
        return Views(torch.cat(up_to(len(logits))), logits, features), pooled

    unseen = images.evidence.unseen
    logits, disturbed = in_time(
        "the held-out images", len(unseen), 0.15, lambda rows: _held_out(original, unseen[rows])
    )
    judged = unseen[: len(logits)]
    truth = torch.from_numpy(label_indices(judged, checkpoint.metadata.labels))

    # INT8 is calibrated on the first images, so the last ones rate it.
    aside = min(len(images.learning) // 5, _CHOICE_VIEWS)
    rest = images.learning[:-aside]
    choice, _ = ask(images.learning[-aside:], _CHOICE_VIEWS, "the images to choose by", 0.22, exact=True)
    count = min(max(len(rest), _LESSON_VIEWS[0]), _LESSON_VIEWS[1])
    lessons, pooled = ask(rest, count, "the images to learn from", 0.4, exact=False)
    clock.seconds_per_image = (
        min(repeat(partial(answers, hastened, lessons.pixels[:BATCH]), repeat=2, number=1)) / BATCH
    )
    rows, probed = torch.arange(len(lessons)), min(_PROBE_VIEWS, math.ceil(min(len(rest), len(lessons)) / 3))
    return Material(
        evidence=replace(images.evidence, unseen=judged),
        held_out=logits,
        yardstick=fit_yardstick(logits, disturbed, truth, torch.cat([choice.logits, lessons.logits])),
        choice=choice,
        lessons=lessons,
        pooled=pooled,
        probe=rows[:probed],
        others=rows[rows % len(rest) >= probed],
    )


def _held_out(original: Adapted, samples: Sequence[Sample]) -> list[Tensor]:
    """Its logits, and those for the same images moved a little."""
    pixels = next(load_batches([sample.path for sample in samples], original.preprocessing, len(samples)))
    shift = max(original.preprocessing.width // 40, 1)
    moved = np.pad(pixels, ((0, 0), (shift, 0), (shift, 0), (0, 0)), "reflect")[:, :-shift, :-shift]
    return [torch.from_numpy(original.logits(version)) for version in (pixels, moved)]
