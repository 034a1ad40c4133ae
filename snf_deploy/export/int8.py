"""INT8 as QuantizeLinear and DequantizeLinear nodes, which all three targets read.

Only the sites that a family marks are quantized, so a transformer's residual stream and flows stay in float.
Activations have one scale per tensor and weights one per output channel. Before that, each link's channels
are rescaled to even out their ranges, which is exact, and afterwards each bias takes up its layer's mean error.
"""

import copy
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from snf_deploy.data.images import Pixels
from snf_deploy.export.calibration import Statistics, calibrate
from snf_deploy.model.folded import Folded, Link, Site, Weighted
from snf_deploy.model.folds import Shortcut, bias_of, input_factors

ALPHA = 0.5
Q = 1.0
FLOOR = 0.01


@dataclass(frozen=True)
class Scheme:
    """What a target's integer kernels accept."""

    roles: frozenset[str]  # The kinds of site to quantize.
    symmetric: bool  # int8 activations with zero point 0, or else uint8 with any.
    max_weight: int


def quantize(model: Folded, batches: Iterable[Pixels], scheme: Scheme) -> Folded:
    model = copy.deepcopy(model)
    return _quantize(model, calibrate(model, batches), scheme)


def _quantize(model, statistics, scheme):
    links = list(model.links())
    for link in links:
        if not link.fixed:
            factors = _even_factors(link, statistics)
            rescale(link, factors)
            for module in (*link.sites, *link.consumers):
                statistics[module] = statistics[module].scaled(1 / factors)
    for site in [
        module for module in model.modules() if isinstance(module, Site) and module.role in scheme.roles
    ]:
        site.steps.append(QuantizedActivation(statistics[site], scheme))
    consumers = {consumer for link in links for consumer in link.consumers}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, Weighted) and layer in consumers:
            model.set_submodule(name, QuantizedLayer(layer, statistics[layer].mean.mean(0), scheme))
    return model


def rescale(link: Link, factors: Tensor) -> None:
    """Divide the link's channels by `factors`, in place."""
    for tensor in link.divided:
        tensor.data.movedim(0, -1).div_(factors)
    for tensor in link.multiplied:
        tensor.data.movedim(0, -1).mul_(factors)
    for consumer in link.consumers:
        consumer.weight.data.mul_(input_factors(consumer, factors))
    for site in [] if link.divided else link.sites:
        site.steps.append(Shortcut(1 / factors, [], None))


def _even_factors(link: Link, statistics: dict[nn.Module, Statistics]) -> Tensor:
    """Share each channel's range between the activation and the weights that read it, as SmoothQuant does."""
    inputs = [statistics[site] for site in link.sites if site.role == "input"]
    activation = torch.stack([torch.maximum(s.high, -s.low).amax(0) for s in inputs]).amax(0)
    weight = torch.stack([_column_peaks(layer) for layer in link.consumers] or [activation * 0 + 1]).amax(0)
    # A channel that calibration hardly saw must not be blown up.
    activation, weight = (t.clamp_min(FLOOR * t.mean()).clamp_min(1e-12) for t in (activation, weight))
    factors = activation**ALPHA / weight ** (1 - ALPHA)
    return factors / factors.log().mean().exp()


def _column_peaks(layer: Weighted) -> Tensor:
    """For each input channel, its largest weight as a share of the largest in that weight's row."""
    weight = layer.weight.abs()
    weight = weight.flatten(2).amax(2) if isinstance(layer, nn.Conv2d) else weight
    weight = weight / weight.amax(1, keepdim=True).clamp_min(1e-12)
    return weight.unflatten(0, (getattr(layer, "groups", 1), -1)).amax(1).flatten()


def _node(op: str, inputs: tuple[Tensor, ...], dtype: torch.dtype, **attributes: int) -> Tensor:
    return torch.onnx.ops.symbolic(op, inputs, attributes, dtype=dtype, shape=inputs[0].shape)


class QuantizedActivation(nn.Module):
    def __init__(self, statistics: Statistics, scheme: Scheme) -> None:
        super().__init__()
        low = statistics.low.amin(1).quantile(1 - Q).clamp_max(0)
        high = statistics.high.amax(1).quantile(Q).clamp_min(1e-6)
        if scheme.symmetric:
            scale, zero = torch.maximum(high, -low) / 127, low.new_zeros((), dtype=torch.int8)
        else:
            scale = (high - low) / 255
            zero = (-low / scale).round().to(torch.uint8)
        self.scale, self.zero = nn.Buffer(scale), nn.Buffer(zero)

    def forward(self, x: Tensor) -> Tensor:
        integers = _node("QuantizeLinear", (x, self.scale, self.zero), self.zero.dtype)
        return _node("DequantizeLinear", (integers, self.scale, self.zero), x.dtype)


class QuantizedLayer(nn.Module):
    def __init__(self, layer: Weighted, mean_input: Tensor, scheme: Scheme) -> None:
        super().__init__()
        rows = layer.weight.flatten(1)
        bias = bias_of(layer)
        scale = rows.abs().amax(1) / scheme.max_weight
        # Runtimes turn the bias into int32 in units of this scale, which overflows for a row of near zeros.
        scale = scale.clamp_min(1e-3 * scale.mean()).clamp_min(1e-12)
        integers = (rows / scale[:, None]).round()
        error = (rows - integers * scale[:, None]).view_as(layer.weight)
        self.bias = nn.Buffer(bias + (error * input_factors(layer, mean_input)).flatten(1).sum(1))
        integers = integers.view_as(layer.weight).to(torch.int8)
        self.convolution = None
        if isinstance(layer, nn.Conv2d):
            self.convolution = layer.stride, layer.padding, layer.dilation, layer.groups
        self.integers = nn.Buffer(integers if self.convolution else integers.T.contiguous())
        self.scale, self.zero = nn.Buffer(scale), nn.Buffer(torch.zeros_like(scale, dtype=torch.int8))

    def forward(self, x: Tensor) -> Tensor:
        axis = 0 if self.convolution else 1
        weight = _node("DequantizeLinear", (self.integers, self.scale, self.zero), x.dtype, axis=axis)
        if self.convolution:
            return nn.functional.conv2d(x, weight, self.bias, *self.convolution)
        return x @ weight + self.bias
