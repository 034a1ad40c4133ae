"""Building a bundle at one precision and putting it through the parity gate."""

import contextlib
import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from snf_deploy.errors import CheckFailedError, UnavailableError
from snf_deploy.export import fp16, int8, self_test
from snf_deploy.export.divergence import first_divergence
from snf_deploy.export.evidence import FP32_IMAGES, pixels_of
from snf_deploy.export.graph import to_onnx
from snf_deploy.export.job import Job, Order
from snf_deploy.export.parity import check_parity
from snf_deploy.export.targets import TARGETS
from snf_deploy.model.folded import Folded
from snf_deploy.model.sharing import reductions_digest, task_weights
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle, hash_file, task_file
from snf_deploy.runtime.manifest import FOLDED, FORMAT, FP32_TOLERANCE, SHARED, Manifest, SelfTest, Sharing, Task
from snf_deploy.runtime.timing import latencies

# On so many images, bf16 may multiply the error of an INT8 engine's logits by so much.
_BF16_IMAGES, _BF16_ERROR = 24, 1.2


def check_half_range(order: Order, folded: Folded) -> None:
    fp16.check_range(folded, order.real_inputs("Checking ranges", FP32_IMAGES))


def lower(order: Order, precision: str) -> Folded:
    """The folded model at `precision`, on the CPU. bf16 is chosen when the engine is compiled."""
    model = order.fold()
    if precision == "fp16":
        check_half_range(order, model)
        model = fp16.to_half(model)
    elif precision == "int8":
        scheme, optimization = order.first.plan.scheme, order.first.checkpoint.optimization
        scheme = scheme if optimization is None else replace(scheme, smoothing=optimization.smoothing)
        model = int8.quantize(model, order.real_inputs("Calibrating"), scheme, len(order.jobs))
    return model.cpu()


def _write_engine(order: Order, model: Folded, folder: Path, max_batch: int) -> None:
    job = order.first
    folder.mkdir()
    TARGETS[job.target].write(to_onnx(model, job.model.preprocessing, *order.example()), folder, max_batch, job.plan)


def draft_task(name: str, job: Job, images: tuple[str, ...], shared: bool) -> tuple[Task, bytes]:
    """A task that has yet to be judged, and its weights if the engine is shared."""
    metadata, weights = job.checkpoint.metadata, b""
    task = Task(name, metadata.labels, SelfTest(images, (), FP32_TOLERANCE))
    if shared:
        weights = task_weights(job.model)
        task = replace(task, weights=hashlib.sha256(weights).hexdigest(), flow_layers=metadata.recipe.flow_layers)
    return task, weights


def build(order: Order, precision: str, folder: Path) -> Classifier:
    """Write an engine into the new `folder`. It has no manifest until it is certified."""
    job, layers, lowered = order.first, order.shared_layers, lower(order, precision)
    metadata, preprocessing = job.checkpoint.metadata, job.model.preprocessing
    log.info("Building the %s engine for %s", precision, job.target)
    _write_engine(order, lowered, folder, job.max_batch)
    images = tuple(file.name for file in self_test.write_images(folder, preprocessing))
    files = {file.name: hash_file(file) for file in sorted(folder.iterdir())}
    tasks, sharing, parameters = [], None, job.checkpoint.describe()["adapter_parameters"]
    for name, own in order.jobs.items():
        task, weights = draft_task(name, own, images, shared=layers is not None)
        tasks.append(task)
        if weights:
            (folder / task_file(task)).write_bytes(weights)
    if layers is not None:
        parameters, digest = len(order.example()[0]), reductions_digest(job.checkpoint)
        sharing = Sharing(parameters, job.model.head.in_features, metadata.backbone_sha256, digest)
    manifest = Manifest(
        format=FORMAT,
        format_version=FOLDED if sharing is None else SHARED,
        target=job.target,
        precision=precision,  # type: ignore[arg-type]
        max_batch=job.max_batch,
        built_with=job.plan.built_with,
        backbone=metadata.recipe.backbone,
        flow_layers=layers or metadata.recipe.flow_layers,
        adapter_parameters=parameters,
        preprocessing=preprocessing,
        tasks=tuple(tasks),
        files=files,
        verification=None,
        reductions=job.checkpoint.reductions,
        sharing=sharing,
    )
    engine = Classifier.untested(Bundle(folder, manifest), job.plan.device, job.threads)
    return _with_bf16_if_harmless(order, engine) if precision == "int8" and job.plan.bf16_around_int8 else engine


def _with_bf16_if_harmless(order: Order, plain: Classifier) -> Classifier:
    """Beside INT8's rounding, that of bf16 in the float parts seldom counts. This goes by training images."""
    bundle = replace(plain.bundle, manifest=replace(plain.bundle.manifest, bf16_around_int8=True))
    engines = plain, Classifier.untested(bundle, order.first.plan.device, order.first.threads)
    for name, job in order.jobs.items():
        views = {index: engine.for_task(name) for index, engine in enumerate(engines)}
        samples = job.evidence.for_calibration()[:_BF16_IMAGES]
        pixels = np.concatenate(list(pixels_of(samples, job.model, "Trying bf16")))
        expected = job.model.logits(pixels)
        errors = [np.linalg.norm([view.logits(x[None])[0] for x in pixels] - expected) for view in views.values()]
        if not errors[1] <= _BF16_ERROR * errors[0]:
            return plain
    times = latencies(views, seconds=0.2)
    return engines[bool(times[1] < times[0])]


def certify(order: Order, classifier: Classifier, diagnose: bool) -> Classifier:
    """Put each task of a built engine through the gate and write the manifest, or raise CheckFailedError."""
    manifest, shared = classifier.bundle.manifest, order.shared_layers is not None
    tasks = tuple(judge_task(name, job, classifier, diagnose and not shared) for name, job in order.jobs.items())
    if shared:
        manifest = replace(manifest, tasks=tasks)
    else:
        manifest = replace(manifest, tasks=(replace(tasks[0], verification=None),), verification=tasks[0].verification)
    classifier.bundle = Bundle(classifier.bundle.path, manifest)
    classifier.bundle.write_manifest()
    return classifier


def judge_task(name: str, job: Job, engine: Classifier, diagnose: bool = False) -> Task:
    """The task with its verdict and its self-test."""
    bundle, precision, classifier = engine.bundle, engine.precision, engine.for_task(name)
    task = bundle.task(name)
    generated = job.references.on_generated([bundle.path / file for file in task.self_test.images])
    reference = job.references.for_precision(precision) or generated
    verification = check_parity(classifier, reference, job.max_drop)
    on_generated = classifier.self_test_logits()
    error = generated.error(on_generated, precision)
    failure = verification.reason if verification.verdict == "failed" else None
    if failure is None and not error <= (FP32_TOLERANCE if precision == "fp32" else sys.float_info.max):
        failure, reference = f"on the self-test's images, a logit is off by {error:.2g}", generated
    if failure is not None:
        subject = f" for the task {name}" if bundle.manifest.sharing else ""
        message = f"The {precision} engine failed the parity gate{subject}: {failure}."
        if diagnose:
            log.info("Looking for the block at fault")
            with contextlib.suppress(UnavailableError):  # The failure stands, whether or not it can be placed.
                lowered, target = lower(job.alone(), precision), TARGETS[job.target]
                message += " " + first_divergence(job.model, lowered, classifier, target, job.plan, reference)
        raise CheckFailedError(message)
    return replace(task, self_test=self_test.settle(precision, generated, on_generated), verification=verification)


def build_for_timing(order: Order, precision: str, like: Bundle, folder: Path) -> Classifier:
    """An engine that is only timed, so it needs no gate."""
    model = fp16.to_half(order.fold()) if precision == "fp16" else order.fold()
    _write_engine(order, model.cpu(), folder, max_batch=1)
    self_test.write_images(folder, like.manifest.preprocessing)
    task = like.manifest.tasks[0]
    manifest = replace(like.manifest, precision=precision, max_batch=1, tasks=(task,), bf16_around_int8=False)  # type: ignore[arg-type]
    weights = {task.name: like.task_weights(task)} if manifest.sharing else {}
    return Classifier.untested(
        Bundle(folder, manifest, unwritten=weights), order.first.plan.device, order.first.threads
    )
