"""The ONNX graphs of the serving format.

The network is cut wherever a row needs other rows: before each recurrence, and before each attention, whose keys and
values must be stored first. Each stretch between two cuts is one stage. A stage takes the residual stream `x` and
what the layer at its start needs, and gives `y` and what the layer at its end needs:

    layer     gives at a stage's end     takes at the next stage's start
    S         gates                      hidden
    A         query, key, value          queries, keys, values, mask
    (last)    features, log_probabilities
"""

import math

import numpy as np
import onnx
import onnx.parser
from onnx import helper, numpy_helper

from salstm.config import Config
from salstm.tensorfile import Tensors

_OPSETS = '<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>'


def build_graphs(config: Config, weights: Tensors) -> list[bytes]:
    stages = [_Stage(config, weights)]
    stages[0].x = stages[0].norm("x")  # the first stage takes embeddings
    for index, kind in enumerate(config.layers):
        stage, layer = stages[-1], f"layers.{index}"
        projected = stage.linear(stage.norm(stage.x), f"{layer}.input.weight")
        if kind == "M":
            stage.add_output_of(stage.op("com.microsoft.FastGelu", projected), layer)
            continue
        stages.append(following := _Stage(config, weights))
        if kind == "S":
            stage.give("gates", stage.op("Add", projected, stage.weight(f"{layer}.input.bias")))
            following.add_output_of(following.take("hidden"), layer)
        else:
            stage.split_attention(projected, layer)
            following.add_output_of(following.attend(), layer)
        stage.give("y", stage.x)
    last = stages[-1]
    features = last.op("Mul", last.norm(last.x), last.weight("gain"))
    last.give("features", features)
    last.give("log_probabilities", last.op("LogSoftmax", last.linear(features, "embedding")))
    return [stage.serialize() for stage in stages]


class _Stage:
    def __init__(self, config: Config, weights: Tensors) -> None:
        self.config, self.weights = config, weights
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.lines: list[str] = []
        self.initializers: list[onnx.TensorProto] = []
        self.x = self.take("x")

    def serialize(self) -> bytes:
        signature = f"({', '.join(self.inputs)}) => ({', '.join(self.outputs)})"
        model = onnx.parser.parse_model(f"{_OPSETS} stage {signature} {{ {' '.join(self.lines)} }}")
        model.graph.initializer.extend(self.initializers)
        return bytes(model.SerializeToString())

    def take(self, name: str, shape: str = "?, ?") -> str:
        self.inputs.append(f"float[{shape}] {name}")
        return name

    def give(self, name: str, value: str) -> None:
        self.outputs.append(f"float[?, ?] {name}")
        self.lines.append(f"{name} = Identity({value})")

    def op(self, operator: str, *arguments: str) -> str:
        result = f"t{len(self.lines)}"
        self.lines.append(f"{result} = {operator}({', '.join(arguments)})")
        return result

    def constant(self, value: object, dtype: type[np.generic] = np.float32) -> str:
        name = f"c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def weight(self, name: str) -> str:
        """A weight that the loader supplies; matrices come transposed."""
        value = self.weights[name].T
        tensor = onnx.TensorProto(name=name, dims=value.shape, data_type=helper.np_dtype_to_tensor_dtype(value.dtype))
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied")
        self.initializers.append(tensor)
        return f'"{name}"'

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.constant([-1, *shape], np.int64))

    def norm(self, value: str, width: int | None = None) -> str:
        ones = self.constant(np.ones(width or self.config.width))
        return self.op("SimplifiedLayerNormalization<epsilon = 1e-6>", value, ones)

    def linear(self, value: str, name: str) -> str:
        """Each row gets its own int8 scale, so a row's result does not depend on the rows beside it."""
        peak = self.op("Add", self.op("ReduceMax<axes = [1]>", self.op("Abs", value)), self.constant(1e-20))
        scale, one, zero = self.op("Div", peak, self.constant(127)), self.constant(1), self.constant(128, np.uint8)
        rows = self.op("QuantizeLinear", self.op("Div", value, scale), one, zero)
        matrix = self.weight(name), one, self.weight(f"{name}.scale"), zero
        return self.op("Mul", self.op("com.microsoft.MatMulIntegerToFloat", rows, *matrix), scale)

    def add_output_of(self, value: str, layer: str) -> None:
        self.x = self.op("Add", self.x, self.linear(value, f"{layer}.output.weight"))

    def split_attention(self, projected: str, layer: str) -> None:
        head, queries = self.config.head, self.config.queries
        self.lines.append(
            f"q, k, v = Split<axis = 1>({projected}, {self.constant([queries * head, head, head], np.int64)})"
        )
        sharpness = self.constant(self.weights[f"{layer}.sharpness"].reshape(queries, 1) / math.sqrt(head))
        sharpened = self.op("Mul", self.norm(self.reshape("q", queries, head), head), sharpness)
        self.give("query", self.reshape(sharpened, queries * head))
        self.give("key", self.norm("k", head))
        self.give("value", "v")

    def attend(self) -> str:
        """`mask` is [rows, 1, keys]: zero where a row may look, and minus infinity elsewhere."""
        head, queries = self.config.head, self.config.queries
        scores = self.op("Gemm<transB = 1>", self.reshape(self.take("queries"), head), self.take("keys"))
        count = self.op("Shape<start = 1>", scores)
        by_row = self.op("Reshape", scores, self.op("Concat<axis = 0>", self.constant([-1, queries], np.int64), count))
        shares = self.op("Softmax", self.op("Add", by_row, self.take("mask", "?, 1, ?")))
        return self.reshape(self.op("MatMul", shares, self.take("values")), queries * head)
