"""Floating-point constants are read as llc reads and prints them, in every format."""

import re
import subprocess
from random import Random

import pytest

from gicomb.mir import floats
from gicomb.mir.float_text import read_float, write_float
from gicomb.mir.reader import read_module
from gicomb.source.files import SourceFile
from gicomb.target.llt import FORMATS, Kind

DECIMALS = "1.0 -0.0 0.1 -0.3 2.0009765625 1.00048828125 65519.0 6.0e-8 3.14159265358979323846264"


@pytest.mark.parametrize(
    ("kind", "text", "bits"),
    [
        (Kind.F16, "9.997550e-02", 0x2E66),
        (Kind.BF16, "1.000980e-01", 0x3DCD),
        (Kind.BF16, "0x3FF0000000000000", 0x3F80),
        (Kind.F32, "1.000000e-01", 0x3DCCCCCD),
        (Kind.F32, "f0x4CEB79A3", 0x4CEB79A3),
        (Kind.F16, "+nan(0x1)", 0x7E01),
        (Kind.BF16, "-qnan", 0xFFC0),
        (Kind.F64, "-inf", 0xFFF << 52),
        (Kind.F80, "+snan(0x1)", 0x7FFF8000000000000001),
        (Kind.F80, "1.000000e+00", 0x3FFF8000000000000000),
        (Kind.F128, "f0x3FFF0000000000000000000000000001", 0x3FFF << 112 | 1),
        (Kind.PPCF128, "0.1", 0xBC5999999999999A3FB999999999999A),
        (Kind.PPCF128, "0xM3FF00000000000003C30000000000000", 0x3C30 << 112 | 0x3FF0 << 48),
    ],
)
def test_the_spellings_of_llvm_23(kind, text, bits):
    assert read_float(text, FORMATS[kind]) == bits


@pytest.mark.parametrize(
    "text",
    "1.0e-40 1.0e+300 1e99999999 f0x1 0xH13C00 0x3FB999999999999A +snan(0x0) +nan(0x200) x".split(),  # noqa: SIM905
)
def test_what_a_half_cannot_hold(text):
    with pytest.raises(ValueError):
        read_float(text, FORMATS[Kind.F16])


def through_llc(llvm, constants):
    """Gives the text and the bits of each constant, as llc prints it."""
    lines = (
        f"    %{n}:_(s{format.bits}) = G_FCONSTANT {format.ir_name} {text}\n"
        for n, (format, text) in enumerate(constants)
    )
    text = f"---\nname: f\nbody: |\n  bb.0:\n{''.join(lines)}...\n"
    command = [llvm.llc, "-mtriple=aarch64", "-run-pass=none", "-x", "mir", "-o", "-"]
    printed = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    [function] = read_module(SourceFile("in.mir", printed)).functions
    bits = [each.operands[0].bits for each in function.instructions]
    return list(zip(re.findall(r"G_FCONSTANT \w+ (.*)", printed), bits, strict=True))


def some_bits(format, random):
    quiet = floats.quiet_bit(format)
    for fraction in (0, 1, quiet, quiet + 5):
        yield floats.not_finite(random.random() < 0.5, fraction, format)
    yield from (floats.nearest(text, format) for text in DECIMALS.split())
    yield from (0, 1)
    for _ in range(40):
        yield floats.nearest(f"{random.uniform(-9, 9):.3f}e{random.randrange(-9, 5)}", format)


def test_a_constant_survives_llc(each_llvm):
    """LLVM 18 reads no `bfloat` in MIR."""
    random = Random(0)
    formats = [each for kind, each in FORMATS.items() if each_llvm.major > 18 or kind != Kind.BF16]
    given = [(format, bits) for format in formats for bits in some_bits(format, random)]
    found = through_llc(each_llvm, [(format, write_float(bits, format)) for format, bits in given])
    assert [bits for _, bits in found] == [bits for _, bits in given]


def test_a_literal_rounds_as_in_llvm(llvm_release):
    """Only LLVM 23 reads a decimal in every format. It is compared by the text that it prints."""
    llvm = llvm_release(23)
    given = [(format, text) for format in FORMATS.values() for text in DECIMALS.split()]
    ours = [(format, write_float(floats.nearest(text, format), format)) for format, text in given]
    assert through_llc(llvm, ours) == through_llc(llvm, given)
