"""The parity gate: the finished engine, from image files, against the eager model in fp32."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from snf_deploy.data.metrics import Logits
from snf_deploy.errors import CheckFailedError
from snf_deploy.export.interval import drop_interval, images_to_settle
from snf_deploy.progress import track
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.manifest import FP32_TOLERANCE, Drop, Verification

MIN_AGREEMENT = {"fp32": 1.0, "fp16": 0.99, "bf16": 0.99, "int8": 0.95}
# Below fp32, two logits are a near tie if they are closer than this share of an image's typical logit range.
NEAR_TIE = 0.05
# Rounding can tip a near tie between two merges of tokens. In fp32 that may excuse this share of the images.
TIPPED_MERGES = 0.1
DEFAULT_MAX_DROP, NO_BUDGET = 1.0, 100.0


@dataclass(frozen=True)
class Reference:
    """Image files, what the eager model says of them, and their true classes unless they are generated."""

    files: Sequence[Path]
    logits: Logits
    truth: NDArray[np.int64] | None
    # If the model was optimized, what the original says of these images, none of which either was trained on.
    original: Logits | None = None
    merges_tokens: bool = False
    reduced: bool = False

    def error(self, logits: Logits, precision: str) -> float:
        """The largest error of any logit, in the images that are not excused."""
        errors = np.sort(np.abs(logits - self.logits).max(1))
        excusing = self.merges_tokens and precision == "fp32" and np.isfinite(errors[-1])
        return float(errors[-1 - excusing * min(math.ceil(TIPPED_MERGES * len(errors)), len(errors) - 1)])


def check_parity(classifier: Classifier, reference: Reference, max_drop: float) -> Verification:
    logits = engine_logits(classifier, reference.files)
    precision, expected = classifier.precision, reference.logits
    error, exact = reference.error(logits, precision), precision == "fp32" and not reference.merges_tokens
    tie = 2 * FP32_TOLERANCE if exact else NEAR_TIE * float(np.median(np.ptp(expected, axis=1)))
    chosen = np.take_along_axis(expected, logits.argmax(1)[:, None], 1)[:, 0]
    agreement = float((expected.max(1) - chosen <= tie).mean())
    drop = None
    if precision != "fp32" or reference.original is not None:
        assert reference.truth is not None
        baseline = expected if reference.original is None else reference.original
        drop = paired_drop(baseline.argmax(1) == reference.truth, logits.argmax(1) == reference.truth, max_drop)
    verdict, reason = judge(precision, error, agreement, drop, optimized=reference.original is not None)
    if verdict == "proved" and drop is None and reference.merges_tokens:
        reason += f" in at least {1 - TIPPED_MERGES:.0%} of the images"
    if verdict == "proved" and drop is None and reference.reduced:
        verdict = "unproved"
        reason += ". With no held-out images, it was not compared with the original model: pass some with --data"
    return Verification(
        verdict=verdict,  # type: ignore[arg-type]
        reason=reason,
        runtime=classifier.engine.runtime,
        device=classifier.device,
        engine_ran=not classifier.is_stand_in,
        images=len(logits),
        real_images=reference.truth is not None,
        max_logit_error=error,
        label_agreement=agreement,
        drop=drop,
    )


def judge(
    precision: str, error: float, agreement: float, drop: Drop | None, optimized: bool = False
) -> tuple[str, str]:
    if not math.isfinite(error):
        return "failed", "an output is not finite"
    if precision == "fp32" and error > FP32_TOLERANCE:
        return "failed", f"a logit is off by {error:.2g}, and {FP32_TOLERANCE} is allowed"
    if agreement < (needed := MIN_AGREEMENT[precision]):
        return "failed", f"only {agreement:.1%} of labels agree with the model's, and {needed:.0%} must"
    if drop is None:
        return "proved", f"every label agrees with the model's, and logits are within {error:.1g}"
    low, high = drop.interval
    model = "original model" if optimized else "model"
    finding = (
        f"accuracy is {drop.engine_accuracy:.1%} against the {model}'s {drop.model_accuracy:.1%}, a drop of "
        f"{drop.points:.1f} points (95% interval {low:.1f} to {high:.1f}) "
        + (f"with {drop.budget:g} allowed" if drop.budget < NO_BUDGET else "with no budget set")
    )
    if drop.points > drop.budget and low > 0:
        return "failed", finding
    if drop.budget >= NO_BUDGET:
        return "unproved", finding
    if high <= drop.budget:
        return "proved", finding
    if drop.images_to_settle is None:
        return "unproved", f"{finding}. At these rates, no number of images would settle it"
    return "unproved", f"{finding}. About {drop.images_to_settle} held-out images would settle it"


def paired_drop(model_right: NDArray[np.bool_], engine_right: NDArray[np.bool_], budget: float) -> Drop:
    images = len(model_right)
    lost, gained = int((model_right & ~engine_right).sum()), int((engine_right & ~model_right).sum())
    low, high = drop_interval(lost, gained, images)
    settle = images_to_settle(lost, gained, images, budget / 100)
    return Drop(
        model_accuracy=float(model_right.mean()),
        engine_accuracy=float(engine_right.mean()),
        points=100 * (lost - gained) / images,
        interval=(100 * low, 100 * high),
        budget=budget,
        images_to_settle=None if settle == images else settle,
    )


def engine_logits(classifier: Classifier, files: Sequence[Path]) -> Logits:
    """Engines have one path for a single image and another for batches, so each gets half of the files."""
    most, half = classifier.bundle.manifest.max_batch, (len(files) + 1) // 2
    groups = [files[at : at + 1] for at in range(half)] + [
        files[at : at + most] for at in range(half, len(files), most)
    ]
    rows: list[Logits] = []
    for group in track(groups, f"Checking the {classifier.precision} engine", len(groups)):
        try:
            predictions = [classifier.predict(group[0])] if len(group) == 1 else classifier.predict_batch(group)
            rows += [prediction.logits for prediction in predictions]
        except CheckFailedError:  # The runtime refuses to return what is not finite.
            rows += [np.full(len(classifier.labels), np.nan, np.float32)] * len(group)
    return np.stack(rows)
