"""A numba type for many 32-bit integers that are worked on at once. Importing this loads numba.

The compiler maps it to whatever vector registers the processor has. Left to find vector code in a
plain loop over lanes, it gives up on the alignment filter's, which then runs many times slower.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
_LANE = ir.IntType(32)
_VECTOR = ir.VectorType(_LANE, LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _Lanes, _Lanes)(lambda _, code, __, pair: getattr(code, instruction)(*pair))


for _operation in {
    operator.add: "add",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define(*_operation)


@intrinsic
def each(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def build(_: Any, code: Any, __: Any, given: Any) -> Any:
        first = code.insert_element(_VECTOR(None), given[0], _LANE(0))
        return code.shuffle_vector(first, first, _VECTOR(None))

    return _LANES(types.uint32), build


def _address(context: Any, code: Any, signature: Any, given: Any) -> Any:
    start = context.make_array(signature.args[0])(context, code, given[0]).data
    return code.bitcast(code.gep(start, [code.mul(given[1], given[1].type(LANES))]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of an array of 32-bit integers that is `LANES` wide."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        return code.load(_address(context, code, signature, given), align=4, typ=_VECTOR)

    return _LANES(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        code.store(given[2], _address(context, code, signature, given), align=4)

    return types.void(array, types.intp, _LANES), build


def _call(code: Any, name: str, result: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    return code.call(cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}.v{LANES}i32"), [lanes])


@intrinsic
def bits_set(_: Any, lanes: Any) -> Any:
    """In each lane, or in one 64-bit word."""
    if lanes != _LANES:
        return types.int64(types.uint64), lambda _, code, __, given: code.ctpop(*given)
    return _LANES(_LANES), lambda _, code, __, given: _call(code, "ctpop", _VECTOR, *given)


@intrinsic
def highest(_: Any, lanes: Any) -> Any:
    return types.int32(_LANES), lambda _, code, __, given: _call(code, "vector.reduce.smax", _LANE, *given)
