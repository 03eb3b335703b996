"""The editor on logic, sets, named expressions, packs and computed types."""

import re
from pathlib import Path

import pytest

import gicomb
from gicomb.lsp.forms import FORMS
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, TYPE_OPERATORS
from tests.lsp.editor import rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

SETS = """
// The bitwise operations.
def logic : GIOneOf<[G_AND, G_OR]>;
def dual : GIInStep<logic, [G_OR, G_AND]>;
def twice : GICombinePatFrag<(outs root:$d), (ins $v), [(pattern (G_ADD $d, $v, $v))]>;
"""
MATCH = "def r : GICombineRule<\n  (defs root:$d),\n  (match (logic $d, $a, GIConstant:$c):$root, "
APPLY = MATCH + "(GILet $n, (GINot $c))),\n  (apply "
NARROWS = "(G_ADD $d, $a, $b), (GILet $t, (GIWithWidth $a, 8))"


async def test_every_form_and_row_has_a_signature(editor):
    declared = (Path(gicomb.include_dir()) / "gicomb" / "Extensions.td").read_text()
    assert set(re.findall(r"def (\w+) : GIForm;", declared)) == {n for n in FORMS if n[:2] == "GI"}
    buffer = editor.open(SETS + MATCH + "(not ‸")
    name = "not"
    for other in (*BUILTINS, *CONSTANT_OPERATORS, *TYPE_OPERATORS, *FORMS):
        buffer.replace(f"({name} ", f"({other} ")
        name, buffer.cursor = other, len(buffer.text)
        [shown] = (await buffer.ask("signatureHelp")).signatures
        assert shown.label.startswith(f"({name}") and shown.documentation


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (MATCH + "(du‸al ", ["(dual $dst, $lhs, $rhs)", "G_OR, G_AND, in step with `logic`"]),
        (MATCH + "(log‸ic ", ["one of G_AND, G_OR", "The bitwise operations."]),
        (MATCH + "(GIAny‸Of ", ["(GIAnyOf tests...)", "one of the tests holds"]),
        (MATCH + "(GIIsLe‸gal ", ["(GIIsLegal $opcode, $types...)", "an opcode or a set"]),
        (MATCH + "(GILet $t, (GIWith‸Width ", ["(GIWithWidth $type, $bits)"]),
        ("def r : GICombine, GILis‸ted;", ["class GIListed", "listed order"]),
        (APPLY + "(G_OR $d, $a, $n‸))>;", ["a name for an expression", "(GILet $n, (GINot $c))"]),
        (rule("(G_OR $d, $a, $b), (not (G_ABS $v‸):$a)"), ["local to its test", "(G_ABS $v)"]),
        (rule("(G_OR $d, $a, $b), (not (G_ABS $v):$a‸)"), ["an input", "(G_OR $d, $a, $b)"]),
        (rule("(GIOneOf<[G_OR, G_XOR]> $d‸, $a, 0)"), ["defined by", "the same as `$a`"]),
        (rule("(G_FADD $d, $a, GIFloatConstant:$c‸)"), ["a constant, bound by"]),
        (
            rule(NARROWS, '(G_TRUNC GITypeOf<"$t">:$low‸, $a), (G_ZEXT $d, $low)'),
            ["a new register", "Type: ", "$t"],
        ),
        (
            rule(
                "(G_BUILD_VECTOR $d, GIVariadic<>:$a)",
                "(GIEach (G_FREEZE $new, $a)), (G_BUILD_VECTOR $d, $new‸)",
            ),
            ["a new register, defined by", "(G_FREEZE $new, $a)"],
        ),
    ],
)
async def test_hover(editor, text, said):
    shown = (await editor.open(SETS + text).ask("hover")).contents.value
    assert [part for part in said if part not in shown] == [], shown


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        (MATCH + "(‸", "not GIAnyOf GILet GIEach GIOneOf logic GIIsLegal", "GIFold GIResize GIIf"),
        (MATCH + "(not (‸", "G_ADD twice logic GIHasOneUse GISame MIFlags GIAllOf", "GILet GIAdd"),
        (MATCH + "(GIAnyOf ‸", "GIConstants GIPointers i32 $a", "NoSWrap"),
        (MATCH + "(not ‸", "GINaN GIScalable", "NoSWrap"),
        (MATCH + "(not (G_ABS $v):$a), (GINonZero $‸", "$a", "$v"),
        (MATCH + "(GIAllOf (G_ABS $v):$a, (GINonZero $‸", "$a $v", "$root"),
        (MATCH + "(GIAnyOf (G_ABS $v):$a, (GINonZero $‸", "$a", "$v"),
        (MATCH + "(GIIsLegal ‸", "G_ADD dual", "$a twice"),
        (MATCH + "(GIIsLegal G_SHL, $a, (‸", "GIShiftType GIElementOf", "GIAdd G_ADD"),
        (MATCH + "(GIMayContract $‸", "$root $d", "$n"),
        (MATCH + "(GILet $t, (‸", "GIWithWidth GIKnownZeros GIElement GIIf", "G_ADD"),
        (MATCH + "(GIAlways ‸", 'GIIntPred<"ult">', "i32"),
        (MATCH + "(GIAlways (‸", "GIInverse GISwapped", "GIAdd G_ADD"),
        (MATCH + '(G_ICMP $a, GIIntPred<"ult|‸">', "ule", "oeq"),
        (MATCH + "(GIOneOf<[G_ADD, ‸", "G_SUB", "logic twice"),
        (MATCH + "(GIEq $c, ‸", "GITrue $c", "i32"),
        (APPLY + "(‸", "dual GIResize GIFold GIEach GIReplaceReg", "not GILet GIOneOf"),
        (APPLY + "(GIEach (‸", "G_TRUNC GIReplaceReg", "GIHasOneUse twice"),
        (APPLY + "(GIReplaceReg $d, (‸", "GIFold GIAdd G_ADD GIElement", "GIEach twice"),
        (APPLY + "(GIFold (‸", "logic G_ADD", "GIAdd GIReplaceReg"),
        (APPLY + "(GIResize<‸", "G_ZEXT logic", "G_ADD G_ZEXTLOAD"),
        (APPLY + "(G_OR $d, $a, $‸", "$n", "$root"),
        (APPLY + "(G_OR $d, $a, $a, (MIFlags (‸", "not GIShared", "G_ADD"),
        (APPLY + "(G_OR $d, $a, $a, (MIFlags (GIShared $‸", "$root", "NoSWrap"),
        ("def r : GICombine, ‸", "GIListed GIReusing GIInheritsNoFlags", "G_ADD"),
    ],
)
async def test_completion(editor, text, offered, withheld):
    labels = {item.label for item in (await editor.open(SETS + text).ask("completion")).items}
    assert set(offered.split()) - labels == set()
    assert set(withheld.split()) & labels == set()


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        (MATCH + "(dual $a, ‸", "(dual $dst, «$lhs», $rhs)"),
        (MATCH + "(not (dual ‸", "(dual «$lhs», $rhs)"),
        (MATCH + "(GIOneOf<[G_ADD, G_SUB]> $a, $x, ‸", "(GIOneOf $dst, $lhs, «$rhs»)"),
        (MATCH + "(GIAnyOf (MIFlags FmNsz):$root, ‸", "(GIAnyOf «tests...»)"),
        (MATCH + "(GIIsLegal G_SHL, $a, $c‸", "(GIIsLegal $opcode, «$types...»)"),
        (MATCH + "(GILet $n, ‸", "(GILet $name, «value»)"),
        (MATCH + "(GIHasOneUse (G_SUB $a, $x, $y‸)", "(G_SUB $dst, $lhs, «$rhs»)"),
        (APPLY + "(GIResize<G_ZEXT> $d, ‸", "(GIResize $dst, «$src»)"),
        (APPLY + "(GIFold (G_ADD $d, ‸", "(G_ADD $dst, «$lhs», $rhs)"),
        (APPLY + "(GIReplaceReg $d, (GIFold (G_ADD ‸", "(G_ADD «$lhs», $rhs)"),
        (APPLY + "(GIEach (G_ADD ‸", "(G_ADD «$dst», $lhs, $rhs)"),
    ],
)
async def test_signature_help(editor, text, signature):
    found = await editor.open(SETS + text).ask("signatureHelp")
    [shown] = found.signatures
    start, end = shown.parameters[found.active_parameter].label
    assert f"{shown.label[:start]}«{shown.label[start:end]}»{shown.label[end:]}" == signature
