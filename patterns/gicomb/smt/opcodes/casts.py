"""Extensions and truncations, hints, and the opcodes on pointers."""

import operator
from functools import partial

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Meaning, Step, plain
from gicomb.smt.opcodes.integers import overflows
from gicomb.smt.terms import FALSE, Bits, Bool
from gicomb.smt.widths import most


def _truncate(step: Step, a: Bits) -> Bits:
    step.promises("NoUWrap", lambda: terms.loses_bits(a, step.width, False))
    step.promises("NoSWrap", lambda: terms.loses_bits(a, step.width, True))
    return terms.resize(a, step.width)


def _truncate_saturating(from_signed: bool, to_signed: bool, step: Step, a: Bits) -> Bits:
    return terms.clamp(terms.resize(a, most(a.size()) + 1, from_signed), step.width, to_signed)


def _zero_extend(step: Step, a: Bits) -> Bits:
    step.promises("NonNeg", lambda: terms.is_negative(a))
    return terms.resize(a, step.width)


def any_extend(step: Step, a: Bits) -> Bits:
    return terms.pad(a, step.width, step.undefined)


def _extend_in_place(signed: bool, step: Step, a: Bits, size: Bits) -> Bits:
    spare = terms.number(step.width, step.width) - terms.resize(size, step.width)
    return terms.shift_right(signed, a << spare, spare)


def _hint(step: Step, a: Bits, holds: Bool) -> Bits:
    # Matchers look through hints, which is right only if a false one never runs.
    step.undefined_behaviour.append(terms.both(terms.negate(step.poison[0]), terms.negate(holds)))
    return a


def _assert_extended(signed: bool, step: Step, a: Bits, size: Bits) -> Bits:
    return _hint(step, a, _extend_in_place(signed, step, a, size) == a)


def _assert_aligned(step: Step, a: Bits, alignment: Bits) -> Bits:
    return _hint(step, a, a & terms.resize(alignment - 1, step.width) == 0)


def _pointer_add(step: Step, base: Bits, offset: Bits) -> Bits:
    wide = step.width + 2

    def wraps() -> Bool:
        return terms.loses_bits(
            terms.resize(base, wide) + terms.resize(offset, wide, True), step.width, False
        )

    def leaves_object() -> Bool:
        leaves = z3.Function("leaves its object", base.sort(), offset.sort(), z3.BoolSort())
        return terms.either(wraps(), terms.both(offset != 0, leaves(base, offset)))

    step.promises("NoUWrap", lambda: overflows(operator.add, False, base, offset))
    step.promises("NoUSWrap", wraps)
    step.promises("InBounds", leaves_object)
    if step.flag("InBounds") is not FALSE:
        step.machine.inexact.append((step.flag("InBounds"), "the bounds of objects have no model"))
    return base + offset


CASTS: dict[str, Meaning] = {
    "G_TRUNC": _truncate,
    "G_TRUNC_SSAT_S": partial(_truncate_saturating, True, True),
    "G_TRUNC_SSAT_U": partial(_truncate_saturating, True, False),
    "G_TRUNC_USAT_U": partial(_truncate_saturating, False, False),
    "G_ZEXT": _zero_extend,
    "G_SEXT": lambda step, a: terms.resize(a, step.width, True),
    "G_ANYEXT": any_extend,
    "G_SEXT_INREG": partial(_extend_in_place, True),
    "G_ASSERT_SEXT": partial(_assert_extended, True),
    "G_ASSERT_ZEXT": partial(_assert_extended, False),
    "G_ASSERT_ALIGN": _assert_aligned,
    "G_INTTOPTR": lambda step, a: terms.resize(a, step.width),
    "G_PTRTOINT": lambda step, a: terms.resize(a, step.width),
    "G_PTR_ADD": _pointer_add,
    "G_PTRMASK": plain(operator.and_),
}
