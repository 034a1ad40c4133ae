"""Evening out the channels of a tensor before it gets one INT8 scale for all of them.

Dividing a channel of an activation by f, and multiplying the weights that read it, is exact. As in SmoothQuant,
f = (the activation's range)^α / (the weights' range)^(1−α) shares the unevenness between the two.
"""

import torch
from torch import Tensor, nn

from snf_deploy.export.calibration import Statistics
from snf_deploy.model.flow import per_channel
from snf_deploy.model.folded import Link, Weighted
from snf_deploy.model.folds import Shortcut, input_factors, is_depthwise

# No channel counts as narrower than this share of the mean: calibration may just not have seen it active.
_FLOOR = 0.1


def even_factors(link: Link, statistics: dict[nn.Module, Statistics], smoothing: float) -> Tensor:
    inputs = [statistics[site] for site in link.sites if site.role in ("input", "output")]
    activation = torch.stack([torch.maximum(s.high, -s.low).amax(0) for s in inputs]).amax(0)
    if not (link.consumers or link.restored):
        return torch.ones_like(activation)
    weight = torch.stack([_column_peaks(layer) for layer in link.consumers] or [activation]).amax(0)
    if all(map(is_depthwise, link.consumers)):  # Each channel's weights have a scale of their own.
        smoothing = 1.0
    activation, weight = (t.clamp_min(_FLOOR * t.mean()).clamp_min(1e-12).log() for t in (activation, weight))
    log = smoothing * activation - (1 - smoothing) * weight
    return (log - log.mean()).exp()


def rescale(link: Link, factors: Tensor) -> None:
    """Divide the link's channels by `factors`, in place."""
    for tensor in link.divided:
        tensor.data.movedim(0, -1).div_(factors)
    for tensor in link.multiplied:
        tensor.data.movedim(0, -1).mul_(factors)
    for consumer in link.consumers:
        consumer.weight.data.mul_(input_factors(consumer, factors))
    site = link.sites[0]
    if link.needs_mul:
        site.steps.append(Shortcut(per_channel(1 / factors, site.channels_first), [], None))
    if link.restored:
        link.sites[-1].restoring.append(Shortcut(per_channel(factors, site.channels_first), [], None))


def _column_peaks(layer: Weighted) -> Tensor:
    """For each input channel, its largest weight as a share of the largest in that weight's row."""
    weight = layer.weight.abs()
    weight = weight.flatten(2).amax(2) if isinstance(layer, nn.Conv2d) else weight
    weight = weight / weight.amax(1, keepdim=True).clamp_min(1e-12)
    return weight.unflatten(0, (getattr(layer, "groups", 1), -1)).amax(1).flatten()
