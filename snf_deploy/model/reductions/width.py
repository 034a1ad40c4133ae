"""Fewer attention heads, MLP channels or convolution channels inside branches. A branch left with none is skipped."""

from typing import Any

import torch
from msgspec import Struct
from torch import nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.backbones.family import Width
from snf_deploy.model.folds import bias_of


class FewerChannels(Struct, frozen=True, tag="channels"):
    kept: dict[str, tuple[int, ...]]  # For some of the family's widths, the groups that stay.

    def apply(self, model: Adapted) -> None:
        widths = model.family.widths(model.backbone)
        for name, groups in self.kept.items():
            _narrow(widths[name], torch.tensor(groups, dtype=torch.long, device=model.mean.device))

    def __str__(self) -> str:
        skipped = sum(not groups for groups in self.kept.values())
        return f"{len(self.kept) - skipped} layers pruned" + (f", {skipped} skipped" if skipped else "")


def _narrow(width: Width, groups: torch.Tensor) -> None:
    consumer: Any = width.consumer
    count = consumer.weight.shape[1]
    kept = (groups[:, None] * width.group + torch.arange(width.group, device=groups.device)).flatten()
    for producer in width.producers:
        for name, tensor in producer.state_dict(keep_vars=True).items():
            if tensor.ndim:
                rows = tensor.unflatten(0, (-1, count))[:, kept].flatten(0, 1)
                setattr(producer, name, nn.Parameter(rows) if isinstance(tensor, nn.Parameter) else rows)
    # The bias is where the mean of the lost channels goes.
    consumer.bias, consumer.weight = nn.Parameter(bias_of(consumer).clone()), nn.Parameter(consumer.weight[:, kept])
    layer: Any
    for layer in (*width.producers, consumer):
        if isinstance(layer, nn.Linear):
            layer.out_features, layer.in_features = layer.weight.shape
        elif isinstance(layer, nn.Conv2d):
            layer.groups = len(kept) if layer.groups > 1 else 1  # Only a depthwise one has groups here.
            layer.out_channels, layer.in_channels = len(layer.weight), layer.weight.shape[1] * layer.groups
        else:
            layer.num_features = len(kept)
    width.narrow(groups)
