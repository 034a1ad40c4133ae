"""timm's SwinTransformer.

The folded model keeps its tokens in the order of the current block's windows. A cyclic shift, a window
partition and their inverses then become one Gather between blocks, and so does patch merging.
"""

import copy
import warnings
from collections.abc import Iterator
from typing import Any

import torch
from timm.models import swin_transformer
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights, foreign_part
from snf_deploy.model.backbones.transformer import (
    AdaptedBlock,
    PatchEmbedding,
    Reorder,
    TransformerBlock,
    norm_link,
)
from snf_deploy.model.folded import Folded, Link, Linked, Normalization, Site
from snf_deploy.model.folds import absorb_output


class AdaptedSwinBlock(AdaptedBlock):
    def forward(self, x: Tensor) -> Tensor:
        block = self.block
        x = self.attention_flow(x) + (block._attn(block.norm1(x)) if self.attends else block.attn.proj.bias)
        return self.mlp_flow(x) + self.mlp_branch(x)


def obstacle(model: Any) -> str | None:
    blocks = [block for stage in model.layers for block in stage.blocks]
    padded = any(side % window for b in blocks for side, window in zip(b.input_resolution, b.window_size, strict=True))
    return foreign_part(blocks, swin_transformer.SwinTransformerBlock) or ("it pads its windows" if padded else None)


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    for stage in adapted.layers:
        stage.blocks = nn.Sequential(*(AdaptedSwinBlock(block, flow_layers) for block in stage.blocks))
    return adapted


def _blocks(model: Any) -> list[AdaptedSwinBlock]:
    return [block for stage in model.layers for block in stage.blocks]


def _timm_blocks(model: Any) -> list[Any]:
    return [block for block in model.modules() if isinstance(block, swin_transformer.SwinTransformerBlock)]


def widths(model: Any) -> dict[str, Width]:
    return dict(pair for index, block in enumerate(_blocks(model)) for pair in block.widths(str(index)))


def truncate(model: Any, blocks: int) -> int:
    kept = _blocks(model)[:blocks]
    for stage in model.layers:
        stage.blocks = nn.Sequential(*(block for block in stage.blocks if block in kept))
    model.layers = nn.Sequential(*(stage for stage in model.layers if len(stage.blocks)))
    model.norm = nn.LayerNorm(features := kept[-1].block.dim, elementwise_affine=False)
    return features


def pool(_: Any, x: Tensor) -> Tensor:
    return nn.functional.layer_norm(x, x.shape[-1:]).mean((1, 2))


def size_step(model: Any) -> int:
    return model.patch_embed.img_size[0] // _timm_blocks(model)[0].window_size[0]


def resize(model: Any, size: tuple[int, int]) -> None:
    """The windows shrink with the image, so that none needs padding."""
    before = model.patch_embed.img_size

    def scaled(sides: tuple[int, int]) -> tuple[int, ...]:
        return tuple(side * new // old for side, new, old in zip(sides, size, before, strict=True))

    model.patch_embed.set_input_size(img_size=size)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="timm.layers.interpolate")  # timm's own use of torch.
        for block in _timm_blocks(model):
            block.set_input_size(scaled(block.input_resolution), scaled(block.window_size))


def _grid(resolution: tuple[int, int], device: torch.device) -> Tensor:
    return torch.arange(resolution[0] * resolution[1], device=device).view(resolution)


def window_order(block: Any) -> Tensor:
    """For each token in the order of this block's windows, its row-major position in the image."""
    grid = _grid(block.input_resolution, block.norm1.weight.device)
    shifted = grid.roll([-shift for shift in block.shift_size], (0, 1))
    return swin_transformer.window_partition(shifted[None, :, :, None], block.window_size).flatten()


class SwinBlock(TransformerBlock):
    def __init__(self, adapted: AdaptedSwinBlock) -> None:
        block = adapted.block
        bias = block.attn._get_rel_pos_bias() if adapted.attends else None
        if bias is not None and block.attn_mask is not None:
            bias = bias + block.attn_mask[:, None]
        super().__init__(adapted.folded_attention(bias), adapted)
        self.order = window_order(block)

    def view_of(self, eager: Tensor) -> Tensor:
        return eager.flatten(1, 2)[:, self.order.to(eager.device)]


class Merging(Linked):
    """Joins each four consecutive tokens."""

    def __init__(self, merging: Any) -> None:
        super().__init__()
        self.norm, self.reduction = copy.deepcopy(merging.norm), absorb_output(merging.reduction)
        self.normed = Site()

    def forward(self, x: Tensor) -> Tensor:
        merged = self.reduction(self.normed(self.norm(x.reshape(-1, x.shape[2] * 4))))
        return merged.reshape(-1, x.shape[1] // 4, merged.shape[1])

    def links(self) -> Iterator[Link]:
        yield norm_link(self.norm, self.normed, self.reduction)


class MeanToken(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.mean(1)


def _reorder(current: Tensor, wanted: Tensor) -> list[nn.Module]:
    return [] if torch.equal(current, wanted) else [Reorder(current.argsort()[wanted])]


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    layers: list[nn.Module] = [PatchEmbedding(model.patch_embed, normalization)]
    order = _grid(model.patch_embed.grid_size, head.weight.device).flatten()
    for stage in model.layers:
        blocks = [SwinBlock(block) for block in stage.blocks]
        if isinstance(stage.downsample, swin_transformer.PatchMerging):
            rows, columns = stage.blocks[0].block.input_resolution
            # timm joins the 2×2 neighbours column by column.
            quads = _grid((2 * rows, 2 * columns), order.device).view(rows, 2, columns, 2).permute(0, 2, 3, 1)
            layers += [
                *_reorder(order, quads.reshape(-1, 4)[blocks[0].order].flatten()),
                Merging(stage.downsample),
            ]
            order = blocks[0].order
        for block in blocks:
            layers += [*_reorder(order, block.order), block]
            order = block.order
    return Folded([*layers, copy.deepcopy(model.norm), MeanToken(), copy.deepcopy(head)])


FAMILY = Family(
    "Swin",
    (swin_transformer.SwinTransformer,),
    ("swin_tiny_patch4_window7_224.ms_in1k", "swin_base_patch4_window7_224.ms_in22k"),
    obstacle,
    adapt,
    fold,
    widths,
    truncate,
    pool,
    size_step,
    resize,
    convert_weights=swin_transformer.checkpoint_filter_fn,
)
