"""What is to be exported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from snf_deploy.export.evidence import CALIBRATION_IMAGES, Evidence, References, pixels_of
from snf_deploy.export.parity import DEFAULT_MAX_DROP, NO_BUDGET
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.targets.target import Plan
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint, Optimization
from snf_deploy.model.folded import Folded
from snf_deploy.model.reductions import Reduction
from snf_deploy.model.sharing import flow_values, fold_shared

# Each task gives at least so many images, until that would come to more than so many in all.
_OF_A_TASK, _IN_ALL = 32, 1024


@dataclass(frozen=True)
class Job:
    """Everything about one checkpoint's export but its precision."""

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

    def alone(self) -> "Order":
        return Order({self.checkpoint.path.stem: self})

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


@dataclass(frozen=True)
class Order:
    """The tasks of one engine, by name. They differ only in their flows, heads, images and budgets."""

    jobs: Mapping[str, Job]
    shared_layers: int | None = None  # The length of the flows that the engine takes as input. None folds them in.

    @property
    def first(self) -> Job:
        return next(iter(self.jobs.values()))

    def fold(self) -> Folded:
        model = self.first.model
        return model.fold() if self.shared_layers is None else fold_shared(model, self.shared_layers)

    def example(self) -> tuple[Tensor, ...]:
        """What the engine takes for one image, beside its pixels."""
        return () if self.shared_layers is None else (flow_values(self.first.model, self.shared_layers),)

    def real_inputs(self, description: str, most: int = CALIBRATION_IMAGES) -> Iterator[tuple[np.ndarray, ...]]:
        """Batches of images to calibrate on, with as many from each task."""
        count = max(most // len(self.jobs), min(_OF_A_TASK, _IN_ALL // len(self.jobs)), 1)
        for job in self.jobs.values():
            samples = job.evidence.for_calibration()[:count]
            others = replace(self, jobs={"": job}).example()
            for pixels in pixels_of(samples, job.model, description):
                yield pixels, *(values.repeat(len(pixels), 1).numpy() for values in others)
