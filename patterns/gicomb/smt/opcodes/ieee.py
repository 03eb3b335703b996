"""IEEE-754 numbers as their bits, and what LLVM adds: NaN payloads and fast-math flags."""

from collections.abc import Sequence
from typing import NamedTuple

import z3

from gicomb.smt import terms
from gicomb.smt.machine import Step
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, Term
from gicomb.target.facts import Fact
from gicomb.target.llt import FloatFormat, Kind


def sort_of(format: FloatFormat) -> Term:
    return z3.FPSort(format.exponent_bits, format.precision)


class Float(NamedTuple):
    """One lane that holds a floating-point number, in any format but `ppc_fp128`."""

    format: FloatFormat
    bits: Bits
    """The bits in the register."""

    @classmethod
    def from_packed(cls, format: FloatFormat, packed: Bits) -> "Float":
        """Gives the number with these `packed` bits, in its canonical encoding."""
        if format.kind is not Kind.F80:
            return cls(format, packed)
        size = format.precision - 1
        high = terms.extract(packed, size, format.exponent_bits + 1)
        is_normal = terms.resize(high, format.exponent_bits) != 0
        leading = terms.pick(is_normal, terms.number(1, 1), terms.number(0, 1))
        return cls(format, terms.join([terms.resize(packed, size), leading, high]))

    @property
    def packed(self) -> Bits:
        """The sign, the exponent and the fraction, laid out as in IEEE's binary formats.

        `x86_fp80` also stores the leading bit, which may disagree with the exponent. As in LLVM and
        on the processor, a missing one makes a NaN, and one on a denormal counts for its value.
        """
        if self.format.kind is not Kind.F80:
            return self.bits
        size, exponent_bits = self.fraction_bits, self.format.exponent_bits
        fraction, leads = terms.resize(self.bits, size), terms.bit(self.bits, size)
        exponent = terms.extract(self.bits, size + 1, exponent_bits)
        is_invalid = terms.both(exponent != 0, terms.negate(leads))
        exponent = terms.pick(terms.both(exponent == 0, leads), exponent + 1, exponent)
        exponent = terms.pick(is_invalid, terms.number(-1, exponent_bits), exponent)
        fraction = terms.pick(terms.both(is_invalid, fraction == 0), fraction + 1, fraction)
        return terms.join([fraction, exponent, self.sign])

    @property
    def value(self) -> Term:
        """The number in Z3's theory of floats, which has only one NaN."""
        return z3.fpBVToFP(self.packed, sort_of(self.format))

    @property
    def fraction_bits(self) -> int:
        return self.format.precision - 1

    @property
    def sign(self) -> Bits:
        return terms.extract(self.bits, self.format.bits - 1, 1)

    @property
    def magnitude(self) -> Bits:
        """The `packed` bits without the sign. They order numbers by their absolute values."""
        return terms.resize(self.packed, self.format.exponent_bits + self.fraction_bits)

    @property
    def _infinity(self) -> int:
        return (1 << self.format.exponent_bits) - 1 << self.fraction_bits

    @property
    def is_negative(self) -> Bool:
        return terms.is_negative(self.bits)

    @property
    def is_zero(self) -> Bool:
        return self.magnitude == 0

    @property
    def is_denormal(self) -> Bool:
        is_tiny = z3.ULT(self.magnitude, 1 << self.fraction_bits)
        return terms.both(is_tiny, terms.negate(self.is_zero))

    @property
    def is_infinite(self) -> Bool:
        return self.magnitude == self._infinity

    @property
    def is_nan(self) -> Bool:
        return z3.UGT(self.magnitude, self._infinity)

    @property
    def is_signalling(self) -> Bool:
        return terms.both(self.is_nan, terms.negate(terms.bit(self.bits, self.fraction_bits - 1)))

    def with_sign(self, sign: Bits) -> "Float":
        return Float(self.format, terms.join([terms.resize(self.bits, self.format.bits - 1), sign]))

    def negated(self) -> "Float":
        return Float(self.format, self.bits ^ 1 << self.format.bits - 1)


def pick_float(condition: Bool, then: Float, otherwise: Float) -> Float:
    return Float(then.format, terms.pick(condition, then.bits, otherwise.bits))


def from_value(format: FloatFormat, value: Term) -> Float:
    """Gives the bits of a number in Z3's theory of floats. Those of a NaN mean nothing."""
    return Float.from_packed(format, z3.fpToIEEEBV(value))


def _payload(operand: Float, size: int) -> Bits:
    """Gives the fraction of a NaN as it is in a format with `size` bits of fraction."""
    payload = terms.resize(operand.packed, operand.fraction_bits)
    if (more := size - payload.size()) > 0:
        return terms.join([terms.number(0, more), payload])
    return terms.extract(payload, -more, size) if more else payload


def some_nan(step: Step, operands: Sequence[Float], must_be_quiet: bool = False) -> Float:
    """Gives a NaN of either sign, whose payload is zero or that of a NaN operand."""
    format, machine = step.format, step.machine
    size = format.precision - 1
    quiet = fraction = terms.number(1 << size - 1, size)
    for operand in operands:
        is_taken = terms.both(operand.is_nan, machine.toss())
        fraction = terms.pick(is_taken, _payload(operand, size), fraction)
    if operands:
        # A narrowed payload may be all zero, which would be an infinity.
        stays = FALSE if must_be_quiet else terms.both(machine.toss(), fraction != 0)
        fraction = terms.pick(stays, fraction, fraction | quiet)
    exponent = terms.number(-1, format.exponent_bits)
    return Float.from_packed(format, terms.join([fraction, exponent, machine.choose(1)]))


def is_some_nan(number: Float, operands: Sequence[Float]) -> Bool:
    """Whether `some_nan` can give the number."""
    size = number.fraction_bits
    fraction, quiet = _payload(number, size), 1 << size - 1
    taken = (
        terms.both(operand.is_nan, fraction == _payload(operand, size) | quieted)
        for operand in operands
        for quieted in (0, quiet)
    )
    return terms.both(number.is_nan, terms.either(fraction == quiet, *taken))


def computed(step: Step, result: Float, is_nan: Bool, operands: Sequence[Float]) -> Float:
    """Gives what arithmetic may leave in a register, from the result of rounding."""
    chosen = pick_float(is_nan, some_nan(step, operands), flushed(step, result))
    return in_some_encoding(step, chosen, operands)


def canonical(number: Float) -> Float:
    return Float.from_packed(number.format, number.packed)


def in_some_encoding(step: Step, result: Float, operands: Sequence[Float]) -> Float:
    """An `x86_fp80` result is canonical, or keeps the encoding of an operand of its magnitude.

    LLVM may drop an operation that changes no value, just as it may leave a NaN signalling.
    """
    if result.format.kind is not Kind.F80:
        return result
    chosen = canonical(result)
    for operand in (each for each in operands if each.format == result.format):
        is_kept = terms.both(operand.magnitude == result.magnitude, step.machine.toss())
        chosen = pick_float(is_kept, operand.with_sign(result.sign), chosen)
    return chosen


def is_some_encoding(number: Float, operands: Sequence[Float]) -> Bool:
    """Whether `in_some_encoding` can give these bits for the number."""
    if number.format.kind is not Kind.F80:
        return TRUE
    encodings = (each.with_sign(number.sign).bits for each in (canonical(number), *operands))
    return terms.any_of(number.bits == each for each in encodings)


def flushed(step: Step, number: Float, always: bool = False) -> Float:
    """Where denormals are flushed, a denormal result may become zero, or with `always` it must."""
    machine, format = step.machine, number.format
    if (flushes := machine.fact(Fact.FLUSHES_DENORMALS)) is FALSE:
        return number
    sign = terms.pick(machine.fact(Fact.FLUSHES_TO_PLUS_ZERO), terms.number(0, 1), number.sign)
    is_flushed = terms.both(flushes, number.is_denormal, TRUE if always else machine.toss())
    zero = Float(format, terms.number(0, format.bits)).with_sign(sign)
    return pick_float(is_flushed, zero, number)


def loosened(step: Step, number: Float) -> Float:
    """Under `nsz`, a zero has either sign."""
    if step.flag("FmNsz") is FALSE:
        return number
    flips = terms.both(step.flag("FmNsz"), number.is_zero, step.machine.toss())
    return pick_float(flips, number.negated(), number)


def promise_finite(step: Step, numbers: Sequence[Float]) -> None:
    step.promises("FmNoNans", lambda: terms.any_of(each.is_nan for each in numbers))
    step.promises("FmNoInfs", lambda: terms.any_of(each.is_infinite for each in numbers))
