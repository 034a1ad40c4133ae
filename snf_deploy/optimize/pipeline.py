"""From a checkpoint to the fastest bundle that stays within a budget."""

import importlib.metadata
import math
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from snf_deploy.data.split import file_hash
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.export.candidate import certify
from snf_deploy.export.evidence import References
from snf_deploy.export.job import Job
from snf_deploy.export.parity import DEFAULT_MAX_DROP, NO_BUDGET
from snf_deploy.export.pipeline import check_request, optional_path, original_model, plan_for
from snf_deploy.export.scheme import Scheme
from snf_deploy.model.checkpoint import Checkpoint, Optimization, load_checkpoint, relative_location, save_checkpoint
from snf_deploy.model.device import explain_memory_errors, reuse_freed_memory
from snf_deploy.model.pretrained import hash_weights
from snf_deploy.optimize.clock import Clock
from snf_deploy.optimize.journal import Journal, work_folder
from snf_deploy.optimize.material import Images, find_images_for, prepare
from snf_deploy.optimize.reach import check_reachable
from snf_deploy.optimize.search import Search
from snf_deploy.optimize.trials import Trial
from snf_deploy.progress import log
from snf_deploy.runtime.bundle import Bundle, check_replaceable, open_bundle
from snf_deploy.staging import PathLike, stage_of, staged

DEFAULT_TIME_LIMIT = 45.0


@dataclass(frozen=True)
class Finding:
    """One engine that the search built."""

    description: str
    precision: str
    less_work: float  # The whole model's multiplications over this one's.
    expected_drop: float  # In points, from its divergence on the images that the search chose by.
    latency_ms: float | None  # None if the device is not here.


@dataclass(frozen=True)
class Result:
    bundle: Bundle
    checkpoint: Checkpoint
    expected_drop: float  # In points, from the engine's divergence on the held-out images.
    chosen: Finding
    plain: Finding  # What `snf export` gives.
    trials: tuple[Finding, ...]
    refused: tuple[str, ...]  # Why the held-out images turned down any better trials.
    ran_out_of_time: bool

    @property
    def is_plain(self) -> bool:
        return not self.checkpoint.is_reduced and self.chosen.precision != "int8"

    def describe(self) -> dict[str, Any]:
        names = "expected_drop", "chosen", "plain", "trials", "refused", "ran_out_of_time"
        facts = {name: getattr(self, name) for name in names}
        paths = {"path": str(self.bundle.path), "checkpoint": str(self.checkpoint.path)}
        return {**paths, **self.bundle.describe(), "moved_weights": self.checkpoint.moved_weights, **facts}


@explain_memory_errors("Use --device cpu.")
def optimize(
    checkpoint: PathLike,
    target: str,
    out: PathLike | None = None,
    *,
    max_drop: float | None = None,
    max_latency: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    data: PathLike | None = None,
    unlabelled: PathLike | None = None,
    work: PathLike | None = None,
    max_batch: int = 16,
    build_on_device: bool = False,
    weights: PathLike | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
) -> Result:
    """Write the fastest bundle that is expected to lose at most `max_drop` points (1), and its checkpoint.

    With `max_latency` in milliseconds, write the most faithful one that is as fast. `time_limit` is in minutes.
    By default `run.pt` gives `run-fast.<target>` and `run-fast.pt` beside it.
    """
    check_request(target, "auto", max_batch, max_drop)
    for flag, value, unit in (("--max-latency", max_latency, "milliseconds"), ("--time-limit", time_limit, "minutes")):
        if value is not None and not (math.isfinite(value) and value > 0):
            raise InputError(f"{flag} is {value:g}. Give a number of {unit} above 0.")
    if max_drop is None:
        max_drop = DEFAULT_MAX_DROP if max_latency is None else NO_BUDGET
    clock, source = Clock(time_limit), load_checkpoint(checkpoint)
    plan = plan_for(target, device, "auto", build_on_device)
    if max_latency is not None and not plan.engine_runs:
        raise InputError(f"--max-latency needs a device that runs {target} engines, and none is here. Use --max-drop.")
    out = source.path.with_name(f"{source.path.stem}-fast.{target}") if out is None else Path(out)
    beside = _checkpoint_beside(out, source, target)

    with (
        work_folder(Path(work or out.with_name(f"{out.name}.search")), keep=work is not None) as journal,
        staged(out, overwrite, check_replaceable) as folder,
        staged(beside, overwrite, _check_optimized) as file,
    ):
        images = find_images_for(source, optional_path(data), optional_path(unlabelled))
        original = original_model(source, weights, device, threads)
        start = _starting_point(source, beside, images, max_drop, optional_path(data), optional_path(weights))
        references = References(start, original, images.evidence)
        plain = Job(start, images.evidence, references, target, plan, max_batch, max_drop, threads)
        reuse_freed_memory()
        if max_latency is not None:
            check_reachable(plain, max_latency, folder.parent)
        result = _search(plain, images, max_latency, Journal(journal, *_identity(plain, images)), clock)
        shutil.copytree(result.bundle.path, folder)
        save_checkpoint(result.checkpoint, file)
    return replace(result, bundle=open_bundle(out))


def _search(plain: Job, images: Images, max_latency: float | None, journal: Journal, clock: Clock) -> Result:
    material = prepare(plain.checkpoint, plain.model, images, journal, clock)
    answers = zip(material.evidence.unseen, material.held_out, strict=True)
    checkpoint = replace(plain.checkpoint, original_logits={file_hash(s.path): row.clone() for s, row in answers})
    plain = replace(plain, checkpoint=checkpoint, evidence=material.evidence)
    sizes = len(material.evidence.unseen), len(material.choice), len(material.lessons)
    search = Search(plain, material, journal.within(sizes, _method()), clock)

    def finding(trial: Trial) -> Finding:
        less_work = search.baseline.student.operations / trial.student.operations
        drop = material.yardstick.drop(trial.divergence)
        return Finding(str(trial.student), trial.precision, less_work, drop, trial.latency)

    refused: list[str] = []

    def refuse(reason: str) -> None:
        log.warning("Turned down: %s", reason)
        refused.append(reason)

    # The held-out images can turn a trial down. They never rank them.
    for trial in (
        search.within_latency(max_latency, plain.max_drop) if max_latency else search.within_budget(plain.max_drop)
    ):
        if (expected := material.yardstick.drop(search.held_out_divergence(trial))) > plain.max_drop:
            refuse(f"{trial}. On the held-out images, its expected drop is {expected:.2f} points.")
            continue
        job, manifest = search.workshop.job(trial.student, trial.smoothing), trial.bundle.manifest
        task = replace(manifest.tasks[0], name=checkpoint.path.stem)
        engine = search.workshop.open(replace(trial.bundle, manifest=replace(manifest, tasks=(task,))))
        try:
            bundle = certify(job.alone(), engine, diagnose=False).bundle
        except CheckFailedError as error:
            refuse(f"{trial.student}. {error}")
            continue
        findings = finding(trial), finding(search.baseline), tuple(map(finding, search.trials))
        return Result(bundle, job.checkpoint, expected, *findings, tuple(refused), clock.ran_out)
    raise CheckFailedError(" ".join([*refused[-1:], "No bundle was written."]))


def _checkpoint_beside(out: Path, source: Checkpoint, target: str) -> Path:
    beside = out.with_suffix(".pt") if out.name else out
    if beside.resolve() in (out.resolve(), source.path.resolve()):
        raise InputError(f"With --out {out}, the optimized checkpoint would replace {beside}. Choose another name.")
    # A search that was killed between its two outputs has left its stage behind.
    if (
        beside.is_file()
        and not (out.exists() or stage_of(out).exists())
        and load_checkpoint(beside).optimization is not None
    ):
        raise InputError(
            f"{beside} belongs to an earlier search. Choose another --out, or take its result to {target} with "
            f"`snf export --checkpoint {beside}`."
        )
    return beside


def _check_optimized(path: Path) -> None:
    if load_checkpoint(path).optimization is None:
        raise InputError("It is a checkpoint that `snf train` wrote.")


def _starting_point(
    source: Checkpoint, path: Path, images: Images, max_drop: float, data: Path | None, weights: Path | None
) -> Checkpoint:
    """The original model as a checkpoint at `path`. Any earlier optimization is set aside, so budgets never stack."""
    before = source.metadata
    if weights is None and before.weights is not None:
        weights = source.locate(before.weights)
    after = replace(
        before,
        data=tuple(relative_location(folder, path) for folder in ([data] if data else map(source.locate, before.data))),
        weights=None if weights is None else relative_location(weights, path),
        images=images.records,
    )
    return Checkpoint(path, after, source.state, Optimization((), max_drop, Scheme.smoothing))


def _identity(plain: Job, images: Images) -> list[object]:
    """All that the original model's answers depend on."""
    files = [*images.learning, *(sample.path for sample in images.evidence.unseen)]
    model = plain.model
    return [
        importlib.metadata.version("snf-deploy"),
        plain.checkpoint.metadata.recipe,
        plain.checkpoint.metadata.labels,
        plain.checkpoint.metadata.backbone_sha256,
        hash_weights(model.trainable()),
        len(images.learning),
        list(map(file_hash, files)),
    ]


def _method() -> list[str]:
    """Trials are stored by their levels, which mean something else once the search itself has changed."""
    return [
        file_hash(Path(__file__).with_name(f"{name}.py"))
        for name in ("cuts", "pruning", "readout", "repair", "yardstick")
    ]
