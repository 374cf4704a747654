"""Lets a kernel ask for memory that it will need in a few steps.

A model's tables outgrow the processor's cache, and waiting for one entry at a time would be most of the work.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 40  # steps
FOR_READING, KEEP_CLOSE, DATA = 0, 3, 1


def _prefetch(_: Any, array: Any, row: Any) -> Any:
    """`prefetch(array, row)` is only a hint: it changes nothing, and a row out of bounds is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        stride = cgutils.unpack_tuple(builder, view.strides)[0]
        offset = builder.mul(context.cast(builder, arguments[1], row, types.intp), stride)
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (FOR_READING, KEEP_CLOSE, DATA))])

    return types.void(array, row), generate


prefetch = intrinsic(_prefetch)
