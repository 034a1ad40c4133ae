"""Files written by a release must open in every later one. Never regenerate what is in `stored/`."""

import json
from pathlib import Path

import numpy as np
import pytest

from snf_deploy.data.images import load_image
from snf_deploy.model.checkpoint import load_checkpoint
from snf_deploy.runtime import Classifier

STORED = Path(__file__).parent / "stored" / "v1"
IMAGE = STORED / "run.onnx" / "self-test-0.png"
EXPECTED = json.loads((STORED / "run.onnx" / "manifest.json").read_bytes())["tasks"][0]["self_test"]["logits"][0]


def test_checkpoint():
    checkpoint = load_checkpoint(STORED / "run.pt")
    model = checkpoint.model()
    np.testing.assert_allclose(model.logits(load_image(IMAGE, model.preprocessing)[None])[0], EXPECTED, atol=1e-4)
    assert checkpoint.metadata.labels == ("1", "10", "2", "猫")


@pytest.mark.parametrize("target", ["onnx", "openvino", "tensorrt"])
def test_bundle(stored, target):
    classifier = Classifier(stored(target), "cpu")
    np.testing.assert_allclose(classifier.predict(IMAGE).logits, EXPECTED, atol=1e-4)
    assert classifier.labels == ("1", "10", "2", "猫")


@pytest.mark.parametrize("target", ["onnx", "openvino"])
def test_shared_bundle(shared, data, target):
    classifier = Classifier(shared(target), "cpu")
    classifier.self_test()
    assert {found.label for found in classifier.predict_tasks(data / "2" / "0-1.png").values()} == {"2"}


def test_optimized_checkpoint():
    """It has every kind of reduction, so none can change its meaning."""
    checkpoint = load_checkpoint(STORED.with_name("v2") / "run-fast.pt")
    expected = json.loads(checkpoint.path.with_name("logits.json").read_bytes())
    for model, logits in (checkpoint.model(), expected), (checkpoint.original(), EXPECTED):
        np.testing.assert_allclose(model.logits(load_image(IMAGE, model.preprocessing)[None])[0], logits, atol=1e-4)
    assert (len(checkpoint.reductions), checkpoint.optimization.max_drop, len(checkpoint.original_logits)) == (5, 2, 1)
