"""Definition, references and rename. «» is around each use, and «!» around the definition."""

import asyncio
import re

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import CURSOR, HEADER, path_of, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

OTHER = rule("(G_OR $d, $a, $x)", name="other")
SOUND = {
    "an operand, in every form": rule(
        '(G_ADD $d, $«x», GITypeOf<"$«x»">:$b), (G_OR $«!x», $a, $xx), [{ return ${«x‸»}; }],\n'
        '"return f(${«x»}, \\\\${x});" /* $x */, (GIHasOneUse $«x»)',
        "(G_ADD $d, $«x», (GIWidthOf $«x»))",
    ),
    "the root": rule("(G_OR $«!d», $a, 0)", "(COPY $«d‸», $a)", defs="root:$«d»"),
    "an input": rule("(G_OR $d, $«!a», $«a»)", "(GIReplaceReg $d, $‸«a»)"),
    "a temporary": rule("(COPY $d, $a)", "(COPY $d, $«t‸»), (G_FREEZE $«!t», $a)"),
    "an instruction": rule("(G_OR $d, $a, $b):$«!i»", "(G_OR $d, $b, $a, (MIFlags $«i‸»))"),
    "a nested result": rule("(G_OR $d, $«n», (G_XOR $a, -1):$«!n»)", "(COPY $d, $«n‸»)"),
    "match data": 'def data : GIDefMatchData<"int">;\n'
    + rule("(COPY $d, $a)", "[{ f(${«m‸»}); }]", defs="root:$d, data:$«!m»"),
    "an operand of a rule with errors": rule("(G_NO $d, $«!a»)", "(COPY $d, $«a‸», $lost)"),
    "a parameter": "def f : GICombinePatFrag<(outs root:$d), (ins $«!a»), [\n"
    "(pattern (COPY $d, $«a‸»)), (pattern (G_FREEZE $d, $«a»))]>;\n" + rule("(f $d, $a)"),
    "a local of one alternative": "def f : GICombinePatFrag<(outs root:$d), (ins), [\n"
    "(pattern (G_OR $d, $«!a», $«a‸»)), (pattern (G_FREEZE $d, $a))]>;\n",
    "an operand that a class shares": "class C<dag p> : GICombineRule<(defs root:$d), (match p),\n"
    "(apply (COPY $d, $«a»))>;\n"
    "def one : C<(G_OR $d, $«!a‸», 0)>;\ndef two : C<(G_SUB $d, $«a», 0)>;\n",
    "an operand in a loop": "foreach op = [G_OR, G_SUB] in\n"
    + rule("(op $d, $«!a», 0)", "(COPY $d, $«a‸»)", name="r#op"),
    "a rule": rule("(G_OR $d, $a, 0)", name="«!a»")
    + "// a\ndef g : GICombineGroup<[«a‸»]>;\nclass K<int a> { int b = a; }\n",
    "a PatFrag": "def «!f» : GICombinePatFrag<(outs root:$d), (ins $f),\n"
    "[(pattern (COPY $d, $f))]>;\n" + rule("(«f‸» $d, $a), [{ return f(); }]"),
    "a class": "class «!K»<list<GICombine> l> : GICombineGroup<l>;\ndef g : «K‸»<[]>;\n",
    "a template parameter": "class K<list<GICombine> «!l»> : GICombineGroup<«l‸»>;\n"
    "def g : K<«l» = []>;\ndef l;\n",
    "the variable of a sort": "defvar l = !sort(«!x», [G_OR], «x‸».Size);\ndef x;\n",
    "the key of a switch": "class K<int «!n»> { int N = !switch(«n‸», 1: «n», 2: 3, «n»); }\n",
    "a parameter named append": "class K<list<GICombine> «!append»> : GICombineGroup<[]> {\n"
    "let append Rules = «append‸»; }\n",
    "a variable": "defvar «!ops» = [G_OR];\nforeach op = «ops‸» in\n"
    + rule("(op $d, $a, 0)", name="r#op"),
    "a set": "def «!s» : GIOneOf<[G_AND, G_OR]>;\ndef t : GIInStep<«s», [G_OR, G_AND]>;\n"
    + rule("(«s‸» $d, $a, 0), (GIIsLegal «s», $d)", "(t $d, $a, («s» $a, $a))"),
    "a named expression": rule(
        "(G_OR $d, $a, GIConstant:$c), (GINe $«n», 0), (GILet $«!n», (GINot $c))",
        "(G_OR $d, $a, (GIAdd $«n‸», 1))",
    ),
    "a named type": rule(
        "(G_OR $d, $a, $b), (GILet $«!t», (GIWithWidth $a, 8)), (GITruncIsFree $a, $«t‸»)",
        '(G_TRUNC GITypeOf<"$«t»">:$low, $a), (G_ZEXT $d, $low)',
    ),
    "an operand that tests read": rule(
        "(not (G_ABS $v):$«a»), (G_OR $d, $«!a», $b), (GIAnyOf 0:$«a‸», (GISame $«a», $b))",
        "(COPY $d, $«a»)",
    ),
    "a local of one test": rule(
        "(G_OR $d, $a, $b), (not (G_ABS $v):$b),\n"
        "(GIAnyOf (GIAllOf (G_ABS $«!v»):$a, (not (GINonZero $«v‸»))), (G_BSWAP $v):$a)"
    ),
    "an operand that a class binds for tests": "class C<dag t> : GICombineRule<(defs root:$d),\n"
    "(match (G_OR $d, $«!a», $b), t), (apply (COPY $d, $b))>;\n"
    "def one : C<(GIAnyOf 0:$«a‸», (G_ABS $v):$«a»)>;\n",
    "a new pack": rule(
        "(G_BUILD_VECTOR $d, GIVariadic<>:$a)",
        "(GIEach (G_FREEZE $«!new», $a)), (G_BUILD_VECTOR $d, $«new‸»)",
    ),
}
HALF_TYPED = {
    "open brackets": "def r : GICombineRule<(defs root:$d), (match (G_OR $d, $«t», $b),\n"
    "(G_ADD $«!t», $a, \n(apply (COPY $d, $«t‸»\n",
    "open code": "def r : GICombineRule<(defs root:$d), (match (G_OR $d, $«!a», $b), [{ ${«a‸»}\n",
    "a record": rule("(G_OR $d, $a, 0)", name="«!r»") + "def g : GICombineGroup<[«r‸»,\n",
}


def plain(text):
    return re.sub("«!?|»", "", text)


@pytest.mark.parametrize("case", [*SOUND, *HALF_TYPED])
async def test_definition_and_references(editor, case):
    text = HEADER + (SOUND | HALF_TYPED)[case] + OTHER
    buffer, text = editor.open(plain(text), header=""), text.replace(CURSOR, "")
    found = await buffer.ask("references", context=types.ReferenceContext(True))
    assert buffer.marked(each.range for each in found) == text.replace("«!", "«")
    highlights = await buffer.ask("documentHighlight")
    assert buffer.marked(each.range for each in highlights) == text.replace("«!", "«")
    definition = await buffer.ask("definition")
    assert buffer.marked([definition.range]) == re.sub(r"«(\w+)»", r"\1", text).replace("«!", "«")
    uses = await buffer.ask("references", context=types.ReferenceContext(False))
    assert [each for each in found if each not in uses] == [definition]


@pytest.mark.parametrize("case", SOUND)
async def test_rename(editor, case):
    text = HEADER + SOUND[case] + OTHER
    buffer = editor.open(plain(text), header="")
    assert re.search(rf"«!{buffer.at(await buffer.ask('prepareRename'))}‸?»", text)
    renamed = editor.applied(await buffer.ask("rename", new_name="fresh"))
    assert renamed == {"rules.td": re.sub("«.*?»", "fresh", text).replace(CURSOR, "")}


K = "class K<dag p> : GICombineRule<(defs root:$d), (match p), (apply (COPY $d, $a‸))>;\n"
K += "def k : K<(COPY $d, $a)>;\n"
R = rule("(G_OR $d, $a, 0)", name="r‸")


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (rule("(G_OR $d, $a‸, $b)"), "$b", "already has a \\$b"),
        (rule("(G_OR $d, $a‸, $b)"), "1x", "not a valid name"),
        (R, "class", "not a valid name"),
        (R + OTHER, "other", "already defined"),
        (R, "G_ADD", "already defined"),
        (rule("(G_‸OR $d, $a, 0)"), "x", "not part of the rules"),
        (rule("(G_OR $d, $a, 0)").replace("CombineRule", "Combine‸Rule"), "x", "not part of"),
        ('def C‸ : GICombiner<"C", []>;', "x", "know the combiner"),
        ("// r‸\n", "x", "no operand or definition"),
        ("def r : GICombineRule<(defs root:$d), (match (COPY $d, $a‸)\n", "x", "syntax error"),
        (R + "def g : GICombineGroup<[r\n", "x", "may or may not"),
        (R + 'def g : GICombineGroup<[!cast<GICombine>("r")]>;', "x", "may or may not"),
        (R + "#ifdef X\ndef g : GICombineGroup<[r]>;\n#endif\n", "x", "may or may not"),
        (
            R.replace("r‸", "r1‸") + 'def g : GICombineGroup<[!cast<GICombine>("r" # 1)]>;',
            "x",
            "would not mean the same",
        ),
        (R + "class K<GICombine x> : GICombineGroup<[r, x]>;", "x", "would not mean the same"),
        ("foreach i = [1] in " + R.replace("r‸", "r#i") + "defvar v = r1‸;", "x", "put together"),
        (rule('(G_OR $d, $a‸, 0), !strconcat("return ${", "a};")'), "x", "put together"),
        (rule("(G_OR $d, $a‸, 0)", '!dag(COPY, [?, ?], ["d", "a"])'), "x", "put together"),
        (rule("(G_OR $d, $a‸, 0)\n#ifdef X\n, (GIHasOneUse $a)\n#endif\n"), "x", "#ifdef"),
        (K + "class L : K<(G_FREEZE $d, $a)>;", "x", "may or may not be the same"),
        (K + "def l : K<(G_FREEZE $d, $a), 1>;", "x", "may or may not be the same"),
        (K + "def l : K<(G_FREEZE $d, $a\n", "x", "may or may not be a use"),
        (K + "def l : K<(G_OR $d, $a, $x)>;", "x", "'l' already has"),
        ("def I : Instruction { let OutOperandList = (outs type0:$a‸); }", "x", "not in a rule"),
    ],
)
async def test_rename_refuses(editor, text, name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await editor.open(text).ask("rename", new_name=name)


SHARED = (
    rule("(G_OR $d, $a, 0)", name="shared")
    + "class C<dag p> : GICombineRule<(defs root:$d), (match p), (apply (COPY $d, $kept))>;\n"
)
USER = (
    HEADER + 'include "shared.td"\ndef mine : C<(G_SUB $d, $kept, 0)>;\n'
    'def K : GICombiner<"K", [shared, mine]>;\n'
)


@pytest.mark.parametrize("old", ["shared", "kept"])
async def test_rename_reaches_every_root_that_includes_a_file(editor, old):
    editor.write("shared.td", SHARED)
    editor.write("one.td", USER)
    editor.write("two.td", USER)
    editor.write("apart/own.td", HEADER + SHARED + 'def K : GICombiner<"K", [shared]>;\n')
    buffer = editor.open(SHARED.replace(old, old + CURSOR), "shared.td", header="")
    user = re.sub(rf"\b{old}\b(?!\.td)", "fresh", USER)
    assert editor.applied(await buffer.ask("rename", new_name="fresh")) == {
        "shared.td": SHARED.replace(old, "fresh"),
        "one.td": user,
        "two.td": user,
    }


async def test_rename_refuses_where_a_user_cannot_be_read(editor):
    editor.write("shared.td", SHARED)
    editor.write("one.td", USER)
    editor.write("two.td", 'include "missing.td"\n' + USER)
    buffer = editor.open(USER.replace("[shared", "[shared‸"), "one.td", header="")
    with pytest.raises(JsonRpcException, match=r"two\.td may use it"):
        await buffer.ask("rename", new_name="fresh")


@pytest.mark.parametrize(
    ("text", "file", "line"),
    [
        (rule("(G_O‸R $d, $a, 0)"), "Prelude.td", "G_OR"),
        (rule("(GIUl‸t $a, 0)"), "Extensions.td", "def GIUlt"),
        ('include "gicomb/Exten‸sions.td"', "Extensions.td", "// "),
    ],
)
async def test_definition_in_another_file(editor, text, file, line):
    found = await editor.open(text).ask("definition")
    path = path_of(found.uri)
    assert path.name == file
    assert line in path.read_text().split("\n")[found.range.start.line]


@pytest.mark.parametrize("code", ["RequestCancelled", "ContentModified"])
async def test_the_client_or_an_edit_of_any_file_stops_a_rename(editor, code):
    loops = "foreach i = 0...199 in foreach j = 0...199 in\n"
    buffer = editor.open(R + loops + rule("(G_OR $d, $a, j)", name="s#i#_#j"))
    other = editor.open(OTHER, "other.td")
    params = types.RenameParams(buffer.id, buffer.position(buffer.cursor), "fresh")
    request = editor.client.protocol.send_request_async("textDocument/rename", params, code)
    renaming = asyncio.ensure_future(request)
    for _ in range(2):  # The first of these overtakes the rename.
        await other.ask("documentSymbol")
    if code == "RequestCancelled":
        editor.client.cancel_request(types.CancelParams(code))
    else:
        other.replace("G_OR", "G_XOR")
    with pytest.raises(JsonRpcException) as stopped:
        await renaming
    assert stopped.value.code == types.LSPErrorCodes[code]
