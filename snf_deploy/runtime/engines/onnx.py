"""ONNX Runtime, on the CPU or on CUDA."""

import sys
from contextlib import redirect_stdout
from importlib import metadata
from types import ModuleType
from typing import Any

import numpy as np

from snf_deploy.data.images import Pixels
from snf_deploy.data.metrics import Logits
from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.engines.cuda import gpu_name
from snf_deploy.runtime.engines.engine import INPUT, cpu_signature, cuda_index

GRAPH = "model.onnx"

_CUDA = "CUDAExecutionProvider"


def library() -> ModuleType:
    if all(any(metadata.distributions(name=name)) for name in ("onnxruntime", "onnxruntime-gpu")):
        raise UnavailableError(
            "onnxruntime and onnxruntime-gpu are both installed, and overwrite each other's files. "
            "Run `pip uninstall onnxruntime onnxruntime-gpu`, then install one of them."
        )
    return require("onnxruntime", "onnx")


def choose_gpu(device: str, precision: str) -> int | None:
    """The number of the GPU to run on, or None for the CPU. `auto` takes a GPU if it can."""
    index, providers = cuda_index(device), library().get_available_providers()
    if index is not None and precision == "int8":
        if device == "auto":
            return None
        raise UnavailableError("ONNX Runtime only simulates INT8 on CUDA. Use --device cpu, fp16, or TensorRT.")
    if index is None or (_CUDA in providers and gpu_name(index)):
        return index
    if device == "auto":
        return None
    cause = "no such GPU was found"
    if _CUDA not in providers:
        cause = "this ONNX Runtime has no CUDA (pip uninstall onnxruntime; pip install 'snf-deploy[onnx-gpu]')"
    raise UnavailableError(f"{device} was asked for, but {cause}. Use --device cpu to run without it.")


class OnnxEngine:
    def __init__(self, bundle: Bundle, device: str, threads: int | None) -> None:
        ort, gpu = library(), choose_gpu(device, bundle.manifest.precision)
        options = ort.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = threads or 0
        # Workers that spin between calls would take cores from decoding and from the application.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if bundle.manifest.target == "tensorrt":
            # Its signed 8-bit products would saturate in the integer kernels of a CPU without VNNI.
            options.add_session_config_entry("session.disable_quant_qdq", "1")
        providers: list[Any] = ["CPUExecutionProvider"]
        if gpu is not None:
            with redirect_stdout(sys.stderr):
                ort.preload_dlls()
            providers.insert(0, (_CUDA, {"device_id": gpu, "use_tf32": 0}))
        self._session = ort.InferenceSession(str(bundle.path / GRAPH), options, providers, enable_fallback=0)
        if gpu is not None and _CUDA not in self._session.get_providers():
            raise UnavailableError(
                "ONNX Runtime could not start CUDA. Install the CUDA and cuDNN that it needs, or use --device cpu."
            )
        self.runtime = f"onnxruntime {ort.__version__}"
        self.device = "cpu" if gpu is None else f"cuda:{gpu} ({gpu_name(gpu)})"
        self.signature = cpu_signature()

    def run(self, pixels: Pixels) -> Logits:
        return self._session.run(None, {INPUT: np.ascontiguousarray(pixels)})[0]
