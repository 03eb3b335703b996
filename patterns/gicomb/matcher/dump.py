"""What each stage made of a combiner, as text for people."""

from collections.abc import Iterator
from copy import copy

import attrs

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.describe import REUSING, describe_checks, describe_step
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import Attempt, Node, Switch, Test, build_tree
from gicomb.project.context import Order
from gicomb.rules.operands import OperandKey, nested_operator, shown
from gicomb.rules.patterns import InstructionPattern, Pattern
from gicomb.rules.rule import Combiner, DerivedType, Rule
from gicomb.target.llt import LLT


def dump_rules(combiner: Combiner) -> Iterator[str]:
    for number, rule in enumerate(combiner.rules):
        yield f"rule {number}: {rule.name} at {rule.record.span}"
        show = _Names(rule)
        yield f"  root   {show.key(rule.root_name.name)}"
        yield from (f"  data   ${data.name}: {data.type.strip()}" for data in rule.match_data)
        yield from (f"  needs  {predicate.record.name}" for predicate in rule.predicates)
        for side, patterns in ("match", rule.match), ("apply", rule.apply):
            yield from (
                f"  {side}  {show.pattern(p)}" + (f":${p.label.name}" if p.label else "")
                for p in patterns
            )
        if live_ins := rule.match_table.live_ins:
            yield f"  inputs {', '.join(map(show.key, live_ins))}"
        for alternative in rule.alternatives:
            types = [f"{show.key(key)}: {show.type(t)}" for key, t in alternative.types.items()]
            if types:
                yield f"  types  {', '.join(types)} {' '.join(alternative.choices)}".rstrip()


class _Names:
    """Numbers the results of nested patterns, as in `$G_SUB.1`. No user's name has a dot."""

    def __init__(self, rule: Rule) -> None:
        self._names: dict[OperandKey, str] = {}
        for pattern in (*rule.match, *rule.apply):
            for operand in pattern.operands if isinstance(pattern, InstructionPattern) else ():
                if operator := nested_operator(operand.key):
                    self._names.setdefault(operand.key, f"{operator}.{len(self._names) + 1}")

    def key(self, key: OperandKey) -> str:
        return f"${self._names[key]}" if key in self._names else shown(key)

    def pattern(self, pattern: Pattern) -> str:
        if isinstance(pattern, InstructionPattern):
            operands = [
                attrs.evolve(each, name=self._names.get(each.key, each.name))
                for each in pattern.operands
            ]
            pattern = copy(pattern)
            pattern.operands = operands
        return str(pattern)

    def type(self, known: LLT | DerivedType) -> str:
        if isinstance(known, LLT):
            return str(known)
        return f"{'type' if known.how == 'same' else known.how}({self.key(known.operand)})"


def dump_order(combiner: Combiner, order: Order) -> Iterator[str]:
    numbers = {rule: number for number, rule in enumerate(combiner.rules)}
    for opcode, candidates in order_candidates(map(lower, combiner.rules), order).items():
        yield opcode
        yield from (f"  rule {numbers[each.rule]}: {each.title}" for each in candidates)


def dump_tree(combiner: Combiner, order: Order) -> Iterator[str]:
    numbers = {rule: number for number, rule in enumerate(combiner.rules)}

    def lines(nodes: list[Node], indent: str) -> Iterator[str]:
        for node in nodes:
            match node:
                case Test(checks, body):
                    yield f"{indent}if {describe_checks(checks)}"
                    yield from lines(body, indent + "  ")
                case Switch(cases):
                    for position, (check, body) in enumerate(cases.items()):
                        yield f"{indent}{'else ' * (position > 0)}{describe_step(check)}"
                        yield from lines(body, indent + "  ")
                case Attempt(checks, candidate):
                    yield f"{indent}rule {numbers[candidate.rule]}: {candidate.title}"
                    yield from (f"{indent}  {describe_step(check)}" for check in checks)
                    yield from (f"{indent}  {step}" for step in _tail(candidate))

    for opcode, candidates in order_candidates(map(lower, combiner.rules), order).items():
        yield opcode
        yield from lines(build_tree(candidates), "  ")


def _tail(candidate: Candidate) -> Iterator[str]:
    rewrite = candidate.rewrite
    yield from (describe_step(guard) for guard, _ in candidate.guards)
    yield from (f"if the C++ at {code.span} returns true" for code in rewrite.match_code)
    if rewrite.reuses:
        yield REUSING
    yield from map(describe_step, rewrite.actions)
    yield from (f"run the C++ at {code.span}" for code in rewrite.apply_code)
    if rewrite.erases_root:
        yield "erase root"
