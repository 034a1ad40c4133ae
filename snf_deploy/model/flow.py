"""The SNF adapter: a per-channel normalizing flow on a shortcut.

A flow of J layers is  z ← σ⊙z + μ,  then J−1 times  z ← z + λ⊙tanh(γ⊙z + β).
"""

import torch
from torch import Tensor, nn

from snf_deploy.model.flow_gradient import RecomputedFlow, flow_steps

# Every planar layer has a slope of at least 1 − _MAX_CONTRACTION, which leaves room for rounding.
_MAX_CONTRACTION = 0.99
# The log-determinant is averaged over so many positions of each image, which makes it cheap beside the flow.
_POSITIONS = 2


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

    @property
    def _by_sigmoid(self) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """The arguments of `flow_steps`. On some CPUs, torch's tanh takes six times as long as its sigmoid.

        λ·tanh(y) = 2λ·sigmoid(2y) − λ. Every −λ moves to the start, so a layer sees z less its own and later λ.
        """
        amplitude = self.amplitude
        ahead = amplitude.flip(0).cumsum(0).flip(0)
        offset = 2 * (self.offset + self.gain * ahead)
        return self.scale, self.shift - amplitude.sum(0), 2 * amplitude, 2 * self.gain, offset

    def forward(self, x: Tensor) -> Tensor:
        x, planar = x.movedim(1, -1) if self.channels_first else x, len(self.gain) > 0
        if self.training and planar:
            positions = x.detach().reshape(len(x), -1, x.shape[-1])
            stride = -(-positions.shape[1] // _POSITIONS)
            self._inputs = positions[:, stride // 2 :: stride].clone()
        if planar and not torch.compiler.is_compiling():
            z = RecomputedFlow.apply(x.reshape(-1, x.shape[-1]), *self._by_sigmoid).view(x.shape)
        else:
            z = flow_steps(x, *self._by_sigmoid)[0][-1] if planar else torch.addcmul(self.shift, x, self.scale)
        return z.movedim(-1, 1) if self.channels_first else z

    def log_det(self, x: Tensor) -> Tensor:
        """log|det J| at each row of `x`, which has shape (…, C)."""
        _, _, amplitude, gain, _ = coefficients = self._by_sigmoid
        bends = flow_steps(x, *coefficients)[1]
        planar = (torch.log1p(slope * s * (1 - s)) for slope, s in zip(amplitude * gain, bends, strict=True))
        return sum(planar, self.log_scale.expand_as(x)).sum(-1)

    def expansion(self) -> Tensor:
        """The regulariser ReLU(log|det J|) per channel, averaged over the last training batch."""
        inputs, self._inputs = self._inputs, None
        # An affine flow has the same determinant everywhere.
        log_det = self.log_scale.sum() if inputs is None else self.log_det(inputs)
        return torch.relu(log_det).mean() / len(self.shift)
