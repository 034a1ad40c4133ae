"""A folded model as an ONNX graph: standard ops, uint8 NHWC input, float32 output, any batch size."""

import gc
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from snf_deploy.data.images import Preprocessing
from snf_deploy.runtime.engines.engine import INPUTS

# The first opset with Gelu, and one that TensorRT 10.3 reads. A module that needs a later one says so.
OPSET = 20
# A protocol buffer holds 2 GB. Larger weights go into a second file.
EXTERNAL_DATA_BYTES = 1_800_000_000


class _Float32Output(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        return self.model(*inputs).float()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The exporter makes so many small objects that collecting garbage would take a quarter of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def to_onnx(model: nn.Module, preprocessing: Preprocessing, *flows: Tensor) -> ir.Model:
    """A shared model needs one task's `flows`, as an example."""
    # With an example batch of 1, the exporter would fix the batch size.
    pixels = torch.zeros(2, preprocessing.height, preprocessing.width, 3, dtype=torch.uint8)
    example = pixels, *(values.repeat(2, 1) for values in flows)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(), _without_collecting():
        warnings.simplefilter("ignore", FutureWarning)  # torch's own use of its deprecated functions.
        warnings.filterwarnings("ignore", ".*axis name")  # It finds that both inputs have the same batch size.
        program = torch.onnx.export(
            _Float32Output(model).eval(),
            (example,),
            input_names=INPUTS[: len(example)],
            output_names=["features" if flows else "logits"],
            dynamic_shapes=(({0: "batch"},) * len(example),),
            opset_version=max(getattr(module, "opset", OPSET) for module in model.modules()),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    graph = program.model
    # The exporter records stack traces, with local paths, on every node.
    ClearMetadataAndDocStringPass()(graph)
    outputs = (value for node in graph.graph for value in node.outputs)
    for value in (*graph.graph.inputs, *graph.graph.initializers.values(), *outputs):
        value.metadata_props.clear()
    return graph


def save_onnx(graph: ir.Model, file: Path) -> None:
    size = sum(v.const_value.nbytes for v in graph.graph.initializers.values() if v.const_value is not None)
    ir.save(graph, file, external_data=f"{file.name}.data" if size > EXTERNAL_DATA_BYTES else None)
