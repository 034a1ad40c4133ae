"""The contract of every reduction on every variant, and pruning's algebra."""

import colours
import pytest
import tiny
import torch
from test_families import assert_exact, every_variant, rescale_at_random
from torch import nn

from snf_deploy.model.folded import unpack
from snf_deploy.model.pretrained import hash_weights
from snf_deploy.model.reductions import FewerBlocks, FewerChannels, MergedTokens, SmallerImages, reduce
from snf_deploy.model.reductions.merging import Merge
from snf_deploy.optimize.cuts import Cut, Space, operations
from snf_deploy.optimize.pruning import Pruning
from snf_deploy.optimize.views import as_input

PIXELS = torch.from_numpy(colours.pixels(3))


def reductions_of(model):
    """One of each kind that applies, and then all that go together."""
    space = Space(model)
    cuts = [Cut(dropped_blocks=1), *(cut for axis, cut in space.steps(Cut()) if axis in ("size", "patches"))]
    found = [space.shape(cut).reductions for cut in cuts] + [[SmallerImages(24, 24)]] * (len(cuts) == 1)
    merging = [MergedTokens((3,))] if "merging" in dict(space.steps(Cut())) else []
    found += [merging, [tiny.every_other_channel(model)], [tiny.fewest_channels(model)]]
    together = [*found[1], FewerBlocks(1), *merging]
    found.append([*together, tiny.every_other_channel(reduce(model, together))])
    return [reductions for reductions in found if reductions not in ([], [FewerChannels({})])]


@every_variant
def test_reduced_models_fold_exactly_do_less_work_and_leave_the_original_alone(variant):
    model = tiny.adapted(variant, 2, spread=0.5).double()
    before, work = hash_weights(model), operations(model)
    for reductions in reductions_of(model):
        reduced = reduce(model, reductions)
        nn.init.normal_(reduced.head.weight)
        pixels, folded = as_input(PIXELS, reduced), reduced.fold()
        assert_exact(folded(pixels), reduced(pixels))
        rescale_at_random(folded, pixels)
        assert_exact(folded(pixels), reduced(pixels))
        assert operations(reduced) < work
    assert hash_weights(model) == before


@every_variant
def test_one_pass_gives_the_features_of_every_depth(variant):
    model, outputs = tiny.adapted(variant, 1, spread=0.5).double(), []
    shallower = [reduce(model, [FewerBlocks(depth)]) for depth in range(1, len(model.blocks))]
    for block in model.blocks:
        block.register_forward_hook(lambda _, __, output: outputs.append(output.clone()))
    model(PIXELS)
    for reduced, output in zip(shallower, outputs[:-1], strict=True):
        assert_exact(model.family.pool(model.backbone, output), reduced.features(PIXELS))


@every_variant
def test_removing_channels_equals_silencing_them(variant):
    model = tiny.adapted(variant, 1, spread=0.5).double()
    for reduction in (tiny.every_other_channel(model), tiny.fewest_channels(model)):
        silenced = model.clone()
        for name, width in silenced.family.widths(silenced.backbone).items():
            mask = torch.zeros(width.consumer.weight.shape[1] // width.group, width.group)
            mask[list(reduction.kept[name])] = 1
            width.consumer.weight = nn.Parameter((width.consumer.weight.movedim(1, -1) * mask.flatten()).movedim(-1, 1))
        assert_exact(reduce(model, [reduction])(PIXELS), silenced(PIXELS))


@pytest.mark.parametrize(("variant", "size"), [("vit", 24), ("swin", 16), ("resnet", 24)])
def test_a_smaller_image_equals_timm_at_that_size(variant, size):
    reduced, stock = reduce(tiny.adapted(variant, 1), [SmallerImages(size, size)]), tiny.build(variant)
    if variant != "resnet":
        stock.set_input_size(img_size=(size, size), **({"window_size": 2} if variant == "swin" else {}))
    pixels = as_input(PIXELS, reduced)
    expected = stock(((pixels - reduced.mean) / reduced.deviation).permute(0, 3, 1, 2))
    torch.testing.assert_close(reduced.features(pixels), expected)
    assert (reduced.preprocessing.height, reduced.preprocessing.width) == (size, size)


@pytest.mark.parametrize("prefix", [0, 1, 3])
@pytest.mark.parametrize(("patches", "merged"), [(2, 1), (7, 3), (16, 1), (16, 8)])
def test_merging_keeps_the_prefix_the_total_size_and_the_weighted_sum(prefix, patches, merged):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(4, prefix + patches, 6, generator=generator, dtype=torch.float64)
    x[0] = 1  # Every cost ties.
    x[1] = 0
    sizes = torch.randint(1, 5, x.shape[:2], generator=generator).double()
    y, after = Merge(nn.Identity(), prefix, merged)(x, sizes)
    assert y.shape == (4, prefix + patches - merged, 6)
    assert torch.equal(y[:, :prefix], x[:, :prefix])
    assert torch.equal(after.sum(1), sizes.sum(1))
    assert after.min() >= 1
    assert_exact(after[:, None] @ y, sizes[:, None] @ x)


def test_merging_equal_tokens_changes_nothing():
    model = tiny.adapted("vit", 1, spread=0.5).double()
    x = torch.randn(2, 9, 32, dtype=torch.float64)
    x[:, 2], x[:, 5], x[:, 8] = x[:, 1], x[:, 4], x[:, 3]
    merged = reduce(model, [MergedTokens((3,))]).backbone.blocks[:-1](x)
    assert merged[0].shape[1] == 6
    assert_exact(unpack(merged)[0][:, 0], model.backbone.blocks(x)[:, 0])


@pytest.mark.parametrize("variant", ["vit_mean_pooled", "swin", "resnet_bottleneck"])
def test_pruning_keeps_to_its_share_and_makes_up_for_what_it_removes(variant):
    model, pixels = tiny.adapted(variant, 1, spread=0.2), torch.from_numpy(colours.pixels(192))
    pruning = Pruning(model, pixels[:96].split(32), pixels[96:160].split(32), 1.0)
    reduction, pruned = pruning.prune(model, 0.6)
    assert operations(pruning.prune(model, 0.3)[1]) < operations(pruned) < operations(model)
    expected = model(pixels[160:])
    made_up, bare = ((other(pixels[160:]) - expected).norm() for other in (pruned, reduce(model, [reduction])))
    assert made_up < bare


@pytest.mark.parametrize("variant", ["vit", "resnet_bottleneck"])
def test_pruning_removes_copied_channels_at_almost_no_cost(variant):
    model, pixels = tiny.adapted(variant, 1, spread=0.2), torch.from_numpy(colours.pixels(256))
    for name, width in model.family.widths(model.backbone).items():
        for tensor in (t for producer in width.producers for t in producer.state_dict().values() if t.ndim):
            if not name.endswith("heads"):
                tensor.copy_(tensor[: len(tensor) // 4].repeat(4, *[1] * (tensor.ndim - 1)))
    reduction, pruned = Pruning(model, pixels[:192].split(64), pixels[192:].split(64), 1.0).prune(model, 0.6)
    assert not any(name.endswith("heads") for name in reduction.kept)
    made_up, bare = ((other(pixels) - model(pixels)).norm() for other in (pruned, reduce(model, [reduction])))
    assert made_up < 0.05 * bare
