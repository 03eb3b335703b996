"""What could be written at the cursor. Only tokens and brackets decide, so errors do no harm."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from gicomb.lsp.mentions import (
    PATTERN_LISTS,
    SECTIONS,
    argument_index,
    is_nested,
    mentions,
    section,
    visible_from,
)
from gicomb.lsp.operands import is_root, namespaces
from gicomb.lsp.signatures import argument_at, replaces_register
from gicomb.lsp.view import View
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, BuiltinKind
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Brackets, Group, tokens
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind

Kind = Literal["Variable", "Function", "Method", "Keyword", "EnumMember", "Class", "Reference"]
"""Names of the protocol's kinds of item."""

_PREDICATES = {"GIIntPred": INT_PREDICATES, "GIFloatPred": FLOAT_PREDICATES}
_PREDICATE_CLASS = {SlotKind.INT_PREDICATE: "GIIntPred", SlotKind.FLOAT_PREDICATE: "GIFloatPred"}
_COMMON_TYPES = ("i1", "i8", "i16", "i32", "i64", "i128", "f16", "f32", "f64")
_OPERAND_CLASSES = ("GITypeOf", "GIVariadic", "GIPointerType", "GIFloat")
_STATEMENTS = ("def", "defm", "defvar", "class", "multiclass", "foreach", "let", "include")
_MOST_LOOKUPS = 100


class Offer(NamedTuple):
    text: str
    kind: Kind


def complete(view: View, offset: int) -> tuple[Span, list[Offer]]:
    """Gives the text to replace and the offers for it, with the likeliest kinds first."""
    brackets, text = view.brackets(offset), view.file.text
    start = offset
    while start and text[start - 1] in tokens.WORD_CHARACTERS:
        start -= 1
    token = brackets.token_before(offset)
    group, word = brackets.group_at(offset), Span(view.file, start, offset)
    dollar = word._replace(start=start - 1) if text.endswith("$", 0, start) else None

    offers: Iterable[Offer] = ()
    match token.kind if token else None:
        case "comment":
            pass
        case "string" if group.head in _PREDICATES:
            offers = _offer("EnumMember", _PREDICATES[group.head])
        case "string" if group.head == "GITypeOf":
            word, offers = dollar or word, _names(view, brackets, group, offset, "${}")
        case "string" | "code":
            if dollar or text.endswith("${", 0, start):
                closed = None if dollar else re.compile(r"\w*\}(?!\])").match(text, offset)
                word = Span(view.file, start - 2 + bool(dollar), closed.end() if closed else offset)
                offers = _names(view, brackets, group, offset, "${{{}}}")
        case _ if dollar:
            word, offers = dollar, _names(view, brackets, group, offset, "${}")
        case _ if group.is_dag and (start <= group.head_end if group.head else not group.commas):
            offers = _operators(view, group, word)
        case _ if group.is_dag:
            offers = _arguments(view, brackets, group, word)
        case _:
            offers = _values(view, brackets, group, word)
    return word, list(dict.fromkeys(offers))


def _offer(kind: Kind, names: Iterable[str]) -> Iterator[Offer]:
    return (Offer(name, kind) for name in names)


def _defined(view: View, kind: Kind, names: Iterable[str]) -> Iterator[Offer]:
    """Offers the names that the input defines. It may lack Extensions.td, or be for an old LLVM."""
    return _offer(kind, (name for name in names if view.record(name) or view.class_named(name)))


def _of_class(view: View, kind: Kind, class_name: str, word: Span) -> Iterator[Offer]:
    """Offers the records of a class that are defined before the cursor's statement."""
    statement = view.statement_at(word.start) or view.statement_at(word.start - 1)
    for record in view.derived_from(class_name):
        maker = view.statement_of(record.span)
        if not statement or not maker or maker.position < statement.position:
            yield Offer(record.name, kind)


def _by_prefix(view: View, kind: Kind, word: Span, *classes: str) -> Iterator[Offer]:
    """Offers the records that start with a word, of classes with too many records to list."""
    names = view.book.records.names(word.text) if view.book and word.text else ()
    for name in list(names)[:_MOST_LOOKUPS]:
        if (record := view.record(name)) and any(map(record.is_a, classes)):
            yield Offer(name, kind)


def _names(view: View, brackets: Brackets, group: Group, offset: int, form: str) -> Iterator[Offer]:
    """Offers the `$names` in scope: operands in a pattern, instructions in flags, all in C++."""
    in_match, in_code = section(group) == "match", "{{" in form
    for mention in visible_from(group, list(mentions(brackets))):
        declared, is_being_typed = (
            mention.group.head,
            mention.written.start < offset <= mention.written.end,
        )
        if is_being_typed or mention.form in ("code", "type"):
            continue
        if section(mention.group) == "apply" and (in_match or group.head == "GITypeOf"):
            continue
        if group.head == "MIFlags":
            suits = mention.form == "label"
        elif in_code or group.head in (*PATTERN_LISTS, "defs"):
            suits = True
        elif declared == "defs":
            suits = in_match and is_root(mention)
        else:
            suits = mention.form == "operand" and declared != "MIFlags"
        if suits:
            yield Offer(form.format(mention.name), "Variable")
    for space in namespaces(view.records_at(offset)):
        from_classes = (name for name, span in space.names if not brackets.span.contains(span))
        yield from _offer("Variable", map(form.format, from_classes))


def _opcodes(view: View, word: Span) -> Iterator[Offer]:
    yield from _offer("Function", (r.name for r in view.derived_from("GenericInstruction")))
    yield from _defined(view, "Function", ["COPY"])
    if not word.text.startswith("G_"):
        yield from _by_prefix(view, "Function", word, "Instruction", "Intrinsic")


def _operators(view: View, group: Group, word: Span) -> Iterator[Offer]:
    """Offers what can follow the opening parenthesis of a dag."""
    assert group.parent
    outer, place = group.parent, section(group.parent)
    in_apply = place == "apply"
    if outer.head in ("GICombineRule", "GICombinePatFrag") and outer.bracket == "<":
        rule = outer.head == "GICombineRule"
        lists = (["defs"], ["match", "combine"], ["apply"]) if rule else (["outs"], ["ins"], [])
        yield from _defined(view, "Keyword", lists[min(2, argument_index(outer, group.start))])
        return
    if outer.head == "MIFlags":
        yield Offer("not", "Keyword")
        return
    if place is None and any(each.head == "GICombinePatFrag" for each in outer.outwards()):
        yield Offer("pattern", "Keyword")
        return
    if outer.head in CONSTANT_OPERATORS or (
        outer.head in BUILTINS and not replaces_register(outer)
    ):
        yield from _defined(view, "Method", CONSTANT_OPERATORS)
        return
    if not in_apply:
        yield from _of_class(view, "Method", "GICombinePatFrag", word)
    yield from _opcodes(view, word)
    if is_nested(group):
        yield Offer("MIFlags", "Keyword")
        yield from _defined(view, "Method", CONSTANT_OPERATORS if in_apply else ())
        yield from _types(view, word)
        return
    here = [b.name for b in BUILTINS.values() if (b.kind is BuiltinKind.CONDITION) != in_apply]
    yield from _defined(view, "Method", here)
    if place in (None, "match", "combine"):
        yield Offer("wip_match_opcode", "Keyword")
    if not place:
        yield from _defined(view, "Keyword", SECTIONS)


def _types(view: View, word: Span) -> Iterator[Offer]:
    yield from _defined(view, "Class", _COMMON_TYPES)
    yield from _of_class(view, "Class", "GISpecialType", word)
    yield from _defined(view, "Class", _OPERAND_CLASSES)
    every = view.derived_from("ValueType") if word.text[:1].islower() else ()
    yield from _offer("Class", (each.name for each in every if each.name.startswith(word.text)))


def _arguments(view: View, brackets: Brackets, group: Group, word: Span) -> Iterator[Offer]:
    match group.head:
        case "MIFlags" | "not":
            yield from _of_class(view, "EnumMember", "MIFlagEnum", word)
            if group.head == "MIFlags" and section(group) == "apply":
                yield from _names(view, brackets, group, word.end, "${}")
        case "wip_match_opcode":
            yield from _opcodes(view, word)
        case "defs":
            yield Offer("root", "Keyword")
            yield from _of_class(view, "Class", "GIDefMatchData", word)
        case "outs" | "ins":
            yield from _offer("Keyword", ["root" if group.head == "outs" else "gi_imm", "gi_mo"])
        case head if head in PATTERN_LISTS:
            yield from _values(view, brackets, group, word)
        case _:
            argument = argument_at(view, group, word.start)
            named = _PREDICATE_CLASS.get(argument.holds) if argument and argument.holds else None
            if named and view.class_named(named):
                yield from _offer("EnumMember", (f'{named}<"{p}">' for p in _PREDICATES[named]))
            yield from _names(view, brackets, group, word.end, "${}")
            if not named and group.head not in (*BUILTINS, *CONSTANT_OPERATORS):
                yield from _of_class(view, "EnumMember", "GIOperandValue", word)
                yield from _types(view, word)


def _values(view: View, brackets: Brackets, group: Group, word: Span) -> Iterator[Offer]:
    """Offers what can stand outside a dag: a keyword, a parent class or a member of a list."""
    owner = next((each.head for each in group.outwards() if each.bracket == "<"), "")
    before = [token for token, _ in brackets.tokens if token.start < word.start]
    if group is brackets.root and all(token.kind == "symbol" for token in before):
        yield from _offer("Keyword", _STATEMENTS)
    elif group is brackets.root:
        if any(token.text == ":" for token in before):
            wanted = sorted(n for n in view.class_names() if n.startswith(word.text or "GI"))
            yield from _offer("Class", filter(view.class_named, wanted[:_MOST_LOOKUPS]))
    elif group.bracket == "[" and owner and owner not in ("GICombineRule", "GICombinePatFrag"):
        listed = {
            t.text for t, inside in brackets.tokens if inside is group and t.start != word.start
        }
        everything = _of_class(view, "Reference", "GICombine", word)
        yield from (offer for offer in everything if offer.text not in listed)
        yield from _by_prefix(view, "Reference", word, "Instruction", "ValueType")
    elif group.bracket == "[":
        yield from _by_prefix(view, "Reference", word, "Instruction", "Predicate", "ValueType")
