"""Exporting checkpoints, and verifying a bundle against one again."""

import math
import tempfile
from collections.abc import Mapping
from pathlib import Path

import torch

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.candidate import build, build_for_timing, certify
from snf_deploy.export.compatibility import Named, check_shareable, name_checkpoints, name_data
from snf_deploy.export.evidence import References, gather
from snf_deploy.export.job import Job, Order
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
from snf_deploy.staging import PathLike, staged


@explain_memory_errors("Use --device cpu.")
def export(
    checkpoint: Named,
    target: str,
    out: PathLike | None = None,
    *,
    precision: str = "auto",
    data: Named | None = None,
    max_drop: float | None = None,
    max_batch: int = 16,
    max_flow_layers: int | None = None,
    build_on_device: bool = False,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    compare_speed: bool = True,
) -> Bundle:
    """Write a bundle that has passed the parity gate. By default `run.pt` gives `run.<target>` beside it.

    Several checkpoints, as a list or by name, become the tasks of one shared engine, `tasks.<target>`. `data` then goes
    by their names. `max_flow_layers` leaves room for longer flows, and makes even one task's engine a shared one.
    `max_drop` is 1 point, or the budget that the checkpoint was optimized for.
    With `build_on_device`, a TensorRT bundle holds only the graph, and needs no TensorRT here.
    With `compare_speed`, an INT8 engine is timed against a float one, and a warning says if it is slower.
    """
    check_request(target, precision, max_batch, max_drop)
    loaded = {name: load_checkpoint(path) for name, path in name_checkpoints(checkpoint).items()}
    folders, layers, first = name_data(data, list(loaded)), max_flow_layers, next(iter(loaded.values())).path
    if layers is None and len(loaded) > 1:
        layers = max(own.metadata.recipe.flow_layers for own in loaded.values())
    if layers is not None:
        check_shareable(loaded, layers)
    plan = plan_for(target, device, precision, build_on_device)
    out = first.with_name(f"{first.stem if len(loaded) == 1 else 'tasks'}.{target}") if out is None else Path(out)

    with (
        staged(out, overwrite, check_replaceable) as folder,
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
    ):
        jobs = make_jobs(loaded, folders, precision, target, plan, max_batch, max_drop, weights, device, threads)
        order, judged = Order(jobs, layers), all(job.evidence.unseen for job in jobs.values())
        choices = (precision,) if precision != "auto" else plan.floats if judged else ("fp32",)
        chosen = _fastest_passing(order, choices, Path(scratch))
        if precision == "int8" and plan.engine_runs and compare_speed:
            _compare_with_float(order, chosen, Path(scratch))
        finished = chosen.bundle.path
        del chosen  # Windows cannot move files that an engine has mapped.
        finished.rename(folder)
    return open_bundle(out)


def make_jobs(
    checkpoints: Mapping[str, Checkpoint],
    data: Mapping[str, Path],
    precision: str,
    target: str,
    plan: Plan,
    max_batch: int,
    max_drop: float | None,
    weights: PathLike | None,
    device: str,
    threads: int | None,
) -> dict[str, Job]:
    """Their models share one copy of the backbone."""
    evidence = {name: gather(checkpoint, data.get(name)) for name, checkpoint in checkpoints.items()}
    for name, own in evidence.items() if precision != "auto" else ():
        own.require(precision, f"the task {name}" if len(evidence) > 1 else "the model")
    backbone, jobs = next(iter(checkpoints.values())).backbone(optional_path(weights)), {}
    for name, checkpoint in checkpoints.items():
        own_budget = DEFAULT_MAX_DROP if checkpoint.optimization is None else checkpoint.optimization.max_drop
        original = checkpoint.original_on(backbone).to(_eager_device(device, threads))
        references, budget = (
            References(checkpoint, original, evidence[name]),
            own_budget if max_drop is None else max_drop,
        )
        jobs[name] = Job(checkpoint, evidence[name], references, target, plan, max_batch, budget, threads)
    return jobs


def check_request(target: str, precision: str, max_batch: int, max_drop: float | None) -> None:
    if target not in TARGETS:
        raise InputError(f"There is no target named {target}. Use {', '.join(TARGETS)}.")
    if precision not in (precisions := ("auto", *TARGETS[target].precisions)):
        raise InputError(f"The {target} target has no precision {precision}. Use {', '.join(precisions)}.")
    if max_batch < 1:
        raise InputError(f"--max-batch is {max_batch}. Use 1 or more.")
    check_budget(max_drop)


def plan_for(target: str, device: str, precision: str, build_on_device: bool) -> Plan:
    plan = TARGETS[target].plan_on_device if build_on_device else TARGETS[target].plan
    if plan is None:
        raise InputError(f"--build-on-device is for tensorrt. A bundle for {target} runs on any device without it.")
    return plan(device, precision)


def _fastest_passing(order: Order, precisions: tuple[str, ...], scratch: Path) -> Classifier:
    passed: dict[str, Classifier] = {}
    for precision in precisions:
        last_hope = precision == precisions[-1] and not passed
        try:
            passed[precision] = certify(order, build(order, precision, scratch / precision), diagnose=last_hope)
        except (CheckFailedError, UnavailableError) as error:
            if last_hope:
                advice = "" if precision == "fp32" else " Try a higher --precision."
                raise type(error)(f"{error} No bundle was written.{advice}") from error
            log.warning("%s", error)
        if passed and not order.first.plan.engine_runs:  # A stand-in's speed says nothing about the engine's.
            break
    return passed[_fastest(passed) if len(passed) > 1 else next(iter(passed))]


def _compare_with_float(order: Order, quantized: Classifier, scratch: Path) -> None:
    """On some devices INT8 is the slower one."""
    rival = order.first.plan.floats[0]
    log.info("Timing it against %s", rival)
    if _fastest({"int8": quantized, rival: build_for_timing(order, rival, quantized.bundle, scratch / rival)}) == rival:
        log.warning("On %s, int8 is slower than %s.", quantized.device, rival)


def _fastest(engines: dict[str, Classifier]) -> str:
    medians = latencies({name: engine.for_task(engine.tasks[0]) for name, engine in engines.items()}, seconds=0.5)
    log.info("Per image: %s", ", ".join(f"{name} {ms:.2f} ms" for name, ms in medians.items()))
    return min(medians, key=medians.__getitem__)


@explain_memory_errors("Use --device cpu.")
def verify(
    bundle: PathLike,
    checkpoint: PathLike,
    *,
    task: str | None = None,
    data: PathLike | None = None,
    max_drop: float | None = None,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Verification:
    """Check the bundle's files, run its self-test and run the parity gate again. The bundle is not changed."""
    loaded, opened = load_checkpoint(checkpoint), open_bundle(bundle)
    manifest, chosen = opened.manifest, opened.task(task)
    if max_drop is None:
        earlier = (before := manifest.verification_of(chosen)) and before.drop
        max_drop = earlier.budget if earlier else DEFAULT_MAX_DROP
    check_budget(max_drop)
    if chosen.labels != loaded.metadata.labels:
        raise CheckFailedError(
            f"{bundle} and {checkpoint} have different labels. Pass the checkpoint it was made from."
        )
    if manifest.reductions != loaded.reductions:
        raise CheckFailedError(
            f"{bundle} and {checkpoint} have different reductions. An optimized bundle is verified against the "
            "checkpoint that `snf optimize` wrote beside it, which also holds the original model."
        )
    classifier = Classifier(bundle, device, threads, recheck=True).for_task(task)
    evidence = gather(loaded, optional_path(data))
    evidence.require(manifest.precision)
    references = References(loaded, original_model(loaded, weights, device, threads), evidence)
    generated = [Path(bundle, name) for name in chosen.self_test.images]
    reference = references.for_precision(manifest.precision) or references.on_generated(generated)
    return check_parity(classifier, reference, max_drop)


def original_model(checkpoint: Checkpoint, weights: PathLike | None, device: str, threads: int | None) -> Adapted:
    return checkpoint.original(optional_path(weights)).to(_eager_device(device, threads))


def _eager_device(device: str, threads: int | None) -> torch.device:
    """The engine's device, unless this torch has no CUDA."""
    return select_device(device if torch.cuda.is_available() else "cpu", threads)


def check_budget(max_drop: float | None) -> None:
    if max_drop is not None and not (math.isfinite(max_drop) and max_drop >= 0):
        raise InputError(f"--max-drop is {max_drop}. Give the points of accuracy that may be lost: 0 or more.")


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
