"""Compares shifted words at one unknown bit, which costs about the same at every width.

Bit `i` of `x << n` is bit `i - n` of `x`, so a barrel shifter becomes a short subtraction.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations

import z3

from gicomb.smt import terms
from gicomb.smt.terms import FALSE, Bits, Bool

SHIFTS = (z3.Z3_OP_BSHL, z3.Z3_OP_BLSHR, z3.Z3_OP_BASHR)
LOGIC: dict[int, Callable[[list[Bool]], Bool]] = {
    z3.Z3_OP_BAND: terms.all_of,
    z3.Z3_OP_BOR: terms.any_of,
    z3.Z3_OP_BXOR: lambda bits: reduce(z3.Xor, bits),
    z3.Z3_OP_BNOT: lambda bits: terms.negate(bits[0]),
}
_MOST_BITS = 256
"""The most bits that are traced through a formula. Each further bit becomes a free variable."""


def at_one_bit(formula: Bool) -> Bool | None:
    """Returns a formula that is satisfiable if this one is, or None if it would be no simpler.

    Each equation becomes one between a bit of each side, at a new index. Its truth stays the same
    if the index is that of a bit where the sides differ, or any if there is none. So a solution
    of the formula gives one of the result: take such indices, and give each bit that became a
    variable the value that it has in its word, or 0 if its index is out of range.
    """
    bits, changes, bounds = BitReader(), [], []
    for equation in _equations(formula):
        left, right = equation.children()
        index = z3.FreshConst(z3.BitVecSort(index_width(left)))
        shifts = bits.shifts
        narrowed = bits.at(left, index) == bits.at(right, index)
        if bits.shifts > shifts:
            changes.append((equation, narrowed))
            bounds.append(terms.negate(terms.at_least(index, left.size())))
    if not changes:
        return None
    return terms.all_of([z3.substitute(formula, *changes), *bounds, *bits.agreements()])


def _equations(formula: Bool) -> Iterator[Bool]:
    seen, pending = set(), [formula]
    while pending:
        term = pending.pop()
        if term.get_id() not in seen and (children := term.children()):
            seen.add(term.get_id())
            if isinstance(children[0], z3.BoolRef):
                pending += children
            elif z3.is_eq(term):
                yield term


def index_width(word: Bits) -> int:
    """Returns a width that holds the sum of a bit index and a shift amount of at most the width."""
    return int(word.size().bit_length()) + 1


def is_mask(shift: Bits) -> bool:
    """Whether a shift is of all ones to the left, as in the mask for an unknown width."""
    is_literal = z3.is_app_of(shift, z3.Z3_OP_BSHL) and z3.is_bv_value(shift.arg(0))
    return bool(is_literal and shift.arg(0).as_signed_long() == -1)


def distance(amount: Bits) -> Bits:
    """Gives how far a shift by this amount moves a bit, which is at most the width."""
    width, size = amount.size(), index_width(amount)
    return terms.pick(
        terms.at_least(amount, width), terms.number(width, size), terms.resize(amount, size)
    )


class BitReader:
    def __init__(self, budget: int = _MOST_BITS) -> None:
        self.shifts = 0
        self.budget = budget
        self.unknown: dict[int, dict[int, tuple[Bits, Bool]]] = {}
        """The index and value of each bit that was read of an opaque word, by their two IDs."""

    def agreements(self) -> Iterator[Bool]:
        for reads in self.unknown.values():
            for (index, value), (other_index, other) in combinations(reads.values(), 2):
                yield terms.either(index != other_index, value == other)

    def at(self, word: Bits, index: Bits) -> Bool:
        """Returns the bit of a word at an index, or any value if the index is out of range."""
        self.budget -= 1
        if self.budget < 0:
            return z3.FreshBool()
        kind, index = word.decl().kind(), terms.resize(index, index_width(word))
        if kind in LOGIC:
            return LOGIC[kind]([self.at(each, index) for each in word.children()])
        if kind in SHIFTS:
            # An equation with only masks may bound an amount, which one bit of it would not do.
            self.shifts += not is_mask(word)
            return self._shifted(kind, word.arg(0), word.arg(1), index)
        match kind:
            case z3.Z3_OP_BNUM if word.as_signed_long() in (0, -1):
                return terms.truth(word.as_long() != 0)
            case z3.Z3_OP_BNUM:
                return terms.bit(z3.LShR(word, terms.resize(index, word.size())), 0)
            case z3.Z3_OP_ITE:
                condition, then, otherwise = word.children()
                return terms.pick(condition, self.at(then, index), self.at(otherwise, index))
            case z3.Z3_OP_EXTRACT:
                whole, low = word.arg(0), word.params()[1]
                return self.at(whole, terms.resize(index, index_width(whole)) + low)
            case z3.Z3_OP_CONCAT:
                found, low = FALSE, 0
                for part in reversed(word.children()):
                    found = terms.pick(
                        terms.at_least(index, low), self.at(part, index - low), found
                    )
                    low += part.size()
                return found
        reads, index = self.unknown.setdefault(word.get_id(), {}), z3.simplify(index)
        return reads.setdefault(index.get_id(), (index, z3.FreshBool()))[1]

    def _shifted(self, kind: int, word: Bits, amount: Bits, index: Bits) -> Bool:
        width, size, by = word.size(), index.size(), distance(amount)
        if kind == z3.Z3_OP_BSHL:
            return terms.both(z3.UGE(index, by), self.at(word, index - by))
        is_outside = terms.at_least(index + by, width)
        if kind == z3.Z3_OP_BLSHR:
            return terms.both(terms.negate(is_outside), self.at(word, index + by))
        # Each index stays a plain sum, in which the amounts of opposite shifts cancel.
        sign = self.at(word, terms.number(width - 1, size))
        return terms.pick(is_outside, sign, self.at(word, index + by))
