"""Exporting a checkpoint, and verifying a bundle against one again."""

import math
import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.candidate import Job, build_candidate, build_for_timing
from snf_deploy.export.evidence import References, gather
from snf_deploy.export.parity import check_parity
from snf_deploy.export.targets import TARGETS
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint, load_checkpoint
from snf_deploy.model.device import explain_memory_errors, select_device
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle, check_replaceable, open_bundle
from snf_deploy.runtime.manifest import Verification
from snf_deploy.runtime.timing import time_in_turns
from snf_deploy.staging import staged

PathLike = str | os.PathLike[str]

DEFAULT_MAX_DROP = 1.0


@explain_memory_errors("Use --device cpu.")
def export(
    checkpoint: PathLike,
    target: str,
    out: PathLike | None = None,
    *,
    precision: str = "auto",
    data: PathLike | None = None,
    max_drop: float = DEFAULT_MAX_DROP,
    max_batch: int = 16,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    compare_speed: bool = True,
) -> Bundle:
    """Write a bundle that has passed the parity gate. By default `run.pt` gives `run.<target>` beside it.

    With `compare_speed`, an INT8 engine is timed against a float one, and a warning says if it is slower.
    """
    if target not in TARGETS:
        raise InputError(f"There is no target named {target}. Use {', '.join(TARGETS)}.")
    if precision not in (precisions := ("auto", *TARGETS[target].precisions)):
        raise InputError(f"The {target} target has no precision {precision}. Use {', '.join(precisions)}.")
    if max_batch < 1:
        raise InputError(f"--max-batch is {max_batch}. Use 1 or more.")
    _check_budget(max_drop)
    loaded = load_checkpoint(checkpoint)
    plan = TARGETS[target].plan(device, precision)
    out = loaded.path.with_suffix(f".{target}") if out is None else Path(out)

    with (
        staged(out, overwrite, check_replaceable) as folder,
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        evidence = gather(loaded, _path(data))
        if precision != "auto":
            evidence.require(precision)
        model = _eager_model(loaded, weights, device, threads)
        references = References(model, loaded.metadata.labels)
        job = Job(loaded, model, evidence, references, target, plan, max_batch, max_drop, threads)
        choices = (precision,) if precision != "auto" else plan.floats if evidence.unseen else ("fp32",)
        chosen = _fastest_passing(job, choices, Path(scratch))
        if precision == "int8" and plan.engine_runs and compare_speed:
            _compare_with_float(job, chosen, Path(scratch))
        finished = chosen.bundle.path
        del chosen  # Windows cannot move files that an engine has mapped.
        finished.rename(folder)
    return open_bundle(out)


def _fastest_passing(job: Job, precisions: tuple[str, ...], scratch: Path) -> Classifier:
    passed: dict[str, Classifier] = {}
    for precision in precisions:
        last_hope = precision == precisions[-1] and not passed
        try:
            passed[precision] = build_candidate(job, precision, scratch / precision, diagnose=last_hope)
        except (CheckFailedError, UnavailableError) as error:
            if last_hope:
                advice = "" if precision == "fp32" else " Try a higher --precision."
                raise type(error)(f"{error} No bundle was written.{advice}") from error
            log.warning("%s", error)
        if passed and not job.plan.engine_runs:  # A stand-in's speed says nothing about the engine's.
            break
    return passed[_fastest(passed) if len(passed) > 1 else next(iter(passed))]


def _compare_with_float(job: Job, quantized: Classifier, scratch: Path) -> None:
    """On some devices INT8 is the slower one."""
    rival = job.plan.floats[0]
    log.info("Timing it against %s", rival)
    if _fastest({"int8": quantized, rival: build_for_timing(job, rival, quantized.bundle, scratch / rival)}) == rival:
        log.warning("On %s, int8 is slower than %s.", quantized.device, rival)


def _fastest(engines: dict[str, Classifier]) -> str:
    size = next(iter(engines.values())).preprocessing
    image = np.zeros((1, size.height, size.width, 3), np.uint8)
    times = time_in_turns({name: partial(engine.logits, image) for name, engine in engines.items()}, seconds=0.5)
    medians = {name: statistics.median(calls) for name, calls in times.items()}
    log.info("Per image: %s", ", ".join(f"{name} {ms:.2f} ms" for name, ms in medians.items()))
    return min(medians, key=medians.__getitem__)


@explain_memory_errors("Use --device cpu.")
def verify(
    bundle: PathLike,
    checkpoint: PathLike,
    *,
    data: PathLike | None = None,
    max_drop: float | None = None,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Verification:
    """Check the bundle's files, run its self-test and run the parity gate again. The bundle is not changed."""
    loaded, manifest = load_checkpoint(checkpoint), open_bundle(bundle).manifest
    if max_drop is None:
        earlier = manifest.verification and manifest.verification.drop
        max_drop = earlier.budget if earlier else DEFAULT_MAX_DROP
    _check_budget(max_drop)
    if manifest.tasks[0].labels != loaded.metadata.labels:
        raise CheckFailedError(
            f"{bundle} and {checkpoint} have different labels. Pass the checkpoint it was made from."
        )
    classifier = Classifier(bundle, device, threads, recheck=True)
    evidence = gather(loaded, _path(data))
    evidence.require(manifest.precision)
    references = References(_eager_model(loaded, weights, device, threads), classifier.labels)
    if judged := evidence.for_judging(manifest.precision):
        reference = references.on_samples(judged)
    else:
        reference = references.on_generated([Path(bundle, name) for name in manifest.tasks[0].self_test.images])
    return check_parity(classifier, reference, max_drop)


def _eager_model(checkpoint: Checkpoint, weights: PathLike | None, device: str, threads: int | None) -> Adapted:
    """On the engine's device, unless this torch has no CUDA."""
    return checkpoint.model(_path(weights)).to(select_device(device if torch.cuda.is_available() else "cpu", threads))


def _check_budget(max_drop: float) -> None:
    if not (math.isfinite(max_drop) and max_drop >= 0):
        raise InputError(f"--max-drop is {max_drop}. Give the points of accuracy that may be lost: 0 or more.")


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
