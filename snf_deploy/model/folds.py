"""Folds that the families share. Each is exact in real arithmetic and leaves its arguments alone."""

import copy
from typing import TypeVar

import torch
from torch import Tensor, nn

from snf_deploy.model.flow import Flow, per_channel
from snf_deploy.model.folded import Link, Normalization

L = TypeVar("L", nn.Linear, nn.Conv2d)


def bias_of(layer: nn.Linear | nn.Conv2d | nn.LayerNorm) -> Tensor:
    return layer.weight.new_zeros(len(layer.weight)) if layer.bias is None else layer.bias


def is_depthwise(layer: nn.Module) -> bool:
    return isinstance(layer, nn.Conv2d) and 1 < layer.groups == layer.in_channels == layer.out_channels


def linear(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    layer = _with_weights(nn.Linear(1, 1, device="meta"), weight, bias)
    layer.out_features, layer.in_features = weight.shape
    return layer


def _with_weights(layer: L, weight: Tensor, bias: Tensor | None) -> L:
    new = copy.deepcopy(layer, {id(tensor): tensor for tensor in layer.parameters()})
    new.weight = nn.Parameter(weight.clone(memory_format=torch.contiguous_format), requires_grad=False)
    new.register_parameter("bias", None if bias is None else nn.Parameter(bias.clone(), requires_grad=False))
    return new


def input_factors(layer: nn.Linear | nn.Conv2d, factors: Tensor) -> Tensor:
    """One value per input channel, shaped to broadcast over the layer's weight."""
    if isinstance(layer, nn.Linear):
        return factors
    by_group = factors.view(layer.groups, -1).repeat_interleave(layer.out_channels // layer.groups, 0)
    return by_group[..., None, None]


def absorb_input(layer: L, scale: Tensor, shift: Tensor | None = None) -> L:
    """x → layer(scale⊙x + shift). A shift is exact only where the layer has no padding."""
    bias = bias_of(layer)
    if shift is not None:
        bias = bias + (layer.weight * input_factors(layer, shift)).flatten(1).sum(1)
    return _with_weights(layer, layer.weight * input_factors(layer, scale), bias)


def absorb_output(layer: L, scale: Tensor | float = 1.0, shift: Tensor | float = 0.0) -> L:
    """x → scale⊙layer(x) + shift."""
    rows = (layer.weight.movedim(0, -1) * scale).movedim(-1, 0)
    return _with_weights(layer, rows, bias_of(layer) * scale + shift)


def absorb_batch_norm(convolution: nn.Conv2d, norm: nn.BatchNorm2d) -> nn.Conv2d:
    """x → norm(convolution(x)), with frozen statistics."""
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return absorb_output(convolution, scale, norm.bias - scale * norm.running_mean)


def absorb_normalization(embedding: nn.Conv2d, normalization: Normalization) -> nn.Linear:
    """An unpadded patch embedding as a linear layer on raw patches, flattened as (row, column, channel)."""
    deviation = normalization.deviation
    folded = absorb_input(embedding, 1 / deviation, -normalization.mean / deviation)
    return linear(folded.weight.permute(0, 2, 3, 1).flatten(1), folded.bias)


class Shortcut(nn.Module):
    """What is left of a flow after folding: at most a Mul, the planar layers and an Add."""

    scale: Tensor | None
    shift: Tensor | None

    def __init__(self, scale: Tensor | None, planar: list[tuple[Tensor, Tensor, Tensor]], shift: Tensor | None) -> None:
        super().__init__()
        self.register_buffer("scale", scale)
        self.planar = nn.Sequential(*(_Planar(*layer) for layer in planar))
        self.register_buffer("shift", shift)

    def forward(self, x: Tensor) -> Tensor:
        x = self.planar(x if self.scale is None else x * self.scale)
        return x if self.shift is None else x + self.shift

    def join(self, link: Link) -> None:
        """Make the shortcut follow when the channels that pass through it are rescaled."""
        link.divided += [] if self.shift is None else [self.shift]
        for layer in self.planar:
            link.divided.append(layer.get_buffer("amplitude"))
            link.multiplied.append(layer.get_buffer("gain"))


class _Planar(nn.Module):
    def __init__(self, amplitude: Tensor, gain: Tensor, offset: Tensor) -> None:
        super().__init__()
        self.amplitude, self.gain, self.offset = (nn.Buffer(t.clone()) for t in (amplitude, gain, offset))

    def forward(self, z: Tensor) -> Tensor:
        return z + torch.tanh(z * self.gain + self.offset) * self.amplitude


def fold_flow(flow: Flow, scale: Tensor | None, unit: Tensor | float = 1.0, keep_shift: bool = False) -> Shortcut:
    """A shortcut g with  flow(x) = unit⊙g(u) + μ,  given that  σ⊙x = unit⊙scale⊙u.

    With z = unit⊙w + μ, a planar layer on z is one on w with λ/unit, γ⊙unit and β + γ⊙μ.
    The caller moves μ into a bias, or with `keep_shift` the shortcut adds μ/unit itself.
    """

    def shaped(vector: Tensor) -> Tensor:
        return per_channel(vector, flow.channels_first)

    planar = [
        (shaped(amplitude / unit), shaped(gain * unit), shaped(offset + gain * flow.shift))
        for amplitude, gain, offset in zip(flow.amplitude, flow.gain, flow.offset, strict=True)
    ]
    return Shortcut(None if scale is None else shaped(scale), planar, shaped(flow.shift / unit) if keep_shift else None)
