"""Sets of operands that must have one type, and what is known of each set's type."""

from typing import NamedTuple

from gicomb.rules.operands import OperandKey, shown
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.source.files import Span
from gicomb.target.llt import ANY_SHAPE, LLT, describe_shapes
from gicomb.target.requirements import Requirement

PROBES = (LLT(16), LLT(64, address_space=0), LLT(16, 2))
"""If any type has a relation with itself, then one of these types does."""
_NEEDS_ONE_TYPE = (
    "'{user}' needs {b} to have the type of {a}, but it is {b_type} and {a} is {a_type}"
)
_Reason = tuple[str, OperandKey, str, Span]
"""What `_note` puts into words, which only a conflict needs."""


class TypeSet:
    """Operands that have one type."""

    __slots__ = ("llt", "members", "name", "shapes", "why")

    def __init__(self, member: OperandKey) -> None:
        self.members = [member]
        self.llt: LLT | None = None
        self.shapes = ANY_SHAPE
        self.name = "of any type"
        """The type, or else the shapes, as messages give it."""
        self.why: _Reason | None = None
        """The place in the rule that gave the set its type or shapes."""


class Demand(NamedTuple):
    """A requirement of a pattern on two of its operands, which may be the same."""

    operator: str
    requirement: Requirement
    span: Span


class Unifier:
    """A fact that conflicts with those before it is left out, and is added to `conflicts`."""

    def __init__(self) -> None:
        self.sets: dict[OperandKey, TypeSet] = {}
        self.demands: list[Demand] = []
        self.conflicts: list[Diagnostic] = []

    def __getitem__(self, key: OperandKey) -> TypeSet:
        found = self.sets.get(key)
        if found is None:
            found = self.sets[key] = TypeSet(key)
        return found

    def narrow(
        self, key: OperandKey, wanted: LLT | int, span: Span, user: str = "", name: str = ""
    ) -> None:
        """Records that `key` has a type or some shapes, as written or as `user` requires."""
        llt, shapes = (wanted, wanted.shape) if isinstance(wanted, LLT) else (None, wanted)
        known = self[key]
        if not llt and known.shapes & shapes == known.shapes:
            return
        name = name or str(llt or describe_shapes(shapes))
        if not known.shapes & shapes or (llt and known.llt and llt != known.llt):
            said = f"'{user}' needs {name} here" if user else f"this type is {name}"
            self._conflict(f"{said}, but {shown(key)} must be {known.name}", span, _notes(known))
        elif not known.llt and (llt or known.shapes & shapes != known.shapes):
            known.llt, known.shapes = llt, known.shapes & shapes
            known.name = name if llt else describe_shapes(known.shapes)
            known.why = user, key, name, span

    def join(
        self, a: OperandKey, b: OperandKey, span: Span, user: str, wording: str = _NEEDS_ONE_TYPE
    ) -> None:
        """Records that `a` and `b` have one type. `wording` is the message if they cannot."""
        kept = self[a]
        other = self.sets.get(b)
        if other is None:  # Nothing is known of `b` yet, so nothing can conflict.
            kept.members.append(b)
            self.sets[b] = kept
        if other is None or other is kept:
            return
        if not kept.shapes & other.shapes or (kept.llt and other.llt and kept.llt != other.llt):
            words = {"a": shown(a), "b": shown(b), "a_type": kept.name, "b_type": other.name}
            self._conflict(wording.format(user=user, **words), span, _notes(kept, other))
            return
        if len(kept.members) < len(other.members):
            kept, other = other, kept
        if not kept.llt and (other.llt or other.shapes != ANY_SHAPE):
            kept.llt, kept.shapes, kept.why = other.llt, kept.shapes & other.shapes, other.why
            kept.name = other.name if other.llt else describe_shapes(kept.shapes)
        kept.members += other.members
        self.sets.update(dict.fromkeys(other.members, kept))

    def take_conflicts(self) -> list[Diagnostic]:
        """Returns the conflicts so far, or else the first unmet demand, which could repeat one."""
        if self.demands and not self.conflicts:
            self._check_demands()
        taken, self.conflicts = self.conflicts, []
        return taken

    def _conflict(self, message: str, span: Span, notes: tuple[Note, ...]) -> None:
        """Adds a conflict, unless an earlier one has the same cause."""
        if all(set(notes).isdisjoint(earlier.notes) for earlier in self.conflicts):
            self.conflicts.append(Diagnostic("type-conflict", message, span, notes))

    def _check_demands(self) -> None:
        """Finds the first demand that no types can meet, given what is known."""
        below: dict[TypeSet, list[tuple[TypeSet, Note]]] = {}
        for operator, (relation, a, b, repeats, _), span in self.demands:
            first, second = self[a.key], self[b.key]
            notes: tuple[Note, ...] = ()
            if first.llt and second.llt:
                if relation.holds(first.llt, second.llt, repeats):
                    continue
                reason = f"it is {first.name}"
                reason += f" and {shown(b.key)} is {second.name}" * (a.key != b.key)
                notes = _notes(first, second)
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
            self._conflict(message, span, notes)
            return


def _notes(*sets: TypeSet) -> tuple[Note, ...]:
    return tuple(_note(*known.why) for known in dict.fromkeys(sets) if known.why)


def _note(user: str, key: OperandKey, name: str, span: Span) -> Note:
    reason = f"'{user}' makes {shown(key)}" if user else f"{shown(key)} is"
    return Note(f"{reason} {name} here", span)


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
