"""Hover, completion, signature help, symbols and inlay hints."""

import re

import pytest
from lsprotocol import types

from tests.lsp.editor import edited, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

LIBRARY = """
// Twice a value.
def twice : GICombinePatFrag<(outs root:$d), (ins $v, gi_imm:$n), [(pattern (G_SHL $d, $v, $n))]>;
def data : GIDefMatchData<"APInt">;
"""
START = "def r : GICombineRule<\n  (defs root:$d, data:$m),\n  (match (G_ADD $d, $a, $b):$add, "
IN_APPLY = START + "(G_OR $a, $x, $y)),\n  (apply "
LATER = "\n" + rule("(G_OR $d, $a, $elsewhere)", name="later")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (rule("(G_S‸HL $d, $a, 0)"), ["(G_SHL $dst, $lhs, $rhs)", "a register, of type 1"]),
        (START + "(G_IC‸MP ", ["an integer predicate"]),
        (rule("(twi‸ce $d, $a, 0)"), ["(twice $d, $v, $n)", "Twice a value.", "an integer"]),
        (rule("(G_OR $d, $a, $b), (GIHas‸OneUse $a)"), ["(GIHasOneUse $reg)", "one use"]),
        (rule("(G_OR $d, $a, i‸32:$b)"), ["`s32` in MIR"]),
        (rule("(G_OR $d, $a‸, i32:$b)"), ["an input", "(G_OR $d, $a, i32:$b)", "Type: `s32`"]),
        (rule("(G_OR $d‸, $a, $b)"), ["the root", "defined by", "any, the same as `$a`, `$b`"]),
        (
            rule("(G_OR $d, $a, $b)", "(G_XOR $t, $a, $b), (G_OR $d, $t‸, $b)"),
            ["a new register", "(G_XOR $t, $a, $b)", "Type: the type of $"],
        ),
        (
            rule("(G_OR $d, (G_XOR $a, -1):$n, GIConstant:$c)", "(G_OR $d, $n‸, (GINot $c))"),
            ["defined by", "(G_XOR $a, -1)", "the same as"],
        ),
        (
            rule("(G_OR $d, $a, GIConstant:$c)", "(G_OR $d, $a, (GINot $c‸))"),
            ["a constant, bound by"],
        ),
        (rule("(G_ICMP $d, $p‸, $a, $b)", "[{ f(); }]"), ["it is an integer predicate"]),
        (START + "[{ return ${m‸}", ["match data of type `APInt`"]),
        (START + "[{ return ${ad‸d}; }]", ["an instruction", "(G_ADD $d, $a, $b)"]),
        (START + "(G_OR i8:$a, $x, $y), (G_BAD $a‸", ["defined by", "(G_OR i8:$a", "`i8`"]),
        ("def g : GICombineGr‸oup<[]>;", ["class GICombineGroup<list<GICombine> rules>"]),
    ],
)
async def test_hover(editor, text, said):
    shown = (await editor.open(LIBRARY + text).ask("hover")).contents.value
    assert [part for part in said if part not in shown] == [], shown


async def test_types_follow_the_setting_for_kinds(editor):
    settings = editor.write("gicomb.toml", "")
    buffer = editor.open(rule("(G_FADD $d, $a‸, bf16:$b), (G_FABS f16:$a, $x)"))
    assert "Type: `s16`" in (await buffer.ask("hover")).contents.value
    assert "never-fires" not in [d.code for d in await buffer.diagnostics()]
    settings.write_text("extended-llt = true")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.id))
    assert "never-fires" in [d.code for d in await buffer.diagnostics()]
    assert "Type: `f16`" in (await buffer.ask("hover")).contents.value


@pytest.mark.parametrize("text", ["// G_A‸DD\n", rule("(G_OR $d, $a, 1‸)"), "‸", rule("(G_N‸O)")])
async def test_hover_on_nothing(editor, text):
    assert await editor.open(text).ask("hover") is None


async def test_hover_gives_a_rules_number_and_its_turn(editor):
    rules = rule("(G_SUB $d, $a, $b)", name="general‸") + rule("(G_SUB $d, $a, 0)", name="exact")
    buffer = editor.open(rules + 'def C : GICombiner<"C", [general, exact]>;')
    await buffer.diagnostics()
    shown = (await buffer.ask("hover")).contents.value
    assert "**Rule 0** of `C`\n- on `G_SUB` it is tried 2nd of 2, after `exact`" in shown


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        (START + "(‸", "G_ADD COPY twice GIHasOneUse wip_match_opcode", "GIReplaceReg GIAdd"),
        (START + "(G_S‸", "G_SUB", "MIFlags"),
        (START + "(‸)), (apply)>;", "G_SUB", "$a"),
        (IN_APPLY + "(‸", "G_ADD GIReplaceReg GIEraseRoot", "twice GIHasOneUse"),
        (START + "(G_OR $a, (‸", "G_XOR twice MIFlags i32 GITypeOf", "GIAdd GIHasOneUse"),
        (IN_APPLY + "(G_OR $d, $a, (‸", "G_XOR GIAdd GIWidthOf", "twice"),
        (START + "(GIUlt $a, (‸", "GIWidthOf", "G_ADD"),
        (START + "(G_OR $‸", "$a $b $d", "$add $m $elsewhere $v"),
        (START + "(G_OR $a, ‸", "$b i32 GIConstant GIScalar GITypeOf", "G_ADD"),
        (START + "(G_OR $a, v4‸", "v4i32", "v2i64"),
        (START + "(G_OR $‸)), (apply (COPY $t, $a))>;", "$a", "$t"),
        (IN_APPLY + "(COPY $t, $x), (G_OR $d, $‸", "$t $x $y $a", "$add"),
        (START + "(G_OR $a, $x, $y, (MIFlags ‸", "NoSWrap FmNsz Disjoint", "$add G_ADD"),
        (IN_APPLY + "(G_OR $d, $x, $y, (MIFlags (not No‸", "NoUWrap", "$add"),
        (IN_APPLY + "(G_OR $d, $x, $y, (MIFlags $‸", "$add", "$a"),
        (START + "[{ return f(${‸}); }]", "${a} ${add} ${m} ${d}", "$a"),
        (START + "[{ return f($‸", "${a}", "G_ADD"),
        (START + '(G_OR $a, GITypeOf<"‸', "$b", "$add"),
        (START + "(G_ICMP $a, ‸", 'GIIntPred<"ult">', 'GIFloatPred<"oeq"> i32'),
        (START + '(G_FCMP $a, GIFloatPred<"‸">', "oeq uno", "slt"),
        (START + "(wip_match_opcode G_ADD, ‸", "G_SUB", "twice"),
        ("def r : GICombineRule<(defs root:$d, ‸", "data", "twice"),
        ("def r : GICombineRule<(defs root:$d), (‸", "match combine", "apply G_ADD"),
        ("let ‸", "append prepend Predicates MaxPermutations", "def"),
        ("let MaxPermutations = 2, append P‸", "Predicates", "MaxPermutations prepend"),
        ("def g : GICombineGroup<[]> { let prepend ‸ }", "Rules", "Predicates append"),
        ('def C : GICombiner<"C", !so‸>;', "!sort !switch", "G_ADD"),
        (START + "(G_OR $d, $a, !‸", "!switch", "$a"),
        ("def r : ‸", "GICombineRule GICommutative", "G_ADD"),
        (rule("(G_OR $d, $a, 0)") + "def g : GICombineGroup<[‸]>;", "r", "later g twice"),
        (
            "def f : GICombinePatFrag<(outs root:$d), (ins $p), [(pattern (COPY $d, $own)),\n"
            "  (pattern (G_OR $d, $here, $‸",
            "$p $here",
            "$own",
        ),
    ],
)
async def test_completion(editor, text, offered, withheld):
    items = (await editor.open(LIBRARY + text + LATER).ask("completion")).items
    labels = {item.label for item in items}
    assert set(offered.split()) - labels == set()
    assert set(withheld.split()) & labels == set()


@pytest.mark.parametrize("text", ["// (‸\n", START + "/* $‸ */", START + "[{ return f(‸); }]"])
async def test_nothing_is_offered_in_comments_or_plain_cxx(editor, text):
    assert not (await editor.open(LIBRARY + text).ask("completion")).items


@pytest.mark.parametrize(
    ("typed", "label", "replaced"),
    [("(G_S‸", "G_SUB", "G_S"), ("(COPY $b‸", "$b", "$b"), ("[{ f(${a‸}) }]", "${add}", "${a}")],
)
async def test_a_completion_replaces_what_was_typed(editor, typed, label, replaced):
    buffer = editor.open(LIBRARY + START + typed)
    [item] = [item for item in (await buffer.ask("completion")).items if item.label == label]
    assert (buffer.at(item.text_edit.range), item.text_edit.new_text) == (replaced, label)
    assert editor.client.result.capabilities.completion_provider.resolve_provider
    resolved = await editor.client.completion_item_resolve_async(item)
    assert (resolved.detail or "").startswith("(G_SUB $dst") == (label == "G_SUB")


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        (START + "(G_SELECT $a, ‸", "(G_SELECT $dst, «$condition», $then, $otherwise)"),
        (START + "(G_OR $a, (G_XOR $x, ‸", "(G_XOR $lhs, «$rhs»)"),
        (START + "(G_OR $a, (G_XOR $x, -1)‸", "(G_OR $dst, «$lhs», $rhs)"),
        (START + "(G_OR $a, $x, (i32 ‸", "(G_OR $dst, $lhs, «$rhs»)"),
        (START + "(G_OR (MIFlags Disjoint), $a, ‸", "(G_OR $dst, «$lhs», $rhs)"),
        (START + "(G_BUILD_VECTOR $a, $x, $y, $z, ‸", "(G_BUILD_VECTOR $dst, $first, «...»)"),
        (START + "(G_UNMERGE_VALUES $a, $x‸, $y)", "(G_UNMERGE_VALUES $first, «...», $src)"),
        (START + "(G_UNMERGE_VALUES $a, $x, $y‸)", "(G_UNMERGE_VALUES $first, ..., «$src»)"),
        (START + "(twice $a, $x, ‸", "(twice $d, $v, «$n»)"),
        (START + "(GIMaskIsZero $a, ‸", "(GIMaskIsZero $reg, «$mask»)"),
        (IN_APPLY + "(G_OR $d, $a, (GISub ‸", "(GISub «$a», $b)"),
        (START + "(G_OR $a, GIVariadic<1, ‸", "GIVariadic<int min = 1, «int max = 0»>"),
        (START + "(G_OR $a, $x,\n (apply (GIReplaceReg $d, ‸", "(GIReplaceReg $old, «$new»)"),
    ],
)
async def test_signature_help(editor, text, signature):
    found = await editor.open(LIBRARY + text + LATER).ask("signatureHelp")
    [shown] = found.signatures
    start, end = shown.parameters[found.active_parameter].label
    assert f"{shown.label[:start]}«{shown.label[start:end]}»{shown.label[end:]}" == signature


async def test_symbols_include_the_nested_and_the_broken(editor):
    nested = "multiclass M { def _a : GICombine; }\nforeach i = [1] in def n # i : GICombine;\n"
    buffer = editor.open(LIBRARY + nested + START + LATER)
    symbols = await buffer.ask("documentSymbol")
    assert [(buffer.at(s.selection_range), s.detail) for s in symbols] == [
        ("twice", "GICombinePatFrag"),
        ("data", "GIDefMatchData"),
        ("M", "multiclass"),
        ("n # i", "GICombine"),
        ("r", "GICombineRule"),
        ("later", "GICombineRule"),
    ]
    assert [child.name for child in symbols[2].children] == ["_a"]
    found = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("TWice"))
    assert {symbol.name for symbol in found} & {"twice", "later"} == {"twice"}


@pytest.mark.parametrize(
    ("match", "apply"),
    [
        ("(G_OR $d«: s32», $a«: s32», i32:$b)", "(G_XOR $t«: s32», $a, 1«: s32»), (COPY $d, $t)"),
        ("(G_ZEXT $d, $a)", "(G_ZEXT $d, (G_FREEZE $a)«: type of $a»)"),
        ("(G_ZEXT $d, $a)", '(G_FREEZE GITypeOf<"$a">:$t, $a), (G_ZEXT $d, $t)'),
        ("(G_SHL $d, $a, GIConstant:$c)", "(G_SHL $d, $a, (GIAdd $c, 1)«: type of $c»)"),
    ],
)
async def test_inlay_hints(editor, match, apply):
    expected = rule(match, apply)
    buffer = editor.open(re.sub("«.*?»", "", expected) + START)
    hints = await buffer.ask("inlayHint", range=buffer.range_of(buffer.text))
    edits = [types.TextEdit(types.Range(h.position, h.position), f"«{h.label}»") for h in hints]
    assert expected in edited(buffer.text, edits)
