"""The layers that ResNets and MobileNets share.

The folded model carries u in place of the stream x = s⊙u, with s > 0, which commutes with ReLU.
A block's first convolution absorbs s. An identity shortcut then leaves s ← σ⊙s, and the branch's last
convolution absorbs μ and 1/s. A projection, or a block with no shortcut, absorbs s and resets it to 1.
The head absorbs the last s.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import torch
from timm.layers import BatchNormAct2d, ConvNormAct, LayerScale2d, SelectAdaptivePool2d
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Width
from snf_deploy.model.flow import Flow, per_channel
from snf_deploy.model.folded import Block, Centring, Folded, Link, Normalization, Role, Site
from snf_deploy.model.folds import Shortcut, absorb_batch_norm, absorb_input, absorb_output, fold_flow, is_depthwise

# Layers f with f(s⊙x) = s⊙f(x) for s > 0.
_HOMOGENEOUS = nn.Identity, nn.ReLU, nn.MaxPool2d, nn.AvgPool2d, SelectAdaptivePool2d, nn.Flatten


class AdaptedBlock(nn.Module):
    def __init__(
        self, branch: Iterable[nn.Module], projection: nn.Module | None, activation: nn.Module, flow: Flow
    ) -> None:
        super().__init__()
        self.activation, self.branch = activation, nn.Sequential(*branch)
        self.projection, self.flow = projection or nn.Sequential(), flow

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.branch(x) + self.projection(self.flow(x)))


def branch_widths(name: str, branch: Iterable[nn.Module]) -> Iterator[tuple[str, Width]]:
    """The channels between two ungrouped convolutions of a branch, if all between them works on each alone."""
    layers: list[Any] = list(_flatten(branch))
    ends = [at for at, layer in enumerate(layers) if isinstance(layer, nn.Conv2d) and not is_depthwise(layer)]
    for number, (start, end) in enumerate(pairwise(ends), 1):
        between = [layer for layer in layers[start + 1 : end] if layer.state_dict() or list(layer.buffers())]
        by_channel = all(type(layer) in (nn.BatchNorm2d, BatchNormAct2d) or is_depthwise(layer) for layer in between)
        if by_channel and layers[start].groups == layers[end].groups == 1 and type(layers[end]) is nn.Conv2d:
            yield f"{name}.conv{number}", Width([layers[start], *between], layers[end])


def _flatten(layers: Iterable[nn.Module]) -> Iterator[nn.Module]:
    for layer in layers:
        if type(layer) in (nn.Sequential, ConvNormAct):
            yield from _flatten(layer.children())
        elif not isinstance(layer, nn.Identity):
            yield layer


def _fuse(layers: Iterable[nn.Module]) -> list[Any]:
    """Copies of `layers`, with each BatchNorm and LayerScale inside the convolution before it."""
    fused: list[Any] = []
    layer: Any
    for layer in _flatten(layers):
        after_convolution = bool(fused) and isinstance(fused[-1], nn.Conv2d)
        if after_convolution and type(layer) in (nn.BatchNorm2d, BatchNormAct2d):
            fused[-1] = absorb_batch_norm(fused[-1], layer)
            fused += _fuse([layer.act] if type(layer) is BatchNormAct2d else [])
        elif after_convolution and type(layer) is LayerScale2d:
            fused[-1] = absorb_output(fused[-1], layer.gamma)
        else:
            fused.append(absorb_output(layer) if isinstance(layer, nn.Conv2d) else copy.deepcopy(layer))
    return fused


def _taking(scale: Tensor, layers: list[Any]) -> list[Any]:
    """u → layers(scale⊙u)."""
    if isinstance(layers[0], nn.Conv2d):
        return [absorb_input(layers[0], scale), *layers[1:]]
    return [Shortcut(per_channel(scale, True), [], None), *layers]


def _site(role: Role = "input") -> Site:
    return Site(role, channels_first=True)


class Chain(nn.Module):
    """Layers with a site before each convolution that does not come first, and before max pooling.

    A convolution whose output goes into an activation other than ReLU has a site there too.
    """

    def __init__(self, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.layers, last = nn.Sequential(), None
        for layer in layers:
            if last is not None and isinstance(layer, nn.Conv2d | nn.MaxPool2d):
                self.layers.append(_site())
            elif isinstance(last, nn.Conv2d) and not isinstance(layer, _HOMOGENEOUS):
                self.layers.append(_site("output"))
            self.layers.append(last := layer)

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)

    def trace(self, link: Link, links: list[Link]) -> Link:
        """Follow the channels of `link` through the chain. A layer that a scale cannot pass starts another."""
        for layer in self.layers:
            if isinstance(layer, Site):
                link.sites.append(layer)
            elif isinstance(layer, nn.Conv2d):
                link.consumers.append(layer)
                links.append(link := Link([], [], list(layer.parameters())))
            elif not isinstance(layer, _HOMOGENEOUS):
                link.restored = [site.role for site in link.sites] == ["output"]
                link.fixed |= not link.restored
                links.append(link := Link([], []))
        return link


class Plain(nn.Module):
    """Layers with no shortcut around them, and a site for their output."""

    def __init__(self, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.chain, self.output = Chain(layers), _site()

    def forward(self, u: Tensor) -> Tensor:
        return self.output(self.chain(u))

    def trace(self, stream: Link, links: list[Link]) -> Link:
        stream = self.chain.trace(stream, links)
        stream.sites.append(self.output)
        return stream


class CentredMaps(Centring):
    def __init__(self, mean: Tensor) -> None:
        super().__init__(mean)
        self.centred = _site()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.centred(super().forward(pixels).permute(0, 3, 1, 2))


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
        self.parting = nn.Sequential()
        if type(activation) is nn.ReLU:
            self.branch_end.rectified_with.append(self.shortcut_end)
            self.shortcut_end.rectified_with.append(self.branch_end)

    def part_scales(self) -> None:
        """Let INT8 rescale the channels before the block and after it apart, at the cost of a Mul on the shortcut."""
        self.parting.extend([_site("observed"), _site("observed")])

    def forward(self, u: Tensor) -> Tensor:
        shortcut = self.shortcut_end(self.projection(self.flowed(self.shortcut(self.parting(u)))))
        return self.output(self.activation(self.branch_end(self.branch(u)) + shortcut))

    def trace(self, stream: Link, links: list[Link]) -> Link:
        """Both sides of the addition carry the same channels, so the branch's last link joins the stream."""
        branch = self.branch.trace(stream, links)
        links.remove(branch)
        if sites := [site for site in self.parting if isinstance(site, Site)]:
            stream.sites.append(sites[0])
            stream.restored = True
            links.append(stream := Link(sites[1:], []))
        self.shortcut.join(stream)
        stream.sites += [self.flowed] if isinstance(self.flowed, Site) else []
        stream = self.projection.trace(stream, links)
        stream.sites += [self.shortcut_end, self.branch_end, self.output]
        stream.divided += [*branch.divided, self.inverse_scale]
        stream.fixed |= branch.needs_mul or not isinstance(self.activation, _HOMOGENEOUS)
        return stream

    def view_of(self, eager: Tensor) -> Tensor:
        return eager * self.inverse_scale.to(eager)[:, None, None]


def _takes_shift(projection: list[Any]) -> bool:
    """Whether a constant added before the projection reaches every output position alike."""
    unpadded = (nn.Conv2d, (0, 0)), (nn.AvgPool2d, 0)
    end = next(index for index, layer in enumerate(projection) if type(layer) is nn.Conv2d)
    return all((type(layer), layer.padding) in unpadded for layer in projection[: end + 1])


def _fold_block(block: AdaptedBlock, scale: Tensor) -> tuple[ResidualBlock, Tensor]:
    """The block on u = x/scale, and the scale of its output."""
    flow, branch, projection = block.flow, _taking(scale, _fuse(block.branch)), _fuse([block.projection])
    unit = flow.scale * scale
    scale = torch.ones_like(scale)
    if projection and _takes_shift(projection):
        shortcut = fold_flow(flow, None, unit)
        projection = [absorb_input(p, unit, flow.shift) if type(p) is nn.Conv2d else p for p in projection]
    elif not projection and isinstance(branch[-1], nn.Conv2d) and isinstance(block.activation, _HOMOGENEOUS):
        shortcut, scale = fold_flow(flow, None, unit), unit
        branch[-1] = absorb_output(branch[-1], 1 / unit, flow.shift / unit)
    else:  # Squeeze-and-excitation, another norm or activation, or a padded projection.
        shortcut = fold_flow(flow, unit, keep_shift=True)
    if projection:
        scale = unit.new_ones(next(p for p in projection if type(p) is nn.Conv2d).out_channels)
    return ResidualBlock(branch, shortcut, projection, block.activation, scale), scale


class FoldedConvolutions(Folded):
    def links(self) -> Iterator[Link]:
        layers: list[Any] = list(self.layers)
        links = [stream := Link([layers[0].centred], [], fixed=True)]
        for layer in layers[1:-1]:
            stream = layer.trace(stream, links)
        stream.multiplied.append(layers[-1].weight.T)
        return (link for link in links if link.sites)


def fold_stages(
    stages: Sequence[nn.Module], tail: Iterable[nn.Module], head: nn.Linear, normalization: Normalization
) -> Folded:
    """Each stage is an AdaptedBlock, or layers with no shortcut. `tail` leads from the last to the features."""
    layers: list[nn.Module] = [CentredMaps(normalization.mean)]
    scale: Tensor | None = 1 / normalization.deviation

    def plain(parts: Iterable[nn.Module]) -> list[Any]:
        return _fuse(parts) if scale is None else _taking(scale, _fuse(parts))

    for stage in stages:
        folded: Any
        if isinstance(stage, AdaptedBlock):
            folded, scale = _fold_block(stage, torch.ones_like(stage.flow.shift) if scale is None else scale)
            # A stem's channels differ widely in range, and a depthwise convolution needs the faintest too.
            if len(layers) == 2 and is_depthwise(folded.branch.layers[0]):
                folded.part_scales()
        else:
            folded, scale = Plain(plain([stage])), None
        layers.append(folded)
    if scale is not None and all(isinstance(layer, _HOMOGENEOUS) for layer in _flatten(tail)):
        return FoldedConvolutions([*layers, Chain(_fuse(tail)), absorb_input(head, scale)])
    return FoldedConvolutions([*layers, Chain(plain(tail)), absorb_output(head)])
