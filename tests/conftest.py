import os
from functools import cache
from pathlib import Path

import pytest
import torch
from tiny import make_checkpoint, write_folder

from snf_deploy.export.pipeline import export
from snf_deploy.runtime.engines import cuda


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # Test processes share the cores.
        torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (torch.cuda.is_available() and cuda.gpu_name(0)):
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
    return cache(lambda family="vit", layers=1: make_checkpoint(tmp_path_factory.mktemp(family), data, family, layers))


@pytest.fixture(scope="session")
def bundles(tmp_path_factory, checkpoints):
    """target → a bundle of the tiny ViT. Tests that change one must copy it."""

    @cache
    def build(target="onnx"):
        out = tmp_path_factory.mktemp("bundle") / f"run.{target}"
        return export(checkpoints(), target, out, precision="fp32", max_batch=4, device="cpu").path

    return build
