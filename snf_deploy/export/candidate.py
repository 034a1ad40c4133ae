"""Building a bundle at one precision and putting it through the parity gate."""

import contextlib
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from torch import Tensor

from snf_deploy.errors import CheckFailedError, UnavailableError
from snf_deploy.export import fp16, int8, self_test
from snf_deploy.export.divergence import first_divergence
from snf_deploy.export.evidence import FP32_IMAGES, Evidence, References, pixels_of
from snf_deploy.export.graph import to_onnx
from snf_deploy.export.parity import DEFAULT_MAX_DROP, NO_BUDGET, check_parity
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.targets import TARGETS
from snf_deploy.export.targets.target import Plan
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint, Optimization
from snf_deploy.model.folded import Folded
from snf_deploy.model.reductions import Reduction
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle, hash_file
from snf_deploy.runtime.manifest import FORMAT, FORMAT_VERSION, FP32_TOLERANCE, Manifest, Task
from snf_deploy.runtime.trust import self_test_logits


@dataclass(frozen=True)
class Job:
    """Everything about an export but its precision."""

    checkpoint: Checkpoint
    evidence: Evidence
    references: References
    target: str
    plan: Plan
    max_batch: int
    max_drop: float
    threads: int | None

    @property
    def model(self) -> Adapted:
        return self.references.model

    def optimized(
        self, reductions: tuple[Reduction, ...], changed: dict[str, Tensor], smoothing: float = Scheme.smoothing
    ) -> "Job":
        """The same export, of another optimization of the same original model."""
        whole = not (reductions or changed)
        budget = DEFAULT_MAX_DROP if whole and self.max_drop >= NO_BUDGET else self.max_drop
        optimization = Optimization(reductions, budget, smoothing)
        checkpoint = replace(self.checkpoint, optimization=optimization, changed=changed)
        evidence = replace(self.evidence, reduced=checkpoint.is_reduced)
        references = References(checkpoint, self.references.original, evidence)
        return replace(self, checkpoint=checkpoint, evidence=evidence, references=references)


def lower(job: Job, precision: str) -> Folded:
    """The folded model at `precision`, on the CPU. bf16 is chosen when the engine is compiled."""
    model, evidence = job.model.fold(), job.evidence
    if precision == "fp16":
        fp16.check_range(model, pixels_of(evidence.for_judging("fp16")[:FP32_IMAGES], job.model, "Checking ranges"))
        model = fp16.to_half(model)
    elif precision == "int8":
        scheme, optimization = job.plan.scheme, job.checkpoint.optimization
        scheme = scheme if optimization is None else replace(scheme, smoothing=optimization.smoothing)
        model = int8.quantize(model, pixels_of(evidence.for_calibration(), job.model, "Calibrating"), scheme)
    return model.cpu()


def build(job: Job, precision: str, folder: Path) -> Classifier:
    """Write an engine into the new `folder`. It has no manifest until it is certified."""
    metadata, preprocessing = job.checkpoint.metadata, job.model.preprocessing
    lowered = lower(job, precision)
    log.info("Building the %s engine for %s", precision, job.target)
    folder.mkdir()
    TARGETS[job.target].write(to_onnx(lowered, preprocessing), folder, job.max_batch, job.plan)

    generated = job.references.on_generated(self_test.write_images(folder, preprocessing))
    # The self-test starts as fp32's, and is settled once the engine has run.
    task = Task(job.checkpoint.path.stem, metadata.labels, self_test.settle("fp32", generated, generated.logits))
    manifest = Manifest(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        target=job.target,
        precision=precision,  # type: ignore[arg-type]
        max_batch=job.max_batch,
        built_with=job.plan.built_with,
        backbone=metadata.recipe.backbone,
        flow_layers=metadata.recipe.flow_layers,
        adapter_parameters=job.checkpoint.describe()["adapter_parameters"],
        preprocessing=preprocessing,
        tasks=(task,),
        files={file.name: hash_file(file) for file in sorted(folder.iterdir())},
        verification=None,
        reductions=job.checkpoint.reductions,
    )
    return Classifier.untested(Bundle(folder, manifest), job.plan.device, job.threads)


def certify(job: Job, classifier: Classifier, diagnose: bool) -> Classifier:
    """Put a built engine through the gate and write its manifest, or raise CheckFailedError."""
    folder, manifest, precision = classifier.bundle.path, classifier.bundle.manifest, classifier.precision
    generated = job.references.on_generated([folder / name for name in manifest.tasks[0].self_test.images])
    reference = job.references.for_precision(precision) or generated
    verification = check_parity(classifier, reference, job.max_drop)
    on_generated = self_test_logits(classifier.bundle, classifier.engine)
    error = generated.error(on_generated, precision)
    failure = verification.reason if verification.verdict == "failed" else None
    if failure is None and not error <= (FP32_TOLERANCE if precision == "fp32" else sys.float_info.max):
        failure, reference = f"on the self-test's images, a logit is off by {error:.2g}", generated
    if failure is not None:
        message = f"The {precision} engine failed the parity gate: {failure}."
        if diagnose:
            log.info("Looking for the block at fault")
            with contextlib.suppress(UnavailableError):  # The failure stands, whether or not it can be placed.
                lowered, target = lower(job, precision), TARGETS[job.target]
                message += " " + first_divergence(job.model, lowered, classifier, target, job.plan, reference)
        raise CheckFailedError(message)

    task = replace(manifest.tasks[0], self_test=self_test.settle(precision, generated, on_generated))
    classifier.bundle = Bundle(folder, replace(manifest, tasks=(task,), verification=verification))
    classifier.bundle.write_manifest()
    return classifier


def build_for_timing(job: Job, precision: str, like: Bundle, folder: Path) -> Classifier:
    """An engine that is only timed, so it needs no gate."""
    folder.mkdir()
    manifest = replace(like.manifest, precision=precision, max_batch=1)  # type: ignore[arg-type]
    model = fp16.to_half(job.model.fold()) if precision == "fp16" else job.model.fold()
    TARGETS[job.target].write(to_onnx(model.cpu(), manifest.preprocessing), folder, 1, job.plan)
    return Classifier.untested(Bundle(folder, manifest), job.plan.device, job.threads)
