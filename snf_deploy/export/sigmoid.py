"""Tanh by way of Sigmoid:  tanh(y) = 2·sigmoid(2y) − 1.

OpenVINO's AVX2 Tanh looks up tables, and costs several times as much as its Sigmoid.
"""

from typing import Any

import onnx_ir as ir
from onnxscript import rewriter


def _tanh(op: Any, y: ir.Value) -> ir.Value:
    return op.Tanh(y)


def _sigmoid(op: Any, y: ir.Value) -> ir.Value:
    two = op.Constant(value_float=2.0)
    return op.Sub(op.Mul(op.Sigmoid(op.Mul(y, two)), two), op.Constant(value_float=1.0))


def tanh_as_sigmoid(graph: ir.Model) -> ir.Model:
    """For a float32 graph."""
    rewritten = graph.clone()
    rewriter.pattern.RewriteRuleSet([rewriter.pattern.RewriteRule(_tanh, _sigmoid)]).apply_to_model(rewritten)
    return rewritten
