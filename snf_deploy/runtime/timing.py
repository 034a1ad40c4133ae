"""Measuring speed."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from snf_deploy.data.images import Pixels
from snf_deploy.runtime.classifier import Classifier

K = TypeVar("K")


@dataclass(frozen=True)
class Timing:
    batch: int
    median_ms: float
    p90_ms: float
    images_per_second: float
    calls: int


def time_in_turns(calls: Mapping[K, Callable[[], object]], seconds: float, rounds: int = 5) -> dict[K, list[float]]:
    """Milliseconds per call. The calls take turns, so that a change in the machine's load hits all alike."""
    for call in calls.values():
        call()
    times: dict[K, list[float]] = {name: [] for name in calls}
    end = time.perf_counter() + seconds
    while rounds > 0 or time.perf_counter() < end:
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(1e3 * (time.perf_counter() - start))
        rounds -= 1
    return times


def latencies(classifiers: Mapping[K, Classifier], seconds: float) -> dict[K, float]:
    """The median milliseconds of each for one image, taking turns."""
    calls = {name: partial(classifier.logits, _noise(classifier, 1)) for name, classifier in classifiers.items()}
    return {name: float(np.median(times)) for name, times in time_in_turns(calls, seconds).items()}


def _noise(classifier: Classifier, batch: int) -> Pixels:
    shape = batch, classifier.preprocessing.height, classifier.preprocessing.width, 3
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def bench(classifier: Classifier, batch: int = 1, seconds: float = 3.0) -> Timing:
    """Time `predict`, or `predict_batch`, on arrays of the engine's size."""
    pixels = _noise(classifier, batch)

    def call() -> object:
        return classifier.predict(pixels[0]) if batch == 1 else classifier.predict_batch(pixels)

    times = time_in_turns({batch: call}, seconds)[batch]
    median = float(np.median(times))
    return Timing(batch, median, float(np.percentile(times, 90)), 1e3 * batch / median, len(times))
