import shutil
from collections import Counter

import colours
import numpy as np
import pytest
import tiny
import torch
from PIL import Image
from safetensors.torch import save_file

from snf_deploy.data.labelled import read_labelled
from snf_deploy.data.split import choose_held_out
from snf_deploy.errors import InputError
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.model.pretrained import hash_weights
from snf_deploy.model.recipe import Recipe, read_recipe
from snf_deploy.train import images, pipeline
from snf_deploy.train.augment import augment, draw_chances
from snf_deploy.train.pipeline import train
from snf_deploy.train.probe import probe_images


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_only_flows_and_head_change_and_a_reload_is_equal(family, data, tmp_path, monkeypatch):
    seen, new, load = {}, pipeline.new_model, pipeline.load_backbone
    monkeypatch.setattr(pipeline, "load_backbone", lambda *a: seen.setdefault("backbone", load(*a)))
    monkeypatch.setattr(pipeline, "new_model", lambda *a: seen.setdefault("model", new(*a)))
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe(family, 3))
    assert checkpoint.metadata.validation.accuracy == 1
    assert hash_weights(seen["backbone"].module.cpu()) == hash_weights(tiny.build(family))
    assert all(flow.log_scale.any() and flow.free_amplitude.any() for flow in seen["model"].flows)
    # Equal logits also show that no BatchNorm statistic drifted, since none is saved.
    reloaded = load_checkpoint(checkpoint.path).model()
    assert np.array_equal(reloaded.logits(colours.pixels(3)), seen["model"].cpu().logits(colours.pixels(3)))


@pytest.mark.gpu
def test_a_model_trained_on_a_gpu_gives_the_same_answers_on_the_cpu(data, tmp_path):
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe("resnet", 3, min_crop_area=0.5), device="cuda")
    assert checkpoint.metadata.validation.accuracy == 1
    on_cpu = checkpoint.model().logits(colours.pixels(8))
    np.testing.assert_allclose(checkpoint.model().cuda().logits(colours.pixels(8)), on_cpu, atol=1e-4)


def test_a_probe_that_is_the_model_sees_more_images_than_one_that_starts_it():
    chosen, targets = torch.arange(8000), torch.arange(8000) // 2000
    assert len(probe_images(chosen, targets, 4, final=True)) == 8000
    assert targets[probe_images(chosen, targets, 4, final=False)].bincount().tolist() == [1250] * 4


def test_flows_lower_the_loss_below_the_probes(data, tmp_path):
    def loss(**changes):
        recipe = tiny.recipe(head_learning_rate=0, probe_strength=0.05, label_smoothing=0, **changes)
        model = train(data, tmp_path / "run.pt", recipe, overwrite=True).model()
        samples = read_labelled(data)
        batch = next(images.ImageSet(samples, model.preprocessing).batches([torch.arange(120)], model.mean.device))
        return torch.nn.functional.cross_entropy(model(batch), torch.arange(120) // 30)

    assert loss(epochs=3) < 0.95 * loss(epochs=0)


def test_the_regulariser_holds_the_log_determinant_down(data, tmp_path):
    def expansion(weight):
        recipe = tiny.recipe("resnet", log_det_weight=weight, probe_strength=0.05)
        flows = train(data, tmp_path / "run.pt", recipe, overwrite=True).model().flows
        return sum(flow.expansion().item() for flow in flows)

    assert expansion(100) < 0.1 * expansion(0)


def test_the_same_seed_gives_the_same_model_with_or_without_the_image_cache(data, tmp_path, monkeypatch):
    first = train(data, tmp_path / "a.pt", tiny.recipe(layers=2), device="cpu")
    monkeypatch.setattr(images, "_CACHE_BYTES", 0)
    torch.rand(1)
    second = train(data, tmp_path / "b.pt", tiny.recipe(layers=2), device="cpu")
    assert all(torch.equal(first.state[key], second.state[key]) for key in first.state)


def test_the_split_is_stratified_seeded_and_spares_rare_classes():
    labels = ["many"] * 100 + ["some"] * 20 + ["one"]
    hashes = [f"{label} {index}" for index, label in enumerate(labels)]
    held_out = choose_held_out(labels, hashes, 0.2, seed=0)
    assert Counter(digest.split()[0] for digest in held_out) == {"many": 20, "some": 4}
    assert held_out == choose_held_out(labels[::-1], hashes[::-1], 0.2, seed=0)
    assert held_out != choose_held_out(labels, hashes, 0.2, seed=1)


def test_duplicates_stay_on_one_side(data, tmp_path):
    for sample in read_labelled(shutil.copytree(data, tmp_path / "data")):
        Image.open(sample.path).save(sample.path.with_suffix(".bmp"))
    metadata = train(tmp_path / "data", tmp_path / "run.pt", tiny.recipe(epochs=0)).metadata
    assert len({(image.pixels, image.role) for image in metadata.images}) == 120
    assert metadata.validation.images == 24


def test_validation_classes_match_by_name_and_trained_images_are_not_scored(data, tmp_path):
    val = colours.write_folder(tmp_path / "val", 5, labels=("2", "猫"), seed=1)
    shutil.copy(data / "2" / "0-0.png", val / "2")
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe(epochs=0), val=val)
    assert checkpoint.metadata.validation.images == 10
    assert checkpoint.metadata.validation.per_class == {"2": 1, "猫": 1}
    (val / "2").rename(val / "3")
    with pytest.raises(InputError, match="no class named 3"):
        checkpoint.evaluate(val)


def test_two_classes(tmp_path):
    data = colours.write_folder(tmp_path / "data", labels=("1", "10"))
    assert train(data, tmp_path / "run.pt", tiny.recipe(epochs=0)).metadata.validation.accuracy == 1


def test_a_link_back_to_a_folder_above_is_not_followed(data, tmp_path):
    (shutil.copytree(data, tmp_path / "data") / "1" / "loop").symlink_to(tmp_path / "data")
    assert [s.path.name for s in read_labelled(tmp_path / "data")] == [s.path.name for s in read_labelled(data)]


def test_a_folder_of_splits_is_not_taken_for_classes(tmp_path):
    for split in ("train", "test"):
        colours.write_folder(tmp_path / split, 1)
    with pytest.raises(InputError, match="splits test, train"):
        read_labelled(tmp_path)


def test_every_unreadable_image_is_listed(data, tmp_path):
    broken = shutil.copytree(data, tmp_path / "data")
    (broken / "1" / "empty.jpg").touch()
    (broken / "2" / "text.png").write_text("not an image")
    with pytest.raises(InputError, match=r"(?s)2 of 122.*empty\.jpg.*text\.png"):
        train(broken, tmp_path / "run.pt", tiny.recipe())


def test_a_weights_file_must_fill_the_whole_backbone(data, tmp_path):
    state = tiny.build("vit").state_dict()
    del state["blocks.1.mlp.fc2.weight"]
    save_file(state, tmp_path / "partial.safetensors")
    with pytest.raises(InputError, match=r"lacks blocks\.1\.mlp\.fc2\.weight"):
        train(data, tmp_path / "run.pt", tiny.recipe(), weights=tmp_path / "partial.safetensors")


def test_flips_crops_and_presets():
    batch = torch.from_numpy(colours.pixels(1)).expand(200, -1, -1, -1)

    def views(**settings):
        return augment(batch, Recipe(**settings).checked(), draw_chances(200, torch.Generator().manual_seed(0)))

    for flips, count in ((None, 1), ("horizontal", 2), ("all", 8)):
        assert len(views(flips=flips).unique(dim=0)) == count
    torch.testing.assert_close(views(min_crop_area=1 - 1e-6), batch.float(), atol=0.05, rtol=0)
    assert len(views(min_crop_area=0.5).unique(dim=0)) == 200
    for preset, count in (("oriented", 1), ("photos", 2), ("overhead", 8)):
        assert len(views(augmentation=preset, min_crop_area=1).unique(dim=0)) == count


def test_balancing_finds_a_rare_class(tmp_path):
    def write(folder, counts, seed):
        random = np.random.default_rng(seed)
        for (label, grey), count in zip((("common", 120), ("rare", 140)), counts, strict=True):
            (folder / label).mkdir(parents=True)
            for index in range(count):
                image = random.normal(grey, 10) + random.normal(0, 3, (8, 8, 3))
                Image.fromarray(image.astype(np.uint8)).save(folder / label / f"{index}.png")
        return folder

    data, val = write(tmp_path / "data", (200, 8), 0), write(tmp_path / "val", (100, 100), 1)
    recipes = (tiny.recipe(class_balance=power, learning_rate=0.005) for power in (0, 0.5, 1))
    scores = [train(data, tmp_path / "run.pt", r, val=val, overwrite=True).metadata.validation for r in recipes]
    assert scores[0].per_class["rare"] + 0.2 < scores[1].per_class["rare"] < scores[2].per_class["rare"]
    assert scores[2].accuracy > 0.75


def test_shots_are_seeded_and_nested(data, tmp_path):
    def drawn(shots, seed):
        metadata = train(
            data, tmp_path / "a.pt", tiny.recipe(epochs=0, shots=shots, seed=seed), overwrite=True
        ).metadata
        assert metadata.validation.images == 24
        return {image.file for image in metadata.images if image.role == "train"}

    assert len(two := drawn(2, 0)) == 8
    assert drawn(1, 0) < two != drawn(2, 1)


@pytest.mark.parametrize(("family", "size"), [("vit", 48), ("swin", 16), ("eva", 24), ("convnext", 64)])
def test_another_image_size_survives_a_reload(family, size, data, tmp_path):
    train(data, tmp_path / "run.pt", tiny.recipe(family, epochs=0, image_size=size))
    checkpoint = load_checkpoint(tmp_path / "run.pt")
    assert checkpoint.model().preprocessing.height == size
    assert checkpoint.evaluate(data).accuracy > 0.95
    with pytest.raises(InputError, match="multiple of"):
        train(data, tmp_path / "odd.pt", tiny.recipe(family, image_size=size + 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epoch = 3", "unknown key epoch"),
        ("epochs = -1", "epochs"),
        ('flips = "up"', "flips"),
        ("epochs =", "TOML"),
    ],
)
def test_bad_recipes(text, cause, tmp_path):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_recipe(tmp_path / "recipe.toml")


def test_a_recipe_saved_on_windows(tmp_path):
    (tmp_path / "recipe.toml").write_bytes(b"\xef\xbb\xbfepochs = 7\r\nlearning_rate = 1\r\n")
    assert read_recipe(tmp_path / "recipe.toml") == Recipe(epochs=7, learning_rate=1.0)


def test_the_shipped_recipes_load(request):
    assert [read_recipe(file) for file in (request.config.rootpath / "train" / "recipes").glob("*.toml")]


def test_linked_weights_are_found_again_after_the_project_moves(data, tmp_path):
    (tmp_path / "project").mkdir()
    save_file(tiny.build("vit").state_dict(), tmp_path / "blob")
    (link := tmp_path / "project" / "model.safetensors").symlink_to(tmp_path / "blob")
    train(data, tmp_path / "project" / "run.pt", tiny.recipe(epochs=0), weights=link)
    assert load_checkpoint((tmp_path / "project").rename(tmp_path / "moved") / "run.pt").evaluate(data).accuracy == 1


def test_weights_of_another_patch_size_are_not_resampled(data, tmp_path):
    save_file(tiny.build("vit_uneven_patches").state_dict(), tmp_path / "other.safetensors")
    with pytest.raises(InputError, match="has shape"):
        train(data, tmp_path / "run.pt", tiny.recipe(), weights=tmp_path / "other.safetensors")
