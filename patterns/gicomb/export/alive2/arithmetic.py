"""The operations on numbers that take several instructions in IR, or operands of other types."""

from functools import reduce

from gicomb.export.alive2.ir import Value, floats, integers, is_pointer, literal, spelled, truth
from gicomb.export.alive2.step import Step
from gicomb.export.results import Unsayable
from gicomb.rules.integers import limits
from gicomb.target.llt import LLT

_LOSSLESS = "trunc nuw"
"""An amount that loses a bit when it is narrowed was out of range, and so gave poison anyway."""
_IMMEDIATE = LLT(32)


def _letter(signed: bool) -> str:
    return "s" if signed else "u"


def _down(signed: bool) -> str:
    return "ashr" if signed else "lshr"


def _amount(step: Step, amount: Value) -> Value:
    return step.body.resize(amount, step.type.bits, narrow=_LOSSLESS)


def _immediate(value: Value) -> Value:
    assert value.number is not None
    return literal(_IMMEDIATE, value.number)


def shift(opcode: str, step: Step, a: Value, amount: Value) -> Value:
    return step.body.binary(opcode + step.flags, a, _amount(step, amount))


def saturating_shift(name: str, step: Step, a: Value, amount: Value) -> Value:
    return step.body.call(name, a, _amount(step, amount))


def funnel(name: str, step: Step, high: Value, low: Value, amount: Value) -> Value:
    """The amount is taken modulo the width, which a truncation keeps only for a power of 2."""
    body, width = step.body, step.type.bits
    if amount.type.bits > width and width.bit_count() > 1:
        amount = body.binary("urem", amount, width)
    return body.call(name, high, low, body.resize(amount, width))


def rotate(name: str, step: Step, a: Value, amount: Value) -> Value:
    return funnel(name, step, a, a, amount)


def field(signed: bool, step: Step, a: Value, start: Value, length: Value) -> Value:
    """An empty field gives poison, as does one that ends past the top."""
    body, width, length = step.body, literal(a.type, a.type.bits), _amount(step, length)
    above = body.binary("sub nuw", width, body.binary("add nuw", _amount(step, start), length))
    at_top = body.binary("shl", a, above)
    return body.binary(_down(signed), at_top, body.binary("sub", width, length))


def extend_in_place(step: Step, a: Value, size: Value) -> Value:
    body, width = step.body, a.type.bits
    if size.number is not None:
        return body.resize(body.resize(a, size.number), width, signed=True)
    spare = body.binary("sub", literal(LLT(width), width), body.resize(size, width))
    spare = body.splat(spare, a.type.lanes)
    return body.binary("ashr", body.binary("shl", a, spare), spare)


def zeros(name: str, zero_is_poison: bool, step: Step, a: Value) -> Value:
    return step.body.resize(step.body.call(name, a, truth(zero_is_poison)), step.type.bits)


def spare_signs(step: Step, a: Value) -> Value:
    body = step.body
    magnitude = body.binary("xor", a, body.binary("ashr", a, a.type.bits - 1))
    return body.binary("sub", zeros("ctlz", False, step, magnitude), 1)


def difference(signed: bool, step: Step, a: Value, b: Value) -> Value:
    greater, lesser = (step.body.call(_letter(signed) + end, a, b) for end in ("max", "min"))
    return step.body.binary("sub", greater, lesser)


def _exactly(opcode: str, signed: bool, step: Step, a: Value, b: Value) -> Value:
    """Computes at a width at which nothing wraps."""
    width = a.type.bits + max(a.type.bits, 2)
    return step.body.binary(opcode, *(step.body.resize(each, width, signed) for each in (a, b)))  # type: ignore[arg-type]


def high_half(signed: bool, step: Step, a: Value, b: Value) -> Value:
    product = _exactly("mul", signed, step, a, b)
    return step.body.resize(step.body.binary("lshr", product, a.type.bits), a.type.bits)


def average(signed: bool, rounds_up: bool, step: Step, a: Value, b: Value) -> Value:
    body, total = step.body, _exactly("add", signed, step, a, b)
    total = body.binary("add", total, 1) if rounds_up else total
    return body.resize(body.binary("lshr", total, 1), a.type.bits)


def with_overflow(name: str, step: Step, a: Value, b: Value) -> list[Value]:
    body, types = step.body, (a.type, integers(a.type, 1))
    structure = f"{{ {', '.join(map(spelled, types))} }}"
    both = body.call(f"{name}.with.overflow", a, b, other_type=structure)
    result, overflows = (
        body.add(type, hint, "extractvalue ", *both.typed, f", {index}")
        for index, (type, hint) in enumerate(zip(types, (name, "overflow"), strict=True))
    )
    return [result, step.boolean(overflows, step.types[1])]


def with_carry(
    opcode: str, signed: bool, step: Step, a: Value, b: Value, carry: Value
) -> list[Value]:
    body, exact = step.body, _exactly(opcode, signed, step, a, b)
    exact = body.binary(opcode, exact, body.resize(step.is_true(carry), exact.type.bits))
    result = body.resize(exact, a.type.bits)
    overflows = body.compare("ne", body.resize(result, exact.type.bits, signed), exact)
    return [result, step.boolean(overflows, step.types[1])]


def fixed_point(name: str, step: Step, a: Value, b: Value, scale: Value) -> Value:
    return step.body.call(name, a, b, _immediate(scale))


def scaled(step: Step, factor: Value) -> Value:
    """A narrow `llvm.vscale` may give poison, where `G_VSCALE` wraps."""
    body = step.body
    vscale = body.call("vscale", type=LLT(64), overloads=[LLT(64)])
    return body.binary("mul", body.resize(vscale, step.type.bits), factor)


def carryless_product(step: Step, a: Value, b: Value) -> Value:
    """Alive2 has no `llvm.clmul`."""
    body = step.body
    rows = (body.binary("mul", a, body.binary("and", b, 1 << n)) for n in range(a.type.bits))
    return reduce(lambda total, row: body.binary("xor", total, row), rows)


def saturating_truncation(from_signed: bool, to_signed: bool, step: Step, a: Value) -> Value:
    body, (low, high) = step.body, limits(step.type.bits, to_signed)
    a = body.call("smax", a, literal(a.type, low)) if from_signed else a
    a = body.call(f"{_letter(from_signed)}min", a, literal(a.type, high))
    return body.resize(a, step.type.bits)


def compare(step: Step, predicate: str, a: Value, b: Value) -> Value:
    b = step.body.convert(b, a.type)
    return step.boolean(step.body.compare(f"{step.flags} {predicate}".strip(), a, b), step.type)


def compare_floats(step: Step, predicate: str, a: Value, b: Value) -> Value:
    holds = step.body.binary(f"fcmp{step.flags} {predicate}", a, b, integers(a.type, 1))
    return step.boolean(holds, step.type, from_floats=True)


def is_class(step: Step, a: Value, classes: Value) -> Value:
    holds = step.body.call("is.fpclass", a, _immediate(classes), type=integers(a.type, 1))
    return step.boolean(holds, step.type)


def copy_sign(step: Step, a: Value, sign: Value) -> Value:
    """IR wants both operands in one type, so a sign of another type is moved over as a bit."""
    body = step.body
    if sign.type != a.type:
        if step.flags:
            raise Unsayable(f"{step.opcode} on two types has no counterpart with flags in LLVM IR")
        bit = body.resize(body.binary("lshr", body.bits(sign), sign.type.bits - 1), a.type.bits)
        sign = body.convert(body.binary("shl", bit, a.type.bits - 1), a.type)
    return body.call("copysign", a, sign, flags=step.flags)


def with_exponent(name: str, step: Step, a: Value, exponent: Value) -> Value:
    return step.body.call(name, a, exponent, overloads=(a.type, exponent.type), flags=step.flags)


def integer_power(step: Step, a: Value, exponent: Value) -> Value:
    """IR has one exponent for all lanes."""
    if not exponent.type.lanes:
        return with_exponent("powi", step, a, exponent)
    pairs = zip(step.body.lanes(a), step.body.lanes(exponent), strict=True)
    return step.body.vector([with_exponent("powi", step, *pair) for pair in pairs])


def select(step: Step, condition: Value, a: Value, b: Value) -> Value:
    """Fast-math flags mean something only on a type that can hold floats."""
    body, type = step.body, a.type
    if step.is_bit_mask(condition):
        mask = body.resize(condition, type.bits, signed=True)
        zero, sides = literal(mask.type, 0), []
        for side, bits in ((a, mask), (b, body.binary("xor", mask, -1))):
            taken = body.select(body.compare("ne", bits, 0), body.bits(side), zero)
            sides.append(body.binary("and", taken, bits))
        a = b = body.binary("or", sides[0], sides[1])
        if not step.flags:
            return a
    flags = step.flags if type.float_format and not is_pointer(type) else ""
    type = floats(type) if flags else type
    arms = body.convert(a, type), body.convert(b, type)
    return body.plain(f"select{flags}", type, step.is_true(condition), *arms)
