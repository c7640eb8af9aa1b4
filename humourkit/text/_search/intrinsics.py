"""Operations on arrays of bytes that numba lacks, for the filter in `suspects`. None checks its bounds."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WINDOW = 64
"""So many letters are compared at once."""
_SHIFTS = 3
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def _address(context: Any, code: Any, signature: Any, given: Any, kind: Any, argument: int = 0) -> Any:
    start = context.make_array(signature.args[argument])(context, code, given[argument]).data
    return code.bitcast(code.gep(start, [given[argument + 1]]), kind.as_pointer())


@intrinsic
def word_at(_: Any, array: Any, at: Any) -> Any:
    """Eight bytes from any place."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        return code.load(_address(context, code, signature, given, _WORD), align=1, typ=_WORD)

    return types.uint64(array, types.intp), build


@intrinsic
def put_word(_: Any, array: Any, at: Any, word: Any) -> Any:
    """Write eight bytes at any place."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        code.store(given[2], _address(context, code, signature, given, _WORD), align=1)

    return types.void(array, types.intp, types.uint64), build


@intrinsic
def pairs_shared(_: Any, a: Any, at_a: Any, b: Any, at_b: Any) -> Any:
    """How many of the 32 pairs of letters in a window of `a` lie opposite in `b`, or within a few places."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        kind = ir.VectorType(ir.IntType(16), WINDOW // 2)
        own = code.load(_address(context, code, signature, given, kind), align=1, typ=kind)
        same = []
        for shift in range(-_SHIFTS, _SHIFTS + 1):
            shifted = (*given[:3], code.add(given[3], _WORD(shift)))
            other = code.load(_address(context, code, signature, shifted, kind, 2), align=1, typ=kind)
            same.append(code.icmp_unsigned("==", own, other))
        return code.ctpop(code.bitcast(reduce(code.or_, same), ir.IntType(WINDOW // 2)))

    return types.int32(a, types.intp, b, types.intp), build


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask the processor to fetch an item that will soon be read."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), number, number, number])
        fetch = cgutils.get_or_insert_function(code.module, kind, "llvm.prefetch.p0")
        code.call(fetch, [_address(context, code, signature, given, _BYTE), number(0), number(3), number(1)])

    return types.void(array, types.intp), build
