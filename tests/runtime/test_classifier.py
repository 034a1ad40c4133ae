import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import colours
import numpy as np
import pytest
from PIL import Image, ImageSequence

from snf_deploy.data.labelled import read_labelled
from snf_deploy.errors import CheckFailedError, InputError, UnavailableError
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.engines import onnx, openvino

ENGINES = [("onnx", "cpu"), ("openvino", "cpu"), pytest.param("tensorrt", "cuda", marks=pytest.mark.gpu)]
every_engine = pytest.mark.parametrize(("target", "device"), ENGINES)


@every_engine
def test_labels_are_the_folders_names(stored, data, target, device):
    classifier, samples = Classifier(stored(target), device), read_labelled(data)
    predictions = classifier.predict_batch(sample.path for sample in samples)
    assert sum(p.label == sample.label for p, sample in zip(predictions, samples, strict=True)) == len(samples) - 1
    weights = np.exp(predictions[0].logits)
    assert predictions[0].score == pytest.approx(weights.max() / weights.sum())


@every_engine
def test_a_result_survives_the_next_call(stored, target, device):
    classifier, images = Classifier(stored(target), device), colours.pixels(6)
    results = [classifier.predict(images[0]), *classifier.predict_batch(images[:3])]
    before = [result.logits.copy() for result in results]
    classifier.predict(images[5])
    classifier.predict_batch(images[3:])
    assert all(np.array_equal(result.logits, logits) for result, logits in zip(results, before, strict=True))


@every_engine
def test_eight_threads_match_serial_results(stored, target, device):
    classifier = Classifier(stored(target), device)
    batches = [colours.pixels(1 + seed % 3, seed) for seed in range(200)]
    serial = [classifier.logits(batch) for batch in batches]
    with ThreadPoolExecutor(8) as pool:
        for found, expected in zip(pool.map(classifier.logits, batches), serial, strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_reused_frame_buffer_gives_each_frames_answer(stored):
    classifier, frames = Classifier(stored()), colours.pixels(9)

    def camera(buffer):
        for frame in frames:
            buffer[:] = frame
            yield buffer

    found = [prediction.logits for prediction in classifier.predict_batch(camera(frames[0].copy()))]
    np.testing.assert_allclose(found, classifier.logits(frames), atol=1e-5)


def test_the_self_test_reruns_only_on_a_new_runtime_or_device(stored, monkeypatch):
    Classifier(stored(), "cpu")
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.zeros((len(pixels), 4), np.float32))
    Classifier(stored(), "cpu")
    for place, name, value in [
        (onnx.library(), "__version__", "99"),
        (onnx, "cpu_signature", lambda: "other"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(place, name, value)
            with pytest.raises(CheckFailedError, match="failed its self-test"):
                Classifier(stored(), "cpu")


def test_nan_fails_the_self_test_and_is_never_served(stored, monkeypatch):
    classifier = Classifier(stored(), "cpu")
    monkeypatch.setattr(onnx.OnnxEngine, "run", lambda _, pixels: np.full((len(pixels), 4), np.nan, np.float32))
    with pytest.raises(CheckFailedError, match="not finite"):
        classifier.predict(colours.pixels(1)[0])
    with pytest.raises(CheckFailedError, match="failed its self-test"):
        Classifier(stored(), "cpu", recheck=True)


def test_a_double_install_of_onnx_runtime_is_detected(stored, tmp_path, monkeypatch):
    for name in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{name}-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert any(metadata.distributions(name="onnxruntime-gpu"))
    with pytest.raises(UnavailableError, match="both installed"):
        Classifier(stored())


def test_the_frames_of_one_pil_image_give_each_frames_answer(stored, tmp_path):
    classifier, frames = Classifier(stored()), colours.pixels(9)
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "stack.tiff", save_all=True, append_images=rest)
    with Image.open(tmp_path / "stack.tiff") as stack:
        found = [prediction.logits for prediction in classifier.predict_batch(ImageSequence.Iterator(stack))]
    np.testing.assert_allclose(found, classifier.logits(frames), atol=1e-5)


def test_a_bundle_among_class_folders_is_not_a_class(stored, data, tmp_path):
    shutil.copytree(stored(), shutil.copytree(data, tmp_path / "data") / "run.onnx")
    assert {sample.label for sample in read_labelled(tmp_path / "data")} == set(colours.LABELS)


def test_openvino_streams_that_disagree_with_a_single_request_are_not_used(stored, monkeypatch):
    def store_wrongly(request, row):
        row[:] = request.get_output_tensor().data[0] + 0.01

    pixels = colours.pixels(3)
    expected = Classifier(stored()).logits(pixels)
    monkeypatch.setattr(openvino, "_store", store_wrongly)
    np.testing.assert_allclose(Classifier(stored("openvino")).logits(pixels), expected, atol=1e-4)


def test_top_k(stored):
    classifier = Classifier(stored())
    prediction = classifier.predict(colours.pixels(1)[0])
    labels, scores = zip(*prediction.top(99), strict=True)
    assert list(labels) == [classifier.labels[index] for index in np.argsort(prediction.logits)[::-1]]
    assert sum(scores) == pytest.approx(1)
    assert prediction.top(2) == [(prediction.label, prediction.score), (labels[1], scores[1])]
    with pytest.raises(InputError, match="1 or more"):
        prediction.top(0)


@every_engine
@pytest.mark.parametrize("count", [0, 1, 2, 3, 16, 17, 35])
def test_each_image_of_a_batch_gets_its_own_answer(stored, target, device, count):
    classifier, images = Classifier(stored(target), device, threads=2), colours.pixels(count)
    for image, found in zip(images, classifier.predict_batch(images), strict=True):
        np.testing.assert_allclose(found.logits, classifier.predict(image).logits, atol=1e-4)


@every_engine
def test_a_running_classifier_outlives_its_bundle(copy_of, cache_folder, target, device):
    bundle, images = copy_of(target), colours.pixels(8)
    expected = Classifier(bundle, device, threads=2).logits(images)
    running = Classifier(bundle, device, threads=2)
    for file in bundle.iterdir():
        file.write_bytes(b"")
    np.testing.assert_allclose(running.logits(images), expected, atol=1e-4)


def test_a_bundle_that_changes_while_it_loads_is_refused_and_not_cached(copy_of, cache_folder, monkeypatch):
    bundle, check = copy_of("openvino"), openvino.check_usable
    monkeypatch.setattr(
        openvino, "check_usable", lambda *given: (check(*given), os.utime(bundle / "model.bin", (0, 0)))
    )
    with pytest.raises(CheckFailedError, match="changed while"):
        Classifier(bundle)
    assert not (cache_folder / "engines").exists()


def test_classifiers_that_start_together_compile_once(stored, cache_folder, monkeypatch):
    compile_, calls = openvino.OpenVinoEngine._compile, []
    monkeypatch.setattr(openvino.OpenVinoEngine, "_compile", lambda *given: calls.append(1) or compile_(*given))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Classifier, 4 * [stored("openvino")]))
    assert len(calls) == 1
