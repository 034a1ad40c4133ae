"""timm's EfficientNet and MobileNetV3, which also hold MobileNetV2 and V4. Only some blocks have a shortcut."""

from typing import Any

from timm.layers import SelectAdaptivePool2d
from timm.models import efficientnet, mobilenetv3
from torch import Tensor, nn

from snf_deploy.model.backbones.convolutional import AdaptedBlock, branch_widths, fold_stages
from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Folded, Normalization

# The layers of each kind of block in the order that timm calls them. It keeps these classes in a private module.
_LAYERS = {
    "ConvBnAct": "conv bn1 aa",
    "DepthwiseSeparableConv": "conv_s2d bn_s2d conv_dw bn1 aa se conv_pw bn2",
    "InvertedResidual": "conv_s2d bn_s2d conv_pw bn1 conv_dw bn2 aa se conv_pwl bn3",
    "UniversalInvertedResidual": "dw_start pw_exp dw_mid se pw_proj dw_end layer_scale",
    "EdgeResidual": "conv_exp bn1 aa se conv_pwl bn2",
    "MobileAttention": "norm attn layer_scale",
}
_TAILS = {
    efficientnet.EfficientNet: "conv_head bn2 global_pool",
    mobilenetv3.MobileNetV3: "global_pool conv_head norm_head act2 flatten",
}


class Stages(nn.Module):
    def __init__(self, stages: list[nn.Module], tail: list[nn.Module]) -> None:
        super().__init__()
        self.stages, self.tail = nn.Sequential(*stages), nn.Sequential(*tail)

    def forward(self, x: Tensor) -> Tensor:
        return self.tail(self.stages(x))


def _parts(module: nn.Module, names: str) -> list[nn.Module]:
    return [part for name in names.split() if (part := getattr(module, name)) is not None]


def obstacle(model: Any) -> str | None:
    blocks = [block for stage in model.blocks for block in stage]
    for block in blocks:
        if type(block).__name__ not in _LAYERS:
            return f"it has a {type(block).__name__}"
        if getattr(block, "conv_cpe_dw", None) is not None:
            return "its attention blocks encode positions"
    return None if any(block.has_skip for block in blocks) else "it has no shortcuts"


def adapt(model: Any, flow_layers: int) -> nn.Module:
    model = copy_sharing_weights(model)
    stages: list[nn.Module] = [nn.Sequential(model.conv_stem, model.bn1)]
    for block in (block for stage in model.blocks for block in stage):
        layers = _parts(block, _LAYERS[type(block).__name__])
        if block.has_skip:  # Its width is that of the last norm before it.
            norms = (m for stage in stages for m in stage.modules() if isinstance(m, nn.BatchNorm2d | nn.GroupNorm))
            before = stages[-1].flow.shift if isinstance(stages[-1], AdaptedBlock) else list(norms)[-1].weight
            stages.append(AdaptedBlock(layers, None, nn.Identity(), Flow(len(before), flow_layers, True)))
        else:
            stages.append(nn.Sequential(*layers))
    return Stages(stages, _parts(model, _TAILS[type(model)]))


def widths(model: Any) -> dict[str, Width]:
    branches = (getattr(stage, "branch", stage) for stage in model.stages)
    return dict(pair for index, branch in enumerate(branches) for pair in branch_widths(str(index), branch))


def truncate(model: Any, blocks: int) -> int:
    last = [at for at, stage in enumerate(model.stages) if isinstance(stage, AdaptedBlock)][blocks - 1]
    model.stages = nn.Sequential(*model.stages[: last + 1])
    model.tail = nn.Sequential(SelectAdaptivePool2d(pool_type="avg", flatten=True))
    return len(model.stages[last].flow.shift)


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    return fold_stages(model.stages, model.tail, head, normalization)


FAMILY = Family(
    "MobileNet",
    tuple(_TAILS),
    (
        "mobilenetv2_100.ra_in1k",
        "mobilenetv3_large_100.ra_in1k",
        "mobilenetv4_conv_small.e2400_r224_in1k",
        "mobilenetv4_hybrid_medium.e500_r224_in1k",
        "efficientnet_b0.ra_in1k",
        "tf_efficientnetv2_b0.in1k",
    ),
    obstacle,
    adapt,
    fold,
    widths,
    truncate,
    pool=lambda _, x: x.mean((2, 3)),
)
