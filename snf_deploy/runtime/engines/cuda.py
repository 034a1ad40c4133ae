"""The CUDA runtime, with its error codes turned into exceptions."""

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
        raise UnavailableError(f"CUDA failed in {function} with {error.name}.")
    return results[0] if results else None


def gpu_count() -> int:
    runtime = api()
    try:
        error, count = runtime.cudaGetDeviceCount()
    except RuntimeError:  # No driver.
        return 0
    return 0 if int(error) else count


def gpu_name(index: int) -> str:
    return call("cudaGetDeviceProperties", index).name.decode()
