"""Settles what a claim leaves open and a function in IR cannot: flags, masks, the target and so on.

Each of these gets the first value, of a fixed order, at which the rule still fires, and at which a
wrong rule is still wrong. So the result does not depend on which model the solver finds.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import z3

from gicomb.export.alive2.opcodes import TAKE_ANY_IMMEDIATE
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate, Mask
from gicomb.matcher.values import OF_TYPES, Computed, Operand
from gicomb.prove.claim import Claim, Variable
from gicomb.prove.constants import PREDICATES
from gicomb.prove.encoding import Encoding
from gicomb.prove.forms import all_in
from gicomb.prove.obligations import Solution
from gicomb.smt.machine import Value
from gicomb.smt.opcodes.accesses import BYTE, size_of
from gicomb.smt.solver import Timeout
from gicomb.smt.terms import Bits, Bool, all_of, any_of, bit, negate
from gicomb.target.facts import Fact
from gicomb.target.instructions import SlotKind
from gicomb.target.rows import Trait

Search = Callable[[Bool], Solution | None]
"""Finds inputs of the wanted kind that also meet a condition."""

_PLAIN_NUMBERS = (1, 2, 4, 8)


class Scene:
    """A claim at one assignment of types, and inputs that meet all the wishes that were granted."""

    def __init__(self, code: Encoding, solution: Solution, search: Search) -> None:
        self.code, self.claim, self.types = code, code.claim, code.types
        self.solution, self._search = solution, search
        self._granted: list[Bool] = []
        self.fixed: set[Variable] = set()
        """The operands that are written with their values in `solution`, and not as parameters."""
        self.undefined: set[Variable] = set()
        """The inputs that must have several values for the rule to be wrong."""
        self.is_one_input = False
        """Whether every operand is written with its value, so that there are no assumptions."""
        self.seen_freezes = [node for node in self.claim.shared if node.opcode == "G_FREEZE"]
        """The matched freezes whose choice other code may see, and the rewrite must respect."""
        accesses = (node.memory for node in self.claim.matched if node.memory)
        self.addresses = self._with_sources(each.address for each in accesses)
        """All that the addresses of the matched loads and stores are computed from."""

    def holds(self, fact: Fact) -> bool:
        return fact in self.code.facts and self.solution.holds(self.code.facts[fact])

    def wish(self, condition: Bool) -> bool:
        """Keeps to the inputs that meet a condition, if there are any."""
        found: Solution | None = self.solution
        if not self.solution.holds(condition):
            found = None
            with suppress(Timeout):
                found = self._search(all_of([*self._granted, condition]))
        if found:
            self.solution = found
            self._granted.append(condition)
        return found is not None

    def wish_for_a_value(self) -> bool:
        """Wishes that the matched code gives a value, as anything may replace poison."""
        code = self.code
        lanes = (lane for each in self.claim.results for lane in code.before[each].lanes)
        is_defined = self.wish(negate(any_of(code.old_faults)))
        return self.wish(negate(any_of(lane.poison for lane in lanes))) and is_defined

    def keep_fault_visible(self) -> None:
        """Sees to it that `@src` is defined at the input that the rule needs to be wrong.

        An analysis says nothing of poison, while an assumption about poison is false. Alive2 has
        no parameter that is undefined in part, so such an input is written out.
        """
        code, claim = self.code, self.claim
        for variable, (first, *others) in code.inputs.items():
            lanes = (
                pair for other in others for pair in zip(first.lanes, other.lanes, strict=True)
            )
            if not self.wish(all_of(z3.And(a[0] == b[0], a[1] == b[1]) for a, b in lanes)):
                self.undefined.add(variable)
        asked = {*claim.analysed, *(each.variable for each in code.conditions.found)}
        asked = self._with_sources(asked)
        if not asked.isdisjoint(claim.root.defs):
            asked.update(claim.kinds)
        frozen = self._frozen_at_risk(asked)
        seen = (value for v in claim.kinds if v in asked | frozen for value in self._values(v))
        poison = [lane.poison for value in seen for lane in value.lanes]
        has_choice = not frozen.isdisjoint(self.undefined) or any(
            value.undefs for variable in frozen for value in self._values(variable)
        )
        self.is_one_input = has_choice or not self.wish(negate(any_of(poison)))

    def _frozen_at_risk(self, asked: set[Variable]) -> set[Variable]:
        """Finds all that the freezes read whose choice may give `@src` undefined behaviour.

        In IR, one such choice lets anything replace the function. A rule must be right for the
        choice that was made, since other code may have tested it.
        """
        hazards = (
            n for n in self.claim.matched if {Trait.DIVIDES, Trait.MUST_FIT} & {*n.row.traits}
        )
        at_risk = asked | self.addresses | self._with_sources(v for n in hazards for v in n.inputs)
        return self._with_sources(n.inputs[0] for n in self.seen_freezes if n.defs[0] in at_risk)

    def _with_sources(self, variables: Iterable[Variable]) -> set[Variable]:
        """Gives some variables, and all that the matched code computes them from."""
        found = set(variables)
        return found.union(*(node.inputs for node in self.claim.feeding(found)))

    def settle(self, with_flags: Sequence[Bool] = ()) -> None:
        """Settles all that is open. The flags of `with_flags` are set if they can be."""
        code, claim = self.code, self.claim
        for condition in (*with_flags, *self._plain()):
            self.wish(condition)
        for condition, answer in code.conditions.answers.items():
            self.wish(negate(answer) if condition.row.no_use else answer)
        for reach in code.memory.matched.values():
            whole = size_of(reach.type)
            self.wish(reach.size % (BYTE * (reach.type.lanes or 1)) == 0)
            self._settle_number(reach.size, [whole, z3.LShR(whole, 1)])
        for alignment in code.memory.alignments.values():
            self._settle_number(alignment, [1])
        self.fixed = {*claim.kinds} if self.is_one_input else _needing_literals(claim)
        for variable in (each for each in claim.kinds if each in self.fixed):
            self._settle_operand(variable)
        for node in self.seen_freezes if self.is_one_input else ():
            for lane in code.before[node.defs[0]].lanes:
                self._settle_number(lane.bits, [0])
        for term in self._analysed_terms():
            self._settle_number(term, [])

    def _plain(self) -> Iterator[Bool]:
        code = self.code
        yield from (negate(code.facts[fact]) for fact in Fact if fact in code.facts)
        yield from map(negate, code.flags.free)
        yield from (negate(when) for when, _ in code.shared.inexact)
        yield from map(code.memory.is_simple, code.memory.matched)

    def _values(self, variable: Variable) -> list[Value]:
        found: list[Any] = self.code.inputs.get(variable) or [self.code.before.get(variable)]
        return [each for each in found if isinstance(each, Value)]

    def _analysed_terms(self) -> list[Bits]:
        """Lists what the analyses give, where a literal depends on it."""
        analyses = self.code.analyses
        masks = [(at, mask) for at, both in analyses.known.items() for mask in both]
        bounds = [(at, count) for (_, at), count in analyses.bounds.items()]
        return [term for at, term in (*masks, *bounds) if self.claim.variables[at] in self.fixed]

    def _settle_operand(self, variable: Variable) -> None:
        code, kind = self.code, self.claim.kinds[variable]  # type: ignore[index]
        if variable in code.constants:
            for index, term in enumerate(code.constants.lanes(variable)):
                # An entry of a mask is more telling if it takes its lane from the second source.
                entries = [2 * index + 1, index, *range(index), 0]
                first = [0] if kind in PREDICATES else _PLAIN_NUMBERS
                self._settle_number(term, entries if kind is SlotKind.OTHER else first)
        elif self.is_one_input:
            for bits, poison in (n for each in code.inputs.get(variable, ()) for n in each.lanes):
                self.wish(negate(poison))
                self._settle_number(bits, [0])

    def _settle_number(self, term: Bits, preferred: Sequence[Bits | int]) -> None:
        """Takes the first preferred value that is possible, or else the least."""
        if not any(self.wish(term == each) for each in preferred):
            for index in reversed(range(term.size())):
                self.wish(negate(bit(term, index)))


def _needing_literals(claim: Claim) -> set[Variable]:
    """Finds the operands on whose values a predicate, a mask or another literal of IR depends."""
    found: set[Variable] = {v for v, k in claim.kinds.items() if k in (*PREDICATES, SlotKind.OTHER)}
    for node in claim.nodes:
        if node.opcode in TAKE_ANY_IMMEDIATE or node.instance:
            continue
        for use in node.uses:
            if isinstance(use, Immediate | Mask):
                found.update(_values_read(claim, use.value))
            elif isinstance(use, Operand) and claim.kinds[use] is not SlotKind.REGISTER:
                found.add(use)
    for check in all_in(claim.checks, c.TypeExists):
        if check.type in claim.computed:
            found.update(_values_read(claim, check.type.amount))
    return found


def _values_read(claim: Claim, expression: object) -> Iterator[Variable]:
    read = all_in(expression, Operand)
    for operator in all_in(expression, Computed):
        for at in all_in(operator, Operand) if operator.row.reads in OF_TYPES else ():
            with suppress(ValueError):
                read.remove(at)
    return (claim.variables[at] for at in read if at in claim.variables)
