"""ONNX Runtime, on the CPU or on CUDA."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from importlib import metadata
from types import ModuleType
from typing import Any

import numpy as np

from snf_deploy.data.images import core_count
from snf_deploy.data.metrics import Logits
from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.cache import CachedEngine
from snf_deploy.runtime.engines.cuda import gpu_name
from snf_deploy.runtime.engines.engine import INPUTS, cpu_signature, cuda_index, one_by_one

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
        self._bundle, self._gpu = bundle, choose_gpu(device, bundle.manifest.precision)
        self._identity, self._session = bundle.identity(), self._open(threads or 0)
        self._workers = threads or core_count()
        self._lock = threading.Lock()
        self._on_one_core: Any = None
        self.cached: CachedEngine | None = None  # It loads about as fast from the graph.
        self.runtime = f"onnxruntime {library().__version__}"
        self.device = "cpu" if self._gpu is None else f"cuda:{self._gpu} ({gpu_name(self._gpu)})"
        self.signature = cpu_signature()

    def _open(self, threads: int) -> Any:
        ort = library()
        options = ort.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = threads
        # Workers that spin between calls would take cores from decoding and from the application.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if self._bundle.manifest.target == "tensorrt":
            # Its signed 8-bit products would saturate in the integer kernels of a CPU without VNNI.
            options.add_session_config_entry("session.disable_quant_qdq", "1")
        providers: list[Any] = ["CPUExecutionProvider"]
        if self._gpu is not None:
            with redirect_stdout(sys.stderr):
                ort.preload_dlls()
            providers.insert(0, (_CUDA, {"device_id": self._gpu, "use_tf32": 0}))
        session = ort.InferenceSession(str(self._bundle.file(GRAPH)), options, providers, enable_fallback=0)
        if self._gpu is not None and _CUDA not in session.get_providers():
            raise UnavailableError(
                "ONNX Runtime could not start CUDA. Install the CUDA and cuDNN that it needs, or use --device cpu."
            )
        return session

    def run(self, *inputs: np.ndarray) -> Logits:
        if self._gpu is not None or not 1 < self._workers <= len(inputs[0]) // 2 or not self._has_second_session():
            return _run(self._session, inputs)
        # One image to a core stays in that core's cache, and no core waits for another.
        with ThreadPoolExecutor(self._workers) as pool:
            return np.concatenate(list(pool.map(partial(_run, self._on_one_core), one_by_one(inputs))))

    def _has_second_session(self) -> bool:
        """False if another model has taken the bundle's place since the first was opened."""
        with self._lock:
            if self._on_one_core is None and self._bundle.identity() == self._identity:
                session = self._open(threads=1)
                if self._bundle.identity() == self._identity:
                    self._on_one_core = session
            return self._on_one_core is not None


def _run(session: Any, inputs: Sequence[np.ndarray]) -> Logits:
    return session.run(None, dict(zip(INPUTS, map(np.ascontiguousarray, inputs), strict=False)))[0]
