"""What LLVM's analyses may say of a register.

An analysis may fail to show any truth. So each answer is an unknown, and a proof assumes only
that it is true of every value that a read of the register sees, unless that is poison.
"""

from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from gicomb.matcher.checks import Condition
from gicomb.matcher.values import Operand
from gicomb.prove.claim import Variable
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.operands import ComparePredicate
from gicomb.smt import terms
from gicomb.smt.builtins import ANALYSES, BOUNDS, CONDITIONS
from gicomb.smt.machine import Lane, Unsupported, Value
from gicomb.smt.terms import TRUE, Bits, Bool, all_of, both, either, negate, number

if TYPE_CHECKING:
    from gicomb.prove.encoding import Encoding

_MOST_UNDEFINED_BITS = 6
"""A fact is stated of each value that a register may show, if so many bits choose it."""


class Question(NamedTuple):
    """A condition that an analysis decides."""

    condition: Condition
    variables: list[Operand]
    constants: list[Bits]
    answer: Bool


class Analyses:
    def __init__(self, code: "Encoding") -> None:
        self.code = code
        self.questions: list[Question] = []
        # Two operands of one variable may stand on either side of a hint, where more is known.
        self.known: dict[Operand, tuple[Bits, Bits]] = {}
        """The known zeros and the known ones of each operand that an expression asks about."""
        self.bounds: dict[tuple[str, Operand], Bits] = {}
        """What each other operator gives."""

    def masks(self, at: Operand) -> tuple[Bits, Bits]:
        """The masks may contradict each other where every lane is poison, as LLVM's can."""
        if at not in self.known:
            width = self.code.constants.width(at)
            zeros, ones = (terms.variable(f"known {n} of {at}", width) for n in ("zeros", "ones"))
            self.known[at] = zeros, ones
            for bits, poison in self._lanes(at):
                self.code.assume(either(poison, bits & zeros | ~bits & ones == 0))
        return self.known[at]

    def bound(self, operator: str, at: Operand) -> Bits:
        """Gives a count of bits, which is from 1 to the register's width."""
        if (operator, at) not in self.bounds:
            width = self.code.constants.width(at)
            count = self.bounds[operator, at] = terms.variable(f"{operator} of {at}", width)
            self.code.assume(both(count != 0, terms.at_most(count, number(width, width))))
            for bits, poison in self._lanes(at):
                self.code.assume(either(poison, BOUNDS[operator](bits, count)))
        return self.bounds[operator, at]

    def ask(self, condition: Condition, constants: list[Bits], answer: Bool) -> None:
        """Assumes what follows if the answer is true."""
        variables = [self.code.claim.variables[at] for at in condition.registers]
        self.questions.append(Question(condition, variables, constants, answer))
        if condition.row.asks is Asks.VALUE:
            implied = ANALYSES[condition.name](*map(self.seen, variables))
        else:
            if not isinstance(condition.subject, ComparePredicate | None):
                raise Unsupported(f"{condition.subject} has no model")
            meaning = CONDITIONS[condition.name]
            first = [condition.subject] if condition.subject else []
            implied = all_of(
                either(
                    *(n.poison for n in lanes),
                    meaning(*first, *(n.bits for n in lanes), *constants),
                )
                for lanes in product(*map(self._lanes_and_limits, condition.registers))
            )
        self.code.assume(either(negate(answer), implied))

    def seen(self, variable: Variable) -> list[Value]:
        """Returns all that a read of a register may see, or else what a few reads do."""
        code, reason = self.code, "what is known of an undefined value has no model"
        value = code.before[variable]
        if not isinstance(value, Value):
            raise Unsupported(f"it analyses ${code.claim.names[variable]}, which is no register")
        if variable in code.inputs:
            return code.inputs[variable]
        if variable in code.claim.root.defs and code.old.choices:
            code.doubt(TRUE, reason)
        elif sum(choice.size() for choice in value.undefs) <= _MOST_UNDEFINED_BITS:
            each = ([number(n, c.size()) for n in range(1 << c.size())] for c in value.undefs)
            return [value.choosing(made) for made in product(*each)]
        else:
            code.doubt(TRUE, reason)
            ends = ([number(n, each.size()) for each in value.undefs] for n in (0, -1))
            return [code.shared.read(value), *map(value.choosing, ends)]
        return [code.shared.read(value)]

    def _lanes(self, at: Operand) -> list[Lane]:
        return [lane for value in self.seen(self.code.claim.variables[at]) for lane in value.lanes]

    def _lanes_and_limits(self, at: Operand) -> list[Lane]:
        """What known bits show is also true of the least and the greatest value that they allow."""
        if at not in self.code.claim.masked:
            return self._lanes(at)
        zeros, ones = self.masks(at)
        return [*self._lanes(at), *(Lane(bits, zeros & ones != 0) for bits in (ones, ~zeros))]
