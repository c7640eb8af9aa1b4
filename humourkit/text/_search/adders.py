"""Counting in many lanes at once: bit k of each word is one binary digit of lane k's count."""

from typing import Any


def add_eight(ones: Any, twos: Any, fours: Any, bits: Any) -> tuple[Any, Any, Any, Any]:
    """Add eight words of bits to the three lowest digits. The fourth result is what carries past them.

    The operands are single words in compiled code. They may be arrays too, and then `bits` is used up.
    """

    def add(digit: Any, a: Any, b: Any) -> tuple[Any, Any]:
        a ^= b
        b ^= digit
        b |= a
        a ^= digit
        b ^= a
        return a, b

    ones, two_a = add(ones, bits[0], bits[1])
    ones, two_b = add(ones, bits[2], bits[3])
    twos, four_a = add(twos, two_a, two_b)
    ones, two_a = add(ones, bits[4], bits[5])
    ones, two_b = add(ones, bits[6], bits[7])
    twos, four_b = add(twos, two_a, two_b)
    fours, eight = add(fours, four_a, four_b)
    return ones, twos, fours, eight
