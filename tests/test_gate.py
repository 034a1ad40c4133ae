"""The parity gate must fail when something is wrong, and leave no bundle."""

import shutil
from dataclasses import replace

import colours
import numpy as np
import pytest
import tiny
import torch
from PIL import Image
from safetensors.torch import save_file

from snf_deploy.data.folder import find_images
from snf_deploy.errors import CheckFailedError, InputError
from snf_deploy.export import evidence, int8, pipeline
from snf_deploy.export.interval import drop_interval, images_to_settle
from snf_deploy.export.parity import Reference, check_parity, judge
from snf_deploy.export.pipeline import export, verify
from snf_deploy.export.targets import TARGETS
from snf_deploy.model.adapted import Adapted
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.runtime import Classifier, classifier
from snf_deploy.runtime.manifest import Drop
from snf_deploy.train.pipeline import train


def assert_refused(checkpoint, tmp_path, match, target="onnx", precision="fp32"):
    (tmp_path / "outputs").mkdir()
    with pytest.raises(CheckFailedError, match=match):
        export(checkpoint, target, tmp_path / "outputs" / "out", precision=precision, device="cpu")
    assert not list((tmp_path / "outputs").iterdir())


def break_fold(monkeypatch, damage):
    fold = Adapted.fold

    def broken(model):
        folded = fold(model)
        damage(folded)
        return folded

    monkeypatch.setattr(Adapted, "fold", broken)


@pytest.mark.parametrize(("family", "target"), [("vit", "onnx"), ("swin", "openvino"), ("resnet", "tensorrt")])
def test_a_dropped_flow_fails_and_its_block_is_named(family, target, checkpoints, monkeypatch, tmp_path):
    def drop(folded):
        setattr(folded.blocks[1], "shortcut" if family == "resnet" else "mlp_shortcut", torch.nn.Identity())

    break_fold(monkeypatch, drop)
    assert_refused(checkpoints(family, 5), tmp_path, "a logit is off.*first part in block 1 ", target)


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_swapped_channels_in_the_runtime_fail(precision, checkpoints, monkeypatch, tmp_path):
    load = classifier.load_image
    monkeypatch.setattr(classifier, "load_image", lambda *arguments: load(*arguments)[..., ::-1])
    assert_refused(checkpoints(), tmp_path, "failed the parity gate", precision=precision)


def test_wrong_statistics_fail(checkpoints, monkeypatch, tmp_path):
    break_fold(monkeypatch, lambda folded: folded.layers[0].mean.fill_(127.5))
    assert_refused(checkpoints("resnet"), tmp_path, "first part in block 0 ")


def test_an_output_that_is_not_finite_fails(checkpoints, monkeypatch, tmp_path):
    break_fold(monkeypatch, lambda folded: folded.layers[-1].bias[:1].fill_(torch.nan))
    assert_refused(checkpoints(), tmp_path, "not finite")


def test_collapsed_int8_fails(checkpoints, monkeypatch, tmp_path):
    quantize = int8.quantize

    def coarse(*arguments):
        model = quantize(*arguments)
        for module in model.modules():
            if isinstance(module, int8.QuantizedActivation):
                module.scale *= 300
        return model

    monkeypatch.setattr(int8, "quantize", coarse)
    assert_refused(checkpoints("resnet"), tmp_path, "labels agree", "openvino", "int8")


def test_huge_activations_refuse_fp16_and_auto_falls_back(data, tmp_path):
    backbone = tiny.build("vit")
    backbone.blocks[0].mlp.fc1.weight[:8] *= 3e4
    backbone.blocks[0].mlp.fc2.weight[:, :8] /= 3e4
    save_file(backbone.state_dict(), tmp_path / "huge.safetensors")
    checkpoint = train(data, tmp_path / "run.pt", tiny.recipe(epochs=0), weights=tmp_path / "huge.safetensors").path
    assert_refused(checkpoint, tmp_path, "overflow: block 0", "tensorrt", "fp16")
    assert export(checkpoint, "tensorrt", device="cpu").manifest.precision == "fp32"


@pytest.mark.parametrize("faster", ["fp16", "fp32"])
def test_auto_keeps_the_precision_that_was_timed_faster(faster, checkpoints, monkeypatch, tmp_path):
    target = TARGETS["onnx"]
    both = replace(target, plan=lambda *arguments: replace(target.plan(*arguments), floats=("fp16", "fp32")))
    monkeypatch.setitem(TARGETS, "onnx", both)
    monkeypatch.setattr(pipeline, "latencies", lambda engines, seconds: {n: 1 + (n != faster) for n in engines})
    assert export(checkpoints(), "onnx", tmp_path / "out", device="cpu").manifest.precision == faster


def test_without_images_auto_is_fp32_and_lower_precisions_ask_for_data(data, tmp_path):
    shutil.copytree(data, tmp_path / "data")
    checkpoint = train(tmp_path / "data", tmp_path / "run.pt", tiny.recipe(epochs=0)).path
    (tmp_path / "data").rename(tmp_path / "moved")
    manifest = export(checkpoint, "tensorrt", device="cpu").manifest
    assert (manifest.precision, manifest.verification.real_images) == ("fp32", False)
    with pytest.raises(InputError, match="--data"):
        export(checkpoint, "onnx", precision="int8")
    assert export(checkpoint, "onnx", precision="int8", data=tmp_path / "moved").manifest.verification.images == 24


def test_a_trained_image_is_never_judged_however_it_is_saved(checkpoints, data, tmp_path):
    checkpoint = load_checkpoint(checkpoints())
    for index, file in enumerate(find_images(data)):
        (tmp_path / file.parent.name).mkdir(exist_ok=True)
        Image.open(file).save(tmp_path / file.parent.name / f"renamed-{index}.bmp")
        shutil.copy(file, tmp_path / file.parent.name / f"copy-{index}.png")
    found = evidence.gather(checkpoint, tmp_path)
    assert (len(found.trained), len(found.unseen)) == (96, 24)


def test_new_images_are_split_between_calibration_and_judging(checkpoints, tmp_path):
    found = evidence.gather(load_checkpoint(checkpoints()), colours.write_folder(tmp_path, seed=1))
    assert (len(found.for_calibration()), len(found.for_judging("int8"))) == (40, 80)
    assert not set(found.for_calibration()) & set(found.for_judging("int8"))


def test_verify_passes_its_own_checkpoint_and_fails_another(bundles, checkpoints):
    assert verify(bundles(), checkpoints(), device="cpu").verdict == "proved"
    assert verify(bundles(), checkpoints("vit", 5), device="cpu").verdict == "failed"


def test_a_changed_label_is_excused_only_by_a_near_tie(bundles, data):
    engine, files = Classifier(bundles(), "cpu"), list(find_images(data))[::12]
    logits = np.stack([prediction.logits for prediction in engine.predict_batch(files)])
    engine.precision = "int8"
    for lead, agreement in ((0.01, 1.0), (0.2, 0.9)):
        expected = logits.copy()
        expected[0, logits[0].argmin()] = logits[0].max() + lead * np.ptp(logits[0])
        assert check_parity(engine, Reference(files, expected, logits.argmax(1)), 1).label_agreement == agreement


@pytest.mark.parametrize(
    ("precision", "error", "agreement", "points", "interval", "verdict"),
    [
        ("fp32", 9e-4, 1.0, None, None, "proved"),
        ("fp32", 2e-3, 1.0, None, None, "failed"),
        ("fp32", np.nan, 1.0, None, None, "failed"),
        ("fp16", np.inf, 1.0, 0, (0, 0.5), "failed"),
        ("fp16", 0.1, 0.985, 0, (0, 0.5), "failed"),
        ("int8", 0.5, 0.96, 0.2, (-0.5, 0.9), "proved"),
        ("int8", 0.5, 0.94, 0.2, (-0.5, 0.9), "failed"),
        ("int8", 0.5, 0.99, 0.5, (0.1, 1.2), "unproved"),
        ("int8", 0.5, 0.99, 1.5, (-0.2, 3.0), "unproved"),
        ("int8", 0.5, 0.99, 1.5, (0.2, 3.0), "failed"),
    ],
)
def test_verdicts(precision, error, agreement, points, interval, verdict):
    drop = None if points is None else Drop(0.9, 0.9, points, interval, 1.0, 1000)
    assert judge(precision, error, agreement, drop)[0] == verdict


def test_interval_without_disagreement_has_a_closed_form():
    bound = 1.959964**2 / (200 + 1.959964**2)
    assert drop_interval(0, 0, 200) == pytest.approx((-bound, bound))


@pytest.mark.parametrize(("lost", "gained"), [(0.01, 0.0), (0.03, 0.02), (0.2, 0.1)])
def test_interval_covers_the_true_drop(lost, gained):
    draws = np.random.default_rng(0).multinomial(300, [lost, gained, 1 - lost - gained], 1000)
    intervals = np.array([drop_interval(a, b, 300) for a, b, _ in draws])
    assert 0.93 <= ((intervals[:, 0] <= lost - gained) & (lost - gained <= intervals[:, 1])).mean() <= 0.985


@pytest.mark.parametrize("counts", [(5, 0, 5), (0, 5, 5), (1, 0, 1), (0, 0, 1), (3, 2, 5)])
def test_interval_at_the_extremes(counts):
    low, high = drop_interval(*counts)
    assert -1 <= low <= (counts[0] - counts[1]) / counts[2] <= high <= 1
    assert low < high


def test_images_to_settle():
    assert 380 <= images_to_settle(0, 0, 200, 0.01) <= 390
    assert images_to_settle(0, 0, 200, 0.0) is None


def test_int8_that_is_timed_slower_than_float_is_reported(checkpoints, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(pipeline, "latencies", lambda engines, seconds: {n: 1 + (n == "int8") for n in engines})
    export(checkpoints(), "onnx", tmp_path / "out", precision="int8")
    assert "int8 is slower than fp32" in caplog.text
