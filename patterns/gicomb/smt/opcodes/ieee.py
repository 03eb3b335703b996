"""IEEE-754 numbers as their bits, and what LLVM adds: NaN payloads and fast-math flags."""

from collections.abc import Sequence

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Step
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, Term
from gicomb.target.facts import Fact
from gicomb.target.llt import FLOAT_FORMATS


def format_of(width: int) -> Term:
    return z3.FPSort(*FLOAT_FORMATS[width])


def to_float(bits: Bits) -> Term:
    return z3.fpBVToFP(bits, format_of(bits.size()))


def fraction_bits(width: int) -> int:
    return FLOAT_FORMATS[width][1] - 1


def infinity(width: int) -> int:
    return (1 << width - 1) - (1 << fraction_bits(width))


def sign_bit(width: int) -> int:
    return 1 << width - 1


def magnitude(bits: Bits) -> Bits:
    return terms.resize(bits, bits.size() - 1)


def is_zero(bits: Bits) -> Bool:
    return magnitude(bits) == 0


def is_denormal(bits: Bits) -> Bool:
    is_tiny = z3.ULT(magnitude(bits), 1 << fraction_bits(bits.size()))
    return terms.both(is_tiny, terms.negate(is_zero(bits)))


def is_infinite(bits: Bits) -> Bool:
    return magnitude(bits) == infinity(bits.size())


def is_nan(bits: Bits) -> Bool:
    return z3.UGT(magnitude(bits), infinity(bits.size()))


def is_signalling(bits: Bits) -> Bool:
    return terms.both(is_nan(bits), terms.negate(terms.bit(bits, fraction_bits(bits.size()) - 1)))


def some_nan(step: Step, operands: Sequence[Bits], must_be_quiet: bool = False) -> Bits:
    """Gives a NaN of either sign, whose payload is zero or that of a NaN operand."""
    size, machine = fraction_bits(step.width), step.machine
    quiet = fraction = terms.number(1 << size - 1, size)
    for operand in operands:
        payload = terms.resize(operand, fraction_bits(operand.size()))
        if (more := size - payload.size()) > 0:
            payload = terms.join([terms.number(0, more), payload])
        elif more:
            payload = z3.Extract(payload.size() - 1, -more, payload)
        fraction = terms.pick(terms.both(is_nan(operand), machine.toss()), payload, fraction)
    if operands:
        # A narrowed payload may be all zero, which would be an infinity.
        stays = FALSE if must_be_quiet else terms.both(machine.toss(), fraction != 0)
        fraction = terms.pick(stays, fraction, fraction | quiet)
    return terms.join([fraction, terms.number(-1, step.width - size - 1), machine.choose(1)])


def rounded(step: Step, result: Term, operands: Sequence[Bits]) -> Bits:
    number = flushed(step, z3.fpToIEEEBV(result))
    return terms.pick(z3.fpIsNaN(result), some_nan(step, operands), number)


def flushed(step: Step, bits: Bits, always: bool = False) -> Bits:
    """Where denormals are flushed, a denormal result may become zero, or with `always` it must."""
    machine = step.machine
    if (flushes := machine.fact(Fact.FLUSHES_DENORMALS)) is FALSE:
        return bits
    plus_zero = terms.number(0, bits.size())
    zero = terms.pick(
        machine.fact(Fact.FLUSHES_TO_PLUS_ZERO), plus_zero, bits & sign_bit(bits.size())
    )
    is_flushed = terms.both(flushes, is_denormal(bits), TRUE if always else machine.toss())
    return terms.pick(is_flushed, zero, bits)


def loosened(step: Step, bits: Bits) -> Bits:
    """Under `nsz`, a zero has either sign."""
    if step.flag("FmNsz") is FALSE:
        return bits
    flips = terms.both(step.flag("FmNsz"), is_zero(bits), step.machine.toss())
    return terms.pick(flips, bits ^ sign_bit(bits.size()), bits)


def promise_finite(step: Step, numbers: Sequence[Bits]) -> None:
    step.promises("FmNoNans", lambda: terms.any_of(map(is_nan, numbers)))
    step.promises("FmNoInfs", lambda: terms.any_of(map(is_infinite, numbers)))
