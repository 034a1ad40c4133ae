"""What SNF is compared with. Each method changes a new SNF model in place, and the same loop then trains it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.flow import Flow

LORA_RANK = BOTTLENECK_WIDTH = 8


class Bottleneck(nn.Module):
    """The usual adapter, x + up(ReLU(down(x))), which starts as the identity."""

    def __init__(self, flow: Flow) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(len(flow.shift), BOTTLENECK_WIDTH), nn.Linear(BOTTLENECK_WIDTH, len(flow.shift))
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.up(self.down(x).relu())


class RankOne(nn.Module):
    """The affine layer, then planar layers as in the authors' code: z + u·tanh(wᵀz + b), with one b for all of z."""

    def __init__(self, flow: Flow) -> None:
        super().__init__()
        layers, channels = flow.gain.shape
        self.affine = Flow(channels, 1)
        self.u, self.b = nn.Parameter(torch.zeros(layers, channels)), nn.Parameter(torch.zeros(layers))
        self.w = nn.Parameter(torch.randn(layers, channels) / channels)

    def forward(self, x: Tensor) -> Tensor:
        z = self.affine(x)
        for u, w, b in zip(self.u, self.w, self.b, strict=True):
            z = torch.addcmul(z, u, (z @ w + b).tanh()[..., None])
        return z


def replace_flows(model: Adapted, make: Callable[[Flow], nn.Module] = nn.Identity, kept: float | None = None) -> None:
    """`kept` spares the block at that share of the depth."""
    blocks = model.blocks
    for index, block in enumerate(blocks):
        for name, flow in list(block.named_children()):
            if isinstance(flow, Flow) and (kept is None or index != round(kept * (len(blocks) - 1))):
                setattr(block, name, make(flow))


def on_residual(model: Adapted) -> None:
    """Each flow moves to the end of the branch beside it."""
    for adapted in model.blocks:
        block = adapted.block
        block.ls1 = nn.Sequential(block.ls1, adapted.attention_flow)
        block.ls2 = nn.Sequential(block.ls2, adapted.mlp_flow)
        adapted.attention_flow, adapted.mlp_flow = nn.Identity(), nn.Identity()


def full(model: Adapted) -> None:
    replace_flows(model)
    model.requires_grad_(True)


def lora(model: Adapted) -> None:
    """On the queries, keys and values."""
    import peft

    replace_flows(model)
    config = peft.LoraConfig(r=LORA_RANK, lora_alpha=LORA_RANK, target_modules=["qkv"])
    peft.inject_adapter_in_model(config, model.backbone)


METHODS: dict[str, Callable[[Adapted], None]] = {
    "snf": lambda _: None,
    "linear": replace_flows,
    "full": full,
    "lora": lora,
    "residual": on_residual,
    "bottleneck": partial(replace_flows, make=Bottleneck),
    "rank-one": partial(replace_flows, make=RankOne),
    "first": partial(replace_flows, kept=0),
    "middle": partial(replace_flows, kept=0.5),
    "last": partial(replace_flows, kept=1),
}
# The families of the methods that do not suit all.
SUITED = {"residual": ("ViT",), "lora": ("ViT", "Swin")} | dict.fromkeys(
    ("bottleneck", "rank-one"), ("ViT", "EVA", "Swin")
)
# What each comparator chooses among, on held-out images.
CHOICES: dict[str, list[dict[str, Any]]] = {
    "linear": [{"epochs": 0, "probe_strength": strength} for strength in (10.0, 1.0, 100.0)],
    "full": [{"learning_rate": rate} for rate in (2e-5, 6e-5, 2e-4)],
    "lora": [{"learning_rate": rate} for rate in (1e-3, 3e-3, 1e-2)],
}
