"""Decides the conditions of the table of builtins on a closed graph."""

from gicomb.matcher.checks import Condition
from gicomb.rules.builtin_rows import Asks, RegisterFacts, Takes
from gicomb.simulate.analyses import analysed, known_bits, uses
from gicomb.simulate.constants import bits_of
from gicomb.simulate.graph import Question
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import answer


def is_true(condition: Condition, scope: Scope) -> bool:
    scope = Scope(scope.graph, scope.root, scope.decide, scope.lane, scope.elements, condition)
    row, graph, bits = condition.row, scope.graph, scope.width(condition.width)
    if row.asks is None:
        return row.holds(bits, *[scope.number(k, bits) for k in condition.constants])
    values = [scope.value(operand) for operand in condition.registers]
    first = scope.subject(condition)
    last = (
        *map(scope.type, condition.types),
        *(scope.number(k, bits) for k in condition.constants),
    )
    plain = [RegisterFacts(bits_of(value)) for value in values]
    match row.asks:
        case Asks.TARGET | Asks.ACCESS:
            takes = [t for _, t in row.signature if t in (Takes.REGISTER, Takes.INSTRUCTION)]
            registers = (
                scope.node(operand.instruction) if kind is Takes.INSTRUCTION else value
                for operand, value, kind in zip(condition.registers, values, takes, strict=True)
            )
            return answer(graph, Question(row.name, (*first, *registers, *last)), (True, False))
        case Asks.VALUE:
            return analysed(row.name, values[0], graph, (True,))
        case Asks.USES:
            return row.holds(bits, *first, *(uses(value, graph) for value in values), *last)
        case Asks.KNOWN_BITS:
            # What holds with no bit known holds with any, so no analysis need be asked.
            known = (known_bits(value, graph, scope.site) for value in values)
            return row.holds(bits, *first, *plain, *last) or row.holds(bits, *first, *known, *last)
        case Asks.WIDTH | Asks.TYPES:
            return row.holds(bits, *first, *plain, *last)
