"""Gives a draft its types, and lists the numbers, predicates and floats that are then open."""

from collections.abc import Sequence

from gicomb.export.cases.draft import Draft, Word, holder, type_of
from gicomb.export.cases.problem import Test
from gicomb.export.cases.typings import types_of
from gicomb.fuzz.leaves import limit_of
from gicomb.fuzz.trial import Known
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.constants import bits_of
from gicomb.simulate.graph import NAN, SOME_CONSTANT, SOME_FLOAT, Conflict, Node, Value
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import Slot, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role, Trait

PREDICATES = {
    kind: [ComparePredicate(is_float, name) for name in dict.fromkeys(names)]
    for kind, is_float, names in (
        (SlotKind.INT_PREDICATE, False, ("ult", "slt", *INT_PREDICATES)),
        (SlotKind.FLOAT_PREDICATE, True, ("olt", *FLOAT_PREDICATES[1:], "false")),
    )
}
_FLOATS = [*map(FloatLiteral, ("1.5", "4.0", "2.5", "0.0", "-0.0"))]
_USUAL_FLOATS = 3


def open_up(draft: Draft, typing: Sequence[LLT], tests: Sequence[Test]) -> None:
    """Raises `Conflict` if the draft has an operand that cannot be spelt, such as metadata."""
    for each, llt in zip(types_of(draft), typing, strict=True):
        each.narrow(llt)
    draft.is_choosing = True
    uneven = {value.find() for value in draft.uneven}
    for node in draft.nodes:
        for value, slot in zip(node, node.slots, strict=True):
            if value.is_register and value.literal is None:
                if not value.source:
                    draft.known[value] = Known(0, 0)
            elif value not in draft.blocks and not isinstance(value.literal, str):
                _open(draft, node, slot, value, tests)
    for value in uneven.intersection(draft.words):
        llt = type_of(value)
        lanes = 1 if llt.scalable else llt.lanes or 1
        draft.words[value] = draft.words[value]._replace(lanes=lanes)
    for node in draft.nodes:
        _limit(draft, node)


def _open(draft: Draft, node: Node, slot: Slot, value: Value, tests: Sequence[Test]) -> None:
    row, kind = row_of(node.opcode), slot.kind
    if kind in PREDICATES:
        if value.literal is None:
            draft.literals[value] = PREDICATES[kind]
    elif value.literal is SOME_FLOAT or (kind is SlotKind.FLOAT_CONSTANT and value.literal is None):
        value.literal, turn = SOME_FLOAT, len(draft.literals) % _USUAL_FLOATS
        named = (part.value for part in parts_of(tuple(tests)) if isinstance(part, c.FloatIs))
        options = (_FLOATS[turn], *_FLOATS, NAN, *named)
        draft.literals.setdefault(value, [*dict.fromkeys(options)])
    elif kind is SlotKind.OTHER and node.opcode in ("G_FRAME_INDEX", "G_GLOBAL_VALUE"):
        draft.addresses += [value] * (value not in draft.addresses)
    elif kind is SlotKind.OTHER:
        if node.opcode != "G_SHUFFLE_VECTOR":
            raise Conflict
        lanes, each = type_of(node[0]).lanes or 1, type_of(node[1]).lanes or 1
        value.literal = SOME_CONSTANT
        value.type.narrow(LLT(64, lanes))
        usual = tuple((n + 1 + n % 2 * each) % (2 * each) for n in range(lanes))
        draft.words[value] = Word(64, lanes, range(-1, 2 * each), usual=usual, is_mask=True)
    elif value.literal in (None, SOME_CONSTANT):
        value.literal, word = SOME_CONSTANT, Word(bits_of(value))
        if kind is SlotKind.INT_CONSTANT and Trait.CONSTANT not in row.traits:
            steps = range(1, 1 << word.bits - 1) if type_of(node[0]).lanes else None
            word = word._replace(allowed=steps, is_nonzero=True)
        elif kind is SlotKind.IMMEDIATE and row.most:
            word = word._replace(allowed=range(row.least, row.most(_by_index(node)) + 1))
        elif kind is SlotKind.IMMEDIATE and Role.BITS not in (port.role for port in row.ports):
            word = word._replace(usual=(0,))
        if word.allowed is not None and not word.allowed:
            raise Conflict
        draft.words.setdefault(value, word)


def _by_index(node: Node) -> dict[int, LLT]:
    typed = (
        (slot.type_index, value.type.llt) for value, slot in zip(node, node.slots, strict=True)
    )
    return {index: llt for index, llt in typed if index is not None and llt}


def _limit(draft: Draft, node: Node) -> None:
    """Notes the constants that are shift amounts or the indices of lanes."""
    roles = row_of(node.opcode).roles
    for value, slot in zip(map(holder, node), node.slots, strict=True):
        if value in draft.words and (
            limit := limit_of(roles.get(slot.type_index), _by_index(node))
        ):
            draft.words[value] = draft.words[value]._replace(limit=limit)
