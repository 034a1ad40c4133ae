"""Merging similar tokens, for a ViT. How many is fixed, so every shape is static.

Patch tokens take turns to be a source or a target. Moving a source of size s into a target of size t costs
(1 − cosine)·st/(s + t), which is Ward's criterion. Each source picks its cheapest target, and the cheapest sources
move. The result is one matrix product, with no sort, gather or scatter for runtimes to differ on.
"""

import copy
from typing import Annotated, Any

import torch
from msgspec import Meta, Struct
from torch import Tensor, nn

from snf_deploy.model.adapted import Adapted


class Merge(nn.Module):
    def __init__(self, norm: nn.Module, prefix: int, merged: int) -> None:
        super().__init__()
        self.norm, self.prefix, self.merged = copy.deepcopy(norm), prefix, merged

    def forward(self, x: Tensor, sizes: Tensor | None) -> tuple[Tensor, Tensor]:
        """The prefix, then the targets, then the sources that stay, each in their old order."""
        if torch.is_autocast_enabled(x.device.type):  # In bf16, all cosines near 1 are equal.
            with torch.autocast(x.device.type, enabled=False):
                return self(x.float(), sizes)
        prefix, sizes = self.prefix, torch.ones_like(x[..., 0]) if sizes is None else sizes
        source_sizes, target_sizes = sizes[:, prefix::2], sizes[:, prefix + 1 :: 2]
        with torch.no_grad():
            direction = self.norm(x[:, prefix:])
            direction = direction / direction.norm(dim=2, keepdim=True).clamp_min(1e-4)
            distance = 1 - direction[:, ::2] @ direction[:, 1::2].transpose(1, 2)
            moves = self._moves(distance / (1 / source_sizes[:, :, None] + 1 / target_sizes[:, None]))
        moves = moves * source_sizes[:, None]
        staying = source_sizes.shape[1] - self.merged
        total = moves.sum(2) + nn.functional.pad(target_sizes, (0, staying))
        arrived = (moves / total[..., None]) @ x[:, prefix::2]
        targets = target_sizes.shape[1]
        joined = arrived[:, :targets] + x[:, prefix + 1 :: 2] * (target_sizes / total[:, :targets])[..., None]
        parts = [part for part in (x[:, :prefix], joined, arrived[:, targets:]) if part.shape[1]]
        return torch.cat(parts, 1), torch.cat([sizes[:, :prefix], total], 1) if prefix else total

    def _moves(self, costs: Tensor) -> Tensor:
        """(batch, sources, targets) → (batch, patch tokens left, sources), with a 1 where each source goes."""
        _, sources, targets = costs.shape
        cost, target = costs.amin(2), costs.argmin(2)
        index = torch.arange(sources, device=costs.device)
        earlier = index[None] < index[:, None]
        own, other = cost[:, :, None], cost[:, None]
        stays = ((other < own) | ((other == own) & earlier)).long().sum(2) >= self.merged
        place = torch.where(stays, targets + (stays[:, None] & earlier).long().sum(2), target)
        left = torch.arange(sources + targets - self.merged, device=costs.device)
        return (place[:, None] == left[:, None]).to(costs.dtype)


class MergedTokens(Struct, frozen=True, tag="merging"):
    merged: tuple[Annotated[int, Meta(ge=0)], ...]  # In each block. At most half of the patch tokens that reach it.

    def apply(self, model: Adapted) -> None:
        backbone: Any = model.backbone
        block: Any
        for block, count in zip(model.blocks, self.merged, strict=False):
            block.merge = Merge(block.block.norm2, backbone.num_prefix_tokens, count) if count else None

    def __str__(self) -> str:
        return f"{sum(self.merged)} tokens merged"
