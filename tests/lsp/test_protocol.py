"""What LSP 3.17 requires of a server, seen in the JSON itself."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import count

import pytest

from gicomb.lsp.inputs import Texts
from tests.lsp.editor import HEADER

TEXT = f"""{HEADER}\
def data : GIDefMatchData<"int">;
// The `comment` of **r**.
def r : GICombineRule<(defs root:$d, data:$unused),
  (match (G_ADD $d, $a, 0, (MIFlags NoSWrap))), (apply [{{ f(); }}])>;
def C : GICombiner<"CImpl", [r]>;
"""
NOT_JSON, INVALID, NO_METHOD, BAD_PARAMS, TOO_EARLY = -32700, -32600, -32601, -32602, -32002
FAILED = -32803


class Server:
    def __init__(self, process):
        self.process, self.ids, self.others = process, count(1), []

    def send(self, body):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        lines = iter(lambda: self.process.stdout.readline().strip(), b"")
        headers = dict(line.split(b": ") for line in lines)
        return json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))

    def reply(self, id):
        while "method" in (message := self.receive()):
            self.others.append(message)
            if message["method"] == "workspace/applyEdit":
                self.send({"id": message["id"], "result": {"applied": True}})
        assert message["id"] == id
        return message["error"]["code"] if "error" in message else message["result"]

    def notify(self, method, params=None):
        self.send({"method": method} | ({} if params is None else {"params": params}))

    def ask(self, method, params=None):
        """Gives the result, or the code of the error."""
        id = next(self.ids)
        self.send({"id": id, "method": method} | ({} if params is None else {"params": params}))
        return self.reply(id)

    def open(self, uri):
        item = {"uri": uri, "languageId": "tablegen", "version": 1, "text": TEXT}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def heard(self, method):
        return [each["params"] for each in self.others if each["method"] == method]


@contextmanager
def started(capabilities=None):
    command, pipe = [sys.executable, "-m", "gicomb", "lsp"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:
        (watchdog := threading.Timer(120, process.kill)).start()
        try:
            server = Server(process)
            if capabilities is not None:
                assert "capabilities" in server.ask("initialize", {"capabilities": capabilities})
                server.notify("initialized", {})
            yield server
        finally:
            watchdog.cancel()
            process.kill()


def at(uri, word, **more):
    before = TEXT[: TEXT.index(word)].split("\n")
    place = {"line": len(before) - 1, "character": len(before[-1])}
    span = {"start": place, "end": place}
    return {"textDocument": {"uri": uri}, "position": place, "range": span, **more}


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "rules.td").as_uri()


@pytest.fixture(scope="module")
def bare():
    """A server whose client declares nothing."""
    with started({}) as server:
        yield server


def test_the_life_cycle(uri):
    with started() as server:
        server.open(uri)
        for method in "textDocument/hover", "shutdown", "no/such":
            assert server.ask(method) == TOO_EARLY
        assert server.ask("initialize", {}) == BAD_PARAMS
        assert server.ask("gicomb/settled") == TOO_EARLY
        assert "capabilities" in server.ask("initialize", {"capabilities": {}})
        assert server.ask("initialize", {"capabilities": {}}) == INVALID
        assert server.ask("gicomb/settled") is None
        assert server.ask("shutdown", {}) is None
        server.open(uri)
        for method in "textDocument/hover", "shutdown", "initialize", "no/such", "exit":
            assert server.ask(method) == INVALID
        server.notify("exit")
        assert (server.process.wait(), server.others, server.process.stdout.read()) == (0, [], b"")


@pytest.mark.parametrize("capabilities", [None, {}])
def test_an_exit_with_no_shutdown(capabilities):
    with started(capabilities) as server:
        server.notify("exit")
        assert server.process.wait() == 1


@pytest.mark.parametrize(
    ("body", "id", "code"),
    [
        (b"{", None, NOT_JSON),
        (b'"\xff"', None, NOT_JSON),
        (b"[]", None, INVALID),
        (b'{"id": "a", "method": "shutdown"}', "a", INVALID),
        ({"id": 0}, 0, INVALID),
        ({"id": 0, "method": 5}, 0, INVALID),
        ({"id": [], "method": "shutdown"}, None, INVALID),
        ({"id": 0, "method": "no/such"}, 0, NO_METHOD),
        ({"id": 0, "method": "$/such", "params": [1]}, 0, NO_METHOD),
        ({"id": 0, "method": "textDocument/formatting"}, 0, NO_METHOD),
        ({"id": 0, "method": "exit"}, 0, NO_METHOD),
    ],
)
def test_a_message_that_cannot_be_served(bare, body, id, code):
    bare.send(body)
    assert bare.reply(id) == code


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("textDocument/hover", {"position": None}),
        ("textDocument/hover", {"position": {"line": -1, "character": 0}}),
        ("textDocument/hover", {"position": {"line": "1", "character": 0}}),
        ("textDocument/hover", {"position": {"line": 1.5, "character": 0}}),
        ("textDocument/hover", {"textDocument": {"uri": 5}}),
        ("textDocument/rename", {"newName": None}),
        ("textDocument/references", {}),
        ("textDocument/codeAction", {"context": {"diagnostics": [], "only": [{}]}}),
        ("workspace/symbol", {"query": []}),
        ("completionItem/resolve", {}),
        ("workspace/executeCommand", {"command": "no.such"}),
        ("workspace/executeCommand", {"command": "gicomb.verify"}),
        ("workspace/executeCommand", {"command": "gicomb.verify", "arguments": [{}]}),
        ("workspace/executeCommand", {"command": "gicomb.applyEdit", "arguments": [1, 2]}),
    ],
)
def test_bad_parameters(bare, uri, method, change):
    for params in at(uri, "G_ADD") | change, None, [], {}:
        assert bare.ask(method, params) == BAD_PARAMS


def test_a_bad_notification_gets_no_reply(bare):
    bare.others.clear()
    for method in "textDocument/didOpen", "$/cancelRequest", "$/such", "shutdown":
        bare.notify(method, {})
    assert bare.ask("gicomb/settled") is None
    assert bare.others == []


def test_a_file_need_not_be_open_or_named_in_utf8(bare, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.td")
    assert bare.ask("textDocument/definition", at(path.as_uri(), "r]")) == FAILED
    path.write_text(TEXT)
    assert bare.ask("textDocument/definition", at(path.as_uri(), "r]"))["uri"] == path.as_uri()


def answers(server, uri):
    server.others.clear()
    server.open(uri)
    server.ask("gicomb/settled")
    [unused] = server.heard("textDocument/publishDiagnostics")[-1]["diagnostics"]
    opcodes = server.ask("textDocument/completion", at(uri, "G_ADD"))["items"]
    flags = server.ask("textDocument/completion", at(uri, "NoSWrap"))["items"]
    context = {"diagnostics": [unused], "triggerKind": 99}
    return {
        "tags": unused.get("tags"),
        "hover": server.ask("textDocument/hover", at(uri, "r]"))["contents"],
        "resolved": server.ask("completionItem/resolve", opcodes[0])["documentation"],
        "kinds": (
            max(item["kind"] for item in flags),
            server.ask("textDocument/documentSymbol", at(uri, "data"))[0]["kind"],
            server.ask("workspace/symbol", {"query": "data"})[-1]["kind"],
        ),
        "actions": server.ask("textDocument/codeAction", at(uri, "unused", context=context)),
    }


def test_a_client_that_declares_nothing(bare, uri):
    got = answers(bare, uri)
    assert (got["tags"], got["kinds"], got["hover"]["kind"]) == (None, (12, 5, 5), "plaintext")
    assert got["hover"]["value"].startswith("def r :")
    assert "\nRule 0 of C\n" in got["hover"]["value"]
    assert got["hover"]["value"].endswith("\nThe `comment` of **r**.")
    assert isinstance(got["resolved"], str) and "`" not in got["resolved"]
    assert got["actions"] == []


def test_a_client_that_declares_more_than_the_server_knows(uri):
    kinds, formats = {"valueSet": [*range(1, 40)]}, ["html", "markdown", "plaintext"]
    literals = {"codeActionKind": {"valueSet": ["quickfix", "new"]}}
    text = {
        "hover": {"contentFormat": formats},
        "completion": {
            "completionItem": {"documentationFormat": formats[::-1]},
            "completionItemKind": kinds,
        },
        "documentSymbol": {"symbolKind": kinds},
        "publishDiagnostics": {"tagSupport": kinds},
        "codeAction": {"codeActionLiteralSupport": literals},
    }
    with started({"textDocument": text}) as server:
        got = answers(server, uri)
    assert (got["tags"], got["kinds"]) == ([1], (20, 23, 5))
    assert (got["hover"]["kind"], got["resolved"]["kind"]) == ("markdown", "plaintext")
    assert "edit" in got["actions"][0] and "isPreferred" not in got["actions"][0]


def test_a_fix_is_a_command_for_a_client_with_no_literals(uri):
    with started({"workspace": {"applyEdit": True}}) as server:
        fix = answers(server, uri)["actions"][0]
        assert fix.keys() == {"title", "command", "arguments"}
        assert server.ask("workspace/executeCommand", fix) is None
        change = {"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": ""}]}
        server.notify("textDocument/didChange", change)
        assert server.ask("workspace/executeCommand", fix) == FAILED
    [applied] = server.heard("workspace/applyEdit")
    assert [edit["newText"] for edit in applied["edit"]["changes"][uri]] == [""]


@pytest.mark.parametrize(
    ("still", "age"),
    [(["st_ctime"], 100), (["st_mtime"], 100), (["st_ctime", "st_mtime"], 0)],
    ids=["windows", "mtime-put-back", "coarse-clock"],
)
def test_a_change_on_disk_is_seen_though_a_time_stands_still(tmp_path, monkeypatch, still, age):
    (path := tmp_path / "a.td").write_text("one")
    real = path.stat()
    status = type("Status", (), {name: getattr(real, name) for name in dir(real) if "st_" in name})

    def move(names, seconds):
        for name in names:
            setattr(status, name, getattr(status, name) + seconds)
            setattr(status, f"{name}_ns", getattr(status, f"{name}_ns") + seconds * 10**9)

    move(times := {"st_ctime", "st_mtime"}, -age)
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path: status)
        assert (texts := Texts()).read(str(path)) == "one"
        path.write_text("two")
        move(times.difference(still), 1)
        assert texts.read(str(path)) == "two"
