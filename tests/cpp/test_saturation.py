"""The self-test against a real fault: without VNNI, x86 kernels add pairs of 8-bit products in 16 bits."""

import platform
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
from cpp_builds import build, run

from snf_deploy.export.pipeline import export
from snf_deploy.export.targets import openvino
from snf_deploy.runtime.engines.openvino import OpenVinoEngine


@pytest.fixture(scope="module")
def checkpoint(data, tmp_path_factory):
    """Every weight of this backbone is as large as any, which is the worst case."""
    plain = tiny.build

    def with_equal_weights(variant):
        model = plain(variant)
        for weight in (tensor for tensor in model.blocks.parameters() if tensor.ndim == 2):
            weight.copy_(weight.sign() * weight.std())
        return model

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny, "build", with_equal_weights)
        yield tiny.make_checkpoint(tmp_path_factory.mktemp("equal"), data, "vit", 1)


@pytest.mark.cpp
@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 kernels saturate")
@pytest.mark.parametrize(("max_weight", "exit_code"), [(openvino.SCHEME.max_weight, 0), (127, 1)])
def test_an_engine_from_an_exact_cpu_serves_on_avx2_unless_it_saturates(
    checkpoint, data, tmp_path, monkeypatch, max_weight, exit_code
):
    compile_ = OpenVinoEngine._compile
    # The same graph with no integer kernels stands in for the exporting machine.
    monkeypatch.setattr(OpenVinoEngine, "_compile", lambda e, c: compile_(e, {**c, "LP_TRANSFORMS_MODE": "NO"}))
    monkeypatch.setattr(openvino, "SCHEME", replace(openvino.SCHEME, max_weight=max_weight))
    bundle = export(checkpoint, "openvino", tmp_path / "out", precision="int8", compare_speed=False)

    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    arguments = bundle.path, data / "2" / "0-1.png"
    python = run(Path(sys.executable).with_name("snf"), "predict", "--json", *arguments)
    for done in python, build("cpp").need("openvino").run("snf-classify", *arguments):
        assert done.returncode == exit_code, done.stderr
        assert "failed its self-test" in done.stderr if exit_code else '"label": "2"' in done.stdout
