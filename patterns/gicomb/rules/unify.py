"""Sets of operands that must have one type, and what is known of each set's type."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gicomb.rules.operands import OperandKey, shown
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.target.llt import ANY_SHAPE, LLT, describe_shapes
from gicomb.target.requirements import Requirement

PROBES = (LLT(16), LLT(64, address_space=0), LLT(16, 2))
"""If any type has a relation with itself, then one of these types does."""


class Conflict(NamedTuple):
    message: str
    span: Span
    notes: tuple[Note, ...] = ()


class TypeSet:
    """Operands that have one type."""

    __slots__ = ("llt", "members", "name", "shapes", "why")

    def __init__(self, member: OperandKey) -> None:
        self.members = [member]
        self.llt: LLT | None = None
        self.shapes = ANY_SHAPE
        self.name = "of any type"
        """The type, or else the shapes, as messages give it."""
        self.why: Note | None = None
        """The place in the rule that gave the set its type or shapes."""


class Demand(NamedTuple):
    """A requirement of a pattern on two of its operands, which may be the same."""

    operator: str
    requirement: Requirement
    span: Span


class Unifier:
    """Each method either adds a fact or, changing nothing, gives its conflict with the others."""

    def __init__(self) -> None:
        self.sets: dict[OperandKey, TypeSet] = {}

    def __getitem__(self, key: OperandKey) -> TypeSet:
        found = self.sets.get(key)
        if found is None:
            found = self.sets[key] = TypeSet(key)
        return found

    def narrow(
        self, key: OperandKey, llt: LLT | None, shapes: int, name: str, span: Span, user: str = ""
    ) -> Conflict | None:
        """Records that `key` has this type or these shapes, as written or as `user` requires."""
        known = self[key]
        if not known.shapes & shapes or (llt and known.llt and llt != known.llt):
            wanted = f"'{user}' needs {name} here" if user else f"this type is {name}"
            return Conflict(f"{wanted}, but {shown(key)} must be {known.name}", span, _notes(known))
        if not known.llt and (llt or known.shapes & shapes != known.shapes):
            known.llt, known.shapes = llt, known.shapes & shapes
            known.name = name if llt else describe_shapes(known.shapes)
            reason = f"'{user}' makes {shown(key)}" if user else f"{shown(key)} is"
            known.why = Note(f"{reason} {name} here", span)
        return None

    def join(self, a: OperandKey, b: OperandKey, span: Span, user: str) -> Conflict | None:
        """Records that `a` and `b` have one type."""
        kept, other = self[a], self[b]
        if kept is other:
            return None
        if not kept.shapes & other.shapes or (kept.llt and other.llt and kept.llt != other.llt):
            message = f"'{user}' needs {shown(b)} to have the type of {shown(a)}"
            message += f", but it is {other.name} and {shown(a)} is {kept.name}"
            return Conflict(message, span, _notes(kept) + _notes(other))
        if len(kept.members) < len(other.members):
            kept, other = other, kept
        if not kept.llt and (other.llt or other.shapes != ANY_SHAPE):
            kept.llt, kept.shapes, kept.why = other.llt, kept.shapes & other.shapes, other.why
            kept.name = other.name if other.llt else describe_shapes(kept.shapes)
        kept.members += other.members
        self.sets.update(dict.fromkeys(other.members, kept))
        return None

    def unmet(self, demands: Iterable[Demand]) -> Iterator[Conflict]:
        """Finds the demands that no types can meet, given what is known."""
        below: dict[TypeSet, list[tuple[TypeSet, Note]]] = {}
        for operator, (relation, a, b, repeats, _), span in demands:
            first, second = self[a.key], self[b.key]
            notes: tuple[Note, ...] = ()
            if first.llt and second.llt:
                if relation.holds(first.llt, second.llt, repeats):
                    continue
                reason = f"it is {first.name}"
                reason += f" and {shown(b.key)} is {second.name}" * (a.key != b.key)
                notes = _notes(first) + (_notes(second) if first is not second else ())
            elif a is b:
                continue
            elif first is second and not any(relation.holds(t, t, repeats) for t in PROBES):
                reason = "the rule gives them one type"
            elif relation.strict and (note := _chain(below, second, first)):
                reason, notes = "it must also be narrower", (note,)
            else:
                if relation.strict:
                    note = Note(f"because of this '{operator}'", span)
                    below.setdefault(first, []).append((second, note))
                continue
            wanted = relation.wording.format(shown(b.key))
            message = f"'{operator}' needs {shown(a.key)} to {wanted}, but {reason}"
            yield Conflict(message, span, notes)


def _notes(known: TypeSet) -> tuple[Note, ...]:
    return (known.why,) if known.why else ()


def _chain(
    below: dict[TypeSet, list[tuple[TypeSet, Note]]], top: TypeSet, bottom: TypeSet
) -> Note | None:
    """Finds a chain of strict relations from `top` down to `bottom`, and notes its last step."""
    pending, seen = [top], {top}
    while pending:
        for lower, note in below.get(pending.pop(), ()):
            if lower is bottom:
                return note
            if lower not in seen:
                seen.add(lower)
                pending.append(lower)
    return None
