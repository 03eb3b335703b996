import asyncio
import os

import pytest
from lsprotocol import types

from gicomb.lint.registry import CODES
from tests.lsp.editor import HEADER, Editor, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

SOUND = rule("(G_SUB $d, $a, 0)", name="sound")
FRAGMENT = "def zero : GICombinePatFrag<(outs root:$d), (ins $a), [(pattern (G_SUB $d, $a, 0))]>;\n"


def combiner(*names):
    return f'def C : GICombiner<"C", [{", ".join(names)}]>;\n'


def many_rules(count=80):
    """Enough that a whole check is not instant, so that a quick pass runs before it."""
    names = [f"r{n}" for n in range(count)]
    rules = (rule(f"(G_LSHR $d, $a, {n})", name=name) for n, name in enumerate(names))
    return "".join(rules) + combiner(*names)


async def test_unsaved_text_is_checked_as_it_changes(editor):
    editor.write("rules.td", "what is on disk does not count")
    buffer = editor.open(SOUND + combiner("sound"))
    assert await buffer.diagnostics() == []
    buffer.replace("G_SUB", "G_USB")
    assert await buffer.errors() == [("unknown-name", "G_USB")]
    buffer.replace("G_USB", "G_SUB")
    assert await buffer.diagnostics() == []


@pytest.mark.parametrize(
    "typed",
    [
        "def half : GICombineRule<\n  (defs root:$d),\n  (match (G_ADD $d, ",
        "def half : GICombineRule<(defs root:$d), (match (G_ADD $d, $a, $b), [{ return ",
        'def half : GICombineRule<(defs root:$d), (match (G_ADD GITypeOf<"$',
        "def ",
    ],
)
async def test_a_half_typed_rule_hides_no_other_finding(editor, typed):
    before, after = rule("(G_ADD $d, $a, 0)", "(COPY $d, $one)"), rule("(G_OR $d, $a)", name="s")
    errors = await editor.open(f"{before}{typed}\n{after}").errors()
    assert [code for code, _ in errors] == ["unknown-operand", "syntax", "operand-count"]


async def test_open_code_does_not_run_on_into_the_next_rule(editor):
    """Up to the next rule's `}]`, the text would be one legal rule."""
    after = rule("(G_OR $d, $a, $b), [{ return ${lost}; }]", name="s")
    text = f"// Not code: [{{\n{rule('(G_ADD $d, $a, $b), [{ return ok(); }]')}{after}"
    buffer = editor.open(text + combiner("r", "s"))
    assert await buffer.errors() == [("unknown-operand", "${lost}")]
    buffer.replace("ok(); }]", "ok(")
    assert await buffer.errors() == [("syntax", "[{"), ("unknown-operand", "${lost}")]


async def test_an_edit_reaches_the_open_files_that_include_it(editor):
    editor.write("frags.td", FRAGMENT)
    text = f'include "frags.td"\n{rule("(zero $d, $a)")}{combiner("r")}'
    editor.write("rules.td", HEADER + text)
    root, included = editor.open(text), editor.open(FRAGMENT, "frags.td", header="")
    assert await root.errors() == await included.errors() == []
    included.replace("zero", "nought")
    assert await root.errors() == [("unknown-name", "zero")]
    included.close()
    assert await root.errors() == []
    assert not editor.client.diagnostics[included.uri]


async def test_an_error_in_a_closed_file_shows_where_it_is_reached(editor):
    path = editor.write("frags.td", FRAGMENT.replace("$a, 0", "$a"))
    buffer = editor.open(f'include "frags.td"\n{rule("(zero $d, $a)")}{combiner("r")}')
    [found] = await buffer.diagnostics()
    assert (found.code, buffer.at(found.range)) == ("operand-count", "zero")
    assert found.message.startswith("in frags.td:1: ")
    assert found.related_information[0].location.uri == path.as_uri()

    path.write_text(FRAGMENT)
    event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    assert await buffer.diagnostics() == []


async def test_a_missing_include_is_an_error_until_the_file_exists(editor):
    buffer = editor.open('include "later.td"\n')
    assert await buffer.errors() == [("include", '"later.td"')]
    editor.open("", "later.td", header="")
    assert await buffer.errors() == []


async def test_a_fault_in_the_settings_is_shown_until_it_is_put_right(editor):
    settings = editor.write("gicomb.toml", "roots = [")
    buffer = editor.open(SOUND + combiner("sound"))
    [found] = await buffer.diagnostics()
    assert "gicomb.toml" in found.message
    settings.write_text("")
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(buffer.id))
    assert await buffer.diagnostics() == []


async def test_a_wrong_llvm_on_the_command_line_is_shown(server, tmp_path):
    async with server(types.ClientCapabilities(), "--llvm", str(tmp_path)) as client:
        [found] = await Editor(client, tmp_path).open(SOUND).diagnostics()
        assert "is not an LLVM install" in found.message


async def test_a_buffer_that_is_no_file(editor):
    buffer = editor.open_uri("untitled:Untitled-1", HEADER + rule("(G_USB $d, $a, 0)"))
    assert await buffer.errors() == [("unknown-name", "G_USB")]


async def test_a_burst_of_edits_publishes_nothing_stale(editor):
    buffer = editor.open(many_rules())
    await buffer.diagnostics()
    typed = {}
    for number in range(30):
        old, new = typed.get(buffer.version, "G_LSHR"), f"G_TYPO{number}"
        buffer.replace(old, new)
        typed[buffer.version] = new
        await asyncio.sleep(0.004 * (number % 4))
    assert await buffer.errors() == [("unknown-name", "G_TYPO29")]
    published = [p for p in editor.client.published if p.uri == buffer.uri and p.version > 1]
    assert [p.version for p in published] == sorted(p.version for p in published)
    for each in published:
        [error] = [d for d in each.diagnostics if d.severity == 1]
        assert f"'{typed[each.version]}'" in error.message


async def test_a_lint_that_compares_rules_follows_an_edit_and_does_not_flicker(editor):
    buffer = editor.open(many_rules())
    assert await buffer.diagnostics() == []
    buffer.replace("$a, 7)", "$a, 6)")
    [found] = await buffer.diagnostics()
    assert (found.code, buffer.at(found.range)) == ("shadowed-rule", "r7")

    editor.client.published.clear()
    buffer.replace("def r0", "// a new line\ndef r0")
    [moved] = await buffer.diagnostics()
    assert buffer.at(moved.range) == "r7"
    assert [list(each.diagnostics) for each in editor.client.published] == [[moved]]


async def test_a_name_that_only_a_proof_finds_is_never_called_unknown(editor):
    made = 'foreach n = ["fold"] in def !strconcat(n, "_", "it") : GIDefMatchData<"int">;\n'
    user = rule("(G_ADD $d, $a, $b), [{ return ${m}; }]", "[{ f(); }]", "u", "root:$d, fold_it:$m")
    buffer = editor.open(made + user + many_rules())
    await buffer.diagnostics()
    buffer.replace("f();", "g();")
    await buffer.diagnostics()
    assert len(editor.client.published) >= 2
    assert not [d for p in editor.client.published for d in p.diagnostics if d.severity == 1]


async def test_a_reply_does_not_wait_for_a_slow_check(editor):
    loops = "foreach i = 0...199 in foreach j = 0...199 in\n"
    buffer = editor.open(
        rule("(G_SUB‸ $d, $a, 0)") + loops + rule("(G_OR $d, $a, j)", name="s#i#_#j")
    )
    assert "(G_SUB $dst" in (await buffer.ask("hover")).contents.value
    assert buffer.uri not in {each.uri for each in editor.client.published}


async def test_quick_fixes(editor):
    code = rule("(G_USB $d, $a, 0)") + rule("(G_OR $d, $a, $b), [{ return f($b); }]", name="s")
    buffer = editor.open(code.replace("\n", "\r\n"))
    await buffer.diagnostics()
    fix = (await buffer.actions("G_USB"))["change to 'G_SUB'"]
    assert editor.applied(fix.edit) == {"rules.td": buffer.text.replace("G_USB", "G_SUB")}

    fixes = [a for a in (await buffer.actions("$b); }]")).values() if hasattr(a, "edit")]
    braced, silenced = (editor.applied(each.edit)["rules.td"] for each in fixes)
    assert braced == buffer.text.replace("f($b)", "f(${b})")
    assert "// gicomb: ignore[dollar-without-braces]\r\n" in silenced


@pytest.mark.parametrize("selected", [False, True])
async def test_a_pattern_is_offered_with_or_without_its_hint(editor, selected):
    editor.write("gicomb.toml", 'select = ["default", "prefer-pattern"]' * selected)
    buffer = editor.open(CODES["prefer-pattern"].bad + combiner("r"))
    assert [d.code for d in await buffer.diagnostics()] == ["prefer-pattern"] * selected
    context = types.CodeActionContext([])
    found = await buffer.ask("codeAction", range=buffer.range_of("G_ABS"), context=context)
    (action,) = (each for each in found if each.title.startswith("change to"))
    assert action.kind == ("quickfix" if selected else "refactor.rewrite")
    changed = buffer.text.replace("wip_match_opcode G_ABS", "G_ABS $dst, $src")
    assert editor.applied(action.edit) == {"rules.td": changed}


async def test_a_second_listing_in_another_file_is_silenced_in_this_one(editor):
    editor.write("library.td", SOUND + "def group : GICombineGroup<[sound]>;\n")
    buffer = editor.open('include "library.td"\n' + combiner("sound", "group"))
    assert [d.code for d in await buffer.diagnostics()] == ["listed-twice"]
    action = (await buffer.actions("sound"))["ignore listed-twice here"]
    silenced = buffer.text.replace("def C", "// gicomb: ignore[listed-twice]\ndef C")
    assert editor.applied(action.edit) == {"rules.td": silenced}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_positions_in_text_that_is_not_ascii(server, tmp_path, encoding):
    """This client also has none of the protocol's options."""
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    async with server(types.ClientCapabilities(general=general)) as client:
        assert client.result.capabilities.position_encoding == encoding
        editor = Editor(client, tmp_path, encoding)
        text = "// \u2028 \f 😀\n" + rule("/* é😀漢 */ (G_SUB $d, /* 😀 */ $a‸, 0)")
        buffer = editor.open((HEADER + text + combiner("r")).replace("\n", "\r\n"), header="\ufeff")
        assert await buffer.diagnostics() == []
        assert buffer.at((await buffer.ask("hover")).range) == "$a"
        renamed = editor.applied(await buffer.ask("rename", new_name="x"))
        assert renamed == {"rules.td": buffer.text.replace("$a", "$x")}
        assert [symbol.name for symbol in await buffer.ask("documentSymbol")] == ["r", "C"]
        buffer.replace("G_SUB", "/*😀*/G_USB")
        assert await buffer.errors() == [("unknown-name", "G_USB")]
    assert client._server.returncode == 0


async def test_llvms_own_rules_have_no_error(editor, llvm):
    path = llvm.include_dir / "llvm/Target/GlobalISel/Combine.td"
    text = path.read_text().replace("def add_sub_reg:", "def add_sub_reg‸:")
    buffer = editor.open_uri(path.as_uri(), text.replace("def add_sub_reg ", "def add_sub_reg‸ "))
    assert await buffer.errors() == []
    assert "of `all_combines`" in (await buffer.ask("hover")).contents.value
    with pytest.raises(Exception, match="outside the workspace"):
        await buffer.ask("rename", new_name="other")
    buffer.replace("(G_SUB $", "(G_USB $")
    assert await buffer.errors() == [("unknown-name", "G_USB")]


async def test_a_pipe_is_not_read(editor):
    os.mkfifo(editor.folder / "pipe.td")
    assert await editor.open('include "pipe.td"\n').errors() == [("include", '"pipe.td"')]


@pytest.mark.parametrize("name", ["rules.td", "more.td", "gicomb.toml"])
async def test_a_file_that_is_saved_as_utf_16(editor, name):
    text = 'include "more.td"\n'
    texts = {"rules.td": HEADER + text, "more.td": "def more;\n", "gicomb.toml": "defines = []\n"}
    for each, content in texts.items():
        editor.write(each, content)
    (editor.folder / name).write_text(texts[name], "utf-16")
    (found,) = await editor.open(text).diagnostics()
    assert f"{name}': it is UTF-16" in found.message
