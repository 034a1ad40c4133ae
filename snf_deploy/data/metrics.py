"""Accuracy of a classifier on labelled images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from snf_deploy.data.folder import Sample, label_indices
from snf_deploy.data.images import Pixels, Preprocessing, load_batches
from snf_deploy.errors import CheckFailedError
from snf_deploy.progress import track

Logits = NDArray[np.float32]

BATCH = 16


@dataclass(frozen=True)
class Score:
    accuracy: float
    images: int
    per_class: dict[str, float]


def score(logits: Logits, truth: NDArray[np.int64], labels: Sequence[str]) -> Score:
    if not np.isfinite(logits).all():
        raise CheckFailedError("The model's output is not finite, so it has no accuracy. Train or export it again.")
    correct = logits.argmax(1) == truth
    per_class = {labels[index]: float(correct[truth == index].mean()) for index in np.unique(truth)}
    return Score(float(correct.mean()), len(truth), per_class)


def run_on(
    run: Callable[[Pixels], Logits], samples: Sequence[Sample], preprocessing: Preprocessing, description: str
) -> Logits:
    """The rows that `run` gives for the files of `samples`, with a progress bar."""
    batches = load_batches((sample.path for sample in samples), preprocessing, BATCH)
    return np.concatenate([run(batch) for batch in track(batches, description, -(-len(samples) // BATCH))])


def evaluate(
    run: Callable[[Pixels], Logits],
    samples: Sequence[Sample],
    preprocessing: Preprocessing,
    labels: Sequence[str],
) -> Score:
    truth = label_indices(samples, labels)
    return score(run_on(run, samples, preprocessing, "Scoring"), truth, labels)
