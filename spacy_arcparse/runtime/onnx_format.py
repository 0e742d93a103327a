"""The few messages of ONNX's file format that we write.

The `onnx` package could write them, but importing it takes longer than loading a whole pipeline.
Each dictionary gives a message's fields by their numbers in onnx.proto.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_IR_VERSION = 8
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
# By Python's type, the field that holds an attribute's value, and the code of that type.
_ATTRIBUTE_KINDS = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}
_VARINT, _WITH_LENGTH, _FOUR_BYTES = 0, 2, 5


def element_type(dtype: DTypeLike) -> int:
    return _ELEMENT_TYPES[np.dtype(dtype).name]


def node(operator: str, inputs: list[str], output: str, attributes: Mapping[str, Any]) -> bytes:
    """`output` may be several names, with spaces between them."""
    given = [_attribute(name, value) for name, value in attributes.items() if name != "domain"]
    return _message(
        {1: inputs, 2: output.split(), 4: operator, 5: given, 7: attributes.get("domain", "")}
    )


def tensor(name: str, array: NDArray) -> bytes:
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return _message({1: list(array.shape), 2: element_type(array.dtype), 8: name, 9: content})


def model(
    nodes: Sequence[bytes],
    constants: Sequence[bytes],
    inputs: Mapping[str, DTypeLike],
    outputs: Mapping[str, DTypeLike],
) -> bytes:
    graph = {
        1: list(nodes),
        2: "graph",
        5: list(constants),
        11: [_value_of_any_shape(*value) for value in inputs.items()],
        12: [_value_of_any_shape(*value) for value in outputs.items()],
    }
    sets = [_message({1: domain, 2: version}) for domain, version in _OPERATOR_SETS.items()]
    return _message({1: _IR_VERSION, 7: _message(graph), 8: sets})


def _attribute(name: str, value: Any) -> bytes:
    field, kind = _ATTRIBUTE_KINDS[type(value)]
    return _message({1: name, field: value, 20: kind})


def _value_of_any_shape(name: str, dtype: DTypeLike) -> bytes:
    return _message({1: name, 2: _message({1: _message({1: element_type(dtype)})})})


def _message(fields: Mapping[int, Any]) -> bytes:
    """In the wire format of Protocol Buffers. A list is a repeated field."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3 | _VARINT), _varint(value % 2**64)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | _FOUR_BYTES), struct.pack("<f", value)]
            else:
                content = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | _WITH_LENGTH), _varint(len(content)), content]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    """Seven bits a byte, lowest first. The eighth says that more follow."""
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])
