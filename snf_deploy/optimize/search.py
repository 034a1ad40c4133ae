"""Which trials to run, and in what order."""

import math
import time

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.candidate import Job
from snf_deploy.export.scheme import Scheme
from snf_deploy.optimize.clock import Clock
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.material import Material
from snf_deploy.optimize.repair import Moving, passes
from snf_deploy.optimize.screening import Rating, Screening
from snf_deploy.optimize.trials import Student, Trial, Workshop
from snf_deploy.optimize.views import BATCH, features_of
from snf_deploy.progress import log
from snf_deploy.runtime.timing import latencies

# The search aims for this share of the budget, since its winner tends to look better than it is.
MARGIN = 0.8
_SMOOTHINGS = Scheme.smoothing, 0.75, 0.25
# INT8 gets other settings if it costs more than this share of the divergence that is allowed.
_COSTLY = 0.3
# The share of a screened cut's divergence that is expected to be left after each repair, until one has been seen.
_LEFT = {"head": 0.9, "flows": 0.65}
# All weights are tuned where the flows miss by no more than this factor.
_NEAR_MISS = 1.3
_ROUNDS = 3
# Work that differs by less than this factor is not worth another repair. Within its cube, only timing tells.
_ALIKE = 1.06
_BITS = {"int8": 8, "fp16": 16, "bf16": 16, "fp32": 32}


class Search:
    def __init__(self, plain: Job, material: Material, journal: Journal, clock: Clock) -> None:
        self._plain, self._material, self._clock = plain, material, clock
        self._screening = Screening(plain.model, material, journal, clock)
        self.workshop = Workshop(plain, material, self._screening, journal)
        self.trials: list[Trial] = []
        start = time.monotonic()
        features_of(plain.model, material.lessons[:BATCH], "Timing the model")
        self._seconds_per_image = (time.monotonic() - start) / BATCH

    def costs(self, trials: list[Trial]) -> dict[Trial, float]:
        """Milliseconds for one image. For a device that is not here, operations weighted by their width."""
        if self._plain.plan.engine_runs:
            return latencies({trial: trial.engine for trial in trials}, seconds=0.5 * len(trials))
        return {trial: trial.student.operations * _BITS[trial.engine.precision] for trial in trials}

    def plain_export(self, precisions: tuple[str, ...]) -> Trial:
        """The whole model in the first of these precisions that can be built."""
        for precision in precisions[:-1]:
            try:
                return self._build(self.workshop.whole, precision)
            except (CheckFailedError, UnavailableError) as error:
                log.warning("%s", error)
        return self._build(self.workshop.whole, precisions[-1])

    def within_budget(self, plain: Trial, max_drop: float) -> list[Trial]:
        """The trials that are expected to lose no more, fastest first."""
        allowed = self._material.yardstick.allowed(MARGIN * max_drop)
        fitting = [trial for trial in (plain, *self._quantized(allowed)) if trial.divergence <= allowed]
        base = min(costs := self.costs(fitting), key=costs.__getitem__) if fitting else self.plain_export(("fp32",))
        finalists: list[Trial] = []
        for student in self._students(allowed - base.divergence):
            if finalists and (
                student.operations > _ALIKE**3 * finalists[0].student.operations or not self._can_build()
            ):
                break
            if (trial := self._finish(student, base, allowed)).divergence <= allowed:
                finalists.append(trial)
        costs = self.costs(list(dict.fromkeys([*finalists, *fitting, base])))
        return sorted(costs, key=costs.__getitem__)

    def within_latency(self, plain: Trial, limit: float) -> list[Trial]:
        """The trials that are fast enough, most faithful first."""
        costs = self.costs([plain, *self._quantized(self._material.yardstick.allowed(1.0))])
        base = min(costs, key=costs.__getitem__)
        latency, operations = costs[base], base.student.operations
        while latency > limit:
            rating = self._screening.walk(math.inf, operations * min(limit / latency, 1 / _ALIKE))
            if rating.operations >= operations:
                reason = "within the time limit" if self._clock.ran_out else "at all"
                raise InputError(
                    f"--max-latency {limit:g} ms was not reached {reason}: the fastest engine took {latency:.3g} ms. "
                    f"Raise it{' or --time-limit' * self._clock.ran_out}, or train a smaller backbone."
                )
            trial = self._build(self.workshop.repaired(rating, "head"), base.engine.precision, base.smoothing)
            latency = costs[trial] = self.costs([trial])[trial]
            operations = rating.operations
            if latency <= limit and (best := self._best_repair(rating, trial.student)) is not trial.student:
                costs[self._build(best, base.engine.precision, base.smoothing)] = latency  # Its graph is the same.
        return sorted((trial for trial, cost in costs.items() if cost <= limit), key=lambda trial: trial.divergence)

    def _best_repair(self, rating: Rating, refitted: Student) -> Student:
        students = [refitted]
        if flows := self._repair(rating, "flows"):
            students += filter(None, [flows, self._repair(flows, "all weights")])
        return min(students, key=lambda student: student.divergence)

    def _quantized(self, allowed: float) -> list[Trial]:
        """The whole model in INT8 under the best settings, where the device has INT8."""
        if not self._plain.plan.runs_int8:
            return []
        trials: list[Trial] = []
        for smoothing in _SMOOTHINGS:
            if trials and (min(trial.divergence for trial in trials) <= _COSTLY * allowed or not self._can_build(0.5)):
                break
            trials.append(self._build(self.workshop.whole, "int8", smoothing))
        return [self._mend_rounding(min(trials, key=lambda trial: trial.divergence), allowed)]

    def _students(self, room: float) -> list[Student]:
        """Repaired models that diverge by no more than `room`, least work first.

        A refitted head comes first, so that a search which runs out of time has something to show.
        """
        fitting, failed, left = [self.workshop.whole], 0.0, _LEFT["head"]
        moving: Moving = "head"
        for _ in range(1 + _ROUNDS):
            rating = self._screening.walk(room / left)
            if not failed * _ALIKE < rating.operations < fitting[0].operations / _ALIKE:
                if moving == "flows":
                    break
                moving, left = "flows", _LEFT["flows"]
                continue
            if not (student := self._repair(rating, moving)):
                if moving == "head" or len(fitting) > 1:
                    break
                moving, left = "head", left * _LEFT["head"] / _LEFT["flows"]
                continue
            left = student.divergence / max(rating.divergence, 1e-12) * (1 if student.divergence <= room else _ALIKE)
            if moving == "flows" and room < student.divergence <= _NEAR_MISS * room:
                student = self._repair(student, "all weights") or student
            if student.divergence <= room:
                fitting.insert(0, student)
            elif moving == "flows":
                failed = rating.operations
            left = min(max(left, 0.25), 1e6)
            if moving == "head":
                moving, left = "flows", left * _LEFT["flows"] / _LEFT["head"]
        return fitting[:-1]

    def _repair(self, start: Rating | Student, moving: Moving) -> Student | None:
        images = passes(moving, len(self._material.lessons)) + len(self._material.choice)
        done = self.workshop.is_done(self.workshop.history(start, moving))
        return self.workshop.repaired(start, moving) if done or self._has_time(images, start.operations) else None

    def _finish(self, student: Student, base: Trial, allowed: float) -> Trial:
        return self._mend_rounding(self._build(student, base.engine.precision, base.smoothing), allowed)

    def _mend_rounding(self, trial: Trial, allowed: float) -> Trial:
        """If it is INT8 that puts a trial over the budget, the flows and the head learn to undo its rounding."""
        lessons, student = len(self._material.lessons), trial.student
        if trial.divergence <= allowed or trial.engine.precision != "int8":
            return trial
        if not self._has_time(passes("flows", lessons) + 2 * lessons, student.operations):
            return trial
        mended = self._build(self.workshop.against_engine(trial, "flows"), "int8", trial.smoothing)
        return min(trial, mended, key=lambda trial: trial.divergence)

    def _build(self, student: Student, precision: str, smoothing: float = _SMOOTHINGS[0]) -> Trial:
        self.trials.append(trial := self.workshop.built(student, precision, smoothing))
        # One more engine, and then the gate, which runs it beside its eager model.
        gate = 1.5 * len(self._material.evidence.unseen) * self._seconds_per_image
        self._clock.reserve = self.workshop.build_seconds + gate
        return trial

    def _can_build(self, share: float = 1.0) -> bool:
        return self._clock.allows(self.workshop.build_seconds, share)

    def _has_time(self, images: float, operations: float) -> bool:
        # Smaller models do fewer operations a second.
        share = (operations / self.workshop.whole.operations) ** 0.85
        return self._clock.allows(images * share * self._seconds_per_image)
