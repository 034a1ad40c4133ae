"""The scripts under train/, on tiny models and on imitations of the public data sets' layouts."""

import shutil
from pathlib import Path

import colours
import layouts
import numpy as np
import pytest
import reproduce
import tiny
import torch
from methods import CHOICES, METHODS
from runs import model_for
from scipy.io import savemat

from snf_deploy.errors import InputError
from snf_deploy.model.pretrained import load_backbone
from snf_deploy.model.recipe import Recipe, read_recipe
from snf_deploy.settings import read_settings

EXPERIMENTS = sorted((Path(reproduce.__file__).parent / "experiments").glob("*.toml"))
PIXELS = torch.from_numpy(colours.pixels(2))


@pytest.mark.parametrize("file", EXPERIMENTS, ids=lambda file: file.stem)
def test_every_experiment_is_valid_and_says_what_it_could_not_run(file, tmp_path, capsys):
    experiment = read_settings(file, reproduce.Experiment)
    base = read_recipe(file.parent / experiment.recipe) if experiment.recipe else Recipe()
    assert all(reproduce.recipe_for(row, base, {}) for row in experiment.rows)
    reproduce.main([str(file), "--root", str(tmp_path), "--work", str(tmp_path)])
    assert capsys.readouterr().out.count("not run") == len(experiment.rows) * len(experiment.data)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_starts_as_the_backbone_and_has_its_own_parameters(method):
    model = model_for(method, load_backbone("tiny_vit"), tiny.recipe(layers=2), 4)
    torch.testing.assert_close(model.features(PIXELS), tiny.adapted("vit", 1).features(PIXELS))
    flow, whole = 5 * 32, sum(parameter.numel() for parameter in tiny.build("vit").parameters())
    counts = {"linear": 0, "full": whole, "lora": 2 * 8 * 4 * 32, "bottleneck": 4 * 552, "rank-one": 4 * 129}
    counts |= dict.fromkeys(("snf", "residual"), 4 * flow) | dict.fromkeys(("first", "middle", "last"), 2 * flow)
    trained = [p for p in model.backbone.parameters() if p.requires_grad and p.numel()]
    assert sum(parameter.numel() for parameter in trained) == counts[method]
    model.hastened().to(torch.float32)(PIXELS).sum().backward()
    assert all(parameter.grad is not None for parameter in trained)


def test_a_table_with_comparators_and_another_domain(data, tmp_path, capsys):
    shutil.copytree(data, tmp_path / "colours" / "train")
    colours.write_folder(tmp_path / "colours" / "test", 3, seed=1)
    colours.write_folder(tmp_path / "swapped", 3, labels=("1", "2"), seed=2)
    (tmp_path / "swapped" / "1").rename(tmp_path / "swapped" / "spare")
    (tmp_path / "swapped" / "2").rename(tmp_path / "swapped" / "1")
    (tmp_path / "swapped" / "spare").rename(tmp_path / "swapped" / "2")
    rows = "".join(f'[[rows]]\nname = "{m}"\nmethod = "{m}"\npaper = [1, 2]\n' for m in ("snf", "lora", "full"))
    (tmp_path / "e.toml").write_text(f'title = "T"\ndata = ["colours", "colours > swapped"]\n{rows}')
    folders = ["--root", str(tmp_path), "--work", str(tmp_path / "work")]
    reproduce.main([str(tmp_path / "e.toml"), *folders, "--set", 'backbone="tiny_vit"', "epochs=1"])
    for line in capsys.readouterr().out.splitlines()[-3:]:
        _, _, _, own, other, mean, _ = map(str.strip, line.split("|"))
        assert (own[:6], other[:4], other[-11:], mean) == ("100.00", "0.00", "(paper 2.0)", "50.00 (paper 1.50)")


@pytest.fixture
def table(data, tmp_path, capsys):
    """Runs an experiment of one row, and gives its cell."""
    shutil.copytree(data, tmp_path / "colours" / "train")
    colours.write_folder(tmp_path / "colours" / "test", 3, seed=1)

    def run(*words, row="", source="colours", settings=()):
        (tmp_path / "e.toml").write_text(f'title = "T"\ndata = ["{source}"]\n[[rows]]\nname = "A"\n{row}')
        folders = ["--root", str(tmp_path), "--work", str(tmp_path / "work")]
        settings = ["--set", 'backbone="tiny_vit"', "epochs=1", *settings]
        reproduce.main([str(tmp_path / "e.toml"), *folders, *settings, *words])
        return capsys.readouterr().out.splitlines()[-1].split("|")[3].strip()

    return run


@pytest.mark.parametrize(
    ("words", "row", "message"),
    [
        ((), 'methd = "lora"', "unknown field `methd`"),
        ((), "recipe = { flow_layer = 5 }", "unknown key flow_layer"),
        (("--set", "epoch=9"), "", "unknown key epoch"),
        (("--set", "backbone=tiny_vit"), "", "--set takes TOML"),
        (("--rows", "B"), "", "No row is named B"),
        (("--set", 'backbone="tiny_resnet"'), 'method = "lora"', "lora does not suit tiny_resnet"),
    ],
)
def test_a_mistake_is_named_before_any_training(words, row, message, table, tmp_path):
    with pytest.raises(InputError, match=message):
        table(*words, row=row)
    assert not list(tmp_path.glob("work/*"))


def test_given_settings_are_not_chosen_anew(table, tmp_path, caplog):
    caplog.set_level("INFO", "snf_deploy")
    table(row='method = "lora"', settings=["learning_rate=0.03", "seed=7"])
    assert len(list(tmp_path.glob("work/trained-*"))) == 1
    assert " learning_rate=0.03," in caplog.text
    assert "seed=7," in caplog.text


def test_a_rate_that_diverges_is_passed_over(table, monkeypatch, caplog):
    monkeypatch.setitem(CHOICES, "snf", [{"learning_rate": 1e3}, {"learning_rate": 1e-3}])
    assert table().endswith("learning_rate 0.001")
    assert "stopped being finite" in caplog.text


def test_only_results_for_the_same_images_are_kept(table, tmp_path):
    first = table()
    assert first.startswith("100.00")
    assert table() == first
    shutil.rmtree(tmp_path / "colours" / "test" / "1")
    (tmp_path / "colours" / "test" / "2").rename(tmp_path / "colours" / "test" / "1")
    assert table().startswith("66.67")
    assert len(list(tmp_path.glob("work/trained-*"))) == 1


def test_another_domain_is_answered_among_all_classes_and_has_no_other(table, tmp_path):
    colours.write_folder(tmp_path / "other", 3, labels=("1",), seed=2)
    (tmp_path / "other" / "1").rename(tmp_path / "other" / "wrapper")
    with pytest.raises(InputError, match="no class named wrapper"):
        table(source="colours > other")
    assert not list(tmp_path.glob("work/*"))
    (tmp_path / "other" / "wrapper").rename(tmp_path / "other" / "2")
    assert table(source="colours > other").startswith("0.00")


def test_test_folders_come_before_validation_unless_they_have_no_labels(tmp_path):
    for split in ("train", "val", "test"):
        colours.write_folder(tmp_path / split, 1, labels=("1",))
    file = layouts.read_splits(tmp_path)[1][0].path
    assert file.is_relative_to(tmp_path / "test")
    file.rename(tmp_path / "test" / file.name)
    assert layouts.read_splits(tmp_path)[1][0].path.is_relative_to(tmp_path / "val")


def _notes(name, label):
    return {"annotations": np.array([[(name, label)] * 2], [("fname", "O"), ("class", "O")])}


# Each layout's files, and the first training image with its label, then the first test image with its own.
LAYOUTS = [
    ({"train800val200.txt": "images/a.jpg 3\n", "test.txt": "images/b.jpg 4"}, "images/a.jpg 3 images/b.jpg 4"),
    (
        {
            "images.txt": "1 x/a.jpg\n2 y/b.jpg",
            "image_class_labels.txt": "1 3\n2 4",
            "train_test_split.txt": "1 0\n2 1",
        },
        "images/y/b.jpg 4 images/x/a.jpg 3",
    ),
    (
        {"setid.mat": {"trnid": [2], "tstid": [1]}, "imagelabels.mat": {"labels": [7, 9]}},
        "jpg/image_00002.jpg 9 jpg/image_00001.jpg 7",
    ),
    (
        {f"{s}_list.mat": {"file_list": np.array([[f"{s}-pug/a.jpg"]] * 2, object)} for s in ("train", "test")},
        "Images/train-pug/a.jpg train-pug Images/test-pug/a.jpg test-pug",
    ),
    (
        {"devkit/cars_train_annos.mat": _notes("1.jpg", 14), "cars_test_annos_withlabels.mat": _notes("1.jpg", 3)},
        "cars_train/1.jpg 14 cars_test/1.jpg 3",
    ),
    ({"meta/train.txt": "pie/1", "meta/test.txt": "pho/2"}, "images/pie/1.jpg pie images/pho/2.jpg pho"),
    (
        {"annotations/trainval.txt": "pug_1 26 2 16", "annotations/test.txt": "Bengal_2 6 1 2"},
        "images/pug_1.jpg 26 images/Bengal_2.jpg 6",
    ),
    (
        {"data/images_variant_trainval.txt": "01 707-320", "data/images_variant_test.txt": "02 Cessna 172"},
        "data/images/01.jpg 707-320 data/images/02.jpg Cessna 172",
    ),
]


@pytest.mark.parametrize(("files", "expected"), LAYOUTS)
def test_layouts(files, expected, tmp_path):
    for name, content in files.items():
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(content) if isinstance(content, str) else savemat(file, content)
    firsts = (split[0] for split in layouts.read_splits(tmp_path))
    assert " ".join(f"{sample.path.relative_to(tmp_path).as_posix()} {sample.label}" for sample in firsts) == expected


def test_numbered_folders_follow_the_sorted_classes(tmp_path):
    colours.write_folder(tmp_path, 1, labels=("2",))
    assert [sample.label for sample in layouts.read_other_domain(tmp_path, ["n01", "n02", "n03"])] == ["n03"]
