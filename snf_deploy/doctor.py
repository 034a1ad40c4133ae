"""What works on this machine, and how to get what does not."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from snf_deploy.errors import SnfError, UnavailableError
from snf_deploy.extras import require, require_training
from snf_deploy.runtime.cache import check_writable
from snf_deploy.runtime.engines import cuda, onnx, openvino, tensorrt_builder

_NO_GPU = "No NVIDIA GPU was found. Install its driver, and check it with nvidia-smi."


@dataclass(frozen=True)
class Finding:
    ability: str
    works: bool
    detail: str  # What it works with, or what to do.


def _training() -> str:
    require_training()
    from snf_deploy.model.device import has_fast_bf16, select_device

    torch, timm = require("torch", "train"), require("timm", "train")
    precision = "bf16" if has_fast_bf16(select_device("cpu")) else "fp32"
    return f"torch {torch.__version__} in {precision}, timm {timm.__version__}"


def _gpu() -> str:
    if (name := cuda.gpu_name(0)) is None:
        raise UnavailableError(_NO_GPU)
    return name


def _training_on_gpu() -> str:
    name, torch = _gpu(), require("torch", "train")
    if not torch.cuda.is_available():
        raise UnavailableError(f"torch {torch.__version__} cannot use {name}. Install a build for your driver's CUDA.")
    return name


def _onnx() -> str:
    return f"onnxruntime {onnx.library().__version__}: fp32, int8"


def _onnx_on_gpu() -> str:
    name = _gpu()
    onnx.choose_gpu("cuda", "fp32")
    return f"{name}: fp32, fp16"


def _openvino() -> str:
    return f"{openvino.version()}: fp32, {'bf16, ' * openvino.has_bf16()}int8"


def _tensorrt_export() -> str:
    try:
        return tensorrt_builder.version()
    except UnavailableError as error:
        raise UnavailableError(f"{error}. Or export with --build-on-device.") from None


def _tensorrt() -> str:
    name, version = _gpu(), tensorrt_builder.version()
    cuda.call("cudaDriverGetVersion")
    return f"{version} on {name}: fp32, fp16, int8"


def _packages(extra: str, *names: str) -> str:
    return ", ".join(f"{name} {require(name, extra).__version__}" for name in names)


def _compiler() -> str:
    if absent := [name for name in ("cmake", "c++") if not shutil.which(name)]:
        raise UnavailableError(f"Install {' and '.join(absent)}, then run `make cpp` in a clone.")
    return "cmake and a compiler are here. `make cpp` in a clone finds the back ends"


_CHECKS: dict[str, Callable[[], str]] = {
    "train and export on cpu": _training,
    "train on cuda": _training_on_gpu,
    "onnx on cpu": _onnx,
    "onnx on cuda": _onnx_on_gpu,
    "openvino on cpu": _openvino,
    "build for tensorrt": _tensorrt_export,
    "tensorrt on cuda": _tensorrt,
    "HEIC photos": partial(_packages, "heic", "pillow_heif"),
    "reports": partial(_packages, "report", "jinja2", "matplotlib"),
    "C++ runtime": _compiler,
    "cache": lambda: str(check_writable()),
}


def examine() -> Iterator[Finding]:
    """Loads each library and asks it for its devices. `snf verify` is what runs an engine."""
    for ability, check in _CHECKS.items():
        try:
            yield Finding(ability, True, check())
        except SnfError as error:
            yield Finding(ability, False, str(error))
