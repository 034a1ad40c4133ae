"""Which images are trained on and which are held out. Roles follow an image's content, not its name."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from snf_deploy.data.images import Pixels, Preprocessing, read_ahead, try_loading, unreadable
from snf_deploy.data.labelled import Sample
from snf_deploy.errors import InputError, listed
from snf_deploy.progress import log

Role = Literal["train", "held-out"]


@dataclass(frozen=True)
class ImageRecord:
    """The file's hash survives another decoder, and the pixels' hash survives edited metadata."""

    file: str
    pixels: str
    role: Role


def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:32]


def pixel_hash(pixels: Pixels) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()[:32]


def choose_held_out(labels: Sequence[str], hashes: Sequence[str], fraction: float, seed: int) -> set[str]:
    """The hashes of `fraction` of each class's images, which are distinct. Every class keeps one to train on."""
    by_class = defaultdict(list)
    for digest, label in sorted(zip(hashes, labels, strict=True)):
        by_class[label].append(digest)
    generator = random.Random(seed)
    held_out: set[str] = set()
    for _, digests in sorted(by_class.items()):
        held_out.update(generator.sample(digests, min(round(fraction * len(digests)), len(digests) - 1)))
    return held_out


def draw_shots(samples: Sequence[Sample], shots: int, held_out: float, seed: int) -> tuple[list[Sample], list[Sample]]:
    """`shots` images of each class, and up to the share `held_out` from the others. More shots only add images."""
    by_class = defaultdict(list)
    for sample in samples:
        by_class[sample.label].append(sample)
    if short := [f"{label} ({len(found)})" for label, found in by_class.items() if len(found) < shots]:
        log.warning("These classes have fewer than %d images, and train on all they have: %s", shots, listed(short))
    generator, drawn, rest = random.Random(seed), [], []
    for _, found in sorted(by_class.items()):
        found.sort(key=lambda sample: sample.path.parts[::-1])
        generator.shuffle(found)
        drawn += found[:shots]
        rest += found[max(shots, len(found) - round(held_out * len(found))) :]
    return drawn, rest


def divide_by_role(
    samples: Sequence[Sample], records: Sequence[ImageRecord], preprocessing: Preprocessing
) -> tuple[list[Sample], list[Sample]]:
    """Distinct images that were trained on, and distinct images that were not, each in order of content hash."""
    pixels_of = {record.file: record.pixels for record in records}
    trained = {record.pixels for record in records if record.role == "train"}

    def identify(sample: Sample) -> str | InputError:
        with suppress(OSError):  # The loader reports why.
            if known := pixels_of.get(file_hash(sample.path)):
                return known
        pixels = try_loading(sample.path, preprocessing)
        return pixels if isinstance(pixels, InputError) else pixel_hash(pixels)

    found = list(read_ahead(identify, samples))
    if problems := [result for result in found if isinstance(result, InputError)]:
        raise unreadable(problems, len(samples))
    distinct = {str(digest): sample for digest, sample in zip(reversed(found), reversed(samples), strict=True)}
    ordered = sorted(distinct.items())
    return [s for h, s in ordered if h in trained], [s for h, s in ordered if h not in trained]
