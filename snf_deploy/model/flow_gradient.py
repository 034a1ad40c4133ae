"""A flow's values, and its gradient by hand.

Autograd would keep three tensors for each planar layer. This keeps only the flow's input, which the branch beside it
keeps anyway, and computes the layers again. On a CPU it does so for a few rows at a time, which stay in the cache.
"""

import math
from typing import Any

import torch
from torch import Tensor

_CACHED_VALUES = 1 << 17  # For each thread.


def flow_steps(
    x: Tensor, scale: Tensor, shift: Tensor, amplitude: Tensor, gain: Tensor, offset: Tensor
) -> tuple[list[Tensor], list[Tensor]]:
    """w ← scale⊙x + shift, then w ← w + amplitude⊙sigmoid(gain⊙w + offset) for each row of those three.

    Returns w after each layer, and each sigmoid. Channels come last.
    """
    values, bends = [torch.addcmul(shift, x, scale)], []
    for layer in range(len(gain)):
        bends.append(torch.addcmul(offset[layer], gain[layer], values[-1]).sigmoid_())
        values.append(torch.addcmul(values[-1], amplitude[layer], bends[-1]))
    return values, bends


def _rows_at_once(x: Tensor) -> int:
    return max(_CACHED_VALUES // x.shape[1], 1) * torch.get_num_threads() if x.is_cpu else len(x)


def _total(rows: Tensor) -> Tensor:
    """Each thread adds up the rows that are in its own cache. A plain sum would share out the columns."""
    threads = math.gcd(len(rows), torch.get_num_threads()) if rows.is_cpu else 1
    return rows.unflatten(0, (threads, -1)).sum(1).sum(0) if threads > 1 else rows.sum(0)


class RecomputedFlow(torch.autograd.Function):
    """Takes the arguments of `flow_steps`, with `x` as a matrix."""

    @staticmethod
    def forward(context: Any, x: Tensor, *parameters: Tensor) -> Tensor:
        context.save_for_backward(x, *parameters)
        return torch.cat([flow_steps(rows, *parameters)[0][-1] for rows in x.split(_rows_at_once(x))])

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        x, *parameters = context.saved_tensors
        scale, _, amplitude, gain, _ = parameters
        of_scale, of_shift, of_amplitude, of_gain, of_offset = map(torch.zeros_like, parameters)
        of_x, count = torch.empty_like(x), _rows_at_once(x)
        layers = list(zip(amplitude * gain, of_amplitude, of_gain, of_offset, strict=True))
        for rows, g, of_rows in zip(x.split(count), gradient.split(count), of_x.split(count), strict=True):
            (*values, _), bends = flow_steps(rows, *parameters)
            for slope, amplitude_sum, gain_sum, offset_sum in reversed(layers):
                inner = torch.ops.aten.sigmoid_backward(g, bends[-1])
                amplitude_sum += _total(bends.pop().mul_(g))
                gain_sum += _total(values.pop().mul_(inner))
                offset_sum += _total(inner)
                g = torch.addcmul(g, inner, slope, out=inner)
            of_shift += _total(g)
            torch.mul(g, scale, out=of_rows)
            of_scale += _total(g.mul_(rows))
        return of_x, of_scale, of_shift, of_amplitude, of_gain * amplitude, of_offset * amplitude
