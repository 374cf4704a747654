"""A tree of dataclasses and arrays as MessagePack: data only, checked against the types when read."""

import hashlib
from typing import Any, get_args

import msgspec
import numpy as np


def encode(tree: object) -> bytes:
    return msgspec.msgpack.encode(tree, enc_hook=_encode_array)


def decode[Tree](data: bytes, kind: type[Tree]) -> Tree:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode_array)


def checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _encode_array(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    raise NotImplementedError(f"a model cannot hold a {type(value).__name__}")


def _decode_array(kind: Any, stored: Any) -> object:
    dtype, shape, data = stored
    (element,) = get_args(get_args(kind)[1])
    # The copy is writable and aligned like any other array, so kernels need no second signature.
    return np.frombuffer(data, dtype).reshape(shape).astype(element, casting="equiv")
