"""The constants that `GIFold` gives. Those of floats and pointers are not worked out."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from gicomb.matcher.actions import Build
from gicomb.matcher.checks import Folds
from gicomb.matcher.values import Operand, Pack, PredicateFrom
from gicomb.rules.builtins import CONSTANT_OPERATORS
from gicomb.rules.integers import PREDICATES, limits, outcome, signed, truncated
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.constants import bits_of, is_unchosen, literal_of
from gicomb.simulate.graph import Lanes, Question
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import Undecided, answer
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT

_Fold: TypeAlias = Callable[..., Sequence[int | bool] | None]
"""It takes the width of the first register and then the uses. None is poison or undefined."""


def _like(name: str, is_defined: Callable[[int, int], bool] = lambda bits, b: True) -> _Fold:
    compute = CONSTANT_OPERATORS[name].compute
    return lambda bits, a, b: [compute(bits, a, b)] if is_defined(bits, b) else None


def _signed_division(bits: int, a: int, b: int) -> tuple[int, int] | None:
    a, b = signed(a, bits), signed(b, bits)
    if b == 0 or (a, b) == (limits(bits, True)[0], -1):
        return None
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient, a - quotient * b


def _checked(name: str, is_signed: bool) -> _Fold:
    def fold(bits: int, *uses: int) -> list[int | bool]:
        low, high = limits(bits, is_signed)
        numbers = (signed(n, bits) if is_signed else n for n in uses)
        exact = CONSTANT_OPERATORS[name].compute(bits, *numbers)
        return [exact, not low <= exact <= high]

    return fold


_TOTAL = ("Add", "Sub", "Mul", "And", "Or", "Xor", "UMin", "UMax", "SMin", "SMax")
FOLDS: dict[str, _Fold] = {
    **{f"G_{n.upper()}": _like(f"GI{n}") for n in _TOTAL},
    **{
        f"G_{n.upper()}": _like(f"GI{n}", lambda bits, b: b < bits) for n in ("Shl", "LShr", "AShr")
    },
    **{f"G_{n.upper()}": _like(f"GI{n}", lambda _, b: b != 0) for n in ("UDiv", "URem")},
    **{f"G_{s}{n.upper()}O": _checked(f"GI{n}", s == "S") for s in "SU" for n in _TOTAL[:3]},
    **dict.fromkeys(("G_ZEXT", "G_ANYEXT", "G_TRUNC"), lambda _, a: [a]),
    "G_SDIV": lambda bits, a, b: (both := _signed_division(bits, a, b)) and both[:1],
    "G_SREM": lambda bits, a, b: (both := _signed_division(bits, a, b)) and both[1:],
    "G_SEXT": lambda bits, a: [signed(a, bits)],
    "G_ICMP": lambda bits, name, a, b: [bool(PREDICATES[name] & outcome(a, b, bits))],
}


def can_fold(guard: Folds, scope: Scope) -> bool:
    """If the fold is not worked out, a witness may assume that it succeeds."""
    build, graph = guard.build, scope.graph
    instruction, types = _instruction(build, scope), [*map(scope.type, guard.results)]
    values = [scope.value(use) for use in build.uses if isinstance(use, Operand)]
    literals = [literal_of(value, graph) for value in values]
    if any(literal is None or is_unchosen(literal, graph) for literal in literals):
        raise Undecided
    if _is_known(build, instruction, types):
        return _by_lane(build, types, scope) is not None
    return answer(graph, Question("GIFold", (instruction, *values)), (True,))


def folded(build: Build, types: Sequence[LLT], scope: Scope) -> list[int | Lanes]:
    """Gives the constant for each result of a fold that has passed its guard."""
    is_known = _is_known(build, _instruction(build, scope), types)
    if not is_known or not (lanes := _by_lane(build, types, scope)):
        raise Undecided
    results = []
    for llt, numbers in zip(types, zip(*lanes, strict=True), strict=True):
        if llt.bits > 1 and any(number is True for number in numbers):
            raise Undecided  # The target says what stands for true.
        results.append(joined([truncated(number, llt.bits) for number in numbers]))
    return results


def joined(numbers: Sequence[int]) -> int | Lanes:
    return numbers[0] if len(set(numbers)) == 1 else Lanes(tuple(numbers))


def _instruction(build: Build, scope: Scope) -> Instruction:
    return scope.opcode(build.choice or build.instruction)


def _is_known(build: Build, instruction: Instruction, types: Sequence[LLT]) -> bool:
    is_plain = not (build.flags.set or build.flags.sources or isinstance(build.defs[0], Pack))
    return instruction.opcode in FOLDS and is_plain and all(t.address_space is None for t in types)


def _by_lane(build: Build, types: Sequence[LLT], scope: Scope) -> list[Sequence[int]] | None:
    fold, lanes = FOLDS[_instruction(build, scope).opcode], []
    values = [scope.value(use) for use in build.uses if isinstance(use, Operand)]
    bits = next(bits_of(value) for value in values if value.is_register)
    for lane in range(1 if types[0].scalable else types[0].lanes or 1):
        here, uses = scope.in_lane(lane), list[object]()
        for use in build.uses:
            if isinstance(use, ComparePredicate | PredicateFrom):
                uses.append(here.predicate(use).name)
            elif isinstance(use, Operand) and not scope.value(use).is_register:
                uses.append(here.predicate(PredicateFrom(use, is_float=False)).name)
            elif isinstance(use, Operand):
                uses.append(here.own_number(use))
            else:
                raise Undecided
        if (results := fold(bits, *uses)) is None:
            return None
        lanes.append(results)
    return lanes
