"""The SNF adapter: a per-channel normalizing flow on a shortcut.

A flow of J layers is  z ← σ⊙z + μ,  then J−1 times  z ← z + λ⊙tanh(γ⊙z + β).
"""

import torch
from torch import Tensor, nn

# Every planar layer has a slope of at least 1 − _MAX_CONTRACTION, which leaves room for rounding.
_MAX_CONTRACTION = 0.99
# The log-determinant is averaged over every so many positions, which makes it cheap beside the flow.
_POSITION_STRIDE = 13


def per_channel(vector: Tensor, channels_first: bool) -> Tensor:
    """Shape (…, C) to broadcast over NCHW feature maps, or over tokens with channels last."""
    return vector[..., None, None] if channels_first else vector


class Flow(nn.Module):
    def __init__(self, channels: int, layers: int, channels_first: bool = False) -> None:
        super().__init__()
        self.channels_first = channels_first
        self.log_scale = nn.Parameter(torch.zeros(channels))
        self.shift = nn.Parameter(torch.zeros(channels))
        self.free_amplitude = nn.Parameter(torch.zeros(layers - 1, channels))
        # λ = 0 makes the layer the identity. γ ≠ 0 gives λ a gradient.
        self.gain = nn.Parameter(torch.empty(layers - 1, channels).uniform_(0.5, 1.5))
        self.offset = nn.Parameter(torch.zeros(layers - 1, channels))
        self._inputs: Tensor | None = None

    @property
    def scale(self) -> Tensor:
        return self.log_scale.exp()

    @property
    def amplitude(self) -> Tensor:
        """λ. With m = γ·(free amplitude), λγ is m for m ≥ 0 and m/(1 + |m|/0.99) > −0.99 below."""
        contraction = torch.relu(-self.free_amplitude * self.gain)
        return self.free_amplitude / (1 + contraction / _MAX_CONTRACTION)

    def forward(self, x: Tensor) -> Tensor:
        first = self.channels_first
        if self.training and len(self.gain):
            self._inputs = (x.movedim(1, -1) if first else x).detach().flatten(0, -2)[::_POSITION_STRIDE].clone()
        z = torch.addcmul(per_channel(self.shift, first), x, per_channel(self.scale, first))
        if len(self.gain):
            planar = (per_channel(rows, first) for rows in (self.amplitude, self.gain, self.offset))
            for amplitude, gain, offset in zip(*planar, strict=True):
                z = torch.addcmul(z, amplitude, torch.addcmul(offset, gain, z).tanh())
        return z

    def log_det(self, x: Tensor) -> Tensor:
        """log|det J| at each row of `x`, which has shape (…, C)."""
        z = x * self.scale + self.shift
        total = self.log_scale.sum().expand(x.shape[:-1])
        for amplitude, gain, offset in zip(self.amplitude, self.gain, self.offset, strict=True):
            bend = torch.tanh(gain * z + offset)
            total = total + torch.log1p(amplitude * gain * (1 - bend.square())).sum(-1)
            z = z + amplitude * bend
        return total

    def expansion(self) -> Tensor:
        """The regulariser ReLU(log|det J|) per channel, averaged over the last training batch."""
        inputs, self._inputs = self._inputs, None
        # An affine flow has the same determinant everywhere.
        log_det = self.log_scale.sum() if inputs is None else self.log_det(inputs)
        return torch.relu(log_det).mean() / len(self.shift)
