"""Diagnostics for programs: JSON, SARIF 2.1.0, and GitHub's workflow commands.

Lines and columns count characters from 1, and an end is the place after the last character.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Fix
from gicomb.source.files import Span
from gicomb.source.render import printable

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_SARIF_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "hint": "notice"}


def render_json(diagnostics: Sequence[Diagnostic], codes: Mapping[str, Entry]) -> str:
    def place(span: Span | None) -> dict[str, Any]:
        keys = ("file", "line", "column", "end_line", "end_column")
        return dict(
            zip(keys, (span.file.path, *_bounds(span)) if span else [None] * 5, strict=True)
        )

    def fix(found: Fix) -> dict[str, Any]:
        edits = [{**place(span), "text": text} for span, text in found.edits]
        return {"title": found.title, "safe": found.safe, "edits": edits}

    return _dump(
        [
            {
                "code": d.code,
                "id": codes[d.code].id,
                "severity": d.severity,
                "message": d.message,
                **place(d.span),
                "rule": d.rule,
                "help": d.help,
                "notes": [{"message": message, **place(span)} for message, span in d.notes],
                "fix": d.fix and fix(d.fix),
            }
            for d in diagnostics
        ]
    )


def render_sarif(
    diagnostics: Sequence[Diagnostic], codes: Mapping[str, Entry], version: str
) -> str:
    used = list(dict.fromkeys(d.code for d in diagnostics))
    rules = [
        {
            "id": codes[name].id,
            "name": name,
            "shortDescription": _message(codes[name].summary),
            "fullDescription": _message(codes[name].details),
            "help": {
                **_message(codes[name].explanation),
                "markdown": _message(codes[name].explanation)["text"],
            },
            "defaultConfiguration": {
                "enabled": codes[name].by_default != "off",
                "level": _SARIF_LEVELS[codes[name].severity],
            },
        }
        for name in used
    ]
    turned_on = [
        {"descriptor": {"id": codes[name].id, "index": index}, "configuration": {"enabled": True}}
        for index, name in enumerate(used)
        if codes[name].by_default == "off"
    ]
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "gicomb", "version": version, "rules": rules}},
        "originalUriBaseIds": {"SRCROOT": {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [
            {"ruleId": codes[d.code].id, "ruleIndex": used.index(d.code), **_result(d)}
            for d in diagnostics
        ],
    }
    if turned_on:
        invocation = {"executionSuccessful": True, "ruleConfigurationOverrides": turned_on}
        run["invocations"] = [invocation]
    return _dump({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(diagnostic: Diagnostic) -> dict[str, Any]:
    def location(span: Span) -> dict[str, Any]:
        return {"physicalLocation": {"artifactLocation": _artifact(span), "region": _region(span)}}

    text = "\n".join(_lines(diagnostic, placed_notes=False))
    result = {"level": _SARIF_LEVELS[diagnostic.severity], "message": _result_message(text)}
    details: dict[str, Any] = {}
    if diagnostic.span:
        rule = {"logicalLocations": [{"name": diagnostic.rule}]} if diagnostic.rule else {}
        details["locations"] = [location(diagnostic.span) | rule]
    if related := [(message, span) for message, span in diagnostic.notes if span]:
        details["relatedLocations"] = [
            {"id": number, "message": _result_message(message), **location(span)}
            for number, (message, span) in enumerate(related)
        ]
    if diagnostic.fix:
        changes: dict[str, dict[str, Any]] = {}
        for span, new in diagnostic.fix.edits:
            change = {"artifactLocation": _artifact(span), "replacements": []}
            changes.setdefault(span.file.path, change)["replacements"].append(
                {"deletedRegion": _region(span), "insertedContent": {"text": new}}
            )
        description = _result_message(diagnostic.fix.title)
        details["fixes"] = [{"description": description, "artifactChanges": [*changes.values()]}]
    return result | details


def _message(text: str) -> dict[str, str]:
    """Makes a SARIF message. Braces are doubled, since single ones mark placeholders."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result_message(text: str) -> dict[str, str]:
    """Makes the message of a result, in which SARIF would read `[text](target)` as a link."""
    return _message(text.replace("](", "] ("))


def _artifact(span: Span) -> dict[str, str]:
    path = _from_here(span.file.path)
    if os.path.isabs(path):
        return {"uri": Path(path).as_uri()}
    return {"uri": quote(os.fsencode(Path(path).as_posix())), "uriBaseId": "SRCROOT"}


def _region(span: Span) -> dict[str, int]:
    return dict(
        zip(("startLine", "startColumn", "endLine", "endColumn"), _bounds(span), strict=True)
    )


def render_github(diagnostics: Sequence[Diagnostic], codes: Mapping[str, Entry]) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    commands = []
    for d in diagnostics:
        fields: dict[str, object] = {}
        if d.span:
            line, column, end_line, end_column = _bounds(d.span)
            fields = {"file": _from_here(d.span.file.path), "line": line, "endLine": end_line}
            if line == end_line:  # An annotation of several lines may not have columns.
                fields |= {"col": column, "endColumn": end_column}
        fields["title"] = f"gicomb {codes[d.code].id} ({d.code})"
        head = ",".join(f"{k}={escaped(str(v), _IN_FIELDS)}" for k, v in fields.items())
        text = escaped("\n".join(map(printable, _lines(d, placed_notes=True))), _IN_TEXT)
        commands.append(f"::{_GITHUB_LEVELS[d.severity]} {head}::{text}\n")
    return "".join(commands)


_IN_TEXT = "%\r\n"
_IN_FIELDS = _IN_TEXT + ":,"


def _lines(diagnostic: Diagnostic, placed_notes: bool) -> list[str]:
    lines = [diagnostic.message, *([f"help: {diagnostic.help}"] if diagnostic.help else [])]
    for message, span in diagnostic.notes:
        if not span or placed_notes:
            lines.append(f"{span}: note: {message}" if span else f"note: {message}")
    return lines


def _bounds(span: Span) -> tuple[int, int, int, int]:
    return *span.file.position(span.start), *span.file.position(span.end)


def _from_here(path: str) -> str:
    """Makes a path relative to the working directory, as code review services expect."""
    absolute, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return absolute.removeprefix(here)


def _dump(value: object) -> str:
    """Writes JSON. A byte that was not UTF-8 becomes `?`, since strict readers refuse it."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode() + "\n"
