"""timm's VisionTransformer."""

import copy
from collections.abc import Iterator
from typing import Any

from timm import layers
from timm.models import vision_transformer
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Family, copy_sharing_weights, foreign_part
from snf_deploy.model.backbones.transformer import AdaptedBlock, Attention, PatchEmbedding, TransformerBlock
from snf_deploy.model.folded import Folded, Link, Linked, Normalization, Site
from snf_deploy.model.folds import absorb_output


class AdaptedVitBlock(AdaptedBlock):
    def forward(self, x: Tensor) -> Tensor:
        block = self.block
        x = self.attention_flow(x) + block.ls1(block.attn(block.norm1(x)))
        return self.mlp_flow(x) + block.ls2(block.mlp(block.norm2(x)))


def obstacle(model: Any) -> str | None:
    return (
        foreign_part([model.patch_embed], layers.PatchEmbed)
        or foreign_part(model.blocks, vision_transformer.Block)
        or foreign_part((block.attn for block in model.blocks), layers.Attention)
        or foreign_part((block.mlp for block in model.blocks), layers.Mlp, layers.GluMlp, layers.SwiGLU)
        or ("its attention is gated" if any(getattr(b.attn, "gate", None) for b in model.blocks) else None)
        or ("it pads its input" if model.patch_embed.dynamic_img_pad else None)
        or ("it does not pool its tokens" if not model.global_pool else None)
    )


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    adapted.blocks = nn.Sequential(*(AdaptedVitBlock(block, flow_layers) for block in adapted.blocks))
    return adapted


class Positions(nn.Module):
    """Class and register tokens are zero padding plus a constant, which needs no batch size."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.prefix = model.num_prefix_tokens
        grid = model.patch_embed.grid_size
        shape = grid if model.dynamic_img_size else (grid[0] * grid[1],)
        self.table = nn.Buffer(model._pos_embed(model.patch_embed.proj.weight.new_zeros(1, *shape, model.embed_dim)))

    def forward(self, x: Tensor) -> Tensor:
        return (nn.functional.pad(x, (0, 0, self.prefix, 0)) if self.prefix else x) + self.table


class ClassAttention(Linked):
    """Attention for the class token alone, with no key or value computed for any token.

    For one head,  q·(Kx + b) = (Kᵀq)·x + constant,  and softmax ignores the constant.
    The weights a sum to one, so  Σ aᵢ(Vxᵢ + c) = V(Σ aᵢxᵢ) + c.
    """

    def __init__(self, full: Attention) -> None:
        super().__init__()
        self.norm, self.query = full.norm, full.query
        by_head = full.heads, -1, full.key.in_features
        self.key = nn.Buffer(full.key.weight.data.view(by_head))
        self.value = nn.Buffer(full.value.weight.data.view(by_head).transpose(1, 2).contiguous())
        self.projection = absorb_output(full.projection, shift=full.projection.weight @ full.value.bias)
        self.first, self.mixed = Site(), Site()

    def forward(self, x: Tensor) -> Tensor:
        heads, width, _ = self.key.shape
        x = self.norm(x)
        query = self.query(self.first(x[:, 0])).reshape(-1, heads, width).transpose(0, 1)
        scores = x @ (query @ self.key).permute(1, 2, 0)  # (batch, tokens, heads)
        pooled = scores.transpose(1, 2).softmax(-1) @ x  # (batch, heads, channels)
        mixed = (pooled.transpose(0, 1) @ self.value).transpose(0, 1).reshape(-1, heads * width)
        return self.projection(self.mixed(mixed))[:, None]

    def links(self) -> Iterator[Link]:
        yield Link([self.first], [self.query])
        yield Link([self.mixed], [self.projection])


class ClassTokenBlock(TransformerBlock):
    """The last block under a class-token head, where no other token's output is read."""

    def forward(self, x: Tensor) -> Tensor:
        return self.feed_forward(self.attention(x)[:, :1] + self.attention_shortcut(x[:, :1]))

    def view_of(self, eager: Tensor) -> Tensor:
        return eager[:, :1]


def fold_block(adapted: AdaptedVitBlock, class_token_only: bool) -> TransformerBlock:
    full = Attention(adapted.block.norm1, adapted.block.attn, adapted.folded_projection())
    plain = all(isinstance(norm, nn.Identity) for norm in (full.query_norm, full.key_norm, full.output_norm))
    attention = ClassAttention(full) if class_token_only and plain else full
    kind = ClassTokenBlock if class_token_only else TransformerBlock
    return kind(attention, adapted.attention_flow, adapted.folded_mlp(), adapted.mlp_flow)


class Pooling(nn.Module):
    """timm's own final norm and pooling."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        rest = model.patch_embed, model.blocks, model.pos_embed
        self.model = copy.deepcopy(model, {id(part): None for part in rest})

    def forward(self, x: Tensor) -> Tensor:
        return self.model.forward_head(self.model.norm(x))


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    last = model.blocks[-1] if model.global_pool == "token" else None
    return Folded(
        [
            PatchEmbedding(model.patch_embed, normalization),
            Positions(model),
            copy.deepcopy(model.norm_pre),
            *(fold_block(block, class_token_only=block is last) for block in model.blocks),
            Pooling(model),
            copy.deepcopy(head),
        ]
    )


FAMILY = Family(
    "ViT",
    vision_transformer.VisionTransformer,
    obstacle,
    adapt,
    fold,
    vision_transformer.checkpoint_filter_fn,
)
