"""OpenVINO. A bf16 bundle stores fp32 weights, which OpenVINO converts when it compiles them."""

import tempfile
from pathlib import Path

import onnx_ir as ir

from snf_deploy.export.graph import save_onnx
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.sigmoid import tanh_as_sigmoid
from snf_deploy.export.targets.target import CPU_MAX_WEIGHT, Plan, Target
from snf_deploy.runtime.engines.openvino import GRAPH, check_usable, has_bf16, library, version

# On AVX2, OpenVINO's INT8 matrix product is slower than fp32, and its 1×1 convolution is twice as fast.
SCHEME = Scheme(frozenset({"input", "summand"}), symmetric=False, max_weight=CPU_MAX_WEIGHT, linear_as_convolution=True)


def plan(device: str, precision: str) -> Plan:
    check_usable(device, precision)
    floats = ("bf16", "fp32") if has_bf16() else ("fp32",)
    return Plan("cpu", True, floats, SCHEME, version(), bf16_around_int8="bf16" in floats)


def write(graph: ir.Model, folder: Path, max_batch: int, plan: Plan) -> None:
    ov = library()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        save_onnx(tanh_as_sigmoid(graph), Path(scratch, "model.onnx"))
        ov.save_model(ov.Core().read_model(Path(scratch, "model.onnx")), folder / GRAPH, compress_to_fp16=False)


TARGET = Target(("fp32", "bf16", "int8"), plan, write)
