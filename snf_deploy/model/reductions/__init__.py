"""Ways to make a model do less work. Each is one file and one member of `Reduction`.

A reduction is data, which a checkpoint stores. Applying it gives the model its new shape, with weights that
are only a starting point: the checkpoint also stores the ones that were then repaired.
"""

from collections.abc import Iterable

import torch

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.reductions.depth import FewerBlocks
from snf_deploy.model.reductions.merging import MergedTokens
from snf_deploy.model.reductions.patches import LargerPatches
from snf_deploy.model.reductions.size import SmallerImages
from snf_deploy.model.reductions.width import FewerChannels

__all__ = ["FewerBlocks", "FewerChannels", "LargerPatches", "MergedTokens", "Reduction", "SmallerImages", "reduce"]

Reduction = FewerBlocks | LargerPatches | SmallerImages | MergedTokens | FewerChannels


def reduce(model: Adapted, reductions: Iterable[Reduction]) -> Adapted:
    """A new model, which shares the weights that stay as they were."""
    model = model.clone()
    with torch.no_grad():
        for reduction in reductions:
            reduction.apply(model)
    model.requires_grad_(False).trainable().requires_grad_(True)
    return model.to(model.mean).eval()
