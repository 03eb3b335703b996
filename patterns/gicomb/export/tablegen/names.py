"""Names for operands, instructions and records."""

import re
from collections.abc import Callable, Iterable
from itertools import count

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Path
from gicomb.rules.operands import (
    AnyConstant,
    AnyFloat,
    FloatLiteral,
    InstructionOperand,
    OperandKey,
    nested_operator,
)
from gicomb.rules.patterns import CodeGenInstructionPattern, Pattern
from gicomb.target.instructions import Slot, SlotKind

FRAGMENT, FORM, PREDICATE = "_forms", "_form", "_pred"
"""The suffixes of new records. No name in LLVM's `Combine.td` ends in one, or in one and digits."""


class Pool:
    """Hands out names that are not taken."""

    def __init__(self, taken: Iterable[str] = (), exists: Callable[[str], bool] | None = None):
        self._taken, self._exists = set(taken), exists

    def fresh(self, stem: str) -> str:
        joint = "_" if stem[-1].isdigit() else ""
        names = (f"{stem}{joint}{number}" if number > 1 else stem for number in count(1))
        name = next(
            n for n in names if not (n in self._taken or (self._exists and self._exists(n)))
        )
        self._taken.add(name)
        return name


def identifier(text: str) -> str:
    word = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")
    return word if word[:1].isalpha() else f"r{word}"


def camel_case(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in identifier(name).split("_"))


class Names:
    """The names in the patterns of one candidate. They do not depend on its order of operands."""

    def __init__(self, candidate: Candidate) -> None:
        alternative, rule = candidate.alternative, candidate.rule
        own = [name for name in alternative.table.occurrences if "." not in name]
        labels = {p: name for name, p in alternative.labels.items() if "." not in name}
        data = [each.name for each in rule.match_data]
        self.pool = Pool([*own, *labels.values(), *data])
        # C++ takes a name that both have for the instruction, so the operand needs another.
        self.operands: dict[OperandKey, str] = {
            name: self.pool.fresh(f"{name}_op") if name in labels.values() else name for name in own
        }
        for pattern in alternative.instructions:
            for operand, slot in pattern.with_slots:
                if operand.key not in self.operands:
                    source = alternative.table.defs.get(operand.name or "")
                    stem = _stem(operand, slot, source.pattern if source else None)
                    self.operands[operand.key] = self.pool.fresh(stem)
        self.labels: dict[Path, str] = {}
        paths: dict[Pattern, Path] = {
            each.pattern: path for path, each in candidate.matched.items()
        }
        patterns: list[Pattern] = [*alternative.instructions]
        for each in patterns or [alternative.root]:
            path = paths.get(each, ROOT)
            self.labels[path] = labels.get(each) or self.pool.fresh(self._label(each, path))

    def _label(self, pattern: Pattern, path: Path) -> str:
        if path == ROOT or not isinstance(pattern, CodeGenInstructionPattern):
            return "root"
        return f"{self.operands[pattern.operands[0].key]}_mi"


def _stem(operand: InstructionOperand, slot: Slot, source: Pattern | None) -> str:
    if operand.name and not nested_operator(operand.name):
        return operand.name.rpartition(".")[2]
    operator = nested_operator(operand.key) or ""
    if isinstance(source, CodeGenInstructionPattern) and not source.opcodes:
        if operator not in ("", source.operator):
            return identifier(operator)  # A PatFrag's result has one name in all its alternatives.
        instruction = source.instruction
        return identifier((instruction.intrinsic or instruction.name).removeprefix("G_").lower())
    if operand.name:
        return identifier(operator.lower() or "inner")
    if slot.kind in (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE):
        return "pred"
    if isinstance(operand.value, int):
        return {0: "zero", 1: "one", -1: "ones"}.get(operand.value, "cst")
    return "cst" if isinstance(operand.value, AnyConstant | AnyFloat | FloatLiteral) else "op"
