"""Renders the decision tree of one root opcode."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions
from gicomb.codegen.functions import Functions
from gicomb.matcher.checks import Check, IsConstant, OpcodeIs, TypeIs, UserPredicate, subject
from gicomb.matcher.tree import Attempt, Node, Switch, Test
from gicomb.rules.rule import Rule


class Gate(NamedTuple):
    """What each attempt of one rule has in common."""

    number: int
    place: str
    conditions: list[str]
    """The subtarget has its features, and it is enabled."""


class TreeWriter:
    def __init__(
        self, cxx: Expressions, statements: Any, functions: Functions, gates: dict[Rule, Gate]
    ) -> None:
        self.cxx = cxx
        self.statements = statements
        self.functions = functions
        self.gates = gates
        self.lookups: dict[object, str] = {}
        """The declaration of each def and constant that the tree looks up."""
        self.runs_user_code = False

    def block(self, nodes: list[Node], pad: str, found: set[object]) -> str:
        """`found` has the lookups that are made on every way to this block."""
        found, parts = set(found), []
        for node in nodes:
            match node:
                case Attempt():
                    parts.append(self._attempt(node, pad, set(found)))
                case Test(checks, body):
                    inside = set(found)
                    conditions = self._conditions(checks, inside)
                    parts.append(
                        self.statements.test(pad, conditions, self.block(body, pad + "  ", inside))
                    )
                case Switch():
                    parts.append(self._switch(node, pad, found))
            # Whatever happens in a node, its first check is made.
            if not isinstance(node, Switch) and node.checks:
                self._look_up(node.checks[0], found)
        return "\n".join(parts)

    def _look_up(self, check: Check, found: set[object]) -> bool | None:
        """Whether the check's lookup was made before, or None if it has none."""
        if not isinstance(check, OpcodeIs | IsConstant):
            return None
        key = subject(check)
        if key in found:
            return True
        found.add(key)
        if key not in self.lookups:
            self.lookups[key] = self.cxx.render(check, part="_declaration")
        return False

    def _conditions(self, checks: Iterable[Check], found: set[object]) -> list[str]:
        return [
            self.cxx.render(check)
            if (made := self._look_up(check, found)) is None
            else self.cxx.render(check, made)
            for check in checks
        ]

    def _switch(self, node: Switch, pad: str, found: set[object]) -> str:
        first = next(iter(node.cases))
        tested = self.cxx.render(first, self._look_up(first, found), part="_subject")
        cases = [
            (self.cxx.render(check, part="_label"), self.block(body, pad + "  ", found))
            for check, body in node.cases.items()
        ]
        macro = self.statements.type_switch if isinstance(first, TypeIs) else self.statements.switch
        return str(macro(pad, tested, cases))

    def _attempt(self, node: Attempt, pad: str, found: set[object]) -> str:
        candidate = node.candidate
        number, place, gate = self.gates[candidate.rule]
        conditions = self._conditions(node.checks, found) + gate
        for guard, _ in candidate.guards:
            if isinstance(guard, UserPredicate):
                self.runs_user_code = True
                conditions.append(self.functions.call(guard.code, candidate))
            else:
                conditions.append(self.cxx.render(guard))
        self.runs_user_code |= bool(candidate.rewrite.apply_code)
        conditions.append(self.functions.call(candidate.rewrite, candidate))
        return str(
            self.statements.attempt(pad, number, comment(candidate.title), place, conditions)
        )
