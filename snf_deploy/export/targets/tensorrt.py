"""TensorRT. The bundle keeps the graph beside the engine, so that another GPU can build its own."""

from pathlib import Path

import onnx_ir as ir

from snf_deploy.export.graph import save_onnx
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.targets.target import Plan, Target
from snf_deploy.runtime.engines import cuda, onnx
from snf_deploy.runtime.engines.engine import cuda_index
from snf_deploy.runtime.engines.tensorrt import ENGINE, require_gpu
from snf_deploy.runtime.engines.tensorrt_builder import build_engine, version

SCHEME = Scheme(frozenset({"input"}), symmetric=True, max_weight=127)


def plan(device: str, precision: str) -> Plan:
    built_with = version()
    gpu = None if device == "auto" and not cuda.gpu_name(0) else cuda_index(device)
    if gpu is None:
        onnx.library()
    else:
        require_gpu(gpu)
    return Plan("cpu" if gpu is None else f"cuda:{gpu}", gpu is not None, ("fp16", "fp32"), SCHEME, built_with)


def write(graph: ir.Model, folder: Path, max_batch: int, plan: Plan) -> None:
    save_onnx(graph, folder / onnx.GRAPH)
    build_engine(folder / onnx.GRAPH, folder / ENGINE, max_batch, cuda_index(plan.device))


TARGET = Target(("fp32", "fp16", "int8"), plan, write)
