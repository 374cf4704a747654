"""A numba compiler that reads every variable index as unsigned.

numba otherwise tests each access for a negative index, which is a fifth of the scoring time. A literal -1,
and a slice, still count from the end.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import LiteralPropagationSubPipelinePass
from numba.extending import intrinsic


def _as_unsigned(_: Any, index: Any) -> Any:
    """An integer, or each of a tuple's, as `uintp`; any other index as it is."""

    def unsigned(kind: Any) -> Any:
        return types.uintp if isinstance(kind, types.Integer) else kind

    result = unsigned(index)
    if isinstance(index, types.BaseTuple):
        result = types.Tuple(
            [part if getattr(part, "literal_value", 0) == -1 else unsigned(part) for part in index]
        )
    return result(index), lambda context, builder, _, values: context.cast(builder, values[0], index, result)


as_unsigned = intrinsic(prefer_literal=True)(_as_unsigned)


class UnsignIndices(FunctionPass):  # type: ignore[misc]
    _name = "unsign_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                access = statement.value if isinstance(statement, ir.Assign) else statement
                if isinstance(access, ir.SetItem) or (isinstance(access, ir.Expr) and access.op == "getitem"):
                    place = access.loc
                    function, index = (block.scope.redefine(name, place) for name in ("$unsign", "$index"))
                    block.append(ir.Assign(ir.Global("as_unsigned", as_unsigned, place), function, place))
                    block.append(ir.Assign(ir.Expr.call(function, [access.index], (), place), index, place))
                    access.index = index
                block.append(statement)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


register_pass(mutates_CFG=False, analysis_only=False)(UnsignIndices)


class Compiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        # The last pass before types are inferred, when helpers have been inlined.
        pipeline.add_pass_after(UnsignIndices, LiteralPropagationSubPipelinePass)
        pipeline.finalize()
        return [pipeline]
