"""timm's VisionTransformer, which also holds DeiT, DINOv2, CLIP and SigLIP."""

import copy
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from timm import layers
from timm.models import deit, vision_transformer
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights, foreign_part
from snf_deploy.model.backbones.transformer import AdaptedBlock, Attention, PatchEmbedding, TransformerBlock, size_bias
from snf_deploy.model.folded import Folded, Link, Linked, Normalization, Site, Stream, pack, unpack
from snf_deploy.model.folds import absorb_output


class AdaptedVitBlock(AdaptedBlock):
    class_token_only = False

    def forward(self, stream: Stream) -> Stream:
        block, (x, sizes) = self.block, unpack(stream)
        attended = block.attn(block.norm1(x), size_bias(sizes)) if self.attends else block.attn.proj.bias.clone()
        x = self.attention_flow(x) + block.ls1(attended)
        if self.merge is not None:
            x, sizes = self.merge(x, sizes)
        if self.class_token_only:
            x, sizes = x[:, :1], None
        return pack(self.mlp_flow(x) + block.ls2(self.mlp_branch(x)), sizes)


class Tokens(nn.Module):
    """Ends the blocks of a model that keeps timm's pooling, which knows nothing of sizes."""

    def forward(self, stream: Stream, **_: object) -> Tensor:
        return unpack(stream)[0]


class Pooled(nn.Module):
    """Ends the blocks of a truncated model: the mean patch beside the class token, if there is one."""

    def __init__(self, prefix: int) -> None:
        super().__init__()
        self.prefix = prefix

    def forward(self, stream: Stream, **_: object) -> Tensor:
        x, sizes = unpack(stream)
        x = nn.functional.layer_norm(x, x.shape[-1:])
        patches = x[:, self.prefix :]
        if sizes is None:
            mean = patches.mean(1)
        else:
            shares = sizes[:, None, self.prefix :]
            mean = ((shares / shares.sum(2, keepdim=True)) @ patches)[:, 0]
        return torch.cat([x[:, 0], mean], 1) if self.prefix else mean


def obstacle(model: Any) -> str | None:
    return (
        foreign_part(model.blocks, vision_transformer.Block)
        or foreign_part((block.attn for block in model.blocks), layers.Attention)
        or shared_obstacle(model)
    )


def shared_obstacle(model: Any) -> str | None:
    return (
        foreign_part([model.patch_embed], layers.PatchEmbed)
        or foreign_part((block.mlp for block in model.blocks), layers.Mlp, layers.GluMlp, layers.SwiGLU)
        or ("its attention is gated" if any(getattr(b.attn, "gate", None) for b in model.blocks) else None)
        or ("it pads its input" if model.patch_embed.dynamic_img_pad else None)
        or ("it does not pool its tokens" if not model.global_pool else None)
    )


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    adapted.blocks = nn.Sequential(*(AdaptedVitBlock(block, flow_layers) for block in adapted.blocks), Tokens())
    return adapted


def _class_token_block(model: Any) -> AdaptedVitBlock | None:
    """A distilled DeiT reads a second token."""
    return model.blocks[-2] if model.global_pool == "token" and not hasattr(model, "dist_token") else None


def skip_unread(model: Any) -> None:
    if block := _class_token_block(model):
        block.class_token_only = True


def widths(model: Any) -> dict[str, Width]:
    """A block that computes only the class token has too little work to be worth pruning."""
    blocks = [block for block in model.blocks[:-1] if block is not _class_token_block(model)]
    return dict(pair for index, block in enumerate(blocks) for pair in block.widths(str(index)))


def truncate(model: Any, blocks: int) -> int:
    model.blocks = nn.Sequential(*model.blocks[:blocks], Pooled(model.num_prefix_tokens))
    model.norm, model.fc_norm, model.attn_pool, model.global_pool = nn.Identity(), nn.Identity(), None, ""
    if hasattr(model, "dist_token"):  # Its own head would look for two tokens.
        model.forward_head = nn.Identity().forward
    return model.embed_dim * (2 if model.num_prefix_tokens else 1)


def blank_patches(model: Any) -> Tensor:
    grid = model.patch_embed.grid_size
    shape = grid if model.dynamic_img_size else (grid[0] * grid[1],)
    return model.patch_embed.proj.weight.new_zeros(1, *shape, model.embed_dim)


class Positions(nn.Module):
    """Class and register tokens are zero padding plus a constant, which needs no batch size."""

    def __init__(self, prefix: int, table: Tensor) -> None:
        super().__init__()
        self.prefix, self.table = prefix, nn.Buffer(table)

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

    def forward(self, x: Tensor, sizes: Tensor | None) -> Tensor:
        heads, width, _ = self.key.shape
        x = self.norm(x)
        query = self.query(self.first(x[:, 0])).reshape(-1, heads, width).transpose(0, 1)
        scores = x @ (query @ self.key).permute(1, 2, 0)  # (batch, tokens, heads)
        if sizes is not None:
            scores = scores + sizes.log()[..., None]
        pooled = scores.transpose(1, 2).softmax(-1) @ x  # (batch, heads, channels)
        mixed = (pooled.transpose(0, 1) @ self.value).transpose(0, 1).reshape(-1, heads * width)
        return self.projection(self.mixed(mixed))[:, None]

    def links(self) -> Iterator[Link]:
        yield Link([self.first], [self.query])
        yield Link([self.mixed], [self.projection])


class ClassTokenBlock(TransformerBlock):
    """The last block under a class-token head, where no other token's output is read."""

    def forward(self, stream: Stream) -> Tensor:
        x, sizes = unpack(stream)
        return self.feed_forward(self.attention(x, sizes)[:, :1] + self.attention_shortcut(x[:, :1]))

    def view_of(self, eager: Tensor) -> Tensor:
        return eager[:, :1]


def fold_block(adapted: AdaptedVitBlock, class_token_only: bool, rotation: nn.Module | None) -> TransformerBlock:
    attention: nn.Module = adapted.folded_attention(rotation=rotation)
    if not class_token_only:
        return TransformerBlock(attention, adapted)
    if isinstance(attention, Attention):
        extras = attention.query_norm, attention.key_norm, attention.output_norm, attention.rotation
        attention = ClassAttention(attention) if all(isinstance(part, nn.Identity) for part in extras) else attention
    return ClassTokenBlock(attention, adapted)


class Pooling(nn.Module):
    """timm's own final norm and pooling."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        rest = model.patch_embed, model.blocks, model.pos_embed
        self.model = copy.deepcopy(model, {id(part): None for part in rest})

    def forward(self, x: Tensor) -> Tensor:
        return self.model.forward_head(self.model.norm(x))


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    return fold_tokens(model, head, normalization, model._pos_embed(blank_patches(model)), None)


def fold_tokens(
    model: Any, head: nn.Linear, normalization: Normalization, table: Tensor, rotation: nn.Module | None
) -> Folded:
    """`table` holds the tokens of a blank image."""
    *blocks, end = model.blocks
    return Folded(
        [
            PatchEmbedding(model.patch_embed, normalization),
            Positions(model.num_prefix_tokens, table),
            copy.deepcopy(model.norm_pre),
            *(fold_block(block, block is _class_token_block(model), rotation) for block in blocks),
            copy.deepcopy(end),
            Pooling(model),
            copy.deepcopy(head),
        ]
    )


FAMILY = Family(
    "ViT",
    (vision_transformer.VisionTransformer, deit.VisionTransformerDistilled),
    (
        "vit_tiny_patch16_224.augreg_in21k_ft_in1k",
        "vit_small_patch16_224.augreg_in21k_ft_in1k",
        "vit_base_patch16_224.augreg_in21k",
        "deit_tiny_distilled_patch16_224.fb_in1k",
        "deit3_small_patch16_224.fb_in22k_ft_in1k",
        "vit_small_patch14_reg4_dinov2.lvd142m",
        "vit_base_patch32_clip_quickgelu_224.openai",
        "vit_base_patch16_siglip_224.v2_webli",
    ),
    obstacle,
    adapt,
    fold,
    widths,
    truncate,
    pool=lambda model, x: Pooled(model.num_prefix_tokens)(x),
    size_step=lambda model: max(model.patch_embed.patch_size),
    resize=lambda model, size: model.set_input_size(img_size=size),
    skip_unread=skip_unread,
    convert_weights=partial(vision_transformer.checkpoint_filter_fn, adapt_layer_scale=True),
)
