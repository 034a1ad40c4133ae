"""timm's ConvNeXt, versions 1 and 2.

The folded model keeps channels last, and carries u in place of the stream x = s⊙u. A block's depthwise convolution
absorbs s, its shortcut leaves s ← σ⊙s, and its last layer absorbs LayerScale, μ and 1/s. A norm needs x itself,
so one Mul at the end of each stage is all that is left of affine flows.
"""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from timm import layers
from timm.models import convnext
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights, foreign_part
from snf_deploy.model.backbones.transformer import norm_link
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Block, Centring, Folded, Link, Linked, Normalization, Site
from snf_deploy.model.folds import Shortcut, absorb_input, absorb_output, fold_flow, linear

# Each norm over the channels of a feature map, and the same norm for channels that come last.
_CHANNELS_LAST: dict[type, type] = {
    layers.LayerNorm2d: layers.LayerNorm,
    layers.LayerNorm: layers.LayerNorm,
    layers.RmsNorm2d: layers.RmsNorm,
    layers.RmsNorm: layers.RmsNorm,
    layers.SimpleNorm2d: layers.SimpleNorm,
    layers.SimpleNorm: layers.SimpleNorm,
}


class AdaptedBlock(nn.Module):
    def __init__(self, block: Any, flow_layers: int) -> None:
        super().__init__()
        self.block, self.flow = block, Flow(block.conv_dw.in_channels, flow_layers)

    def forward(self, x: Tensor) -> Tensor:
        block, y = self.block, self.block.conv_dw(x)
        y = block.mlp(block.norm(y)).movedim(1, -1) if block.use_conv_mlp else block.mlp(block.norm(y.movedim(1, -1)))
        shortcut = self.flow(x.movedim(1, -1))
        return (shortcut + y if block.gamma is None else torch.addcmul(shortcut, y, block.gamma)).movedim(-1, 1)


def _blocks(model: Any) -> list[Any]:
    return [block for stage in model.stages for block in stage.blocks]


def obstacle(model: Any) -> str | None:
    return (
        foreign_part(_blocks(model), convnext.ConvNeXtBlock)
        or foreign_part((block.shortcut for block in _blocks(model)), nn.Identity)
        or foreign_part((block.norm for block in _blocks(model)), *_CHANNELS_LAST)
    )


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    for stage in adapted.stages:
        stage.blocks = nn.Sequential(*(AdaptedBlock(block, flow_layers) for block in stage.blocks))
    return adapted


def widths(model: Any) -> dict[str, Width]:
    """Version 2 has a norm over the inner channels, which would change with their number."""
    mlps = (adapted.block.mlp for adapted in _blocks(model))
    return {f"{index}.mlp": Width([mlp.fc1], mlp.fc2) for index, mlp in enumerate(mlps) if type(mlp) is layers.Mlp}


class Pooled(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.layer_norm(x.mean((2, 3)), x.shape[1:2])


def truncate(model: Any, blocks: int) -> int:
    kept = _blocks(model)[:blocks]
    for stage in model.stages:
        stage.blocks = nn.Sequential(*(block for block in stage.blocks if block in kept))
    model.stages = nn.Sequential(*(stage for stage in model.stages if len(stage.blocks)))
    model.norm_pre, model.head = nn.Identity(), Pooled()
    return len(kept[-1].flow.shift)


def _to_maps(x: Tensor) -> Tensor:
    """OpenVINO's convolutions keep channels last, but it drops a transpose only if that has three axes."""
    return x.flatten(1, 2).transpose(1, 2).unflatten(2, x.shape[1:3])


def _from_maps(x: Tensor) -> Tensor:
    return x.flatten(2).transpose(1, 2).unflatten(1, x.shape[2:])


class OnMaps(nn.Module):
    """Runs layers that want channels first."""

    def __init__(self, *parts: nn.Module) -> None:
        super().__init__()
        self.parts = nn.Sequential(*parts)

    def forward(self, x: Tensor) -> Tensor:
        return _from_maps(self.parts(_to_maps(x)))


def _channels_last(layer: Any) -> nn.Module:
    if type(layer) not in _CHANNELS_LAST:
        return OnMaps(copy.deepcopy(layer))
    norm = _CHANNELS_LAST[type(layer)](len(layer.weight), eps=layer.eps).to(layer.weight)
    norm.load_state_dict(layer.state_dict())
    return norm


def _as_linear(layer: nn.Linear | nn.Conv2d) -> nn.Linear:
    return linear(layer.weight.flatten(1), layer.bias)


class Downsampling(Linked):
    def __init__(self, norm: nn.Module, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.norm, self.normed, self.convolution = _channels_last(norm), Site(channels_first=True), convolution

    def forward(self, x: Tensor) -> Tensor:
        return _from_maps(self.convolution(self.normed(_to_maps(self.norm(x)))))

    def links(self) -> Iterator[Link]:
        yield Link([self.normed], [self.convolution], list(self.norm.parameters()))


class ResponseNorm(nn.Module):
    """timm's GlobalResponseNorm, less its bias, as one factor for each image and channel."""

    def __init__(self, norm: Any) -> None:
        super().__init__()
        self.weight, self.eps = nn.Buffer(norm.weight.clone()), norm.eps

    def forward(self, x: Tensor) -> Tensor:
        # A sum of squares would overflow fp16, where their mean does not.
        size = x.square().mean(1, keepdim=True).sqrt()
        return x * (1 + self.weight * size / (size.mean(2, keepdim=True) + self.eps / x.shape[1] ** 0.5))


class ConvNextBlock(Block, Linked):
    def __init__(self, adapted: AdaptedBlock, scale: Tensor) -> None:
        """It takes x/scale, and gives its output over `self.scale`."""
        super().__init__()
        block, flow, mlp = adapted.block, adapted.flow, adapted.block.mlp
        self.scale = nn.Buffer(unit := flow.scale * scale)
        self.depthwise, self.norm = OnMaps(absorb_input(block.conv_dw, scale)), _channels_last(block.norm)
        self.first, self.activation, last = _as_linear(mlp.fc1), copy.deepcopy(mlp.act), _as_linear(mlp.fc2)
        self.response = ResponseNorm(mlp.grn) if hasattr(mlp, "grn") else None
        if self.response is not None:
            last = absorb_input(last, torch.ones_like(mlp.grn.bias), mlp.grn.bias)
        self.last = absorb_output(last, (1.0 if block.gamma is None else block.gamma) / unit, flow.shift / unit)
        self.shortcut, self.normed, self.activated = fold_flow(flow, None, unit), Site(), Site()

    def forward(self, u: Tensor) -> Tensor:
        rows = self.activation(self.first(self.normed(self.norm(self.depthwise(u)).flatten(0, 2))))
        if self.response is not None:
            rows = self.response(rows.reshape(-1, u.shape[1] * u.shape[2], rows.shape[1])).flatten(0, 1)
        return self.last(self.activated(rows)).reshape(-1, *u.shape[1:]) + self.shortcut(u)

    def links(self) -> Iterator[Link]:
        yield norm_link(self.norm, self.normed, self.first)
        yield Link([self.activated], [self.last])

    def view_of(self, eager: Tensor) -> Tensor:
        return eager.movedim(1, -1) / self.scale.to(eager)


class Pooling(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.norm, self.head = copy.deepcopy(model.norm_pre), copy.deepcopy(model.head)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.norm(x.movedim(-1, 1)))


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    first, *rest = model.stem
    folded = [Centring(normalization.mean), OnMaps(absorb_input(first, 1 / normalization.deviation))]
    folded += map(_channels_last, rest)
    for stage in model.stages:
        if not isinstance(stage.downsample, nn.Identity):
            folded.append(Downsampling(stage.downsample[0], absorb_output(stage.downsample[1])))
        scale = torch.ones_like(stage.blocks[0].flow.shift)
        for adapted in stage.blocks:
            folded.append(block := ConvNextBlock(adapted, scale))
            scale = block.scale
        folded.append(Shortcut(scale.clone(), [], None))
    return Folded([*folded, Pooling(model), copy.deepcopy(head)])


FAMILY = Family(
    "ConvNeXt",
    (convnext.ConvNeXt,),
    ("convnext_atto.d2_in1k", "convnext_tiny.in12k_ft_in1k", "convnextv2_nano.fcmae_ft_in22k_in1k"),
    obstacle,
    adapt,
    fold,
    widths,
    truncate,
    pool=lambda _, x: Pooled()(x),
    convert_weights=convnext.checkpoint_filter_fn,
)
