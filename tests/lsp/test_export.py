"""The actions that export the rule at the cursor, and the quick fix of `not-upstream`."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gicomb.export.driver import export_rules
from tests.lsp.editor import HEADER, Editor, path_of, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

NESTED = "// Why.\n" + rule("(G_SUB‸ $d, (G_ADD $a, $b), $b)")
TABLEGEN, TEST, ALIVE2 = (
    f"export this rule {to}" for to in ("for llvm-tblgen", "as a MIR test", "for Alive2")
)
REPLACE = "replace this rule with its export"


def run(editor, *arguments):
    params = types.ExecuteCommandParams("gicomb.export", [*arguments])
    return asyncio.ensure_future(editor.client.workspace_execute_command_async(params))


async def choose(editor, buffer, title):
    command = (await buffer.actions("G_SUB"))[title]
    assert command.command in editor.client.result.capabilities.execute_command_provider.commands
    return run(editor, *command.arguments)


@pytest.mark.parametrize(
    ("only", "titles"),
    [
        (None, {TABLEGEN, TEST, ALIVE2, REPLACE, "verify this rule"}),
        (["refactor"], {TABLEGEN, TEST, ALIVE2, REPLACE}),
        (["refactor.rewrite"], {REPLACE}),
        (["quickfix", "source"], set()),
    ],
)
async def test_only_the_kinds_that_are_asked_for_are_offered(editor, only, titles):
    buffer = editor.open(NESTED)
    context = types.CodeActionContext([], only)
    found = await buffer.ask("codeAction", range=buffer.range_of("apply"), context=context)
    assert {action.title for action in found} == titles


@pytest.mark.parametrize(
    ("title", "to", "name"), [(TABLEGEN, "tablegen", "r-2.upstream.td"), (ALIVE2, "alive2", "r.ll")]
)
async def test_unsaved_text_is_exported_to_a_new_file(editor, title, to, name):
    taken, buffer = editor.write("r.upstream.td", "mine"), editor.open(NESTED)
    export = await choose(editor, buffer, title)
    assert await buffer.ask("hover") and not export.done()
    uri = await export
    assert path_of(uri) == editor.folder / name and editor.client.shown_documents[-1].uri == uri
    assert path_of(uri).read_text() == export_rules(editor.write("rules.td", buffer.text), to).text
    assert taken.read_text() == "mine"


@pytest.mark.solver_bound
async def test_a_mir_test_has_run_in_llc(editor, llvm):
    editor.write("gicomb.toml", f'llvm = "{llvm.prefix}"')
    buffer = editor.open(NESTED)
    text = path_of(await (await choose(editor, buffer, TEST))).read_text()
    assert "# RUN: llc " in text and "; CHECK" in text and "G_SUB" in text


async def test_a_failure_is_shown_and_writes_nothing(editor):
    buffer = editor.open(NESTED)
    assert await (await choose(editor, buffer, TEST)) is None
    assert await run(editor, buffer.uri, "replace", "missing") is None
    first, second = (each.message for each in editor.client.messages)
    assert "set 'llvm' in gicomb.toml" in first and "there is no rule 'missing'" in second
    assert not any(editor.folder.iterdir()) and not editor.client.edits


@pytest.mark.parametrize(
    "arguments", [[], ["u", "pdf", "r"], ["u", "alive2"], ["u", "replace", "r", "s"], ["u", [], 1]]
)
async def test_bad_arguments(editor, arguments):
    with pytest.raises(JsonRpcException) as refused:
        await run(editor, *arguments)
    assert refused.value.code == types.ErrorCodes.InvalidParams


async def test_the_quick_fix_and_the_rewrite_replace_the_def(editor):
    editor.write("gicomb.toml", 'select = ["not-upstream"]')
    buffer = editor.open(NESTED)
    assert [buffer.at(d.range) for d in await buffer.diagnostics()] == ["G_ADD"]
    fix = (await buffer.actions("G_ADD"))["replace 'r' with its export for llvm-tblgen 22"]
    assert await (await choose(editor, buffer, REPLACE)) == buffer.uri
    assert editor.client.edits == [fix.edit]

    fixed = editor.applied(fix.edit)["rules.td"]
    assert fixed.startswith(f"{HEADER}// Why.\n") and fixed.count("Why") == 1
    buffer.replace(buffer.text, fixed)
    assert await buffer.diagnostics() == []


async def test_no_edit_is_sent_for_text_that_has_changed(editor):
    buffer = editor.open(NESTED)
    export = await choose(editor, buffer, REPLACE)
    buffer.replace("Why", "Because")
    await export
    versions = [each.document_changes[0].text_document.version for each in editor.client.edits]
    assert versions in ([], [buffer.version])


async def test_a_rule_of_a_loop_can_be_exported_but_not_replaced(editor):
    buffer = editor.open(f"foreach n = [1, 2] in\n{rule('(G_SUB $d, $a, n)', name='r#n')}")
    titles = {title for title in await buffer.actions("G_SUB") if "export" in title}
    assert titles == {
        each.replace("this rule", "these 2 rules") for each in (TABLEGEN, TEST, ALIVE2)
    }


async def test_a_client_that_takes_no_edit_from_a_command_gets_it_in_the_action(server, tmp_path):
    kinds = types.ClientCodeActionLiteralOptions(types.ClientCodeActionKindOptions(["refactor"]))
    actions = types.CodeActionClientCapabilities(code_action_literal_support=kinds)
    documents = types.TextDocumentClientCapabilities(code_action=actions)
    async with server(types.ClientCapabilities(text_document=documents)) as client:
        editor = Editor(client, tmp_path)
        action = (await editor.open(NESTED).actions("G_SUB"))[REPLACE]
        assert action.command is None
        assert "(G_ADD $add, " in editor.applied(action.edit)["rules.td"]
