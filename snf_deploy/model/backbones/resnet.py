"""timm's ResNet."""

from typing import Any

from timm.models import resnet
from torch import nn

from snf_deploy.model.backbones.convolutional import AdaptedBlock, branch_widths, fold_stages
from snf_deploy.model.backbones.family import Family, Width, copy_sharing_weights, foreign_part
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Folded, Normalization

_STAGES = "layer1", "layer2", "layer3", "layer4"
# The layers of each kind of block in the order that timm calls them. The last one follows the addition.
_LAYERS = {
    resnet.BasicBlock: ("conv1", "bn1", "act1", "aa", "conv2", "bn2", "se", "act2"),
    resnet.Bottleneck: ("conv1", "bn1", "act1", "conv2", "bn2", "act2", "aa", "conv3", "bn3", "se", "act3"),
}


def _blocks(model: Any) -> list[Any]:
    return [block for stage in _STAGES for block in getattr(model, stage)]


def _adapt_block(block: Any, flow_layers: int) -> AdaptedBlock:
    *branch, activation = (layer for name in _LAYERS[type(block)] if (layer := getattr(block, name)))
    flow = Flow(block.conv1.in_channels, flow_layers, channels_first=True)
    return AdaptedBlock(branch, block.downsample, activation, flow)


def adapt(model: Any, flow_layers: int) -> nn.Module:
    adapted = copy_sharing_weights(model)
    for stage in _STAGES:
        setattr(adapted, stage, nn.Sequential(*(_adapt_block(b, flow_layers) for b in getattr(adapted, stage))))
    return adapted


def widths(model: Any) -> dict[str, Width]:
    return dict(pair for index, block in enumerate(_blocks(model)) for pair in branch_widths(str(index), block.branch))


def truncate(model: Any, blocks: int) -> int:
    kept = _blocks(model)[:blocks]
    for stage in _STAGES:
        setattr(model, stage, nn.Sequential(*(block for block in getattr(model, stage) if block in kept)))
    return [layer for layer in kept[-1].branch if type(layer) is nn.Conv2d][-1].out_channels


def fold(model: Any, head: nn.Linear, normalization: Normalization) -> Folded:
    stem = nn.Sequential(model.conv1, model.bn1, model.act1, model.maxpool)
    return fold_stages([stem, *_blocks(model)], [model.global_pool], head, normalization)


FAMILY = Family(
    "ResNet",
    (resnet.ResNet,),
    ("resnet18.a1_in1k", "resnet50.a1_in1k", "resnet50d.ra2_in1k", "resnext50_32x4d.a1h_in1k", "seresnet50.a1_in1k"),
    lambda model: foreign_part(_blocks(model), *_LAYERS),
    adapt,
    fold,
    widths,
    truncate,
    pool=lambda model, x: model.global_pool(x),
)
