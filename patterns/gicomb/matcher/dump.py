"""What each stage made of a combiner, as text for people."""

from collections.abc import Iterator

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.describe import describe_action, describe_test
from gicomb.matcher.order import order_rules
from gicomb.matcher.tree import Attempt, Node, Switch, Test, build_tree
from gicomb.project.context import Order
from gicomb.rules.operands import shown
from gicomb.rules.rule import Combiner, DerivedType, Rule
from gicomb.target.llt import LLT


def dump_rules(combiner: Combiner) -> Iterator[str]:
    for number, rule in enumerate(combiner.rules):
        yield f"rule {number}: {rule.name} at {rule.record.span}"
        yield f"  root   ${rule.root_name.name}"
        yield from (f"  data   ${data.name}: {data.type.strip()}" for data in rule.match_data)
        yield from (f"  needs  {predicate.record.name}" for predicate in rule.predicates)
        for side, patterns in ("match", rule.match), ("apply", rule.apply):
            yield from (
                f"  {side}  {p}" + (f":${p.label.name}" if p.label else "") for p in patterns
            )
        if live_ins := rule.match_table.live_ins:
            yield f"  inputs {', '.join(map(shown, live_ins))}"
        for alternative in rule.alternatives:
            types = [f"{shown(key)}: {describe_type(t)}" for key, t in alternative.types.items()]
            if types:
                yield f"  types  {', '.join(types)} {' '.join(alternative.choices)}".rstrip()


def describe_type(known: LLT | DerivedType) -> str:
    if isinstance(known, LLT):
        return str(known)
    return f"{'type' if known.how == 'same' else known.how}({shown(known.operand)})"


def dump_order(combiner: Combiner, order: Order) -> Iterator[str]:
    numbers = _numbers(combiner)
    for opcode, candidates in order_rules(combiner.rules, order).items():
        yield opcode
        yield from (f"  rule {numbers[c.rule]}: {c.title}" for c in candidates)


def dump_tree(combiner: Combiner, order: Order) -> Iterator[str]:
    numbers = _numbers(combiner)

    def lines(nodes: list[Node], indent: str) -> Iterator[str]:
        for node in nodes:
            match node:
                case Test(checks, body):
                    yield f"{indent}if {' and '.join(map(describe_test, checks))}"
                    yield from lines(body, indent + "  ")
                case Switch(cases):
                    for position, (check, body) in enumerate(cases.items()):
                        yield f"{indent}{'else ' * (position > 0)}if {describe_test(check)}"
                        yield from lines(body, indent + "  ")
                case Attempt(checks, candidate):
                    yield f"{indent}rule {numbers[candidate.rule]}: {candidate.title}"
                    yield from (f"{indent}  if {describe_test(check)}" for check in checks)
                    yield from (f"{indent}  {step}" for step in _tail(candidate))

    for opcode, candidates in order_rules(combiner.rules, order).items():
        yield opcode
        yield from lines(build_tree(candidates), "  ")


def _tail(candidate: Candidate) -> Iterator[str]:
    rewrite = candidate.rewrite
    yield from (f"if {describe_test(guard)}" for guard, _ in candidate.guards)
    yield from (f"if the C++ at {code.span} returns true" for code in rewrite.match_code)
    yield from map(describe_action, rewrite.actions)
    yield from (f"run the C++ at {code.span}" for code in rewrite.apply_code)
    if rewrite.erases_root:
        yield "erase root"


def _numbers(combiner: Combiner) -> dict[Rule, int]:
    return {rule: number for number, rule in enumerate(combiner.rules)}
