"""Which trials to run, and in what order."""

import math
from collections.abc import Iterator
from functools import cache

from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export.job import Job
from snf_deploy.export.scheme import Scheme
from snf_deploy.optimize.clock import Clock
from snf_deploy.optimize.cuts import Cut
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.material import Material
from snf_deploy.optimize.repair import Moving, passes
from snf_deploy.optimize.screening import Rating, Screening
from snf_deploy.optimize.trials import Student, Trial, Workshop
from snf_deploy.progress import log

# The search aims for this share of the budget, since its winner tends to look better than it is, and since the
# yardstick rests on the few mistakes that the original makes on the held-out images.
MARGIN = 0.5
# The whole model in INT8 is the best of only a few, so it needs less of a margin.
_WHOLE_MARGIN = 0.75
# After the parity gate has turned a trial down, the next may diverge by this share as much.
_RETREAT = 0.5
_SMOOTHINGS = Scheme.smoothing, 0.75, 0.25
# INT8 gets other settings if it costs more than this share of the divergence that is allowed.
_COSTLY = 0.3
# The share of a screened cut's divergence that is expected to be left after each repair, until one has been seen.
_LEFT = {"head": 0.9, "flows": 0.65}
_ROUNDS = 3
# Work that differs by less than this factor is not worth another repair. Within its cube, only timing tells.
_ALIKE = 1.06
# The work that a cut saves grows about as this power of the divergence that it may cause.
_RETURN = 0.4


class Search:
    def __init__(self, plain: Job, material: Material, journal: Journal, clock: Clock) -> None:
        self._plain, self._material, self._clock = plain, material, clock
        self._screening = Screening(plain.model, material, journal, clock)
        self.workshop = Workshop(plain, material, self._screening, journal)
        self.held_out_divergence = cache(self.workshop.held_out_divergence)
        self._trials: dict[tuple[object, ...], Trial | None] = {}
        self._repaired: list[Student] = []
        floats = (self._build(self.workshop.whole, precision) for precision in plain.plan.floats)
        if (baseline := next(filter(None, floats), None)) is None:
            raise UnavailableError(f"No {plain.target} engine could be built, even of the whole model.")
        self.baseline = baseline

    @property
    def trials(self) -> list[Trial]:
        return list(filter(None, self._trials.values()))

    def within_budget(self, max_drop: float) -> Iterator[Trial]:
        """The fastest trial that is expected to lose no more. Each further one is more careful, down to fp32."""
        aim = allowed = self._material.yardstick.allowed(MARGIN * max_drop)
        bases = [self.baseline, *self._quantized(allowed)]
        most = self._material.yardstick.allowed(_WHOLE_MARGIN * max_drop)
        spare, best = [base for base in bases[1:] if allowed <= base.divergence < most], None
        while fitting := [base for base in bases if base.divergence < allowed]:
            if best is None or self._can_build():
                base = min(fitting, key=lambda base: base.cost / (allowed - base.divergence) ** _RETURN)
                self._build_finalists(base, allowed)
            best = min((trial for trial in self.trials if trial.divergence < allowed), key=lambda trial: trial.cost)
            if spare and spare[0].cost < best.cost:
                yield spare.pop()
            yield best
            found = self.held_out_divergence(best)
            allowed = best.divergence * (aim / found if self._material.yardstick.drop(found) > max_drop else _RETREAT)
        yield from filter(None, [self._build(self.workshop.whole, "fp32")])

    def within_latency(self, limit: float, max_drop: float) -> Iterator[Trial]:
        """The trials that are fast enough and within the budget, most faithful first."""
        yardstick = self._material.yardstick
        last = base = self.baseline
        if base.cost > limit:
            last = base = min([base, *self._quantized(yardstick.allowed(1.0))], key=lambda trial: trial.cost)
        while last.cost > limit:
            rating = self._screening.walk(math.inf, last.student.operations * min(limit / last.cost, 1 / _ALIKE))
            refitted = self._repair(rating, "head") if rating.operations < last.student.operations else None
            if not (refitted and (trial := self._build(refitted, base.precision, base.smoothing))):
                hurried = self._clock.ran_out
                raise InputError(
                    f"--max-latency {limit:g} ms was not reached {'within the time limit' if hurried else 'at all'}: "
                    f"the fastest engine took {min(trial.cost for trial in self.trials):.3g} ms. "
                    f"Raise it{' or --time-limit' * hurried}, or train a smaller backbone."
                )
            if (last := trial).cost <= limit and (flows := self._repair(rating, "flows")):
                self._build(flows, base.precision, base.smoothing)
        fast = sorted((trial for trial in self.trials if trial.cost <= limit), key=lambda trial: trial.divergence)
        if (expected := yardstick.drop(fast[0].divergence)) > max_drop:
            raise CheckFailedError(
                f"The best engine within {limit:g} ms is expected to lose {expected:.1f} points, and "
                f"{max_drop:g} are allowed. Raise --max-drop or --max-latency. No bundle was written."
            )
        return (trial for trial in fast if yardstick.drop(trial.divergence) <= max_drop)

    def _quantized(self, allowed: float) -> list[Trial]:
        """The whole model in INT8 under the best settings, where the device has INT8."""
        trials: list[Trial] = []
        for smoothing in _SMOOTHINGS if self._plain.plan.runs_int8 and allowed else ():
            if any(trial.divergence <= _COSTLY * allowed for trial in trials) or not self._can_build(
                0.5 if trials else 1
            ):
                break
            trials += filter(None, [self._build(self.workshop.whole, "int8", smoothing)])
        return [self._mend_rounding(min(trials, key=lambda trial: trial.divergence), allowed)] if trials else []

    def _build_finalists(self, base: Trial, allowed: float) -> None:
        room, least, missed = allowed - base.divergence, math.inf, []
        self._repair_cuts(room)
        for student in self._fitting(room):
            if student.operations > _ALIKE**3 * least:
                break
            trial = self._build(student, base.precision, base.smoothing)
            if trial and self._mend_rounding(trial, allowed).divergence < allowed:
                least = min(least, student.operations)
            else:
                missed.append(student)
            if not self._can_build():
                return
        # A cut that INT8 puts over the budget may be the fastest in float, but a lighter cut in INT8 usually is.
        fastest = min(trial.cost for trial in self.trials if trial.divergence < allowed)
        if missed and self.baseline.cost * missed[0].operations / self.baseline.student.operations < fastest:
            self._build(missed[0], self.baseline.precision)

    def _fitting(self, room: float) -> list[Student]:
        fitting = (student for student in self._repaired if student.divergence < room)
        return sorted(fitting, key=lambda student: (student.operations, student.divergence))

    def _repair_cuts(self, room: float) -> None:
        """Each round aims anew, by how much of its screened divergence the last cut kept.

        A refitted head comes first, so that a search which runs out of time has something to show.
        """
        moving: Moving = "head"
        left, failed, rounds = _LEFT[moving], 0.0, 1 + _ROUNDS
        while rounds:
            rating = self._screening.walk(room / left)
            if rating.operations <= failed * _ALIKE and rating.divergence > 0:
                left = _ALIKE * room / rating.divergence
                continue
            best = next(iter(self._fitting(room)), self.workshop.whole)
            student = self._repair(rating, moving) if rating.operations < best.operations / _ALIKE else None
            if student is None and moving == "flows":
                if best is not self.workshop.whole or not self._clock.ran_out or rating.cut == Cut():
                    break
                moving, left, rounds = "head", left * _LEFT["head"] / _LEFT["flows"], min(rounds, 1)
                continue
            if student is not None:
                left = min(max(student.divergence / max(rating.divergence, 1e-12), 0.25), 1e6)
                if moving == "flows" and student.divergence >= room:
                    failed = rating.operations
            if moving == "head":
                moving, left = "flows", left * _LEFT["flows"] / _LEFT["head"]
            rounds -= 1

    def _repair(self, rating: Rating, moving: Moving) -> Student | None:
        """None if there is no time for it."""
        images = self._share(rating) * (passes(moving, len(self._material.lessons)) + len(self._material.choice))
        images += self._screening.images_to_build(rating.cut)
        if not (self.workshop.is_repaired(rating, moving) or self._clock.allows(images=images)):
            return None
        self._repaired.append(student := self.workshop.repaired(rating, moving))
        return student

    def _mend_rounding(self, trial: Trial, allowed: float) -> Trial:
        """If it is INT8 that puts a trial over the budget, the flows and the head learn to undo its rounding."""
        if trial.divergence < allowed or trial.precision != "int8":
            return trial
        lessons = len(self._material.lessons)
        images = self._share(trial.student) * (passes("flows", lessons) + 2 * lessons)
        if not self._clock.allows(self.workshop.build_seconds, images):
            return trial
        mended = self._build(self.workshop.against_engine(trial), "int8", trial.smoothing)
        return min(trial, mended or trial, key=lambda trial: trial.divergence)

    def _build(self, student: Student, precision: str, smoothing: float = _SMOOTHINGS[0]) -> Trial | None:
        """None if this engine cannot be built."""
        if (key := (student.history, precision, smoothing)) not in self._trials:
            try:
                self._trials[key] = self.workshop.built(student, precision, smoothing)
            except (CheckFailedError, UnavailableError) as error:
                self._trials[key] = None
                log.warning("%s", error)
        # One more engine, and then the verdict, which runs it twice, and its eager model in fp32.
        gate = 2 * len(self._material.evidence.unseen) * self._clock.seconds_per_image
        self._clock.reserve = self.workshop.build_seconds + gate
        return self._trials[key]

    def _can_build(self, share: float = 1.0) -> bool:
        return self._clock.allows(self.workshop.build_seconds, share=share)

    def _share(self, model: Rating | Student) -> float:
        """Of the original's time. Smaller models do fewer operations a second."""
        return (model.operations / self.workshop.whole.operations) ** 0.85
