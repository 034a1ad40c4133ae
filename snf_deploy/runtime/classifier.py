"""The class that applications embed."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
from PIL import Image

from snf_deploy.data.images import ImageSource, Pixels, batched, load_image, read_ahead, try_loading
from snf_deploy.data.labelled import read_labelled
from snf_deploy.data.metrics import Answers, Logits, Score, answer, softmax
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.runtime.bundle import Bundle, open_bundle
from snf_deploy.runtime.engines import open_engine
from snf_deploy.runtime.manifest import Task
from snf_deploy.runtime.tasks import Tasks
from snf_deploy.runtime.trust import ensure_intact, ensure_self_test


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    score: float  # The softmax probability of the label.
    logits: Logits
    labels: tuple[str, ...] = field(default=(), repr=False)  # In the order of the logits.
    task: str = ""

    def top(self, k: int) -> list[tuple[str, float]]:
        """The `k` likeliest labels with their scores, best first. With fewer labels than that, all of them."""
        if k < 1:
            raise InputError(f"The top {k} labels were asked for. Ask for 1 or more.")
        scores = softmax(self.logits)
        return [(self.labels[index], float(scores[index])) for index in np.argsort(-self.logits, kind="stable")[:k]]


class Classifier:
    """Runs a bundle. Safe to share between threads, and every result belongs to the caller.

    The first load on a new device or runtime version checks the bundle's files and runs its self-test.
    `recheck` does so in any case. Of several tasks, the first is tested then, and each other before its first answer.
    `task` may be left out wherever the bundle has only one.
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
        self._recheck, self._trusted = recheck, dict[str | None, Task]()
        self._task(self.tasks[0])

    @classmethod
    def untested(cls, bundle: Bundle, device: str, threads: int | None) -> "Classifier":
        """For the parity gate, which judges a bundle before its self-test is settled."""
        classifier = cls.__new__(cls)
        classifier._load(bundle, device, threads)
        classifier._recheck, classifier._trusted = True, {task.name: task for task in bundle.manifest.tasks}
        return classifier

    def _load(self, bundle: Bundle, device: str, threads: int | None) -> None:
        self.bundle, self._threads = bundle, threads
        self.tasks = tuple(task.name for task in bundle.manifest.tasks)
        self.preprocessing = bundle.manifest.preprocessing
        self.precision = bundle.manifest.precision
        self.engine = open_engine(bundle, device, threads)
        self.device = self.engine.device
        # ONNX Runtime runs a TensorRT bundle's graph when the CPU is asked for.
        self.is_stand_in = bundle.manifest.target == "tensorrt" and device == "cpu"
        self._runner = Tasks(bundle, self.engine)
        self._default = self.tasks[0] if len(self.tasks) == 1 else None

    def for_task(self, task: str | None) -> "Classifier":
        """A classifier on the same engine, whose calls need not name this task."""
        view = copy.copy(self)
        view._default = self._task(task).name
        return view

    @property
    def labels(self) -> tuple[str, ...]:
        return self.bundle.task(self._default).labels

    def predict(self, image: ImageSource, task: str | None = None) -> Prediction:
        """Classify a path, encoded bytes, a PIL image, or an RGB uint8 array of shape (height, width, 3)."""
        asked = [self._task(task)]
        return self._predictions(load_image(image, self.preprocessing)[None], asked)[0]

    def predict_tasks(self, image: ImageSource, tasks: Iterable[str] | None = None) -> dict[str, Prediction]:
        """Ask several tasks, or all, about one image, which is decoded once."""
        asked, pixels = self._several(tasks), load_image(image, self.preprocessing)
        return {found.task: found for found in self._predictions(np.stack([pixels] * len(asked)), asked)}

    def predict_batch(self, images: Iterable[ImageSource], task: str | Sequence[str] | None = None) -> list[Prediction]:
        """Classify any number of images, by one task or each by its own. The first unreadable one raises."""
        predictions = []
        for result in self.predict_each(images, task):
            if isinstance(result, InputError):
                raise result
            predictions.append(result)
        return predictions

    def predict_each(
        self, images: Iterable[ImageSource], task: str | Sequence[str] | None = None
    ) -> Iterator[Prediction | InputError]:
        """Yield each image's prediction in order, or the error that says why it is unreadable."""
        one = task is None or isinstance(task, str)
        asked = repeat([self._task(task)]) if one else iter([[self._task(name)] for name in task])  # type: ignore[arg-type, union-attr]
        for result in self._results(images, asked):
            yield result if isinstance(result, InputError) else result[0]
        if not one and next(asked, None):
            raise InputError("There are more tasks than images. Give one task for each image, or one for all.")

    def predict_tasks_each(
        self, images: Iterable[ImageSource], tasks: Iterable[str] | None = None
    ) -> Iterator[dict[str, Prediction] | InputError]:
        """Like `predict_each`, with the answers of several tasks, or all, for each image."""
        for result in self._results(images, repeat(self._several(tasks))):
            yield result if isinstance(result, InputError) else {found.task: found for found in result}

    def evaluate(self, data: str | os.PathLike[str], task: str | None = None) -> Score:
        """Accuracy on labelled images."""
        return self.answers(data, task).score()

    def answers(self, data: str | os.PathLike[str], task: str | None = None) -> Answers:
        labels = self._task(task).labels
        return answer(partial(self.logits, task=task), read_labelled(Path(data)), self.preprocessing, labels)

    def logits(self, pixels: Pixels, task: str | None = None) -> Logits:
        """The raw output for RGB uint8 images that already have the engine's height and width."""
        size = self.preprocessing.height, self.preprocessing.width, 3
        if pixels.dtype != np.uint8 or pixels.shape[1:] != size or not len(pixels):
            raise InputError(f"The pixels are {pixels.dtype} with shape {pixels.shape}. Pass uint8 images of {size}.")
        return np.stack(self._runner.logits(pixels, [self._task(task)] * len(pixels)))

    def self_test(self, tasks: Iterable[str] | None = None) -> None:
        """Test these tasks, or all, now and not before their first answers. Raises if one fails."""
        for task in self._several(tasks):
            ensure_self_test(self._runner, task)

    def self_test_logits(self) -> Logits:
        return self._runner.self_test_logits(self._task(None))

    def _task(self, name: str | None) -> Task:
        name = self._default if name is None else name
        if not isinstance(name, str | None):
            raise InputError(f"The task is a {type(name).__name__}. Pass one name, or call predict_tasks.")
        if (task := self._trusted.get(name)) is None:
            ensure_self_test(self._runner, task := self.bundle.task(name), self._recheck)
            self._trusted[name] = task
        return task

    def _several(self, names: Iterable[str] | None) -> list[Task]:
        names = self.tasks if names is None else [names] if isinstance(names, str) else names
        if not (tasks := [self._task(name) for name in dict.fromkeys(names)]):
            raise InputError("The list of tasks is empty. Name some, or pass None for all.")
        return tasks

    def _results(
        self, images: Iterable[ImageSource], asked: Iterator[list[Task]]
    ) -> Iterator[list[Prediction] | InputError]:
        if isinstance(images, str | bytes | os.PathLike):
            raise InputError("Expected several images and got one. Put it in a list, or call predict.")
        for batch in batched(self._loaded(images), self.bundle.manifest.max_batch):
            if len(pairs := list(zip(batch, asked, strict=False))) < len(batch):
                raise InputError("There are more images than tasks. Give one task for each image, or one for all.")
            rows = [(item, task) for item, tasks in pairs if not isinstance(item, InputError) for task in tasks]
            found = iter(self._predictions(np.stack([r[0] for r in rows]), [r[1] for r in rows]) if rows else ())
            for item, tasks in pairs:
                yield item if isinstance(item, InputError) else [next(found) for _ in tasks]

    def _loaded(self, images: Iterable[ImageSource]) -> Iterator[Pixels | InputError]:
        size = self.preprocessing.height, self.preprocessing.width, 3
        if isinstance(images, Sequence | np.ndarray) and all(getattr(image, "shape", None) == size for image in images):
            return map(self._try_loading, images)  # With nothing to decode, threads would only cost time.
        return read_ahead(self._try_loading, map(self._own, images), 2 * self.bundle.manifest.max_batch, self._threads)

    def _own(self, image: ImageSource) -> ImageSource | InputError:
        """What is safe to hand to another thread: a generator may reuse or close an image once it has yielded it."""
        if isinstance(image, Image.Image):
            return self._try_loading(image)
        return image.copy() if isinstance(image, np.ndarray) else image

    def _try_loading(self, image: ImageSource | InputError) -> Pixels | InputError:
        return image if isinstance(image, InputError) else try_loading(image, self.preprocessing)

    def _predictions(self, pixels: Pixels, tasks: list[Task]) -> list[Prediction]:
        predictions = []
        for logits, task in zip(self._runner.logits(pixels, tasks), tasks, strict=True):
            if not np.isfinite(logits).all():
                raise CheckFailedError(
                    f"The {self.precision} engine's output is not finite for this image. Export at a higher precision."
                )
            best = int(logits.argmax())
            predictions.append(
                Prediction(task.labels[best], float(softmax(logits)[best]), logits, task.labels, task.name)
            )
        return predictions
