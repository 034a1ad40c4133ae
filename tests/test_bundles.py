"""What export leaves in a bundle."""

import os
from pathlib import Path
from types import SimpleNamespace

import colours
import numpy as np
import pytest

from snf_deploy.errors import CheckFailedError, UnavailableError
from snf_deploy.export import candidate, graph
from snf_deploy.export.pipeline import export
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.bundle import open_bundle
from snf_deploy.runtime.engines import onnx, openvino, tensorrt, tensorrt_builder


@pytest.mark.parametrize("target", ["onnx", "openvino", "tensorrt"])
def test_external_data(checkpoints, data, tmp_path, monkeypatch, target):
    monkeypatch.setattr(graph, "EXTERNAL_DATA_BYTES", 1)
    bundle = export(checkpoints(), target, tmp_path / "out", precision="fp32", device="cpu")
    assert ("model.onnx.data" in bundle.manifest.files) == (target != "openvino")
    assert Classifier(bundle.path.rename(tmp_path / "moved"), "cpu").evaluate(data).accuracy == 1


def test_engine_files_load_with_the_vendors_plain_api(bundles):
    pixels = colours.pixels(3)
    expected = Classifier(bundles()).logits(pixels)
    session = onnx.library().InferenceSession(bundles() / "model.onnx", providers=["CPUExecutionProvider"])
    np.testing.assert_allclose(session.run(["logits"], {"pixels": pixels})[0], expected, atol=1e-4)
    config = {"INFERENCE_PRECISION_HINT": "f32"}
    compiled = openvino.library().compile_model(bundles("openvino") / "model.xml", "CPU", config)
    np.testing.assert_allclose(compiled({"pixels": pixels})["logits"], expected, atol=1e-4)


@pytest.mark.parametrize("target", ["onnx", "openvino", "tensorrt"])
def test_a_bundle_holds_no_local_path(bundles, tmp_path_factory, request, target):
    places = [
        tmp_path_factory.getbasetemp(),
        request.config.rootpath,
        Path(np.__file__).parents[1],
        "tiny.py",
    ]
    for file in bundles(target).iterdir():
        assert not [place for place in places if os.fsencode(place) in file.read_bytes()], file


@pytest.mark.skipif(openvino.has_bf16(), reason="this CPU has bf16")
def test_bf16_is_never_quietly_replaced_by_fp32(checkpoints, tmp_path):
    with pytest.raises(UnavailableError, match="no bf16"):
        export(checkpoints(), "openvino", tmp_path / "out", precision="bf16")


@pytest.mark.skipif(not openvino.has_bf16(), reason="this CPU has no bf16 instructions")
@pytest.mark.parametrize(("allowed_error", "ms", "taken"), [(100, 1, True), (0.1, 1, False), (100, 3, False)])
def test_bf16_around_int8_must_be_harmless_and_faster(checkpoints, tmp_path, monkeypatch, allowed_error, ms, taken):
    monkeypatch.setattr(candidate, "_BF16_ERROR", allowed_error)
    monkeypatch.setattr(candidate, "latencies", lambda *_, **__: {0: 2, 1: ms})
    bundle = export(checkpoints(), "openvino", tmp_path / "out", precision="int8", compare_speed=False)
    assert Classifier(bundle.path).engine.signature.endswith("bf16") == taken
    monkeypatch.setattr(openvino, "has_bf16", lambda _: False)
    assert Classifier(bundle.path).engine.signature.endswith("f32")


def test_a_failed_tensorrt_build_is_a_message(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a graph")
    with pytest.raises(UnavailableError, match="could not build"):
        tensorrt_builder.build_engine(tmp_path / "bad.onnx", tmp_path / "bad.engine", 1, None)


def test_a_collapsed_int8_engine_fails_its_self_test(checkpoints, tmp_path, monkeypatch):
    bundle = export(checkpoints(), "onnx", tmp_path / "out", precision="int8", compare_speed=False)
    constant = np.mean(bundle.manifest.tasks[0].self_test.logits, 0)
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.tile(constant, (len(pixels), 1)))
    with pytest.raises(CheckFailedError, match="failed its self-test"):
        Classifier(bundle.path)


def test_a_bundle_with_no_engine_builds_one_once_where_it_is_loaded(stored, cache_folder, monkeypatch):
    """The build is real. With no GPU its result cannot be loaded, so the test stops short of that."""
    built = []

    def build(graph, file, max_batch, _):
        built.append(tensorrt_builder.build_engine(graph, file, max_batch, None))

    monkeypatch.setattr(tensorrt, "build_engine", build)
    engine = object.__new__(tensorrt.TensorRtEngine)
    engine.runtime, engine.device, engine._gpu = tensorrt_builder.version(), "cuda:0", 0
    engine._runtime = SimpleNamespace(deserialize_cuda_engine=lambda serialized: serialized)
    first, second = (engine._fitting_engine(open_bundle(stored("tensorrt"))) for _ in range(2))
    assert (len(built), first) == (1, second)
    assert [file.read_bytes() for file in cache_folder.glob("engines/*/[!.]*")] == [first]
