"""What a folded model's tensors look like on real images."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from snf_deploy.model.device import strict_fp32
from snf_deploy.model.folded import Folded, Site

# A range may leave out this share of a task's images, so that a few odd ones do not coarsen it for all.
_UNCOVERED = 0.05

# Batches of a folded model's arguments.
Inputs = Iterable[tuple[np.ndarray, ...]]


@dataclass(frozen=True)
class Statistics:
    """Each has shape (images, channels)."""

    low: Tensor
    high: Tensor
    mean: Tensor
    uncovered: float

    def scaled(self, factors: Tensor) -> "Statistics":
        return Statistics(self.low * factors, self.high * factors, self.mean * factors, self.uncovered)

    def range(self) -> tuple[Tensor, Tensor]:
        """One range for all channels, which includes zero."""
        low, high = self.low.amin(1).quantile(self.uncovered), self.high.amax(1).quantile(1 - self.uncovered)
        return low.clamp_max(0), high.clamp_min(1e-6)


def calibrate(model: Folded, batches: Inputs, tasks: int = 1) -> dict[nn.Module, Statistics]:
    """The statistics of the input of every site and every weighted layer."""
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def record(module: nn.Module, inputs: tuple[Tensor]) -> None:
        first = module.channels_first if isinstance(module, Site) else isinstance(module, nn.Conv2d)
        x, positions = (inputs[0].flatten(2), 2) if first else (inputs[0].unflatten(0, (len(batch[0]), -1)), 1)
        seen[module].append(torch.stack([x.amin(positions), x.amax(positions), x.mean(positions)]))

    watched = [m for m in model.modules() if isinstance(m, Site)] + [c for k in model.links() for c in k.consumers]
    hooks = [module.register_forward_pre_hook(record) for module in watched]
    device = next(model.parameters()).device
    try:
        with torch.no_grad(), strict_fp32():
            for batch in batches:
                model(*(torch.from_numpy(array).to(device) for array in batch))
    finally:
        for hook in hooks:
            hook.remove()
    return {module: Statistics(*torch.cat(parts, 1), uncovered=_UNCOVERED / tasks) for module, parts in seen.items()}  # type: ignore[misc]
