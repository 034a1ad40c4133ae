"""The folded layers that ViT, EVA and Swin share.

Tokens have shape (batch, tokens, channels). Linear layers get them as the rows of one matrix, which
exports as Gemm: runtimes fuse its bias, also in INT8.
"""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from snf_deploy.model.backbones.family import Width
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Block, Link, Linked, Normalization, Site, Stream, pack, unpack
from snf_deploy.model.folds import absorb_normalization, absorb_output, bias_of, fold_flow, linear


def norm_link(norm: nn.Module, site: Site, *consumers: nn.Linear) -> Link:
    """A norm's own scale and bias can rescale what it feeds."""
    return Link([site], list(consumers), list(norm.parameters()))


def size_bias(sizes: Tensor | None) -> Tensor | None:
    """Added to attention's scores, this makes a merged token count as often as the patches in it."""
    return None if sizes is None else sizes.log()[:, None, None]


class PatchEmbedding(nn.Module):
    """Raw pixels → tokens. It stays in float: it is little work, and low contrast needs its precision."""

    def __init__(self, embedding: Any, normalization: Normalization) -> None:
        super().__init__()
        self.patch = embedding.proj.kernel_size
        self.projection = absorb_normalization(embedding.proj, normalization)
        self.norm = copy.deepcopy(embedding.norm)

    def forward(self, pixels: Tensor) -> Tensor:
        high, wide = self.patch
        rows, columns = pixels.shape[1] // high, pixels.shape[2] // wide
        # TensorRT cannot transpose uint8, so the cast comes first.
        x = pixels.to(self.projection.weight.dtype)[:, : rows * high, : columns * wide]
        x = x.reshape(-1, high, columns, wide * 3).transpose(1, 2).reshape(-1, rows * columns, high * wide * 3)
        return self.norm(self.projection(x))


class Mixing(nn.Module):
    """softmax(QKᵀ + bias)·V for each head. Q, K, V and the result have shape (windows, window, heads, width)."""

    bias: Tensor | None

    def __init__(self, bias: Tensor | None) -> None:
        super().__init__()
        self.register_buffer("bias", bias)

    def forward(self, query: Tensor, key: Tensor, value: Tensor, sizes: Tensor | None) -> Tensor:
        scores = query.transpose(1, 2) @ key.permute(0, 2, 3, 1)
        if (counts := size_bias(sizes)) is not None:
            scores = scores + counts
        if self.bias is not None and len(self.bias) > 1:
            scores = (scores.reshape(-1, *self.bias.shape) + self.bias).reshape(-1, *self.bias.shape[1:])
        elif self.bias is not None:
            scores = scores + self.bias
        return (scores.softmax(-1) @ value.transpose(1, 2)).transpose(1, 2)


class Attention(Linked):
    """norm → self-attention → projection, inside consecutive windows of tokens or over all of them."""

    def __init__(
        self, norm: nn.Module, attention: Any, projection: nn.Linear, bias: Tensor | None, rotation: nn.Module | None
    ) -> None:
        """`bias` is added to the scores, and has shape (windows or 1, heads, window, window).

        `rotation` is a linear map of the queries and keys.
        """
        super().__init__()
        self.rotation = rotation or nn.Identity()
        self.heads, self.width = attention.num_heads, projection.in_features
        self.norm = copy.deepcopy(norm)
        self.query, self.key, self.value = (
            linear(*part) for part in zip(attention.qkv.weight.chunk(3), bias_of(attention.qkv).chunk(3), strict=True)
        )
        self.query_norm, self.key_norm, self.output_norm = (
            copy.deepcopy(getattr(attention, name, nn.Identity())) for name in ("q_norm", "k_norm", "norm")
        )
        self.scale = attention.scale
        if isinstance(self.query_norm, nn.Identity):
            self.query, self.scale = absorb_output(self.query, self.scale), None
        self.window = None if bias is None else bias.shape[-1]
        self.mixing = Mixing(bias)
        self.projection = projection
        self.normed, self.mixed = Site(), Site()

    def forward(self, x: Tensor, sizes: Tensor | None) -> Tensor:
        (_, tokens, channels), width = x.shape, self.width
        split = -1, self.window or tokens, self.heads, width // self.heads
        x = self.normed(self.norm(x).flatten(0, 1))
        query, key, value = (layer(x).reshape(split) for layer in (self.query, self.key, self.value))
        query = self.query_norm(query) if self.scale is None else self.query_norm(query) * self.scale
        mixed = self.mixing(self.rotation(query), self.rotation(self.key_norm(key)), value, sizes).reshape(-1, width)
        return self.projection(self.mixed(self.output_norm(mixed))).reshape(-1, tokens, channels)

    def links(self) -> Iterator[Link]:
        yield norm_link(self.norm, self.normed, self.query, self.key, self.value)
        # Attention mixes tokens and not channels, so the value layer can rescale its output.
        source = self.value if isinstance(self.output_norm, nn.Identity) else self.output_norm
        yield Link([self.mixed], [self.projection], list(source.parameters()))


class Mlp(Linked):
    """norm → timm's MLP, whichever kind it is, with a new last layer."""

    def __init__(self, norm: nn.Module, mlp: Any, last: nn.Linear) -> None:
        super().__init__()
        self.norm = copy.deepcopy(norm)
        self.hidden = copy.deepcopy(mlp, {id(mlp.fc2): nn.Identity()})
        self.last = last
        self.normed, self.activated = Site(), Site()

    def forward(self, x: Tensor) -> Tensor:
        rows = self.normed(self.norm(x).flatten(0, 1))
        return self.last(self.activated(self.hidden(rows))).reshape(-1, *x.shape[1:])

    def links(self) -> Iterator[Link]:
        yield norm_link(self.norm, self.normed, *(m for m in self.hidden.children() if isinstance(m, nn.Linear)))
        inner = self.hidden.norm
        yield Link([self.activated], [self.last], list(inner.parameters()))


class Skipped(nn.Module):
    """A branch with no channels left is the bias of its last layer."""

    def __init__(self, last: nn.Linear) -> None:
        super().__init__()
        self.bias = nn.Buffer(last.bias.view(1, 1, -1))

    def forward(self, *_: Tensor | None) -> Tensor:
        return self.bias


def fold_branch_end(last: nn.Linear, layer_scale: nn.Module | None, flow: Flow) -> nn.Linear:
    """x → γ⊙last(x) + μ, where γ is the branch's LayerScale and μ the shift of the flow beside it."""
    return absorb_output(last, getattr(layer_scale, "gamma", 1.0), flow.shift)


class TransformerBlock(Block):
    """σ cannot pass LayerNorm, so each shortcut keeps one Mul."""

    def __init__(self, attention: nn.Module, adapted: "AdaptedBlock") -> None:
        super().__init__()
        self.attention, self.mlp, self.merge = attention, adapted.folded_mlp(), copy.deepcopy(adapted.merge)
        self.attention_shortcut, self.mlp_shortcut = (
            fold_flow(flow, flow.scale) for flow in (adapted.attention_flow, adapted.mlp_flow)
        )

    def forward(self, stream: Stream) -> Stream:
        x, sizes = unpack(stream)
        x = self.attention(x, sizes) + self.attention_shortcut(x)
        if self.merge is not None:
            x, sizes = self.merge(x, sizes)
        return pack(self.feed_forward(x), sizes)

    def feed_forward(self, x: Tensor) -> Tensor:
        return self.mlp(x) + self.mlp_shortcut(x)

    def view_of(self, eager: Tensor) -> Tensor:
        return eager


class AdaptedBlock(nn.Module):
    """One of timm's transformer blocks with a flow for each of its two shortcuts."""

    def __init__(self, block: Any, flow_layers: int) -> None:
        super().__init__()
        self.block = block
        self.attention_flow, self.mlp_flow = (Flow(block.attn.qkv.in_features, flow_layers) for _ in range(2))
        self.merge: nn.Module | None = None  # Between the two branches: tokens and sizes → fewer of each.

    @property
    def attends(self) -> bool:
        return self.block.attn.proj.in_features > 0

    def mlp_branch(self, x: Tensor) -> Tensor:
        mlp = self.block.mlp
        return mlp(self.block.norm2(x)) if mlp.fc2.in_features else mlp.fc2.bias.clone()

    def folded_attention(self, bias: Tensor | None = None, rotation: nn.Module | None = None) -> Attention | Skipped:
        last = fold_branch_end(self.block.attn.proj, getattr(self.block, "ls1", None), self.attention_flow)
        return Attention(self.block.norm1, self.block.attn, last, bias, rotation) if self.attends else Skipped(last)

    def folded_mlp(self) -> Mlp | Skipped:
        last = fold_branch_end(self.block.mlp.fc2, getattr(self.block, "ls2", None), self.mlp_flow)
        return Mlp(self.block.norm2, self.block.mlp, last) if last.in_features else Skipped(last)

    def widths(self, name: str) -> Iterator[tuple[str, Width]]:
        """A norm over a branch's inner channels would change with their number, so such a branch stays whole."""
        attention, mlp = self.block.attn, self.block.mlp
        if self.attends and isinstance(getattr(attention, "norm", nn.Identity()), nn.Identity):
            head = attention.proj.in_features // attention.num_heads
            yield f"{name}.heads", Width([attention.qkv], attention.proj, head, True, self._keep_heads)
        if mlp.fc2.in_features and isinstance(mlp.norm, nn.Identity):
            first: list[nn.Module] = [m for m in mlp.children() if isinstance(m, nn.Linear) and m is not mlp.fc2]
            yield f"{name}.mlp", Width(first, mlp.fc2, skippable=True)

    def _keep_heads(self, kept: Tensor) -> None:
        attention = self.block.attn
        attention.num_heads, attention.attn_dim = len(kept), attention.proj.in_features
        if hasattr(attention, "relative_position_bias_table"):
            attention.relative_position_bias_table = nn.Parameter(
                attention.relative_position_bias_table[:, kept], requires_grad=False
            )


class Reorder(nn.Module):
    def __init__(self, index: Tensor) -> None:
        super().__init__()
        self.index = nn.Buffer(index)

    def forward(self, x: Tensor) -> Tensor:
        return torch.index_select(x, 1, self.index)
