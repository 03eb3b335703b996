"""The opcodes on floating-point numbers, in LLVM's default environment."""

from collections.abc import Callable, Sequence
from functools import partial

import z3

from gicomb.smt.machine import Meaning, Step
from gicomb.smt.opcodes.ieee import (
    flushed,
    format_of,
    is_denormal,
    is_infinite,
    is_nan,
    is_signalling,
    is_zero,
    loosened,
    magnitude,
    promise_finite,
    rounded,
    sign_bit,
    some_nan,
    to_float,
)
from gicomb.smt.opcodes.integers import by_predicate, greatest, least
from gicomb.smt.terms import (
    FALSE,
    TRUE,
    Bits,
    Bool,
    Term,
    any_of,
    bit,
    both,
    either,
    is_negative,
    join,
    limits,
    negate,
    number,
    pick,
    resize,
)
from gicomb.target.flags import FLOAT_PREDICATES
from gicomb.target.opcodes import OPCODES, generic
from gicomb.target.rows import Role


def _floats(step: Step, operands: Sequence[Bits]) -> dict[int, Bits]:
    """Picks out the operands that are floats, by position."""
    row = OPCODES[step.opcode]
    return {n: each for n, each in enumerate(operands) if row.port(False, n).role is Role.FLOAT}


def _flagged(run: Callable[..., Bits], signs_matter: bool = False) -> Meaning:
    """Adds the fast-math flags to a meaning. The sign of a zero operand matters only if it can
    change more than the sign of a zero result."""

    def flagged(step: Step, *operands: Bits) -> Bits:
        floats = _floats(step, operands)
        seen = [
            loosened(step, operand) if signs_matter and index in floats else operand
            for index, operand in enumerate(operands)
        ]
        result = run(step, *seen)
        promise_finite(step, [result, *floats.values()])
        return loosened(step, result)

    return flagged


def _arithmetic(op: Callable[..., Term], commutes: bool = False) -> Callable[..., Bits]:
    def run(step: Step, *operands: Bits) -> Bits:
        ordered = list(operands)
        if not step.machine.rough:
            if commutes:  # Both orders give one term, which a solver could take hours to see.
                ordered[:2] = sorted(ordered[:2], key=lambda term: term.get_id())
            return rounded(step, op(z3.RNE(), *map(to_float, ordered)), operands)
        # The operation is left as any function, so a proof holds for the real one, if that obeys
        # what is built in here. It does: a - b is a + -b, sums and products commute, and since
        # rounding to nearest is symmetric, the sign of a product or a quotient can be set apart.
        name, sign = step.opcode, number(0, step.width)
        if name == "G_FSUB":
            name, ordered[1] = "G_FADD", ordered[1] ^ sign_bit(step.width)
        elif name in ("G_FMUL", "G_FDIV"):
            sign = (ordered[0] ^ ordered[1]) & sign_bit(step.width)
            ordered = [_with_sign(operand, number(0, 1)) for operand in ordered]
        if commutes or name == "G_FADD":
            ordered[:2] = least(False, *ordered[:2]), greatest(False, *ordered[:2])
        result = _some_function(name, ordered) ^ sign
        return pick(is_nan(result), some_nan(step, operands), flushed(step, result))

    return run


def _some_function(name: str, operands: Sequence[Bits]) -> Bits:
    sorts = [operand.sort() for operand in operands]
    return z3.Function(name, *sorts, sorts[0])(*operands)


def _to_integral(mode: Callable[[], Term]) -> Meaning:
    return _flagged(_arithmetic(lambda _, a: z3.fpRoundToIntegral(mode(), a)))


def _convert(step: Step, a: Bits) -> Bits:
    return rounded(step, z3.fpFPToFP(z3.RNE(), to_float(a), format_of(step.width)), [a])


def _canonicalize(step: Step, a: Bits) -> Bits:
    return pick(is_nan(a), some_nan(step, [a], must_be_quiet=True), flushed(step, a, always=True))


def _with_sign(a: Bits, sign: Bits) -> Bits:
    return join([magnitude(a), z3.Extract(sign.size() - 1, sign.size() - 1, sign)])


def _absolute(step: Step, a: Bits) -> Bits:
    """The sign of the result is clear even under `nsz`."""
    promise_finite(step, [a])
    return _with_sign(a, number(0, 1))


def _below(a: Bits, b: Bits) -> Bool:
    """Orders two floats that are not NaN, with -0 below +0."""
    from_negative = either(negate(is_negative(b)), z3.UGT(a, b))
    return pick(is_negative(a), from_negative, both(negate(is_negative(b)), z3.ULT(a, b)))


def _extreme(is_max: bool, style: str, step: Step, a: Bits, b: Bits) -> Bits:
    takes_b = _below(a, b) if is_max else _below(b, a)
    gives_nan, signals = both(is_nan(a), is_nan(b)), either(is_signalling(a), is_signalling(b))
    if style == "IMUM":
        gives_nan = either(is_nan(a), is_nan(b))
    elif style == "NUM_IEEE":
        gives_nan = either(gives_nan, signals)
    elif style == "NUM":  # LLVM's documents differ on these two points, so either may happen.
        gives_nan = either(gives_nan, both(signals, step.machine.toss()))
        takes_b = pick(both(is_zero(a), is_zero(b)), step.machine.toss(), takes_b)
    chosen = pick(is_nan(a), b, pick(is_nan(b), a, pick(takes_b, b, a)))
    return pick(gives_nan, some_nan(step, [a, b], must_be_quiet=style == "NUM_IEEE"), chosen)


def _compare(step: Step, predicate: Bits, a: Bits, b: Bits) -> Bits:
    promise_finite(step, [a, b])
    unordered = either(is_nan(a), is_nan(b))
    equal = both(negate(unordered), either(a == b, both(is_zero(a), is_zero(b))))
    differ = both(negate(unordered), negate(equal))
    # The bits of a predicate's number say which of these outcomes it accepts.
    outcomes = equal, both(differ, _below(b, a)), both(differ, _below(a, b)), unordered

    def test(name: str) -> Bool:
        accepted = FLOAT_PREDICATES.index(name)
        return any_of(outcome for index, outcome in enumerate(outcomes) if accepted >> index & 1)

    holds = by_predicate(predicate, FLOAT_PREDICATES, test)
    return step.boolean(holds, step.types[0], from_floats=True)


def _is_class(step: Step, a: Bits, mask: Bits) -> Bits:
    is_normal = negate(either(is_zero(a), is_denormal(a), is_infinite(a), is_nan(a)))
    by_size = [is_zero(a), is_denormal(a), is_normal, is_infinite(a)]
    classes = [
        is_signalling(a),
        both(is_nan(a), negate(is_signalling(a))),
        *(both(is_negative(a), size) for size in reversed(by_size)),
        *(both(negate(is_negative(a)), size) for size in by_size),
    ]
    holds = any_of(both(bit(mask, index), test) for index, test in enumerate(classes))
    return step.boolean(holds, step.types[0])


def _to_integer(signed: bool, saturates: bool, step: Step, a: Bits) -> Bits:
    low, high = limits(step.width, signed)
    whole, format = z3.fpRoundToIntegral(z3.RTZ(), to_float(a)), format_of(a.size())
    # Rounded towards zero, each limit is the last number of the format that is in range.
    least, greatest = (z3.fpRealToFP(z3.RTZ(), z3.RealVal(n), format) for n in (low, high))
    under, over = z3.fpLT(whole, least), z3.fpGT(whole, greatest)
    result = (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), whole, z3.BitVecSort(step.width))
    for is_outside, nearest in ((under, low), (over, high), (is_nan(a), 0)):
        result = pick(is_outside, number(nearest, step.width), result)
        step.poison.append(FALSE if saturates else is_outside)
    return result


def _from_integer(signed: bool, step: Step, a: Bits) -> Bits:
    if not signed:
        step.promises("NonNeg", lambda: is_negative(a))
    wide = resize(a, a.size() + 1, signed)
    return z3.fpToIEEEBV(z3.fpSignedToFP(z3.RNE(), wide, format_of(step.width)))


def _uninterpreted(step: Step, *operands: Bits) -> Bits:
    """The result is some function of the operands, which proves a rewrite of what is around it."""
    step.machine.inexact.append((TRUE, f"the values of {step.opcode} have no model"))
    result = flushed(step, _some_function(step.opcode, operands))
    return pick(is_nan(result), some_nan(step, list(_floats(step, operands).values())), result)


_LIBRARY = generic(
    "FREM FPOW FPOWI FLDEXP FEXP FEXP2 FEXP10 FLOG FLOG2 FLOG10"
    " FSIN FCOS FTAN FASIN FACOS FATAN FATAN2 FSINH FCOSH FTANH"
)

FLOATS: dict[str, Meaning] = {
    "G_FCONSTANT": lambda step, bits: resize(bits, step.width),
    "G_FNEG": _flagged(lambda step, a: a ^ sign_bit(step.width)),
    "G_FABS": _absolute,
    "G_FCOPYSIGN": _flagged(lambda _, a, sign: _with_sign(a, sign), signs_matter=True),
    "G_FCANONICALIZE": _flagged(_canonicalize),
    "G_FADD": _flagged(_arithmetic(z3.fpAdd, commutes=True)),
    "G_FSUB": _flagged(_arithmetic(z3.fpSub)),
    "G_FMUL": _flagged(_arithmetic(z3.fpMul, commutes=True)),
    "G_FDIV": _flagged(_arithmetic(z3.fpDiv), signs_matter=True),
    "G_FSQRT": _flagged(_arithmetic(z3.fpSqrt)),
    "G_FMA": _flagged(_arithmetic(z3.fpFMA, commutes=True)),
    "G_FMAD": _flagged(
        _arithmetic(lambda mode, a, b, c: z3.fpAdd(mode, z3.fpMul(mode, a, b), c), commutes=True)
    ),
    "G_FCEIL": _to_integral(z3.RTP),
    "G_FFLOOR": _to_integral(z3.RTN),
    "G_FRINT": _to_integral(z3.RNE),
    "G_FNEARBYINT": _to_integral(z3.RNE),
    "G_INTRINSIC_ROUNDEVEN": _to_integral(z3.RNE),
    "G_INTRINSIC_ROUND": _to_integral(z3.RNA),
    "G_INTRINSIC_TRUNC": _to_integral(z3.RTZ),
    **{
        f"G_F{end}{style}": _flagged(partial(_extreme, end == "MAX", style))
        for end in ("MIN", "MAX")
        for style in ("NUM", "NUM_IEEE", "IMUM", "IMUMNUM")
    },
    "G_FCMP": _compare,
    "G_IS_FPCLASS": _is_class,
    "G_FPEXT": _flagged(_convert),
    "G_FPTRUNC": _flagged(_convert),
    "G_FPTOSI": partial(_to_integer, True, False),
    "G_FPTOUI": partial(_to_integer, False, False),
    "G_FPTOSI_SAT": partial(_to_integer, True, True),
    "G_FPTOUI_SAT": partial(_to_integer, False, True),
    "G_SITOFP": partial(_from_integer, True),
    "G_UITOFP": partial(_from_integer, False),
    **dict.fromkeys(_LIBRARY, _flagged(_uninterpreted, signs_matter=True)),
}
