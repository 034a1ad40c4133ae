"""Torch is imported only where it is needed, because `runtime/` also runs without it."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from colours import write_folder
from PIL import Image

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

    return cache(lambda family="vit", layers=1: make_checkpoint(tmp_path_factory.mktemp(family), data, family, layers))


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
def cache_folder(tmp_path, monkeypatch):
    """An empty one, which child processes use too."""
    monkeypatch.setenv("SNF_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def photo():
    from sklearn.datasets import load_sample_image

    return Image.fromarray(load_sample_image("china.jpg"))
