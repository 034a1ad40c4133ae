"""OpenVINO on the CPU."""

import threading
from types import ModuleType
from typing import Any

import numpy as np

from snf_deploy.data.images import Pixels
from snf_deploy.data.metrics import Logits
from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.engines.engine import cpu_signature

GRAPH = "model.xml"


def library() -> ModuleType:
    return require("openvino", "openvino")


def version() -> str:
    return f"openvino {library().__version__.partition('-')[0]}"


def has_bf16() -> bool:
    return "BF16" in library().Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def check_usable(device: str, precision: str) -> None:
    if device not in ("auto", "cpu"):
        raise UnavailableError(f"The openvino target runs on the CPU, not on {device}. Use --device cpu.")
    if precision == "bf16" and not has_bf16():
        raise UnavailableError("This CPU has no bf16 instructions. Export with --precision fp32 or int8.")


class OpenVinoEngine:
    """Compiles for exactly one image, since static shapes are faster, and runs a batch on parallel streams."""

    def __init__(self, bundle: Bundle, device: str, threads: int | None) -> None:
        manifest = bundle.manifest
        check_usable(device, manifest.precision)
        self._ov = library()
        self._core = self._ov.Core()
        self._model = self._core.read_model(bundle.path / GRAPH)
        self._model.reshape([1, manifest.preprocessing.height, manifest.preprocessing.width, 3])
        # Left alone, OpenVINO picks bf16 wherever the CPU has it, and fp16 on Arm.
        self._config = {
            "INFERENCE_PRECISION_HINT": "bf16" if manifest.precision == "bf16" else "f32",
            "INFERENCE_NUM_THREADS": threads or 0,
        }
        self._lock = threading.Lock()
        self._single = self._compile("LATENCY").create_infer_request()
        self._streams: Any = None
        self.runtime = version()
        self.device = f"cpu ({self._core.get_property('CPU', 'FULL_DEVICE_NAME').strip()})"
        self.signature = cpu_signature()

    def _compile(self, hint: str) -> Any:
        compiled = self._core.compile_model(self._model, "CPU", {**self._config, "PERFORMANCE_HINT": hint})
        found = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        if found != (wanted := self._config["INFERENCE_PRECISION_HINT"]):
            raise UnavailableError(f"OpenVINO would compute in {found} here, not {wanted}. Export another precision.")
        return compiled

    def run(self, pixels: Pixels) -> Logits:
        with self._lock:
            if len(pixels) == 1:
                self._single.get_input_tensor().data[:] = pixels
                self._single.infer()
                return self._single.get_output_tensor().data.copy()
            if self._streams is None:
                self._streams = self._ov.AsyncInferQueue(self._compile("THROUGHPUT"))
                self._streams.set_callback(_store)
            logits = np.full((len(pixels), self._model.output().shape[1]), np.nan, np.float32)
            for image, row in zip(pixels, logits, strict=True):
                self._streams.start_async(image[None], row)
            self._streams.wait_all()
            return logits


def _store(request: Any, row: Logits) -> None:
    row[:] = request.get_output_tensor().data[0]
