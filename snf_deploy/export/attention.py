"""Attention as ONNX's own Attention node, which spares ONNX Runtime four transposes in each block."""

import copy

import torch
from torch import Tensor

from snf_deploy.model.backbones.transformer import Mixing
from snf_deploy.model.folded import Folded


class _AttentionNode(Mixing):
    opset = 23

    def forward(self, query: Tensor, key: Tensor, value: Tensor, sizes: Tensor | None) -> Tensor:
        if sizes is not None:  # ONNX Runtime cannot broadcast a mask over the queries.
            return super().forward(query, key, value, sizes)
        heads = query.shape[2]
        query, key, value = query.flatten(2), key.flatten(2), value.flatten(2)
        return torch.onnx.ops.attention(query, key, value, q_num_heads=heads, kv_num_heads=heads, scale=1.0)[0]


def fuse_attention(model: Folded) -> Folded:
    """Attention with a bias for each window stays as it is, since the node cannot broadcast that over a batch."""
    replacements = {id(m): _AttentionNode(None) for m in model.modules() if isinstance(m, Mixing) and m.bias is None}
    return copy.deepcopy(model, replacements)
