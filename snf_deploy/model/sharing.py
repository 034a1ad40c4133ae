"""One folded model for many tasks: each image's flows are an input, and the features are the output.

It is the family's own fold of identity flows, with a slot wherever one of them left a shortcut.
A task's values are, for each flow in turn, σ and μ and then λ, γ and β of each planar layer.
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


def flow_values(model: Adapted, layers: int) -> Tensor:
    """A shorter flow gets planar layers with λ = 0."""
    values = []
    for flow in model.flows:
        planar = torch.stack([flow.amplitude, flow.gain, flow.offset], 1).flatten(0, 1)
        rows = torch.cat([flow.scale[None], flow.shift[None], planar])
        values.append(nn.functional.pad(rows, (0, 0, 0, _rows(layers) - len(rows))).flatten())
    return torch.cat(values).detach().cpu()


def task_weights(model: Adapted, layers: int) -> bytes:
    """The flows' values, the head's matrix and the head's bias, as little-endian float32."""
    head = (tensor.detach().cpu().flatten() for tensor in (model.head.weight, model.head.bias))
    return torch.cat([flow_values(model, layers), *head]).numpy().astype("<f4").tobytes()


def reductions_digest(checkpoint: Checkpoint) -> str:
    """Equal for two checkpoints if they make the same changes to their backbones, flows aside."""
    optimization = checkpoint.optimization
    digest = hashlib.sha256(msgspec.json.encode(optimization.reductions if optimization else ()))
    for key, tensor in sorted(checkpoint.moved.items()):
        digest.update(key.encode() + tensor.contiguous().numpy().tobytes())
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

    def __init__(self, entrance: "Entrance", sizes: list[int]) -> None:
        self.entrance, self.sizes = entrance, sizes
        self.waiting: list[Tensor] = []

    def take(self, first: int, count: int, like: Tensor, channels_first: bool) -> list[Tensor]:
        if not first:  # All slots broadcast alike, so the values are shaped before they are split.
            (values,), ones = self.waiting, (1,) * (like.ndim - 2)
            shape = (values.shape[1], *ones) if channels_first else (*ones, values.shape[1])
            self.waiting = list(values.reshape(-1, *shape).split(self.sizes, 1 if channels_first else -1))
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken


class Entrance(nn.Module):
    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.factors = nn.Buffer(torch.ones(sum(sizes)))  # What INT8's rescaling does to each value.
        self.board = _Board(self, sizes)

    def forward(self, pixels: Tensor, flows: Tensor) -> Tensor:
        self.board.waiting = [flows.to(self.factors.dtype) * self.factors]
        return pixels


class Slot(Shortcut):
    def __init__(self, board: _Board, first: int, rows: int, channels_first: bool) -> None:
        super().__init__(None, [], None)
        self._board, self._first, self._rows, self._channels_first = board, first, rows, channels_first

    def forward(self, x: Tensor) -> Tensor:
        scale, shift, *planar = self._board.take(self._first, self._rows, x, self._channels_first)
        z = x * scale + shift
        for amplitude, gain, offset in zip(planar[::3], planar[1::3], planar[2::3], strict=True):
            z = z + torch.tanh(z * gain + offset) * amplitude
        return z

    def join(self, link: Link) -> None:
        _, shift, *planar = self._board.entrance.factors.split(self._board.sizes)[self._first :][: self._rows]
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
    folded, rows = blank.fold(), _rows(layers)
    folded.entrance = entrance = Entrance([len(flow.shift) for flow in flows for _ in range(rows)]).to(model.mean)
    places = [name for name, module in folded.named_modules() if isinstance(module, Shortcut) and len(module.planar)]
    for index, (place, flow) in enumerate(zip(places, flows, strict=True)):
        folded.set_submodule(place, Slot(entrance.board, index * rows, rows, flow.channels_first))
    return folded
