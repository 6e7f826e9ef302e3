"""Asking for memory before it is needed. The elements outgrow the cache, and a pass would mostly wait for them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_FOR_READING, _INTO_LEVEL_TWO, _DATA = 0, 2, 1


def _typed(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        place = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        builder.call(hint, [builder.bitcast(place, pointer), *map(flag, (_FOR_READING, _INTO_LEVEL_TWO, _DATA))])

    return types.void(array, types.intp), emit


# In a kernel, `prefetch(array, at)` starts to load that flat index. It is only a hint, and may be past the end.
prefetch: Any = intrinsic(_typed)
