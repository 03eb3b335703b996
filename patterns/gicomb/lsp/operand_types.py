"""What the type checker found, in words: for hover, and as inlay hints."""

from collections.abc import Iterator

from gicomb.rules.operands import OperandKey, shown
from gicomb.rules.patterns import CodeGenInstructionPattern, InstructionPattern
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, DerivedType, Rule
from gicomb.rules.typecheck import OperandTypeChecker
from gicomb.source.diagnostics import Diagnostics
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT

_DERIVATIONS = {"same": "type of {}", "element": "lane type of {}", "mask": "mask for {}"}
_MOST_ALTERNATIVES = 32


def in_words(known: LLT | DerivedType) -> str:
    if isinstance(known, LLT):
        return str(known)
    if known.computed and known.how == "same":
        return f"type {shown(known.operand)}"
    return _DERIVATIONS[known.how].format(shown(known.operand))


def types_of(rules: list[Rule], name: str) -> list[str]:
    """Describes, as Markdown, each type that an operand has in the alternatives of some rules."""
    pairs = [(rule, alternative) for rule in rules for alternative in rule.alternatives]
    answers = (_type_of(rule, each, name) for rule, each in pairs[:_MOST_ALTERNATIVES])
    return list(dict.fromkeys(filter(None, answers)))


def _type_of(rule: Rule, alternative: Alternative, name: str) -> str | None:
    if pack := alternative.pack(name):
        count = f"{pack.fewest} to {pack.most}" if pack.most else f"{pack.fewest} or more"
        return f"a pack of {count} operands"
    if known := alternative.types.get(name):
        return f"`{known}`" if isinstance(known, LLT) else f"the {in_words(known)}"
    if name not in alternative.table or not alternative.instructions:
        return None
    pattern, operand = alternative.table.occurrences[name][0]
    if isinstance(pattern, CodeGenInstructionPattern):
        kind = pattern.slots[pattern.operands.index(operand)].kind
        if kind not in (SlotKind.REGISTER, SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT):
            return None if kind is SlotKind.ANY else f"none, as it is {kind.value}"
    # A rule keeps only the types that its matcher needs, so the sets are worked out again.
    checker = OperandTypeChecker(rule, alternative, Reporter(Diagnostics(), rule.record))
    checker.check()
    same = checker.unifier[name]
    others = [f"`${m}`" for m in same.members if isinstance(m, str) and m != name and "." not in m]
    shape = "any" if same.shapes == ANY_SHAPE else same.name
    return f"{shape}, the same as {', '.join(sorted(others))}" if others else shape


def inferred(rules: list[Rule]) -> dict[int, str]:
    """Gives the inferred types on which all the rules agree, by the offset to show each at."""
    answers = [dict(_inferred(rule, each)) for rule in rules for each in rule.alternatives]
    return {
        offset: text
        for offset, text in (answers[0].items() if answers else ())
        if all(other.get(offset) == text for other in answers)
    }


def _inferred(rule: Rule, alternative: Alternative) -> Iterator[tuple[int, str]]:
    seen: set[OperandKey] = set()
    patterns = [p for p in rule.match + rule.apply if isinstance(p, InstructionPattern)]
    # A name's hint goes to its def, if it has one.
    places = [(p, o) for p in patterns for o in p.operands]
    places.sort(key=lambda each: (each[0] in rule.apply, not each[1].is_def))
    for pattern, operand in places:
        known = alternative.types.get(operand.key)
        written = operand.type or alternative.annotations.get(operand.name or "")
        if known and not written and operand.key not in seen:
            seen.add(operand.key)
            is_nested_result = operand.name is not None and operand.name_span is None
            span = pattern.span if is_nested_result else operand.name_span or operand.span
            if rule.record.extent.contains(span):
                yield span.end, in_words(known)
