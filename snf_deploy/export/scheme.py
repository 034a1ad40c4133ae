"""What a target's integer kernels accept, and run fastest."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Scheme:
    roles: frozenset[str]  # The kinds of site to quantize.
    symmetric: bool  # int8 activations with zero point 0, or else uint8 with any.
    max_weight: int
    integer_bias: bool = False
    linear_as_convolution: bool = False
    attention_node: bool = False
    smoothing: float = 0.5  # The share of an activation's unevenness that moves into the weights.

    def grid(self, low: Tensor, high: Tensor) -> tuple[Tensor, Tensor]:
        """The scale and zero point that cover an activation from `low` ≤ 0 to `high` > 0."""
        if self.symmetric:
            return torch.maximum(high, -low) / 127, low.new_zeros((), dtype=torch.int8)
        scale = (high - low) / 255
        return scale, (-low / scale).round().to(torch.uint8)
