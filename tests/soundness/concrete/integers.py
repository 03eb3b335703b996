"""The kernels of the integer opcodes. LLVM's own instruction or intrinsic gives each value."""

from functools import partial

from tests.soundness.concrete.kernel import OLD, Term


def _overflows(operation, sign, a, b):
    wide = [each.to(2 * a.bits + 1, sign == "s") for each in (a, b)]
    return _loses(wide[0].binary(operation, wide[1]), a.bits, sign)


def _loses(value, bits, sign):
    return value.to(bits).to(value.bits, sign == "s").ne(value)


def _wrapping(operation, k, a, b):
    k.poison_under("nuw", lambda: _overflows(operation, "u", a, b))
    k.poison_under("nsw", lambda: _overflows(operation, "s", a, b))
    return a.binary(operation, b)


def _or(k, a, b):
    k.poison_under("disjoint", lambda: (a & b).ne(0))
    return a | b


def _divide(sign, k, a, b):
    traps = k.poison[1] | b.eq(0)
    if sign == "s":
        traps |= b.eq(-1) & (k.poison[0] | a.eq(1 << a.bits - 1))
    k.trap(traps)
    a, b = a.where(traps, 0), b.where(traps, 1)
    return a.binary(f"{sign}div", b), a.binary(f"{sign}rem", b)


def _quotient(sign, k, a, b):
    quotient, remainder = _divide(sign, k, a, b)
    k.poison_under("exact", lambda: remainder.ne(0))
    return quotient


def _with_overflow(operation, sign, k, a, b, carry=None):
    wide = [each.to(2 * a.bits + 2, sign == "s") for each in (a, b)]
    exact = wide[0].binary(operation, wide[1])
    if carry:
        exact = exact.binary(operation, carry.to(1).to(exact.bits))
    return exact.to(a.bits), k.boolean(_loses(exact, a.bits, sign), k.widths[1])


def _high_product(sign, k, a, b):
    product = a.to(2 * a.bits, sign == "s") * b.to(2 * a.bits, sign == "s")
    return product.binary("lshr", a.bits).to(a.bits)


def _fixed_point_product(sign, saturates, k, a, b, scale):
    """The product is rounded up by adding all ones below the point."""
    bits = 2 * a.bits + 2
    product, by = a.to(bits, sign == "s") * b.to(bits, sign == "s"), scale.to(bits)
    if not saturates:
        k.trap(_loses(product.binary("ashr", by), a.bits, sign) & ~k.poison[0] & ~k.poison[1])
    fraction = k.constant(bits, 1).binary("shl", by) - 1
    rounded = product.where(k.choose(1, (product & fraction).ne(0)), product + fraction)
    return _saturate("s", sign, k, rounded.binary("ashr", by))


def _average(sign, rounding, k, a, b):
    total = a.to(a.bits + 2, sign == "s") + b.to(a.bits + 2, sign == "s") + rounding
    return total.binary("lshr", 1).to(a.bits)


def _three_way(sign, k, a, b):
    return a.test(f"{sign}gt", b).to(k.bits) - a.test(f"{sign}lt", b).to(k.bits)


def _unbounded(amount):
    """Widens an amount so that it can be compared with any width, or added to another amount."""
    return amount.to(max(amount.bits + 1, 64))


def _amount(k, amount):
    too_far = _unbounded(amount).test("uge", k.bits)
    k.poison.append(too_far)
    return amount.where(too_far, 0).to(k.bits)


def _shift_left(k, a, amount):
    by = _amount(k, amount)
    result = a.binary("shl", by)
    k.poison_under("nuw", lambda: result.binary("lshr", by).ne(a))
    k.poison_under("nsw", lambda: result.binary("ashr", by).ne(a))
    return result


def _shift_right(operation, k, a, amount):
    by = _amount(k, amount)
    result = a.binary(operation, by)
    k.poison_under("exact", lambda: result.binary("shl", by).ne(a))
    return result


def _funnel(intrinsic, k, high, low, amount):
    return high.call(intrinsic, low, _unbounded(amount).binary("urem", k.bits).to(k.bits))


def _field(sign, k, a, start, length):
    end = _unbounded(start) + _unbounded(length)
    is_bad = length.eq(0) | end.test("ugt", k.bits)
    k.poison.append(is_bad)
    above, spare = (
        (each.like(k.bits) - each).where(is_bad, 0).to(k.bits) for each in (end, _unbounded(length))
    )
    return a.binary("shl", above).binary("ashr" if sign == "s" else "lshr", spare)


def _count_zeros(intrinsic, zero_is_poison, k, a):
    if zero_is_poison:
        k.poison.append(a.eq(0))
    return a.call(intrinsic, Term(k, 1, "false")).to(k.bits)


def _count_signs(k, a):
    """Counts the shifts to the left, by 1 up to the width, that an arithmetic shift undoes."""
    undone = (a.binary("shl", by).binary("ashr", by).eq(a).to(k.bits) for by in range(1, a.bits))
    return sum(undone, k.constant(k.bits, 0))


def _carryless_product(k, a, b):
    product = k.constant(k.bits, 0)
    for place in range(k.bits):
        product ^= a * (b & 1 << place)
    return product


def _compare(k, predicate, a, b):
    k.poison_under("samesign", lambda: (a ^ b).is_negative())
    return k.boolean(a.test(predicate, b), k.bits)


def _truncate(k, a):
    k.poison_under("nuw", lambda: _loses(a, k.bits, "u"))
    k.poison_under("nsw", lambda: _loses(a, k.bits, "s"))
    return a.to(k.bits)


def _saturate(source, result, k, a):
    low, high = (-1 << k.bits - 1, (1 << k.bits - 1) - 1) if result == "s" else (0, ~(-1 << k.bits))
    return a.call(f"{source}max", low).call(f"{source}min", high).to(k.bits)


def _zero_extend(k, a):
    k.poison_under("nneg", a.is_negative)
    return a.to(k.bits)


def any_extend(k, a):
    if k.bits <= a.bits:
        return a.to(k.bits)
    return a.to(k.bits) | k.choose(k.bits - a.bits).to(k.bits).binary("shl", a.bits)


def _extend_in_place(operation, k, a, size):
    spare = (size.like(k.bits) - size).to(k.bits)
    return a.binary("shl", spare).binary(operation, spare)


def _hint(k, a, holds):
    """A false hint traps. Any rewrite may turn poison into a value of which the hint is false, so
    in the old function a hint on poison traps too."""
    k.trap(k.poison[0] | ~holds if OLD in k.flags else ~k.poison[0] & ~holds)
    return a


def _assert_extended(operation, k, a, size):
    return _hint(k, a, _extend_in_place(operation, k, a, size).eq(a))


def _pointer_add(k, base, offset):
    """All of memory is taken to be one object, so `inbounds` says no more than `nusw`."""
    k.poison_under("nuw", lambda: _overflows("add", "u", base, offset))
    for flag in "nusw", "inbounds":
        exact = base.to(k.bits + 2) + offset.to(k.bits + 2, signed=True)
        k.poison_under(flag, partial(_loses, exact, k.bits, "u"))
    return base + offset


def _freeze(k, a):
    is_poison = k.poison.pop()
    return a.where(is_poison, k.choose(k.bits, is_poison))


def select(k, condition, a, b):
    """As on AArch64, a scalar condition is its lowest bit, and a lane of a vector is a bit mask."""
    mask = (condition if k.in_vector else condition.to(1)).to(k.bits, signed=True)
    k.poison[1:] = [k.poison[1] & mask.ne(0), k.poison[2] & mask.ne(-1)]
    return a & mask | b & ~mask


def _intrinsic(name, k, first, *others):
    return first.call(name, *others)


def _signed_or_not(sign):
    s = sign.upper()
    return {
        f"{s}DIV": partial(_quotient, sign),
        f"{s}REM": lambda k, a, b: _divide(sign, k, a, b)[1],
        f"{s}DIVREM": partial(_divide, sign),
        f"{s}MIN": partial(_intrinsic, f"{sign}min"),
        f"{s}MAX": partial(_intrinsic, f"{sign}max"),
        f"{s}ADDSAT": partial(_intrinsic, f"{sign}add.sat"),
        f"{s}SUBSAT": partial(_intrinsic, f"{sign}sub.sat"),
        f"{s}SHLSAT": lambda k, a, by: a.call(f"{sign}shl.sat", _amount(k, by)),
        f"ABD{s}": lambda k, a, b: a.call(f"{sign}max", b) - a.call(f"{sign}min", b),
        f"{s}AVGFLOOR": partial(_average, sign, 0),
        f"{s}AVGCEIL": partial(_average, sign, 1),
        f"{s}MULH": partial(_high_product, sign),
        f"{s}MULFIX": partial(_fixed_point_product, sign, False),
        f"{s}MULFIXSAT": partial(_fixed_point_product, sign, True),
        f"{s}CMP": partial(_three_way, sign),
        f"{s}BFX": partial(_field, sign),
        **{
            f"{s}{name}": partial(_with_overflow, name[:3].lower(), sign)
            for name in ("ADDO", "ADDE", "SUBO", "SUBE", "MULO")
        },
    }


INTEGERS = {
    **_signed_or_not("u"),
    **_signed_or_not("s"),
    **{name: partial(_wrapping, name.lower()) for name in ("ADD", "SUB", "MUL")},
    "AND": lambda k, a, b: a & b,
    "OR": _or,
    "XOR": lambda k, a, b: a ^ b,
    "ABS": lambda k, a: a.call("abs", Term(k, 1, "false")),
    "SHL": _shift_left,
    "LSHR": partial(_shift_right, "lshr"),
    "ASHR": partial(_shift_right, "ashr"),
    "FSHL": partial(_funnel, "fshl"),
    "FSHR": partial(_funnel, "fshr"),
    "ROTL": lambda k, a, by: _funnel("fshl", k, a, a, by),
    "ROTR": lambda k, a, by: _funnel("fshr", k, a, a, by),
    "BSWAP": partial(_intrinsic, "bswap"),
    "BITREVERSE": partial(_intrinsic, "bitreverse"),
    "CTPOP": lambda k, a: a.call("ctpop").to(k.bits),
    "CTLZ": partial(_count_zeros, "ctlz", False),
    "CTTZ": partial(_count_zeros, "cttz", False),
    "CTLZ_ZERO_UNDEF": partial(_count_zeros, "ctlz", True),
    "CTTZ_ZERO_UNDEF": partial(_count_zeros, "cttz", True),
    "CTLZ_ZERO_POISON": partial(_count_zeros, "ctlz", True),
    "CTTZ_ZERO_POISON": partial(_count_zeros, "cttz", True),
    "CTLS": _count_signs,
    "CLMUL": _carryless_product,
    "ICMP": _compare,
    "TRUNC": _truncate,
    "TRUNC_SSAT_S": partial(_saturate, "s", "s"),
    "TRUNC_SSAT_U": partial(_saturate, "s", "u"),
    "TRUNC_USAT_U": partial(_saturate, "u", "u"),
    "ZEXT": _zero_extend,
    "SEXT": lambda k, a: a.to(k.bits, signed=True),
    "ANYEXT": any_extend,
    "SEXT_INREG": partial(_extend_in_place, "ashr"),
    "ASSERT_SEXT": partial(_assert_extended, "ashr"),
    "ASSERT_ZEXT": partial(_assert_extended, "lshr"),
    "ASSERT_ALIGN": lambda k, a, size: _hint(k, a, (a & (size - 1).to(k.bits)).eq(0)),
    "PTR_ADD": _pointer_add,
    "PTRMASK": lambda k, a, mask: a & mask,
    "FREEZE": _freeze,
    "IMPLICIT_DEF": lambda k: k.choose(k.bits),
    **dict.fromkeys(
        ("COPY", "CONSTANT_FOLD_BARRIER", "INTTOPTR", "PTRTOINT"), lambda k, a: a.to(k.bits)
    ),
}
