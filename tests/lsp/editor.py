"""A small editor on pytest-lsp's client. In its texts, `‸` marks the cursor."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsprotocol import types

CURSOR = "‸"
HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def rule(match, apply="(GIReplaceReg $d, $a)", name="r", defs="root:$d"):
    parts = f"(defs {defs}),\n  (match {match}),\n  (apply {apply})"
    return f"def {name} : GICombineRule<\n  {parts}>;\n"


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


class Buffer:
    """An open file. Its positions are worked out here, with none of the server's code."""

    def __init__(self, editor, uri, text):
        self.client, self.encoding, self.uri = editor.client, editor.encoding, uri
        self.id, self.version = types.TextDocumentIdentifier(uri), 1
        self.cursor, self.text = text.find(CURSOR), text.replace(CURSOR, "")
        item = types.TextDocumentItem(uri, "tablegen", self.version, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def position(self, offset):
        codec, size = CODECS[self.encoding]
        *lines, last = re.split("\r\n|\n", self.text[:offset])
        return types.Position(len(lines), len(last.encode(codec)) // size)

    def range_of(self, text):
        start = self.text.index(text)
        return types.Range(self.position(start), self.position(start + len(text)))

    def at(self, range):
        start, end = (offset_in(self.text, p, self.encoding) for p in (range.start, range.end))
        return self.text[start:end]

    def replace(self, old, new):
        change = types.TextDocumentContentChangePartial(self.range_of(old), new)
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        named = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    async def ask(self, method, **more):
        """A request about the cursor."""
        params = types.METHOD_TO_TYPES[f"textDocument/{method}"][2]
        if "position" in params.__annotations__:
            more["position"] = self.position(self.cursor)
        return await self.client.protocol.send_request_async(
            f"textDocument/{method}", params(text_document=self.id, **more)
        )

    async def diagnostics(self):
        await self.client.protocol.send_request_async("gicomb/settled", {})
        return list(self.client.diagnostics[self.uri])

    async def errors(self):
        """The code and the text of each."""
        found = await self.diagnostics()
        return [(d.code, self.at(d.range)) for d in found if d.severity == 1]

    async def actions(self, text):
        context = types.CodeActionContext([])
        found = await self.ask("codeAction", range=self.range_of(text), context=context)
        return {action.title: action for action in found}

    def marked(self, ranges):
        """The text, with each range in «»."""
        edits = [types.TextEdit(each, f"«{self.at(each)}»") for each in ranges]
        return edited(self.text, edits, self.encoding)


def offset_in(text, position, encoding):
    codec, size = CODECS[encoding]
    start = [0, *(found.end() for found in re.finditer("\n", text))][position.line]
    return start + len(text[start:].encode(codec)[: position.character * size].decode(codec))


def edited(text, edits, encoding="utf-16"):
    places = [
        (*(offset_in(text, p, encoding) for p in (e.range.start, e.range.end)), e.new_text)
        for e in edits
    ]
    for start, end, new in sorted(places, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Editor:
    def __init__(self, client, folder, encoding="utf-16"):
        self.client, self.folder, self.encoding = client, folder, encoding
        self.buffers = {}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace(CURSOR, ""))
        return path

    def open(self, text, name="rules.td", header=HEADER):
        """The file need not be on disk."""
        return self.open_uri((self.folder / name).as_uri(), header + text)

    def open_uri(self, uri, text):
        self.buffers[uri] = Buffer(self, uri, text)
        return self.buffers[uri]

    def applied(self, edit):
        """The new text of each file that an edit touches, by its name."""
        changes = edit.changes or {c.text_document.uri: c.edits for c in edit.document_changes}
        texts = {u: b.text for u, b in self.buffers.items()}
        return {
            path_of(uri).name: edited(texts.get(uri) or path_of(uri).read_text(), e, self.encoding)
            for uri, e in changes.items()
        }

    def set_workspace(self, present):
        folders = [types.WorkspaceFolder(self.folder.as_uri(), "test")]
        event = types.WorkspaceFoldersChangeEvent(*((folders, []) if present else ([], folders)))
        params = types.DidChangeWorkspaceFoldersParams(event)
        self.client.workspace_did_change_workspace_folders(params)
