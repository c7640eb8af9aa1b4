"""The compiled filters. Importing this loads numba, which takes half a second.

They work on a numba type, defined first, for many 32-bit integers at once. The compiler maps it to whatever
vector registers the processor has. Left to find vector code in a plain loop over lanes, it gives up on the
alignment's, which then runs many times slower.
"""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from humourkit.arrays import Floats, Ints, Shorts, Words
from humourkit.text._search.grams import Coded, add_eight
from humourkit.text._search.join import Candidates, Join

_Function = TypeVar("_Function", bound=Callable[..., Any])

_LANES = 32
_LANE = ir.IntType(32)
_VECTOR = ir.VectorType(_LANE, _LANES)


class _Lanes(types.Type):
    pass


_TYPE = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _TYPE if a == b == _TYPE else None)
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
def _each(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def build(_: Any, code: Any, __: Any, given: Any) -> Any:
        first = code.insert_element(_VECTOR(None), given[0], _LANE(0))
        return code.shuffle_vector(first, first, _VECTOR(None))

    return _TYPE(types.uint32), build


def _address(context: Any, code: Any, signature: Any, given: Any) -> Any:
    start = context.make_array(signature.args[0])(context, code, given[0]).data
    return code.bitcast(code.gep(start, [code.mul(given[1], given[1].type(_LANES))]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, row: Any) -> Any:
    """A row of an array of 32-bit integers that is `_LANES` wide."""

    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        return code.load(_address(context, code, signature, given), align=4, typ=_VECTOR)

    return _TYPE(array, types.intp), build


@intrinsic
def _store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def build(context: Any, code: Any, signature: Any, given: Any) -> Any:
        code.store(given[2], _address(context, code, signature, given), align=4)

    return types.void(array, types.intp, _TYPE), build


def _call(code: Any, name: str, result: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR])
    return code.call(cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}.v{_LANES}i32"), [lanes])


@intrinsic
def bits_set(_: Any, lanes: Any) -> Any:
    """Count them in each lane, or in one 64-bit word."""
    if lanes != _TYPE:
        return types.int64(types.uint64), lambda _, code, __, given: code.ctpop(*given)
    return _TYPE(_TYPE), lambda _, code, __, given: _call(code, "ctpop", _VECTOR, *given)


@intrinsic
def _highest(_: Any, lanes: Any) -> Any:
    return types.int32(_TYPE), lambda _, code, __, given: _call(code, "vector.reduce.smax", _LANE, *given)


def compiled(function: _Function) -> _Function:
    """Return a function as numba compiles it, free of the interpreter's lock and cached on disk."""
    dispatcher = njit(nogil=True, error_model="numpy")(function)
    # With nowhere to write, as in a read-only container, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(_Function, dispatcher)


_DIGITS = 40
_add_eight = njit(inline="always")(add_eight)


@compiled
def count_by_probes(
    lacking: Words,
    row_of: Shorts,
    from_lane: Words,
    tokens: Shorts,
    starts: Ints,
    stops: Ints,
    spare: Ints,
    skipped: Ints,
    found: Ints,
    bits: Words,
) -> int:
    """See `grams._count_by_blocks`. Loops over words have no branch, so they become vector code."""
    words, total = lacking.shape[1], 0
    digits, rows = np.empty((_DIGITS, words), np.uint64), np.empty(8, np.uint64)
    ones, twos, fours, carries, alive = digits[0], digits[1], digits[2], digits[-2], digits[-1]
    for probe in range(len(starts)):
        depth, lane, stop, left = 0, skipped[probe], stops[probe], np.uint64(1)
        while depth < 3 or spare[probe] >> depth:
            digit = np.uint64((spare[probe] >> depth & 1) - 1)
            for w in range(words):
                digits[depth, w] = digit
            depth += 1
        for w in range(words):
            alive[w] = from_lane[lane, w]
        for at in range(starts[probe], stop, 8):
            for k in range(8):
                rows[k] = row_of[tokens[at + k]] if at + k < stop else 0
            a, b, c, d, e, f, g, h = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7]
            for w in range(words):
                lacks = (
                    lacking[a, w], lacking[b, w], lacking[c, w], lacking[d, w],
                    lacking[e, w], lacking[f, w], lacking[g, w], lacking[h, w],
                )  # fmt: skip
                ones[w], twos[w], fours[w], carries[w] = _add_eight(ones[w], twos[w], fours[w], lacks)
            for place in range(3, depth):
                for w in range(words):
                    digit = digits[place, w]
                    digits[place, w] = digit ^ carries[w]
                    carries[w] &= digit
            left = np.uint64(0)
            for w in range(words):
                alive[w] &= ~carries[w]
                left |= alive[w]
            if not left:
                break
        if left:
            found[total] = probe
            for w in range(words):
                bits[total, w] = alive[w]
            total += 1
    return total


# Aligning tells this many codes apart, which is enough for any alphabet.
_LETTERS = 128
_ONE = np.uint64(1)


@compiled
def _thin_by_openings(
    probe_codes: Shorts,
    starts: Ints,
    lengths: Ints,
    probe_needs: Floats,
    target_codes: Shorts,
    bounds: Ints,
    target_needs: Floats,
    bits: Words,
) -> None:
    """Rule out scattered pairs one at a time, by their openings, which leaves no lanes idle.

    If x and y may leave m and n characters unmatched, x[:m + r] and y[:n + r] share r in order, for any r.
    """
    masks = np.empty(_LETTERS, np.uint64)
    for probe in range(len(starts)):
        for letter in range(_LETTERS):
            masks[letter] = 0
        for place in range(min(63, lengths[probe])):
            masks[probe_codes[starts[probe] + place] % _LETTERS] |= _ONE << np.uint64(place)
        for word in range(bits.shape[1]):
            left = bits[probe, word]
            while left:
                bit = left & (~left + _ONE)
                left ^= bit
                target = 64 * word + bits_set(bit - _ONE)
                needed = math.ceil(probe_needs[probe] + target_needs[target])
                m, n = lengths[probe] - needed, bounds[target + 1] - bounds[target] - needed
                # Unrelated English falls short of this r.
                r = min(needed, 63 - m, 8 + (m + n) // 2)
                if min(m, n) < 0:
                    bits[probe, word] ^= bit
                elif r > 0:
                    row = ~np.uint64(0)
                    for place in range(bounds[target], bounds[target] + n + r):
                        matched = row & masks[target_codes[np.uint64(place)] % _LETTERS]
                        row = (row + matched) | (row ^ matched)
                    if bits_set(~row << np.uint64(64 - m - r)) < r:
                        bits[probe, word] ^= bit


# A word holds 31 places of a target, which leaves the top bit for the carry.
_PLACES = 31
_FULL = (1 << _PLACES) - 1
_STEP = 8
# Below this share of candidates, most lanes would be idle.
SCATTERED = 0.12
_LANE_BITS = np.array([[1 << lane for lane in range(_LANES)]], np.uint32)


def thin_by_alignment(join: Join, probes: Coded, targets: Coded, candidates: Candidates) -> None:
    """Clear the bits of candidates that cannot be wanted, by starting to align 32 targets at a time.

    A wanted pair can leave only so many characters of each text unmatched. So the alignment looks no
    further ahead than that allows, and stops once every target has fallen too far behind. Unrelated
    English texts do so within their first third. It is the bit-parallel LCS of Allison and Dix.
    """
    rows, bits, tile = candidates
    texts = (
        probes.codes,
        probes.bounds[rows],
        probes.lengths[rows],
        join.rate * join.probe_span[rows],
        targets.codes,
        targets.bounds[tile.start : tile.stop + 1],
        join.rate * join.target_span[tile],
    )
    if candidates.counts().sum() < SCATTERED * len(rows) * (tile.stop - tile.start):
        _thin_by_openings(*texts, bits)
    groups = bits.view(np.uint32)
    _align(*texts, groups, np.bitwise_or.reduce(groups), _LANE_BITS)


@compiled
def _align(
    probe_codes: Shorts,
    starts: Ints,
    lengths: Ints,
    probe_needs: Floats,
    target_codes: Shorts,
    bounds: Ints,
    target_needs: Floats,
    bits: NDArray[np.uint32],
    used: NDArray[np.uint32],
    lane_bits: NDArray[np.uint32],
) -> None:
    for group, first in enumerate(range(0, len(target_needs), _LANES)):
        if not used[group]:
            continue
        last, longest, least_need = min(len(target_needs), first + _LANES), 0, np.inf
        for target in range(first, last):
            longest = max(longest, bounds[target + 1] - bounds[target])
            least_need = min(least_need, target_needs[target])
        words = longest // _PLACES + 1 | 1  # An odd stride spreads the letters over the cache.
        masks = np.zeros((_LETTERS * words, _LANES), np.uint32)
        for target in range(first, last):
            for place in range(bounds[target + 1] - bounds[target]):
                letter = target_codes[bounds[target] + place] % _LETTERS
                masks[letter * words + place // _PLACES, target - first] |= 1 << place % _PLACES
        # A zero bit of `rows` is a place of the target at which the common subsequence grows.
        rows = np.empty((words, _LANES), np.uint32)
        for probe in range(len(starts)):
            wanted = bits[probe, group]
            if not wanted:
                continue
            start, length = starts[probe], lengths[probe]
            needed = math.ceil(probe_needs[probe] + least_need)
            # Targets that are already ruled out start hopelessly behind.
            shared = behind = bits_set(_each(~wanted) & _load(lane_bits, 0)) << _each(31)
            # Only the words from `low` to `high` can hold a match of a wanted alignment.
            low = high = best = at = 0
            due = needed - min(length, longest)
            while at < length and best >= due:
                step = min(length - at, max(_STEP, min(2 * _STEP, best - due)))
                reach = longest - needed + best + step
                while high < words and high * _PLACES < reach:
                    _store(rows, high, _each(_FULL))
                    high += 1
                for place in range(start + at, start + at + step):
                    letter, carry = probe_codes[np.uint64(place)] % _LETTERS * words, _each(0)
                    for word in range(low, high):
                        row = _load(rows, word)
                        matched = row & _load(masks, letter + word)
                        total = row + matched + carry
                        carry = total >> _each(_PLACES)
                        _store(rows, word, total & _each(_FULL) | row ^ matched)
                at += step
                due, shared = needed - (length - at), behind
                for word in range(low, high):
                    seen = _each(_FULL >> min(_PLACES, max(0, (word + 1) * _PLACES - reach)))
                    shared = shared + bits_set(_load(rows, word) & seen ^ seen)
                    if word == low and due > 0 and _highest(shared) < due:
                        low, behind = low + 1, shared
                best = _highest(shared)
            bits[probe, group] = 0
            if best >= due:
                _store(rows, 0, shared)
                for lane in range(_LANES):
                    bits[probe, group] |= wanted & (np.int32(rows[0, lane]) >= due) << lane
