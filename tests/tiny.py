"""Tiny backbones, registered with timm."""

import timm
import torch
from colours import SIZE
from timm.models import resnet, swin_transformer, vision_transformer
from torch import nn

from snf_deploy.model.adapted import Adapted
from snf_deploy.model.pretrained import Backbone
from snf_deploy.model.recipe import Recipe
from snf_deploy.model.reductions import FewerChannels
from snf_deploy.train.pipeline import train

_VIT = (
    vision_transformer.VisionTransformer,
    {"img_size": SIZE, "patch_size": 8, "embed_dim": 32, "depth": 2, "num_heads": 2},
)
_SWIN = (
    swin_transformer.SwinTransformer,
    {"img_size": SIZE, "embed_dim": 16, "depths": (2, 1), "num_heads": (2, 4), "window_size": 4},
)
_RESNET = resnet.ResNet, {"block": resnet.BasicBlock, "layers": (2, 1, 1, 1), "channels": (64, 16, 16, 32)}

# name → (constructor, its arguments, what this variant changes)
VARIANTS = {
    "vit": (*_VIT, {}),
    "vit_layer_scale_registers": (*_VIT, {"init_values": 0.5, "reg_tokens": 2, "no_embed_class": True}),
    "vit_mean_pooled": (
        *_VIT,
        {"global_pool": "avg", "class_token": False, "qkv_bias": False, "proj_bias": False},
    ),
    "vit_attention_pooled": (*_VIT, {"global_pool": "map", "class_token": False}),
    "vit_normed": (
        *_VIT,
        {"pre_norm": True, "qk_norm": True, "scale_attn_norm": True, "scale_mlp_norm": True},
    ),
    "vit_swiglu_rms": (*_VIT, {"mlp_layer": timm.layers.SwiGLU, "norm_layer": timm.layers.RmsNorm}),
    "vit_uneven_patches": (*_VIT, {"patch_size": 7}),
    "swin": (*_SWIN, {}),
    "swin_three_stages": (*_SWIN, {"depths": (3, 2, 2), "num_heads": (2, 4, 4), "window_size": 2}),
    "resnet": (*_RESNET, {}),
    "resnet_bottleneck": (*_RESNET, {"block": resnet.Bottleneck}),
    "resnet_d": (*_RESNET, {"stem_type": "deep", "stem_width": 32, "avg_down": True}),
    "resnet_grouped": (*_RESNET, {"block": resnet.Bottleneck, "cardinality": 2, "base_width": 32}),
    "resnet_se": (*_RESNET, {"block_args": {"attn_layer": "se"}}),
    "resnet_eca": (*_RESNET, {"block_args": {"attn_layer": "eca"}}),
    "resnet_padded_projection": (*_RESNET, {"down_kernel_size": 3}),
    "resnet_silu": (*_RESNET, {"act_layer": nn.SiLU}),
    "resnet_group_norm": (*_RESNET, {"norm_layer": "groupnorm1"}),
    "resnet_blurred": (*_RESNET, {"aa_layer": timm.layers.BlurPool2d, "output_stride": 8}),
}
FAMILIES = "vit", "swin", "resnet"
MEAN, DEVIATION = (0.45, 0.5, 0.4), (0.22, 0.25, 0.3)


def build(variant):
    """Random weights, with no norm or bias left at a value that would hide a wrong fold."""
    constructor, arguments, changes = VARIANTS[variant]
    torch.manual_seed(0)
    model = constructor(**{**arguments, **changes}, num_classes=0).eval().requires_grad_(False)
    for name, tensor in model.state_dict().items():
        if not tensor.is_floating_point():
            continue
        if tensor.ndim == 1:
            tensor.normal_(0, 0.1) if name.endswith(("bias", "mean")) else tensor.uniform_(0.6, 1.2)
        elif name.endswith("weight"):
            tensor.normal_(0, tensor[0].numel() ** -0.5)
        else:
            tensor.normal_(0, 0.5)
    return model


def _register(variant):
    def create(pretrained=False, **_):
        model = build(variant)
        model.pretrained_cfg = {
            "architecture": create.__name__,
            "input_size": (3, SIZE, SIZE),
            "mean": MEAN,
            "std": DEVIATION,
            "classifier": "head",
        }
        return model

    create.__name__ = f"tiny_{variant}"
    default_cfgs[create.__name__] = {"input_size": (3, SIZE, SIZE)}
    timm.models.register_model(create)


default_cfgs = {}  # timm looks for this name.
for _family in FAMILIES:
    _register(_family)


def adapted(variant, layers, spread=0.0):
    """An SNF model whose flow parameters are random with deviation `spread`."""
    module = build(variant)
    model = Adapted(Backbone(variant, module, "", module.head_hidden_size, (SIZE, SIZE), MEAN, DEVIATION), layers, 5)
    if spread:
        for flow in model.flows:
            for parameter in flow.parameters():
                parameter.data.normal_(0, spread)
    return model


def every_other_channel(model):
    widths = model.family.widths(model.backbone).items()
    return FewerChannels({name: tuple(range(1, w.consumer.weight.shape[1] // w.group, 2)) for name, w in widths})


def fewest_channels(model):
    widths = model.family.widths(model.backbone).items()
    return FewerChannels({name: () if width.skippable else (0,) for name, width in widths})


def recipe(family="vit", layers=1, **changes):
    return Recipe(
        **{"backbone": f"tiny_{family}", "flow_layers": layers, "epochs": 2, "learning_rate": 0.03, **changes}
    )


def make_checkpoint(folder, data, family, layers):
    return train(data, folder / "run.pt", recipe(family, layers), device="cpu").path
