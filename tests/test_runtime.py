import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
import tiny
from PIL import Image, ImageSequence

from snf_deploy.data.folder import find_images, read_labelled
from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.export import graph
from snf_deploy.export.pipeline import export
from snf_deploy.runtime import Classifier, trust
from snf_deploy.runtime.engines import cuda, onnx, openvino, tensorrt_builder

ENGINES = [("onnx", "cpu"), ("openvino", "cpu"), pytest.param("tensorrt", "cuda", marks=pytest.mark.gpu)]
every_engine = pytest.mark.parametrize(("target", "device"), ENGINES)
without_gpu = pytest.mark.skipif(cuda.gpu_name(0) is not None, reason="this machine has a GPU")


@pytest.fixture
def copied(bundles, tmp_path):
    return shutil.copytree(bundles(), tmp_path / "copy")


def edit_manifest(bundle, change):
    manifest = json.loads((bundle / "manifest.json").read_text())
    change(manifest)
    (bundle / "manifest.json").write_text(json.dumps(manifest))


@every_engine
def test_labels_are_the_folders_names(bundles, data, target, device):
    classifier, samples = Classifier(bundles(target), device), read_labelled(data)
    predictions = classifier.predict_batch(sample.path for sample in samples)
    assert [prediction.label for prediction in predictions] == [sample.label for sample in samples]
    weights = np.exp(predictions[0].logits)
    assert predictions[0].score == pytest.approx(weights.max() / weights.sum())


@every_engine
def test_a_result_survives_the_next_call(bundles, target, device):
    classifier, images = Classifier(bundles(target), device), tiny.pixels(6)
    results = [classifier.predict(images[0]), *classifier.predict_batch(images[:3])]
    before = [result.logits.copy() for result in results]
    classifier.predict(images[5])
    classifier.predict_batch(images[3:])
    assert all(np.array_equal(result.logits, logits) for result, logits in zip(results, before, strict=True))


@every_engine
def test_eight_threads_match_serial_results(bundles, target, device):
    classifier = Classifier(bundles(target), device)
    batches = [tiny.pixels(1 + seed % 3, seed) for seed in range(200)]
    serial = [classifier.logits(batch) for batch in batches]
    with ThreadPoolExecutor(8) as pool:
        for found, expected in zip(pool.map(classifier.logits, batches), serial, strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_reused_frame_buffer_gives_each_frames_answer(bundles):
    classifier, frames = Classifier(bundles()), tiny.pixels(9)

    def camera(buffer):
        for frame in frames:
            buffer[:] = frame
            yield buffer

    found = [prediction.logits for prediction in classifier.predict_batch(camera(frames[0].copy()))]
    np.testing.assert_allclose(found, classifier.logits(frames), atol=1e-5)


@pytest.mark.parametrize("target", ["onnx", "openvino"])
def test_a_read_only_path_with_spaces_and_cjk(bundles, data, tmp_path, target):
    bundle = shutil.copytree(bundles(target), tmp_path / "my モデル 1")
    before = sorted(bundle.iterdir())
    for path in (*before, bundle):
        path.chmod(0o555)
    assert Classifier(bundle, threads=1).predict(next(find_images(data / "猫"))).label == "猫"
    assert sorted(bundle.iterdir()) == before


@pytest.mark.parametrize("target", ["onnx", "openvino", "tensorrt"])
def test_external_data(checkpoints, data, tmp_path, monkeypatch, target):
    monkeypatch.setattr(graph, "EXTERNAL_DATA_BYTES", 1)
    bundle = export(checkpoints(), target, tmp_path / "out", precision="fp32", device="cpu")
    assert ("model.onnx.data" in bundle.manifest.files) == (target != "openvino")
    assert Classifier(bundle.path.rename(tmp_path / "moved"), "cpu").evaluate(data).accuracy == 1


def test_engine_files_load_with_the_vendors_plain_api(bundles):
    pixels = tiny.pixels(3)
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


def test_a_changed_file_is_noticed_after_a_good_load(copied):
    Classifier(copied)
    file = copied / "model.onnx"
    before, content = file.stat(), bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(CheckFailedError, match=r"model\.onnx has changed"):
        Classifier(copied)


def test_the_self_test_reruns_only_on_a_new_runtime_or_device(bundles, monkeypatch):
    Classifier(bundles(), "cpu")
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.zeros((len(pixels), 4), np.float32))
    Classifier(bundles(), "cpu")
    for place, name, value in [
        (onnx.library(), "__version__", "99"),
        (onnx, "cpu_signature", lambda: "other"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(place, name, value)
            with pytest.raises(CheckFailedError, match="failed its self-test"):
                Classifier(bundles(), "cpu")


def test_nan_fails_the_self_test_and_is_never_served(copied, monkeypatch):
    classifier = Classifier(copied, "cpu")
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.full((len(pixels), 4), np.nan, np.float32))
    with pytest.raises(CheckFailedError, match="not finite"):
        classifier.predict(tiny.pixels(1)[0])
    with pytest.raises(CheckFailedError, match="failed its self-test"):
        trust.ensure_self_test(classifier.bundle, classifier.engine, again=True)


def test_an_unwritable_cache_only_costs_time(bundles, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SNF_CACHE_DIR", str(tmp_path / "file"))
    assert Classifier(bundles()).labels == tuple(sorted(tiny.LABELS))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(format_version=2), "Upgrade snf-deploy"),
        (lambda m: m.update(format="other"), "not a bundle"),
        (lambda m: m.pop("preprocessing"), "damaged.*preprocessing"),
        (lambda m: m["files"].update({"../outside": "0"}), "damaged.*files"),
        (lambda m: m["files"].pop("model.onnx"), "edited"),
        (lambda m: m["tasks"][0]["labels"].pop(), "edited"),
        (lambda m: m["tasks"][0]["labels"].reverse(), "edited"),
        (lambda m: m["preprocessing"].update(height=64), "edited"),
    ],
)
def test_a_bad_manifest_names_its_cause(copied, change, cause):
    edit_manifest(copied, change)
    with pytest.raises((InputError, CheckFailedError), match=cause):
        Classifier(copied)


def test_a_missing_file_is_named(copied):
    (copied / "model.onnx").unlink()
    with pytest.raises(InputError, match=r"model\.onnx is missing"):
        Classifier(copied)


def test_a_reformatted_manifest_still_loads(copied):
    text = json.dumps(json.loads((copied / "manifest.json").read_text()), indent=4, sort_keys=True)
    (copied / "manifest.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert Classifier(copied).precision == "fp32"


@without_gpu
@pytest.mark.parametrize(("target", "device"), [("onnx", "cuda"), ("openvino", "cuda"), ("tensorrt", "auto")])
def test_a_gpu_is_never_quietly_replaced_by_the_cpu(bundles, target, device):
    with pytest.raises(UnavailableError, match="--device cpu"):
        Classifier(bundles(target), device)


@pytest.mark.skipif(openvino.has_bf16(), reason="this CPU has bf16")
def test_bf16_is_never_quietly_replaced_by_fp32(checkpoints, tmp_path):
    with pytest.raises(UnavailableError, match="no bf16"):
        export(checkpoints(), "openvino", tmp_path / "out", precision="bf16")


def test_a_double_install_of_onnx_runtime_is_detected(bundles, tmp_path, monkeypatch):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert any(metadata.distributions(name="onnxruntime-gpu"))
    with pytest.raises(UnavailableError, match="both installed"):
        Classifier(bundles())


def test_a_failed_tensorrt_build_is_a_message(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a graph")
    with pytest.raises(UnavailableError, match="could not build"):
        tensorrt_builder.build_engine(tmp_path / "bad.onnx", tmp_path / "bad.engine", 1, None)


def test_the_frames_of_one_pil_image_give_each_frames_answer(bundles, tmp_path):
    classifier, frames = Classifier(bundles()), tiny.pixels(9)
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "stack.tiff", save_all=True, append_images=rest)
    with Image.open(tmp_path / "stack.tiff") as stack:
        found = [prediction.logits for prediction in classifier.predict_batch(ImageSequence.Iterator(stack))]
    np.testing.assert_allclose(found, classifier.logits(frames), atol=1e-5)


def test_a_bundle_among_class_folders_is_not_a_class(bundles, data, tmp_path):
    shutil.copytree(bundles(), shutil.copytree(data, tmp_path / "data") / "run.onnx")
    assert {sample.label for sample in read_labelled(tmp_path / "data")} == set(tiny.LABELS)


def test_a_collapsed_int8_engine_fails_its_self_test(checkpoints, tmp_path, monkeypatch):
    bundle = export(checkpoints(), "onnx", tmp_path / "out", precision="int8", compare_speed=False)
    constant = np.mean(bundle.manifest.tasks[0].self_test.logits, 0)
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.tile(constant, (len(pixels), 1)))
    with pytest.raises(CheckFailedError, match="failed its self-test"):
        Classifier(bundle.path)


def test_openvino_streams_that_disagree_with_a_single_request_are_not_used(bundles, monkeypatch):
    def store_wrongly(request, row):
        row[:] = request.get_output_tensor().data[0] + 0.01

    pixels = tiny.pixels(3)
    expected = Classifier(bundles()).logits(pixels)
    monkeypatch.setattr(openvino, "_store", store_wrongly)
    np.testing.assert_allclose(Classifier(bundles("openvino")).logits(pixels), expected, atol=1e-4)
