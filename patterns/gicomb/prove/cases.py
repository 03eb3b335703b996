"""Splits a goal into cases, such as those that turn products and quotients into shifts."""

from collections.abc import Sequence

import z3

from gicomb.rules.builtin_rows import Builtin
from gicomb.smt.as_integers import DIVISIONS
from gicomb.smt.solver import applications
from gicomb.smt.terms import (
    FALSE,
    TRUE,
    Bits,
    Bool,
    either,
    held,
    is_negative,
    number,
    pick,
    resize,
)
from gicomb.smt.widths import Word


def few_values(condition: Builtin, term: Bits) -> tuple[Bits, list[int]] | None:
    """Returns a variable and its values at which a condition on `term` holds, if they are few.

    Inverting and negating are one-to-one, so the values of such a term give those of its operand.

    A solution at one width is one at each greater width too. So a word of unknown width can be held
    as one of the values, since the other bits of its term do not count. A `Word` is returned only
    if the variable is the term itself, so that those bits are 0.
    """
    if condition.solutions is None:
        return None
    variable = held(term)
    values = list(condition.solutions(variable.size()))
    for kind, less in ((z3.Z3_OP_BNOT, 1), (z3.Z3_OP_BNEG, 0)):
        if z3.is_app_of(variable, kind):
            term = variable = variable.arg(0)
            values = [-value - less for value in values]
    return (term, values) if z3.is_app_of(variable, z3.Z3_OP_UNINTERPRETED) else None


def by_cases(goal: Bool, variable: Bits, values: Sequence[int]) -> list[Bool]:
    """Lists cases that together equal the goal wherever the variable has one of these values.

    Each case says that if the variable has its value, the goal holds with that value put in. They
    are true elsewhere, so they may replace the goal only under a premise that rules that out.
    """
    if not any(True for _ in applications(goal, (z3.Z3_OP_BMUL, *DIVISIONS))):
        return [goal]
    word, variable = variable, held(variable)
    width = variable.size()
    signed = applications(goal, (z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM))
    divisions = [term for term in signed if term.arg(1).eq(variable)]
    cases = []
    for value in values:
        known, case = number(value, width), goal
        if 1 < value < 1 << width - 1 and value.bit_count() == 1:
            case = z3.substitute(goal, *((d, _as_shift(d, value)) for d in divisions))
        same = [variable, word.unsigned] if isinstance(word, Word) else [variable]
        case = z3.simplify(z3.substitute(case, *((term, known) for term in same)), mul2concat=True)
        cases.append(either(*(term != known for term in same), case))
    return cases


def on_both_sides(goal: Bool, condition: Bool) -> list[Bool]:
    """Returns the goal for each value of a condition. It holds wherever both of those do."""
    return [z3.simplify(z3.substitute(goal, (condition, value))) for value in (TRUE, FALSE)]


def _as_shift(division: Bits, power: int) -> Bits:
    """Rewrites a signed division by a power of 2 as shifts, as Z3 does for an unsigned one.

    A shift rounds down and a division towards 0. They differ only for a negative dividend that
    leaves a remainder: the quotient is then 1 more, and so the remainder is less by the divisor.
    """
    dividend, places = division.arg(0), power.bit_length() - 1
    low, floor = resize(dividend, places), dividend >> places
    rounds_up = z3.And(is_negative(dividend), low != 0)
    if z3.is_app_of(division, z3.Z3_OP_BSDIV):
        return pick(rounds_up, floor + 1, floor)
    rest = resize(low, dividend.size())
    return pick(rounds_up, rest | -power, rest)
