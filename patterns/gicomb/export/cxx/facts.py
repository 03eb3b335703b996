"""What the checks that have passed show of operands. It spares the C++ tests and conversions."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Operand, Path, Type, TypeFrom, operand_leading_to
from gicomb.rules.builtins import IS_SCALABLE
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT, POINTER, SCALAR, SINGLES, VECTORS

_UNKNOWN = Slot("", SlotKind.ANY)


class Facts:
    def __init__(self, candidate: Candidate, outer: "Facts | None" = None) -> None:
        self.candidate = candidate
        self.passed: set[c.Check] = set(outer.passed) if outer else set()
        self.opcodes: dict[Path, tuple[Instruction, ...]] = dict(outer.opcodes) if outer else {}
        """The opcodes that each instruction may have, of those that have been found."""
        self._peers: dict[Operand, frozenset[Operand]] = dict(outer._peers) if outer else {}
        self._shapes: dict[Operand, int] = dict(outer._shapes) if outer else {}
        self._types: dict[Operand, LLT] = dict(outer._types) if outer else {}
        self._fixed: set[Type] = set(outer._fixed) if outer else set()
        if not outer:
            self._found(ROOT, _root_opcodes(candidate))

    def learn(self, check: c.Check) -> None:
        self.passed.add(check)
        match check:
            case c.OpcodeIs(path, opcode) if path not in self.opcodes:
                self._found(path, self._named(path, opcode))
            case c.OpcodeIn(path, opcodes):
                self._found(path, opcodes)
            case c.OpcodeFollows(path, chosen):
                self._found(path, tuple(result for _, result in chosen.table))
            case c.IntrinsicIs(operand, intrinsic):
                named = [each for each in self.candidate.tested if each.intrinsic == intrinsic]
                self._found(operand.instruction, tuple(named[:1]))
            case c.SameType(one, other) | c.SameOperand(Operand() as one, Operand() as other):
                self._tie((one, other))
            case c.TypeIs(operand, llt):
                self._types[operand] = llt
                self._narrow(operand, llt.shape)
            case _ if isinstance(check, c.FindsConstant):
                self._fixed.add(TypeFrom(check.operand))  # The export finds no scalable splat.
            case c.ShapeIs(operand, shapes):
                self._narrow(operand, shapes)
            case c.Either(((c.ShapeIs(operand, shapes),),), True) if self.is_typed(operand):
                self._narrow(operand, ANY_SHAPE & ~shapes)
            case c.Either(((c.Condition(IS_SCALABLE.name, types=(type,)),),), True):
                self._fixed.add(type)

    def _named(self, path: Path, opcode: str) -> tuple[Instruction, ...]:
        matched = self.candidate.matched
        own = [matched[path].pattern.instruction] if path in matched else []
        known = [*own, *self.candidate.tested, *(m.pattern.instruction for m in matched.values())]
        sets = (m.pattern.opcodes for m in matched.values())
        known += [member for each in sets if each for member in each.members]
        return tuple([each for each in known if each.opcode == opcode][:1])

    def _found(self, path: Path, opcodes: tuple[Instruction, ...]) -> None:
        if not opcodes:
            return
        self.opcodes[path], first = opcodes, opcodes[0]
        if path and len(first.defs) == 1 and not first.variadic_defs:
            self._tie((operand_leading_to(path), Operand(path, 0)))
        if first.intrinsic or not all(each.checked and each.opcode != "COPY" for each in opcodes):
            return
        matched = self.candidate.matched.get(path)
        count = max(first.arity, len(matched.operands) if matched else 0)
        by_index: dict[tuple[int | None, ...], list[Operand]] = {}
        for position in range(1 if first.variadic_defs else count):
            slots = self.slots(place := Operand(path, position))
            if None not in (indices := tuple(slot.type_index for slot in slots)):
                by_index.setdefault(indices, []).append(place)
                self._narrow(place, reduce(or_, map(_shapes_of, opcodes, slots)))
        for places in by_index.values():
            self._tie(places)

    def _tie(self, places: Iterable[Operand]) -> None:
        merged = frozenset[Operand]().union(*map(self.peers, places))
        self._peers.update(dict.fromkeys(merged, merged))

    def _narrow(self, place: Operand, shapes: int) -> None:
        self._shapes[place] = self._shapes.get(place, ANY_SHAPE) & shapes

    def peers(self, place: Operand) -> frozenset[Operand]:
        """Gives the operands that have the type of this one."""
        return self._peers.get(place) or frozenset((place,))

    def slots(self, place: Operand) -> list[Slot]:
        """Gives the operand's slot under each opcode that its instruction may have."""
        found = []
        for each in self.opcodes.get(place.instruction, ()):
            position = place.position - (bool(each.intrinsic) and place.position > len(each.defs))
            if each.variadic_defs and position >= 0:
                count = self._count(place.instruction)
                slots = each.slots(count or each.arity + position)
            else:
                slots = each.slots(max(each.arity, position + 1))
            found.append(slots[position] if position < len(slots) else _UNKNOWN)
        return found or [_UNKNOWN]

    def _count(self, path: Path) -> int | None:
        counts = (k for k in self.passed if isinstance(k, c.OperandCount) and k.instruction == path)
        return next((each.most for each in counts if each.most == each.fewest), None)

    def kind(self, place: Operand) -> SlotKind:
        if any(each.opcode == "COPY" for each in self.opcodes.get(place.instruction, ())):
            return SlotKind.REGISTER
        kinds = {slot.kind for slot in self.slots(place)}
        if kinds == {SlotKind.ANY} and place in self._shapes:
            return SlotKind.REGISTER
        return kinds.pop() if len(kinds) == 1 else SlotKind.ANY

    def is_typed(self, place: Operand) -> bool:
        """Whether an operand is sure to be a virtual register with a type."""
        if not self._shapes.keys().isdisjoint(self.peers(place)):
            return True
        opcodes = self.opcodes.get(place.instruction, ())
        is_generic = bool(opcodes) and all(each.opcode.startswith("G_") for each in opcodes)
        return is_generic and self.kind(place) is SlotKind.REGISTER

    def exact(self, type: Type) -> LLT | None:
        """Gives a type apart from its kind, if that is the same in every match."""
        if not isinstance(type, TypeFrom):
            return type if isinstance(type, LLT) else None
        known = (self._types[p] for p in sorted(self.peers(type.operand)) if p in self._types)
        return next((each.derive(type.how) for each in known), None)

    def shapes(self, type: Type) -> int:
        if isinstance(type, LLT):
            return type.shape
        if not isinstance(type, TypeFrom):
            keeps = type.source is not None and type.row.keeps_lanes
            if type.source is not None and keeps and self.shapes(type.source) & VECTORS:
                return SCALAR | SCALAR << 2
            return SCALAR if keeps or not type.source else ANY_SHAPE if type.amount else SINGLES
        shapes = ANY_SHAPE
        for peer in self.peers(type.operand):
            shapes &= self._shapes.get(peer, ANY_SHAPE)
        if type.how == "mask":
            return SCALAR | SCALAR << 2 if shapes & VECTORS else SCALAR
        return (shapes | shapes >> 2) & (SCALAR | POINTER) if type.how == "element" else shapes

    def may_be_scalable(self, type: Type) -> bool:
        if exact := self.exact(type):
            return exact.scalable
        peers = map(TypeFrom, self.peers(type.operand)) if isinstance(type, TypeFrom) else (type,)
        return bool(self.shapes(type) & VECTORS) and self._fixed.isdisjoint(peers)


def matched_opcodes(candidate: Candidate) -> Iterator[Instruction]:
    """Yields every opcode that an instruction of the match may have."""
    for pattern, _ in candidate.matched.values():
        yield from pattern.opcodes.members if pattern.opcodes else (pattern.instruction,)


def _shapes_of(instruction: Instruction, slot: Slot) -> int:
    """Gives the shapes that the machine verifier of every release allows in a slot."""
    shapes = SINGLES if instruction.opcode in CONSTANT_OPCODES else slot.shapes
    for each in instruction.row.required:
        if each.a == slot.type_index and each.relation.shapes:
            shapes &= each.relation.shapes
    return shapes


def _root_opcodes(candidate: Candidate) -> tuple[Instruction, ...]:
    """All the candidates of a set of root opcodes get one text, so this gives the whole set."""
    matched = candidate.matched.get(ROOT)
    if not matched or not (opcodes := matched.pattern.opcodes):
        return (candidate.root,)
    return tuple(opcodes.members[at] for at in candidate.alternative.members[opcodes.leader])
