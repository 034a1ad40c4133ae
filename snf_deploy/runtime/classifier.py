"""The class that applications embed."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from snf_deploy.data.folder import read_labelled
from snf_deploy.data.images import ImageSource, Pixels, batched, load_image, read_ahead
from snf_deploy.data.metrics import Logits, Score, evaluate
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.runtime.bundle import Bundle, open_bundle
from snf_deploy.runtime.engines import open_engine
from snf_deploy.runtime.trust import ensure_intact, ensure_self_test, run_split


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    score: float  # The softmax probability of the label.
    logits: Logits
    labels: tuple[str, ...] = field(default=(), repr=False)  # In the order of the logits.

    def top(self, k: int) -> list[tuple[str, float]]:
        """The `k` likeliest labels with their scores, best first. With fewer labels than that, all of them."""
        if k < 1:
            raise InputError(f"The top {k} labels were asked for. Ask for 1 or more.")
        scores = _softmax(self.logits)
        return [(self.labels[index], float(scores[index])) for index in np.argsort(-self.logits, kind="stable")[:k]]


def _softmax(logits: Logits) -> np.ndarray:
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return weights / weights.sum()


class Classifier:
    """Runs a bundle. Safe to share between threads, and every result belongs to the caller.

    The first load on a new device or runtime version checks the bundle's files and runs its self-test.
    `recheck` does so in any case.
    """

    def __init__(
        self,
        bundle: str | os.PathLike[str],
        device: str = "auto",
        threads: int | None = None,
        *,
        recheck: bool = False,
    ) -> None:
        opened = ensure_intact(open_bundle(bundle), recheck)
        self._load(opened, device, threads)
        if not opened.is_intact():
            raise CheckFailedError(f"{opened.path} changed while it was being loaded. Load it again.")
        ensure_self_test(opened, self.engine, recheck)

    @classmethod
    def untested(cls, bundle: Bundle, device: str, threads: int | None) -> "Classifier":
        """For the parity gate, which judges a bundle before its self-test is settled."""
        classifier = cls.__new__(cls)
        classifier._load(bundle, device, threads)
        return classifier

    def _load(self, bundle: Bundle, device: str, threads: int | None) -> None:
        self.bundle, self._threads = bundle, threads
        self.labels = bundle.manifest.tasks[0].labels
        self.preprocessing = bundle.manifest.preprocessing
        self.precision = bundle.manifest.precision
        self.engine = open_engine(bundle, device, threads)
        self.device = self.engine.device
        # ONNX Runtime runs a TensorRT bundle's graph when the CPU is asked for.
        self.is_stand_in = bundle.manifest.target == "tensorrt" and device == "cpu"

    def predict(self, image: ImageSource) -> Prediction:
        """Classify a path, encoded bytes, a PIL image, or an RGB uint8 array of shape (height, width, 3)."""
        return self._prediction(self.engine.run(load_image(image, self.preprocessing)[None])[0])

    def predict_batch(self, images: Iterable[ImageSource]) -> list[Prediction]:
        """Classify any number of images. The first unreadable one raises."""
        predictions = []
        for result in self.predict_each(images):
            if isinstance(result, InputError):
                raise result
            predictions.append(result)
        return predictions

    def predict_each(self, images: Iterable[ImageSource]) -> Iterator[Prediction | InputError]:
        """Yield each image's prediction in order, or the error that says why it is unreadable."""
        if isinstance(images, str | bytes | os.PathLike):
            raise InputError("Expected several images and got one. Put it in a list, or call predict.")
        size = self.bundle.manifest.max_batch
        owned = map(self._own, images)
        for batch in batched(read_ahead(self._try_loading, owned, 2 * size, self._threads), size):
            readable = [item for item in batch if not isinstance(item, InputError)]
            rows = iter(self.engine.run(np.stack(readable)) if readable else ())
            for item in batch:
                yield item if isinstance(item, InputError) else self._prediction(next(rows))

    def evaluate(self, data: str | os.PathLike[str]) -> Score:
        """Accuracy on a folder that has one subfolder of images per class."""
        return evaluate(self.logits, read_labelled(Path(data)), self.preprocessing, self.labels)

    def logits(self, pixels: Pixels) -> Logits:
        """The engine's raw output for RGB uint8 images that already have its height and width."""
        size = self.preprocessing.height, self.preprocessing.width, 3
        if pixels.dtype != np.uint8 or pixels.shape[1:] != size or not len(pixels):
            raise InputError(f"The pixels are {pixels.dtype} with shape {pixels.shape}. Pass uint8 images of {size}.")
        return run_split(self.engine, pixels, self.bundle.manifest.max_batch)

    def _own(self, image: ImageSource) -> ImageSource | InputError:
        """What is safe to hand to another thread: a generator may reuse or close an image once it has yielded it."""
        if isinstance(image, Image.Image):
            return self._try_loading(image)
        return image.copy() if isinstance(image, np.ndarray) else image

    def _try_loading(self, image: ImageSource | InputError) -> Pixels | InputError:
        if isinstance(image, InputError):
            return image
        try:
            return load_image(image, self.preprocessing)
        except InputError as error:
            return error

    def _prediction(self, logits: Logits) -> Prediction:
        if not np.isfinite(logits).all():
            raise CheckFailedError(
                f"The {self.precision} engine's output is not finite for this image. Export at a higher precision."
            )
        best = int(logits.argmax())
        return Prediction(self.labels[best], float(_softmax(logits)[best]), logits, self.labels)
