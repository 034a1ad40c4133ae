"""The CUDA runtime, with its error codes turned into exceptions."""

import ctypes
import sys
from functools import cache
from typing import Any

from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require


@cache
def api() -> Any:
    return require("cuda.bindings.runtime", "tensorrt-rtx")


def call(function: str, *arguments: Any) -> Any:
    error, *results = getattr(api(), function)(*arguments)
    if int(error):
        old_driver = error.name == "cudaErrorInsufficientDriver"
        advice = " Install the cuda-bindings that suits the driver, such as 'cuda-bindings<13'." if old_driver else ""
        raise UnavailableError(f"CUDA failed in {function} with {error.name}.{advice}")
    return results[0] if results else None


def gpu_name(index: int) -> str | None:
    """Asks the driver itself, so it needs no package and does not depend on one's CUDA version."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    name = ctypes.create_string_buffer(256)
    return None if driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), index) else name.value.decode()
