"""Admits a client's message only if it is well formed and in its turn, as LSP 3.17 requires.

pygls alone serves requests at any time, and never answers one that it cannot read.
"""

import json
import logging
import re
from enum import Enum, EnumType, auto
from typing import Any

from cattrs import BaseValidationError, Converter, transform_error
from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol

_WITHOUT_PARAMS = types.INITIALIZED, types.SHUTDOWN, types.EXIT
"""These methods have no parameter to read, and clients say so in several ways."""


class Phase(Enum):
    STARTING = auto()
    SERVING = auto()
    SHUT_DOWN = auto()


class _Rejected(Exception):
    def __init__(self, code: ErrorCodes, message: str) -> None:
        super().__init__(message)
        self.code = code


class CheckedProtocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.converter, self.phase = converter, Phase.STARTING
        for kind in vars(types).values():
            if isinstance(kind, EnumType):
                converter.register_structure_hook(kind, _member_or_value)
                converter.register_unstructure_hook(kind, lambda each: getattr(each, "value", each))

    def structure_message(self, data: dict[str, Any]) -> dict[str, Any]:
        """pygls calls this for every object in a message. `handle_message` reads the whole."""
        return data

    def handle_message(self, message: Any) -> None:
        fields = message if isinstance(message, dict) else {}
        id, method = fields.get("id"), fields.get("method")
        has_id = type(id) in (int, str)
        if "method" not in fields and ("result" in fields or "error" in fields):
            if has_id:
                super().handle_message(super().structure_message(fields))
        elif (
            fields.get("jsonrpc") != self.VERSION
            or not isinstance(method, str)
            or ("id" in fields and not has_id)
        ):
            problem = "this is not a request or a notification of JSON-RPC 2.0"
            self.send_error(id if has_id else None, ErrorCodes.InvalidRequest, problem)
        else:
            try:
                self._dispatch(id, method, fields.get("params"))
            except _Rejected as reason:
                if has_id:
                    self.send_error(id, reason.code, str(reason))
                elif reason.code is ErrorCodes.InvalidParams:
                    logging.getLogger(__name__).error("ignoring %s: %s", method, reason)

    def send_error(self, id: int | str | None, code: ErrorCodes, message: str) -> None:
        """Replies to a message that no handler saw. pygls has no public way to do so."""
        error = {"code": code.value, "message": message}
        body = json.dumps({"jsonrpc": self.VERSION, "id": id, "error": error}).encode()
        assert self.writer
        self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _dispatch(self, id: int | str | None, method: str, params: Any) -> None:
        if self.phase is Phase.STARTING and method not in (types.INITIALIZE, types.EXIT):
            raise _Rejected(ErrorCodes.ServerNotInitialized, "'initialize' must come first")
        if self.phase is Phase.SERVING and method == types.INITIALIZE:
            raise _Rejected(ErrorCodes.InvalidRequest, "'initialize' may be sent only once")
        if self.phase is Phase.SHUT_DOWN and (method != types.EXIT or id is not None):
            raise _Rejected(ErrorCodes.InvalidRequest, "only 'exit' may follow 'shutdown'")
        _, result_type, params_type, _ = types.METHOD_TO_TYPES.get(method, (None,) * 4)
        is_request = result_type is not None or method not in types.METHOD_TO_TYPES
        is_known = method in (types.CANCEL_REQUEST, *self.fm.features, *self.fm.builtin_features)
        if not is_known or is_request != (id is not None):
            raise _Rejected(ErrorCodes.MethodNotFound, f"there is no request '{method}'")
        if params_type and method not in _WITHOUT_PARAMS:
            # A slip in a capability or in an edit's version is no reason to drop the message.
            params = self._read(params, params_type, is_request and method != types.INITIALIZE)
        if id is None:
            super().handle_message(JsonRPCNotification(method, self.VERSION, params))
        else:
            super().handle_message(JsonRPCRequestMessage(id, method, self.VERSION, params))
        after = {types.INITIALIZE: Phase.SERVING, types.SHUTDOWN: Phase.SHUT_DOWN}
        self.phase = after.get(method, self.phase)

    def _read(self, params: Any, kind: Any, is_strict: bool) -> Any:
        if not isinstance(params, dict):
            raise _Rejected(ErrorCodes.InvalidParams, "the parameters must be an object")
        try:
            read = self.converter.structure(params, kind)
        except BaseValidationError as error:
            faults = [
                re.sub(r"(.*) @ (.*)", r"\2: \1", f) for f in transform_error(error, "params")
            ]
            raise _Rejected(ErrorCodes.InvalidParams, "; ".join(faults)) from None
        if is_strict:
            _refuse_coercion(params, self.converter.unstructure(read), "params")
        return read


def _refuse_coercion(sent: Any, read: Any, path: str) -> None:
    """The converter makes any value fit its field: it reads a `newName` of null as "None"."""
    if isinstance(sent, dict) and isinstance(read, dict):
        for key in sent.keys() & read.keys():
            _refuse_coercion(sent[key], read[key], f"{path}.{key}")
    elif isinstance(sent, list) and isinstance(read, list | tuple):
        for index, pair in enumerate(zip(sent, read, strict=False)):
            _refuse_coercion(*pair, f"{path}[{index}]")
    elif sent != read:
        raise _Rejected(ErrorCodes.InvalidParams, f"{path}: the value has the wrong type")


def _member_or_value(value: Any, kind: type[Enum]) -> Any:
    """A newer client may send a value that an enumeration lacks, and that is not an error."""
    is_typed = isinstance(value, type(next(iter(kind)).value))
    return next((each for each in kind if each.value == value), value) if is_typed else kind(value)
