"""Tiny backbones, registered with timm."""

import timm
import torch
from colours import SIZE
from timm.models import convnext, deit, efficientnet, eva, mobilenetv3, resnet, swin_transformer, vision_transformer
from timm.models._efficientnet_builder import decode_arch_def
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
_EVA = eva.Eva, {**_VIT[1], "use_rot_pos_emb": True, "swiglu_mlp": True, "mlp_ratio": 2}
_CONVNEXT = (
    convnext.ConvNeXt,
    {"depths": (2, 1, 1, 1), "dims": (16, 16, 32, 32), "kernel_sizes": 3, "output_stride": 16},
)


def _mobile(constructor, *stages, **arguments):
    def create(**more):
        return constructor(decode_arch_def([stage.split() for stage in stages]), **more)

    return create, {"stem_size": 16, "num_features": 32, **arguments}


_V3 = "ds_r1_k3_s1_e1_c16_nre", "ir_r1_k3_s2_e2_c24_nre ir_r1_k5_s1_e2_c24_se0.25"
_V4 = "cn_r1_k3_s2_e1_c16", "uir_r2_a3_k3_s2_e2_c24 uir_r1_a0_k0_s1_e2_c24"
_V2 = "cn_r1_k3_s1_e1_c16_skip", "er_r2_k3_s2_e2_c24", "ir_r2_k3_s2_e2_c32_se0.25"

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
    "vit_distilled": (deit.VisionTransformerDistilled, _VIT[1], {}),
    "vit_clip": (*_VIT, {"pre_norm": True, "act_layer": "quick_gelu"}),
    "eva": (*_EVA, {}),
    "eva_base": (*_EVA, {"qkv_fused": False, "scale_mlp": True, "scale_attn_inner": True, "global_pool": "token"}),
    "eva_unrotated": (*_EVA, {"use_rot_pos_emb": False, "swiglu_mlp": False, "global_pool": "token"}),
    "eva_dinov3": (
        *_EVA,
        {"rope_type": "dinov3", "rope_rotate_half": True, "num_reg_tokens": 2, "init_values": 0.5}
        | {"use_abs_pos_emb": False, "dynamic_img_size": True, "qkv_bias": False},
    ),
    "convnext": (*_CONVNEXT, {}),
    "convnext_small": (*_CONVNEXT, {"conv_mlp": True, "stem_type": "overlap_act", "head_hidden_size": 24}),
    "convnext_v2": (*_CONVNEXT, {"use_grn": True, "ls_init_value": None, "head_norm_first": True}),
    "convnext_v2_rms": (*_CONVNEXT, {"use_grn": True, "conv_mlp": True, "norm_layer": "rmsnorm"}),
    "mobile": (*_mobile(mobilenetv3.MobileNetV3, *_V3, act_layer=nn.Hardswish), {}),
    "mobile_v4": (*_mobile(mobilenetv3.MobileNetV3, *_V4, head_norm=True, layer_scale_init_value=0.5), {}),
    "mobile_hybrid": (*_mobile(mobilenetv3.MobileNetV3, *_V4, "mqa_r1_k3_h2_s1_v2_d8_c24 cn_r1_k1_s1_c32"), {}),
    "mobile_efficient": (*_mobile(efficientnet.EfficientNet, *_V2, act_layer=nn.SiLU, pad_type="same"), {}),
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
FAMILIES = "vit", "swin", "resnet", "eva", "convnext", "mobile"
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
for _variant in VARIANTS:
    _register(_variant)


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


def make_checkpoint(folder, data, family, layers, **changes):
    return train(data, folder / "run.pt", recipe(family, layers, **changes), device="cpu").path
