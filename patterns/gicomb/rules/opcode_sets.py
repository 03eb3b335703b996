"""Opcodes that stand for several: `GIOneOf` and `GIInStep`."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import TypeAlias

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.source.wording import counted
from gicomb.tablegen.values import Record, element_span
from gicomb.target.fields import field
from gicomb.target.flags import LICENCE_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.rows import MEMORY_TRAITS, Trait
from gicomb.target.target import Target

_STAND_ALONE = MEMORY_TRAITS | {Trait.MOVES, Trait.CONSTANT, Trait.HINT}
"""The guards of a rewrite depend on which opcode with one of these traits it has."""


class OpcodeSet:
    """A list of opcodes. Within a rule, it stands for the one at its leader's position."""

    def __init__(
        self, record: Record, members: tuple[Instruction, ...], leader: "OpcodeSet | None"
    ) -> None:
        self.record = record
        self.members = members
        self.leader: OpcodeSet = leader.leader if leader else self
        """The `GIOneOf` that makes the choice, which may be this set."""
        listed = ", ".join(member.name for member in members)
        kind = f"GIInStep<{leader.name}, " if leader else "GIOneOf<"
        self.name: str = f"{kind}[{listed}]>" if record.anonymous else record.name

    @cached_property
    def forms(self) -> list[int]:
        """A number for each member, which is equal for those that one lowering serves."""
        numbers: dict[Hashable, int] = {}
        return [numbers.setdefault(_form(member), len(numbers)) for member in self.members]

    def __repr__(self) -> str:
        return self.name


Members: TypeAlias = Mapping[OpcodeSet, tuple[int, ...]]
"""The positions that are still possible in each `GIOneOf`, and so in the sets that follow it."""


def members_of(opcodes: Instruction | OpcodeSet) -> tuple[Instruction, ...]:
    return opcodes.members if isinstance(opcodes, OpcodeSet) else (opcodes,)


class SetReader:
    """Reads each set of one input once."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._sets: dict[Record, OpcodeSet] = {}

    @property
    def has_read_any(self) -> bool:
        return bool(self._sets)

    def opcodes(self, record: Record) -> Instruction | OpcodeSet | None:
        """Gives what a record defines, or None if it is no instruction, intrinsic or set."""
        found = self._sets.get(record) or self.target.instruction(record)
        if found or not record.is_a("GIOpcodeSet"):
            return found
        unread = [record]
        while unread[-1] not in self._sets and unread[-1].is_a("GIInStep"):
            leader = field(unread[-1], "Leader", Record)
            if leader in unread:
                raise _bad_set(f"'{leader.name}' follows itself", leader.field_span("Leader"))
            unread.append(leader)
        followed = None
        for each in reversed(unread):
            followed = self._sets[each] = self._sets.get(each) or self._read(each, followed)
        return followed

    def _read(self, record: Record, leader: OpcodeSet | None) -> OpcodeSet:
        listed, whole = field(record, "Opcodes", list), record.field_span("Opcodes")
        members: list[Instruction] = []
        for position, each in enumerate(listed):
            member = self.target.instruction(each) if isinstance(each, Record) else None
            span = element_span(listed, position) or whole
            if member is None:
                raise _bad_set("this is not an instruction", span)
            if member in members and not leader:
                raise _bad_set(f"'{member.name}' is in this set twice", span)
            members.append(member)
        if not members:
            raise _bad_set("this set has no opcode", whole)
        if leader and len(members) != len(leader.members):
            has = counted(len(members), "opcode")
            raise _bad_set(f"this has {has}, but '{leader}' has {len(leader.members)}", whole)
        return OpcodeSet(record, tuple(members), leader)


def _bad_set(message: str, span: Span) -> InputError:
    return InputError(Diagnostic("bad-set", message, span))


def _form(member: Instruction) -> Hashable:
    """All that the checkers and the lowering read of an opcode, but for its flags."""
    row = member.row
    if not _STAND_ALONE.isdisjoint(row.traits):
        return member
    slots = [slot and slot[1:] for slot in (*member.defs, None, *member.uses, member.extra)]
    signature = *slots, member.variadic_defs, member.checked, member.has_legality
    types = row.signature, row.verifier, *row.beyond, row.least, row.most
    has_licences = LICENCE_FLAGS[0] in member.value_flags
    return signature, types, has_licences, member.accesses_memory, member.convergent
