"""What the builder, the lints and the prover print reads back equal, and llc accepts it."""

import math
import struct
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gicomb
from gicomb.matcher.lower import lower
from gicomb.mir import builder, floats
from gicomb.mir.function import Block, Function, Instruction
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_inline, print_module
from gicomb.mir.reader import read_module
from gicomb.mir.split import split_functions
from gicomb.prove.report import as_mir as counterexamples_as_mir
from gicomb.rules.load import open_rules, read_combiners
from gicomb.simulate.example import as_mir
from gicomb.simulate.sketch import sketch
from gicomb.simulate.witness import close
from gicomb.source.files import SourceFile
from gicomb.target.llt import LLT, USUAL_FORMATS
from tests.mir.test_reader import reprinted

POINTER = DataLayout().pointer()
MATCHES = {
    "truth": "(G_AND i1:$d, $x, -1)",
    "splat": "(G_ADD v4i32:$d, $x, 7, (MIFlags NoSWrap, NoUWrap))",
    "tenth": '(G_FMUL f32:$d, $x, GIFloat<"0.1">, (MIFlags FmNsz, FmNoNans))',
    "halves": '(G_FADD v4f16:$d, $x, GIFloat<"-0x1.8p1">)',
    "quad": '(G_FADD f128:$d, $x, GIFloat<"inf">)',
    "compare": '(G_ICMP $d, GIIntPred<"sle">, $x, $y)',
    "unordered": '(G_FCMP $d, GIFloatPred<"uno">, $x, $y)',
    "immediate": "(G_SEXT_INREG i32:$d, $x, 8)",
    "any_float": "(G_FCONSTANT $x, $k), (G_FNEG $d, $x)",
    "clash": "(G_SUB $d, $arguments, $x)",
}


def read(text):
    return read_module(SourceFile("in.mir", text))


def code(function):
    """Leaves out the types of uses, which llc adds, and the order of flags, which it changes."""
    return [
        (i.opcode, {*i.flags}, i.defs, [getattr(o, "name", o) for o in i.operands])
        for i in function.instructions
    ]


def check_round_trips(llvm, text):
    module = read(text)
    assert read(print_module(module)) == module
    again = reprinted(llvm, text, ["-verify-machineinstrs"])
    assert again, text
    assert [*map(code, read(again).functions)] == [*map(code, module.functions)]
    assert [each.name for each in split_functions(again)] == [f.name for f in module.functions]
    return module


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    """Each rule is wrong, so that the prover has a counterexample to print."""
    text = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
    for name, match in MATCHES.items():
        text += f"def {name} : GICombineRule<(defs root:$d), (match {match}),"
        text += " (apply (G_IMPLICIT_DEF $d))>;\n"
    path = Path(tmp_path_factory.mktemp("rules"), "rules.td")
    path.write_text(text + f'def C : GICombiner<"CImpl", [{", ".join(MATCHES)}]>;')
    return path


def test_constants_of_every_kind(llvm):
    random, functions = Random(1), []
    for number in range(200):
        is_float = random.random() < 0.5
        bits = random.choice([16, 32, 64, 128] if is_float else [1, 7, 32, 65, 128])
        lanes = random.choice([0, 0, 2, 3])
        type = LLT(bits, lanes, scalable=lanes == 2 and random.random() < 0.3)
        value = random.choice([0, -1, random.getrandbits(bits), -1 << random.randrange(bits)])
        made = builder.Builder(POINTER)
        result = made.result(type)
        made.add(*builder.constant(result, value, is_float))
        name = random.choice(["f", "a b", "it's", "0", "#"]) + str(number)
        functions.append(made.finish(name, [result, made.input(type)]))
    module = builder.standalone(functions, "aarch64")
    assert check_round_trips(llvm, print_module(module)) == module


def test_the_examples_of_the_lints(llvm, rules):
    [combiner] = read_combiners(open_rules(rules), None)
    functions = []
    for rule in combiner.rules:
        close(graph := sketch(lower(rule)[0]))
        made, example = builder.Builder(POINTER), as_mir(graph)
        for register in (r for each in example for r in each.read if r.type):
            made.input(register.type, register.name)
        made.add(*example)
        functions.append(made.finish(rule.name, example[-1].defs))
    text = print_module(builder.standalone(functions, "aarch64"))
    assert check_round_trips(llvm, text).functions == functions
    for expected in "i1 true", "float 0x3FB99999A0000000", "half 0xHC200", "floatpred(uno)":
        assert expected in text


def test_the_counterexamples_of_the_prover(llvm, rules):
    results = gicomb.verify_rules(rules, jobs=1)
    module = check_round_trips(llvm, counterexamples_as_mir(results))
    assert [f.blocks for f in module.functions] == [
        result.counterexample.function.blocks for result in results
    ]


@settings(derandomize=True)
@given(st.floats(allow_nan=False), st.sampled_from([16, 32, 64]))
def test_a_literal_rounds_as_the_processor_does(value, width):
    code = {16: ">e", 32: ">f", 64: ">d"}[width]
    expected = struct.pack(code, math.copysign(math.inf, value))
    with suppress(OverflowError):
        expected = struct.pack(code, value)
    assert floats.nearest(value.hex(), USUAL_FORMATS[width]) == int.from_bytes(expected)


def test_a_comment_cannot_break_out_of_its_line():
    function = Function("f", [Block(0)], comments=("one\nname: g",))
    assert read(print_module(builder.standalone([function], ""))).functions == [function]


def test_a_long_example_shows_its_end():
    code = [Instruction((), f"OP{n}") for n in range(13)]
    assert print_inline(code[:2]) == "OP0; OP1"
    assert print_inline(code).startswith("...; OP1; OP2")
