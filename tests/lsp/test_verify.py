import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import rule

pytestmark = pytest.mark.asyncio(loop_scope="session")

RULES = (
    rule("(G_SUB‸ $d, $a, 0)", name="right")
    + rule("(G_SUB $d, $a, 1)", name="wrong")
    + rule("(G_SUB $d, $a, 2)", "[{ f(); }]", name="opaque")
    + 'def C : GICombiner<"C", [right, wrong, opaque]>;\n'
)


def run(editor, command):
    params = types.ExecuteCommandParams(command.command, command.arguments)
    return asyncio.ensure_future(editor.client.workspace_execute_command_async(params))


async def test_verdicts_are_shown_until_the_text_changes(editor):
    buffer = editor.open(RULES)
    assert await buffer.actions("f();") == {}
    action = (await buffer.actions("$a, 0"))["verify this rule"]
    lenses = await buffer.ask("codeLens")
    assert [buffer.at(lens.range) for lens in lenses] == ["right", "wrong"]

    proofs = run(editor, action), run(editor, lenses[1].command)
    assert await buffer.ask("hover")
    assert not any(proof.done() for proof in proofs)
    assert await asyncio.gather(*proofs) == [{"right": "proved"}, {"wrong": "refuted"}]
    shown = {buffer.at(d.range): d for d in await buffer.diagnostics()}
    assert shown["right"].severity == types.DiagnosticSeverity.Information
    assert shown["wrong"].severity == types.DiagnosticSeverity.Error
    assert "proved: at every width from 1 to 128" in shown["right"].message
    assert "%a = 0x" in shown["wrong"].message
    assert {m.message for m in editor.client.messages} == {d.message for d in shown.values()}

    buffer.replace("$a, 1", "$a, 3")
    assert await buffer.diagnostics() == []


async def test_an_edit_stops_a_proof(editor):
    buffer = editor.open(RULES)
    proof = run(editor, (await buffer.ask("codeLens"))[0].command)
    await buffer.ask("hover")
    buffer.replace("$a, 0", "$a, 3")
    with pytest.raises(JsonRpcException) as stopped:
        await proof
    assert stopped.value.code == types.LSPErrorCodes.ContentModified
    assert await buffer.diagnostics() == []


async def test_a_rule_with_errors_is_not_verified(editor):
    buffer = editor.open(RULES.replace("$a, 0", "$a"))
    with pytest.raises(JsonRpcException, match="'right' has errors"):
        await run(editor, (await buffer.ask("codeLens"))[0].command)
