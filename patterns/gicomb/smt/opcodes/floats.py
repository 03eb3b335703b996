"""The opcodes on floating-point numbers, in LLVM's default environment."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import z3

from gicomb.rules.integers import limits
from gicomb.smt.machine import Meaning, Step
from gicomb.smt.opcodes import double_double
from gicomb.smt.opcodes.arithmetic import OPERATIONS, converted, result_of, some_function
from gicomb.smt.opcodes.ieee import (
    Float,
    canonical,
    computed,
    flushed,
    from_value,
    in_some_encoding,
    loosened,
    pick_float,
    promise_finite,
    some_nan,
    sort_of,
)
from gicomb.smt.opcodes.integers import by_predicate
from gicomb.smt.terms import (
    FALSE,
    TRUE,
    Bits,
    Bool,
    any_of,
    bit,
    both,
    either,
    is_negative,
    negate,
    number,
    pick,
    resize,
)
from gicomb.target.flags import FLOAT_PREDICATES
from gicomb.target.llt import Kind
from gicomb.target.opcodes import OPCODES, generic
from gicomb.target.rows import Role


def _in_formats(run: Meaning) -> Meaning:
    """Makes a meaning on bits of one that takes and gives a `Float` for each float."""

    def meaning(step: Step, *operands: Bits) -> Bits:
        row = OPCODES[step.opcode]
        formats = {n: step.format_of(n) for n in step.by_index if row.roles[n] is Role.FLOAT}
        if any(format.kind is Kind.PPCF128 for format in formats.values()):
            return double_double.any_result(step, *operands)
        indices = (row.port(False, position).type_index for position in range(len(operands)))
        given = zip(indices, operands, strict=True)
        result = run(
            step, *(Float(formats[n], bits) if n in formats else bits for n, bits in given)
        )
        return result.bits if isinstance(result, Float) else result

    return meaning


def _floats(operands: Sequence[Any]) -> list[Float]:
    return [each for each in operands if isinstance(each, Float)]


def _flagged(run: Callable[..., Float], signs_matter: bool = False) -> Meaning:
    """Adds the fast-math flags to a meaning. The sign of a zero operand matters only if it can
    change more than the sign of a zero result."""

    def flagged(step: Step, *operands: Float | Bits) -> Float:
        seen = [
            loosened(step, operand) if signs_matter and isinstance(operand, Float) else operand
            for operand in operands
        ]
        result = run(step, *seen)
        promise_finite(step, [result, *_floats(operands)])
        return loosened(step, result)

    return flagged


def _arithmetic(step: Step, *operands: Float) -> Float:
    return computed(step, *result_of(step, step.opcode, operands), operands)


def _convert(step: Step, a: Float) -> Float:
    return computed(step, converted(a, step.format), a.is_nan, [a])


def _canonicalize(step: Step, a: Float) -> Float:
    nan = some_nan(step, [a], must_be_quiet=True)
    return pick_float(a.is_nan, nan, flushed(step, canonical(a), always=True))


def _absolute(step: Step, a: Float) -> Float:
    """The sign of the result is clear even under `nsz`."""
    promise_finite(step, [a])
    return a.with_sign(number(0, 1))


def _below(a: Float, b: Float) -> Bool:
    """Orders two floats that are not NaN, with -0 below +0."""
    from_negative = either(negate(b.is_negative), z3.UGT(a.packed, b.packed))
    from_positive = both(negate(b.is_negative), z3.ULT(a.packed, b.packed))
    return pick(a.is_negative, from_negative, from_positive)


def _extreme(is_max: bool, style: str, step: Step, a: Float, b: Float) -> Float:
    takes_b = _below(a, b) if is_max else _below(b, a)
    gives_nan, signals = both(a.is_nan, b.is_nan), either(a.is_signalling, b.is_signalling)
    if style == "IMUM":
        gives_nan = either(a.is_nan, b.is_nan)
    elif style == "NUM_IEEE":
        gives_nan = either(gives_nan, signals)
    elif style == "NUM":  # LLVM's documents differ on these two points, so either may happen.
        gives_nan = either(gives_nan, both(signals, step.machine.toss()))
        takes_b = pick(both(a.is_zero, b.is_zero), step.machine.toss(), takes_b)
    chosen = pick_float(a.is_nan, b, pick_float(b.is_nan, a, pick_float(takes_b, b, a)))
    nan = some_nan(step, [a, b], must_be_quiet=style == "NUM_IEEE")
    return in_some_encoding(step, pick_float(gives_nan, nan, chosen), [a, b])


def _compare(step: Step, predicate: Bits, a: Float, b: Float) -> Bits:
    promise_finite(step, [a, b])
    unordered = either(a.is_nan, b.is_nan)
    equal = both(negate(unordered), either(a.packed == b.packed, both(a.is_zero, b.is_zero)))
    differ = both(negate(unordered), negate(equal))
    # The bits of a predicate's number say which of these outcomes it accepts.
    outcomes = equal, both(differ, _below(b, a)), both(differ, _below(a, b)), unordered

    def test(name: str) -> Bool:
        accepted = FLOAT_PREDICATES.index(name)
        return any_of(outcome for index, outcome in enumerate(outcomes) if accepted >> index & 1)

    holds = by_predicate(predicate, FLOAT_PREDICATES, test)
    return step.boolean(holds, step.types[0], from_floats=True)


def _is_class(step: Step, a: Float, mask: Bits) -> Bits:
    is_normal = negate(either(a.is_zero, a.is_denormal, a.is_infinite, a.is_nan))
    by_size = [a.is_zero, a.is_denormal, is_normal, a.is_infinite]
    classes = [
        a.is_signalling,
        both(a.is_nan, negate(a.is_signalling)),
        *(both(a.is_negative, size) for size in reversed(by_size)),
        *(both(negate(a.is_negative), size) for size in by_size),
    ]
    holds = any_of(both(bit(mask, index), test) for index, test in enumerate(classes))
    return step.boolean(holds, step.types[0])


def _to_integer(signed: bool, saturates: bool, step: Step, a: Float) -> Bits:
    low, high = limits(step.width, signed)
    whole, format = z3.fpRoundToIntegral(z3.RTZ(), a.value), sort_of(a.format)
    # Rounded towards zero, each limit is the last number of the format that is in range.
    least, greatest = (z3.fpRealToFP(z3.RTZ(), z3.RealVal(n), format) for n in (low, high))
    under, over = z3.fpLT(whole, least), z3.fpGT(whole, greatest)
    result = (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), whole, z3.BitVecSort(step.width))
    for is_outside, nearest in ((under, low), (over, high), (a.is_nan, 0)):
        result = pick(is_outside, number(nearest, step.width), result)
        step.poison.append(FALSE if saturates else is_outside)
    return result


def _from_integer(signed: bool, step: Step, a: Bits) -> Float:
    if not signed:
        step.promises("NonNeg", lambda: is_negative(a))
    wide = resize(a, a.size() + 1, signed)
    return from_value(step.format, z3.fpSignedToFP(z3.RNE(), wide, sort_of(step.format)))


def _uninterpreted(step: Step, *operands: Float | Bits) -> Float:
    """The result is some function of the operands, which proves a rewrite of what is around it."""
    step.machine.inexact.append((TRUE, f"the values of {step.opcode} have no model"))
    words = [each.packed if isinstance(each, Float) else each for each in operands]
    result = some_function(step, step.opcode, words)
    return computed(step, result, result.is_nan, _floats(operands))


_LIBRARY = generic(
    "FREM FPOW FPOWI FLDEXP FEXP FEXP2 FEXP10 FLOG FLOG2 FLOG10"
    " FSIN FCOS FTAN FASIN FACOS FATAN FATAN2 FSINH FCOSH FTANH"
)

_ON_FLOATS: dict[str, Meaning] = {
    "G_FCONSTANT": lambda step, bits: resize(bits, step.width),
    "G_FNEG": _flagged(lambda _, a: a.negated()),
    "G_FABS": _absolute,
    "G_FCOPYSIGN": _flagged(lambda _, a, sign: a.with_sign(sign.sign), signs_matter=True),
    "G_FCANONICALIZE": _flagged(_canonicalize),
    **{name: _flagged(_arithmetic, signs_matter=name == "G_FDIV") for name in OPERATIONS},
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
FLOATS = {opcode: _in_formats(run) for opcode, run in _ON_FLOATS.items()}
