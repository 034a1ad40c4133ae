"""Torch is imported only where it is needed, because `runtime/` also runs without it."""

import json
import os
import shutil
import sys
from functools import cache
from pathlib import Path

import cpp_builds
import pytest
from colours import write_folder
from PIL import Image

from snf_deploy.cli import app
from snf_deploy.errors import SnfError
from snf_deploy.progress import log
from snf_deploy.runtime import Classifier
from snf_deploy.runtime.engines import cuda


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # Test processes share the cores.
        os.environ["OMP_NUM_THREADS"] = "1"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not cuda.gpu_name(0):
        pytest.skip("no NVIDIA GPU")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SNF_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds eurosat/ and the other real data sets. Once it is set, it must be complete."""
    if "SNF_TEST_DATA" not in os.environ:
        pytest.skip("SNF_TEST_DATA is not set")
    return Path(os.environ["SNF_TEST_DATA"])


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory, data):
    """(family, flow layers) → a trained tiny checkpoint."""
    from tiny import make_checkpoint

    @cache
    def make(family="vit", layers=1, **changes):
        return make_checkpoint(tmp_path_factory.mktemp(family), data, family, layers, **changes)

    return make


@pytest.fixture(scope="session")
def bundles(tmp_path_factory, checkpoints):
    """target → a bundle of the tiny ViT. Tests that change one must copy it."""
    from snf_deploy.export.pipeline import export

    @cache
    def build(target="onnx"):
        out = tmp_path_factory.mktemp("bundle") / f"run.{target}"
        return export(checkpoints(), target, out, precision="fp32", max_batch=4, device="cpu").path

    return build


@pytest.fixture(scope="session")
def stored():
    """target → a released bundle of a tiny ViT that knows the classes of `data`. TensorRT's has no engine yet."""
    return lambda target="onnx": Path(__file__).parent / "stored" / "v1" / f"run.{target}"


@pytest.fixture
def copy_of(stored, tmp_path):
    return lambda target="onnx", name="copy": shutil.copytree(stored(target), tmp_path / name)


@pytest.fixture
def shared(stored, tmp_path):
    """target → a copy of a stored engine with two tasks: `colours` knows `data`, and `pair` two of its classes."""
    folder = stored().parents[1] / "v2"
    return lambda target="onnx": shutil.copytree(folder / f"tasks.{target}", tmp_path / f"tasks.{target}")


@pytest.fixture
def snf(capfd, monkeypatch, tmp_path):
    """Runs a command line in this process and in an empty folder, and returns (exit code, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)
    for name in ("handlers", "level", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))

    def run(*arguments, main=app.main):
        monkeypatch.setattr(sys, "argv", ["snf", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.fixture(params=["python", pytest.param("cpp", marks=pytest.mark.cpp)])
def load(request, data):
    """(bundle, device, task) → the exit code, and the error or the label of a yellow image."""
    image = data / "猫" / "0-1.png"

    def in_python(bundle, device="cpu", task=None):
        try:
            return 0, Classifier(bundle, device).predict(image, task).label
        except SnfError as error:
            return error.exit_code, str(error)

    def in_cpp(bundle, device="cpu", task=None):
        build = cpp_builds.build("cpp-address").need("openvino" if (bundle / "model.xml").exists() else "onnx")
        done = build.run("snf-classify", "--device", device, *(["--task", task] if task else []), bundle, image)
        return done.returncode, done.stderr if done.returncode else json.loads(done.stdout)["label"]

    return in_python if request.param == "python" else in_cpp


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    """An empty one, which child processes use too."""
    monkeypatch.setenv("SNF_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def photo():
    from sklearn.datasets import load_sample_image

    return Image.fromarray(load_sample_image("china.jpg"))
