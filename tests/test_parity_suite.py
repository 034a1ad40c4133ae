"""Every family, flow length, target and precision through the real pipeline and the real vendors' libraries."""

from functools import partial

import numpy as np
import pytest
import tiny

from snf_deploy.data.folder import find_images
from snf_deploy.data.images import load_batches
from snf_deploy.export.pipeline import export
from snf_deploy.export.targets import TARGETS
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.model.recipe import Recipe
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.engines import openvino
from snf_deploy.train.pipeline import train

MAX_BATCH = 4
# The largest error of any logit: absolute in fp32, and otherwise as a share of the logits' range.
ERROR = {"fp16": 0.01, "bf16": 0.05, "int8": 0.1}


def check_engine(checkpoint, bundle, files, device):
    """Independently of the gate: each row of each batch size equals the eager model's for that image."""
    classifier, model = Classifier(bundle, device), load_checkpoint(checkpoint).model()
    expected = model.logits(next(load_batches(files, model.preprocessing, len(files))))
    allowed = 1e-3 if classifier.precision == "fp32" else ERROR[classifier.precision] * np.ptp(expected)
    alone = np.stack([classifier.predict(file).logits for file in files])
    assert np.abs(alone - expected).max() <= allowed
    for size in (1, 2, 3, MAX_BATCH, MAX_BATCH + 1):
        together = np.stack([prediction.logits for prediction in classifier.predict_batch(files[:size])])
        assert np.abs(together - alone[:size]).max() <= allowed
    return classifier


def distinct_files(data):
    return list(find_images(data))[::27]  # Five images, of which neighbours differ in class.


# The flow lengths take turns, so that each meets every target and every precision.
CASES = [
    (name, precision, 5 if (row + column) % 2 else 1)
    for row, (name, target) in enumerate(TARGETS.items())
    for column, precision in enumerate(target.precisions)
]


# For other families than ViT, these share their graph with another case.
ALIKE = ("onnx", "fp16"), ("openvino", "bf16"), ("tensorrt", "fp32")
slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("family", "target", "precision", "layers"),
    [
        (slow if family != "vit" and case[:2] in ALIKE else pytest.param)(family, *case)
        for family in tiny.FAMILIES
        for case in CASES
    ],
)
def test_tiny(family, layers, target, precision, checkpoints, data, tmp_path):
    if precision == "bf16" and not openvino.has_bf16():
        pytest.skip("this CPU has no bf16 instructions")
    checkpoint = checkpoints(family, layers)
    bundle = export(
        checkpoint,
        target,
        tmp_path / "out",
        precision=precision,
        max_batch=MAX_BATCH,
        device="cpu",
        compare_speed=False,
    )
    verification = bundle.manifest.verification
    assert verification.verdict == ("proved" if precision == "fp32" else "unproved")
    assert verification.engine_ran == (target != "tensorrt")
    assert check_engine(checkpoint, bundle.path, distinct_files(data), "cpu").precision == precision


VARIANTS = (
    *("vit_distilled", "vit_layer_scale_registers", "vit_clip", "vit_attention_pooled", "eva_base", "eva_dinov3"),
    *("convnext_v2", "mobile_v4", "mobile_hybrid", "mobile_efficient", "resnet_d", "resnet_grouped", "resnet_se"),
)
QUICK = ("eva_dinov3", "onnx"), ("convnext_v2", "openvino"), ("mobile_efficient", "onnx")


@pytest.mark.parametrize(
    ("variant", "target", "precision"),
    [
        (pytest.param if (variant, target) in QUICK else slow)(variant, target, precision)
        for variant in VARIANTS
        for target, precision in (("onnx", "int8"), ("openvino", "int8"), ("tensorrt", "fp16"))
    ],
)
def test_variants_with_operators_of_their_own(variant, target, precision, checkpoints, data, tmp_path):
    options = {"precision": precision, "max_batch": MAX_BATCH, "device": "cpu", "compare_speed": False}
    bundle = export(checkpoints(variant), target, tmp_path / "out", **options)
    check_engine(checkpoints(variant), bundle.path, distinct_files(data), "cpu")


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("target", "precision"),
    [("tensorrt", p) for p in TARGETS["tensorrt"].precisions] + [("onnx", "fp32"), ("onnx", "fp16")],
)
@pytest.mark.parametrize("layers", [1, 5])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_tiny_on_a_gpu(family, layers, target, precision, checkpoints, data, tmp_path):
    if target == "onnx" and "CUDAExecutionProvider" not in pytest.importorskip("onnxruntime").get_available_providers():
        pytest.skip("onnxruntime-gpu is not installed")
    checkpoint = checkpoints(family, layers)
    bundle = export(checkpoint, target, tmp_path / "out", precision=precision, max_batch=MAX_BATCH, device="cuda")
    assert bundle.manifest.verification.engine_ran
    assert check_engine(checkpoint, bundle.path, distinct_files(data), "cuda").device.startswith("cuda:0")


@pytest.mark.pretrained
@pytest.mark.parametrize(
    ("backbone", "engines"),
    [
        ("vit_tiny_patch16_224.augreg_in21k_ft_in1k", "openvino-int8"),
        ("resnet50.a1_in1k", "onnx-int8"),
        ("mobilenetv3_large_100.ra_in1k", "openvino-int8"),
        slow("vit_tiny_patch16_224.augreg_in21k_ft_in1k", "onnx-fp32 onnx-int8 tensorrt-fp16"),
        slow("resnet50.a1_in1k", "onnx-fp32 openvino-int8 tensorrt-fp16"),
        slow("swin_tiny_patch4_window7_224.ms_in1k", "onnx-fp32 onnx-int8 openvino-int8 tensorrt-fp16"),
    ],
)
def test_real_weights_on_real_images(backbone, engines, real_data, tmp_path):
    for folder in sorted((real_data / "eurosat" / "train").iterdir())[::2]:
        (tmp_path / "data" / folder.name).mkdir(parents=True)
        for file in sorted(folder.iterdir())[:20]:
            (tmp_path / "data" / folder.name / file.name).symlink_to(file.resolve())
    recipe = Recipe(backbone=backbone, epochs=1, held_out=0.4)
    checkpoint = train(tmp_path / "data", tmp_path / "run.pt", recipe, device="cpu")
    assert checkpoint.metadata.validation.accuracy > 0.7
    for target, precision in (engine.split("-") for engine in engines.split()):
        out = tmp_path / f"{precision}.{target}"
        bundle = export(checkpoint.path, target, out, precision=precision, device="cpu", compare_speed=False)
        verification = bundle.manifest.verification
        assert verification.real_images
        assert verification.label_agreement >= 0.95
        assert precision == "fp32" or verification.drop.engine_accuracy > 0.7
