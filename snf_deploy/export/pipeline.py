"""Exporting a checkpoint, and verifying a bundle against one again."""

import math
import os
import tempfile
from pathlib import Path

import torch

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.candidate import Job, build, build_for_timing, certify
from snf_deploy.export.evidence import References, gather
from snf_deploy.export.parity import DEFAULT_MAX_DROP, check_parity
from snf_deploy.export.targets import TARGETS
from snf_deploy.export.targets.target import Plan
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint, load_checkpoint
from snf_deploy.model.device import explain_memory_errors, select_device
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle, check_replaceable, open_bundle
from snf_deploy.runtime.manifest import Verification
from snf_deploy.runtime.timing import latencies
from snf_deploy.staging import staged

PathLike = str | os.PathLike[str]


@explain_memory_errors("Use --device cpu.")
def export(
    checkpoint: PathLike,
    target: str,
    out: PathLike | None = None,
    *,
    precision: str = "auto",
    data: PathLike | None = None,
    max_drop: float | None = None,
    max_batch: int = 16,
    build_on_device: bool = False,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    compare_speed: bool = True,
) -> Bundle:
    """Write a bundle that has passed the parity gate. By default `run.pt` gives `run.<target>` beside it.

    `max_drop` is 1 point, or the budget that the checkpoint was optimized for.
    With `build_on_device`, a TensorRT bundle holds only the graph, and needs no TensorRT here.
    With `compare_speed`, an INT8 engine is timed against a float one, and a warning says if it is slower.
    """
    check_request(target, precision, max_batch, max_drop)
    loaded = load_checkpoint(checkpoint)
    if max_drop is None:
        max_drop = DEFAULT_MAX_DROP if loaded.optimization is None else loaded.optimization.max_drop
    plan = plan_for(target, device, precision, build_on_device)
    out = loaded.path.with_suffix(f".{target}") if out is None else Path(out)

    with (
        staged(out, overwrite, check_replaceable) as folder,
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        evidence = gather(loaded, optional_path(data))
        if precision != "auto":
            evidence.require(precision)
        references = References(loaded, original_model(loaded, weights, device, threads), evidence)
        job = Job(loaded, evidence, references, target, plan, max_batch, max_drop, threads)
        choices = (precision,) if precision != "auto" else plan.floats if evidence.unseen else ("fp32",)
        chosen = _fastest_passing(job, choices, Path(scratch))
        if precision == "int8" and plan.engine_runs and compare_speed:
            _compare_with_float(job, chosen, Path(scratch))
        finished = chosen.bundle.path
        del chosen  # Windows cannot move files that an engine has mapped.
        finished.rename(folder)
    return open_bundle(out)


def check_request(target: str, precision: str, max_batch: int, max_drop: float | None) -> None:
    if target not in TARGETS:
        raise InputError(f"There is no target named {target}. Use {', '.join(TARGETS)}.")
    if precision not in (precisions := ("auto", *TARGETS[target].precisions)):
        raise InputError(f"The {target} target has no precision {precision}. Use {', '.join(precisions)}.")
    if max_batch < 1:
        raise InputError(f"--max-batch is {max_batch}. Use 1 or more.")
    if max_drop is not None:
        _check_budget(max_drop)


def plan_for(target: str, device: str, precision: str, build_on_device: bool) -> Plan:
    plan = TARGETS[target].plan_on_device if build_on_device else TARGETS[target].plan
    if plan is None:
        raise InputError(f"--build-on-device is for tensorrt. A bundle for {target} runs on any device without it.")
    return plan(device, precision)


def _fastest_passing(job: Job, precisions: tuple[str, ...], scratch: Path) -> Classifier:
    passed: dict[str, Classifier] = {}
    for precision in precisions:
        last_hope = precision == precisions[-1] and not passed
        try:
            passed[precision] = certify(job, build(job, precision, scratch / precision), diagnose=last_hope)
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
    medians = latencies(engines, seconds=0.5)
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
    if manifest.reductions != loaded.reductions:
        raise CheckFailedError(
            f"{bundle} and {checkpoint} have different reductions. An optimized bundle is verified against the "
            "checkpoint that `snf optimize` wrote beside it, which also holds the original model."
        )
    classifier = Classifier(bundle, device, threads, recheck=True)
    evidence = gather(loaded, optional_path(data))
    evidence.require(manifest.precision)
    references = References(loaded, original_model(loaded, weights, device, threads), evidence)
    generated = [Path(bundle, name) for name in manifest.tasks[0].self_test.images]
    reference = references.for_precision(manifest.precision) or references.on_generated(generated)
    return check_parity(classifier, reference, max_drop)


def original_model(checkpoint: Checkpoint, weights: PathLike | None, device: str, threads: int | None) -> Adapted:
    """On the engine's device, unless this torch has no CUDA."""
    return checkpoint.original(optional_path(weights)).to(
        select_device(device if torch.cuda.is_available() else "cpu", threads)
    )


def _check_budget(max_drop: float) -> None:
    if not (math.isfinite(max_drop) and max_drop >= 0):
        raise InputError(f"--max-drop is {max_drop}. Give the points of accuracy that may be lost: 0 or more.")


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
