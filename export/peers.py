"""The stock route: timm's model with no adapter, torch.onnx.export, and the vendor's own quantizer.

Each peer is given its best case: input that is already normalised, and shapes fixed to the batch size.
Where a vendor offers several routes, all are returned, and the benchmark keeps the fastest.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch

import snf_deploy  # noqa: F401  Turns the vendors' telemetry off before they load.
from snf_deploy.runtime.timing import time_in_turns

Calls = dict[str, Callable[[], object]]


def cached(file: Path, write: Callable[[Path], object]) -> Path:
    done = file.with_name(f"{file.name}.done")
    if not done.exists():
        write(file)
        done.touch()
    return file


def normalised(backbone: str, pixels: np.ndarray) -> np.ndarray:
    config = timm.get_pretrained_cfg(backbone)
    return np.ascontiguousarray(((pixels / 255 - config.mean) / config.std).transpose(0, 3, 1, 2), np.float32)


def pretrained(backbone: str, classes: int) -> torch.nn.Module:
    return timm.create_model(backbone, pretrained=True, num_classes=classes)


def stock_onnx(make_model: Callable[[], torch.nn.Module], images: np.ndarray, folder: Path) -> Path:
    def write(file: Path) -> None:
        model = make_model().eval()
        example = (torch.from_numpy(images[:2]),)
        torch.onnx.export(
            model,
            example,
            file,
            input_names=["x"],
            dynamic_shapes=({0: "batch"},),
            external_data=False,
            verbose=False,
        )

    return cached(folder / "stock.onnx", write)


def _is_transformer(graph: Path) -> bool:
    """By the backbone's name, which its folder has. ConvNeXt's blocks are mostly a transformer's."""
    return any(word in graph.parent.name for word in ("vit", "deit", "swin", "eva", "convnext"))


def onnx_peers(graph: Path, precision: str, images: np.ndarray, batch: int) -> Calls:
    import onnxruntime as ort
    from onnxruntime import quantization as q

    class Reader(q.CalibrationDataReader):
        def __init__(self) -> None:
            self.feeds = ({"x": image[None]} for image in images)

        def get_next(self) -> dict | None:
            return next(self.feeds, None)

    def static(file: Path, ops: list[str] | None) -> None:
        q.quantize_static(
            graph,
            file,
            Reader(),
            op_types_to_quantize=ops,
            per_channel=True,
            reduce_range=True,
            activation_type=q.QuantType.QUInt8,
            extra_options={"MatMulConstBOnly": ops is not None},
        )

    files = {"float": graph}
    if precision == "int8":
        files = {"static": cached(graph.with_name("static.onnx"), lambda file: static(file, None))}
        if _is_transformer(graph):  # ONNX Runtime advises dynamic quantization for transformers.
            products = ["MatMul"]
            files["static, products only"] = cached(graph.with_name("products.onnx"), lambda f: static(f, products))
            files["dynamic"] = cached(
                graph.with_name("dynamic.onnx"),
                lambda file: q.quantize_dynamic(graph, file, products, per_channel=True, reduce_range=True),
            )
    options = ort.SessionOptions()
    options.log_severity_level = 3
    options.add_free_dimension_override_by_name("batch", batch)
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Or it would slow the next in turn.
    sessions = {name: ort.InferenceSession(file, options, ["CPUExecutionProvider"]) for name, file in files.items()}
    return {name: lambda s=session: s.run(None, {"x": images[:batch]}) for name, session in sessions.items()}


def stock_openvino(graph: Path, precision: str, calibration: np.ndarray, batch: int, hint: str) -> Any:
    import openvino as ov

    def quantize(file: Path) -> None:
        import nncf

        kind = nncf.ModelType.TRANSFORMER if _is_transformer(graph) else None
        dataset = nncf.Dataset(list(calibration[:, None]))
        quantized = nncf.quantize(ov.convert_model(graph), dataset, subset_size=len(calibration), model_type=kind)
        ov.save_model(quantized, file, compress_to_fp16=False)

    model = ov.Core().read_model(cached(graph.with_name("nncf.xml"), quantize) if precision == "int8" else graph)
    model.reshape([batch, *calibration.shape[1:]])
    # Around INT8, OpenVINO's own choice stands, which is bf16 where the CPU has it.
    floats = {} if precision == "int8" else {"INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32"}
    return ov.compile_model(model, "CPU", {"PERFORMANCE_HINT": hint, **floats})


def openvino_peers(graph: Path, precision: str, images: np.ndarray, batch: int) -> Calls:
    import openvino as ov

    # Calibration sets only the values of constants, so a short one gives the same speed.
    compiled = partial(stock_openvino, graph, precision, images[:4])
    request = compiled(batch, "LATENCY").create_infer_request()
    calls: Calls = {"one request": lambda: request.infer(images[:batch], share_inputs=True)}
    if batch > 1:
        queue = ov.AsyncInferQueue(compiled(1, "THROUGHPUT"))

        def on_streams() -> None:
            for image in images[:batch]:
                queue.start_async(image[None], share_inputs=True)
            queue.wait_all()

        calls["streams"] = on_streams
    return calls


PEERS = {"onnx": onnx_peers, "openvino": openvino_peers}


def fastest_peer(target: str, graph: Path, precision: str, images: np.ndarray, batch: int) -> Calls:
    peers = PEERS[target](graph, precision, images, batch)
    if len(peers) == 1:
        return peers
    trial = time_in_turns(peers, 0, rounds=1 if batch > 1 else 8)
    best = min(trial, key=lambda name: min(trial[name]))
    return {best: peers[best]}
