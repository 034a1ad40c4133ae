"""Accuracy of a classifier on labelled images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from snf_deploy.data.images import Pixels, Preprocessing, load_batches, read_ahead, try_loading, unreadable
from snf_deploy.data.labelled import Sample, label_indices
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.progress import track

Logits = NDArray[np.float32]

BATCH = 16


@dataclass(frozen=True)
class Score:
    accuracy: float
    images: int
    per_class: dict[str, float]


@dataclass(frozen=True)
class Answers:
    samples: Sequence[Sample]
    truth: NDArray[np.int64]
    logits: Logits
    labels: Sequence[str]

    def score(self) -> Score:
        if not np.isfinite(self.logits).all():
            raise CheckFailedError("The model's output is not finite, so it has no accuracy. Train or export it again.")
        correct = self.logits.argmax(1) == self.truth
        per_class = {self.labels[index]: float(correct[self.truth == index].mean()) for index in np.unique(self.truth)}
        return Score(float(correct.mean()), len(correct), per_class)


def softmax(logits: Logits) -> np.ndarray:
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return weights / weights.sum()


def run_on(
    run: Callable[[Pixels], Logits], samples: Sequence[Sample], preprocessing: Preprocessing, description: str
) -> Logits:
    """The rows that `run` gives for the files of `samples`, with a progress bar."""
    batches = load_batches((sample.path for sample in samples), preprocessing, BATCH)
    try:
        return np.concatenate([run(batch) for batch in track(batches, description, -(-len(samples) // BATCH))])
    except InputError as error:  # Name them all, so that one round of repairs will do.
        loaded = read_ahead(lambda sample: try_loading(sample.path, preprocessing), samples)
        problems = [result for result in loaded if isinstance(result, InputError)]
        raise unreadable(problems, len(samples)) if problems else error from None


def answer(
    run: Callable[[Pixels], Logits],
    samples: Sequence[Sample],
    preprocessing: Preprocessing,
    labels: Sequence[str],
) -> Answers:
    truth = label_indices(samples, labels)
    return Answers(samples, truth, run_on(run, samples, preprocessing, "Scoring"), labels)
