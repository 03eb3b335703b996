"""Arithmetic, logic and comparisons on integers."""

import operator
from collections.abc import Callable
from functools import partial, reduce

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Meaning, Step, plain
from gicomb.smt.terms import Bits, Bool
from gicomb.smt.widths import most
from gicomb.target.flags import INT_PREDICATES

Binary = Callable[[Bits, Bits], Bits]

COMPARISONS: dict[str, Binary] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ugt": terms.above,
    "uge": terms.not_below,
    "ult": terms.below,
    "ule": terms.at_most,
    "sgt": operator.gt,
    "sge": operator.ge,
    "slt": operator.lt,
    "sle": operator.le,
}


def _less(signed: bool, a: Bits, b: Bits) -> Bool:
    return a < b if signed else terms.below(a, b)


def least(signed: bool, a: Bits, b: Bits) -> Bits:
    return terms.pick(_less(signed, a, b), a, b)


def greatest(signed: bool, a: Bits, b: Bits) -> Bits:
    return terms.pick(_less(signed, a, b), b, a)


def _exactly(op: Binary, signed: bool, a: Bits, b: Bits) -> Bits:
    """Computes at a width where nothing wraps, and the top bit of a sum is its sign."""
    width = 2 * most(a.size()) if op is operator.mul else most(a.size()) + 2
    return op(terms.resize(a, width, signed), terms.resize(b, width, signed))


def overflows(op: Binary, signed: bool, a: Bits, b: Bits) -> Bool:
    return terms.loses_bits(_exactly(op, signed, a, b), a.size(), signed)


def _wrapping(op: Binary, step: Step, a: Bits, b: Bits) -> Bits:
    step.promises("NoUWrap", lambda: overflows(op, False, a, b))
    step.promises("NoSWrap", lambda: overflows(op, True, a, b))
    return op(a, b)


def _with_carry(
    op: Binary, signed: bool, step: Step, a: Bits, b: Bits, carry: Bits | None = None
) -> tuple[Bits, Bits]:
    result, exact = op(a, b), _exactly(op, signed, a, b)
    if carry is not None:
        one = terms.pick(step.machine.is_true(carry), terms.number(1, 1), terms.number(0, 1))
        result, exact = (
            op(result, terms.resize(one, step.width)),
            op(exact, terms.resize(one, exact.size())),
        )
    return result, step.boolean(terms.loses_bits(exact, step.width, signed), step.types[1])


def _saturating(op: Binary, signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    return terms.clamp(_exactly(op, signed, a, b), step.width, signed)


def _high_half(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    return terms.extract(_exactly(operator.mul, signed, a, b), step.width, step.width)


def _average(signed: bool, up: int, step: Step, a: Bits, b: Bits) -> Bits:
    return terms.extract(_exactly(operator.add, signed, a, b) + up, 1, step.width)


def _fixed_point_product(
    signed: bool, saturates: bool, step: Step, a: Bits, b: Bits, scale: Bits
) -> Bits:
    """Rounds either way. Without saturation, the product must fit when it is rounded down."""
    step.required.append(terms.at_most(scale, terms.number(step.width, 64) - int(signed)))
    a, b = sorted((a, b), key=lambda each: terms.held(each).hash())  # Both orders give one term.
    exact = _exactly(operator.mul, signed, a, b)
    exact = terms.resize(exact, exact.size() + 1, signed)
    by = terms.resize(scale, exact.size())
    floor, is_inexact = exact >> by, exact & ~(terms.number(-1, exact.size()) << by) != 0
    if not saturates:
        is_defined = terms.negate(terms.any_of(step.poison))
        step.undefined_behaviour.append(
            terms.both(is_defined, terms.loses_bits(floor, step.width, signed))
        )
    rounds_up = terms.both(is_inexact, step.machine.toss())
    return terms.clamp(terms.pick(rounds_up, floor + 1, floor), step.width, signed)


def _scaled(step: Step, factor: Bits) -> Bits:
    """Every machine sees the same vscale, which is not 0."""
    step.required.append(factor != 0)
    vscale = terms.variable("vscale", 64)
    return terms.resize(terms.pick(vscale == 0, terms.number(1, 64), vscale), step.width) * factor


def _divide(signed: bool, step: Step, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    a_poison, b_poison = step.poison
    step.undefined_behaviour += [b_poison, b == 0]
    if not signed:
        return terms.unsigned_quotient(a, b), terms.unsigned_remainder(a, b)
    may_be_least = terms.either(a_poison, a == terms.extremes(step.width, True)[0])
    step.undefined_behaviour.append(terms.both(may_be_least, b == -1))
    return a / b, terms.signed_remainder(a, b)


def _quotient(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    quotient, remainder = _divide(signed, step, a, b)
    step.promises("IsExact", lambda: remainder != 0)
    return quotient


def _or(step: Step, a: Bits, b: Bits) -> Bits:
    step.promises("Disjoint", lambda: a & b != 0)
    return a | b


def _carryless_product(step: Step, a: Bits, b: Bits) -> Bits:
    """Takes the xor of one operand shifted by the place of each set bit of the other.

    The operands are put in a fixed order, as Z3 cannot find out that the product commutes. No bit
    depends on a higher one, so a word of unknown width needs no mask.
    """
    a, b = sorted(map(terms.held, (a, b)), key=lambda term: (z3.is_bv_value(term), term.hash()))
    zero = terms.number(0, a.size())
    rows = (terms.pick(terms.bit(b, place), a << place, zero) for place in range(a.size()))
    return terms.resize(reduce(operator.xor, rows), step.width)


def by_predicate(predicate: Bits, names: tuple[str, ...], test: Callable[[str], Bool]) -> Bool:
    if z3.is_bv_value(predicate):
        return test(names[predicate.as_long()])
    return terms.any_of(
        terms.both(predicate == index, test(name)) for index, name in enumerate(names)
    )


def _compare(step: Step, predicate: Bits, a: Bits, b: Bits) -> Bits:
    step.required.append(terms.negate(terms.at_least(predicate, len(INT_PREDICATES))))
    step.promises("SameSign", lambda: terms.is_negative(a ^ b))
    holds = by_predicate(predicate, INT_PREDICATES, lambda name: COMPARISONS[name](a, b))
    return step.boolean(holds, step.types[0])


def _order(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    less, equal, greater = (terms.number(value, step.width) for value in (-1, 0, 1))
    return terms.pick(_less(signed, a, b), less, terms.pick(a == b, equal, greater))


def _family(signed: bool) -> dict[str, Meaning]:
    """Gives the signed or the unsigned form of each opcode that has both."""
    s, add, sub, mul = "S" if signed else "U", operator.add, operator.sub, operator.mul
    return {
        f"G_{s}DIV": partial(_quotient, signed),
        f"G_{s}REM": lambda step, a, b: _divide(signed, step, a, b)[1],
        f"G_{s}DIVREM": partial(_divide, signed),
        f"G_{s}MIN": plain(partial(least, signed)),
        f"G_{s}MAX": plain(partial(greatest, signed)),
        f"G_ABD{s}": plain(lambda a, b: terms.pick(_less(signed, a, b), b - a, a - b)),
        f"G_{s}AVGFLOOR": partial(_average, signed, 0),
        f"G_{s}AVGCEIL": partial(_average, signed, 1),
        f"G_{s}ADDO": partial(_with_carry, add, signed),
        f"G_{s}ADDE": partial(_with_carry, add, signed),
        f"G_{s}SUBO": partial(_with_carry, sub, signed),
        f"G_{s}SUBE": partial(_with_carry, sub, signed),
        f"G_{s}MULO": partial(_with_carry, mul, signed),
        f"G_{s}MULH": partial(_high_half, signed),
        f"G_{s}MULFIX": partial(_fixed_point_product, signed, False),
        f"G_{s}MULFIXSAT": partial(_fixed_point_product, signed, True),
        f"G_{s}ADDSAT": partial(_saturating, add, signed),
        f"G_{s}SUBSAT": partial(_saturating, sub, signed),
        f"G_{s}CMP": partial(_order, signed),
    }


INTEGERS: dict[str, Meaning] = {
    **_family(signed=False),
    **_family(signed=True),
    "G_CONSTANT": lambda step, bits: terms.resize(bits, step.width),
    "G_VSCALE": _scaled,
    "G_ADD": partial(_wrapping, operator.add),
    "G_SUB": partial(_wrapping, operator.sub),
    "G_MUL": partial(_wrapping, operator.mul),
    "G_CLMUL": _carryless_product,
    "G_AND": plain(operator.and_),
    "G_OR": _or,
    "G_XOR": plain(operator.xor),
    "G_ABS": plain(lambda a: terms.pick(terms.is_negative(a), -a, a)),
    "G_ICMP": _compare,
}
