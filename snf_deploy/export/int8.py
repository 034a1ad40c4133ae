"""INT8 as QuantizeLinear and DequantizeLinear nodes, which all three targets read.

Only the sites that a family marks are quantized, so a transformer's residual stream and flows stay in float.
Activations have one scale per tensor and weights one per output channel. Before that, each link's channels
are rescaled to even out their ranges, which is exact, and afterwards each bias takes up its layer's mean error.
"""

import copy
from typing import Any

import torch
from timm.layers import Conv2dSame, pad_same
from torch import Tensor, nn

from snf_deploy.export.attention import fuse_attention
from snf_deploy.export.calibration import Inputs, Statistics, calibrate
from snf_deploy.export.equalize import even_factors, rescale
from snf_deploy.export.scheme import Scheme
from snf_deploy.model.folded import Folded, Site, Weighted
from snf_deploy.model.folds import bias_of, input_factors


def quantize(model: Folded, batches: Inputs, scheme: Scheme, tasks: int = 1) -> Folded:
    model = copy.deepcopy(model)
    statistics, links = calibrate(model, batches, tasks), list(model.links())
    for link in links:
        if not link.fixed and any(site.role in scheme.roles for site in link.sites):
            factors = even_factors(link, statistics, scheme.smoothing)
            rescale(link, factors)
            for module in (*link.sites, *link.consumers):
                statistics[module] = statistics[module].scaled(1 / factors)
    for site in [module for module in model.modules() if isinstance(module, Site) and module.role in scheme.roles]:
        low, high = statistics[site].range()
        for other in site.rectified_with:
            # ReLU(a + b) is 0 for every a below −max(b), so clipping a there loses nothing.
            low = torch.maximum(low, -statistics[other].range()[1])
        site.steps.append(QuantizedActivation(*scheme.grid(low, high)))
    consumers = {consumer for link in links for consumer in link.consumers}
    for name, layer in list(model.named_modules()):
        if isinstance(layer, Weighted) and layer in consumers:
            model.set_submodule(name, QuantizedLayer(layer, statistics[layer], scheme))
    return fuse_attention(model) if scheme.attention_node else model


def _node(op: str, inputs: tuple[Tensor, ...], dtype: torch.dtype, **attributes: Any) -> Tensor:
    return torch.onnx.ops.symbolic(op, inputs, attributes, dtype=dtype, shape=inputs[0].shape)


class QuantizedActivation(nn.Module):
    def __init__(self, scale: Tensor, zero: Tensor) -> None:
        super().__init__()
        self.scale, self.zero = nn.Buffer(scale), nn.Buffer(zero)

    def forward(self, x: Tensor) -> Tensor:
        integers = _node("QuantizeLinear", (x, self.scale, self.zero), self.zero.dtype)
        return _node("DequantizeLinear", (integers, self.scale, self.zero), x.dtype)


class Constant(nn.Module):
    """A tensor that is stored as it is, or as integers with one scale per row."""

    scale: Tensor | None

    def __init__(self, values: Tensor, scale: Tensor | None = None) -> None:
        super().__init__()
        self.values = nn.Buffer(values)
        self.register_buffer("scale", scale)
        self.zero = nn.Buffer(values.new_zeros(len(values)))

    def forward(self) -> Tensor:
        if self.scale is None:
            return self.values
        return _node("DequantizeLinear", (self.values, self.scale, self.zero), torch.float32, axis=0)


class QuantizedLayer(nn.Module):
    def __init__(self, layer: Weighted, inputs: Statistics, scheme: Scheme) -> None:
        super().__init__()
        rows, bias, input_scale = layer.weight.flatten(1), bias_of(layer), scheme.grid(*inputs.range())[0]
        # Runtimes hold the bias as int32 in units of both scales, which a row of near zeros would overflow.
        scale = torch.maximum(rows.abs().amax(1) / scheme.max_weight, bias.abs() / input_scale / 2**29)
        scale = scale.clamp_min(1e-12)
        integers = (rows / scale[:, None]).round()
        error = (rows - integers * scale[:, None]).view_as(layer.weight)
        bias = bias + (error * input_factors(layer, inputs.mean.mean(0))).flatten(1).sum(1)
        integers = integers.view_as(layer.weight).to(torch.int8)
        self.convolution: Any = None
        self.as_convolution = scheme.linear_as_convolution and isinstance(layer, nn.Linear)
        self.pads_same = isinstance(layer, Conv2dSame)
        if isinstance(layer, nn.Conv2d):
            self.convolution = layer.stride, layer.padding, layer.dilation, layer.groups
        self.weight = Constant(integers[..., None, None] if self.as_convolution else integers, scale)
        unit = scale * input_scale
        self.bias = Constant((bias / unit).round().int(), unit) if scheme.integer_bias else Constant(bias)

    def forward(self, x: Tensor) -> Tensor:
        if self.convolution:
            stride, _, dilation, _ = self.convolution
            x = pad_same(x, list(self.weight.values.shape[2:]), stride, dilation) if self.pads_same else x
            return nn.functional.conv2d(x, self.weight(), self.bias(), *self.convolution)
        if self.as_convolution:  # The rows become the pixels of one channels-last image.
            y = nn.functional.conv2d(x[None, :, None].permute(0, 3, 1, 2), self.weight(), self.bias())
            return y.permute(0, 2, 3, 1).reshape(-1, y.shape[1])
        return nn.functional.linear(x, self.weight(), self.bias())
