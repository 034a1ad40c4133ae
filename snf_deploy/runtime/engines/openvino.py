"""OpenVINO on the CPU."""

import io
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from snf_deploy.data.metrics import Logits
from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.cache import CachedEngine
from snf_deploy.runtime.engines.engine import cpu_signature, instruction_cap, one_by_one

GRAPH, _WEIGHTS = "model.xml", "model.bin"

_STREAMS_TOLERANCE = 1e-3

_Inputs = Sequence[np.ndarray]


def library() -> ModuleType:
    return require("openvino", "openvino")


def version() -> str:
    return f"openvino {library().__version__.partition('-')[0]}"


def has_bf16(core: Any = None) -> bool:
    return not instruction_cap() and "BF16" in (core or library().Core()).get_property(
        "CPU", "OPTIMIZATION_CAPABILITIES"
    )


def check_usable(device: str, precision: str) -> None:
    if device not in ("auto", "cpu"):
        raise UnavailableError(f"The openvino target runs on the CPU, not on {device}. Use --device cpu.")
    if precision == "bf16" and not has_bf16():
        raise UnavailableError("This CPU has no bf16 instructions. Export with --precision fp32 or int8.")


class OpenVinoEngine:
    """Compiles for exactly one image, since static shapes are faster, and runs a batch on parallel streams."""

    def __init__(self, bundle: Bundle, device: str, threads: int | None) -> None:
        check_usable(device, bundle.manifest.precision)
        self._ov = library()
        self._core = self._ov.Core()
        # A mapped file would change under the running engine if the bundle were overwritten.
        self._core.set_property({"ENABLE_MMAP": False})
        half = bundle.manifest.precision == "bf16" or (bundle.manifest.bf16_around_int8 and has_bf16(self._core))
        floats = "bf16" if half else "f32"
        self._config: dict[str, Any] = {
            # Left alone, OpenVINO picks bf16 wherever the CPU has it, and fp16 on Arm.
            "INFERENCE_PRECISION_HINT": floats,
            "INFERENCE_NUM_THREADS": threads or 0,
            "ENABLE_CPU_PINNING": False,  # Every engine would take the same first cores.
        }
        self.runtime = version()
        self.device = f"cpu ({self._core.get_property('CPU', 'FULL_DEVICE_NAME').strip()})"
        self.signature = f"{cpu_signature()} {floats}"
        self._lock = threading.Lock()
        self._bundle, self._identity = bundle, bundle.identity()
        key = bundle.manifest.engine_digest(), self._ov.__version__, self.device, self.signature, self._config
        # OpenVINO's own cache writes in place and has no checksum, so a power cut could change its answers.
        self.cached = CachedEngine(*key) if bundle.is_intact() else None
        self._single = self._open("LATENCY").create_infer_request()
        self._run_batch: Callable[[_Inputs], Logits] | None = None

    def _open(self, hint: str) -> Any:
        compiled = self._cached_or_compiled({**self._config, "PERFORMANCE_HINT": hint})
        found = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        if found != (wanted := self._config["INFERENCE_PRECISION_HINT"]):
            raise UnavailableError(f"OpenVINO would compute in {found} here, not {wanted}. Export another precision.")
        return compiled

    def _cached_or_compiled(self, config: dict[str, Any]) -> Any:
        def load(blob: bytes) -> Any:
            with suppress(RuntimeError):
                return self._core.import_model(blob, "CPU", config)

        def compile_and_store(cached: CachedEngine) -> Any:
            compiled = self._compile(config)
            with suppress(OSError):
                if self._bundle.is_intact():
                    cached.store(partial(_export, compiled))
            return cached.load(load) or compiled  # The self-test should meet the one that later loads will serve.

        if self.cached is None:
            return self._compile(config)
        if config["PERFORMANCE_HINT"] == "LATENCY":
            return self.cached.load_or_build(load, partial(compile_and_store, self.cached))
        return self.cached.load(load) or self._compile(config)  # Streams can run the one for a single image.

    def _compile(self, config: dict[str, Any]) -> Any:
        model = self._core.read_model(self._bundle.file(GRAPH), self._bundle.file(_WEIGHTS))
        model.reshape({port: [1, *list(port.partial_shape)[1:]] for port in model.inputs})
        return self._core.compile_model(model, "CPU", config)

    def run(self, *inputs: np.ndarray) -> Logits:
        with self._lock:
            if len(inputs[0]) == 1:
                return self._run_one(inputs)
            if self._run_batch is None:
                self._run_batch = self._checked_streams(one_by_one(inputs)[0])
            return self._run_batch(inputs)

    def _run_one(self, inputs: _Inputs) -> Logits:
        for index, array in enumerate(inputs):
            self._single.get_input_tensor(index).data[:] = array
        # On a busy machine, `infer` takes ever more memory when other threads than its creator call it.
        self._single.start_async()
        self._single.wait()
        return self._single.get_output_tensor().data.copy()

    def _run_in_turn(self, inputs: _Inputs) -> Logits:
        return np.concatenate(list(map(self._run_one, one_by_one(inputs))))

    def _checked_streams(self, example: _Inputs) -> Callable[[_Inputs], Logits]:
        """OpenVINO now and then compiles a wrong model for several streams, so no compilation is taken on trust.

        It happens in 2026.5 with INT8 ResNets that have planar layers, and then lasts as long as that model does.
        """
        if self._bundle.identity() != self._identity:  # Another model may have taken the bundle's place.
            return self._run_in_turn
        queue = self._ov.AsyncInferQueue(compiled := self._open("THROUGHPUT"))
        queue.set_callback(_store)
        on_streams = partial(_run_on_streams, queue, compiled.output().shape[1])
        probe = np.random.default_rng(0).integers(0, 256, example[0].shape, np.uint8), *example[1:]
        if (
            np.abs(on_streams([x.repeat(len(queue), 0) for x in probe]) - self._run_one(probe)).max()
            <= _STREAMS_TOLERANCE
        ):
            return on_streams
        return self._run_in_turn


def _export(compiled: Any, file: Path) -> None:
    compiled.export_model(stream := io.BytesIO())
    file.write_bytes(stream.getbuffer())


def _run_on_streams(queue: Any, outputs: int, inputs: _Inputs) -> Logits:
    logits = np.full((len(inputs[0]), outputs), np.nan, np.float32)
    for image, row in zip(one_by_one(inputs), logits, strict=True):
        queue.start_async(image, row)
    queue.wait_all()
    return logits


def _store(request: Any, row: Logits) -> None:
    row[:] = request.get_output_tensor().data[0]
