"""Small builders of Z3 terms. Those for truth values fold constants, which keeps queries short.

Those for words also take the words and widths of `widths.py`, or else raise `NeedsWidth`. A meaning
that is written with them, and with Python's operators, thus serves for one width and for all.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import z3

from gicomb.rules.integers import limits
from gicomb.smt import widths
from gicomb.smt.widths import NeedsWidth, Width, Word, most

Term: TypeAlias = Any
Bits: TypeAlias = Any
"""A term of a bit-vector sort, or a `Word`."""
Size: TypeAlias = Any
"""A number of bits: an `int`, or a `Width`."""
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
    if isinstance(then, Word):
        term = pick(condition, then.term, then.alike(otherwise).term)
        return Word(term, then.width, then.is_clear and otherwise.is_clear)
    made = z3.Z3_mk_ite(then.ctx.ref(), condition.ast, then.ast, otherwise.ast)
    return (z3.BoolRef if isinstance(then, z3.BoolRef) else z3.BitVecRef)(made, then.ctx)


def number(value: Size, width: Size) -> Bits:
    """Gives the low bits of an integer or of a width."""
    if isinstance(value, Width):
        return resize(value.count, width)
    return widths.literal(value, width) if isinstance(width, Width) else z3.BitVecVal(value, width)


def variable(name: str, width: Size) -> Bits:
    return _word(z3.BitVec(name, most(width)), width)


def _word(term: Term, width: Size, is_clear: bool = False) -> Bits:
    return Word(term, width, is_clear) if isinstance(width, Width) else term


def held(bits: Bits) -> Term:
    """Gives the Z3 term that holds a word in its low bits."""
    return bits.term if isinstance(bits, Word) else bits


def substitute(term: Term, *changes: tuple[Term, Term]) -> Term:
    """Replaces variables, which are given as Z3 terms, in a word or a truth value."""
    changed = z3.substitute(held(term), *changes)
    return Word(changed, term.width, term.is_clear) if isinstance(term, Word) else changed


def widest(sizes: Iterable[Size], default: Size) -> Size:
    return reduce(widths.wider, found) if (found := list(sizes)) else default


def resize(bits: Bits, width: Size, signed: bool = False) -> Bits:
    size = bits.size()
    if isinstance(size, Width) or isinstance(width, Width):
        if size is width:
            return bits
        if most(width) <= widths.least(size):
            return _word(resize(held(bits), most(width)), width)
        if isinstance(bits, Word):
            bits = bits.signed if signed else bits.unsigned
        is_clear = not signed and most(size) <= widths.least(width)
        return _word(resize(bits, most(width), signed), width, is_clear)
    if width <= size:
        return extract(bits, 0, width) if width < size else bits
    return z3.SignExt(width - size, bits) if signed else z3.ZeroExt(width - size, bits)


def pad(bits: Bits, width: Size, filling: Callable[[int], Bits]) -> Bits:
    """Resizes a word. Its new bits come from `filling`, which gives as many as it is asked for."""
    size = bits.size()
    if size is width or (more := most(width) - widths.least(size)) <= 0:
        return resize(bits, width)
    padded = join([resize(bits, widths.least(size)), filling(more)])
    if isinstance(bits, Word):
        kept = resize(size.mask, most(width))
        padded = padded & ~kept | resize(bits.term, most(width)) & kept
    return _word(padded, width)


def extract(bits: Bits, low: Size, width: Size) -> Bits:
    """Gives `width` bits from bit `low` up. They must lie within the word."""
    if isinstance(bits, Word) or isinstance(low, Width) or isinstance(width, Width):
        return resize(shift_right(False, bits, number(low, bits.size())), width)
    return z3.BitVecRef(z3.Z3_mk_extract(bits.ctx.ref(), low + width - 1, low, bits.ast), bits.ctx)


def join(parts: Sequence[Bits]) -> Bits:
    """Concatenates terms. The first part has the lowest bits."""

    def concatenated(high: Bits, low: Bits) -> Bits:
        for part in (high, low):
            if isinstance(part, Word):
                raise NeedsWidth(part.width)
        return z3.BitVecRef(z3.Z3_mk_concat(low.ctx.ref(), high.ast, low.ast), low.ctx)

    return reduce(concatenated, reversed(parts))


def bit(bits: Bits, index: int) -> Bool:
    return extract(bits if index else held(bits), index, 1) == 1


def is_negative(bits: Bits) -> Bool:
    return bits.is_negative if isinstance(bits, Word) else bit(bits, bits.size() - 1)


def _unsigned(op: Callable[[Term, Term], Term], is_clear: bool = False) -> Callable[..., Term]:
    """Extends an unsigned operator of Z3's to words of unknown width."""

    def apply(a: Bits, b: Bits | int) -> Term:
        if not isinstance(a, Word):
            return op(a, b)
        result = op(a.unsigned, a.alike(b).unsigned)
        return result if isinstance(result, z3.BoolRef) else Word(result, a.width, is_clear)

    return apply


below, at_most, above, not_below = map(_unsigned, (z3.ULT, z3.ULE, z3.UGT, z3.UGE))
unsigned_quotient = _unsigned(z3.UDiv)
unsigned_remainder = _unsigned(z3.URem, is_clear=True)
logical_shift = _unsigned(z3.LShR, is_clear=True)


def signed_remainder(a: Bits, b: Bits) -> Bits:
    if isinstance(a, Word):
        return Word(z3.SRem(a.signed, a.alike(b).signed), a.width)
    return z3.SRem(a, b)


def shift_right(signed: bool, a: Bits, by: Bits) -> Bits:
    return a >> by if signed else logical_shift(a, by)


def at_least(bits: Bits, bound: Size) -> Bool:
    """Compares as unsigned, and is right even for a bound that is too large for the width."""
    if isinstance(bits, Word):
        bits = bits.unsigned
    if isinstance(bound, Width):
        size = max(bits.size(), bound.most.bit_length())
        return z3.UGE(resize(bits, size), number(bound, size))
    return FALSE if bound >> bits.size() else z3.UGE(bits, bound)


def extremes(width: Size, signed: bool) -> tuple[Bits, Bits]:
    """The least and the greatest word of a width."""
    if not isinstance(width, Width):
        low, high = limits(width, signed)
        return number(low, width), number(high, width)
    lowest = Word(width.sign, width, is_clear=True) if signed else number(0, width)
    return lowest, ~lowest


def reverse(bits: Bits, unit: int = 1) -> Bits:
    starts = range(operator.index(bits.size()) - unit, -1, -unit)
    return join([extract(bits, start, unit) for start in starts])


def count_ones(bits: Bits, width: Size) -> Bits:
    """Counts in one flat sum, which Z3 sorts, so that the order of the bits does not matter."""
    total = most(bits.size())
    whole, size = resize(bits, total), total.bit_length()
    ones = (resize(extract(whole, index, 1), size) for index in range(total))
    return resize(reduce(operator.add, ones), width)


def count_zeros(bits: Bits, width: Size, leading: bool) -> Bits:
    total = most(bits.size())
    whole, size_of_count = resize(bits, total), total.bit_length()

    def position(low: int, size: int) -> Bits:
        """Counts the zeros of the whole, given that this part has the first one bit."""
        if size == 1:
            return number(total - 1 - low if leading else low, size_of_count)
        half = size // 2
        parts = (low, half), (low + half, size - half)
        (start, length), second = reversed(parts) if leading else parts
        return pick(extract(whole, start, length) == 0, position(*second), position(start, length))

    count = position(0, total)
    if leading and isinstance(bits, Word):  # The zeros above the word were counted too.
        count -= total - number(bits.size(), size_of_count)
    return resize(pick(bits == 0, number(bits.size(), size_of_count), count), width)


def loses_bits(wide: Bits, width: Size, signed: bool) -> Bool:
    return resize(resize(wide, width), wide.size(), signed) != wide


def clamp(wide: Bits, width: Size, signed: bool) -> Bits:
    """Gives the integer of that width that is nearest to a wider, signed integer."""
    low, high = extremes(width, signed)
    inside = pick(wide > resize(high, wide.size(), signed), high, resize(wide, width))
    return pick(wide < resize(low, wide.size(), signed), low, inside)
