"""Coarse terminals, which read the commonest phrases of a rule file whole.

Each pyparsing element that runs costs over a microsecond, so a parse is as quick as its elements
are few. These terminals are made of the patterns and builders in `terminals`, and the grammar gives
the same trees and errors without them. They report no error: they decline, and the fine terminals
then find it.

A flat value is one token, or a list or dag of such values, such as `(G_ADD $d, i32:$a, 0)`.
"""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax.terminals import ATOMS, Match, name_in, token, type_in
from gicomb.tablegen.syntax.tokens import BLANK, VARIABLE, WORD
from gicomb.tablegen.syntax.tree import Binding, DagLiteral, List, Name, Node

_LONGEST_RUN = 32
"""A run that is declined is matched again from its next value, so its length must be bounded."""
_GAP = f"{BLANK}*+"
_NAME = rf"(?!\d){WORD}"
_ATOM = f"(?>{'|'.join(ATOMS)})"


def _operand(value: str) -> str:
    """The pattern of a dag's operand, up to a closing bracket or with the comma after it."""
    tagged = f"{value}(?:{_GAP}:{_GAP}{VARIABLE})?"
    return f"{_GAP}(?:{VARIABLE}|{tagged}){_GAP}(?:,|(?=[])>}}]))"


_FLAT = rf"(?:{_ATOM}|(?:\({_GAP}{_NAME}|\[)(?>(?:{_operand(_ATOM)})*)(?<!,){_GAP}[])])"
_RUN = f"(?:{_operand(_FLAT)}){{1,{_LONGEST_RUN}}}"
_PIECE = re.compile(rf"[\s,]*+(?:({VARIABLE})|({')|('.join(ATOMS)})|(.))", re.ASCII)
_BUILDERS = [None, None, *ATOMS.values(), None]
"""What makes the node of each group of `_PIECE`."""


def _operands(text: str, start: int, end: int) -> list[Any]:
    """Gives each flat value in some matched text, paired with its `$name`. Either may be None."""
    outer: list[Any] = []
    operands, tagged, opening = outer, None, 0
    try:
        for piece in _PIECE.finditer(text, start, end):
            group: Any = piece.lastindex
            found, (start, end) = piece[group], piece.span(group)
            if build := _BUILDERS[group]:
                operands.append((build(start, found, end), None))
            elif group == 1:
                operands.append((tagged, Name(start, found[1:], end)))
                tagged = None
            elif found == ":":
                tagged = operands.pop()[0]
            elif found in "([":
                operands, opening = [], start
            elif text[opening] + found == "()":
                outer.append((DagLiteral(opening, operands[0], operands[1:], end), None))
                operands = outer
            elif text[opening] + found == "[]":
                outer.append((List(opening, values(operands), None, end), None))
                operands = outer
            else:
                raise pp.ParseException("")
    except pp.ParseSyntaxException:
        raise pp.ParseException("") from None
    return outer


def untagged(operands: list[Any]) -> list[Any]:
    """Declines operands that have a `$name`, which only those of a dag may have."""
    for _, name in operands:
        if name:
            raise pp.ParseException("")
    return operands


def values(operands: list[Any]) -> list[Node]:
    return [value for value, _ in untagged(operands)]


def flat_run(bracket: str, convert: Callable[[list[Any]], list[Any]]) -> pp.ParserElement:
    """Flat values and their commas, in a list that `bracket` closes. `convert` takes the pairs."""

    def build(found: Match) -> list[Any]:
        text, (start, end) = found.string, found.span()
        if text[end - 1] != "," and text[end] != bracket:
            raise pp.ParseException("")
        return convert(_operands(text, start, end))

    return token("a value", _RUN, build)


def _field(found: Match) -> Binding:
    type, name = None if found[1] == "let" else type_in(found, 1), name_in(found, 2)
    [(value, _)] = _operands(found.string, *found.span(3))
    return Binding("declare" if type else "let", type, name, value)


flat_field = token(
    "a field", rf"({WORD}){_GAP}(?!NAME\b)({WORD}){_GAP}={_GAP}({_FLAT}){_GAP};", _field
)
"""`let x = 1;` or `int x = 1;`, with any flat value."""
dag_opening = token("'('", rf"\({_GAP}({_NAME}){_GAP}(?=[($]|\[\{{)")
"""`(match`, where no suffix follows the operator. Group 1 is the operator."""
argument_closing = token("')'", rf"(?<!,){_GAP}(\)){_GAP}(?:,|(?=>))").leave_whitespace()
"""The `)` of a dag that is a template argument, with the comma after it."""
_HEAD = rf"def\b{_GAP}({_NAME}){_GAP}:{_GAP}({WORD}){_GAP}"
def_head, templated_def_head = (
    token("'def'", _HEAD + last, lambda found: [name_in(found, 1), name_in(found, 2)])
    for last in ("(?!<)", "<")
)
"""`def name : Class`, and `def name : Class<`."""
