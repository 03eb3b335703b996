"""What kind of thing may be written at each place in a rule."""

from collections.abc import Iterable

from gicomb.lsp.forms import FORMS, Place
from gicomb.lsp.mentions import SECTIONS, in_apply
from gicomb.lsp.signatures import argument_at
from gicomb.lsp.view import View
from gicomb.rules.builtin_rows import BuiltinKind
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, TYPE_OPERATORS
from gicomb.tablegen.navigation import Group

_CONDITIONS = [name for name, row in BUILTINS.items() if row.kind is BuiltinKind.CONDITION]
ROWS: dict[Place, Iterable[str]] = {
    Place.MATCH: _CONDITIONS,
    Place.TEST: _CONDITIONS,
    Place.APPLY: [name for name in BUILTINS if name not in _CONDITIONS],
    Place.NEW_OPERAND: CONSTANT_OPERATORS,
    Place.CONSTANT: CONSTANT_OPERATORS,
    Place.TYPE: TYPE_OPERATORS,
    Place.VALUE: [*CONSTANT_OPERATORS, *TYPE_OPERATORS],
}
"""The builtins and operators whose dags may stand in each place."""


def place_at(view: View, group: Group, offset: int) -> Place:
    """Tells what may be written at an offset that is directly within a group."""
    is_built = in_apply(group)
    if not group.is_dag or group.head in SECTIONS:
        return Place.APPLY if is_built else Place.MATCH
    argument = argument_at(view, group, offset)
    place = argument.place if argument else Place.OPERAND
    if is_built and place is Place.TEST and Place.APPLY in FORMS[group.head].stands:
        return Place.APPLY
    return Place.NEW_OPERAND if is_built and place is Place.OPERAND else place
