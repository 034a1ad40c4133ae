"""Cheap scores: cuts rated with no training, and a greedy walk through them."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from torch import nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.optimize.clock import Clock
from snf_deploy.optimize.cuts import Cut, Reduced, Space, operations
from snf_deploy.optimize.journal import Journal
from snf_deploy.optimize.material import Material
from snf_deploy.optimize.pruning import Pruning
from snf_deploy.optimize.readout import fit_readout, mend_head
from snf_deploy.optimize.views import features_of
from snf_deploy.progress import log

_STUDY_VIEWS = 64, 48
# A step's last known price may be this much too high before it is passed over unmeasured.
_DOUBT = 1.5
# The share of the time by which screening ends. It goes on for longer while it has no cut to repair.
_UNTIL, _UNTIL_EMPTY_HANDED = 0.66, 0.85


@dataclass(frozen=True)
class Rating:
    cut: Cut
    operations: float
    divergence: float

    def price(self, step: "Rating") -> float:
        """The divergence that a step adds, for each factor e of work that it saves."""
        saving = math.log(self.operations / step.operations)
        return (step.divergence - self.divergence) / saving if saving > 0.02 else math.inf


class Screening:
    def __init__(self, original: Adapted, material: Material, journal: Journal, clock: Clock) -> None:
        self._material, self._journal, self._clock = material, journal, clock
        self.space = Space(original)
        self.whole = Rating(Cut(), operations(original), 0.0)
        self._head, self._study = lru_cache(None)(self._head_without), lru_cache(1)(self._study_without)
        self._studied: int | None = None
        self._shallower = journal.remember("depths", None, self._rate_depths)

    def build(self, cut: Cut) -> Reduced:
        reduced = self.space.shape(cut)
        if cut.dropped_blocks:
            reduced.model.head = self._head(cut.dropped_blocks).to(reduced.model.mean).requires_grad_(True)
        if cut.pruning and reduced.model.family.widths(reduced.model.backbone):
            pruning, model = self._study(cut.studied_without).prune(reduced.model, cut.channel_share)
            return Reduced((*reduced.reductions, pruning), model)
        return reduced

    def images_to_build(self, cut: Cut) -> float:
        """About how many images the original model could classify in the time that `build` takes."""
        return 3 * sum(_STUDY_VIEWS) if cut.pruning and cut.studied_without != self._studied else 0

    def walk(self, most_divergence: float, least_operations: float = 0) -> Rating:
        """Take the step with the lowest price, again and again, within these limits.

        Prices mostly rise along the way, so a step is rated anew only when its last price is the lowest.
        """
        here, prices, savings = self.whole, dict[str, float](), dict[str, float]()
        while here.operations > least_operations:
            steps, rated = dict(self.space.steps(here.cut)), dict[str, Rating]()
            jumps = self._jumps(here, most_divergence, least_operations)
            while steps or jumps:
                if "depth" not in steps and jumps:
                    best = min(range(len(jumps)), key=lambda index: jumps[index][1])
                    steps["depth"], prices["depth"], savings["depth"] = jumps[best]
                    del jumps[best:]  # If it goes too far, a shorter one may not.
                axis = min(steps, key=lambda axis: prices.get(axis, -math.inf))
                if axis in rated:
                    break
                hopeless = here.divergence + prices.get(axis, 0) * savings.get(axis, 0) / _DOUBT > most_divergence
                if not hopeless and (rating := self._rate(steps[axis], bool(rated) or here is not self.whole)):
                    prices[axis], savings[axis] = here.price(rating), math.log(here.operations / rating.operations)
                    if rating.divergence <= most_divergence and math.isfinite(prices[axis]):
                        rated[axis] = rating
                        continue
                del steps[axis]
            if not steps:
                return self._top_up(here, most_divergence, {axis: prices[axis] * savings[axis] for axis in savings})
            # Half of the last step may be enough.
            cut = dict(self.space.half_steps(here.cut)).get(axis) if rated[axis].operations < least_operations else None
            half = cut and self._rate(cut, has_a_cut=True)
            here = half if half and half.operations <= least_operations else rated[axis]
        return here

    def _top_up(self, here: Rating, most: float, added: dict[str, float]) -> Rating:
        """Where no step fits, half of one may. `added` has the divergence that each last added."""
        for axis, cut in sorted(self.space.half_steps(here.cut), key=lambda step: added.get(step[0], math.inf)):
            hopeless = here.divergence + added.get(axis, math.inf) / 2 / _DOUBT > most
            rating = None if hopeless else self._rate(cut, here is not self.whole)
            if rating and rating.divergence <= most and math.isfinite(here.price(rating)):
                return rating
        return here

    def _jumps(self, here: Rating, most: float, least: float) -> list[tuple[Cut, float, float]]:
        """Cuts with fewer blocks, their prices and savings. A new head has a cost, so several blocks may go at once."""
        now, options = self._shallower[here.cut.dropped_blocks], []
        for dropped, (work, divergence) in list(enumerate(self._shallower))[here.cut.dropped_blocks + 1 :]:
            saving, added = math.log(now[0] / work), divergence - now[1]
            if saving > 0.08 and here.divergence + added <= most:
                options.append((replace(here.cut, dropped_blocks=dropped), added / saving, saving))
                if here.operations * work / now[0] <= least:
                    break
        return options

    def _rate(self, cut: Cut, has_a_cut: bool) -> Rating | None:
        """None if it has no rating yet, and there is no time for one."""
        images = len(self._material.probe) / 2 + self.images_to_build(cut)
        share = _UNTIL if has_a_cut else _UNTIL_EMPTY_HANDED
        if not (self._journal.path("rating", cut).exists() or self._clock.allows(images=images, share=share)):
            return None
        return Rating(cut, *self._journal.remember("rating", cut, lambda: self._measure(cut)))

    def _measure(self, cut: Cut) -> tuple[float, float]:
        reduced, probe = self.build(cut), self._material.lessons[self._material.probe]
        features = features_of(reduced.model, probe, "Screening")
        _, logits = mend_head(reduced.model.head, features, probe.logits.to(features))
        work, divergence = (
            operations(reduced.model),
            float(self._material.yardstick.divergence(logits.cpu(), probe.logits)),
        )
        drop = self._material.yardstick.drop(divergence)
        log.info("Screened %s: %.1f× less work, %.2f points before repair", reduced, self.whole.operations / work, drop)
        return work, divergence

    def _rate_depths(self) -> list[tuple[float, float]]:
        """Operations and divergence for each number of dropped blocks, from the one pass over the lessons."""
        material, rows = self._material, [(self.whole.operations, 0.0)]
        for dropped in range(1, self.space.blocks):
            logits = self._head(dropped)(material.pooled[-dropped][material.probe])
            divergence = float(material.yardstick.divergence(logits, material.lessons.logits[material.probe]))
            rows.append((operations(self.space.shape(Cut(dropped)).model), divergence))
        drops = (f"{self.space.blocks - n}: {material.yardstick.drop(row[1]):.1f}" for n, row in enumerate(rows) if n)
        log.info("Points lost before repair, by blocks kept. %s", ", ".join(drops))
        return rows

    def _head_without(self, dropped: int) -> nn.Linear:
        others = self._material.others
        return fit_readout(self._material.pooled[-dropped][others], self._material.lessons.logits[others])[0]

    def _study_without(self, dropped: int) -> Pruning:
        self._studied = dropped
        model, others = self.build(self.space.for_study(dropped)).model, self._material.others
        fitting = min(_STUDY_VIEWS[0], len(others) // 2)
        first, second = (
            self._material.lessons[rows] for rows in (others[:fitting], others[fitting:][: _STUDY_VIEWS[1]])
        )
        batches = first.batches(model, "Studying channels"), second.batches(model, "Rating channels")
        return Pruning(model, *batches, self._material.yardstick.softness)
