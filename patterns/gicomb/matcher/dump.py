"""What each stage made of a combiner, as text for people."""

from collections.abc import Iterator
from copy import copy

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Action, Build, BuildConstant, Flags, NewRegister, Replace
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import Attempt, Node, Switch, Test, build_tree
from gicomb.matcher.values import describe_path
from gicomb.project.context import Order
from gicomb.rules.operands import OperandKey, dag_text, nested_operator, shown
from gicomb.rules.patterns import InstructionPattern, Pattern
from gicomb.rules.rule import Combiner, DerivedType, Rule
from gicomb.target.llt import ANY_SHAPE, LLT, describe_shapes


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
                    yield f"{indent}if {' and '.join(map(_test, checks))}"
                    yield from lines(body, indent + "  ")
                case Switch(cases):
                    for position, (check, body) in enumerate(cases.items()):
                        yield f"{indent}{'else ' * (position > 0)}if {_test(check)}"
                        yield from lines(body, indent + "  ")
                case Attempt(checks, candidate):
                    yield f"{indent}rule {numbers[candidate.rule]}: {candidate.title}"
                    yield from (f"{indent}  if {_test(check)}" for check in checks)
                    yield from (f"{indent}  {step}" for step in _tail(candidate))

    for opcode, candidates in order_candidates(map(lower, combiner.rules), order).items():
        yield opcode
        yield from lines(build_tree(candidates), "  ")


def describe_step(step: c.Check | c.Guard | Action) -> str:
    """Gives the line that the dump of a tree has for a check, a guard or an action."""
    return _action(step) if isinstance(step, Action) else f"if {_test(step)}"


def _tail(candidate: Candidate) -> Iterator[str]:
    rewrite = candidate.rewrite
    yield from (f"if {_test(guard)}" for guard, _ in candidate.guards)
    yield from (f"if the C++ at {code.span} returns true" for code in rewrite.match_code)
    yield from map(_action, rewrite.actions)
    yield from (f"run the C++ at {code.span}" for code in rewrite.apply_code)
    if rewrite.erases_root:
        yield "erase root"


def _test(test: c.Check | c.Guard) -> str:
    match test:
        case c.OpcodeIs(instruction, opcode):
            return f"{describe_path(instruction)} is {opcode}"
        case c.OperandCount(path, fewest, most):
            bounds = f"at least {fewest}" if most is None else f"{fewest} to {most}"
            return f"{describe_path(path)} has {fewest if fewest == most else bounds} operands"
        case c.FlagsAre(instruction, set_flags, cleared):
            return f"{describe_path(instruction)} has{_flags(Flags((), set_flags, cleared))}"
        case c.IntrinsicIs(operand, intrinsic):
            return f"{operand} is int_{intrinsic}"
        case c.TypeIs(operand, llt):
            return f"{operand} has type {llt}"
        case c.ShapeIs(operand, shapes):
            shape = "a register with a type" if shapes == ANY_SHAPE else describe_shapes(shapes)
            return f"{operand} is {shape}"
        case c.SameType(operand, other):
            return f"{operand} has the type of {other}"
        case c.IsConstant(operand):
            return f"{operand} is a constant"
        case c.ConstantIs(operand, value) | c.ImmediateIs(operand, value):
            return f"{operand} == {value}"
        case c.FloatIs(operand, literal):
            return f"{operand} == {literal.text}"
        case c.PredicateIs(operand, predicate):
            return f"{operand} is {predicate.name}"
        case c.SameOperand(first, second):
            return f"{first} is {second}"
        case c.Condition(name, registers, constants):
            return dag_text(name, (*registers, *constants))
        case c.UserPredicate(code):
            return f"the C++ at {code.span} returns true"
        case c.CanReplace(old, new):
            return f"{new} can replace {old}"
        case c.SafeToFold(instruction):
            return f"{describe_path(instruction)} is safe to fold"
        case c.SameBlock(instruction):
            return f"{describe_path(instruction)} is in the root's block"
        case c.Available(operand):
            return f"{operand} is defined on every path to the root"
        case c.SimpleAccess(instruction):
            return f"{describe_path(instruction)} is neither volatile nor atomic"
        case c.SuitsMemory(opcode, types):
            return f"the memory operands suit {opcode} for {_list(types)}"
        case c.Legal(opcode, types):
            return f"{opcode} is legal for {_list(types)}"


def _action(action: Action) -> str:
    match action:
        case NewRegister(temp, llt):
            return f"new {temp}: {llt}"
        case BuildConstant(result, value):
            return f"{result} = {action.opcode} {value}"
        case Build(instruction, defs, uses, flags):
            results = f"{_list(defs)} = " if defs else ""
            return f"{results}{instruction.name} {_list(uses)}".rstrip() + _flags(flags)
        case Replace(old, new):
            return f"replace {old} by {new}"


def _list(values: tuple[object, ...]) -> str:
    return ", ".join(map(str, values))


def _flags(flags: Flags) -> str:
    copied = [f"flags({describe_path(path)})" for path in flags.sources]
    words = [*copied, *flags.set, *(f"no {flag}" for flag in flags.cleared)]
    return f" [{', '.join(words)}]" if words else ""
