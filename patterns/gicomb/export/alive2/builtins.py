"""What each condition and operator is in LLVM IR. Each operator is total, so none gives poison."""

from collections.abc import Callable
from functools import partial

from gicomb.export.alive2.body import Body
from gicomb.export.alive2.ir import Value, floats, integers, literal, truth
from gicomb.target.flags import INT_PREDICATES
from gicomb.target.llt import LLT


def _compare(name: str, body: Body, a: Value, b: Value) -> Value:
    return body.compare(name, a, b)


def _is_power_of_2(body: Body, a: Value) -> Value:
    if a.number is not None:
        return truth(a.number.bit_count() == 1)
    return body.compare("eq", body.call("ctpop", a), 1)


def mask_is_zero(body: Body, a: Value, mask: Value) -> Value:
    return body.compare("eq", body.binary("and", a, mask), 0)


def _is_low_mask(body: Body, a: Value) -> Value:
    is_a_run = mask_is_zero(body, a, body.binary("add", a, 1))
    return body.all_of([body.compare("ne", a, 0), is_a_run])


def is_nan(body: Body, a: Value) -> Value:
    if not a.type.float_format:
        return truth(False)
    number = body.convert(a, floats(a.type))
    return body.binary("fcmp uno", number, literal(number.type, 0), integers(a.type, 1))


def is_one_value(body: Body, a: Value) -> Value:
    """Builds a test that is surely true only if the value is neither poison nor undefined."""
    return body.compare("eq", a, a)


def _has_sign_bits(body: Body, a: Value, count: Value) -> Value:
    spare = body.binary("sub", count, 1)
    return body.compare("eq", body.binary("ashr", body.binary("shl", a, spare), spare), a)


CONDITIONS: dict[str, Callable[..., Value]] = {
    **{f"GI{name.capitalize()}": partial(_compare, name) for name in INT_PREDICATES},
    "GIIsPowerOf2": _is_power_of_2,
    "GIIsAllOnes": lambda body, a: body.compare("eq", a, -1),
    "GIIsLowMask": _is_low_mask,
    "GINonNegative": lambda body, a: body.compare("sge", a, 0),
    "GIMaskIsZero": mask_is_zero,
    "GIAlways": lambda body, predicate, a, b: body.compare(predicate.name, a, b),
    "GINonZero": lambda body, a: body.compare("ne", a, 0),
    "GIKnownPowerOf2": _is_power_of_2,
    "GINeverNaN": lambda body, a: body.negate(is_nan(body, a)),
    "GINeverPoison": lambda body, a: body.compare("eq", body.binary("and", a, 0), 0),
    "GINeverUndefOrPoison": is_one_value,
}
"""What each condition on values says of its constants and of one lane of each of its registers."""

BOUNDS: dict[str, Callable[[Body, Value, Value], Value]] = {"GISignBits": _has_sign_bits}
"""What the result of each operator that asks an analysis says of one lane of its register."""

ON_FLOATS = ("GINeverNaN",)
"""These conditions get a lane in its own type. All others get its bits."""


def _binary(opcode: str) -> Callable[..., Value]:
    return lambda body, a, b: body.binary(opcode, a, b)


def _intrinsic(name: str) -> Callable[..., Value]:
    return lambda body, a, b: body.call(name, a, b)


def _divide(opcode: str, body: Body, a: Value, b: Value) -> Value:
    divisor = b if b.number else body.call("umax", b, literal(b.type, 1))
    by_zero = a if opcode == "urem" else literal(a.type, -1)
    return body.select(body.compare("eq", b, 0), by_zero, body.binary(opcode, a, divisor))


def _shift(opcode: str, body: Body, a: Value, b: Value) -> Value:
    is_within = body.compare("ult", b, a.type.bits)
    return body.select(is_within, body.binary(opcode, a, b), literal(a.type, 0))


def _shift_in_signs(body: Body, a: Value, b: Value) -> Value:
    last = literal(a.type, a.type.bits - 1)
    return body.binary("ashr", a, body.select(body.compare("ult", b, last), b, last))


OPERATORS: dict[str, Callable[..., Value]] = {
    **{f"GI{name}": _binary(name.lower()) for name in ("Add", "Sub", "Mul", "And", "Or", "Xor")},
    **{f"GI{name}": _intrinsic(name.lower()) for name in ("UMin", "UMax", "SMin", "SMax")},
    "GIUDiv": partial(_divide, "udiv"),
    "GIURem": partial(_divide, "urem"),
    "GIShl": partial(_shift, "shl"),
    "GILShr": partial(_shift, "lshr"),
    "GIAShr": _shift_in_signs,
    "GINot": lambda body, a: body.binary("xor", a, -1),
    "GINeg": lambda body, a: body.binary("sub", literal(a.type, 0), a),
}
"""The operators whose operands are as wide as their result."""


def _zeros(name: str, body: Body, a: Value, width: int) -> Value:
    return body.resize(body.call(name, a, truth(False)), width)


RESIZING: dict[str, Callable[[Body, Value, int], Value]] = {
    "GILog2": lambda body, a, width: body.binary(
        "sub", literal(LLT(width), a.type.bits - 1), _zeros("ctlz", body, a, width)
    ),
    "GICtlz": partial(_zeros, "ctlz"),
    "GICttz": partial(_zeros, "cttz"),
    "GICtpop": lambda body, a, width: body.resize(body.call("ctpop", a), width),
    "GISExt": lambda body, a, width: body.resize(a, width, signed=True),
    "GIZExt": lambda body, a, width: body.resize(a, width),
}
"""The operators that take an operand at its own width, and then the width of their result."""


def _signed_limit(body: Body, sign_from: Value, rest_from: Value) -> Value:
    sign = 1 << sign_from.type.bits - 1
    return body.binary(
        "or", body.binary("and", sign_from, sign), body.binary("and", rest_from, ~sign)
    )


KNOWN_BITS: dict[str, Callable[[Body, Value, Value], Value]] = {
    "GIKnownZeros": lambda _, zeros, __: zeros,
    "GIKnownOnes": lambda _, __, ones: ones,
    "GIKnownUMax": lambda body, zeros, _: body.binary("xor", zeros, -1),
    "GIKnownSMin": lambda body, zeros, ones: _signed_limit(
        body, body.binary("xor", zeros, -1), ones
    ),
    "GIKnownSMax": lambda body, zeros, ones: _signed_limit(
        body, ones, body.binary("xor", zeros, -1)
    ),
}
"""The operators on the known zeros and the known ones of a register."""
