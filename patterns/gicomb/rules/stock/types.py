"""Finds the types and the packs that llvm-tblgen refuses, and the types that it cannot infer.

It gives a new register or a literal only the type of a matched operand. The two must be tied by
the type indices of the instructions that the rule itself names, as their records give them.
"""

from collections.abc import Iterator
from functools import cached_property

from gicomb.rules.check_names import operands_of
from gicomb.rules.operands import InstructionOperand, PatternType, TypeOf, ValueType, Variadic
from gicomb.rules.patterns import (
    CodeGenInstructionPattern,
    InstructionPattern,
    PatFragPattern,
    Pattern,
)
from gicomb.rules.rule import Rule
from gicomb.rules.stock.refusal import Cause, Refusal, extension
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field, is_def

_GENERIC = "OPERAND_GENERIC_"


def refused_packs(rule: Rule) -> Iterator[Refusal]:
    """Finds the uses of packs and of `GITypeOf` that need no include, but are extensions."""
    written = written_types(rule.match + rule.apply)
    met: set[str | None] = set()
    for pattern in rule.match + rule.apply:
        if not isinstance(pattern, InstructionPattern):
            continue
        in_match = pattern in rule.match
        for operand in pattern.operands:
            type, what = operand.type or written.get(operand.name), None
            if isinstance(type, TypeOf) and in_match:
                yield extension("'GITypeOf' on a matched operand", type.span)
            elif isinstance(type, Variadic):
                if operand.is_def:
                    what = "a pack of results"
                elif not isinstance(pattern, CodeGenInstructionPattern):
                    what = f"a pack in '{pattern.operator}'"
                elif in_match and operand.name in met:
                    what = "a pack that is matched twice"
                elif in_match and operand is not pattern.operands[-1]:
                    what = "an operand after a matched pack"
                met.add(operand.name)
            if what:
                yield extension(what, operand.span)


def refused_types(rule: Rule) -> Iterator[Refusal]:
    fragments = (each.fragment for each in rule.match if isinstance(each, PatFragPattern))
    for patterns in (rule.match + rule.apply, *(a for f in fragments for a in f.alternatives)):
        yield from _spelt_two_ways(patterns)
    types = StockTypes(rule)
    for pattern in rule.apply:
        if not isinstance(pattern, CodeGenInstructionPattern):
            continue
        for operand in pattern.operands:
            is_new = operand.is_def and operand.name not in rule.match_table
            if not is_new and operand.value is None:
                continue
            found = types.of(pattern, operand)
            if found is None and is_new:
                reason = f"it cannot infer the type of ${operand.name}"
                yield Refusal(Cause.LIMIT, operand.span, reason)
            elif found is None and pattern.instruction.name == "G_CONSTANT":
                yield Refusal(Cause.LIMIT, operand.span, "it infers no type for a new G_CONSTANT")
            elif isinstance(found, TypeOf) and isinstance(
                types.written.get(found.operand), Variadic
            ):
                reason = f"it cannot take a type from the pack ${found.operand}"
                yield Refusal(Cause.LIMIT, operand.span, reason)


class StockTypes:
    """The types that llvm-tblgen gives the operands of an apply."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.written = written_types(rule.match + rule.apply)

    def of(
        self, pattern: CodeGenInstructionPattern, operand: InstructionOperand
    ) -> PatternType | None:
        """Gives the type of a new register or a literal. A literal with none is an immediate."""
        if written := operand.type or self.written.get(operand.name):
            return written
        names = [operand.name]
        if operand.name is None:
            kinds = dict(zip(pattern.operands, _operand_kinds(pattern), strict=False))
            own = kinds.get(operand)
            names = [each.name for each, kind in kinds.items() if own and kind == own]
        table = self.rule.match_table
        for name in filter(None, names):
            matched = [each for each in self._alike.get(name, ()) if each in table]
            if matched:
                source = next((each for each in matched if each in table.defs), matched[0])
                return TypeOf(operand.span, source, operand.span)
        return None

    def alike(self, name: str | None) -> list[str]:
        """Gives a name, and those that the type indices of the rule's instructions tie to it."""
        return self._alike.get(name, [name]) if name else []

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        """Maps each name that has a type index to all those that are known to have its type."""
        alike: dict[str, list[str]] = {}
        for pattern in self.rule.match + self.rule.apply:
            if not isinstance(pattern, CodeGenInstructionPattern):
                continue
            first: dict[str, str] = {}
            for operand, kind in zip(pattern.operands, _operand_kinds(pattern), strict=False):
                if operand.name and kind.removeprefix(_GENERIC).isdecimal():
                    own = alike.setdefault(operand.name, [operand.name])
                    group = alike[first.setdefault(kind, operand.name)]
                    if group is not own:
                        group += own
                        alike.update(dict.fromkeys(own, group))
        return alike


def _operand_kinds(pattern: CodeGenInstructionPattern) -> list[str]:
    """Gives the `OperandType` of each operand, as the record has it. An intrinsic has none."""
    instruction = pattern.instruction
    if instruction.intrinsic:
        return []
    record = instruction.record
    outs, ins = (
        [
            _kind(a.value)
            for a in field(record, side, Dag).args
            if not is_def(a.value, "variable_ops")
        ]
        for side in ("OutOperandList", "InOperandList")
    )
    repeated = record.get("variadicOpsType") if record.has("variadicOpsType") else None
    more = [_kind(repeated) if isinstance(repeated, Record) else "variable_ops"]
    more *= len(pattern.operands) - instruction.arity
    return outs + more + ins if instruction.variadic_defs else outs + ins + more


def _kind(operand: object) -> str:
    if isinstance(operand, Record) and operand.has("OperandType"):
        return field(operand, "OperandType", str)
    is_class = isinstance(operand, Record) and operand.is_a("RegisterClass")
    return "OPERAND_REGISTER" if is_class else "OPERAND_UNKNOWN"


def written_types(patterns: list[Pattern]) -> dict[str | None, PatternType]:
    return {o.name: o.type for o in reversed(operands_of(patterns)) if o.name and o.type}


def _spelt_two_ways(patterns: list[Pattern]) -> Iterator[Refusal]:
    """To gicomb, `i32` and `f32` are one type unless types have kinds."""
    written = written_types(patterns)
    for operand in operands_of(patterns):
        own, first = operand.type, written.get(operand.name)
        if isinstance(own, ValueType) and isinstance(first, ValueType) and own.name != first.name:
            reason = f"${operand.name} cannot be both {first} and {own}"
            yield Refusal(Cause.LIMIT, own.span, reason)
