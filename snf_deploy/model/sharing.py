"""One folded model for many tasks: each image's flows are an input, and the features are the output.

It is the family's own fold of identity flows, with a slot wherever one of them left a shortcut.
A task's values are every flow's σ, then every flow's μ, and likewise λ, γ and β for each planar layer in turn.
Zeros after them are layers that change nothing, so a shorter flow fits a longer engine.
"""

import hashlib

import msgspec
import torch
from torch import Tensor, nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import Checkpoint
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Folded, Link
from snf_deploy.model.folds import Shortcut


def _rows(layers: int) -> int:
    return 3 * layers - 1


def flow_values(model: Adapted, layers: int | None = None) -> Tensor:
    """For an engine whose flows have so many layers, or else just its own."""
    tables = []
    for flow in model.flows:
        planar = torch.stack([flow.amplitude, flow.gain, flow.offset], 1).flatten(0, 1)
        tables.append(torch.cat([flow.scale[None], flow.shift[None], planar]))
    rows = torch.cat(tables, 1).detach().cpu()
    return nn.functional.pad(rows, (0, 0, 0, 0 if layers is None else _rows(layers) - len(rows))).flatten()


def task_weights(model: Adapted) -> bytes:
    """The flows' values, the head's matrix and the head's bias, as little-endian float32."""
    head = (tensor.detach().cpu().flatten() for tensor in (model.head.weight, model.head.bias))
    return torch.cat([flow_values(model), *head]).numpy().astype("<f4").tobytes()


def reductions_digest(checkpoint: Checkpoint) -> str:
    """Equal for two checkpoints if they make the same changes to their backbones, flows aside."""
    optimization = checkpoint.optimization
    digest = hashlib.sha256(msgspec.json.encode(optimization.reductions if optimization else ()))
    for key, tensor in sorted(checkpoint.moved.items()):
        digest.update(key.encode() + tensor.contiguous().numpy().tobytes())
    if optimization and optimization.reductions:  # They resample what the model had at the size it was trained at.
        digest.update(msgspec.json.encode(checkpoint.metadata.preprocessing))
    return digest.hexdigest()


class _Features(nn.Linear):
    """Stands where the head would, and takes up whatever scale the folds hand to that."""

    def __init__(self, features: int) -> None:
        super().__init__(features, 1, bias=False)
        nn.init.ones_(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight


class _Board:
    """Carries one call's values from the entrance to the slots. As no module, it is not part of what is exported."""

    def __init__(self, entrance: "Entrance", widths: list[int], rows: int) -> None:
        self.entrance, self.slots, self.sizes = entrance, len(widths), widths * rows
        self.waiting: list[Tensor] = []

    def take(self, slot: int, like: Tensor, channels_first: bool) -> list[Tensor]:
        if not slot and channels_first:  # OpenVINO fails if it moves a projection's stride back as far as a split.
            self.waiting = [part[..., None, None] for part in self.waiting[0].split(self.sizes, 1)]
        elif not slot:  # All slots broadcast alike, so the values are shaped before they are split.
            (values,) = self.waiting
            self.waiting = list(values.reshape(-1, *(1,) * (like.ndim - 2), values.shape[1]).split(self.sizes, -1))
        taken = self.waiting[slot :: self.slots]
        if slot == self.slots - 1:
            self.waiting = []
        return taken


class Entrance(nn.Module):
    def __init__(self, widths: list[int], rows: int) -> None:
        super().__init__()
        self.factors = nn.Buffer(torch.ones(rows * sum(widths)))  # What INT8's rescaling does to each value.
        self.board = _Board(self, widths, rows)

    def forward(self, pixels: Tensor, flows: Tensor) -> Tensor:
        self.board.waiting = [flows.to(self.factors.dtype) * self.factors]
        return pixels


class Slot(Shortcut):
    def __init__(self, board: _Board, index: int, channels_first: bool) -> None:
        super().__init__(None, [], None)
        self._board, self._index, self._channels_first = board, index, channels_first

    def forward(self, x: Tensor) -> Tensor:
        scale, shift, *planar = self._board.take(self._index, x, self._channels_first)
        z = x * scale + shift
        for amplitude, gain, offset in zip(planar[::3], planar[1::3], planar[2::3], strict=True):
            z = z + torch.tanh(z * gain + offset) * amplitude
        return z

    def join(self, link: Link) -> None:
        _, shift, *planar = self._board.entrance.factors.split(self._board.sizes)[self._index :: self._board.slots]
        link.divided += [shift, *planar[::3]]
        link.multiplied += planar[1::3]


def fold_shared(model: Adapted, layers: int) -> Folded:
    """(pixels, each image's `flow_values` for so many layers) → what the head reads."""
    flows, blank = model.flows, model.clone()
    for block in blank.blocks:
        for name, flow in list(block.named_children()):
            if isinstance(flow, Flow):  # A planar layer is what tells its shortcut from any other.
                setattr(block, name, Flow(len(flow.shift), 2, flow.channels_first).to(model.mean))
    blank.head = _Features(model.head.in_features).to(model.mean)
    folded = blank.fold()
    folded.entrance = entrance = Entrance([len(flow.shift) for flow in flows], _rows(layers)).to(model.mean)
    places = [name for name, module in folded.named_modules() if isinstance(module, Shortcut) and len(module.planar)]
    for index, (place, flow) in enumerate(zip(places, flows, strict=True)):
        folded.set_submodule(place, Slot(entrance.board, index, flow.channels_first))
    return folded
