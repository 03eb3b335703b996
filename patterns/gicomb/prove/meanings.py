"""Puts the instructions of a `GIMeaning` into a claim, for each instance of a target's opcode.

They come just before the instance, which stays as a copy of their results. It then has the flags,
and is what a counterexample shows. All else in the prover sees only generic instructions.
"""

from collections.abc import Mapping
from itertools import count
from typing import Any, TypeAlias

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.lowered import Lowered
from gicomb.matcher.substitution import substituted
from gicomb.matcher.values import OF_TYPES, ROOT, Computed, Measure, Operand, Temp, Type, TypeFrom
from gicomb.prove.claim import Claim, Instance, Node, Use, Variable
from gicomb.rules import builtins
from gicomb.smt.machine import Unsupported
from gicomb.target.flags import READ_ON_ANY_OPCODE
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.llt import LLT

Meanings: TypeAlias = Mapping[str, Claim | str]
"""Each opcode's meaning, as the claim that its patterns replace it, or why that has no model."""

_MOST_NODES = 500
_NOWHERE = (-1000,)
"""The variables that expansion adds are operands of this path, which leads to no instruction."""


def meaning_of(opcode: str, meanings: Meanings) -> Claim:
    if isinstance(found := meanings[opcode], str):
        raise Unsupported(f"the meaning of {opcode} has no model: {found}")
    return found


def kinds_of(meaning: Claim) -> dict[int, SlotKind]:
    """Gives what each operand holds that is no register, by its position."""
    kinds = ((at, meaning.kinds[at]) for at in meaning.kinds if at.instruction == ROOT)
    return {at.position: kind for at, kind in kinds if kind is not SlotKind.REGISTER}


def with_kinds(form: Lowered, kinds: Mapping[str, Mapping[int, SlotKind]]) -> Lowered:
    """Says what the operands of these opcodes hold, which a target's record does not."""

    def known(instruction: Instruction) -> Instruction:
        own = kinds.get(instruction.name, {})
        uses = enumerate(instruction.uses, len(instruction.defs))
        slots = tuple(slot._replace(kind=own.get(n, slot.kind)) for n, slot in uses)
        return attrs.evolve(instruction, uses=slots) if own else instruction

    return form._replace(signatures={key: known(each) for key, each in form.signatures.items()})


def expanded(claim: Claim, meanings: Meanings) -> Claim:
    if not any(node.opcode in meanings for node in claim.nodes):
        return claim
    return _Expansion(claim).run(meanings)


class _Expansion:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.checks, self.numbers = claim, list(claim.checks), count()
        self.variables, self.kinds = dict(claim.variables), dict(claim.kinds)
        self.names, self.temps = dict(claim.names), dict(claim.temps)

    def run(self, meanings: Meanings) -> Claim:
        sides: tuple[list[Node], ...] = [], []
        for side, nodes in zip(sides, (self.claim.matched, self.claim.built), strict=True):
            for node in nodes:
                is_own = node.opcode in meanings
                side += (
                    self._instance(node, meaning_of(node.opcode, meanings)) if is_own else [node]
                )
                if len(side) > _MOST_NODES:
                    raise Unsupported(f"its meanings have more than {_MOST_NODES} instructions")
        return attrs.evolve(
            self.claim,
            matched=tuple(sides[0]),
            built=tuple(sides[1]),
            checks=tuple(dict.fromkeys(self.checks)),
            variables=self.variables,
            kinds=self.kinds,
            names=self.names,
            temps=self.temps,
        )

    def _instance(self, node: Node, meaning: Claim) -> list[Node]:
        is_matched, constants = node.path is not None, meaning.tested_by(c.IsConstant)
        if (len(node.defs), len(node.uses)) != (len(meaning.root.defs), len(meaning.root.uses)):
            raise Unsupported(f"a pack can give {node.opcode} the wrong number of operands")
        given: dict[Any, Any] = dict(zip(meaning.root.defs, node.defs, strict=True))
        for formal, use in zip(meaning.root.inputs, node.uses, strict=True):
            assert isinstance(formal, Operand)
            given[formal] = self._operand(node, use, meaning.kinds[formal], formal in constants)
        # A result's type is that of the instance's own, and its value is that of a new register.
        types = {at: self._type_of(each) for at, each in given.items()}
        results = [self._register(types[at], is_matched) for at in meaning.root.defs]
        given.update(zip(meaning.root.defs, results, strict=True))

        def renamed(part: Any) -> Any:
            match part:
                case TypeFrom(at, how):
                    return self._derived(types[at], how)
                case Computed(name, [Operand() as at]) if part.row.reads in OF_TYPES:
                    return Measure(name, types[at]) if isinstance(given[at], Temp) else None
            return given[part] if isinstance(part, Operand | Temp) else None

        for temp, type in meaning.temps.items():
            types[temp] = substituted(type, renamed)
            given[temp] = self._register(types[temp], is_matched)
        tests = self._required(node, meaning, given, renamed)
        copy = Node("COPY", node.defs, tuple(results), (None,) * 2 * len(results), node.flags)
        copy = copy._replace(path=node.path, instance=Instance(node.opcode, node.uses, tests))

        def placed(part: Node) -> Node:
            if is_matched and part.lanes is not None:
                raise Unsupported(f"the meaning of {node.opcode} builds a constant lane by lane")
            defs, uses, lanes, inner = substituted((*part[1:3], part.lanes, part.instance), renamed)
            within = placed(part.within) if part.within else copy
            return part._replace(
                defs=defs, uses=uses, lanes=lanes, path=node.path, instance=inner, within=within
            )

        parts = [*map(placed, meaning.built)]
        promised = [name for name in READ_ON_ANY_OPCODE if name in node.flags.set]
        if promised and not is_matched and not parts[-1].row.has_floats:
            raise Unsupported(f"it adds {promised[0]}, which has no model on {node.opcode}")
        return [*parts, copy]

    def _required(
        self, node: Node, meaning: Claim, given: dict[Any, Any], renamed: Any
    ) -> tuple[c.Check, ...]:
        """A matched instance is taken to meet its meaning's checks. Returns those that a new one
        must meet, which are on types alone."""
        tests = []
        for check in meaning.checks:
            is_on_number = isinstance(check, c.IsConstant | c.TypeIs | c.ShapeIs) and (
                self.kinds.get(given[check.operand]) is SlotKind.IMMEDIATE
            )
            if is_on_number:
                continue
            if node.path is not None:
                self.checks.append(substituted(check, renamed))
            elif meaning.narrows_types(check):
                tests.append(substituted(check, lambda at: _on_registers(at, given)))
            elif not isinstance(check, c.IsConstant):
                raise Unsupported(f"the meaning of {node.opcode} holds only for some values")
        return tuple(tests)

    def _operand(self, node: Node, use: Use, kind: SlotKind, is_constant: bool) -> Use:
        """Gives what stands for an operand in a meaning. If that reads the operand's value, it is a
        matched variable, which may be a constant register or an immediate."""
        if isinstance(use, Immediate) and (is_constant or kind is SlotKind.IMMEDIATE):
            return self._constant(use, None)
        own = self.kinds[use] if isinstance(use, Operand) else SlotKind.REGISTER
        if not isinstance(use, Operand | Temp):
            if getattr(use, "kind", None) is kind:
                return use
        elif own is kind and (not is_constant or node.path is not None):
            return use
        elif is_constant and (found := self._known(use)):
            return found
        wanted = "known to be a constant" if is_constant else kind.value
        raise Unsupported(f"an operand of its {node.opcode} is not {wanted}")

    def _known(self, use: Operand | Temp) -> Operand | None:
        source = next((node for node in self.claim.nodes if use in node.defs), None)
        is_built = source and source.opcode == "G_CONSTANT" and source.lanes is None
        if isinstance(use, Temp):
            value = source.uses[0] if source and is_built else None
            return self._constant(value, self.temps[use]) if isinstance(value, Immediate) else None
        if is_built and source and source.path is not None:
            self.checks.append(c.IsConstant(use))
        is_known = self.kinds[use] is SlotKind.IMMEDIATE or c.IsConstant(use) in self.checks
        return use if is_known or use in self.claim.tested_by(c.IsConstant) else None

    def _constant(self, value: Immediate, type: Type | None) -> Operand:
        """Makes a matched constant or immediate that is equal to a new one."""
        made = self._matched(type)
        self.checks += [c.IsConstant(made)] if type else []
        self.checks.append(c.Condition(builtins.EQUALS.name, (), (made, value.value), (made,)))
        return made

    def _register(self, type: Type, is_matched: bool) -> Variable:
        if is_matched:
            return self._matched(type)
        temp = Temp(1 + max((each.number for each in self.temps), default=0))
        self.temps[temp], self.names[temp] = type, self._name()
        return temp

    def _matched(self, type: Type | None) -> Operand:
        made = Operand(_NOWHERE, next(self.numbers))
        self.variables[made], self.names[made] = made, self._name()
        self.kinds[made] = SlotKind.REGISTER if type else SlotKind.IMMEDIATE
        match type:
            case LLT():
                self.checks.append(c.TypeIs(made, type))
            case TypeFrom(other, "same"):
                self.checks.append(c.SameType(made, other))
            case _ if type:
                both = TypeFrom(made), type
                self.checks.append(c.Condition(builtins.SAME_TYPE.name, (), (), (), both))
        return made

    def _name(self) -> str:
        taken = set(self.names.values())
        return next(name for number in count(1) if (name := f"_{number}") not in taken)

    def _type_of(self, use: Use) -> Any:
        if isinstance(use, Temp):
            return self.temps[use]
        return TypeFrom(use) if isinstance(use, Operand) else None

    def _derived(self, type: Type, how: Any) -> Type:
        match type:
            case _ if how == "same":
                return type
            case LLT():
                return type.derive(how, self.claim.extended_llt)
            case TypeFrom(operand, "same"):
                return TypeFrom(operand, how)
        raise Unsupported(f"the {how} of {type} has no model")


def _on_registers(part: object, given: Mapping[Any, Any]) -> Any:
    """Renames the operands of a test of types, which may then be new registers."""
    return given[part] if isinstance(part, Operand | Temp) else None
