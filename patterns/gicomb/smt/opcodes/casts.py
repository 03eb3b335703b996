"""Extensions and truncations, hints, and the opcodes on pointers."""

import operator
from functools import partial

import z3

from gicomb.smt.opcodes.integers import overflows
from gicomb.smt.opcodes.step import WRAP, Semantics, Step, Unsupported
from gicomb.smt.terms import (
    FALSE,
    Bits,
    Bool,
    both,
    clamp,
    either,
    is_negative,
    join,
    loses_bits,
    negate,
    resize,
    shift_right,
)


def _truncate(step: Step, a: Bits) -> Bits:
    step.promises("NoUWrap", lambda: loses_bits(a, step.width, False))
    step.promises("NoSWrap", lambda: loses_bits(a, step.width, True))
    return resize(a, step.width)


def _truncate_saturating(from_signed: bool, to_signed: bool, step: Step, a: Bits) -> Bits:
    return clamp(resize(a, a.size() + 1, from_signed), step.width, to_signed)


def _zero_extend(step: Step, a: Bits) -> Bits:
    step.promises("NonNeg", lambda: is_negative(a))
    return resize(a, step.width)


def any_extend(step: Step, a: Bits) -> Bits:
    more = step.width - a.size()
    return join([a, step.machine.choose(more)]) if more > 0 else resize(a, step.width)


def _extend_in_place(signed: bool, step: Step, a: Bits, size: Bits) -> Bits:
    step.required.append(both(size >= 1, size < step.width))
    spare = step.width - resize(size, step.width)
    return shift_right(signed, a << spare, spare)


def _hint(step: Step, a: Bits, holds: Bool) -> Bits:
    # Matchers look through hints, which is right only if a false one never runs.
    step.undefined_behaviour.append(both(negate(step.poison[0]), negate(holds)))
    return a


def _assert_extended(signed: bool, step: Step, a: Bits, size: Bits) -> Bits:
    return _hint(step, a, _extend_in_place(signed, step, a, size) == a)


def _assert_aligned(step: Step, a: Bits, alignment: Bits) -> Bits:
    step.required.append(alignment >= 1)
    return _hint(step, a, a & resize(alignment - 1, step.width) == 0)


def _same_width(step: Step, index: Bits) -> None:
    if index.size() != step.width:
        raise Unsupported(f"{step.opcode} has no model for an index of another width")


def _pointer_add(step: Step, base: Bits, offset: Bits) -> Bits:
    _same_width(step, offset)
    wide = step.width + 2

    def wraps() -> Bool:
        return loses_bits(resize(base, wide) + resize(offset, wide, True), step.width, False)

    def leaves_object() -> Bool:
        leaves = z3.Function("leaves its object", base.sort(), offset.sort(), z3.BoolSort())
        return either(wraps(), both(offset != 0, leaves(base, offset)))

    step.promises("NoUWrap", lambda: overflows(operator.add, False, base, offset))
    step.promises("NoUSWrap", wraps)
    step.promises("InBounds", leaves_object)
    if step.flag("InBounds") is not FALSE:
        step.machine.inexact.append((step.flag("InBounds"), "the bounds of objects have no model"))
    return base + offset


def _pointer_mask(step: Step, pointer: Bits, mask: Bits) -> Bits:
    _same_width(step, mask)
    return pointer & mask


CASTS = {
    "G_TRUNC": Semantics(_truncate, "i:i", WRAP),
    "G_TRUNC_SSAT_S": Semantics(partial(_truncate_saturating, True, True), "i:i"),
    "G_TRUNC_SSAT_U": Semantics(partial(_truncate_saturating, True, False), "i:i"),
    "G_TRUNC_USAT_U": Semantics(partial(_truncate_saturating, False, False), "i:i"),
    "G_ZEXT": Semantics(_zero_extend, "i:i", ("NonNeg",)),
    "G_SEXT": Semantics(lambda step, a: resize(a, step.width, True), "i:i"),
    "G_ANYEXT": Semantics(any_extend, "i:i", undefined=True),
    "G_SEXT_INREG": Semantics(partial(_extend_in_place, True), "i:i#"),
    "G_ASSERT_SEXT": Semantics(partial(_assert_extended, True), "a:a#"),
    "G_ASSERT_ZEXT": Semantics(partial(_assert_extended, False), "a:a#"),
    "G_ASSERT_ALIGN": Semantics(_assert_aligned, "a:a#"),
    "G_INTTOPTR": Semantics(lambda step, a: resize(a, step.width), "a:i"),
    "G_PTRTOINT": Semantics(lambda step, a: resize(a, step.width), "i:a"),
    "G_PTR_ADD": Semantics(_pointer_add, "a:ai", ("NoUWrap", "NoUSWrap", "InBounds")),
    "G_PTRMASK": Semantics(_pointer_mask, "a:ai"),
}
