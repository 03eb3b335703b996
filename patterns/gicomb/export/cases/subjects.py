"""Lists the checks and guards of a rule, each once, however many candidates have it."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gicomb.export.cases.problem import Form, Problem, Test, is_of_sizes
from gicomb.export.cases.wording import Wording
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of
from gicomb.matcher.substitution import substituted
from gicomb.matcher.values import ROOT, Chosen, ComputedType, Operand, Pack, operand_leading_to
from gicomb.rules.builtin_rows import Asks
from gicomb.simulate.folding import FOLDS
from gicomb.target.instructions import Instruction

Key: TypeAlias = tuple[object, ...]
"""What tells one check of a rule from the others, whichever candidate has it."""


class Subject(NamedTuple):
    """A check or a guard that should have a case in which it fails."""

    claim: str
    place: int
    is_written: bool
    """Whether the author can remove it."""
    is_helper: bool
    """Whether it only makes sure that what is written at its place can be computed."""
    is_code: bool
    asks_target: bool


def subjects(problem: Problem) -> dict[Key, Subject]:
    found: dict[Key, Subject] = {}
    for form in problem.forms:
        for position, key in keys(form):
            test = form.tests[position]
            if key not in found:
                found[key] = Subject(
                    Wording(form).claim(test),
                    form.places[position],
                    position in form.written,
                    position in form.serves or (position not in form.written and is_of_sizes(test)),
                    isinstance(test, c.UserPredicate),
                    asks_target(test),
                )
    return found


def keys(form: Form) -> Iterator[tuple[int, Key]]:
    """Yields the position and the key of each test that may fail.

    Exchanging operands gives no new keys. All the tests of legality count as one, since llc cannot
    be asked which of them failed.
    """
    seen: list[Key] = []
    for position, (test, place) in enumerate(zip(form.tests, form.places, strict=True)):
        key: Key = place, type(test), position in form.written
        if form.choices and isinstance(test, c.Check):
            key = *key, _essence(test), _holder(test, form)
        if isinstance(test, c.SameOperand) and position not in form.written:
            key = form.choices, c.SameOperand, form.names.get(test.other, place)
        elif isinstance(test, c.Legal):
            key = (c.Legal,)
        if not _always_holds(test, form) and (key not in seen or not isinstance(test, c.Legal)):
            yield position, (*key, seen.count(key))
        seen.append(key)


def _essence(part: object) -> object:
    """Gives a check without its paths. The alternatives that a loop makes share one text."""
    if isinstance(part, c.Condition):
        return part.name, _essence(part.constants)

    def erased(inner: object) -> object:
        if isinstance(inner, Operand | Pack):
            return "operand"
        return _essence(inner) if isinstance(inner, c.Condition) else None

    return substituted(part, erased, lambda _: ROOT)


def _holder(check: c.Check, form: Form) -> str | None:
    """Gives the opcode of the pattern that has a check on one of its operands or on itself."""
    if isinstance(check, c.FindsOpcode) and check.instruction:
        path = operand_leading_to(check.instruction).instruction
    elif isinstance(check, c.FlagsAre):
        path = check.instruction
    elif isinstance(at := getattr(check, "operand", None), Operand):
        path = at.instruction
    else:
        return None
    return form.matched[path].name if path in form.matched else None


def _always_holds(test: Test, form: Form) -> bool:
    """Whether lowering added a test that every valid instruction passes."""
    match test:
        case c.SafeToFold(path):
            instruction = form.matched[path]
            is_pure = not instruction.accesses_memory and not instruction.intrinsic
            return instruction.checked and is_pure
        case c.OperandCount(path, fewest, most) if path in form.matched:
            instruction = form.matched[path]
            return bool(instruction.intrinsic) or (most is None and fewest <= instruction.fewest)
        case c.IsConstant(at) | c.AreConstants(at) | c.IsFloatConstant(at, False):
            source = form.matched.get(at.definition)
            wanted = "G_FCONSTANT" if isinstance(test, c.IsFloatConstant) else "G_CONSTANT"
            return source is not None and source.opcode == wanted
        case c.Folds(build):
            members = [k for _, k in build.choice.table] if isinstance(build.choice, Chosen) else []
            has_flags = build.flags.set or build.flags.sources
            return not has_flags and all(map(_always_folds, (build.instruction, *members)))
        case c.TypeExists(type):
            return type.amount is None
    return False


def _always_folds(instruction: Instruction) -> bool:
    return instruction.opcode in FOLDS and not instruction.row.is_partial


def asks_target(test: Test) -> bool:
    return isinstance(test, c.Legal | c.OffsetFits | c.SuitsMemory) or any(
        (isinstance(part, c.Condition) and part.row.asks is Asks.TARGET)
        or (isinstance(part, ComputedType) and not part.row.compute)
        for part in parts_of(test)
    )
