"""The space that is searched: how far to go with each reduction, and the model that results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch.utils.flop_counter import FlopCounterMode

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.backbones import vit
from snf_deploy.model.reductions import FewerBlocks, LargerPatches, MergedTokens, Reduction, SmallerImages, reduce

# Each level of an axis does about a fifth less work than the one before.
_SIDES = 0.87, 0.79, 0.71, 0.64, 0.57, 0.5, 0.43, 0.36, 0.29
_TOKEN_SHARES = 0.88, 0.78, 0.7, 0.62, 0.55
_CHANNEL_SHARES = 0.82, 0.67, 0.55, 0.45, 0.36, 0.29, 0.23, 0.18, 0.14, 0.1
# Patches that leave more of a side unseen are not used.
_MAX_UNSEEN = 0.04


@dataclass(frozen=True)
class Cut:
    """Levels on each axis. At 0, the model is whole."""

    dropped_blocks: int = 0
    size: int = 0
    patches: int = 0
    merging: float = 0  # These two can also lie between levels.
    pruning: float = 0
    studied_without: int = 0  # The blocks that had been dropped when its channels were rated.

    @property
    def channel_share(self) -> float:
        return _at_level(self.pruning, _CHANNEL_SHARES)


def _at_level(level: float, shares: tuple[float, ...]) -> float:
    return float(np.interp(level, range(len(shares) + 1), (1, *shares)))


@dataclass(frozen=True)
class Reduced:
    reductions: tuple[Reduction, ...]
    model: Adapted

    def __str__(self) -> str:
        return in_words(self.reductions)


def in_words(reductions: tuple[Reduction, ...]) -> str:
    return ", ".join(map(str, reductions)) or "the whole model"


def operations(model: Adapted) -> float:
    """The multiplications in the matrix products and convolutions of the exported graph, for one image."""
    folded, size = model.fold(), model.preprocessing
    with FlopCounterMode(display=False) as counter:
        folded(model.mean.new_zeros(1, size.height, size.width, 3))
    return counter.get_total_flops() / 2


class Space:
    def __init__(self, original: Adapted) -> None:
        self._original, self.blocks = original, len(original.blocks)
        backbone: Any = original.backbone
        height, width = original.preprocessing.height, original.preprocessing.width
        step = original.family.size_step(backbone)
        sizes = (tuple(step * max(round(side * share / step), 1) for side in (height, width)) for share in _SIDES)
        self._sizes = [size for size in dict.fromkeys(sizes) if size[0] + step <= height and size[1] + step <= width]
        self._has_tokens = original.family is vit.FAMILY
        # For a ViT, a step is a patch. Each smaller size has a larger patch that gives as many tokens.
        self._patches = [
            side
            for side in dict.fromkeys(height * step // size[0] for size in self._sizes if self._has_tokens)
            if side > step and max(height % side / height, width % side / width) <= _MAX_UNSEEN
        ]
        self._prunable = bool(original.family.widths(backbone))

    def steps(self, cut: Cut) -> Iterator[tuple[str, Cut]]:
        """The next level on each axis but depth. Larger patches and smaller images exclude each other."""
        if cut.size < len(self._sizes) and not cut.patches:
            yield "size", replace(cut, size=cut.size + 1)
        if cut.patches < len(self._patches) and not cut.size:
            yield "patches", replace(cut, patches=cut.patches + 1)
        if self._has_tokens and cut.merging < len(_TOKEN_SHARES):
            yield "merging", replace(cut, merging=cut.merging + 1)
        if self._prunable and cut.pruning < len(_CHANNEL_SHARES):
            yield "pruning", replace(cut, pruning=cut.pruning + 1, studied_without=cut.dropped_blocks)

    def half_steps(self, cut: Cut) -> Iterator[tuple[str, Cut]]:
        """Pruning keeps the study that it has, since a new one takes long."""
        studied = cut.studied_without if cut.pruning else cut.dropped_blocks
        if "merging" in (steps := dict(self.steps(cut))):
            yield "merging", replace(cut, merging=cut.merging + 0.5)
        if "pruning" in steps:
            yield "pruning", replace(cut, pruning=cut.pruning + 0.5, studied_without=studied)

    def deepest(self) -> Cut:
        return Cut(dropped_blocks=self.blocks - 1, size=len(self._sizes))

    def for_study(self, dropped_blocks: int) -> Cut:
        """Merging makes the study of channels cheaper, and changes little of what they do."""
        return Cut(dropped_blocks, merging=2 * self._has_tokens)

    def shape(self, cut: Cut) -> Reduced:
        """The model with all but its pruning. If it has fewer blocks, its head is still to be fitted."""
        reductions: list[Reduction] = []
        if cut.size:
            reductions.append(SmallerImages(*self._sizes[cut.size - 1]))
        if cut.patches:
            reductions.append(LargerPatches(self._patches[cut.patches - 1]))
        if cut.dropped_blocks:
            reductions.append(FewerBlocks(self.blocks - cut.dropped_blocks))
        model = reduce(self._original, reductions)
        if cut.merging and any(merged := self._schedule(model, _at_level(cut.merging, _TOKEN_SHARES))):
            reductions.append(MergedTokens(merged))
            model = reduce(model, reductions[-1:])
        return Reduced(tuple(reductions), model)

    def _schedule(self, model: Adapted, share: float) -> tuple[int, ...]:
        """Every other block merges, since merging takes time too. Later ones keep less, as tokens grow alike."""
        backbone: Any = model.backbone
        tokens, merged = backbone.patch_embed.num_patches, [0] * (len(model.blocks) - 1)
        every = max(self.blocks // 6, 1)
        for index in range(every - 1, len(merged), every):
            kept = share ** (0.5 + 1.2 * index / self.blocks)
            merged[index] = min(round(tokens * (1 - kept)), tokens // 2)
            tokens -= merged[index]
        return tuple(merged)
