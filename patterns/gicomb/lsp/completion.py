"""What could be written at the cursor. Only tokens and brackets decide, so errors do no harm."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

from gicomb.lsp.forms import FORMS, Place
from gicomb.lsp.mentions import (
    PATTERN_LISTS,
    SECTIONS,
    argument_index,
    mentions,
    scope_at,
    section,
    visible_from,
)
from gicomb.lsp.operands import is_root, namespaces
from gicomb.lsp.places import ROWS, place_at
from gicomb.lsp.signatures import argument_at
from gicomb.lsp.view import View
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.source.files import Span
from gicomb.tablegen.navigation import ALL_OPERATORS, JOINS, Brackets, Group, tokens
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

Kind = Literal[
    "Variable", "Function", "Method", "Keyword", "EnumMember", "Class", "Reference", "Field"
]
"""These are names of the protocol's kinds of completion item."""

_PREDICATES = {"GIIntPred": INT_PREDICATES, "GIFloatPred": FLOAT_PREDICATES}
_PREDICATE_CLASS = {SlotKind.INT_PREDICATE: "GIIntPred", SlotKind.FLOAT_PREDICATE: "GIFloatPred"}
_COMMON_TYPES = ("i1", "i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64")
_OPERAND_CLASSES = ("GITypeOf", "GIVariadic", "GIPointerType", "GIFloat")
_PARTS = {
    "GICombineRule": ("defs", "match combine", "apply"),
    "GICombinePatFrag": ("outs", "ins", ""),
}
_STATEMENTS = ("def", "defm", "defvar", "class", "multiclass", "foreach", "let", "include")
_NULLARY = [name for name, row in CONSTANT_OPERATORS.items() if not row.arity]
_EXTENSIONS = [x for x in opcodes_with(Trait.EXTENDS) if x not in opcodes_with(Trait.LOAD)]
_MATCHED = (Place.MATCH, Place.TEST, Place.OPERAND)
_BUILT = (Place.APPLY, Place.NEW_OPERAND)
_MOST_LOOKUPS = 100

_Offers = Iterator[tuple[Kind, Iterable[str]]]
"""Each item has the texts that are offered as one kind."""


def complete(view: View, offset: int) -> tuple[Span, list[tuple[str, Kind]]]:
    """Gives the text to replace and the offers for it, with the likeliest kinds first."""
    brackets, text = view.brackets(offset), view.file.text
    start = offset
    while start and text[start - 1] in tokens.WORD_CHARACTERS:
        start -= 1
    token = brackets.token_before(offset)
    group, word = brackets.group_at(offset), Span(view.file, start, offset)
    dollar = word._replace(start=start - 1) if text.endswith("$", 0, start) else None

    offers: Iterable[tuple[Kind, Iterable[str]]] = ()
    match token.kind if token else None:
        case "comment":
            pass
        case "string" if group.head in _PREDICATES:
            offers = [("EnumMember", _PREDICATES[group.head])]
        case "string" if group.head == "GITypeOf":
            word, offers = dollar or word, _names(view, brackets, group, offset)
        case "string" | "code":
            if dollar or text.endswith("${", 0, start):
                closed = None if dollar else re.compile(r"\w*\}(?!\])").match(text, offset)
                word = Span(view.file, start - 2 + bool(dollar), closed.end() if closed else offset)
                offers = _names(view, brackets, group, offset, in_code=True)
        case _ if dollar:
            word, offers = dollar, _names(view, brackets, group, offset)
        case _ if text.endswith("!", 0, start):
            word = word._replace(start=start - 1)
            offers = [("Keyword", (f"!{name}" for name in ALL_OPERATORS))]
        case _ if group.is_dag and (start <= group.head_end if group.head else not group.commas):
            offers = _operators(view, group, word)
        case _ if group.is_dag:
            offers = _arguments(view, brackets, group, word)
        case _:
            offers = _values(view, brackets, group, word)
    return word, list(dict.fromkeys((text, kind) for kind, texts in offers for text in texts))


def _defined(view: View, names: Iterable[str]) -> list[str]:
    """Keeps the names that the input defines. It may lack Extensions.td, or be for an old LLVM."""
    return [name for name in names if view.record(name) or view.class_named(name)]


def _of_class(view: View, class_name: str, word: Span) -> Iterator[str]:
    """Names the records of a class that are defined before the cursor's statement."""
    statement = view.statement_at(word.start) or view.statement_at(word.start - 1)
    for record in view.derived_from(class_name):
        maker = view.statement_of(record.span)
        if not statement or not maker or maker.position < statement.position:
            yield record.name


def _by_prefix(view: View, word: Span, *classes: str) -> list[str]:
    """Names the records that start with a word, of classes with too many records to list."""
    names = view.book.records.names(word.text) if view.book and word.text else ()
    return [name for name in list(names)[:_MOST_LOOKUPS] if view.is_a(name, *classes)]


def _names(
    view: View, brackets: Brackets, group: Group, offset: int, in_code: bool = False
) -> _Offers:
    """Offers the `$names` in scope: operands in a pattern, instructions in flags, all in C++."""
    in_match, form = section(group) == "match", "${{{}}}" if in_code else "${}"
    scope, takes_label = scope_at(group, offset), place_at(view, group, offset) is Place.INSTRUCTION
    for mention in visible_from(group, list(mentions(brackets))):
        declared, (_, start, end) = mention.group.head, mention.written
        if start < offset <= end or mention.form in ("code", "type"):
            continue
        if mention.scope != scope[: len(mention.scope)] and section(mention.group):
            continue
        if section(mention.group) == "apply" and (in_match or group.head == "GITypeOf"):
            continue
        if group.head == "MIFlags" or (mention.form == "label" and takes_label):
            suits = mention.form == "label"
        elif in_code or group.head in (*PATTERN_LISTS, "defs"):
            suits = True
        elif declared == "defs":
            suits = in_match and is_root(mention)
        else:
            suits = mention.form == "operand" and declared != "MIFlags"
        if suits:
            yield "Variable", [form.format(mention.name)]
    for space in namespaces(view.records_at(offset)):
        from_classes = (
            n for n, span, test in space.names if not (test or brackets.span.contains(span))
        )
        yield "Variable", map(form.format, from_classes)


def _opcodes(view: View, word: Span, with_sets: bool = True) -> _Offers:
    yield "Function", (r.name for r in view.derived_from("GenericInstruction"))
    yield "Function", _defined(view, ["COPY"])
    yield "Function", _of_class(view, "GIOpcodeSet", word) if with_sets else ()
    if not word.text.startswith("G_"):
        yield "Function", _by_prefix(view, word, "Instruction", "Intrinsic")


def _operators(view: View, group: Group, word: Span) -> _Offers:
    """Offers what can follow the opening parenthesis of a dag."""
    assert group.parent
    outer, part = group.parent, section(group.parent)
    if outer.head in _PARTS and outer.bracket == "<":
        parts = _PARTS[outer.head][min(2, argument_index(outer, group.start))]
        yield "Keyword", _defined(view, parts.split())
        return
    if part is None and any(each.head == "GICombinePatFrag" for each in outer.outwards()):
        yield "Keyword", ["pattern"]
        return
    place = place_at(view, outer, group.start)
    yield "Method", _of_class(view, "GICombinePatFrag", word) if place in _MATCHED else ()
    if place in (*_MATCHED, *_BUILT, Place.FOLDED):
        yield from _opcodes(view, word)
    yield (
        "Class",
        _defined(view, ["GIOneOf"] * (place in _MATCHED) + ["GIResize"] * (place in _BUILT)),
    )
    yield "Method", _defined(view, ROWS.get(place, ()))
    alike = Place.CONSTANT if place is Place.VALUE else place
    forms = [name for name, form in FORMS.items() if alike in form.stands]
    yield (
        "Keyword",
        _defined(view, (n for n in forms if (n, part) != ("wip_match_opcode", "pattern"))),
    )
    if place in (Place.OPERAND, Place.NEW_OPERAND):
        yield from _types(view, word)
    yield "Keyword", _defined(view, SECTIONS if place is Place.MATCH and not part else ())


def _types(view: View, word: Span) -> _Offers:
    yield "Class", _defined(view, _COMMON_TYPES)
    yield "Class", _of_class(view, "GISpecialType", word)
    yield "Class", _defined(view, _OPERAND_CLASSES)
    every = view.derived_from("ValueType") if word.text[:1].islower() else ()
    yield "Class", (each.name for each in every if each.name.startswith(word.text))


def _arguments(view: View, brackets: Brackets, group: Group, word: Span) -> _Offers:
    place = place_at(view, group, word.start)
    match group.head:
        case _ if place is Place.FLAGS:
            yield "EnumMember", _of_class(view, "MIFlagEnum", word)
            if group.head == "MIFlags" and section(group) == "apply":
                yield from _names(view, brackets, group, word.end)
        case "wip_match_opcode":
            yield from _opcodes(view, word, with_sets=False)
        case "defs":
            yield "Keyword", ["root"]
            yield "Class", _of_class(view, "GIDefMatchData", word)
        case "outs" | "ins":
            yield "Keyword", ["root" if group.head == "outs" else "gi_imm", "gi_mo"]
        case head if head in PATTERN_LISTS:
            yield from _values(view, brackets, group, word)
        case _ if place is Place.OPCODE:
            yield from _opcodes(view, word)
        case _:
            argument = argument_at(view, group, word.start)
            named = _PREDICATE_CLASS.get(argument.holds) if argument and argument.holds else None
            if named and view.class_named(named):
                yield "EnumMember", (f'{named}<"{p}">' for p in _PREDICATES[named])
            yield from _names(view, brackets, group, word.end)
            if place in (Place.CONSTANT, Place.VALUE, Place.NEW_OPERAND):
                yield "Method", _defined(view, _NULLARY)
            is_matched = place is Place.OPERAND and group.head not in BUILTINS
            if is_matched or place in (Place.TEST, Place.NEW_OPERAND):
                yield "EnumMember", _of_class(view, "GIOperandValue", word)
                yield from _types(view, word)


def _values(view: View, brackets: Brackets, group: Group, word: Span) -> _Offers:
    """Offers what can stand outside a dag: a keyword, a parent class or a member of a list."""
    owner = next((each.head for each in group.outwards() if each.bracket == "<"), "")
    before = [token for token, _ in brackets.tokens if token.start < word.start]
    if group is brackets.root and all(token.kind == "symbol" for token in before):
        yield "Keyword", _STATEMENTS
    elif (mode := _let_mode(brackets, group, word)) is not None:
        yield from _fields(view, brackets, mode)
    elif group is brackets.root:
        if any(token.text == ":" for token in before):
            wanted = sorted(n for n in view.class_names() if n.startswith(word.text or "GI"))
            yield "Class", filter(view.class_named, wanted[:_MOST_LOOKUPS])
    elif owner in ("GIOneOf", "GIInStep") and group.bracket == "[":
        yield from _opcodes(view, word, with_sets=False)
    elif owner in ("GIInStep", "GIResize"):
        yield "Function", _defined(view, _EXTENSIONS if owner == "GIResize" else ())
        yield "Function", _of_class(view, "GIOpcodeSet", word)
    elif group.bracket == "[" and owner and owner not in _PARTS:
        listed = {
            t.text for t, inside in brackets.tokens if inside is group and t.start != word.start
        }
        yield "Reference", (n for n in _of_class(view, "GICombine", word) if n not in listed)
        yield "Reference", _by_prefix(view, word, "Instruction", "ValueType")
    elif group.bracket == "[":
        yield "Reference", _by_prefix(view, word, "Instruction", "Predicate", "ValueType")


def _let_mode(brackets: Brackets, group: Group, word: Span) -> str | None:
    """Where a `let` expects a field, gives the `append` or `prepend` before it, or else ""."""
    before = [t.text for t, inside in brackets.tokens if inside is group and t.start < word.start]
    mode = before.pop() if before and before[-1] in tokens.LET_MODES else ""
    is_next_item = before[:1] == ["let"] and before[-1] == ","
    return mode if is_next_item or before[-1:] == ["let"] else None


def _fields(view: View, brackets: Brackets, mode: str) -> _Offers:
    """Offers the fields of a record's parents; or those of a rule, in a `let` around records."""
    outer = [token.text for token, inside in brackets.tokens if inside is brackets.root]
    parents = [name for before, name in pairwise(outer) if before in (":", ",")]
    if outer[:1] == ["let"]:
        parents = ["GICombineRule"]
    yield "Keyword", () if mode else tokens.LET_MODES
    for parent in filter(None, map(view.class_named, parents)):
        yield "Field", (name for name, kind in parent.fields().items() if not mode or kind in JOINS)
