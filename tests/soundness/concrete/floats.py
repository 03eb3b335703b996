"""The kernels of the floating-point opcodes, which take and give a float's bits.

LLVM's own instruction or intrinsic gives each number. What LangRef leaves open, which is the bits
of a new NaN and the sign of a zero under `nsz`, is a choice.
"""

from functools import partial, reduce
from operator import or_

from tests.soundness.concrete import integers
from tests.soundness.concrete.kernel import FLOAT_TYPES, Term, Unmodelled

_FRACTION_BITS = {16: 10, 32: 23, 64: 52, 128: 112}


def _sign(a):
    return 1 << a.bits - 1


def _quiet_bit(a):
    return 1 << _FRACTION_BITS[a.bits] - 1


def _infinity(a):
    return _sign(a) - 2 * _quiet_bit(a)


def _size(a):
    return a & _sign(a) - 1


def _is_nan(a):
    return _size(a).test("ugt", _infinity(a))


def _signals(a):
    return _is_nan(a) & (a & _quiet_bit(a)).eq(0)


def _float(a):
    type = FLOAT_TYPES[a.bits]
    return f"{type} {a.kernel.emit(f'bitcast {a} to {type}')}"


def _bits(k, name):
    return k.term(k.bits, f"bitcast {FLOAT_TYPES[k.bits]} {name} to i{k.bits}")


def _either_sign(k, a, is_free):
    return a ^ k.choose(1, is_free).to(a.bits).binary("shl", a.bits - 1)


def _loose(k, a):
    return _either_sign(k, a, _size(a).eq(0)) if "nsz" in k.flags else a


def _promise_finite(k, *values):
    for value in values:
        k.poison_under("nnan", partial(_is_nan, value))
        k.poison_under("ninf", lambda value=value: _size(value).eq(_infinity(value)))


def _any_nan(k, result, operands, is_quiet=False):
    """Gives a NaN result either sign, and no payload or that of an operand, quieted or not."""
    is_nan, nan = _is_nan(result), result.like(_infinity(result) | _quiet_bit(result))
    for operand in operands:
        grown = _FRACTION_BITS[k.bits] - _FRACTION_BITS[operand.bits]
        payload = (operand & 2 * _quiet_bit(operand) - 1).to(max(k.bits, operand.bits))
        payload = payload.binary("shl" if grown > 0 else "lshr", abs(grown)).to(k.bits)
        stays = k.constant(1, 0) if is_quiet else k.choose(1, is_nan & _signals(operand))
        payload = payload.where(~stays | payload.eq(0), payload | _quiet_bit(result))
        nan = nan.where(k.choose(1, is_nan & _is_nan(operand)), payload | _infinity(result))
    return _either_sign(k, result.where(is_nan, nan), is_nan)


def _finish(k, result, operands, is_quiet=False):
    _promise_finite(k, result, *operands)
    return _loose(k, _any_nan(k, result, operands, is_quiet))


def _instruction(k, operation, a, b):
    return _bits(k, k.emit(f"{operation} {_float(a)}, {_float(b).split()[1]}"))


def _arithmetic(operation, k, a, b):
    if operation == "frem" and k.bits == 128:
        raise Unmodelled("a library function of 128 bits")
    return _finish(k, _instruction(k, operation, _loose(k, a), _loose(k, b)), [a, b])


def _multiply_then_add(k, a, b, c):
    return _finish(k, _instruction(k, "fadd", _instruction(k, "fmul", a, b), c), [a, b, c])


def _intrinsic(name, k, *operands, power=None):
    if k.bits == 128:
        raise Unmodelled("a library function of 128 bits")
    name = f"llvm.{name}.f{k.bits}" + (".i32" if power else "")
    arguments = [_float(_loose(k, each)) for each in operands] + ([power] if power else [])
    return _finish(k, _bits(k, k.call(FLOAT_TYPES[k.bits], name, *arguments)), operands)


def _with_power(name, k, a, power):
    power = power.to(max(power.bits, 32), signed=True)
    return _intrinsic(
        name, k, a, power=power.call("smax", -1 << 31).call("smin", ~(-1 << 31)).to(32)
    )


def _negate(k, a):
    _promise_finite(k, a)
    return _loose(k, a ^ _sign(a))


def _absolute(k, a):
    _promise_finite(k, a)
    return _size(a)


def _copy_sign(k, a, b):
    _promise_finite(k, a, b)
    return _loose(k, _size(a).where(_loose(k, b).is_negative(), a | _sign(a)))


def _holds(k, predicate, a, b):
    return k.term(1, f"fcmp {predicate} {_float(a)}, {_float(b).split()[1]}")


def _compare(k, predicate, a, b):
    _promise_finite(k, a, b)
    return k.boolean(_holds(k, predicate, a, b), k.bits)


def _extreme(end, style, k, a, b):
    result = a.where(_holds(k, "olt" if end == "MIN" else "ogt", b, a) | _is_nan(a), b)
    zeros, signals = _size(a | b).eq(0), _signals(a) | _signals(b)
    result = result.where(zeros, a | b if end == "MIN" else a & b)
    if style == "NUM":  # The releases of LangRef differ on these two cases, so both are choices.
        result = result.where(k.choose(1, zeros), a ^ b ^ result)
        gives_nan = k.choose(1, signals)
    else:
        by_style = {"IMUM": _is_nan(a) | _is_nan(b), "NUM_IEEE": signals}
        gives_nan = by_style.get(style, k.constant(1, 0))
    return _finish(k, result.where(gives_nan, -1), [a, b], is_quiet=style == "NUM_IEEE")


def _is_class(k, a, mask):
    tests = [
        Term(k, 1, k.call("i1", f"llvm.is.fpclass.f{a.bits}", _float(a), f"i32 {1 << bit}"))
        & (mask & 1 << bit).ne(0)
        for bit in range(10)
    ]
    return k.boolean(reduce(or_, tests), k.bits)


def _convert(cast, k, a):
    return _finish(k, _bits(k, k.emit(f"{cast} {_float(a)} to {FLOAT_TYPES[k.bits]}")), [a])


def _saturated(sign, k, a, bits):
    if bits > 128:
        raise Unmodelled("a float as an integer of more than 127 bits")
    return Term(k, bits, k.call(f"i{bits}", f"llvm.fpto{sign}i.sat.i{bits}.f{a.bits}", _float(a)))


def _to_integer(sign, k, a):
    whole = _saturated("s", k, a, k.bits + 2)
    result = whole.to(k.bits)
    is_finite = _size(a).test("ult", _infinity(a))
    k.poison.append(~is_finite | result.to(whole.bits, sign == "s").ne(whole))
    return result


def _from_integer(sign, k, a):
    if sign == "u":
        k.poison_under("nneg", a.is_negative)
    return _bits(k, k.emit(f"{sign}itofp {a} to {FLOAT_TYPES[k.bits]}"))


def _select(k, condition, a, b):
    result = integers.select(k, condition, a, b)
    if k.bits not in FLOAT_TYPES:
        return result
    _promise_finite(k, result)
    return _loose(k, result)


_INTRINSICS = (
    "FSQRT FCEIL FFLOOR FRINT FNEARBYINT INTRINSIC_TRUNC INTRINSIC_ROUND INTRINSIC_ROUNDEVEN FPOW"
    " FEXP FEXP2 FEXP10 FLOG FLOG2 FLOG10 FSIN FCOS FTAN FASIN FACOS FATAN FATAN2 FSINH FCOSH FTANH"
)

FLOATS = {
    **{f"F{n}": partial(_arithmetic, f"f{n.lower()}") for n in ("ADD", "SUB", "MUL", "DIV", "REM")},
    **{
        name: partial(_intrinsic, name.removeprefix("INTRINSIC_").removeprefix("F").lower())
        for name in _INTRINSICS.split()
    },
    **{
        f"F{end}{style}": partial(_extreme, end, style)
        for end in ("MIN", "MAX")
        for style in ("NUM", "NUM_IEEE", "IMUM", "IMUMNUM")
    },
    "FMA": partial(_intrinsic, "fma"),
    "FMAD": _multiply_then_add,
    "FPOWI": partial(_with_power, "powi"),
    "FLDEXP": partial(_with_power, "ldexp"),
    "FNEG": _negate,
    "FABS": _absolute,
    "FCOPYSIGN": _copy_sign,
    "FCANONICALIZE": lambda k, a: _finish(k, a, [a], is_quiet=True),
    "FCMP": _compare,
    "IS_FPCLASS": _is_class,
    "FPEXT": partial(_convert, "fpext"),
    "FPTRUNC": partial(_convert, "fptrunc"),
    "FPTOSI": partial(_to_integer, "s"),
    "FPTOUI": partial(_to_integer, "u"),
    "FPTOSI_SAT": lambda k, a: _saturated("s", k, a, k.bits),
    "FPTOUI_SAT": lambda k, a: _saturated("u", k, a, k.bits),
    "SITOFP": partial(_from_integer, "s"),
    "UITOFP": partial(_from_integer, "u"),
    "SELECT": _select,
}
