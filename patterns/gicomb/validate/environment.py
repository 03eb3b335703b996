"""What a check knows of the target and of the module, and how long it may take."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

from gicomb.mir.function import Module
from gicomb.mir.ir_text import function_attributes
from gicomb.mir.layout import DataLayout
from gicomb.target.facts import BIT_0_FACTS, MASK_FACTS, Fact
from gicomb.target.fields import is_set
from gicomb.target.instructions import Instruction
from gicomb.target.target import Target

if TYPE_CHECKING:  # `try --pass` loads this module without Z3, which that one needs.
    from gicomb.prove.meanings import Meanings

DEFAULT_SECONDS = 3.0

_ZERO_OR_ONE = dict.fromkeys((*MASK_FACTS, *BIT_0_FACTS), False)
_VECTOR_MASKS = _ZERO_OR_ONE | {Fact.VECTOR_MASKS: True}
_TARGETS = {
    "aarch64|arm64": _VECTOR_MASKS | {Fact.SELECTS_BY_MASK: True},
    "arm|thumb|x86_64|i[3-6]86": _VECTOR_MASKS,
    "riscv|amdgcn": _ZERO_OR_ONE,
}
"""The facts of the triples that start so. Nothing is assumed of other targets."""

_RELAXED = re.compile(
    r'"(?:unsafe|no-nans|no-infs|no-signed-zeros|approx-func)-fp-math"="true"'
    r'|"less-precise-fpmad"="true"|^--?enable-[-\w]+-fp-math',
    re.M,
)
_CONTRACTS = re.compile(r"^--?fp-contract[=\n]fast", re.M)
_DENORMAL_MODE = re.compile(r'(?:^--?|")denormal-fp-math(-f32)?"?="?([-\w,]+)', re.M)
_DENORMAL_ENVIRONMENT = re.compile(r"\bdenormal_fpenv\(([^()]*)\)")
"""LLVM 23 has this attribute in place of the two that `_DENORMAL_MODE` finds."""
_IEEE, _FLUSHING = "ieee", {"preservesign": False, "positivezero": True}
"""`_FLUSHING` has the modes that flush a denormal, each with whether that loses its sign."""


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
    denormal_modes: frozenset[str] = frozenset({_IEEE})
    """The modes in which the code may run, as `denormal_fpenv` spells them."""
    float_settings: Mapping[str, str] = {}
    """For each function that has IR, the text of its attributes and of llc's options."""
    meanings: "Meanings" = {}  # noqa: RUF012 (never changed)
    contracts: bool = False
    """Whether an option lets every product be fused."""

    @classmethod
    def of(
        cls,
        module: Module,
        flags: Sequence[str],
        target: Target,
        seconds: float,
        meanings: "Meanings | None" = None,
    ) -> Self:
        """`flags` are those that llc read the module with."""
        instructions = generic_instructions(target)
        pure = frozenset(name for name, each in instructions.items() if _is_pure(each))
        commutative = frozenset(name for name in pure if instructions[name].commutable)
        attributes = function_attributes(module.ir or "")
        texts = {name: "\n".join([*flags, text]) for name, text in attributes.items()}
        whole = cls(module.layout, module.triple, pure, commutative, False, seconds)
        return whole._with_floats([*texts.values()] or ["\n".join(flags)])._replace(
            float_settings=texts, meanings=meanings or {}
        )

    def of_function(self, name: str) -> Self:
        """Narrows what holds of a whole module to one of its functions."""
        text = self.float_settings.get(name)
        return self if text is None else self._with_floats([text])

    def _with_floats(self, settings: Sequence[str]) -> Self:
        modes = frozenset(mode for text in settings for mode in _denormal_modes(text))
        contracts = all(map(_CONTRACTS.search, settings))
        is_relaxed = contracts or any(map(_RELAXED.search, settings))
        return self._replace(relaxed_floats=is_relaxed, denormal_modes=modes, contracts=contracts)

    @property
    def keeps_denormals(self) -> bool:
        return self.denormal_modes == {_IEEE}

    @property
    def facts(self) -> dict[Fact, bool]:
        """The facts about the target that are known."""
        known = (facts for start, facts in _TARGETS.items() if re.match(start, self.triple))
        facts = {Fact.BIG_ENDIAN: self.layout.big_endian, **next(known, {})}
        if self.keeps_denormals or self.denormal_modes <= _FLUSHING.keys():
            facts[Fact.FLUSHES_DENORMALS] = not self.keeps_denormals
        if len(self.denormal_modes) == 1 and (mode := min(self.denormal_modes)) in _FLUSHING:
            facts[Fact.FLUSHES_TO_PLUS_ZERO] = _FLUSHING[mode]
        return facts


def _denormal_modes(settings: str) -> set[str]:
    """Gives one function's modes. `float` may have its own, and so may inputs and results.

    `G_FCANONICALIZE` flushes a denormal if either the mode of its input or that of its result does.
    """
    by_type = {"": _IEEE} | dict(_DENORMAL_MODE.findall(settings))
    for listed in _DENORMAL_ENVIRONMENT.findall(settings):
        by_type |= re.findall(r"(?:(\w+): *)?([\w|]+)", listed)
    pairs = (re.split("[,|]", pair.replace("-", "")) for pair in by_type.values())
    return {mode for pair in pairs for mode in {*pair} - {_IEEE} or {_IEEE}}


def generic_instructions(target: Target) -> dict[str, Instruction]:
    """Gives the generic opcodes that a rule file knows, the target's own included."""
    records = filter(None, map(target.records.lookup, target.records.names("G_")))
    return {found.name: found for record in records if (found := target.instruction(record))}


def _is_pure(instruction: Instruction) -> bool:
    effects = ("hasSideEffects", "mayLoad", "mayStore", "isConvergent", "isTerminator")
    has_result = bool(instruction.defs) or instruction.name == "G_INTRINSIC"
    return has_result and not any(is_set(instruction.record, effect) for effect in effects)
