"""One runner per target. Each imports its vendor's package only when it is used."""

from collections.abc import Callable

from snf_deploy.errors import InputError, SnfError, UnavailableError
from snf_deploy.runtime.bundle import Bundle
from snf_deploy.runtime.engines import onnx, openvino, tensorrt
from snf_deploy.runtime.engines.engine import Engine

ENGINES: dict[str, Callable[[Bundle, str, int | None], Engine]] = {
    "onnx": onnx.OnnxEngine,
    "openvino": openvino.OpenVinoEngine,
    "tensorrt": tensorrt.open_tensorrt,
}


def open_engine(bundle: Bundle, device: str, threads: int | None) -> Engine:
    target = bundle.manifest.target
    if target not in ENGINES:
        raise InputError(f"{bundle.path} is for the unknown target {target}. Upgrade snf-deploy.")
    if threads is not None and threads < 1:
        raise InputError(f"The thread count is {threads}. Use 1 or more.")
    try:
        return ENGINES[target](bundle, device, threads)
    except SnfError:
        raise
    except Exception as error:  # The vendors' exceptions share no base class.
        cause = " ".join(str(error).split())
        raise UnavailableError(
            f"The {target} runtime here cannot load {bundle.path}, which was made with {bundle.manifest.built_with}. "
            f"Install that version, or export with the one that is here. It said: {cause}"
        ) from error
