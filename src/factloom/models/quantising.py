"""Rewrites an int8 ONNX network so that a text's vector does not depend on the other texts of its batch.

As exported, such a network rounds each layer's input on one scale for the whole batch, which moves a vector by as much
as 0.06 in cosine. With a scale for each token it gives the same bits in any batch, and is closer to float32 as well.
"""

from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx.helper import make_node
from onnx.numpy_helper import from_array

from factloom.errors import Error

_STEP, _ZERO, _LAST_AXIS = "per_token/step", "per_token/zero", "per_token/last_axis"


def scale_each_token(path: Path) -> bytes:
    try:
        model = onnx.load(path)
    except DecodeError as error:
        raise Error(f"{path} is not an ONNX model. Delete it to have it fetched again, or replace it.") from error
    axes_are_input = any(not opset.domain and opset.version >= 18 for opset in model.opset_import)
    nodes = [
        make_node("Constant", [], [_STEP], value=from_array(np.array(1 / 127, np.float32))),
        make_node("Constant", [], [_ZERO], value=from_array(np.array(128, np.uint8))),
        make_node("Constant", [], [_LAST_AXIS], value=from_array(np.array([-1], np.int64))),
    ]
    # Each product runs DynamicQuantizeLinear, MatMulInteger, Cast, Mul. Its input is divided by each token's largest
    # magnitude, and its result multiplied by the same.
    peaks: dict[str, str] = {}
    for node in model.graph.node:
        peak = next((peaks[name] for name in node.input if name in peaks), None)
        if node.op_type == "DynamicQuantizeLinear":
            peaks[node.output[0]] = node.output[0] + "/peak"
            nodes += _quantise(node, peaks[node.output[0]], axes_are_input)
        elif peak and node.op_type == "Mul":
            product = node.output[0] + "/unscaled"
            nodes += [make_node("Mul", node.input, [product]), make_node("Mul", [product, peak], node.output)]
        else:
            nodes.append(node)
            if peak:
                peaks[node.output[0]] = peak
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    serialised: bytes = model.SerializeToString()
    return serialised


def _quantise(node: onnx.NodeProto, peak: str, axes_are_input: bool) -> list[onnx.NodeProto]:
    (source,), (rounded, step, zero) = node.input, node.output
    magnitude, scaled = rounded + "/magnitude", rounded + "/scaled"
    return [
        make_node("Abs", [source], [magnitude]),
        make_node("ReduceMax", [magnitude, _LAST_AXIS], [peak])
        if axes_are_input
        else make_node("ReduceMax", [magnitude], [peak], axes=[-1]),
        make_node("Div", [source, peak], [scaled]),
        make_node("QuantizeLinear", [scaled, _STEP, _ZERO], [rounded]),
        make_node("Identity", [_STEP], [step]),
        make_node("Identity", [_ZERO], [zero]),
    ]
