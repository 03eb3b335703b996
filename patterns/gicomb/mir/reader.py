"""Reads MIR files: YAML documents, each but the first a function with a body of text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import pyparsing as pp
import yaml
from attrs import evolve

from gicomb.mir.function import Block, Function, Module, Successor
from gicomb.mir.grammar import Grammar
from gicomb.mir.layout import DataLayout
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile, Span

_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOT_YAML = re.compile("[\ud800-\udfff\x7f-\x9f\u2028\u2029]")
"""YAML refuses these characters or breaks lines at them. Only comments and names hold them."""
_CODE = re.compile(r'(?:[^";/]+|"[^"]*"?|/(?!\*)|/\*.*?(?:\*/|$))*')
_COMMENT = re.compile(r'("[^"]*")|/\*.*?\*/')
_grammar_for = lru_cache(8)(Grammar)


def read_module(file: SourceFile) -> Module:
    """Reads a MIR file. Raises `InputError` at its first syntax error."""
    module = Module(None, [])
    for number, document in enumerate(_documents(file)):
        if number == 0 and isinstance(document, yaml.ScalarNode) and document.value:
            target = dict(re.findall(r'^target (\w+) = "(.*)"', document.value, re.M))
            layout = DataLayout.read(target.get("datalayout", ""))
            module = Module(document.value, [], layout, target.get("triple", ""))
        elif document.value:
            module.functions.append(_function(file, document, module.layout))
    return module


def read_body(body: str, layout: DataLayout, properties: dict[str, str]) -> Function:
    """Reads a function of which llc printed only the blocks."""
    blocks = _blocks(Span(SourceFile("<llc's output>", body), 0, len(body)), layout)
    return Function("f", blocks, properties)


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


def _function(file: SourceFile, document: yaml.Node, layout: DataLayout) -> Function:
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
            blocks = _blocks(Span(file, first_line, end), layout)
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


def _blocks(body: Span, layout: DataLayout) -> list[Block]:
    blocks, grammar = list[Block](), _grammar_for(layout)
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
            block.instructions.append(evolve(_parse(grammar.instruction, text, span), span=span))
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
        return _parse_cached(element, text)
    except pp.ParseBaseException as error:
        at, message = span.start + error.loc, error.msg[0].lower() + error.msg[1:]
        raise _error(message, Span(span.file, at, min(at + 1, span.end))) from None


@lru_cache(1 << 15)
def _parse_cached(element: pp.ParserElement, text: str) -> Any:
    """The states of a function before and after a firing have most of their lines in common."""
    return element.parse_string(text)[0]
