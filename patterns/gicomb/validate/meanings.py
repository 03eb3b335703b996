"""Replaces each instruction that has a `GIMeaning` by the generic ones that it stands for.

An instruction that its meaning does not fit, by its types or its operands, stays as it is.
"""

from collections.abc import Iterator

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Flags
from gicomb.matcher.values import ROOT, Operand
from gicomb.mir import operands as mir
from gicomb.mir.function import Function, Instruction
from gicomb.prove.assignments import flaw, with_temps
from gicomb.prove.claim import Claim, Node, Types, Variable
from gicomb.prove.encoding import Encoding
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.write_nodes import Writer
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import predicate
from gicomb.smt.solver import Timeout, satisfy
from gicomb.smt.terms import TRUE, Bits, all_of, truth
from gicomb.target.flags import flags_named
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.validate.environment import Environment
from gicomb.validate.unmodelled_flags import INEXACT


def with_meanings(function: Function, environment: Environment) -> Function:
    """Gives the function itself if it has no such instruction."""
    if not any(each.opcode in environment.meanings for each in function.instructions):
        return function
    expansion = _Expansion(function, environment)
    blocks = [
        attrs.evolve(block, instructions=[*expansion.of(block.instructions)])
        for block in function.blocks
    ]
    return attrs.evolve(function, blocks=blocks)


class _Expansion:
    def __init__(self, function: Function, environment: Environment) -> None:
        self.environment, self.types = environment, dict(function.types)
        self.sources = {name: found.instruction for name, found in function.definitions.items()}

    def of(self, instructions: list[Instruction]) -> Iterator[Instruction]:
        for instruction in instructions:
            meaning = self.environment.meanings.get(instruction.opcode)
            try:
                parts = self._parts(instruction, meaning) if isinstance(meaning, Claim) else None
            except (Unsupported, Timeout):
                parts = None
            for part in parts or ():
                self.types.update((each.name, each.type) for each in part.defs if each.type)
                self.sources.update((each.name, part) for each in part.defs)
            yield from self.of(parts) if parts else [instruction]

    def _parts(self, instruction: Instruction, meaning: Claim) -> list[Instruction]:
        """Raises `Unsupported` if the meaning does not fit."""
        names, types, numbers = self._bind(instruction, meaning)
        stem = instruction.defs[0].name[1:]
        names = {each: f"{stem}.{name}" for each, name in meaning.names.items()} | names
        # The instruction itself has no model, and here needs only to define something.
        root = Node("G_IMPLICIT_DEF", meaning.root.defs[:1], (), (0,), Flags(), path=ROOT)
        claim = attrs.evolve(meaning, matched=(root,), names=names)
        types = with_temps(claim, types)
        read = (
            (r, claim.type_of(a, types), claim.type_of(b, types)) for r, a, b in claim.type_tests
        )
        if flaw(claim, types) or not all(relation.holds(a, b, None) for relation, a, b in read):
            raise Unsupported
        flags = ClaimFlags(claim, inherit=False)
        flags.matched[ROOT] = dict.fromkeys(flags_named(instruction.flags), TRUE)
        code = Encoding(claim, types, flags)
        code.run_built()
        facts, given = self.environment.facts, code.constants.single
        wanted = [
            *code.premises,
            *(is_valid for _, is_valid in code.in_range),
            *(given[each] == number for each, number in numbers.items()),
            *(term == truth(facts[fact]) for fact, term in code.facts.items() if fact in facts),
        ]
        if (model := satisfy(all_of(wanted), self.environment.seconds)) is None:
            raise Unsupported
        if any(fact not in facts for fact in code.shared.facts):  # A constant may depend on it.
            raise Unsupported
        licences = tuple(flag for flag in instruction.flags if flag in INEXACT)
        return [
            attrs.evolve(part, flags=(*part.flags, *licences * row_of(part.opcode).has_floats))
            for part in Writer(model, code).instructions(claim.built)
        ]

    def _bind(
        self, instruction: Instruction, meaning: Claim
    ) -> tuple[dict[Variable, str], Types, dict[Variable, int | Bits]]:
        """Gives the names and the types of a meaning's registers, and its immediates' values."""
        names: dict[Variable, str] = {}
        types: Types = {}
        numbers: dict[Variable, int | Bits] = {}
        formals = (*meaning.root.defs, *meaning.root.inputs)
        actuals = (*instruction.defs, *instruction.operands)
        if len(formals) != len(actuals):
            raise Unsupported
        constants = meaning.tested_by(c.IsConstant)
        for formal, actual in zip(formals, actuals, strict=True):
            assert isinstance(formal, Operand)
            match meaning.kinds[formal], actual:
                case SlotKind.REGISTER, mir.Register(name) if _is_plain(actual, self.types):
                    names[formal], types[formal] = name[1:], self.types[name]
                    if formal in constants:
                        numbers[formal] = self._value(name)
                case SlotKind.REGISTER, mir.Immediate(value) if _is_only_a_number(formal, meaning):
                    types[formal], numbers[formal] = _named_type(formal, meaning), value
                case SlotKind.IMMEDIATE, mir.Immediate(value):
                    numbers[formal] = value
                case SlotKind.INT_PREDICATE | SlotKind.FLOAT_PREDICATE, mir.Predicate(
                    is_float, word
                ):
                    numbers[formal] = predicate(word, is_float)
                case _:
                    raise Unsupported
        return names, types, numbers

    def _value(self, register: str) -> int:
        """Finds the constant in a register, behind any copies."""
        for _ in self.sources:  # Copies in code that is never reached may form a circle.
            match self.sources.get(register):
                case Instruction(opcode="G_CONSTANT", operands=[mir.IntConstant() as constant]):
                    return constant.bits
                case Instruction(opcode="COPY", operands=[mir.Register(source)]):
                    register = source
                case _:
                    break
        raise Unsupported


def _is_plain(register: mir.Register, types: dict[str, LLT]) -> bool:
    type = types.get(register.name)
    return bool(type and not type.scalable) and "undef" not in register.flags


def _is_only_a_number(formal: Operand, meaning: Claim) -> bool:
    """Whether only expressions read an operand, so that an immediate will do for it."""
    is_register = any(formal in node.inputs for node in meaning.built)
    return formal in meaning.tested_by(c.IsConstant) and not is_register


def _named_type(formal: Operand, meaning: Claim) -> LLT:
    tests = (k for k in meaning.checks if isinstance(k, c.TypeIs) and k.operand == formal)
    return next((test.type for test in tests), LLT(64))
