"""ONNX Runtime."""

from dataclasses import replace
from pathlib import Path

import onnx_ir as ir

from snf_deploy.export.graph import save_onnx
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.targets.target import CPU_MAX_WEIGHT, Plan, Target
from snf_deploy.runtime.engines.onnx import GRAPH, choose_gpu, library

# ONNX Runtime has an integer convolution only where the output is quantized too, and an integer Gemm only
# where the bias is.
SCHEME = Scheme(
    frozenset({"input", "summand", "output"}), symmetric=False, max_weight=CPU_MAX_WEIGHT, integer_bias=True
)


def plan(device: str, precision: str) -> Plan:
    gpu = choose_gpu(device, precision)
    version = library().__version__
    built_with = f"onnxruntime {version}"
    # The Attention node needs opset 23, for which earlier versions lack QuantizeLinear.
    scheme = replace(SCHEME, attention_node=tuple(map(int, version.split(".")[:2])) >= (1, 24))
    if gpu is None:  # On the CPU, fp16 is computed in fp32 between casts.
        return Plan("cpu", True, ("fp32",), scheme, built_with)
    return Plan(f"cuda:{gpu}", True, ("fp16", "fp32"), scheme, built_with, runs_int8=False)


def write(graph: ir.Model, folder: Path, max_batch: int, plan: Plan) -> None:
    save_onnx(graph, folder / GRAPH)


TARGET = Target(("fp32", "fp16", "int8"), plan, write)
