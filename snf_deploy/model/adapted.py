"""The eager SNF model: the reference that every engine is checked against."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from snf_deploy.data.images import Pixels, Preprocessing
from snf_deploy.data.metrics import Logits
from snf_deploy.model.backbones import family_of
from snf_deploy.model.device import has_fast_bf16, strict_fp32
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Folded, Normalization, Weighted
from snf_deploy.model.pretrained import Backbone


class Adapted(nn.Module):
    """A frozen timm backbone with a flow on each shortcut and a linear head. Takes RGB uint8, NHWC."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, backbone: Backbone, flow_layers: int, classes: int) -> None:
        super().__init__()
        self.family = family_of(backbone.module, backbone.name)
        self.backbone = self.family.adapt(backbone.module, flow_layers)
        self.head = nn.Linear(backbone.features, classes)
        self.preprocessing = Preprocessing(*backbone.size)
        self.register_buffer("mean", 255 * torch.tensor(backbone.mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(backbone.deviation), persistent=False)
        self.eval()

    @property
    def flows(self) -> list[Flow]:
        return [module for module in self.backbone.modules() if isinstance(module, Flow)]

    @property
    def blocks(self) -> list[nn.Module]:
        return [m for m in self.backbone.modules() if any(isinstance(child, Flow) for child in m.children())]

    def trainable(self) -> nn.Module:
        """The flows and the head, whose state is all that a checkpoint holds of the model."""
        return nn.ModuleDict({"flows": nn.ModuleList(self.flows), "head": self.head})

    def clone(self) -> "Adapted":
        """A model with flows and a head of its own, around the same backbone weights."""
        own = set(self.trainable().parameters())
        shared = {id(tensor): tensor for tensor in self.parameters() if tensor not in own}
        return copy.deepcopy(self, shared | {id(self.family): self.family})

    def hastened(self) -> "Adapted":
        """A model around the same flows and head that is faster under `fastest_precision`. Its blocks' outputs may
        be cut down to what the head reads, and its weights rounded, so it is never folded or stored."""
        shared = {id(part): part for part in (*self.parameters(), *self.flows, self.head, self.family)}
        model, device = copy.deepcopy(self, shared), self.mean.device
        self.family.skip_unread(model.backbone)
        layer: Any
        for layer in model.backbone.modules():
            if hasattr(layer, "fused_attn") and device.type == "cpu":  # The fused kernel is slow there.
                layer.fused_attn = False
            if isinstance(layer, Weighted) and not layer.weight.requires_grad and has_fast_bf16(device):
                layout = torch.channels_last if layer.weight.ndim == 4 else torch.contiguous_format
                layer.weight = nn.Parameter(layer.weight.to(torch.bfloat16, memory_format=layout), requires_grad=False)
        return model

    def train(self, mode: bool = True) -> "Adapted":
        """The backbone never leaves evaluation mode, so BatchNorm statistics stay frozen."""
        super().train(False)
        self.trainable().train(mode)
        return self

    def features(self, pixels: Tensor) -> Tensor:
        return self.backbone(((pixels - self.mean) / self.deviation).permute(0, 3, 1, 2))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(self.features(pixels))

    def logits(self, pixels: Pixels) -> Logits:
        """The answer in true fp32, whatever the device."""
        with torch.inference_mode(), strict_fp32():
            return self(torch.tensor(np.ascontiguousarray(pixels), device=self.mean.device)).cpu().numpy()

    def fold(self) -> Folded:
        """An equal model that does less work. It shares nothing with this one that either changes."""
        with torch.no_grad():
            folded = self.family.fold(self.backbone, self.head, Normalization(self.mean, self.deviation))
        return folded.eval().requires_grad_(False)
