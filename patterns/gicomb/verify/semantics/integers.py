"""The opcodes on integers and pointers."""

import operator
from collections.abc import Callable
from functools import partial

import z3

from gicomb.target.flags import INT_PREDICATES
from gicomb.verify.semantics.step import Semantics, Step, Unsupported
from gicomb.verify.semantics.terms import (
    FALSE,
    Bits,
    Bool,
    any_of,
    at_least,
    both,
    count_ones,
    count_zeros,
    either,
    is_negative,
    join,
    limits,
    negate,
    number,
    pick,
    resize,
    reverse,
)

Binary = Callable[[Bits, Bits], Bits]

COMPARISONS: dict[str, Binary] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ugt": z3.UGT,
    "uge": z3.UGE,
    "ult": z3.ULT,
    "ule": z3.ULE,
    "sgt": operator.gt,
    "sge": operator.ge,
    "slt": operator.lt,
    "sle": operator.le,
}
_WRAP = ("NoUWrap", "NoSWrap")


def _less(signed: bool, a: Bits, b: Bits) -> Bool:
    return a < b if signed else z3.ULT(a, b)


def least(signed: bool, a: Bits, b: Bits) -> Bits:
    return pick(_less(signed, a, b), a, b)


def greatest(signed: bool, a: Bits, b: Bits) -> Bits:
    return pick(_less(signed, a, b), b, a)


def _exactly(op: Binary, signed: bool, a: Bits, b: Bits) -> Bits:
    """At a width where nothing wraps, and where the top bit of a sum or difference is its sign."""
    width = 2 * a.size() if op is operator.mul else a.size() + 2
    return op(resize(a, width, signed), resize(b, width, signed))


def _loses_bits(wide: Bits, width: int, signed: bool) -> Bool:
    return resize(resize(wide, width), wide.size(), signed) != wide


def _overflows(op: Binary, signed: bool, a: Bits, b: Bits) -> Bool:
    return _loses_bits(_exactly(op, signed, a, b), a.size(), signed)


def _wrapping(op: Binary, step: Step, a: Bits, b: Bits) -> Bits:
    step.promises("NoUWrap", lambda: _overflows(op, False, a, b))
    step.promises("NoSWrap", lambda: _overflows(op, True, a, b))
    return op(a, b)


def _with_carry(
    op: Binary, signed: bool, step: Step, a: Bits, b: Bits, carry: Bits | None = None
) -> tuple[Bits, Bits]:
    result, exact = op(a, b), _exactly(op, signed, a, b)
    if carry is not None:
        one = pick(step.machine.is_true(carry), number(1, 1), number(0, 1))
        result, exact = op(result, resize(one, step.width)), op(exact, resize(one, exact.size()))
    return result, step.machine.boolean(_loses_bits(exact, step.width, signed), step.types[1])


def _clamp(wide: Bits, width: int, signed: bool) -> Bits:
    """The integer of that width that is nearest to a wider, signed one."""
    low, high = limits(width, signed)
    inside = pick(wide > high, number(high, width), resize(wide, width))
    return pick(wide < low, number(low, width), inside)


def _saturating(op: Binary, signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    return _clamp(_exactly(op, signed, a, b), step.width, signed)


def _high_half(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    return z3.Extract(2 * step.width - 1, step.width, _exactly(operator.mul, signed, a, b))


def _average(signed: bool, up: int, step: Step, a: Bits, b: Bits) -> Bits:
    return z3.Extract(step.width, 1, _exactly(operator.add, signed, a, b) + up)


def _divide(signed: bool, step: Step, a: Bits, b: Bits) -> tuple[Bits, Bits]:
    a_poison, b_poison = step.poison
    step.undefined_behaviour += [b_poison, b == 0]
    if not signed:
        return z3.UDiv(a, b), z3.URem(a, b)
    may_be_least = either(a_poison, a == limits(step.width, True)[0])
    step.undefined_behaviour.append(both(may_be_least, b == -1))
    return a / b, z3.SRem(a, b)


def _quotient(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    quotient, remainder = _divide(signed, step, a, b)
    step.promises("IsExact", lambda: remainder != 0)
    return quotient


def _or(step: Step, a: Bits, b: Bits) -> Bits:
    step.promises("Disjoint", lambda: a & b != 0)
    return a | b


def _amount(step: Step, amount: Bits) -> Bits:
    step.poison.append(at_least(amount, step.width))
    # The other bits are 0 unless the lane is poison, and a solver is quicker without them.
    return resize(resize(amount, max(1, (step.width - 1).bit_length())), step.width)


def _shift_left(step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("NoUWrap", lambda: z3.LShR(a << by, by) != a)
    step.promises("NoSWrap", lambda: (a << by) >> by != a)
    return a << by


def _right(signed: bool, a: Bits, by: Bits) -> Bits:
    return a >> by if signed else z3.LShR(a, by)


def _shift_right(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("IsExact", lambda: _right(signed, a, by) << by != a)
    return _right(signed, a, by)


def _shift_saturating(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    low, high = (number(limit, step.width) for limit in limits(step.width, signed))
    nearest = pick(is_negative(a), low, high) if signed else high
    return pick(_right(signed, a << by, by) == a, a << by, nearest)


def _funnel(left: bool, step: Step, high: Bits, low: Bits, amount: Bits) -> Bits:
    width = step.width
    by = resize(z3.URem(resize(amount, max(amount.size(), width.bit_length())), width), width)
    if left:
        return high << by | z3.LShR(low, width - by)
    return high << width - by | z3.LShR(low, by)


def _field(signed: bool, step: Step, a: Bits, start: Bits, length: Bits) -> Bits:
    wide = max(start.size(), length.size()) + 1
    end = resize(start, wide) + resize(length, wide)
    step.poison += [length == 0, at_least(end, step.width + 1)]
    at_top = a << step.width - resize(end, step.width)
    return _right(signed, at_top, step.width - resize(length, step.width))


def _zeros(leading: bool, needs_a_one: bool, step: Step, a: Bits) -> Bits:
    if needs_a_one:
        step.poison.append(a == 0)
    return count_zeros(a, step.width, leading)


def by_predicate(predicate: Bits, names: tuple[str, ...], test: Callable[[str], Bool]) -> Bool:
    if z3.is_bv_value(predicate):
        return test(names[predicate.as_long()])
    return any_of(both(predicate == index, test(name)) for index, name in enumerate(names))


def _compare(step: Step, predicate: Bits, a: Bits, b: Bits) -> Bits:
    step.required.append(negate(at_least(predicate, len(INT_PREDICATES))))
    step.promises("SameSign", lambda: is_negative(a ^ b))
    holds = by_predicate(predicate, INT_PREDICATES, lambda name: COMPARISONS[name](a, b))
    return step.machine.boolean(holds, step.types[0])


def _order(signed: bool, step: Step, a: Bits, b: Bits) -> Bits:
    less, equal, greater = (number(value, step.width) for value in (-1, 0, 1))
    return pick(_less(signed, a, b), less, pick(a == b, equal, greater))


def _truncate(step: Step, a: Bits) -> Bits:
    step.promises("NoUWrap", lambda: _loses_bits(a, step.width, False))
    step.promises("NoSWrap", lambda: _loses_bits(a, step.width, True))
    return resize(a, step.width)


def _truncate_saturating(from_signed: bool, to_signed: bool, step: Step, a: Bits) -> Bits:
    return _clamp(resize(a, a.size() + 1, from_signed), step.width, to_signed)


def _zero_extend(step: Step, a: Bits) -> Bits:
    step.promises("NonNeg", lambda: is_negative(a))
    return resize(a, step.width)


def any_extend(step: Step, a: Bits) -> Bits:
    more = step.width - a.size()
    return join([a, step.machine.choose(more)]) if more > 0 else resize(a, step.width)


def _extend_in_place(signed: bool, step: Step, a: Bits, size: Bits) -> Bits:
    step.required.append(both(size >= 1, size < step.width))
    spare = step.width - resize(size, step.width)
    return _right(signed, a << spare, spare)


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
        return _loses_bits(resize(base, wide) + resize(offset, wide, True), step.width, False)

    def leaves_object() -> Bool:
        leaves = z3.Function("leaves its object", base.sort(), offset.sort(), z3.BoolSort())
        return either(wraps(), both(offset != 0, leaves(base, offset)))

    step.promises("NoUWrap", lambda: _overflows(operator.add, False, base, offset))
    step.promises("NoUSWrap", wraps)
    step.promises("InBounds", leaves_object)
    if step.flag("InBounds") is not FALSE:
        step.machine.inexact.append((step.flag("InBounds"), "the bounds of objects have no model"))
    return base + offset


def _pointer_mask(step: Step, pointer: Bits, mask: Bits) -> Bits:
    _same_width(step, mask)
    return pointer & mask


def _plain(op: Callable[..., Bits], kinds: str = "i:i") -> Semantics:
    return Semantics(lambda _, *operands: op(*operands), kinds)


def _family(signed: bool) -> dict[str, Semantics]:
    """The opcodes that have a signed and an unsigned form."""
    s, add, sub, mul = "S" if signed else "U", operator.add, operator.sub, operator.mul
    return {
        f"G_{s}DIV": Semantics(partial(_quotient, signed), "i:i", ("IsExact",)),
        f"G_{s}REM": Semantics(lambda step, a, b: _divide(signed, step, a, b)[1], "i:i"),
        f"G_{s}DIVREM": Semantics(partial(_divide, signed), "i:i"),
        f"G_{s}MIN": _plain(partial(least, signed)),
        f"G_{s}MAX": _plain(partial(greatest, signed)),
        f"G_ABD{s}": _plain(lambda a, b: pick(_less(signed, a, b), b - a, a - b)),
        f"G_{s}AVGFLOOR": Semantics(partial(_average, signed, 0), "i:i"),
        f"G_{s}AVGCEIL": Semantics(partial(_average, signed, 1), "i:i"),
        f"G_{s}ADDO": Semantics(partial(_with_carry, add, signed), "i:i"),
        f"G_{s}ADDE": Semantics(partial(_with_carry, add, signed), "i:i"),
        f"G_{s}SUBO": Semantics(partial(_with_carry, sub, signed), "i:i"),
        f"G_{s}SUBE": Semantics(partial(_with_carry, sub, signed), "i:i"),
        f"G_{s}MULO": Semantics(partial(_with_carry, mul, signed), "i:i"),
        f"G_{s}MULH": Semantics(partial(_high_half, signed), "i:i"),
        f"G_{s}ADDSAT": Semantics(partial(_saturating, add, signed), "i:i"),
        f"G_{s}SUBSAT": Semantics(partial(_saturating, sub, signed), "i:i"),
        f"G_{s}SHLSAT": Semantics(partial(_shift_saturating, signed), "i:i"),
        f"G_{s}BFX": Semantics(partial(_field, signed), "i:i"),
        f"G_{s}CMP": Semantics(partial(_order, signed), "i:i"),
    }


INTEGERS = {
    **_family(signed=False),
    **_family(signed=True),
    "G_CONSTANT": Semantics(lambda step, bits: resize(bits, step.width), "a:#"),
    "G_ADD": Semantics(partial(_wrapping, operator.add), "i:i", _WRAP),
    "G_SUB": Semantics(partial(_wrapping, operator.sub), "i:i", _WRAP),
    "G_MUL": Semantics(partial(_wrapping, operator.mul), "i:i", _WRAP),
    "G_AND": _plain(operator.and_),
    "G_OR": Semantics(_or, "i:i", ("Disjoint",)),
    "G_XOR": _plain(operator.xor),
    "G_ABS": _plain(lambda a: pick(is_negative(a), -a, a)),
    "G_SHL": Semantics(_shift_left, "i:i", _WRAP),
    "G_LSHR": Semantics(partial(_shift_right, False), "i:i", ("IsExact",)),
    "G_ASHR": Semantics(partial(_shift_right, True), "i:i", ("IsExact",)),
    "G_FSHL": Semantics(partial(_funnel, True), "i:i"),
    "G_FSHR": Semantics(partial(_funnel, False), "i:i"),
    "G_ROTL": Semantics(lambda step, a, by: _funnel(True, step, a, a, by), "i:i"),
    "G_ROTR": Semantics(lambda step, a, by: _funnel(False, step, a, a, by), "i:i"),
    "G_CTLZ": Semantics(partial(_zeros, True, False), "i:i"),
    "G_CTTZ": Semantics(partial(_zeros, False, False), "i:i"),
    "G_CTLZ_ZERO_UNDEF": Semantics(partial(_zeros, True, True), "i:i"),
    "G_CTTZ_ZERO_UNDEF": Semantics(partial(_zeros, False, True), "i:i"),
    "G_CTPOP": Semantics(lambda step, a: count_ones(a, step.width), "i:i"),
    "G_BSWAP": _plain(partial(reverse, unit=8)),
    "G_BITREVERSE": _plain(reverse),
    "G_ICMP": Semantics(_compare, "i:#a", ("SameSign",)),
    "G_TRUNC": Semantics(_truncate, "i:i", _WRAP),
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
