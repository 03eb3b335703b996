"""Reads the checks and actions of a candidate as claims."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import assert_never

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, BuildConstant, Flags, Immediate, NewRegister, Replace
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Operand, Pack, Path, Temp, Type, TypeFrom, operands_in
from gicomb.prove.claim import CONSTANT_OPCODES, Claim, Node, Use, Variable, first_of_class
from gicomb.prove.sizes import lanes_reached
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.smt.opcodes import SEMANTICS, Unsupported
from gicomb.target.instructions import Instruction, Slot, SlotKind

LONGEST_PACK = 4
"""Packs are tried up to this length, or at their shortest if that is more."""
_MOST_CLAIMS = 256


class Vacuous(Exception):
    """The candidate can never match. The message says why."""


def read_claims(candidate: Candidate) -> list[Claim]:
    """One for each length of its packs. Raises `Unsupported` or `Vacuous`."""
    if impossible := candidate.alternative.impossible:
        raise Vacuous(impossible.message)
    if candidate.rewrite.apply_code:
        raise Unsupported("its apply is C++")
    if not candidate.matched:
        raise Unsupported("it matches by wip_match_opcode")
    if candidate.root.name not in SEMANTICS:
        raise Unsupported(f"{candidate.root.name} has no model")
    claims = _claims(candidate, ())
    if lanes := {count for claim in claims for count in lanes_reached(claim)}:
        return _claims(candidate, lanes)
    return claims


def _claims(candidate: Candidate, lanes: Collection[int]) -> list[Claim]:
    lengths = dict(_pack_lengths(candidate, lanes))
    if prod(map(len, lengths.values())) > _MOST_CLAIMS:
        raise Unsupported(f"its packs have more than {_MOST_CLAIMS} combinations of lengths")
    choices = (dict(zip(lengths, each, strict=True)) for each in product(*lengths.values()))
    readers = (_Reader(candidate, chosen) for chosen in choices)
    return [reader.claim() for reader in readers if reader.packs_agree()]


def _pack_lengths(candidate: Candidate, lanes: Collection[int]) -> Iterator[tuple[Path, list[int]]]:
    """Besides the short ones, those that give an instruction an operand for each of `lanes`."""
    for check in candidate.checks:
        if isinstance(check, c.OperandCount):
            pattern, operands = candidate.matched[check.instruction]
            if any(isinstance(placed.place, Pack) for placed in operands):
                others = len(operands) - 1 + (pattern.instruction.intrinsic is not None)
                allowed = range(check.fewest, (check.most or 1 << 30) + 1)
                tried = {check.fewest, *range(others + LONGEST_PACK + 1), *(n + 1 for n in lanes)}
                yield check.instruction, [n - others for n in sorted(tried) if n in allowed]


def _repeats(instruction: Instruction, operands: int) -> int | None:
    return operands - instruction.arity + 1 if instruction.extra else None


class _Reader:
    def __init__(self, candidate: Candidate, lengths: dict[Path, int]) -> None:
        self.candidate = candidate
        self.lengths = lengths
        self.places: dict[Path, list[Operand]] = {}
        self.slots: dict[Operand, Slot] = {}
        self.unmodelled: list[str] = []
        for path, (pattern, operands) in candidate.matched.items():
            places = [each for placed in operands for each in self._expand(placed.place)]
            self.places[path] = places
            self.slots.update(zip(places, pattern.instruction.slots(len(places)), strict=True))
        self.variables = self._unite()

    def _expand(self, place: Operand | Pack) -> list[Operand]:
        if isinstance(place, Operand):
            return [place]
        positions = range(place.start, place.start + self.lengths[place.instruction])
        return [Operand(place.instruction, position) for position in positions]

    def _ties(self) -> Iterator[tuple[list[Operand], list[Operand]]]:
        for check in self.candidate.checks:
            if isinstance(check, c.SameOperand):
                yield self._expand(check.operand), self._expand(check.other)

    def packs_agree(self) -> bool:
        return all(len(one) == len(other) for one, other in self._ties())

    def _defs(self, path: Path) -> list[Operand]:
        instruction, places = self.candidate.matched[path].pattern.instruction, self.places[path]
        return places[: instruction.def_count(len(places))]

    def _unite(self) -> dict[Operand, Operand]:
        pairs = [pair for one, other in self._ties() for pair in zip(one, other, strict=False)]
        for path in self.places:
            if path != ROOT and len(defs := self._defs(path)) == 1:
                pairs.append((defs[0], Operand(path[:-1], path[-1])))
        return first_of_class(self.slots, pairs)

    def claim(self) -> Claim:
        candidate = self.candidate
        matched = self._in_order([node for path in self.places if (node := self._matched(path))])
        temps: dict[Temp, Type] = {}
        built = tuple(self._built(temps))
        used = {v for node in (*matched, *built) for v in (*node.defs, *node.inputs)}
        used.update(self.variables[place] for place in _also_read(built, temps))
        kinds = {v: self._kind(v) for v in self.variables.values() if v in used}
        checks = tuple(self._checks(kinds))
        packs = [
            f"{len(self._expand(place))} in ${name}"
            for name, place in candidate.bindings.items()
            if isinstance(place, Pack)
        ]
        claim = Claim(
            (*candidate.variant, *packs),
            matched,
            built,
            checks,
            self.variables,
            kinds,
            self._names([*kinds, *temps]),
            temps,
            tuple((g.old, g.new) for g, _ in candidate.guards if isinstance(g, c.CanReplace)),
            bool(candidate.rewrite.match_code)
            or any(isinstance(guard, c.UserPredicate) for guard, _ in candidate.guards),
            bool(candidate.rule.predicates),
            tuple(self.unmodelled),
        )
        uses = Counter(variable for node in matched for variable in node.inputs)
        for variable in claim.used_once:
            if uses[variable] > 1:
                name = claim.names[variable]
                raise Vacuous(f"it asks that ${name} has one use, and itself uses it again")
        return claim

    def _kind(self, variable: Operand) -> SlotKind:
        kinds = {slot.kind for at, slot in self.slots.items() if self.variables[at] == variable}
        kinds = kinds - {SlotKind.ANY} or {SlotKind.REGISTER}
        if len(kinds) > 1:
            raise Vacuous(" is never ".join(sorted(kind.value for kind in kinds)[:2]))
        return kinds.pop()

    def _names(self, variables: Sequence[Variable]) -> dict[Variable, str]:
        """As the rule has them. The rest are numbered, as in MIR."""
        names: dict[Variable, str] = {}
        for scoped, place in sorted(self.candidate.bindings.items(), key=lambda b: "." in b[0]):
            name = scoped.rpartition(".")[2]
            for index, each in enumerate(self._expand(place)):
                full = f"{name}_{index}" if isinstance(place, Pack) else name
                if name.isidentifier() and full not in names.values():
                    names.setdefault(self.variables[each], full)
        unnamed = (variable for variable in variables if variable not in names)
        return names | {variable: f"_{n}" for n, variable in enumerate(unnamed, 1)}

    def _matched(self, path: Path) -> Node | None:
        instruction = self.candidate.matched[path].pattern.instruction
        opcode, places, defs = instruction.name, self.places[path], self._defs(path)
        if path != ROOT and opcode.startswith("G_ASSERT_"):
            raise Vacuous(f"matching looks through {opcode}, and so never finds it")
        if opcode == "COPY" and (path != ROOT or not self._is_typed(places[1])):
            raise Unsupported("the source of its COPY may be a physical register")
        if opcode not in SEMANTICS:
            self.unmodelled.append(f"{opcode} has no model")
            return None
        variables = [self.variables[place] for place in places]
        wanted = (k for k in self.candidate.checks if isinstance(k, c.FlagsAre))
        return Node(
            opcode,
            tuple(variables[: len(defs)]),
            tuple(variables[len(defs) :]),
            tuple(self.slots[place].type_index for place in places),
            next((Flags((), k.set, k.cleared) for k in wanted if k.instruction == path), Flags()),
            _repeats(instruction, len(places)),
            path,
        )

    def _is_typed(self, place: Operand) -> bool:
        for test in (*self.candidate.checks, *(guard for guard, _ in self.candidate.guards)):
            match test:
                case c.TypeIs(at) | c.ShapeIs(at) | c.IsConstant(at) | c.CanReplace(_, at):
                    if at == place:
                        return True
                case c.SameType(one, other) if place in (one, other):
                    return True
        return place.definition in self.places

    def _in_order(self, nodes: list[Node]) -> tuple[Node, ...]:
        defined = [variable for node in nodes for variable in node.defs]
        if len(set(defined)) < len(defined):
            raise Unsupported("two of its results are one register")
        pending, waiting = set(defined), nodes[::-1]
        ordered: list[Node] = []
        while waiting:
            ready = next((node for node in waiting if pending.isdisjoint(node.inputs)), None)
            if ready is None or (ready.path == ROOT and len(waiting) > 1):
                raise Unsupported("its instructions do not all lead to the root")
            waiting.remove(ready)
            pending.difference_update(ready.defs)
            ordered.append(ready)
        return tuple(ordered)

    def _checks(self, kinds: dict[Operand, SlotKind]) -> Iterator[c.Check]:
        for check in self.candidate.checks:
            match check:
                case c.OpcodeIs() | c.OperandCount() | c.IntrinsicIs():
                    continue
                case c.FlagsAre() | c.SameOperand():
                    continue
                case c.TypeIs(at) | c.ShapeIs(at) | c.IsConstant(at) | c.ConstantIs(at):
                    read = [at]
                case c.ImmediateIs(at) | c.FloatIs(at) | c.PredicateIs(at):
                    read = [at]
                case c.SameType(one, other):
                    read = [one, other]
                case c.Condition(_, registers, constants):
                    read = [*registers, *(at for each in constants for at in operands_in(each))]
                case _:
                    assert_never(check)
            # The others are on operands of instructions that have no model. They only narrow.
            if all(self.variables[at] in kinds for at in read):
                yield check

    def _built(self, temps: dict[Temp, Type]) -> Iterator[Node]:
        for action in self.candidate.rewrite.actions:
            match action:
                case NewRegister(temp, type):
                    temps[temp] = type
                case BuildConstant(result, value, is_float):
                    use = value if isinstance(value, FloatLiteral) else Immediate(value, None)
                    opcode = CONSTANT_OPCODES[is_float]
                    yield Node(opcode, (self._variable(result),), (use,), (0, None), Flags())
                case Replace(old, new):
                    ends = self._variable(old), self._variable(new)
                    yield Node("COPY", ends[:1], ends[1:], (0, 0), Flags())
                case Build():
                    yield self._build(action)
                case _:
                    assert_never(action)

    def _build(self, action: Build) -> Node:
        instruction = action.instruction
        if instruction.name not in SEMANTICS:
            raise Unsupported(f"{instruction.name} has no model")
        defs = [self._variable(each) for written in action.defs for each in self._each(written)]
        uses: list[Use] = []
        for use in action.uses:
            if isinstance(use, Immediate | ComparePredicate):
                uses.append(use)
            else:
                uses += map(self._variable, self._each(use))
        count = len(defs) + len(uses)
        slots = instruction.slots(count)
        if (len(slots), instruction.def_count(count)) != (count, len(defs)):
            raise Unsupported(f"a pack can give {instruction.name} the wrong number of operands")
        for given, slot in zip(uses, slots[len(defs) :], strict=True):
            if self._kind_of(given) is not slot.kind:
                raise Unsupported(f"it gives {instruction.name} what is not {slot.kind.value}")
        indices = tuple(slot.type_index for slot in slots)
        repeats = _repeats(instruction, count)
        return Node(instruction.name, tuple(defs), tuple(uses), indices, action.flags, repeats)

    def _kind_of(self, use: Use) -> SlotKind:
        if isinstance(use, ComparePredicate):
            return SlotKind.FLOAT_PREDICATE if use.is_float else SlotKind.INT_PREDICATE
        if isinstance(use, Immediate):
            return SlotKind.INT_CONSTANT if use.type else SlotKind.IMMEDIATE
        return self._kind(use) if isinstance(use, Operand) else SlotKind.REGISTER

    def _each(self, written: Operand | Pack | Temp) -> Sequence[Variable]:
        return [written] if isinstance(written, Temp) else self._expand(written)

    def _variable(self, value: Variable) -> Variable:
        return value if isinstance(value, Temp) else self.variables[value]


def _also_read(built: Sequence[Node], temps: dict[Temp, Type]) -> Iterator[Operand]:
    """The operands that new types and constants follow from."""
    yield from (type.operand for type in temps.values() if isinstance(type, TypeFrom))
    for node in built:
        for use in node.uses:
            if isinstance(use, Immediate):
                yield from operands_in(use.value)
