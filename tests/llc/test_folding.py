"""`GIFold` in llc gives what exact arithmetic in Python does, and what the opcodes mean on Z3."""

import math
import operator
import re
import struct
from fractions import Fraction
from functools import partial
from itertools import product
from random import Random
from typing import NamedTuple

import pytest

from gicomb.rules.builtins import FOLDED_OPCODES
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import USUAL_FORMATS
from tests.support.mir import function, instructions, returned
from tests.support.refinement import verdict_on


def signed(n, bits):
    return n - (n >> bits - 1 << bits)


def quotient(bits, a, b):
    a, b = signed(a, bits), signed(b, bits)
    return None if b == 0 or (a, b) == (-1 << bits - 1, -1) else math.trunc(Fraction(a, b))


def remainder(bits, a, b):
    return None if (whole := quotient(bits, a, b)) is None else a - whole * b


INTEGERS = {
    "G_ADD": lambda _, a, b: a + b,
    "G_SUB": lambda _, a, b: a - b,
    "G_MUL": lambda _, a, b: a * b,
    "G_AND": lambda _, a, b: a & b,
    "G_OR": lambda _, a, b: a | b,
    "G_XOR": lambda _, a, b: a ^ b,
    "G_UDIV": lambda _, a, b: a // b if b else None,
    "G_UREM": lambda _, a, b: a % b if b else None,
    "G_SDIV": quotient,
    "G_SREM": remainder,
    "G_SHL": lambda n, a, b: a << b if b < n else None,
    "G_LSHR": lambda n, a, b: a >> b if b < n else None,
    "G_ASHR": lambda n, a, b: signed(a, n) >> b if b < n else None,
    "G_UMIN": lambda _, a, b: min(a, b),
    "G_UMAX": lambda _, a, b: max(a, b),
    "G_SMIN": lambda n, a, b: min(signed(a, n), signed(b, n)),
    "G_SMAX": lambda n, a, b: max(signed(a, n), signed(b, n)),
}
CHECKED = [f"G_{sign}{name}O" for sign in "US" for name in ("ADD", "SUB", "MUL")]
CASTS = ["G_ZEXT", "G_SEXT", "G_ANYEXT", "G_TRUNC"]


def rounded(exact, bits):
    """Rounds a Fraction to the nearest float of a width, ties to even. Python's float holds it."""
    format = USUAL_FORMATS[bits]
    top, size = (1 << format.exponent_bits - 1) - 1, abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= Fraction(2) ** exponent > size
    unit = Fraction(2) ** (max(exponent, 1 - top) - format.precision + 1)
    size = round(size / unit) * unit
    return math.copysign(math.inf if size >= 2 ** (top + 1) else size, -1 if exact < 0 else 1)


def arithmetic(operation):
    """The host's floats decide infinities, NaNs and the signs of zeros. The rest is exact."""

    def compute(bits, *numbers):
        if all(map(math.isfinite, numbers)) and (exact := operation(*map(Fraction, numbers))):
            return rounded(exact, bits)
        return operation(*numbers)

    return compute


def divided(bits, a, b):
    return arithmetic(operator.truediv)(bits, a, b) if b else a * math.copysign(math.inf, b)


def fused(bits, a, b, c):
    is_finite = math.isfinite(a) and math.isfinite(b)
    return (
        c if is_finite and math.isinf(c) else arithmetic(lambda a, b, c: a * b + c)(bits, a, b, c)
    )


def root(bits, a):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scale = 1 << 1200  # Half of the last unit stands for all the digits that follow.
    square = int(Fraction(a) * scale**2)
    whole = math.isqrt(square)
    return rounded(Fraction(2 * whole + (whole**2 != square), 2 * scale), bits)


def extreme(choose, skips_nan):
    def compute(_, *numbers):
        kept = [n for n in numbers if not math.isnan(n)]
        if len(kept) < (1 if skips_nan else 2):
            return math.nan
        return choose(kept, key=lambda n: (n, math.copysign(1, n)))

    return compute


add, multiply = arithmetic(operator.add), arithmetic(operator.mul)
FLOATS = {
    1: {"G_FNEG": lambda _, a: -a, "G_FABS": lambda _, a: abs(a), "G_FSQRT": root},
    2: {
        "G_FADD": add,
        "G_FSUB": arithmetic(operator.sub),
        "G_FMUL": multiply,
        "G_FDIV": divided,
        "G_FREM": lambda _, a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
        "G_FMINNUM": extreme(min, True),
        "G_FMAXNUM": extreme(max, True),
        "G_FMINIMUM": extreme(min, False),
        "G_FMAXIMUM": extreme(max, False),
    },
    3: {"G_FMA": fused, "G_FMAD": lambda n, a, b, c: add(n, multiply(n, a, b), c)},
}
CONVERSIONS = ["G_FPEXT", "G_FPTRUNC"]

FOLDS = [
    ([*INTEGERS, "G_PTR_ADD"], "$d", "GIConstants:$a, GIConstants:$b"),
    (CHECKED, "$d, $carry", "GIConstants:$a, GIConstants:$b"),
    (CASTS, "$d", "GIConstants:$a"),
    (["G_ICMP"], "$d", "$p, GIConstants:$a, GIConstants:$b"),
    (["G_FCMP"], "$d", "$p, GIFloatConstant:$a, GIFloatConstant:$b"),
    ([*FLOATS[1], *CONVERSIONS], "$d", "GIFloatConstant:$a"),
    (FLOATS[2], "$d", "GIFloatConstant:$a, GIFloatConstant:$b"),
    (FLOATS[3], "$d", "GIFloatConstant:$a, GIFloatConstant:$b, GIFloatConstant:$c"),
    (["G_UNMERGE_VALUES"], "$d, GIVariadic<>:$rest", "GIConstants:$a"),
    (["G_UNMERGE_VALUES"], "$d, GIVariadic<>:$rest", "GIFloatConstant:$a"),
]


def rules(mixin):
    text = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
    for n, (opcodes, results, sources) in enumerate(FOLDS):
        names = ", ".join(re.findall(r"\$\w+", f"{results} {sources}"))
        opcode = f"set{n}" if len(opcodes) > 1 else opcodes[0]
        text += f"def set{n} : GIOneOf<[{', '.join(opcodes)}]>;\n" * (len(opcodes) > 1)
        text += f"def fold{n} : GICombineRule<(defs root:$d), (match ({opcode} {results},"
        text += f" {sources})), (apply (GIFold ({opcode} {names})))>{mixin};\n"
    return text


class Case(NamedTuple):
    opcode: str
    body: str
    wanted: list | None
    """The lanes of each result, or None if the rule must not fire. A float is its `hex()`."""


def type_of(bits, lanes):
    return f"<{lanes} x s{bits}>" if lanes > 1 else f"s{bits}"


def constant(name, bits, lanes):
    def scalar(result, number):
        if isinstance(number, int):
            return f"%{result}:_(s{bits}) = G_CONSTANT i{bits} {signed(number, bits)}\n"
        double = "7FF8000000000000" if math.isnan(number) else struct.pack(">d", number).hex()
        return f"%{result}:_(s{bits}) = G_FCONSTANT {USUAL_FORMATS[bits].ir_name} 0x{double}\n"

    if len(lanes) == 1:
        return scalar(name, lanes[0])
    parts = [f"{name}{n}" for n in range(len(lanes))]
    join = f"%{name}:_({type_of(bits, len(lanes))}) = G_BUILD_VECTOR %{', %'.join(parts)}\n"
    return "".join(map(scalar, parts, lanes)) + join


def case(opcode, bits, sources, compute, widths=None, predicate=""):
    """`sources` has the lanes of each operand, and `compute` gives one lane of the results."""
    widths, lanes = widths or [bits], len(sources[0])
    names = "abc"[: len(sources)]
    body = "".join(constant(n, bits, each) for n, each in zip(names, sources, strict=True))
    body += ", ".join(f"%r{n}:_({type_of(w, lanes)})" for n, w in enumerate(widths))
    body += f" = {opcode} {predicate}%{', %'.join(names)}"
    by_lane = [compute(*numbers) for numbers in zip(*sources, strict=True)]
    by_lane = [each if isinstance(each, list) else [each] for each in by_lane]
    if any(None in each for each in by_lane):
        return Case(opcode, body, None)

    def held(value, width):
        if isinstance(value, float):
            return value.hex()
        # On AArch64, true is -1 in a vector.
        return (-1 if value is True and lanes > 1 else value) % (1 << width)

    return Case(
        opcode, body, [[held(each[n], w) for each in by_lane] for n, w in enumerate(widths)]
    )


def integer_cases(rng):
    def draw(bits, lanes, count):
        edges = [0, 1, 2, 3, -1, -2, bits - 1, bits, 1 << bits - 1, (1 << bits - 1) - 1]
        edges += [rng.getrandbits(bits) for _ in range(3)]
        return [[rng.choice(edges) % (1 << bits) for _ in range(lanes)] for _ in range(count)]

    def checked(opcode, bits, a, b):
        read = (
            (lambda n: signed(n % (1 << bits), bits))
            if "G_S" in opcode
            else lambda n: n % (1 << bits)
        )
        exact = INTEGERS[f"G_{opcode[3:6]}"](bits, read(a), read(b))
        return [exact, read(exact) != exact]

    def compared(name, bits, a, b):
        pair = (signed(n, bits) if name[0] == "s" else n for n in (a, b))
        return [getattr(operator, name[-2:])(*pair)]

    for bits, lanes in product((1, 8, 64, 72), (1, 1, 1, 2)):
        for opcode, compute in INTEGERS.items():
            yield case(opcode, bits, draw(bits, lanes, 2), partial(compute, bits))
        for opcode in CHECKED:
            widths = [bits, rng.choice((1, 32))]
            yield case(opcode, bits, draw(bits, lanes, 2), partial(checked, opcode, bits), widths)
        for name in INT_PREDICATES:
            compute, written = partial(compared, name, bits), f"intpred({name}), "
            yield case("G_ICMP", bits, draw(bits, lanes, 2), compute, [rng.choice((1, 8))], written)
        for opcode in CASTS:
            if width := bits // 2 if opcode == "G_TRUNC" else bits + 30:
                read = partial(signed, bits=bits) if opcode == "G_SEXT" else int
                yield case(opcode, bits, draw(bits, lanes, 1), read, [width])
    for opcode in "G_SDIV", "G_SREM":
        yield case(opcode, 8, [[7, 128], [1, 255]], partial(INTEGERS[opcode], 8))


def float_cases(rng):
    def draw(bits, lanes, count):
        format = USUAL_FORMATS[bits]
        top = (1 << format.exponent_bits - 1) - 1
        sizes = [0.0, 1.0, 3.0, 2.0**top, 2.0 ** (2 - top - format.precision), math.inf, math.nan]
        sizes += [rounded(Fraction(rng.uniform(0.1, 4)), bits) for _ in range(7)]
        return [[rng.choice(sizes) * rng.choice((1, -1))] * lanes for _ in range(count)]

    def compared(name, a, b):
        outcome = [a == b, a > b, a < b, True].index(True)
        return [bool(FLOAT_PREDICATES.index(name) >> outcome & 1)]

    for bits, lanes in product((16, 32, 64), (1, 1, 1, 1, 1, 2)):
        for count, opcodes in FLOATS.items():
            for opcode, compute in opcodes.items():
                yield case(opcode, bits, draw(bits, lanes, count), partial(compute, bits))
        for name in rng.sample(FLOAT_PREDICATES, 5):
            written = f"floatpred({name}), "
            yield case("G_FCMP", bits, draw(bits, lanes, 2), partial(compared, name), [8], written)
        for width in {16, 32, 64} - {bits}:
            opcode, convert = CONVERSIONS[width < bits], arithmetic(lambda a: a)
            yield case(opcode, bits, draw(bits, lanes, 1), partial(convert, width), [width])
    # Only these tell one rounding from two.
    near = [[1 + 2.0**-23], [1 - 2.0**-23], [-1.0]]
    for opcode, compute in FLOATS[3].items():
        yield case(opcode, 32, near, partial(compute, 32))


def other_cases():
    def split(source, parts, wanted):
        results = ", ".join(f"%r{n}:_({parts})" for n in range(len(wanted or "ab")))
        return Case("G_UNMERGE_VALUES", f"{source}{results} = G_UNMERGE_VALUES %a", wanted)

    yield split(constant("a", 24, [0x818283]), "s8", [[0x83], [0x82], [0x81]])
    yield split(constant("a", 64, [-1.5]), "s32", [[0], [0xBFF80000]])
    yield split(constant("a", 16, [1, 2, 3, 4]), "<2 x s16>", [[1, 2], [3, 4]])
    yield split(constant("a", 16, [1, 2, 3, 4]), "s32", [[0x20001], [0x40003]])
    yield split(constant("a", 16, [0x102, 0x304]), "s8", [[2], [1], [4], [3]])
    # The matcher must refuse before it has built the parts that come before the ppc_fp128.
    last = "%f:_(s128) = G_FCONSTANT ppc_fp128 0xM00000000000000000000000000000000\n"
    lanes = "%k:_(s128) = G_CONSTANT i128 0\n%a:_(<3 x s128>) = G_BUILD_VECTOR %k, %k, %f\n"
    results = "%r0:_(s128), %r1:_(s128), %r2:_(s128) = G_UNMERGE_VALUES %a"
    yield Case("G_UNMERGE_VALUES", last + lanes + results, None)
    pointer = "%a:_(p0) = G_CONSTANT i64 8\n" + constant("b", 64, [2**64 - 3])
    yield Case("G_PTR_ADD", pointer + "%r:_(p0) = G_PTR_ADD %a, %b", [[5]])
    # The host has no root this wide, this x87 number lacks its leading bit, and the last two are
    # not of their registers' formats.
    for opcode, bits, number in [
        ("G_FSQRT", 128, "fp128 0xL00000000000000004000000000000000"),
        ("G_FSQRT", 80, "x86_fp80 0xK40008000000000000000"),
        ("G_FPTRUNC", 80, "x86_fp80 0xK40004000000000000000"),
        ("G_FNEG", 128, "ppc_fp128 0xM40000000000000000000000000000000"),
        ("G_FNEG", 16, "bfloat 0xR4000"),
    ]:
        result = 32 if opcode == "G_FPTRUNC" else bits
        yield Case(
            opcode, f"%a:_(s{bits}) = G_FCONSTANT {number}\n%r:_(s{result}) = {opcode} %a", None
        )


CASES = [*integer_cases(Random(0)), *float_cases(Random(0)), *other_cases()]


def results(body):
    """The lanes of each returned constant."""
    values = {}
    for line in instructions(body):
        result, opcode, rest = re.fullmatch(r"(%\w+):.* = (\w+) (.*)", line).groups()
        kind, _, text = rest.partition(" ")
        if opcode == "G_CONSTANT":
            values[result] = [int({"true": 1, "false": 0}.get(text, text)) % (1 << int(kind[1:]))]
        elif opcode != "G_FCONSTANT":
            assert opcode in ("G_BUILD_VECTOR", "COPY")
            values[result] = [lane for source in rest.split(", ") for lane in values[source]]
        elif text.startswith("0x"):
            digits = bytes.fromhex(text.lstrip("0x").lstrip("H").zfill(4 if "H" in text else 16))
            values[result] = [struct.unpack(">e" if "H" in text else ">d", digits)[0].hex()]
        else:
            values[result] = [float(text).hex()]
    return [values[register] for register in returned(body)]


@pytest.fixture(scope="module", params=["", ", GIReusing"], ids=["plain", "reusing"])
def folded(lab, request):
    text = "".join(function(case.body, f"f{n}") for n, case in enumerate(CASES))
    return lab.gicomb(rules(request.param)).run(text).functions


def test_every_opcode_has_cases_that_fold():
    assert {case.opcode for case in CASES if case.wanted} == set(FOLDED_OPCODES)


def test_the_constants_are_those_of_exact_arithmetic(folded):
    found = [results(rewrite.after) if rewrite.firings else None for rewrite in folded]
    pairs = zip(CASES, found, strict=True)
    assert [(*case[1:], got) for case, got in pairs if got != case.wanted] == []


@pytest.mark.solver_bound
@pytest.mark.parametrize("folded", [""], indirect=True, ids=["plain"])
def test_the_constants_refine_the_instructions(folded):
    """The values of G_FREM have no model."""
    by_opcode = {}
    for case, rewrite in zip(CASES, folded, strict=True):
        if rewrite.firings and case.opcode != "G_FREM":
            by_opcode.setdefault(case.opcode, []).append(rewrite)
    sample = [each for all_ in by_opcode.values() for each in Random(0).choices(all_, k=3)]
    assert [each.before for each in sample if verdict_on(each) != "proved"] == []
