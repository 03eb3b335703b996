"""One server for all the tests that need none of their own: a start costs more than most tests."""

import contextlib
import sys

import pytest
import pytest_asyncio
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client
from pytest_lsp.client import register_lsp_features

from tests.lsp.editor import Editor


def _recording_client():
    """Also keeps every publication and every edit that it is sent, in order."""
    client = make_test_lsp_client()
    client.published, client.edits = [], []

    def apply_edit(params):
        client.edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    def publish(params):
        client.diagnostics[params.uri] = params.diagnostics
        client.published.append(params)

    client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = publish
    features = {types.CLIENT_REGISTER_CAPABILITY: lambda params: None}
    register_lsp_features(client, features | {types.WORKSPACE_APPLY_EDIT: apply_edit})
    return client


@contextlib.asynccontextmanager
async def _server(capabilities, *options):
    command = [sys.executable, "-m", "gicomb", "lsp", *options]
    client = await ClientServerConfig(command, client_factory=_recording_client).start()
    try:
        client.result = await client.initialize_session(types.InitializeParams(capabilities))
        yield client
    finally:
        await client.shutdown_session()
        await client.stop()


@pytest.fixture(scope="session")
def server():
    """`async with server(capabilities, *options) as client` starts another."""
    return _server


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def client():
    async with _server(client_capabilities("visual-studio-code")) as started:
        yield started


@pytest_asyncio.fixture(loop_scope="session")
async def editor(client, tmp_path):
    folder = tmp_path / "my rules é"
    folder.mkdir()
    opened = Editor(client, folder)
    opened.set_workspace(True)
    client.messages.clear()
    client.published.clear()
    client.edits.clear()
    yield opened
    for buffer in opened.buffers.values():
        buffer.close()
    opened.set_workspace(False)
    assert not [m for m in client.messages if m.message.startswith("Error in")]
    assert not [
        d for each in client.published for d in each.diagnostics if d.code == "internal-error"
    ]
