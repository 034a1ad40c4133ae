"""The shape of a folded model, which is what gets quantized and exported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from torch import Tensor, nn

Weighted = nn.Linear | nn.Conv2d
# What passes between blocks. Merged tokens travel with their sizes: how many patches each stands for.
Stream = Tensor | tuple[Tensor, Tensor]


def unpack(stream: Stream) -> tuple[Tensor, Tensor | None]:
    return stream if isinstance(stream, tuple) else (stream, None)


def pack(tokens: Tensor, sizes: Tensor | None) -> Stream:
    return tokens if sizes is None else (tokens, sizes)


@dataclass(frozen=True)
class Normalization:
    """The backbone expects (pixels − mean) / deviation, with pixels in 0…255."""

    mean: Tensor
    deviation: Tensor


class Centring(nn.Module):
    """The deviation folds into a first convolution. The mean cannot, because of its zero padding."""

    def __init__(self, mean: Tensor) -> None:
        super().__init__()
        self.mean = nn.Buffer(mean.clone())

    def forward(self, pixels: Tensor) -> Tensor:
        # Subtracting whole rows vectorises, where three channels at a time would not.
        return pixels.to(self.mean.dtype) - self.mean.repeat(pixels.shape[2], 1)


Role = Literal["input", "summand", "output", "observed"]


class Site(nn.Module):
    """A tensor that INT8 may quantize. In a float model it does nothing.

    An `input` feeds weighted layers. A `summand` feeds an addition, and an `output` an activation. Only some targets
    want those quantized. An `observed` one is only measured.
    """

    def __init__(self, role: Role = "input", channels_first: bool = False) -> None:
        super().__init__()
        self.role = role
        self.channels_first = channels_first
        self.steps, self.restoring = nn.Sequential(), nn.Sequential()
        self.rectified_with: list[Site] = []  # The other summand, if their sum goes straight into a ReLU.

    def forward(self, x: Tensor) -> Tensor:
        return self.restoring(self.steps(x))


@dataclass(eq=False)
class Link:
    """Sites whose channels may be divided by any positive factors, without changing the model.

    The `consumers` read the sites, and their weights multiply the factors back. `divided` and `multiplied`
    are the other tensors that change, each with one entry or row per channel. If nothing is `divided` at
    first, the first site needs a Mul of its own. In a `restored` link, a Mul after the last site multiplies them
    back too. A `fixed` link cannot be rescaled at all.
    """

    sites: list[Site]
    consumers: list[Weighted]
    divided: list[Tensor] = field(default_factory=list)
    multiplied: list[Tensor] = field(default_factory=list)
    fixed: bool = False
    restored: bool = False

    def __post_init__(self) -> None:
        self.needs_mul = not self.divided


class Block(nn.Module):
    """A folded block. Its output may be scaled, reordered or cut down from the eager block's."""

    def view_of(self, eager: Tensor) -> Tensor:
        """What this block should return, given what the eager block returned."""
        raise NotImplementedError


class Folded(nn.Module):
    """RGB uint8 pixels, NHWC → logits. `layers` holds one Block for each eager block, in order."""

    def __init__(self, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.entrance: nn.Module = nn.Identity()  # All inputs → the pixels. A shared model's takes in the flows.
        self.layers = nn.Sequential(*layers)

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.layers(self.entrance(*inputs))

    @property
    def blocks(self) -> list[Block]:
        return [layer for layer in self.layers if isinstance(layer, Block)]

    def links(self) -> Iterator[Link]:
        """Everything that INT8 quantizes. A layer that is no link's consumer stays in float."""
        for module in self.layers.modules():
            if isinstance(module, Linked):
                yield from module.links()


class Linked(nn.Module):
    """A part of a folded model that has layers to quantize."""

    def links(self) -> Iterator[Link]:
        raise NotImplementedError
