"""Finds checks of one candidate that no valid MIR passes. The type checker finds those of types."""

from gicomb.lint.constants import OUTCOMES, mirrored
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import (
    Check,
    Condition,
    ConstantIs,
    FlagsAre,
    OpcodeIs,
    OperandCount,
    PredicateIs,
    SameOperand,
    TypeIs,
)
from gicomb.matcher.values import Operand, Pack
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.source.files import Span

SKIPPED_OPCODES = ("G_ASSERT_SEXT", "G_ASSERT_ZEXT", "G_ASSERT_ALIGN")
"""The search for an operand's def always goes past these, as it does past most copies."""


def contradiction(candidate: Candidate) -> Diagnostic | None:
    """Why a candidate can never match, if its checks show that."""
    checks = candidate.checks
    first = {c.operand: c.other for c in checks if isinstance(c, SameOperand)}
    values: dict[Operand | Pack, ConstantIs | PredicateIs] = {}
    orders: dict[object, tuple[int, Check]] = {}
    for check, span in checks.items():
        match check:
            case FlagsAre(_, wanted, cleared) if both := sorted({*wanted} & {*cleared}):
                return _never(f"it asks for {both[0]} to be both set and clear", span)
            case OpcodeIs(_, opcode) if opcode in SKIPPED_OPCODES:
                return _never(f"the def of an operand is sought past any {opcode}", span)
            case OperandCount() if why := _impossible_count(candidate, check, span):
                return why
            case ConstantIs(operand) | PredicateIs(operand):
                other = values.setdefault(first.get(operand, operand), check)
                if _exclude(candidate, check, other):
                    note = Note("the other is here", checks[other])
                    return _never("one operand cannot have both of these values", span, note)
            case Condition(name, _, (a, b), width) if name in OUTCOMES:
                if (b, a, frozenset(width)) in orders:
                    key, allowed = (b, a, frozenset(width)), mirrored(OUTCOMES[name])
                else:
                    key, allowed = (a, b, frozenset(width)), OUTCOMES[name]
                if a == b and not allowed & OUTCOMES["GIEq"]:
                    return _never("this compares a constant with itself", span)
                before, earlier = orders.get(key, (allowed, check))
                if not before & allowed:
                    note = Note("the other is here", checks[earlier])
                    return _never("this contradicts another condition", span, note)
                orders[key] = before & allowed, check
    return None


def _never(message: str, span: Span, *notes: Note) -> Diagnostic:
    return Diagnostic("never-fires", message, span, notes)


def _exclude(
    candidate: Candidate, a: ConstantIs | PredicateIs, b: ConstantIs | PredicateIs
) -> bool:
    if not (isinstance(a, ConstantIs) and isinstance(b, ConstantIs)):
        return (
            isinstance(a, PredicateIs) and isinstance(b, PredicateIs) and a.predicate != b.predicate
        )
    # Only the low bits of a literal count, and a register of no known type may have just one.
    typed = (c for c in candidate.checks if isinstance(c, TypeIs))
    bits = next((c.type.bits for c in typed if c.operand in (a.operand, b.operand)), 1)
    return (a.value - b.value) % (1 << min(bits, 64)) != 0


def _impossible_count(candidate: Candidate, check: OperandCount, span: Span) -> Diagnostic | None:
    instruction = candidate.matched[check.instruction].pattern.instruction
    needed = instruction.constraints.fewest
    if check.most is None or (most := check.most - instruction.arity + 1) >= needed:
        return None
    return Diagnostic(
        "variadic-count",
        f"a valid {instruction.name} has at least {needed} sources, and this matches {most}",
        span,
        help="to match any number of operands, write 'GIVariadic<>:$name'",
    )
