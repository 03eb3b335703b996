"""Small builders of Z3 terms. Those for truth values fold constants, which keeps queries short."""

import operator
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import z3

Term: TypeAlias = Any
Bits: TypeAlias = Any
"""A term of a bit-vector sort."""
Bool: TypeAlias = Any

TRUE, FALSE = z3.BoolVal(True), z3.BoolVal(False)


def truth(value: Bool | bool) -> Bool:
    return TRUE if value is True else FALSE if value is False else value


def any_of(terms: Iterable[Bool]) -> Bool:
    return _joined(terms, FALSE, TRUE, z3.Z3_mk_or)


def all_of(terms: Iterable[Bool]) -> Bool:
    return _joined(terms, TRUE, FALSE, z3.Z3_mk_and)


def _joined(terms: Iterable[Bool], neutral: Bool, decisive: Bool, make: Any) -> Bool:
    rest = [term for term in terms if term is not neutral]
    if any(term is decisive for term in rest):
        return decisive
    if len(rest) < 2:
        return rest[0] if rest else neutral
    # z3.And and z3.Or spend ten times as long on checking their arguments.
    array = (z3.Ast * len(rest))(*(term.ast for term in rest))
    return z3.BoolRef(make(neutral.ctx.ref(), len(rest), array), neutral.ctx)


def either(*terms: Bool) -> Bool:
    return any_of(terms)


def both(*terms: Bool) -> Bool:
    return all_of(terms)


def negate(term: Bool) -> Bool:
    return FALSE if term is TRUE else TRUE if term is FALSE else z3.Not(term)


def pick(condition: Bool, then: Term, otherwise: Term) -> Term:
    if condition is TRUE or then is otherwise:
        return then
    if condition is FALSE:
        return otherwise
    made = z3.Z3_mk_ite(then.ctx.ref(), condition.ast, then.ast, otherwise.ast)
    return (z3.BoolRef if isinstance(then, z3.BoolRef) else z3.BitVecRef)(made, then.ctx)


def number(value: int, width: int) -> Bits:
    return z3.BitVecVal(value, width)


def resize(bits: Bits, width: int, signed: bool = False) -> Bits:
    more = width - bits.size()
    if more <= 0:
        return z3.Extract(width - 1, 0, bits) if more else bits
    return z3.SignExt(more, bits) if signed else z3.ZeroExt(more, bits)


def join(parts: Sequence[Bits]) -> Bits:
    """Concatenates terms. The first part has the lowest bits."""
    return z3.Concat(*reversed(parts)) if len(parts) > 1 else parts[0]


def bit(bits: Bits, index: int) -> Bool:
    return z3.Extract(index, index, bits) == 1


def is_negative(bits: Bits) -> Bool:
    return bit(bits, bits.size() - 1)


def at_least(bits: Bits, bound: int) -> Bool:
    """Compares as unsigned, and is right even for a bound that is too large for the width."""
    return FALSE if bound >> bits.size() else z3.UGE(bits, bound)


def limits(width: int, signed: bool) -> tuple[int, int]:
    """The least and the greatest integer of a width."""
    return (-(1 << width - 1), (1 << width - 1) - 1) if signed else (0, (1 << width) - 1)


def reverse(bits: Bits, unit: int = 1) -> Bits:
    starts = range(bits.size() - unit, -1, -unit)
    return join([z3.Extract(start + unit - 1, start, bits) for start in starts])


def count_ones(bits: Bits, width: int) -> Bits:
    """Counts in one flat sum, which Z3 sorts, so that the order of the bits does not matter."""
    size = bits.size().bit_length()
    ones = (resize(z3.Extract(index, index, bits), size) for index in range(bits.size()))
    return resize(reduce(operator.add, ones), width)


def count_zeros(bits: Bits, width: int, leading: bool) -> Bits:
    def count(low: int, size: int) -> Bits:
        """Counts the zeros of the whole, given that this part has the first one bit."""
        if size == 1:
            total = bits.size()
            return number(total - 1 - low if leading else low, width)
        half = size // 2
        parts = (low, half), (low + half, size - half)
        (start, length), second = reversed(parts) if leading else parts
        is_zero = z3.Extract(start + length - 1, start, bits) == 0
        return pick(is_zero, count(*second), count(start, length))

    return pick(bits == 0, number(bits.size(), width), count(0, bits.size()))


def loses_bits(wide: Bits, width: int, signed: bool) -> Bool:
    return resize(resize(wide, width), wide.size(), signed) != wide


def clamp(wide: Bits, width: int, signed: bool) -> Bits:
    """Gives the integer of that width that is nearest to a wider, signed integer."""
    low, high = limits(width, signed)
    inside = pick(wide > high, number(high, width), resize(wide, width))
    return pick(wide < low, number(low, width), inside)


def shift_right(signed: bool, a: Bits, by: Bits) -> Bits:
    return a >> by if signed else z3.LShR(a, by)
