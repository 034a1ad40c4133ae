"""The costly steps of a search: repairing a cut, and building its engine. Each is remembered once it is done."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from snf_deploy.data.images import load_batches
from snf_deploy.export.candidate import build
from snf_deploy.export.job import Job
from snf_deploy.export.scheme import Scheme
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import changed_tensors
from snf_deploy.model.reductions import Reduction
from snf_deploy.optimize.cuts import Cut, Reduced, in_words
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.material import Material
from snf_deploy.optimize.repair import Moving, repair
from snf_deploy.optimize.screening import Rating, Screening
from snf_deploy.optimize.views import Views, features_of
from snf_deploy.progress import log, track
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.manifest import Manifest
from snf_deploy.runtime.timing import latencies

_BITS = {"int8": 8, "fp16": 16, "bf16": 16, "fp32": 32}


@dataclass(frozen=True, eq=False)
class Student:
    """A model that could be exported."""

    history: tuple[Any, ...]  # Its cut and each repair since, which together identify it.
    operations: float
    reductions: tuple[Reduction, ...]
    changed: dict[str, Tensor]
    divergence: float  # From the original, on the views to choose by.

    def __str__(self) -> str:
        return "; ".join([in_words(self.reductions), *self.history[1:]])


@dataclass(frozen=True, eq=False)
class Trial:
    """A student's engine, which has not been through the gate."""

    student: Student
    smoothing: float
    bundle: Bundle
    divergence: float
    latency: float | None  # Milliseconds for one image, if the device is here.

    @property
    def precision(self) -> str:
        return self.bundle.manifest.precision

    @property
    def cost(self) -> float:
        """For a device that is not here, the operations weighted by their width."""
        return self.student.operations * _BITS[self.precision] if self.latency is None else self.latency

    def __str__(self) -> str:
        return f"{self.student}; {self.precision}"


class Workshop:
    def __init__(self, plain: Job, material: Material, screening: Screening, journal: Journal) -> None:
        """`plain` would export the original model, as a checkpoint with no reductions."""
        self._plain, self._material, self._screening, self._journal = plain, material, screening, journal
        self.whole = Student((Cut(),), screening.whole.operations, (), {}, 0.0)
        self.build_seconds = 0.0  # The longest so far.

    def job(self, student: Student, smoothing: float = Scheme.smoothing) -> Job:
        return self._plain.optimized(student.reductions, student.changed, smoothing)

    def is_repaired(self, rating: Rating, moving: Moving) -> bool:
        return self._journal.path("student", _history(rating, moving)).exists()

    def repaired(self, rating: Rating, moving: Moving) -> Student:
        def make() -> Reduced:
            reduced, material = self._screening.build(rating.cut), self._material
            return replace(reduced, model=repair(reduced.model, material.lessons, material.yardstick, moving))

        return self._student(_history(rating, moving), rating.operations, make)

    def against_engine(self, trial: Trial) -> Student:
        """Tunes the model towards the logits that its engine's rounding will turn into the original's."""
        student, material = trial.student, self._material

        def make() -> Reduced:
            model, lessons = self.job(student).model, material.lessons
            rounding = _engine_logits(self.open(trial.bundle), model, lessons) - _eager_logits(model, lessons)
            lessons = replace(lessons, logits=lessons.logits - rounding)
            return Reduced(student.reductions, repair(model, lessons, material.yardstick, "flows"))

        history = *student.history, f"tuned flows against {trial.precision}"
        return self._student(history, student.operations, make, self._engine_key(trial.smoothing))

    def _student(self, history: Any, operations: float, make: Callable[[], Reduced], *context: object) -> Student:
        def compute() -> dict[str, Any]:
            reduced, choice = make(), self._material.choice
            return {
                "reductions": msgspec.to_builtins(reduced.reductions),
                "changed": changed_tensors(self._plain.model, reduced.reductions, reduced.model),
                "divergence": self._divergence(_eager_logits(reduced.model, choice), choice.logits),
            }

        saved = self._journal.within(*context).remember("student", history, compute)
        reductions = msgspec.convert(saved["reductions"], tuple[Reduction, ...])
        student = Student(history, operations, reductions, saved["changed"], saved["divergence"])
        log.info("Tried %s: %.2f points", student, self._material.yardstick.drop(student.divergence))
        return student

    def built(self, student: Student, precision: str, smoothing: float = Scheme.smoothing) -> Trial:
        journal, plain = self._journal.within(self._engine_key(smoothing)), self._plain
        folder, engines = journal.path("bundle", student.history, precision), []

        def compute() -> dict[str, Any]:
            start, job = time.monotonic(), self.job(student, smoothing)
            shutil.rmtree(folder, ignore_errors=True)  # What an interruption left.
            engines.append(engine := build(job.alone(), precision, folder))
            divergence = student.divergence
            if precision != "fp32":
                choice = self._material.choice
                divergence = self._divergence(_engine_logits(engine, job.model, choice), choice.logits)
            manifest = msgspec.to_builtins(engine.bundle.manifest)
            return {"manifest": manifest, "divergence": divergence, "seconds": time.monotonic() - start}

        saved = journal.remember("engine", (student.history, precision), compute)
        self.build_seconds = max(self.build_seconds, saved["seconds"])
        bundle = Bundle(folder, msgspec.convert(saved["manifest"], Manifest))
        latency = self.time(student, engines[0] if engines else self.open(bundle)) if plain.plan.engine_runs else None
        trial, timed = Trial(student, smoothing, bundle, saved["divergence"], latency), ""
        if latency is not None:
            timed = f", {latency:.3g} ms"
        log.info("Built %s: %.2f points%s", trial, self._material.yardstick.drop(trial.divergence), timed)
        return trial

    def held_out_divergence(self, trial: Trial) -> float:
        """On the scale of the views."""
        if not trial.divergence:
            return 0.0
        engine, material = self.open(trial.bundle), self._material
        files = track([sample.path for sample in material.evidence.unseen], "Judging it", len(material.held_out))
        images = load_batches(files, engine.preprocessing, 1)
        logits = torch.from_numpy(np.concatenate(list(map(engine.logits, images))))
        return self._divergence(logits, material.held_out) / material.yardstick.familiarity

    def open(self, bundle: Bundle) -> Classifier:
        return Classifier.untested(bundle, self._plain.plan.device, self._plain.threads)

    def time(self, student: Student, engine: Classifier) -> float:
        return latencies({student: engine}, seconds=1)[student]

    def _engine_key(self, smoothing: float) -> object:
        plain = self._plain
        return plain.target, plain.plan.built_with, plain.plan.device, plain.max_batch, smoothing

    def _divergence(self, logits: Tensor, original: Tensor) -> float:
        divergence = self._material.yardstick.divergence(logits, original)
        return float(divergence.nan_to_num(torch.inf, torch.inf))


def _history(rating: Rating, moving: Moving) -> tuple[Cut, str]:
    return rating.cut, f"tuned {moving}"


def _eager_logits(model: Adapted, views: Views) -> Tensor:
    with torch.no_grad():
        return model.head(features_of(model, views, "Rating the model", exact=True)).cpu()


def _engine_logits(engine: Classifier, model: Adapted, views: Views) -> Tensor:
    batches = views.batches(model, f"Rating the {engine.precision} engine")
    # One at a time, since a batch would load the engine a second time.
    return torch.cat([torch.from_numpy(engine.logits(x[None])) for pixels in batches for x in pixels.cpu().numpy()])
