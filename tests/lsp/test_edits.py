"""An editor is offered no rename and no fix that changes more than it says."""

from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import CURSOR, HEADER, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

CASES = Path(__file__).parent.parent / "cases" / "edits"
FIRST, SECOND = (rule("(G_OR $d, $a, 0)", name=name) for name in ("a‸", "b"))
BY_NAME = 'def C : GICombiner<"C", !instances<GICombineRule>()>;\n'


@pytest.mark.parametrize(
    ("case", "before_cursor", "name", "reason"),
    [
        ("rename-order", "def a_first", "z_first", "'b_second' would be tried before 'a_first'"),
        ("rename-ifdef", "$o, $x", "y", "'#ifdef' hides the 'x' at .*:5:"),
        ("rename-name-in-cxx", "def fold_add", "other", r"the C\+\+ of 'fold_add' would change"),
    ],
)
async def test_cases(editor, case, before_cursor, name, reason):
    text = (CASES / f"{case}.td").read_text().replace(before_cursor, before_cursor + CURSOR)
    with pytest.raises(JsonRpcException, match=reason):
        await editor.open(text, header="").ask("rename", new_name=name)


@pytest.mark.parametrize(
    ("text", "others", "reason"),
    [
        (FIRST + SECOND + f"#ifdef X\n{BY_NAME}#endif\n", {}, "with -DX: 'b' would be tried"),
        (
            FIRST + SECOND + 'def C : GICombiner<"C", !sort(r, [b, a], !cast<string>(r))>;\n',
            {},
            "'b' would be tried before 'a'",
        ),
        (FIRST + "#ifdef X\ndef z;\n#endif\n", {}, "hides the 'z'"),
        (
            FIRST + SECOND,
            {"far/down/root.td": f'#ifdef X\ninclude "HOME/rules.td"\n{BY_NAME}#endif\n'},
            "in root.td with -DX: 'b' would be tried",
        ),
        (
            FIRST + '#ifdef X\ninclude "HOME/i.inc"\n#endif\n',
            {"i.inc": "class K : GICombineGroup<[a]>;"},
            "hides the 'a' at .*i.inc",
        ),
        (
            FIRST + rule("(G_OR $d, $a, 1)", name="m").replace("G_OR", "G_AND") + BY_NAME,
            {},
            "'m' would be numbered before 'a'",
        ),
        (
            FIRST + "".join(f"#ifdef M{number}\n#endif\n" for number in range(9)),
            {},
            "limit of 256",
        ),
    ],
)
async def test_rename_refuses(editor, text, others, reason):
    editor.write("rules.td", HEADER + (text := text.replace("HOME", str(editor.folder))))
    for name, other in others.items():
        editor.write(name, other.replace("HOME", str(editor.folder)))
    with pytest.raises(JsonRpcException, match=reason):
        await editor.open(text).ask("rename", new_name="z")


OWN_X = rule("(G_ABS $d, $x‸)", "(COPY $d, $x)", name="own")
OTHER_X = rule("(G_CTLZ $d, $x)", "[{ f(${x}); }]", name="other")
SHARED = "class K<dag m> : GICombineRule<(defs root:$d), m, (apply (COPY $d, $x))>;\n"
USER = "def own : K<(match (G_ABS $d, $x‸))>;\n"
NAMED = 'class N<dag m> : GICombineRule<(defs root:$d), m, (apply "f_" # NAME # "();")>;\n'


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"#ifndef X\n{OWN_X}#else\n{OTHER_X.replace('other', 'own')}#endif\n", "hides the 'x'"),
        (
            f"{SHARED}{USER}#ifdef X\ndef b : K<(match (G_CTLZ $d, $x))>;\n#endif\n",
            "may or may not",
        ),
        (f"{OWN_X}#ifdef X\n{SHARED}#endif\n", "hides the 'x'"),
        (NAMED + "def a‸ : N<(match (G_ABS $d))>;\n", r"C\+\+ would change"),
        (FIRST.replace(", 0)", ")") + SECOND + BY_NAME, "'b' would be numbered before 'a'"),
    ],
    ids=["other version", "same class", "hidden class", "faulty with NAME", "faulty and sorted"],
)
async def test_rename_refuses_for_text_that_is_not_lowered(editor, text, reason):
    with pytest.raises(JsonRpcException, match=reason):
        await editor.open(text).ask("rename", new_name="z")


async def test_a_hidden_rule_with_an_operand_of_that_name_stops_no_rename(editor):
    hidden = f"#ifdef X\n{OTHER_X}#endif\n"
    buffer = editor.open(OWN_X + hidden)
    renamed = editor.applied(await buffer.ask("rename", new_name="z"))
    assert renamed == {"rules.td": buffer.text.replace("$x)", "$z)", 2)}


async def test_a_rule_of_a_written_list_may_be_renamed_past_another(editor):
    second = rule("(G_ABS $d, $d2)", "[{ g(); }]", name="b")
    buffer = editor.open(FIRST + second + 'def C : GICombiner<"C", [a, b]>;\n')
    renamed = editor.applied(await buffer.ask("rename", new_name="z"))
    assert renamed == {"rules.td": buffer.text.replace("def a ", "def z ").replace("[a,", "[z,")}


async def test_rename_is_made_where_the_order_stays(editor):
    buffer = editor.open(FIRST + SECOND + f"#ifdef X\n// a\n{BY_NAME}#endif\n")
    renamed = editor.applied(await buffer.ask("rename", new_name="a1"))
    assert renamed == {"rules.td": buffer.text.replace("def a ", "def a1 ")}


@pytest.mark.parametrize("is_borrowed", [False, True])
async def test_a_fix_is_offered_only_if_it_holds_with_every_macro(editor, is_borrowed):
    text = rule("(G_ABS $d, $a)", "[{ f(); }]", defs="root:$d, register_matchinfo:$m")
    borrower = "def b : GICombineRule<r.Defs, (match (G_CTLZ $d, $a)), (apply [{ f(${m}); }])>;"
    buffer = editor.open(f"{text}#ifdef X\n{borrower * is_borrowed}\n#endif\n")
    await buffer.diagnostics()
    titles = await buffer.actions("$m)")
    assert "ignore unused-match-data here" in titles
    assert ("remove $m" in titles) != is_borrowed
