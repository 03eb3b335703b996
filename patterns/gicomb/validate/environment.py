"""What a check knows of the target and of the module, and how long it may take."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from gicomb.mir.function import Module
from gicomb.mir.layout import DataLayout
from gicomb.target.facts import BIT_0_FACTS, Fact
from gicomb.target.fields import is_set
from gicomb.target.instructions import Instruction
from gicomb.target.target import Target

DEFAULT_SECONDS = 3.0

_VECTOR_TRUE_IS_MINUS_ONE = {"aarch64": True, "arm64": True, "x86_64": True, "riscv": False}
"""The scalar comparisons of these targets give 0 or 1. Nothing is assumed of other targets."""

_RELAXED = re.compile(
    r'"(?:unsafe|no-nans|no-infs|no-signed-zeros|approx-func)-fp-math"="true"'
    r'|"denormal-fp-math[-\w]*"="(?!ieee(?:,ieee)?")|"less-precise-fpmad"="true"'
    r"|^--?(?:fp-contract=fast|enable-[-\w]+-fp-math|denormal-fp-math)",
    re.M,
)


class Environment(NamedTuple):
    layout: DataLayout = DataLayout()
    triple: str = ""
    pure: frozenset[str] = frozenset()
    """The opcodes with no side effect. Any other with no model is an effect that must stay."""
    commutative: frozenset[str] = frozenset()
    relaxed_floats: bool = False
    """Whether an attribute or an option lets all floating-point results change."""
    seconds: float = DEFAULT_SECONDS
    """The time limit of each query."""

    @classmethod
    def of(cls, module: Module, flags: Sequence[str], target: Target, seconds: float) -> Self:
        """`flags` are those that llc read the module with."""
        instructions = generic_instructions(target)
        pure = frozenset(name for name, each in instructions.items() if _is_pure(each))
        commutative = frozenset(name for name in pure if instructions[name].commutable)
        relaxed = _RELAXED.search("\n".join([module.ir or "", *flags]))
        return cls(module.layout, module.triple, pure, commutative, bool(relaxed), seconds)

    @property
    def facts(self) -> dict[Fact, bool]:
        """The facts about the target that are known."""
        facts = {Fact.BIG_ENDIAN: self.layout.big_endian, Fact.FLUSHES_DENORMALS: False}
        for architecture, is_minus_one in _VECTOR_TRUE_IS_MINUS_ONE.items():
            if self.triple.startswith(architecture):
                facts[Fact.VECTOR_MASKS] = is_minus_one
                facts[Fact.SCALAR_MASKS] = facts[Fact.FCMP_MASKS] = False
                facts |= dict.fromkeys(BIT_0_FACTS, False)
        return facts


def generic_instructions(target: Target) -> dict[str, Instruction]:
    """Gives the generic opcodes that a rule file knows, the target's own included."""
    records = filter(None, map(target.records.lookup, target.records.names("G_")))
    return {found.name: found for record in records if (found := target.instruction(record))}


def _is_pure(instruction: Instruction) -> bool:
    effects = ("hasSideEffects", "mayLoad", "mayStore", "isConvergent", "isTerminator")
    has_result = bool(instruction.defs) or instruction.name == "G_INTRINSIC"
    return has_result and not any(is_set(instruction.record, effect) for effect in effects)
