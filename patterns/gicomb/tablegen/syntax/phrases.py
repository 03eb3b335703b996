"""Coarse terminals, which read the commonest phrases of a rule file whole.

Each pyparsing element that runs costs over a microsecond, so a parse is as quick as its elements
are few. These terminals are made of the patterns and builders in `terminals`, and the grammar gives
the same trees and errors without them. They decline text that is wrong, and the fine terminals
then report the error.

An atom is a value of one token. A plain value is an atom, or a list, dag, `Class<...>` or
`!operator(...)` of plain values, such as `(apply (G_ADD $d, $a, (i32 0)))`. A pattern says which
token may follow which, and `_operands` pairs the brackets.
"""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax import tree
from gicomb.tablegen.syntax.terminals import ATOMS, BLANKS, Match, name_in, token, type_in
from gicomb.tablegen.syntax.tokens import BLANK, CODE, KEYWORDS, NAME, OPERATOR, STRING, WORD
from gicomb.tablegen.syntax.tree import Binding, DagLiteral, Instance, Name, Node, Type

_LONGEST_RUN = 32
"""A run that is declined is matched again from its next item, so its length must be bounded."""
_MOST_PIECES = 10_000
"""A match keeps some memory for each piece, so a longer phrase is left to the other terminals."""
_GAP = f"{BLANK}*+"
_ATOM = f"(?>{'|'.join(ATOMS)})"
_TAG = rf"(?:{_GAP}:{_GAP}\${NAME})?"
_NO_SUBSCRIPT = rf"(?!{_GAP}\[(?!\{{))"

_SHORT_ARGUMENT = rf'(?:{NAME}|{STRING}"|\[(?:{NAME}(?:,{_GAP}|(?=]))){{1,{_LONGEST_RUN}}}])'
_DAG_OPENING = rf"\({_GAP}{NAME}(?:<{_SHORT_ARGUMENT}>)?{_NO_SUBSCRIPT}"
"""The start of a dag, as `(G_ADD`, `(GITypeOf<"$x">` or `(GIOneOf<[G_ADD, G_SUB]>`."""
_OPENING = rf"{_DAG_OPENING}|{NAME}{_GAP}<|\[(?!\{{)|(?!!cond|!switch){OPERATOR}\("
_ITEM_END = rf"(?:\${NAME}|(?:[])>]|{_ATOM}){_TAG})(?:{_GAP},(?!{_GAP}[)>])|(?={_GAP}[])>;{{]))"
_VALUES = rf"(?>(?:{_GAP}(?:{_OPENING}|{_ITEM_END})){{1,{_MOST_PIECES}}})(?<!,)"
"""Plain values of any depth, with commas between them. A `;` or `{` must show where they end."""


def _operand(value: str) -> str:
    """The pattern of a dag's operand, up to a closing bracket or with the comma after it."""
    return rf"{_GAP}(?:\${NAME}|{value}{_TAG}){_GAP}(?:,|(?=[])>}}]))"


_FLAT_OPENING = rf"(?:\({_GAP}{NAME}{_NO_SUBSCRIPT}|\[|{NAME}<)"
_FLAT = rf"(?:{_ATOM}|{_FLAT_OPENING}(?>(?:{_operand(_ATOM)})*)(?<!,){_GAP}[])>])"
_RUN = f"(?:{_operand(_FLAT)}){{1,{_LONGEST_RUN}}}"
"""Plain values with at most one level of brackets, which may therefore end at any other bracket."""

_PIECE = re.compile(
    rf"[\s,]*+(?:\$({NAME})|\(\s*+({NAME})|\)()|({NAME})|:\s*+\$({NAME})"
    rf"|({')|('.join(ATOMS)})|([<[]|{OPERATOR}\()|(.))",
    re.ASCII,
)
_BARE_NAME, _DAG_OPERATOR, _CLOSING_PAREN, _NAME, _TAG_NAME, _FIRST_ATOM = range(1, 7)
_OTHER_OPENING = _FIRST_ATOM + len(ATOMS)
"""These are groups of `_PIECE`. Its last group is any other closing bracket."""
_BUILDERS = dict(enumerate(ATOMS.values(), _FIRST_ATOM))
"""The function that makes a node of each group that is an atom."""


def _declined() -> pp.ParseException:
    return pp.ParseException("")


def _operands(text: str, start: int, end: int) -> list[Any]:
    """Gives each value in some matched text, paired with its `$name`. Either may be None."""
    operands: list[Any] = []
    outer: list[tuple[list[Any], int]] = []
    try:
        for piece in _PIECE.finditer(text, start, end):
            group: Any = piece.lastindex
            start, end = piece.span(group)
            if group == _BARE_NAME:
                operands.append((None, Name(start - 1, piece[group], end)))
            elif group == _DAG_OPERATOR:
                if (word := piece[group]) in KEYWORDS:
                    raise _declined()
                outer.append((operands, text.rindex("(", 0, start)))
                operands = [(Name(start, word, end), None)]
            elif group == _CLOSING_PAREN and outer and text[outer[-1][1]] == "(":
                inner, (operands, opening) = operands, outer.pop()
                operands.append((DagLiteral(opening, inner.pop(0), inner, end), None))
            elif group == _NAME:
                make = ATOMS[WORD] if (word := piece[group]) in KEYWORDS else Name
                operands.append((make(start, word, end), None))
            elif group == _TAG_NAME:
                operands[-1] = operands[-1][0], Name(start - 1, piece[group], end)
            elif group in _BUILDERS:
                operands.append((_BUILDERS[group](start, piece[group], end), None))
            elif group == _OTHER_OPENING:
                outer.append((operands, start))
                operands = []
            elif outer:
                inner, (operands, opening) = operands, outer.pop()
                name = operands.pop()[0] if text[opening] == "<" else None
                operands.append((_close(text, name, opening, inner, end), None))
            else:
                raise _declined()
    except pp.ParseSyntaxException:
        raise _declined() from None
    if outer:
        raise _declined()
    return operands


def _close(text: str, name: Node | None, start: int, operands: list[Any], end: int) -> Node:
    """Makes the node of `text[start:end]`, which is no dag. `name` is the word before a `<`."""
    brackets = text[start] + text[end - 1]
    if brackets == "<>" and isinstance(name, Name):
        return Instance(name, untagged(operands), end)
    if brackets == "[]":
        return tree.List(start, values(operands), None, end)
    if brackets == "!)":
        operator = text[start + 1 : text.index("(", start)]
        return tree.Call(start, operator, None, values(operands), end)
    raise _declined()


def untagged(operands: list[Any]) -> list[Any]:
    """Declines operands that have a `$name`, which only those of a dag may have."""
    for _, name in operands:
        if name:
            raise _declined()
    return operands


def values(operands: list[Any]) -> list[Node]:
    return [value for value, _ in untagged(operands)]


def _operands_in(found: Match, group: int) -> list[Any]:
    start = found.start(group)
    return _operands(found.string, start, start + len(found[group].rstrip(BLANKS + ",")))


def run_before(bracket: str, convert: Callable[[list[Any]], list[Any]]) -> pp.ParserElement:
    """Values and their commas, in a list that `bracket` closes. `convert` takes the pairs."""

    def build(found: Match) -> list[Any]:
        text, end = found.string, found.end()
        if text[end - 1] != "," and not text.startswith(bracket, end):
            raise _declined()
        return convert(_operands_in(found, 0))

    return token("a value", _RUN, build)


def _field(found: Match) -> Binding:
    name, value = name_in(found, 4), None
    if found[5]:
        (value, tag), *others = _operands_in(found, 5)
        if tag or others:
            raise _declined()
    if found[1] == "let" and value:
        return Binding("let", None, name, value)
    if found[1]:
        return Binding("declare", type_in(found, 1), name, value)
    type = Type.list_of(found.start(), type_in(found, 2), found.end(3))
    return Binding("declare", type, name, value)


def _fields(run: Match, group: int = 0) -> list[Binding]:
    return [*map(_field, _MATCHED_FIELD.finditer(run.string, *run.span(group)))]


def _parents(found: Match, group: int = 1) -> list[Instance]:
    parents = []
    for node, tag in _operands(found.string, *found.span(group)):
        if tag or type(node) not in (Instance, Name):
            raise _declined()
        parents.append(Instance(node, (), node.end) if type(node) is Name else node)
    return parents


def _parameters(found: Match, group: int) -> list[Binding]:
    parameters = [*map(_field, _MATCHED_PARAMETER.finditer(found.string, *found.span(group)))]
    if len({each.name.text for each in parameters}) < len(parameters):
        raise _declined()
    return parameters


def _plain_record(found: Match) -> tree.Definition:
    """The groups that are not read here are those inside `_PARAMETERS` and `_FIELDS`."""
    keyword, name, parameters, parents, fields = found.group(1, 2, 3, 9, 10)
    is_sound = name if keyword == "class" else not parameters
    if not is_sound or (keyword == "defm" and (fields is not None or not parents)):
        raise _declined()
    return tree.Definition(
        name_in(found, 2) if name else None,
        _parameters(found, 3) if parameters else None,
        _parents(found, 9) if parents else None,
        _fields(found, 10) if fields else None,
    )


_DECLARATOR = rf"(?:({WORD})|list<({WORD})(>)){_GAP}(?!NAME\b)({WORD}){_GAP}"
_FIELDS = rf"(?>(?:{_DECLARATOR}(?:={_VALUES}{_GAP})?;{_GAP}){{1,{_LONGEST_RUN}}})"
_MATCHED_FIELD = re.compile(
    rf'{_DECLARATOR}(?:=((?:[^;"[]++|{STRING}"|{CODE}\}}\]|\[)*))?;{_GAP}', re.ASCII
)
"""Splits text that `_FIELDS` has matched, and so need not check it."""
plain_fields = token("a field", _FIELDS, _fields)
"""A run of fields such as `let x = 1;`, `int x;` or `list<T> x = [];`, with any plain values."""
_PARAMETER = rf"(?!let\b){_DECLARATOR}(?:={_GAP}({_ATOM}){_GAP})?(?=[,>])"
flat_parameter = token("a type", _PARAMETER, _field)
"""A template parameter such as `int x` or `bit y = 1`."""
dag_opening = token("'('", rf"\({_GAP}({NAME}){_GAP}(?=[($\w])", lambda it: (name_in(it, 1), None))
"""`(match`, where no suffix or `$name` follows the operator."""
plain_parents = token("':'", rf":({_VALUES})(?={_GAP}[;{{])", _parents)
"""A colon and all the parents of a record, if their arguments are plain values."""
_MATCHED_PARAMETER = re.compile(_PARAMETER, re.ASCII)
_PARAMETERS = rf"<(?>(?:{_GAP}{_PARAMETER}(?:,(?!>)|(?=>))){{1,{_LONGEST_RUN}}})>"
_BODY = rf"(?:;|\{{{_GAP}({_FIELDS}|)\}})"
plain_record = token(
    "a record",
    rf"(defm?|class)\b{_GAP}({NAME})?{_GAP}({_PARAMETERS})?{_GAP}"
    rf"(?::({_VALUES}){_GAP})?{_BODY}{_GAP}\Z",
    _plain_record,
)
"""A whole `def`, `defm` or `class` whose name is one word, and whose other parts are all plain."""
