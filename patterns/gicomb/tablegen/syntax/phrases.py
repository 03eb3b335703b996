"""Coarse terminals, which read the commonest phrases of a rule file whole.

Each pyparsing element that runs costs over a microsecond, so a parse is as quick as its elements
are few. These terminals are made of the patterns and builders in `terminals`, and the grammar gives
the same trees and errors without them. They decline text that is wrong, and the fine terminals
then report the error.

An atom is a value of one token. A flat value is an atom, or a list, dag or `Class<...>` of atoms,
such as `(G_ADD $d, i32:$a, 0)`. The values of a run may have three levels of brackets, as
`(apply (G_ADD $d, $a, (i32 0)))` has.
"""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax.terminals import ATOMS, BLANKS, Match, name_in, token, type_in
from gicomb.tablegen.syntax.tokens import BLANK, STRING, VARIABLE, WORD
from gicomb.tablegen.syntax.tree import Binding, DagLiteral, Instance, List, Name, Node, Type

_LONGEST_RUN = 32
"""A run that is declined is matched again from its next value, so its length must be bounded."""
_GAP = f"{BLANK}*+"
_NAME = rf"(?!\d){WORD}"
_OPERATOR = rf'\({_GAP}{_NAME}(?:<{STRING}">)?(?!{_GAP}\[(?!\{{))'
"""The start of a dag, as `(G_ADD` or `(GITypeOf<"$x">`. A `[` after it would be a subscript."""
_ATOM = f"(?>{'|'.join(ATOMS)})"


def _operand(value: str) -> str:
    """The pattern of a dag's operand, up to a closing bracket or with the comma after it."""
    tagged = f"{value}(?:{_GAP}:{_GAP}{VARIABLE})?"
    return f"{_GAP}(?:{VARIABLE}|{tagged}){_GAP}(?:,|(?=[])>}}]))"


def _bracketed(item: str) -> str:
    """The pattern of an atom, or of items in brackets. `_close` checks that the brackets pair."""
    return rf"(?:{_ATOM}|(?:{_OPERATOR}|\[|{_NAME}<)(?>(?:{_operand(item)})*)(?<!,){_GAP}[])>])"


_FLAT = _bracketed(_ATOM)
_RUN = f"(?:{_operand(_bracketed(_bracketed(_FLAT)))}){{1,{_LONGEST_RUN}}}"
_PIECE = re.compile(
    rf"[\s,]*+(?:({VARIABLE})|:\s*+({VARIABLE})|(\()\s*+({WORD})|({')|('.join(ATOMS)})|(.))",
    re.ASCII,
)
_BARE_NAME, _TAG, _PAREN, _DAG_OPERATOR, _FIRST_ATOM = range(1, 6)
"""These are groups of `_PIECE`. Its last group is any other bracket."""
_BUILDERS = dict(enumerate(ATOMS.values(), _FIRST_ATOM))
"""The function that makes a node of each group that is an atom."""


def _operands(text: str, start: int, end: int) -> list[Any]:
    """Gives each value in some matched text, paired with its `$name`. Either may be None."""
    operands: list[Any] = []
    outer = []
    try:
        for piece in _PIECE.finditer(text, start, end):
            group: Any = piece.lastindex
            start, end = piece.span(group)
            if group == _BARE_NAME:
                operands.append((None, Name(start, text[start + 1 : end], end)))
            elif group == _TAG:
                operands[-1] = operands[-1][0], Name(start, text[start + 1 : end], end)
            elif group == _DAG_OPERATOR:
                outer.append((operands, piece.start(_PAREN)))
                operands = [(ATOMS[WORD](start, text[start:end], end), None)]
            elif group in _BUILDERS:
                operands.append((_BUILDERS[group](start, text[start:end], end), None))
            elif text[start] in "[<":
                outer.append((operands, start))
                operands = []
            else:
                inner, (operands, opening) = operands, outer.pop()
                name = operands.pop()[0] if text[opening] == "<" else None
                brackets = text[opening] + text[start]
                operands.append((_close(brackets, name, opening, inner, end), None))
    except pp.ParseSyntaxException:
        raise pp.ParseException("") from None
    return operands


def _close(brackets: str, name: Node | None, start: int, operands: list[Any], end: int) -> Node:
    """`name` is the word before a `<`."""
    if brackets == "()":
        return DagLiteral(start, operands[0], operands[1:], end)
    if brackets == "[]":
        return List(start, values(operands), None, end)
    if brackets == "<>" and isinstance(name, Name):
        return Instance(name, tuple(untagged(operands)), end)
    raise pp.ParseException("")


def untagged(operands: list[Any]) -> list[Any]:
    """Declines operands that have a `$name`, which only those of a dag may have."""
    for _, name in operands:
        if name:
            raise pp.ParseException("")
    return operands


def values(operands: list[Any]) -> list[Node]:
    return [value for value, _ in untagged(operands)]


def run_before(
    bracket: str, convert: Callable[[list[Any]], list[Any]], *, whole: bool = False
) -> pp.ParserElement:
    """Values and their commas, in a list that `bracket` closes. `convert` takes the pairs.

    With `whole`, a run that stops before the end of the list is declined, and no node is built.
    """

    def build(found: Match) -> list[Any]:
        text, (start, end) = found.string, found.span()
        if (whole or text[end - 1] != ",") and not text.startswith(bracket, end):
            raise pp.ParseException("")
        return convert(_operands(text, start, start + len(found[0].rstrip(BLANKS + ","))))

    return token("a value", _RUN, build)


def _field(found: Match) -> Binding:
    name = name_in(found, 4)
    value = _operands(found.string, *found.span(5))[0][0] if found[5] else None
    if found[1] == "let" and value:
        return Binding("let", None, name, value)
    if found[1]:
        return Binding("declare", type_in(found, 1), name, value)
    type = Type.list_of(found.start(), type_in(found, 2), found.end(3))
    return Binding("declare", type, name, value)


_DECLARATOR = rf"(?:({WORD})|list<({WORD})(>)){_GAP}(?!NAME\b)({WORD}){_GAP}"
_FIELD = re.compile(rf"{_DECLARATOR}(?:={_GAP}({_FLAT}){_GAP})?;{_GAP}", re.ASCII)
flat_fields = token(
    "a field",
    f"(?:{_FIELD.pattern}){{1,{_LONGEST_RUN}}}",
    lambda run: [*map(_field, _FIELD.finditer(run.string, *run.span()))],
)
"""A run of fields such as `let x = 1;`, `int x;` or `list<T> x = [];`, with any flat values."""
_PARAMETER = rf"(?!let\b){_DECLARATOR}(?:={_GAP}({_ATOM}){_GAP})?(?=[,>])"
flat_parameter = token("a type", _PARAMETER, _field)
"""A template parameter such as `int x` or `bit y = 1`."""
dag_opening = token("'('", rf"\({_GAP}({_NAME}){_GAP}(?=[($\w])", lambda it: (name_in(it, 1), None))
"""`(match`, where no suffix or `$name` follows the operator."""
_HEAD = rf"defm?\b{_GAP}({_NAME})?{_GAP}:{_GAP}({WORD}){_GAP}"
_BODILESS = rf">{_GAP};{_GAP}\Z"
def_head, templated_def_head, bodiless_def_head = (
    token("'def'", _HEAD + last, lambda found: [found[1] and name_in(found, 1), name_in(found, 2)])
    for last in ("(?!<)", "<", f"<(?![^>]*+>{_GAP},)(?=(?s:.*){_BODILESS})")
)
"""`def name : Class`, `def name : Class<`, and the latter where a lone parent ends in `>;`.

They take `defm` too.
"""
last_angle = token("'>'", rf"(?<!,){_GAP}(?={_BODILESS})>").leave_whitespace()
"""The `>` that only a `;` follows."""
