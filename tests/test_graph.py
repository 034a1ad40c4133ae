"""What the exported graph is made of."""

from collections import Counter
from functools import cache

import colours
import numpy as np
import onnx
import onnx_ir as ir
import pytest
import tiny
from onnx.reference import ReferenceEvaluator

from snf_deploy.export import fp16, int8
from snf_deploy.export.graph import to_onnx
from snf_deploy.export.sigmoid import tanh_as_sigmoid
from snf_deploy.export.targets import tensorrt
from snf_deploy.model.folds import Shortcut


@cache
def graph(variant, layers=1, without_flows=False):
    model = tiny.adapted(variant, layers, spread=0.3)
    folded = model.fold()
    for module in folded.modules():
        if without_flows and isinstance(module, Shortcut):
            module.forward = lambda x: x
    return to_onnx(folded, model.preprocessing)


def ops(model):
    return Counter(node.op_type for node in model.graph)


def shortcuts(variant):
    return len(tiny.adapted(variant, 1).flows)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_only_standard_ops_on_uint8_input_of_any_batch(family):
    model = graph(family, 5)
    onnx.checker.check_model(ir.to_proto(model), full_check=True)
    assert {node.domain for node in model.graph} == {""}
    assert not model.functions
    (pixels,) = model.graph.inputs
    assert pixels.dtype == ir.DataType.UINT8
    assert [str(side) for side in pixels.shape] == ["batch", "32", "32", "3"]


@pytest.mark.parametrize("family", ["vit", "swin"])
def test_a_shallow_transformer_costs_one_mul_per_shortcut(family):
    extra = ops(graph(family)) - ops(graph(family, without_flows=True))
    assert extra == {"Mul": shortcuts(family)}
    assert ops(graph(family))["Mul"] == shortcuts(family)


@pytest.mark.parametrize("variant", ["resnet", "resnet_bottleneck"])
def test_a_shallow_resnet_costs_nothing(variant):
    found = ops(graph(variant))
    assert found["Add"] == shortcuts(variant)
    assert not {"Mul", "Div", "BatchNormalization"} & found.keys()
    assert found == ops(graph(variant, without_flows=True))


def test_squeeze_and_excitation_keeps_a_mul_and_an_add_on_identity_shortcuts():
    assert ops(graph("resnet_se")) - ops(graph("resnet_se", without_flows=True)) == {"Mul": 2, "Add": 2}


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_planar_layers_are_five_elementwise_ops(family):
    planar = 4 * shortcuts(family)
    assert ops(graph(family, 5)) - ops(graph(family)) == {
        "Mul": 2 * planar,
        "Add": 2 * planar,
        "Tanh": planar,
    }


def test_the_last_block_works_on_the_class_token_alone():
    products = [node for node in graph("vit").graph if node.op_type == "Gemm"]
    per_image = [node for node in products if str(node.outputs[0].shape[0]) == "batch"]
    # The first block's six layers see every token. The last block's four and the head see one.
    assert (len(products), len(per_image)) == (11, 5)


def test_layer_norm_stays_one_node_that_accumulates_in_fp32():
    model = tiny.adapted("vit", 1)
    half = to_onnx(fp16.to_half(model.fold()), model.preprocessing)
    norms = [node for node in half.graph if node.op_type == "LayerNormalization"]
    assert len(norms) == 5
    assert {node.inputs[0].dtype for node in norms} == {ir.DataType.FLOAT16}
    assert {node.attributes.get_int("stash_type", 1) for node in norms} == {ir.DataType.FLOAT}


@pytest.mark.parametrize("family", ["vit", "swin"])
def test_int8_leaves_a_transformers_stream_and_flows_in_float(family):
    model = tiny.adapted(family, 2, spread=0.3)
    quantized = to_onnx(int8.quantize(model.fold(), [(colours.pixels(8),)], tensorrt.SCHEME), model.preprocessing)
    readers = {
        reader.op_type
        for node in quantized.graph
        if node.op_type == "DequantizeLinear"
        for reader in node.outputs[0].consumers()
    }
    assert readers == {"Gemm"}


def test_tanh_as_sigmoid_is_the_same_function():
    original = graph("vit", 5)
    rewritten = tanh_as_sigmoid(original)
    assert ops(rewritten)["Sigmoid"] == ops(original)["Tanh"] > 0 == ops(rewritten)["Tanh"]
    found, expected = (
        ReferenceEvaluator(ir.to_proto(model)).run(None, {"pixels": colours.pixels(2)})[0]
        for model in (rewritten, original)
    )
    np.testing.assert_allclose(found, expected, atol=1e-5)
