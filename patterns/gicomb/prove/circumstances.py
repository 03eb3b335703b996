"""What a function and its target must be like for a rule to fire as in a counterexample."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

from gicomb.matcher import checks as c
from gicomb.matcher.values import Type
from gicomb.prove.analyses import Question
from gicomb.prove.claim import Variable
from gicomb.prove.encoding import Encoding
from gicomb.prove.obligations import Solution
from gicomb.rules.builtin_rows import Asks, RegisterFacts


class Circumstances:
    def __init__(self, solution: Solution, code: Encoding) -> None:
        self.solution, self.code, self.claim = solution, code, code.claim
        self.shown = [each for each in code.analyses.questions if solution.holds(each.answer)]
        """The questions to which an analysis has said yes."""

    @cached_property
    def constants(self) -> dict[Variable, bool]:
        """Maps each input that is to be a constant to whether it is a float."""
        code = self.code
        floats = self.claim.tested_by(c.FloatIs, c.IsFloatConstant)
        found = {each: each in floats for each in code.inputs if each in code.constants}
        for variable, is_float, answer in code.conditions.found:
            if variable in code.inputs and self.solution.holds(answer):
                found.setdefault(variable, is_float)
        return found

    @cached_property
    def spelt_out(self) -> set[Variable]:
        """The inputs to make of constants, whose values any analysis is sure to see."""
        asked = (each for each in self.shown if each.condition.row.asks is Asks.VALUE)
        return {variable for question in asked for variable in question.variables}

    @cached_property
    def known_bits(self) -> dict[Variable, RegisterFacts]:
        """Finds few bits of each register that must be known for the rule to fire on these inputs.

        It starts from all that the lanes have in common, and forgets each bit that it can. Where an
        expression reads the known bits, they are just those that the solver chose.
        """
        analyses, variables, number = self.code.analyses, self.claim.variables, self.solution.number
        asked = [each for each in self.shown if each.condition.row.asks is Asks.KNOWN_BITS]
        known: dict[Variable, RegisterFacts]
        known = {v: self._common(v) for question in asked for v in question.variables}
        for each, facts in known.items():
            for field, index in product(("ones", "zeros"), range(facts.bits)):
                before = known[each]
                known[each] = before._replace(**{field: getattr(before, field) & ~(1 << index)})
                if not all(self._holds(q, known) for q in asked if each in q.variables):
                    known[each] = before
        for (_, at), count in analyses.bounds.items():
            common, old = self._common(variables[at]), known.get(variables[at], RegisterFacts(0))
            top = -1 << common.bits - number(count) if number(count) > 1 else 0
            zeros, ones = old.zeros | common.zeros & top, old.ones | common.ones & top
            known[variables[at]] = common._replace(zeros=zeros, ones=ones)
        for at, masks in analyses.known.items():
            common, old = self._common(variables[at]), known.get(variables[at], RegisterFacts(0))
            zeros, ones = map(number, masks)
            known[variables[at]] = common._replace(zeros=old.zeros | zeros, ones=old.ones | ones)
        return known

    def _common(self, variable: Variable) -> RegisterFacts:
        code = self.code
        width = code.types[variable].bits
        zeros = ones = (1 << width) - 1
        values = code.inputs.get(variable) or [code.before[variable]]
        for lane in (lane for value in values for lane in self.solution.lanes(value)):
            if lane is not None:
                zeros, ones = zeros & ~lane, ones & lane
        return RegisterFacts(width, zeros=zeros, ones=ones)

    def _holds(self, question: Question, known: dict[Variable, RegisterFacts]) -> bool:
        facts = [known[variable] for variable in question.variables]
        numbers = map(self.solution.number, question.constants)
        condition, width = question.condition, max(each.bits for each in facts)
        first = [condition.subject] if condition.subject else []
        return condition.row.holds(width, *first, *facts, *numbers)

    def read_later(self) -> list[Variable]:
        """Lists the registers that the rest of the function reads."""
        claim, code = self.claim, self.code
        results = [] if claim.root.memory and claim.root.memory.is_store else claim.results
        found = [v for v in results if not self.solution.holds(code.conditions.is_unused(v))]
        for condition, answer in code.conditions.answers.items():
            wants_few = condition.row.sole_use or condition.row.no_use
            if wants_few and claim.covers(condition) and not self.solution.holds(answer):
                found.append(claim.variables[condition.registers[0]])
        return found

    def answers(self) -> Iterator[str]:
        """Words what the target has said to each hook."""
        for condition, answer in self.code.conditions.answers.items():
            if condition.row.asks is Asks.TARGET:
                yield self._worded(condition, self.solution.holds(answer))

    def notes(self) -> Iterator[str]:
        """Words what the analyses have found, where the values do not show it."""
        analyses, number = self.code.analyses, self.solution.number
        for at, masks in analyses.known.items():
            zeros, ones = map(number, masks)
            name = self.claim.names[self.claim.variables[at]]
            yield f"the known zeros of ${name} are {zeros:#x}, and its known ones are {ones:#x}"
        for (operator, at), count in analyses.bounds.items():
            yield f"({operator} ${self.claim.names[self.claim.variables[at]]}) is {number(count)}"
        for condition, answer in self.code.conditions.answers.items():
            if condition.row.asks is not Asks.TARGET and condition not in self.claim.checks:
                yield self._worded(condition, self.solution.holds(answer))

    def _worded(self, condition: c.Condition, holds: bool) -> str:
        claim = self.claim
        names = (claim.names.get(claim.variables.get(at, at)) for at in condition.registers)
        given = [str(condition.subject)] if condition.subject else []
        given += [f"${name}" if name else "..." for name in names]
        text = ", ".join((*given, *map(self._type, condition.types)))
        return f"({f'{condition.name} {text}'.strip()}) {'holds' if holds else 'does not hold'}"

    def _type(self, type: Type) -> str:
        is_known = self.claim.has_type(type)
        return str(self.claim.type_of(type, self.code.types)) if is_known else "..."
