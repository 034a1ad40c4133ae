"""timm's ResNet.

The folded model carries u in place of the stream x = s⊙u, with s > 0, which commutes with ReLU.
A block's first convolution absorbs s. An identity shortcut then leaves s ← σ⊙s, and the branch's last
convolution absorbs μ and 1/s. A projection absorbs σ, μ and s, and resets s to 1. The head absorbs the last s.
"""

import copy
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import torch
from timm.models import resnet
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights, foreign_part
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Block, Folded, Link, Normalization, Role, Site
from snf_deploy.model.folds import Shortcut, absorb_batch_norm, absorb_input, absorb_output, fold_flow

_STAGES = "layer1", "layer2", "layer3", "layer4"
# The layers of each kind of block in the order that timm calls them. The last one follows the addition.
_LAYERS = {
    resnet.BasicBlock: ("conv1", "bn1", "act1", "aa", "conv2", "bn2", "se", "act2"),
    resnet.Bottleneck: ("conv1", "bn1", "act1", "conv2", "bn2", "act2", "aa", "conv3", "bn3", "se", "act3"),
}
# Layers f with f(s⊙x) = s⊙f(x) for s > 0.
_HOMOGENEOUS = nn.ReLU, nn.MaxPool2d, nn.AvgPool2d


class AdaptedBlock(nn.Module):
    def __init__(self, block: Any, flow_layers: int) -> None:
        super().__init__()
        *branch, self.activation = (layer for name in _LAYERS[type(block)] if (layer := getattr(block, name)))
        self.branch = nn.Sequential(*branch)
        self.projection = block.downsample or nn.Sequential()
        self.flow = Flow(block.conv1.in_channels, flow_layers, channels_first=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.branch(x) + self.projection(self.flow(x)))


def obstacle(model: Any) -> str | None:
    return foreign_part((block for stage in _STAGES for block in getattr(model, stage)), *_LAYERS)


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    for stage in _STAGES:
        setattr(adapted, stage, nn.Sequential(*(AdaptedBlock(b, flow_layers) for b in getattr(adapted, stage))))
    return adapted


def _blocks(model: Any) -> list[AdaptedBlock]:
    return [block for stage in _STAGES for block in getattr(model, stage)]


def widths(model: Any) -> dict[str, Width]:
    """The channels between two ungrouped convolutions of a branch, if all between them works on each alone."""
    found = {}
    for index, block in enumerate(_blocks(model)):
        layers: list[Any] = list(block.branch)
        convolutions = [at for at, layer in enumerate(layers) if type(layer) is nn.Conv2d]
        for number, (start, end) in enumerate(pairwise(convolutions), 1):
            between = [layer for layer in layers[start + 1 : end] if layer.state_dict() or list(layer.buffers())]
            if layers[start].groups == layers[end].groups == 1 and not foreign_part(between, nn.BatchNorm2d):
                found[f"{index}.conv{number}"] = Width([layers[start], *between], layers[end])
    return found


def truncate(model: Any, blocks: int) -> int:
    kept = _blocks(model)[:blocks]
    for stage in _STAGES:
        setattr(model, stage, nn.Sequential(*(block for block in getattr(model, stage) if block in kept)))
    return [layer for layer in kept[-1].branch if type(layer) is nn.Conv2d][-1].out_channels


def _flatten(layers: Iterable[nn.Module]) -> Iterator[nn.Module]:
    for layer in layers:
        if type(layer) is nn.Sequential:
            yield from _flatten(layer)
        elif not isinstance(layer, nn.Identity):
            yield layer


def _fuse(layers: Iterable[nn.Module]) -> list[Any]:
    """Copies of `layers`, with each BatchNorm inside the convolution before it."""
    fused: list[Any] = []
    for layer in _flatten(layers):
        if type(layer) is nn.BatchNorm2d and type(fused[-1]) is nn.Conv2d:
            fused[-1] = absorb_batch_norm(fused[-1], layer)
        else:
            fused.append(absorb_output(layer) if type(layer) is nn.Conv2d else copy.deepcopy(layer))
    return fused


def _site(role: Role = "input") -> Site:
    return Site(role, channels_first=True)


class Chain(nn.Module):
    """Layers with a site before each convolution that does not come first, and before max pooling."""

    def __init__(self, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for layer in layers:
            if len(self.layers) and type(layer) in (nn.Conv2d, nn.MaxPool2d):
                self.layers.append(_site())
            self.layers.append(layer)

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)

    def trace(self, link: Link, links: list[Link]) -> Link:
        """Follow the channels of `link` through the chain. Each convolution ends a link and starts another."""
        for layer in self.layers:
            if isinstance(layer, Site):
                link.sites.append(layer)
            elif type(layer) is nn.Conv2d:
                link.consumers.append(layer)
                link = Link([], [], list(layer.parameters()))
                links.append(link)
            elif type(layer) not in _HOMOGENEOUS:
                link.fixed = True
        return link


class Stem(nn.Module):
    """The deviation folds into the first convolution. The mean cannot, because of its zero padding."""

    def __init__(self, model: Any, normalization: Normalization) -> None:
        super().__init__()
        first, *rest = _fuse([model.conv1, model.bn1, model.act1, model.maxpool])
        self.mean = nn.Buffer(normalization.mean.clone())
        self.centred = _site()
        self.chain = Chain([absorb_input(first, 1 / normalization.deviation), *rest])
        self.output = _site()

    def forward(self, pixels: Tensor) -> Tensor:
        # Subtracting whole rows vectorises, where three channels at a time would not.
        centred = pixels.to(self.mean.dtype) - self.mean.repeat(pixels.shape[2], 1)
        return self.output(self.chain(self.centred(centred.permute(0, 3, 1, 2))))


class ResidualBlock(Block):
    def __init__(
        self, branch: list[Any], shortcut: Shortcut, projection: list[Any], activation: nn.Module, scale: Tensor
    ) -> None:
        super().__init__()
        self.branch, self.shortcut, self.projection = Chain(branch), shortcut, Chain(projection)
        self.activation = copy.deepcopy(activation)
        self.inverse_scale = nn.Buffer(1 / scale)
        # A projection straight on the stream shares the stream's site.
        self.flowed = _site() if projection and list(shortcut.buffers()) else nn.Identity()
        self.branch_end, self.output = _site("summand"), _site()
        self.shortcut_end = _site("summand" if projection else "observed")
        if type(activation) is nn.ReLU:
            self.branch_end.rectified_with.append(self.shortcut_end)
            self.shortcut_end.rectified_with.append(self.branch_end)

    def forward(self, u: Tensor) -> Tensor:
        shortcut = self.shortcut_end(self.projection(self.flowed(self.shortcut(u))))
        return self.output(self.activation(self.branch_end(self.branch(u)) + shortcut))

    def trace(self, stream: Link, links: list[Link]) -> Link:
        """Both sides of the addition carry the same channels, so the branch's last link joins the stream."""
        branch = self.branch.trace(stream, links)
        links.remove(branch)
        self.shortcut.join(stream)
        stream.sites += [self.flowed] if isinstance(self.flowed, Site) else []
        stream = self.projection.trace(stream, links)
        stream.sites += [self.shortcut_end, self.branch_end, self.output]
        stream.divided += [*branch.divided, self.inverse_scale]
        stream.fixed |= branch.fixed or type(self.activation) is not nn.ReLU
        return stream

    def view_of(self, eager: Tensor) -> Tensor:
        return eager * self.inverse_scale.to(eager)[:, None, None]


def _takes_shift(projection: list[Any]) -> bool:
    """Whether a constant added before the projection reaches every output position alike."""
    unpadded = (nn.Conv2d, (0, 0)), (nn.AvgPool2d, 0)
    end = next(index for index, layer in enumerate(projection) if type(layer) is nn.Conv2d)
    return all((type(layer), layer.padding) in unpadded for layer in projection[: end + 1])


def fold_block(block: AdaptedBlock, scale: Tensor) -> tuple[ResidualBlock, Tensor]:
    """The block on u = x/scale, and the scale of its output."""
    flow, branch, projection = block.flow, _fuse(block.branch), _fuse(block.projection)
    branch[0] = absorb_input(branch[0], scale)
    unit = flow.scale * scale
    scale = torch.ones_like(scale)
    if projection and _takes_shift(projection):
        shortcut = fold_flow(flow, None, unit)
        projection = [absorb_input(p, unit, flow.shift) if type(p) is nn.Conv2d else p for p in projection]
    elif not projection and type(branch[-1]) is nn.Conv2d and type(block.activation) is nn.ReLU:
        shortcut, scale = fold_flow(flow, None, unit), unit
        branch[-1] = absorb_output(branch[-1], 1 / unit, flow.shift / unit)
    else:  # Squeeze-and-excitation, another norm or activation, or a padded projection.
        shortcut = fold_flow(flow, unit, keep_shift=True)
    if projection:
        scale = unit.new_ones(next(p for p in projection if type(p) is nn.Conv2d).out_channels)
    return ResidualBlock(branch, shortcut, projection, block.activation, scale), scale


class FoldedResNet(Folded):
    def links(self) -> Iterator[Link]:
        stem: Any = self.layers[0]
        links = [Link([stem.centred], [], fixed=True)]
        stream = stem.chain.trace(links[0], links)
        stream.sites.append(stem.output)
        block: Any
        for block in self.blocks:
            stream = block.trace(stream, links)
        head: Any = self.layers[-1]
        stream.multiplied.append(head.weight.T)
        yield from links


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    blocks = _blocks(model)
    layers: list[nn.Module] = [Stem(model, normalization)]
    scale = torch.ones_like(blocks[0].flow.shift)
    for block in blocks:
        folded, scale = fold_block(block, scale)
        layers.append(folded)
    return FoldedResNet([*layers, copy.deepcopy(model.global_pool), absorb_input(head, scale)])


FAMILY = Family(
    "ResNet",
    resnet.ResNet,
    obstacle,
    adapt,
    fold,
    widths,
    truncate,
    pool=lambda model, x: model.global_pool(x),
    size_step=lambda _: 32,
    resize=lambda *_: None,
)
