"""Building a TensorRT engine from an ONNX graph, with `tensorrt` or `tensorrt-rtx`."""

import subprocess
import sys
from pathlib import Path
from types import ModuleType

from snf_deploy.errors import UnavailableError
from snf_deploy.extras import is_installed, missing, require


def library() -> ModuleType:
    name = next((name for name in ("tensorrt", "tensorrt_rtx") if is_installed(name)), None)
    if name is None:
        raise missing("TensorRT", "tensorrt-rtx")
    trt = require(name, name.replace("_", "-"))
    if name == "tensorrt" and tuple(int(part) for part in trt.__version__.split(".")[:2]) < (10, 3):
        raise UnavailableError(f"TensorRT {trt.__version__} is too old. Install 10.3 or later.")
    return trt


def version() -> str:
    trt = library()
    return f"{trt.__name__} {trt.__version__}"


def build_engine(graph: Path, engine: Path, max_batch: int, gpu: int | None) -> None:
    """Build in a child process, because the builder can crash."""
    arguments = [graph, engine, max_batch, *([] if gpu is None else [gpu])]
    # With -c, the child would look for modules in the working folder first.
    script = f"import sys; sys.path[:] = {sys.path!a}; import {__name__} as builder; builder._main()"
    child = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        capture_output=True,
        errors="replace",
    )
    if child.returncode:
        detail = " ".join(child.stderr.strip().splitlines()[-3:]) or "no message"
        raise UnavailableError(f"{version()} could not build the engine (exit status {child.returncode}): {detail}")


def _main() -> None:
    graph, engine, max_batch, *gpu = sys.argv[1:]
    trt = library()
    if gpu:
        from snf_deploy.runtime.engines.cuda import call

        call("cudaSetDevice", int(gpu[0]))
    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)
    # Precision comes from the graph alone. Newer versions have no other mode.
    typed = getattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)
    network = builder.create_network(0 if typed is None else 1 << int(typed))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse_from_file(graph):
        sys.exit("; ".join(str(parser.get_error(index)) for index in range(parser.num_errors)))
    config = builder.create_builder_config()
    if hasattr(trt.BuilderFlag, "TF32"):
        config.clear_flag(trt.BuilderFlag.TF32)
    if gpu and hasattr(config, "set_compute_capability"):  # By default tensorrt-rtx builds for RTX cards.
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.CURRENT, 0)
    for largest in sorted({1, int(max_batch)}):  # Profile 0 is tuned for one image, and profile 1 for batches.
        profile = builder.create_optimization_profile()
        for given in map(network.get_input, range(network.num_inputs)):
            profile.set_shape(given.name, *((batch, *tuple(given.shape)[1:]) for batch in (1, largest, largest)))
        config.add_optimization_profile(profile)
    serialized = builder.build_serialized_network(network, config)
    if serialized is None:
        sys.exit(1)
    Path(engine).write_bytes(serialized)
