"""Several checkpoints in one engine, and adding to it."""

import json
import shlex
import shutil
from dataclasses import replace

import colours
import numpy as np
import pytest
import tiny
import torch
from test_families import assert_exact, every_variant

from snf_deploy.data.folder import find_images
from snf_deploy.data.images import load_batches
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.export.adding import add_task
from snf_deploy.export.calibration import calibrate
from snf_deploy.export.equalize import rescale
from snf_deploy.export.pipeline import export
from snf_deploy.model.checkpoint import Optimization, load_checkpoint, save_checkpoint
from snf_deploy.model.reductions import MergedTokens
from snf_deploy.model.sharing import flow_values, fold_shared
from snf_deploy.runtime import Classifier
from snf_deploy.train.pipeline import train

PIXELS = torch.from_numpy(colours.pixels(3))
QUICKLY = {"device": "cpu", "max_batch": 4, "compare_speed": False}


def snapshot(folder):
    return {file.name: (file.read_bytes(), file.stat().st_ctime_ns) for file in folder.iterdir()}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """family → a checkpoint with two classes and flows of two layers."""
    folder = tmp_path_factory.mktemp("pair")
    data = colours.write_folder(folder / "data", labels=("2", "10"), seed=1)

    def make(family="vit"):
        if not (file := folder / f"{family}.pt").exists():
            train(data, file, tiny.recipe(family, 2), device="cpu")
        return file

    return make


def changed(checkpoint, file, **changes):
    loaded = load_checkpoint(checkpoint)
    data = tuple(str(loaded.locate(folder)) for folder in loaded.metadata.data)
    save_checkpoint(replace(loaded, metadata=replace(loaded.metadata, data=data), **changes), file)
    return file


@every_variant
def test_a_shared_fold_gives_each_image_the_features_of_its_own_task(variant):
    models = [tiny.adapted(variant, layers, spread=0.2 * layers).double() for layers in (1, 3, 2)]
    folded, flows = fold_shared(models[0], 3), torch.stack([flow_values(model, 3) for model in models])
    expected = torch.cat([model.features(image[None]) for model, image in zip(models, PIXELS, strict=True)])
    assert_exact(folded(PIXELS, flows), expected)
    statistics = calibrate(folded, [(PIXELS.numpy(), flows.numpy())])
    for link in (link for link in folded.links() if not link.fixed):
        rescale(link, torch.randn_like(statistics[link.sites[0]].mean[0]).exp())
    assert_exact(folded(PIXELS, flows), expected)


@pytest.mark.parametrize(
    ("family", "target", "precision", "device"),
    [
        ("vit", "tensorrt", "int8", "cpu"),
        ("swin", "onnx", "fp32", "cpu"),
        ("resnet", "openvino", "int8", "cpu"),
        ("resnet", "openvino", "fp32", "cpu"),
        ("eva", "tensorrt", "fp16", "cpu"),
        ("convnext", "openvino", "fp32", "cpu"),
        ("mobile", "onnx", "int8", "cpu"),
        *(pytest.param(family, "tensorrt", "fp32", "cuda", marks=pytest.mark.gpu) for family in tiny.FAMILIES),
    ],
)
def test_a_mixed_batch_matches_each_tasks_eager_model(
    family, target, precision, device, checkpoints, pair, data, tmp_path
):
    files = {"colours": checkpoints(family), "pair": pair(family)}
    bundle = export(files, target, tmp_path / "out", precision=precision, **QUICKLY | {"device": device})
    assert [task.verification.images > 10 for task in bundle.manifest.tasks] == [True, True]
    images, tasks = list(find_images(data))[::14], ["colours", "pair", "pair"] * 3
    models = {name: load_checkpoint(file).model() for name, file in files.items()}
    pixels = next(load_batches(images, bundle.manifest.preprocessing, len(images)))
    expected = {name: model.logits(pixels) for name, model in models.items()}
    for row, found in enumerate(Classifier(bundle.path, device).predict_batch(images, tasks)):
        allowed = 1e-3 if precision == "fp32" else 0.1 * np.ptp(expected[found.task])
        assert found.task == tasks[row]
        assert np.abs(found.logits - expected[found.task][row]).max() <= allowed


def test_from_one_task_to_two_and_back_without_touching_the_engine(snf, checkpoints, pair, data, tmp_path):
    export_it = "export", "--checkpoint", f"colours={checkpoints()}", "--target", "openvino", "--out", "tasks"
    assert snf(*export_it, "--precision", "int8", "--max-flow-layers", 2)[0] == 0
    before = snapshot(tmp_path / "tasks")
    shutil.copytree("tasks", "on-device")
    assert snf("add-task", "tasks", "--checkpoint", f"pair={pair()}", "--save-update", "pair.update")[0] == 0
    assert snf("add-task", "on-device", "--update", "pair.update")[0] == 0
    image = data / "10" / "0-0.png"
    for bundle in ("tasks", "on-device"):
        lines = snf("predict", bundle, image, "--task", "pair", "--task", "colours", "--json")[1].splitlines()
        assert [(line["task"], line["label"]) for line in map(json.loads, lines)] == [("pair", "10"), ("colours", "10")]
    assert list(json.loads(snf("inspect", "tasks", "--json")[1])["tasks"]) == ["colours", "pair"]
    assert json.loads(snf("eval", "tasks", "--task", "colours", "--data", data, "--json")[1])["accuracy"] > 0.95
    assert snf("verify", "tasks", "--task", "pair", "--checkpoint", pair())[0] == 0
    assert snf("bench", "tasks", "--task", "pair", "--seconds", 0)[0] == snf("verify", "tasks")[0] == 0
    for command in (["predict", image], ["eval", "--data", data], ["bench"], ["verify", "--checkpoint", pair()]):
        code, _, message = snf(command[0], "tasks", *command[1:])
        assert (code, "colours, pair" in message) == (2, True)
    assert "already has a task named pair" in snf("add-task", "tasks", "--checkpoint", f"pair={checkpoints()}")[2]
    assert snf("remove-task", "tasks", "pair")[0] == 0
    after = snapshot(tmp_path / "tasks")
    assert after.pop("manifest.json")[0] == before.pop("manifest.json")[0]
    assert after == before

    # Flows that move the stream far from where INT8 was calibrated.
    state = load_checkpoint(checkpoints()).state
    far = {key: 6 * torch.randn_like(value) if key.endswith("shift") else value for key, value in state.items()}
    far["head.weight"] = torch.randn_like(state["head.weight"])
    model = load_checkpoint(changed(checkpoints(), tmp_path / "far.pt", state=far)).model()
    logits = model.logits(next(load_batches(list(find_images(data)), model.preprocessing, 120)))
    changed(
        checkpoints(), tmp_path / "far.pt", state=far | {"head.bias": state["head.bias"] - torch.tensor(logits.mean(0))}
    )
    before = snapshot(tmp_path / "tasks")
    with pytest.raises(CheckFailedError, match=r"task far.*calibration does not serve") as refusal:
        add_task("tasks", "far.pt")
    assert snapshot(tmp_path / "tasks") == before
    command = shlex.split(str(refusal.value).splitlines()[-1])
    assert command[:6] == ["snf", "export", "--checkpoint", "colours.pt", "--checkpoint", "far=far.pt"]


def test_tasks_that_do_not_go_together_are_named(checkpoints, pair, bundles, shared, data, tmp_path):
    vit = checkpoints()
    small = train(data, tmp_path / "small.pt", tiny.recipe(epochs=0, image_size=24)).path
    merged = changed(vit, tmp_path / "merged.pt", optimization=Optimization((MergedTokens((2,)),), 1, 0.5))
    for given, options, cause in [
        ({"a": vit, "b": checkpoints("swin")}, {}, r"different backbones.*a \(tiny_vit.*b \(tiny_swin"),
        ([vit, small], {}, r"different preprocessing.*run \(32×32 px\) and small \(24×24 px\)"),
        ([vit, merged], {}, r"different reductions.*run \(none\) and merged \(2 tokens merged\)"),
        ({"a": vit, "b": pair()}, {"max_flow_layers": 1}, r"those of b \(2\) have more"),
        ([vit, checkpoints("swin")], {}, "would both be the task run"),
        ([vit, pair()], {"data": data}, "NAME=DIR. The tasks are run, vit"),
        (f"={vit}", {}, "cannot be the name"),
    ]:
        with pytest.raises(InputError, match=cause):
            export(given, "onnx", tmp_path / "out", **options)
    with pytest.raises(InputError, match="folded into the engine"):
        add_task(bundles(), pair())
    with pytest.raises(InputError, match=r"different backbones.*swin \(.*colours, pair \("):
        add_task(shared(), pair("swin"))


def test_tasks_with_the_same_reductions_share_an_engine(checkpoints, pair, tmp_path):
    optimization = Optimization((MergedTokens((2,)),), 50, 0.5)
    files = [
        changed(file, tmp_path / f"{n}.pt", optimization=optimization) for n, file in enumerate([checkpoints(), pair()])
    ]
    bundle = export(files, "onnx", **QUICKLY)
    assert (bundle.path.name, bundle.manifest.reductions) == ("tasks.onnx", ("2 tokens merged",))
