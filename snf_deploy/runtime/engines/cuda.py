"""The CUDA runtime, with its error codes turned into exceptions."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from snf_deploy.errors import UnavailableError
from snf_deploy.extras import require


@cache
def api() -> Any:
    return require("cuda.bindings.runtime", "jetson")  # The other extras that need it bring it along.


def call(function: str, *arguments: Any) -> Any:
    error, *results = getattr(api(), function)(*arguments)
    if int(error):
        old_driver = error.name == "cudaErrorInsufficientDriver"
        advice = " Install the cuda-bindings that suits the driver, such as 'cuda-bindings<13'." if old_driver else ""
        raise UnavailableError(f"CUDA failed in {function} with {error.name}.{advice}")
    return results[0] if results else None


@cache
def _driver() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None


def gpu_name(index: int) -> str | None:
    """Asks the driver itself, so it needs no package and does not depend on one's CUDA version."""
    driver, name = _driver(), ctypes.create_string_buffer(256)
    if driver is None or driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), index):
        return None
    return name.value.decode()


@contextmanager
def on_gpu(index: int) -> Iterator[None]:
    """The current GPU belongs to the calling thread, which gets its own back."""
    driver, before = _driver(), ctypes.c_void_p()
    assert driver is not None
    driver.cuCtxGetCurrent(ctypes.byref(before))
    call("cudaSetDevice", index)
    try:
        yield
    finally:
        if before:
            driver.cuCtxSetCurrent(before)
