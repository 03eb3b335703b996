"""Reading MIR, and printing it back."""

import subprocess

import pyparsing as pp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gicomb.mir import operands as mir
from gicomb.mir.grammar import Grammar
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_module
from gicomb.mir.reader import read_module
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile
from gicomb.target.llt import FORMATS, LLT, Kind
from tests.support.compiled import SOURCES, compiled_mir
from tests.support.installs import Missing
from tests.support.mir import AARCH64


def read(text):
    return read_module(SourceFile("in.mir", text))


def wrapped(line):
    return f"---\nname: f\nbody: |\n  bb.0:\n    {line}\n...\n"


def instruction(line):
    return read(wrapped(line)).functions[0].blocks[0].instructions[0]


def reprinted(llvm, text, flags):
    command = [llvm.llc, *flags, "-run-pass=none", "-disable-symbolication", "-x", "mir", "-o", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    return None if done.returncode else done.stdout


def round_trip(text):
    module = read(text)
    assert read(print_module(module)) == module
    for function in module.functions:
        for each in function.instructions:
            floats = any(isinstance(operand, mir.FloatConstant) for operand in each.operands)
            assert floats or "/*" in each.span.text or str(each) == each.span.text
    return module


def test_corpus(llvm, corpus):
    functions = 0
    for row in (corpus / "mir/llc-flags.tsv").read_text().splitlines():
        name, flags = row.split("\t")
        if text := reprinted(llvm, (corpus / "mir" / name).read_text(), flags.split()):
            functions += len(round_trip(text).functions)
    assert functions > 1000


def test_compiled_c_as_llc_reads_it_back(llvm, missing):
    try:
        text = compiled_mir(llvm, next(path for path in SOURCES if path.suffix == ".c"))
    except Missing as error:
        missing(str(error))
    again = reprinted(llvm, print_module(round_trip(text)), AARCH64)
    assert read(again).functions == read(reprinted(llvm, text, AARCH64)).functions


@pytest.mark.parametrize(
    ("text", "operand"),
    [
        ("%7(s32)", mir.Register("%7", LLT(32))),
        ("killed renamable $x0", mir.Register("$x0", flags=("killed", "renamable"))),
        ("%a.sub_32:gpr64", mir.Register("%a", None, "gpr64", (), "sub_32")),
        ("%fixed-the-slot$1", mir.Register("%fixed-the-slot$1")),
        ("%a(tied-def 3)", mir.Register("%a", tied_to=3)),
        ("%v(<vscale x 2 x p1>)", mir.Register("%v", LLT(64, 2, True, 1))),
        ("%i(i7)", mir.Register("%i", LLT(7, kind=Kind.INTEGER))),
        ("%v(<4 x bf16>)", mir.Register("%v", LLT(16, 4, kind=Kind.BF16))),
        ("%p(ppcf128)", mir.Register("%p", LLT(128, kind=Kind.PPCF128))),
        ("-5", mir.Immediate(-5)),
        ("i8 -1", mir.IntConstant(8, 255)),
        ("i1 true", mir.IntConstant(1, 1)),
        ("float -1.500000e+00", mir.FloatConstant(FORMATS[Kind.F32], 0xBFC00000)),
        ("float 0x7FF4000000000000", mir.FloatConstant(FORMATS[Kind.F32], 0x7FA00000)),
        ("half 0xH3C00", mir.FloatConstant(FORMATS[Kind.F16], 0x3C00)),
        (
            "fp128 0xL00000000000000003FFF000000000000",
            mir.FloatConstant(FORMATS[Kind.F128], 0x3FFF << 112),
        ),
        ("floatpred(ueq)", mir.Predicate(True, "ueq")),
        ("shufflemask(1, undef)", mir.ShuffleMask((1, None))),
        ("intrinsic(@llvm.abs.v4i32)", mir.Intrinsic("llvm.abs.v4i32")),
        ("%bb.3", mir.BlockRef(3)),
        ("%stack.2.a.addr", mir.StackSlot(False, 2)),
        ("%fixed-stack.0", mir.StackSlot(True, 0)),
        ('@"a, b" - 8', mir.Symbol('@"a, b"', -8)),
        ("target-flags(aarch64-page) &memcpy", mir.Symbol("&memcpy", 0, "aarch64-page")),
        (
            "!DIExpression(DW_OP_plus_uconst, 8)",
            mir.Verbatim("!DIExpression(DW_OP_plus_uconst, 8)"),
        ),
        ("blockaddress(@f, %ir-block.x)", mir.Verbatim("blockaddress(@f, %ir-block.x)")),
        ("%subreg.sub_32", mir.Verbatim("%subreg.sub_32")),
    ],
)
def test_operand(text, operand):
    found = instruction(f"OP 0, {text}, 1")
    assert found.operands == (mir.Immediate(0), operand, mir.Immediate(1))
    assert str(found.operands[1]) == text


def test_all_parts_of_an_instruction():
    line = (
        "dead %a:_(s8), %b:gpr(s1) = nuw nsw G_OP %p(p0), implicit-def $nzcv, debug-location !7"
        ' :: (volatile load store syncscope("x") acquire monotonic (s8) on %ir.p + 4, align 2)'
    )
    found = instruction(line + " ; a comment")
    assert (found.flags, found.opcode) == (("nuw", "nsw"), "G_OP")
    assert [register.name for register in found.written] == ["%a", "%b", "$nzcv"]
    assert found.attachments == ("debug-location !7",)
    ordering = ('syncscope("x")', "acquire", "monotonic")
    assert found.memory == (
        mir.MemoryOperand("load store", LLT(8), ("volatile",), ordering, "%ir.p + 4", ("align 2",)),
    )
    assert str(found) == line


def test_comments_bundles_and_forward_references():
    body = (
        '%a:_(s8) = G_PHI %b, %bb.0\n    INLINEASM &"a;b", 1 /* sideeffect */, 3\n'
        "    BUNDLE {\n      %b:_(s8) = OP\n    }"
    )
    module = round_trip(wrapped(body).replace("BUNDLE {", "BUNDLE").replace("    }", ""))
    function = module.functions[0]
    assert function.definitions["%b"].position == 3
    assert function.types["%b"] == LLT(8)
    assert function.blocks[0].instructions[1].operands[0] == mir.Symbol('&"a;b"')
    bundled = read(wrapped(body))
    assert [each.bundle for each in bundled.functions[0].instructions] == ["", "", "{", "}"]
    assert read(print_module(bundled)) == bundled


def test_ir_with_no_final_newline_prints_as_a_document():
    module = read("--- |-\n  @g = global i8 0\n...\n" + wrapped("RET"))
    assert read(print_module(module)).ir == "@g = global i8 0\n"


def test_pointer_widths_come_from_the_data_layout():
    ir = '--- |\n  target datalayout = "E-p:32:32-p7:160:256:256:32"\n...\n'
    module = read(ir + wrapped("%a:_(p0), %b:_(p7), %c:_(<2 x p3>) = OP"))
    assert [type.bits for type in module.functions[0].types.values()] == [32, 160, 32]
    assert module.layout.big_endian
    assert module.layout.index_bits(7) == 32
    assert DataLayout.read("e").pointer().bits == 64


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        (wrapped("%a:_(s32) = G_ADD %b, , %c"), "5:27", "expected an operand"),
        (wrapped("%a:_(s32) G_ADD %b"), "5:15", "expected '='"),
        (wrapped("%a:_(q32) = COPY $w0"), "5:5", "expected a register"),
        (wrapped("%a:_(s32) = G_ADD %b %c"), "5:26", "expected ',' or the end of the line"),
        (wrapped("OP intpred(oeq)"), "5:8", "'intpred(oeq)' is not valid as a predicate"),
        (wrapped("OP float 1.0e-99"), "5:8", "'float 1.0e-99' is not valid as a float constant"),
        (wrapped("OP :: (loud (s8))"), "5:11", "expected a memory operand"),
        (
            wrapped("OP :: (load (s8), align x)"),
            "5:11",
            "'(load (s8), align x)' is not valid as a memory operand",
        ),
        ("---\nname: f\nbody: |\n  OP\n", "4:3", "expected a block label, such as 'bb.0:'"),
        ("---\nbody: |\n  bb.0:\n", "2:1", "this function has no name"),
        ("---\nname: f\n---\n- a\n", "4:1", "expected a function, with a name and a body"),
        ("---\nname: f\x01\n", "2:8", "YAML does not allow this character"),
    ],
)
def test_error(text, place, message):
    with pytest.raises(InputError) as raised:
        read(text)
    [found] = raised.value.diagnostics
    assert (found.code, str(found.span), found.message) == (
        "mir-syntax",
        f"in.mir:{place}",
        message,
    )


SAMPLE = wrapped(
    "%a:_(<2 x s8>) = nsw OP %b(p0), i8 1, half 0xH0000, @g + 4 :: (load (s8), align 1)"
)


@given(
    st.integers(0, len(SAMPLE)), st.integers(0, 3), st.text('%$@(),:<>"-.0x \n|{\0é', max_size=3)
)
def test_damage_is_read_or_reported(at, length, text):
    try:
        module = read(SAMPLE[:at] + text + SAMPLE[at + length :])
    except InputError as error:
        assert error.diagnostics[0].span
    else:
        assert [f.blocks for f in read(print_module(module)).functions] == [
            f.blocks for f in module.functions
        ]


GRAMMAR = Grammar(DataLayout())
REGISTERS = st.sampled_from(
    ["%1", "%a:_(s32)", "%v:_(<2 x p1>)", "$w0", "dead %b.sub:gpr", "%bb.1", "%c(s99999999)", "% "]
)


@given(
    st.lists(REGISTERS, max_size=2),
    st.sampled_from(["OP", "nsw nuw G_ADD", "killed"]),
    st.lists(REGISTERS, min_size=1, max_size=3),
)
def test_the_shortcut_for_registers_agrees_with_the_full_rule(results, opcode, operands):
    def outcome(element):
        try:
            return element.parse_string(line)[0]
        except pp.ParseBaseException as error:
            return error.loc

    line = f"{', '.join(results)} = " * bool(results) + f"{opcode} {', '.join(operands)}"
    assert outcome(GRAMMAR.instruction) == outcome(GRAMMAR.instruction.exprs[-1])


@given(st.sampled_from(list(FORMATS.values())), st.integers(0, 2**128 - 1))
def test_every_float_survives_printing(format, bits):
    constant = mir.FloatConstant(format, bits >> 128 - format.bits)
    assert instruction(f"OP {constant}").operands == (constant,)


def test_the_package_exports_the_names_that_need_the_extra():
    names = {}
    exec("from gicomb.mir import *", names)
    assert (names["read_module"], names["print_module"]) == (read_module, print_module)
    assert {"ControlFlow", "nesting"} <= names.keys()


def test_an_f80_is_printed_as_llc_can_read_it():
    line = '%a:_(<2 x f80>) = G_LOAD %p :: (load (<2 x f80>) from @"(f80)")'
    [again] = read(print_module(read(wrapped(line)))).functions[0].instructions
    assert str(again) == line.replace("x f80", "x s80")
