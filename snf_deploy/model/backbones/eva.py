"""timm's Eva: a ViT whose attention may turn queries and keys by their positions, as in EVA-02 and DINOv3."""

from dataclasses import replace
from typing import Any

import torch
from timm import layers
from timm.models import eva
from torch import Tensor, nn

from snf_deploy.model.backbones import vit
from snf_deploy.model.backbones.family import Width, copy_sharing_weights, foreign_part
from snf_deploy.model.backbones.transformer import AdaptedBlock
from snf_deploy.model.folded import Folded, Normalization
from snf_deploy.model.folds import bias_of, linear


class LayerScale(nn.Module):
    def __init__(self, gamma: nn.Parameter) -> None:
        super().__init__()
        self.gamma = gamma

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gamma


class AdaptedEvaBlock(AdaptedBlock):
    def forward(self, x: Tensor, rope: Tensor | None = None, **_: object) -> Tensor:
        block = self.block
        x = self.attention_flow(x) + block.ls1(block.attn(block.norm1(x), rope=rope))
        return self.mlp_flow(x) + block.ls2(self.mlp_branch(x))


def _as_in_a_vit(block: Any) -> Any:
    """In place: one layer with a bias for queries, keys and values, and LayerScale as modules."""
    attention = block.attn
    if attention.qkv is None:
        parts = attention.q_proj, attention.k_proj, attention.v_proj
        attention.qkv = linear(torch.cat([part.weight for part in parts]), torch.cat(list(map(bias_of, parts))))
    elif attention.q_bias is not None:
        attention.qkv = linear(attention.qkv.weight, torch.cat([attention.q_bias, attention.k_bias, attention.v_bias]))
    attention.q_proj = attention.k_proj = attention.v_proj = attention.q_bias = attention.v_bias = None
    block.ls1, block.ls2 = (nn.Identity() if g is None else LayerScale(g) for g in (block.gamma_1, block.gamma_2))
    block.gamma_1 = block.gamma_2 = None
    return block


def obstacle(model: Any) -> str | None:
    return (
        foreign_part(model.blocks, eva.EvaBlock)
        or foreign_part((block.attn for block in model.blocks), eva.EvaAttention)
        or ("its rotations differ between blocks" if getattr(model, "rope_mixed", False) else None)
        or vit.shared_obstacle(model)
    )


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    blocks = (AdaptedEvaBlock(_as_in_a_vit(block), flow_layers) for block in adapted.blocks)
    adapted.blocks = nn.Sequential(*blocks, vit.Tokens())
    return adapted


def widths(model: Any) -> dict[str, Width]:
    """timm's attention here needs all its heads."""
    return {name: width for name, width in vit.widths(model).items() if name.endswith(".mlp")}


class Rotation(nn.Module):
    """x⊙cos + xR⊙sin for x of shape (images, tokens, heads, width), where R turns each pair of channels by 90°."""

    def __init__(self, rope: Tensor, prefix: int, by_halves: bool) -> None:
        super().__init__()
        sin, cos = (part[:, None] for part in rope.chunk(2, -1))
        self.sin = nn.Buffer(nn.functional.pad(sin, (0, 0, 0, 0, prefix, 0)))
        self.cos = nn.Buffer(nn.functional.pad(cos, (0, 0, 0, 0, prefix, 0), value=1))
        eye = torch.eye(width := sin.shape[-1]).to(rope)
        quarter = torch.cat([rope.new_ones(width), rope.new_zeros(width)])
        self.turn = nn.Buffer(layers.apply_rot_embed_cat(eye, quarter, half=by_halves))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.cos + (x @ self.turn) * self.sin


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    table, rope = model._pos_embed(vit.blank_patches(model))
    by_halves = getattr(model.blocks[0].block.attn, "rotate_half", False)
    rotation = None if rope is None else Rotation(rope, model.num_prefix_tokens, by_halves)
    return vit.fold_tokens(model, head, normalization, table, rotation)


FAMILY = replace(
    vit.FAMILY,
    name="EVA",
    model_types=(eva.Eva,),
    examples=(
        "eva02_tiny_patch14_224.mim_in22k",
        "eva02_base_patch14_224.mim_in22k",
        "vit_small_patch16_dinov3.lvd1689m",
    ),
    obstacle=obstacle,
    adapt=adapt,
    fold=fold,
    widths=widths,
    skip_unread=lambda _: None,
    convert_weights=eva.checkpoint_filter_fn,
)
