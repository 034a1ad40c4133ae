"""The images on which an export is calibrated and judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from snf_deploy.data.folder import Sample, label_indices, read_labelled
from snf_deploy.data.images import Pixels, load_batches
from snf_deploy.data.metrics import run_on
from snf_deploy.data.split import divide_by_role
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

    def for_calibration(self) -> Sequence[Sample]:
        """Training images, or failing that some of the others."""
        if len(self.trained) >= MIN_CALIBRATION_IMAGES:
            return self.trained[:CALIBRATION_IMAGES]
        return [*self.trained, *self.unseen[: len(self.unseen) // 3]][:CALIBRATION_IMAGES]

    def for_judging(self, precision: str) -> Sequence[Sample]:
        if precision == "fp32":
            return [*self.unseen, *self.trained][:FP32_IMAGES]
        calibrated = set(self.for_calibration() if precision == "int8" else ())
        return [sample for sample in self.unseen if sample not in calibrated][:MAX_JUDGED_IMAGES]

    def require(self, precision: str) -> None:
        if precision != "fp32" and not (self.for_judging(precision) and self.for_calibration()):
            raise InputError(
                f"{precision} must be judged on real images that the model was not trained on, and "
                f"{len(self.unseen)} were found. Pass a folder of labelled images with --data, or use --precision fp32."
            )


def gather(checkpoint: Checkpoint, data: Path | None) -> Evidence:
    """The images in `data`, or else those of the checkpoint's own folders that are still there."""
    metadata = checkpoint.metadata
    if data is not None:
        samples = read_labelled(data)
        label_indices(samples, metadata.labels)
    else:
        samples = []
        for folder in map(checkpoint.locate, metadata.data):
            try:
                samples += [sample for sample in read_labelled(folder) if sample.label in metadata.labels]
            except InputError:
                log.warning("The training images are no longer in %s. Pass their folder with --data.", folder)
    return Evidence(*divide_by_role(samples, metadata.images, metadata.preprocessing))


class References:
    """The eager model's answers, each computed once however many precisions are tried."""

    def __init__(self, model: Adapted, labels: Sequence[str]) -> None:
        self._model, self._labels = model, labels
        self._logits: dict[Sample, np.ndarray] = {}

    def on_samples(self, samples: Sequence[Sample]) -> Reference:
        if new := [sample for sample in samples if sample not in self._logits]:
            rows = run_on(self._model.logits, new, self._model.preprocessing, "Running the eager model")
            self._logits.update(zip(new, rows, strict=True))
        logits = np.stack([self._logits[sample] for sample in samples])
        return Reference([sample.path for sample in samples], logits, label_indices(samples, self._labels))

    def on_generated(self, files: Sequence[Path]) -> Reference:
        batches = load_batches(files, self._model.preprocessing, len(files))
        return Reference(files, self._model.logits(next(batches)), None)


def pixels_of(samples: Sequence[Sample], model: Adapted, description: str) -> Iterator[Pixels]:
    batches = load_batches((sample.path for sample in samples), model.preprocessing, 4)
    return track(batches, description, -(-len(samples) // 4))
