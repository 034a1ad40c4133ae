"""TensorRT. The bundle keeps the graph beside the engine, so that another GPU can build its own."""

from importlib import metadata
from pathlib import Path

import onnx_ir as ir

from snf_deploy.errors import InputError, UnavailableError
from snf_deploy.export.graph import save_onnx
from snf_deploy.export.scheme import Scheme
from snf_deploy.export.targets.target import Plan, Target
from snf_deploy.runtime.engines import cuda, onnx
from snf_deploy.runtime.engines.engine import cuda_index
from snf_deploy.runtime.engines.tensorrt import ENGINE, require_gpu
from snf_deploy.runtime.engines.tensorrt_builder import build_engine, version

SCHEME = Scheme(frozenset({"input"}), symmetric=True, max_weight=127)
_FLOATS = "fp16", "fp32"


def plan(device: str, precision: str) -> Plan:
    try:
        built_with = version()
    except UnavailableError as error:
        raise UnavailableError(f"{error}\nWith --build-on-device, no TensorRT is needed here.") from error
    gpu = None if device == "auto" and not cuda.gpu_name(0) else cuda_index(device)
    if gpu is None:
        onnx.library()
    else:
        require_gpu(gpu)
    return Plan("cpu" if gpu is None else f"cuda:{gpu}", gpu is not None, _FLOATS, SCHEME, built_with)


def plan_on_device(device: str, precision: str) -> Plan:
    if device != "auto" and cuda_index(device) is not None:
        raise InputError(f"With --build-on-device there is no engine to run on {device}. Leave one of the two out.")
    onnx.library()
    return Plan("cpu", False, _FLOATS, SCHEME, f"onnx {metadata.version('onnx')}", builds_engine=False)


def write(graph: ir.Model, folder: Path, max_batch: int, plan: Plan) -> None:
    save_onnx(graph, folder / onnx.GRAPH)
    if plan.builds_engine:
        build_engine(folder / onnx.GRAPH, folder / ENGINE, max_batch, cuda_index(plan.device))


TARGET = Target(("fp32", "fp16", "int8"), plan, write, plan_on_device)
