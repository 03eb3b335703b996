"""Coarse terminals, which read the commonest phrases of a rule file whole.

Each pyparsing element that runs costs over a microsecond, so a parse is as quick as its elements
are few. These terminals are made of the patterns and builders in `terminals`, and the grammar gives
the same trees and errors without them. They decline text that is wrong, and the fine terminals
then report the error.

An atom is a value of one token. A flat value is an atom, or a list or dag of atoms, such as
`(G_ADD $d, i32:$a, 0)`. A run may also hold lists and dags of flat values, such as `(match ...)`.
"""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax.terminals import ATOMS, BLANKS, Match, name_in, token, type_in
from gicomb.tablegen.syntax.tokens import BLANK, VARIABLE, WORD
from gicomb.tablegen.syntax.tree import Binding, DagLiteral, List, Name, Node, Type

_LONGEST_RUN = 32
"""A run that is declined is matched again from its next value, so its length must be bounded."""
_GAP = f"{BLANK}*+"
_NAME = rf"(?!\d){WORD}"
_OPERATOR = rf"\({_GAP}{_NAME}(?!{_GAP}\[(?!\{{))"
"""The start of a dag. A `[` after the operator would be a subscript, and not a list."""
_ATOM = f"(?>{'|'.join(ATOMS)})"


def _operand(value: str) -> str:
    """The pattern of a dag's operand, up to a closing bracket or with the comma after it."""
    tagged = f"{value}(?:{_GAP}:{_GAP}{VARIABLE})?"
    return f"{_GAP}(?:{VARIABLE}|{tagged}){_GAP}(?:,|(?=[])>}}]))"


def _bracketed(item: str) -> str:
    """The pattern of an atom, or of a dag or list of items. `_close` checks that brackets pair."""
    return rf"(?:{_ATOM}|(?:{_OPERATOR}|\[)(?>(?:{_operand(item)})*)(?<!,){_GAP}[])])"


_FLAT = _bracketed(_ATOM)
_RUN = f"(?:{_operand(_bracketed(_FLAT))}){{1,{_LONGEST_RUN}}}"
_PIECE = re.compile(rf"[\s,]*+(?:(?:(:)\s*+)?({VARIABLE})|({')|('.join(ATOMS)})|(.))", re.ASCII)
_BUILDERS = [None, None, None, *ATOMS.values(), None]
"""The function that makes a node of each group of `_PIECE`, for the groups that are atoms."""


def _operands(text: str, start: int, end: int) -> list[Any]:
    """Gives each value in some matched text, paired with its `$name`. Either may be None."""
    operands: list[Any] = []
    outer = []
    try:
        for piece in _PIECE.finditer(text, start, end):
            group: Any = piece.lastindex
            found, (start, end) = piece[group], piece.span(group)
            if build := _BUILDERS[group]:
                operands.append((build(start, found, end), None))
            elif group == 2:
                operands.append((piece[1] and operands.pop()[0], Name(start, found[1:], end)))
            elif found in "([":
                outer.append((operands, start))
                operands = []
            else:
                inner, (operands, start) = operands, outer.pop()
                operands.append((_close(text[start] + found, start, inner, end), None))
    except pp.ParseSyntaxException:
        raise pp.ParseException("") from None
    return operands


def _close(brackets: str, start: int, operands: list[Any], end: int) -> Node:
    if brackets == "()":
        return DagLiteral(start, operands[0], operands[1:], end)
    if brackets == "[]":
        return List(start, values(operands), None, end)
    raise pp.ParseException("")


def untagged(operands: list[Any]) -> list[Any]:
    """Declines operands that have a `$name`, which only those of a dag may have."""
    for _, name in operands:
        if name:
            raise pp.ParseException("")
    return operands


def values(operands: list[Any]) -> list[Node]:
    return [value for value, _ in untagged(operands)]


def run_before(bracket: str, convert: Callable[[list[Any]], list[Any]]) -> pp.ParserElement:
    """Values and their commas, in a list that `bracket` closes. `convert` takes the pairs."""

    def build(found: Match) -> list[Any]:
        text, (start, end) = found.string, found.span()
        if text[end - 1] != "," and text[end] != bracket:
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
_HEAD = rf"def\b{_GAP}({_NAME})?{_GAP}:{_GAP}({WORD}){_GAP}"
_BODILESS = rf">{_GAP};{_GAP}\Z"
def_head, templated_def_head, bodiless_def_head = (
    token("'def'", _HEAD + last, lambda found: [found[1] and name_in(found, 1), name_in(found, 2)])
    for last in ("(?!<)", "<", f"<(?![^>]*+>{_GAP},)(?=(?s:.*){_BODILESS})")
)
"""`def name : Class`, `def name : Class<`, and the latter where a lone parent ends in `>;`."""
last_angle = token("'>'", rf"(?<!,){_GAP}(?={_BODILESS})>").leave_whitespace()
"""The `>` that only a `;` follows."""
