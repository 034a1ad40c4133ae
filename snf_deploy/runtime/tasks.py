"""A bundle's tasks on its engine. If they share it, each brings its flows as an input, and its head runs here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from snf_deploy.data.images import Pixels, load_image
from snf_deploy.data.metrics import Logits
from snf_deploy.errors import InputError
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.engines.engine import Engine
from snf_deploy.runtime.manifest import Sharing, Task


@dataclass(frozen=True)
class _Weights:
    flows: np.ndarray
    matrix: np.ndarray
    bias: np.ndarray

    def head(self, features: np.ndarray) -> Logits:
        return np.einsum("cf,f->c", self.matrix, features) + self.bias  # BLAS would leave its threads spinning.


def _read(bundle: Bundle, task: Task, sharing: Sharing) -> _Weights:
    content, classes = bundle.task_weights(task), len(task.labels)
    count = len(content) // 4 - classes * (sharing.features + 1)
    if len(content) % 4 or not 0 < count <= sharing.flow_values:
        raise InputError(f"The weights of the task {task.name} do not fit {bundle.path}. Add the task again.")
    flows, matrix, bias = np.split(np.frombuffer(content, "<f4"), [count, -classes])
    return _Weights(flows, matrix.reshape(classes, -1), bias)


class Tasks:
    """It reads now all that it will need, since the bundle may change while it serves."""

    def __init__(self, bundle: Bundle, engine: Engine) -> None:
        self.bundle, self.engine, manifest = bundle, engine, bundle.manifest
        self._weights: dict[str, _Weights] = {}
        self._test_pixels: dict[tuple[str, ...], Pixels] = {}
        if manifest.sharing is not None:
            for task in manifest.tasks:
                self._weights[task.name] = _read(bundle, task, manifest.sharing)
                self._pixels_for(task)

    def logits(self, pixels: Pixels, tasks: Sequence[Task]) -> Sequence[Logits]:
        """For any number of images, each with its task."""
        if len(pixels) > (most := self.bundle.manifest.max_batch):
            parts = (slice(at, at + most) for at in range(0, len(pixels), most))
            return [row for part in parts for row in self.logits(pixels[part], tasks[part])]
        if (sharing := self.bundle.manifest.sharing) is None:
            return list(self.engine.run(pixels))
        weights = [self._weights[task.name] for task in tasks]
        flows = np.zeros((len(weights), sharing.flow_values), np.float32)
        for own, row in zip(weights, flows, strict=True):
            row[: len(own.flows)] = own.flows
        features = self.engine.run(pixels, flows)
        return [own.head(row) for own, row in zip(weights, features, strict=True)]

    def self_test_logits(self, task: Task) -> Logits:
        pixels = self._pixels_for(task)
        # Engines have one path for a single image and another for batches.
        return np.stack([row for part in (pixels[:1], pixels[1:]) for row in self.logits(part, [task] * len(part))])

    def _pixels_for(self, task: Task) -> Pixels:
        if (names := task.self_test.images) not in self._test_pixels:
            size = self.bundle.manifest.preprocessing
            self._test_pixels[names] = np.stack([load_image(self.bundle.file(name), size) for name in names])
        return self._test_pixels[names]
