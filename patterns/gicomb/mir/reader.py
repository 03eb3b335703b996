"""Reads MIR files: YAML documents, each but the first a function with a body of text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import pyparsing as pp
import yaml

from gicomb.mir.function import Block, Function, Instruction, Module, Successor
from gicomb.mir.grammar import Grammar, Line
from gicomb.mir.layout import DataLayout
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile, Span

_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOT_YAML = re.compile("[\ud800-\udfff\x7f-\x9f\u2028\u2029]")
"""YAML refuses these characters or breaks lines at them. Only comments and names hold them."""
_CODE = re.compile(r'(?:[^";/]+|"[^"]*"?|/(?!\*)|/\*.*?(?:\*/|$))*')
_grammar_for = lru_cache(8)(Grammar)
_COMMENT = re.compile(r'("[^"]*")|/\*.*?\*/')


def read_module(file: SourceFile) -> Module:
    """Reads a MIR file. Raises `InputError` at its first syntax error."""
    module, bodies = Module(None, []), None
    for number, document in enumerate(_documents(file)):
        if number == 0 and isinstance(document, yaml.ScalarNode) and document.value:
            target = dict(re.findall(r'^target (\w+) = "(.*)"', document.value, re.M))
            layout = DataLayout.read(target.get("datalayout", ""))
            module = Module(document.value, [], layout, target.get("triple", ""))
        elif document.value:
            bodies = bodies or BodyReader(module.layout)
            module.functions.append(_function(file, document, bodies))
    return module


def _documents(file: SourceFile) -> Iterator[yaml.Node]:
    try:
        yield from yaml.compose_all(_NOT_YAML.sub("?", file.text), _LOADER)
    except yaml.MarkedYAMLError as error:
        message = f"this is not valid YAML: {error.problem}"
        raise _error(message, _at(file, error.problem_mark)) from None
    except yaml.YAMLError:
        found = re.search("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]", file.text)
        span = Span(file, *found.span()) if found else None
        raise _error("YAML does not allow this character", span) from None


def _function(file: SourceFile, document: yaml.Node, bodies: "BodyReader") -> Function:
    if not isinstance(document, yaml.MappingNode):
        raise _error("expected a function, with a name and a body", _at(file, document.start_mark))
    starts = [_at(file, key.start_mark).start for key, _ in document.value]
    ends = [*starts[1:], _at(file, document.end_mark).start]
    name, blocks, properties = None, [], {}
    for (key, value), start, end in zip(document.value, starts, ends, strict=True):
        if key.value == "name" and isinstance(value, yaml.ScalarNode):
            name = value.value
        elif key.value != "body":
            properties[str(key.value)] = file.text[start:end].rstrip()
        elif getattr(value, "style", None) == "|":
            first_line = file.text.find("\n", start, end) + 1 or end
            blocks = bodies.read(Span(file, first_line, end))
        elif value.value:
            raise _error("expected '|' and then the body", _at(file, value.start_mark))
    if name is None:
        raise _error("this function has no name", _at(file, document.start_mark))
    return Function(name, blocks, properties)


def _at(file: SourceFile, mark: Any) -> Span:
    starts = file.line_starts
    offset = starts[mark.line] + mark.column if mark.line < len(starts) else len(file.text)
    return Span(file, offset, offset)


def _error(message: str, span: Span | None) -> InputError:
    return InputError(Diagnostic("mir-syntax", message, span))


class BodyReader:
    """Parses each distinct line once: the states of one function have most lines in common."""

    def __init__(self, layout: DataLayout) -> None:
        self._grammar = _grammar_for(layout)
        self._lines: dict[str, Line] = {}

    def read(self, body: Span) -> list[Block]:
        blocks: list[Block] = []
        grammar = self._grammar
        for text, span in _lines(body):
            if text.startswith("bb."):
                number, name, attributes = _parse(grammar.label, text, span)
                blocks.append(Block(number, name, attributes, span=span))
                continue
            if not blocks:
                raise _error("expected a block label, such as 'bb.0:'", span)
            block = blocks[-1]
            if text.startswith("successors:"):
                listed = _parse(grammar.successors, text, span)
                block.successors = [*(block.successors or ()), *map(Successor._make, listed)]
            elif text.startswith("liveins:"):
                block.live_ins.extend(_parse(grammar.live_ins, text, span))
            elif text == "}" and block.instructions:
                block.instructions[-1].bundle = "}"
            else:
                if text not in self._lines:
                    self._lines[text] = _parse(grammar.instruction, text, span)
                block.instructions.append(Instruction(*self._lines[text], span=span))
        return blocks


def _lines(body: Span) -> Iterator[tuple[str, Span]]:
    """Gives the lines that hold code. A comment becomes spaces, which keeps a line's columns."""
    start = body.start
    for line in body.text.split("\n"):
        code = line
        if ";" in line or "/*" in line:
            code = _CODE.match(line)[0]  # type: ignore[index]
            code = _COMMENT.sub(lambda found: found[1] or " " * len(found[0]), code)
        text = code.strip()
        if text and text[0] != "#":
            first = start + len(code) - len(code.lstrip())
            yield text, Span(body.file, first, first + len(text))
        start += len(line) + 1


def _parse(element: pp.ParserElement, text: str, span: Span) -> Any:
    try:
        return element.parse_string(text)[0]
    except pp.ParseBaseException as error:
        at, message = span.start + error.loc, error.msg[0].lower() + error.msg[1:]
        raise _error(message, Span(span.file, at, min(at + 1, span.end))) from None
