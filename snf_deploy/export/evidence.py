"""The images on which an export is calibrated and judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from snf_deploy.data.images import Pixels, load_batches
from snf_deploy.data.labelled import Sample, label_indices, read_training
from snf_deploy.data.metrics import run_on
from snf_deploy.data.split import divide_by_role, file_hash
from snf_deploy.errors import InputError
from snf_deploy.export.parity import Reference
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint
from snf_deploy.progress import log, track

CALIBRATION_IMAGES = 128
MIN_CALIBRATION_IMAGES = 16
# fp32 is judged on logits, which a few images settle. Lower precisions are judged on accuracy.
FP32_IMAGES = 32
MAX_JUDGED_IMAGES = 5000


@dataclass(frozen=True)
class Evidence:
    trained: Sequence[Sample]
    unseen: Sequence[Sample]
    reduced: bool = False  # Whether even fp32 can lose accuracy, and so has to be judged on it.

    def for_calibration(self) -> Sequence[Sample]:
        """Training images, or failing that some of the others."""
        if len(self.trained) >= MIN_CALIBRATION_IMAGES:
            return self.trained[:CALIBRATION_IMAGES]
        return [*self.trained, *self.unseen[: len(self.unseen) // 3]][:CALIBRATION_IMAGES]

    def for_judging(self, precision: str) -> Sequence[Sample]:
        if precision == "fp32" and not (self.reduced and self.unseen):
            return [*self.unseen, *self.trained][:FP32_IMAGES]
        calibrated = set(self.for_calibration() if precision == "int8" else ())
        return [sample for sample in self.unseen if sample not in calibrated][:MAX_JUDGED_IMAGES]

    def require(self, precision: str, subject: str = "the model") -> None:
        if precision != "fp32" and not (self.for_judging(precision) and self.for_calibration()):
            raise InputError(
                f"{precision} must be judged on real images that {subject} was not trained on, and "
                f"{len(self.unseen)} were found. Pass a folder of labelled images with --data, or use --precision fp32."
            )


def gather(checkpoint: Checkpoint, data: Path | None) -> Evidence:
    """The images in `data`, or else those of the checkpoint's own folders that are still there."""
    metadata = checkpoint.metadata
    if data is not None:
        samples = _all_but_tests(data)
        label_indices(samples, metadata.labels)
    else:
        samples = _own_samples(checkpoint)
    return Evidence(*divide_by_role(samples, metadata.images, metadata.preprocessing), checkpoint.is_reduced)


def held_out_samples(checkpoint: Checkpoint) -> list[Sample]:
    """Just those that its training was scored on."""
    metadata = checkpoint.metadata
    files = {image.file for image in metadata.images if image.role == "held-out"}
    known = [sample for sample in _own_samples(checkpoint) if sample.path.is_file() and file_hash(sample.path) in files]
    return divide_by_role(known, metadata.images, metadata.preprocessing)[1]


def _own_samples(checkpoint: Checkpoint) -> list[Sample]:
    samples = []
    for source in map(checkpoint.locate, checkpoint.metadata.data):
        try:
            samples += [sample for sample in _all_but_tests(source) if sample.label in checkpoint.metadata.labels]
        except InputError as error:
            log.warning("The training images are no longer in %s. Pass them with --data. %s", source, error)
    return samples


def _all_but_tests(source: Path) -> list[Sample]:
    own, validation = read_training(source)
    return own + (validation or [])


class References:
    """The eager model's answers, each computed once however many precisions are tried."""

    def __init__(self, checkpoint: Checkpoint, original: Adapted, evidence: Evidence) -> None:
        self.model = checkpoint.optimized(original)
        self._checkpoint, self.original, self._evidence = checkpoint, original, evidence
        self._merges = checkpoint.optimization is not None and checkpoint.optimization.merges_tokens
        self._original_logits = {digest: row.numpy() for digest, row in checkpoint.original_logits.items()}
        self._logits = {} if evidence.reduced else self._original_logits

    def for_precision(self, precision: str) -> Reference | None:
        """On the real images that judge this precision, if there are any."""
        if not (samples := self._evidence.for_judging(precision)):
            return None
        own, original = _remembered(self._logits, self.model, samples), None
        if self._evidence.reduced and self._evidence.unseen:
            original = _remembered(self._original_logits, self.original, samples)
        truth = label_indices(samples, self._checkpoint.metadata.labels)
        return Reference(
            [sample.path for sample in samples], own, truth, original, self._merges, self._evidence.reduced
        )

    def on_generated(self, files: Sequence[Path]) -> Reference:
        batches = load_batches(files, self.model.preprocessing, len(files))
        return Reference(files, self.model.logits(next(batches)), None, None, self._merges, self._evidence.reduced)


def _remembered(known: dict[str, np.ndarray], model: Adapted, samples: Sequence[Sample]) -> np.ndarray:
    hashes = [file_hash(sample.path) for sample in samples]
    if new := {digest: sample for digest, sample in zip(hashes, samples, strict=True) if digest not in known}:
        rows = run_on(model.logits, list(new.values()), model.preprocessing, "Running the eager model")
        known.update(zip(new, rows, strict=True))
    return np.stack([known[digest] for digest in hashes])


def pixels_of(samples: Sequence[Sample], model: Adapted, description: str) -> Iterator[Pixels]:
    batches = load_batches((sample.path for sample in samples), model.preprocessing, 4)
    return track(batches, description, -(-len(samples) // 4))
