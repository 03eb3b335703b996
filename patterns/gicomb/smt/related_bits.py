"""Compares shifted words at a few unknown bits, for formulas in which one equation implies another.

An equation that fails needs only the bit at which it does, as in `one_bit.py`. One that holds is of
use at each bit that comes from the same place as that one, so it is stated at those too. A flag
such as `nuw` is an equation of this kind.
"""

from collections.abc import Iterator
from typing import NamedTuple

import z3

from gicomb.smt import terms
from gicomb.smt.one_bit import LOGIC, SHIFTS, BitReader, distance, index_width, is_mask
from gicomb.smt.terms import Bits, Bool, both, either, negate, number, resize

_MOST_EQUATIONS, _MOST_STEPS, _MOST_BITS, _MOST_READS = 12, 64, 2048, 64


class _Equation(NamedTuple):
    term: Bool
    truths: set[bool]
    """The truth values that can help to satisfy the formula."""
    sources: list[tuple[Bits, Bits]]
    """Each word that a bit may come from, with how much greater its index is there."""


def at_related_bits(formula: Bool) -> Bool | None:
    """Returns a formula that is satisfiable if this one is, or None if it would be of no use.

    Each equation with shifts becomes a new truth value, and only facts about it are added: if it is
    false the sides differ at some new index, and if it is true they agree at any index in range.
    Which facts are chosen affects only whether the result is strong enough for a proof.
    """
    equations = _equations(formula)
    if not 1 < len(equations) <= _MOST_EQUATIONS or all(e.truths == {False} for e in equations):
        return None
    bits, facts = BitReader(_MOST_BITS), []

    def agrees(equation: Bool, index: Bits) -> Bool:
        return bits.at(equation.arg(0), index) == bits.at(equation.arg(1), index)

    def is_inside(equation: Bool, index: Bits) -> Bool:
        return negate(terms.at_least(index, equation.arg(0).size()))

    for term in (each.term for each in equations if False in each.truths):
        index = z3.FreshConst(z3.BitVecSort(index_width(term.arg(0))))
        facts.append(either(term, both(is_inside(term, index), negate(agrees(term, index)))))
    wanted = {key: [index for index, _ in reads.values()] for key, reads in bits.unknown.items()}
    for equation in (each for each in equations if True in each.truths):
        term = equation.term
        for index in _indices(equation, wanted):
            facts.append(either(negate(term), negate(is_inside(term, index)), agrees(term, index)))
    if sum(map(len, bits.unknown.values())) > _MOST_READS:
        return None
    # A test of a word's sign stays in the formula, and must agree with a read of that bit.
    for word in {w.get_id(): w for each in equations for w, _ in each.sources}.values():
        if z3.is_app_of(word, z3.Z3_OP_UNINTERPRETED):
            top = number(word.size() - 1, index_width(word))
            facts.append(bits.at(word, top) == terms.is_negative(word))
    whole = terms.all_of([formula, *facts, *bits.agreements()])
    return z3.substitute(whole, *((each.term, z3.FreshBool()) for each in equations))


def _indices(equation: _Equation, wanted: dict[int, list[Bits]]) -> list[Bits]:
    """Lists an equation's top bit, and where it reads a wanted bit or the top bit of a source."""
    size = index_width(side := equation.term.arg(0))
    found = [number(side.size() - 1, size)]
    for word, offset in equation.sources:
        places = [number(word.size() - 1, size), *wanted.get(word.get_id(), ())]
        found += [z3.simplify(resize(place, size) - offset) for place in places]
    return list({index.get_id(): index for index in found}.values())


def _equations(formula: Bool) -> list[_Equation]:
    """Finds the equations that have shifts, among them those that choose between two words."""
    found: dict[int, _Equation] = {}
    seen, pending = set(), [(formula, True)]
    while pending:
        term, truth = pending.pop()
        if (term.get_id(), truth) in seen:
            continue
        seen.add((term.get_id(), truth))
        children = term.children()
        if z3.is_eq(term) and z3.is_bv(children[0]):
            found.setdefault(term.get_id(), _Equation(term, set(), [])).truths.add(truth)
        if z3.is_and(term) or z3.is_or(term) or z3.is_not(term):
            pending += [(child, truth != z3.is_not(term)) for child in children]
        else:
            pending += [(child, each) for child in children for each in (False, True)]
    return [each for each in found.values() if _add_sources(each)]


def _add_sources(equation: _Equation) -> bool:
    """Follows a bit back from each side. Returns whether it passes a shift that is no mask."""
    start = number(0, index_width(equation.term.arg(0)))
    pending, has_shift = [(side, start) for side in equation.term.children()], False
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        word, offset = pending.pop()
        has_shift |= word.decl().kind() in SHIFTS and not is_mask(word)
        steps = [(part, offset + resize(more, start.size(), True)) for part, more in _parts(word)]
        pending += steps
        if not steps:
            equation.sources.append((word, offset))
    return has_shift


def _parts(word: Bits) -> Iterator[tuple[Bits, Bits]]:
    """Yields each operand that gives a word's bits, with the signed distance that they move."""
    kind, size = word.decl().kind(), index_width(word)
    if kind in SHIFTS:
        by = distance(word.arg(1))
        yield word.arg(0), -by if kind == z3.Z3_OP_BSHL else by
    elif kind in LOGIC or kind == z3.Z3_OP_ITE:
        yield from ((part, number(0, size)) for part in word.children() if z3.is_bv(part))
    elif kind == z3.Z3_OP_EXTRACT:
        yield word.arg(0), number(word.params()[1], index_width(word.arg(0)))
    elif kind == z3.Z3_OP_CONCAT:
        low = 0
        for part in reversed(word.children()):
            yield part, number(-low, size)
            low += part.size()
