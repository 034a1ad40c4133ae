"""TensorRT on an NVIDIA GPU."""

import ctypes
import math
import threading
import weakref
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from snf_deploy.data.metrics import Logits
from snf_deploy.errors import UnavailableError
from snf_deploy.progress import log
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.cache import CachedEngine
from snf_deploy.runtime.engines import cuda
from snf_deploy.runtime.engines.engine import INPUTS, Engine, cuda_index
from snf_deploy.runtime.engines.onnx import GRAPH, OnnxEngine
from snf_deploy.runtime.engines.tensorrt_builder import build_engine, library, version

ENGINE = "model.engine"


def open_tensorrt(bundle: Bundle, device: str, threads: int | None) -> Engine:
    """`cpu` runs the bundle's graph in ONNX Runtime. It is never chosen unless asked for."""
    gpu = cuda_index(device)
    return OnnxEngine(bundle, device, threads) if gpu is None else TensorRtEngine(bundle, gpu)


def require_gpu(index: int) -> None:
    """Call this before loading an engine: without a driver, TensorRT crashes the process."""
    if cuda.gpu_name(index) is None:
        raise UnavailableError(
            f"A TensorRT engine needs the NVIDIA GPU cuda:{index}, and no such GPU was found. "
            "With --device cpu, ONNX Runtime runs the same graph in its place."
        )


@cache
def _logger() -> Any:
    """TensorRT keeps using the first logger that it is given, so that one must outlive every engine."""
    return library().Logger(library().Logger.ERROR)


class _Buffer:
    """Device memory, and an array of pinned host memory of the same size."""

    def __init__(self, engine: Any, name: str, batch: int) -> None:
        self.name, shape = name, (batch, *tuple(engine.get_tensor_shape(name))[1:])
        dtype = np.uint8 if name == INPUTS[0] else np.float32
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self.device = cuda.call("cudaMalloc", size)
        weakref.finalize(self, cuda.api().cudaFree, self.device)
        self.host = cuda.call("cudaMallocHost", size)
        weakref.finalize(self, cuda.api().cudaFreeHost, self.host)
        memory = np.ctypeslib.as_array((ctypes.c_byte * size).from_address(self.host))
        self.array: np.ndarray = memory.view(dtype).reshape(shape)


class TensorRtEngine:
    def __init__(self, bundle: Bundle, gpu: int) -> None:
        library()
        require_gpu(gpu)
        self.cached: CachedEngine | None = None
        with cuda.on_gpu(gpu):
            self._open(bundle, gpu)

    def _open(self, bundle: Bundle, gpu: int) -> None:
        self.runtime = version()
        self.device = f"cuda:{gpu} ({cuda.gpu_name(gpu)})"
        self.signature = f"driver {cuda.call('cudaDriverGetVersion')}"
        self._gpu = gpu
        self._runtime = library().Runtime(_logger())
        self._engine = self._fitting_engine(bundle)
        self._stream = cuda.call("cudaStreamCreateWithFlags", cuda.api().cudaStreamNonBlocking)
        weakref.finalize(self, cuda.api().cudaStreamDestroy, self._stream)
        names = (*INPUTS, "features") if bundle.manifest.sharing else (INPUTS[0], "logits")
        *self._inputs, self._output = (_Buffer(self._engine, name, bundle.manifest.max_batch) for name in names)
        self._contexts = [self._context(profile) for profile in range(self._engine.num_optimization_profiles)]
        self._lock = threading.Lock()
        self._single = self._capture_single()

    def _fitting_engine(self, bundle: Bundle) -> Any:
        """The bundle's engine if it loads here, or else one that is built from its graph and cached."""
        manifest, load = bundle.manifest, self._runtime.deserialize_cuda_engine
        if manifest.built_with == self.runtime and (shipped := load(bundle.file(ENGINE).read_bytes())) is not None:
            return shipped
        self.cached = cached = CachedEngine(manifest.engine_digest(), self.runtime, cuda.gpu_name(self._gpu))
        identity = bundle.identity()

        def write(file: Path) -> None:
            file.touch()  # So that an unwritable cache is found before the build, not after it.
            log.info("Building an engine for %s with %s. This happens once.", self.device, self.runtime)
            build_engine(bundle.file(GRAPH), file, manifest.max_batch, self._gpu)
            if bundle.identity() != identity:
                raise UnavailableError(f"{bundle.path} changed while its engine was being built. Load it again.")

        def build() -> Any:
            try:
                cached.store(write)
            except OSError as error:
                raise UnavailableError(
                    f"Cannot cache an engine: {error}. Set SNF_CACHE_DIR to a writable folder."
                ) from None
            if (engine := cached.load(load)) is None:
                raise UnavailableError(f"{self.runtime} does not support {self.device}, or it lacks memory there.")
            return engine

        return cached.load_or_build(load, build)

    def _context(self, profile: int) -> Any:
        context = self._engine.create_execution_context()
        if context is None or not context.set_optimization_profile_async(profile, int(self._stream)):
            raise UnavailableError(f"{self.runtime} cannot run on {self.device}, or it lacks memory there.")
        for buffer in (*self._inputs, self._output):
            context.set_tensor_address(buffer.name, buffer.device)
        return context

    def _enqueue(self, context: Any, count: int) -> None:
        logits, kind, shaped = self._output, cuda.api().cudaMemcpyKind.cudaMemcpyDefault, True
        for given in self._inputs:
            cuda.call("cudaMemcpyAsync", given.device, given.host, given.array[:count].nbytes, kind, self._stream)
            shaped &= context.set_input_shape(given.name, given.array[:count].shape)
        if not shaped or not context.execute_async_v3(int(self._stream)):
            raise UnavailableError(f"{self.runtime} failed to run a batch of {count} on {self.device}.")
        cuda.call("cudaMemcpyAsync", logits.host, logits.device, logits.array[:count].nbytes, kind, self._stream)

    def _capture_single(self) -> Any:
        """A CUDA graph for one image, whose time would otherwise go to launching kernels."""
        self._enqueue(self._contexts[0], 1)  # The first run does set-up work that cannot be captured.
        cuda.call("cudaStreamSynchronize", self._stream)
        mode = cuda.api().cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal
        cuda.call("cudaStreamBeginCapture", self._stream, mode)
        try:
            self._enqueue(self._contexts[0], 1)
        finally:
            graph = cuda.call("cudaStreamEndCapture", self._stream)
        executable = cuda.call("cudaGraphInstantiate", graph, 0)
        cuda.call("cudaGraphDestroy", graph)
        weakref.finalize(self, cuda.api().cudaGraphExecDestroy, executable)
        return executable

    def run(self, *inputs: np.ndarray) -> Logits:
        count = len(inputs[0])
        with self._lock, cuda.on_gpu(self._gpu):
            for buffer, array in zip(self._inputs, inputs, strict=True):
                buffer.array[:count] = array
            if count == 1:
                cuda.call("cudaGraphLaunch", self._single, self._stream)
            else:
                self._enqueue(self._contexts[1], count)
            cuda.call("cudaStreamSynchronize", self._stream)
            return self._output.array[:count].copy()
