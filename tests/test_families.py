"""The contract of every backbone family, and the folds, in float64 with large random flows."""

import copy

import colours
import pytest
import timm
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from snf_deploy.errors import InputError
from snf_deploy.export.calibration import calibrate
from snf_deploy.export.equalize import rescale
from snf_deploy.model import adapted, folds
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.backbones import FAMILIES, family_of
from snf_deploy.model.catalogue import list_backbones
from snf_deploy.model.flow import Flow
from snf_deploy.model.folded import Block, Normalization, Site
from snf_deploy.model.pretrained import Backbone, hash_weights, load_backbone
from snf_deploy.model.reductions import SmallerImages, reduce

every_variant = pytest.mark.parametrize("variant", tiny.VARIANTS)
PIXELS = torch.from_numpy(colours.pixels(3))


def assert_exact(found, expected):
    assert found.dtype == torch.float64
    assert (found - expected).abs().max() <= 1e-11 * expected.abs().max()


def rescale_at_random(folded, pixels):
    free, statistics = [link for link in folded.links() if not link.fixed], calibrate(folded, [(pixels.numpy(),)])
    for link in free:
        rescale(link, torch.randn_like(statistics[link.sites[0]].mean[0]).exp())
    return free


def test_every_family_has_a_tiny_model():
    assert [family_of(tiny.build(name), name) for name in tiny.FAMILIES] == list(FAMILIES)


@every_variant
@pytest.mark.parametrize("layers", [1, 5])
def test_identity_flows_equal_timm(variant, layers):
    model = tiny.adapted(variant, layers).double()
    images = (PIXELS.double() - model.mean) / model.deviation
    assert_exact(model.features(PIXELS), tiny.build(variant).double()(images.permute(0, 3, 1, 2)))


@every_variant
@pytest.mark.parametrize("layers", [1, 2, 5])
def test_fold_is_exact_in_every_block(variant, layers):
    model = tiny.adapted(variant, layers, spread=1.0).double()
    eager = []
    for block in model.blocks:
        block.register_forward_hook(lambda _, __, output: eager.append(output))
    expected, x = model(PIXELS), PIXELS
    for layer in model.fold().layers:
        x = layer(x)
        if isinstance(layer, Block):
            assert_exact(x, layer.view_of(eager.pop(0)))
    assert not eager
    assert_exact(x, expected)


@every_variant
@pytest.mark.parametrize("layers", [1, 3])
def test_rescaling_links_is_exact_and_leaves_the_eager_model_alone(variant, layers):
    model = tiny.adapted(variant, layers, spread=0.5).double()
    before, folded = hash_weights(model), model.fold()
    assert rescale_at_random(folded, PIXELS)
    assert_exact(folded(PIXELS), model(PIXELS))
    assert hash_weights(model) == before


@every_variant
def test_every_site_is_in_exactly_one_link(variant):
    folded = tiny.adapted(variant, 2).fold()
    linked = [site for link in folded.links() for site in link.sites]
    assert len(linked) == len(set(linked))
    assert set(linked) == {m for m in folded.modules() if isinstance(m, Site)}


@every_variant
def test_the_hastened_model_has_the_same_features_and_trains_the_same_flows(variant, monkeypatch):
    monkeypatch.setattr(adapted, "has_fast_bf16", lambda _: False)
    model = tiny.adapted(variant, 2, spread=0.5).double()
    found = model.hastened().features(PIXELS)
    assert_exact(found, model.features(PIXELS))
    found.square().sum().backward()
    assert all(flow.shift.grad.any() for flow in model.flows)


def test_every_example_is_listed_and_a_pattern_finds_only_what_is_supported():
    assert [entry.name for entry in list_backbones()] == [name for family in FAMILIES for name in family.examples]
    found = {entry.name: entry for entry in list_backbones("mobilenetv[12]_100*")}
    assert list(found) == ["mobilenetv2_100.ra_in1k"]
    assert found["mobilenetv2_100.ra_in1k"].adapter_parameters == 2 * (24 + 2 * 32 + 3 * 64 + 2 * 96 + 2 * 160)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.sampled_from(sorted(tiny.VARIANTS)), st.integers(1, 6), st.floats(0.01, 1), st.integers(1, 3))
def test_the_fold_is_exact_for_any_flows_at_any_size(variant, layers, spread, steps):
    model = tiny.adapted(variant, layers, spread).double()
    side = model.family.size_step(model.backbone) * (steps + 1)
    model = reduce(model, [SmallerImages(side, side)])
    pixels = torch.randint(256, (2, side, side, 3), dtype=torch.uint8)
    assert_exact(model.fold()(pixels), model(pixels))


def test_input_output_and_batch_norm_folds():
    convolution, norm = nn.Conv2d(6, 4, 3, groups=2).double(), nn.BatchNorm2d(4).double().eval()
    for tensor in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
        tensor.data.uniform_(0.5, 5)
    x, scale, shift = (
        torch.randn(2, 6, 5, 5).double(),
        10 * torch.randn(6).double(),
        10 * torch.randn(6).double(),
    )
    original = copy.deepcopy(convolution)
    scale_map, shift_map = scale[:, None, None], shift[:, None, None]
    assert_exact(folds.absorb_input(convolution, scale, shift)(x), original(x * scale_map + shift_map))
    assert_exact(folds.absorb_output(convolution, scale[:4], shift[:4])(x), original(x) * scale_map[:4] + shift_map[:4])
    assert_exact(folds.absorb_batch_norm(convolution, norm)(x), norm(original(x)))
    assert hash_weights(convolution) == hash_weights(original)


def test_normalization_fold():
    embedding, mean, deviation = nn.Conv2d(3, 5, 4, 4).double(), *(100 * torch.rand(2, 3).double() + 1)
    patch = PIXELS[:, :4, :4].double()
    expected = embedding(((patch - mean) / deviation).permute(0, 3, 1, 2)).flatten(1)
    assert_exact(folds.absorb_normalization(embedding, Normalization(mean, deviation))(patch.flatten(1)), expected)


def test_flow_fold():
    flow = Flow(7, 4).double()
    for parameter in flow.parameters():
        parameter.data.normal_(0, 2)
    x, unit = 3 * torch.randn(5, 7).double(), torch.randn(7).double().exp()
    assert_exact(unit * folds.fold_flow(flow, flow.scale / unit, unit)(x) + flow.shift, flow(x))
    assert_exact(folds.fold_flow(flow, flow.scale, keep_shift=True)(x), flow(x))


@pytest.mark.parametrize(
    ("name", "shallow", "deep"),
    [
        ("vit_base_patch16_224", 36_864, 258_048),
        ("vit_large_patch16_224", 98_304, 688_128),
        ("swin_base_patch4_window7_224", 48_128, 336_896),
        ("resnet50", 26_240, 183_680),
        ("resnet101", 61_056, 427_392),
    ],
)
def test_parameter_counts_match_the_paper(name, shallow, deep):
    with torch.device("meta"):
        backbone = Backbone(name, timm.create_model(name, num_classes=0), "", 1, (224, 224), tiny.MEAN, tiny.DEVIATION)
        models = [Adapted(backbone, layers, 2) for layers in (1, 5)]
    assert [sum(p.numel() for flow in model.flows for p in flow.parameters()) for model in models] == [
        shallow,
        deep,
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("regnetx_002", "it is a RegNet"),
        ("mobilenetv1_100", "no shortcuts"),
        ("efficientnet_cc_b0_4e", "CondConvResidual"),
        ("vit_base_patch16_rpn_224", "ResPostBlock"),
        ("res2net50_14w_8s", "Bottle2neck"),
        ("swinv2_tiny_window8_256", "SwinTransformerV2"),
        ("no_such_model", "no model named no_such_model"),
        ("resnet18.no_such_tag", "resnet18.a1_in1k"),
    ],
)
def test_other_backbones_are_refused_by_name(name, cause):
    with pytest.raises(InputError, match=cause):
        load_backbone(name)
