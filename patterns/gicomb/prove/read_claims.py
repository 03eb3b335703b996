"""Reads the checks, guards and actions of a candidate as claims. It never sees a source pattern."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import assert_never

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, BuildConstant, Flags, Immediate, NewRegister, Replace
from gicomb.matcher.lowered import Layout, Lowered, Outline, Unestablished, outlines
from gicomb.matcher.reads import Step, path_of, reads
from gicomb.matcher.values import ROOT, Operand, Pack, Path, Temp, Type, operand_leading_to
from gicomb.prove.claim import Claim, Node, Use, Variable
from gicomb.prove.loads import CASTS, Load
from gicomb.prove.palettes import pack_lengths
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import POINTER
from gicomb.target.rows import Trait

LONGEST_PACK = 4
"""Packs are tried up to this length, or at their shortest if that is more."""
_MOST_CLAIMS = 256
_MOST_OPERANDS = 257
_STRUCTURAL = c.OpcodeIs | c.OperandCount | c.IntrinsicIs | c.FlagsAre | c.SameOperand


class Vacuous(Exception):
    """The candidate can never match. The message says why."""


def read_claims(lowered: Lowered, extended_llt: bool = False) -> list[Claim]:
    """Returns a claim for each choice of operand counts. Raises `Unsupported` or `Vacuous`."""
    if lowered.rewrite.apply_code:
        raise Unsupported("its apply is C++")
    if not lowered.rewrite.erases_root:
        raise Unsupported("it leaves the root in place")
    try:
        matched = outlines(lowered)
    except Unestablished as error:
        raise Unsupported(str(error)) from None
    root = matched[ROOT].instruction.name
    if root not in SEMANTICS and _rebuilt_load(lowered, matched) != ROOT:
        raise Unsupported(f"{root} has no model")
    claims = _claims(lowered, matched, (), extended_llt)
    if all(outline.fewest == outline.most for outline in matched.values()):
        return claims
    lanes = {count for claim in claims for count in pack_lengths(claim)}
    return _claims(lowered, matched, lanes, extended_llt)


def _rebuilt_load(lowered: Lowered, matched: dict[Path, Outline]) -> Path | None:
    """Finds the load whose memory operand a new load gets, if no other instruction may have one."""
    built = (each for each in lowered.rewrite.actions if isinstance(each, Build))
    names = {path: outline.instruction.name for path, outline in matched.items()}
    match [path for path, name in names.items() if name not in SEMANTICS]:
        case [path] if names[path] in CASTS and any(b.instruction.name in CASTS for b in built):
            return path
    return None


def _claims(
    lowered: Lowered, matched: dict[Path, Outline], lanes: Collection[int], extended_llt: bool
) -> list[Claim]:
    counts = [_counts(lowered, path, outline, lanes) for path, outline in matched.items()]
    if prod(map(len, counts)) > _MOST_CLAIMS:
        raise Unsupported(f"its packs have more than {_MOST_CLAIMS} combinations of lengths")
    choices = (dict(zip(matched, each, strict=True)) for each in product(*counts))
    layouts = (Layout(lowered.checks, matched, chosen) for chosen in choices)
    load = _rebuilt_load(lowered, matched)
    readers = (_Reader(lowered, layout, load) for layout in layouts if layout.packs_agree)
    return [reader.claim(extended_llt) for reader in readers]


def _counts(lowered: Lowered, path: Path, outline: Outline, lanes: Collection[int]) -> list[int]:
    """Returns the operand counts to try: those with short packs, and a source for each lane."""
    instruction, fewest, most, is_counted = outline
    if not is_counted:
        raise Unsupported(f"no check establishes how many operands its {instruction.name} has")
    if fewest > _MOST_OPERANDS:
        raise Unsupported(f"its {instruction.name} has more than {_MOST_OPERANDS} operands")
    if fewest == most:
        return [fewest]
    places = [read for step in lowered.steps for read in reads(step) if path_of(read) == path]
    # The pack begins where a step says, or else past the operands that are read one by one.
    read_alone = max((at.position + 1 for at in places if isinstance(at, Operand)), default=0)
    others = next(
        (at.start + at.are_defs * len(instruction.uses) for at in places if isinstance(at, Pack)),
        min(fewest - 1, max(instruction.arity - 1, read_alone)),
    )
    tried = {fewest, *range(others + LONGEST_PACK + 1), *(n + 1 for n in lanes)}
    return [count for count in sorted(tried) if fewest <= count and (most is None or count <= most)]


def _kinds_tested(step: Step) -> dict[Operand, SlotKind]:
    """Returns the operands that a step treats as virtual registers, or as predicates."""
    match step:
        case c.OpcodeIs(path):
            return {operand_leading_to(path): SlotKind.REGISTER}
        case c.TypeIs(at) | c.ShapeIs(at) | c.IsConstant(at):
            return {at: SlotKind.REGISTER}
        case c.SameType(one, other) | c.CanReplace(one, other):
            return {one: SlotKind.REGISTER, other: SlotKind.REGISTER}
        case c.PredicateIs(at, predicate):
            return {at: predicate.kind}
    return {}


class _Reader:
    def __init__(self, lowered: Lowered, layout: Layout, load: Path | None) -> None:
        self.lowered, self.layout, self.variables = lowered, layout, dict(layout.first)
        self.unmodelled: list[str] = []
        named = lowered.bindings.items()
        self.bindings = [(name, at) for name, at in named if at.instruction in layout.operands]
        self.tested = [pair for step in lowered.steps for pair in _kinds_tested(step).items()]
        self.memory = None if load is None else Operand(load, layout.counts[load])
        """The bits that a rebuilt load reads. They stand where its memory operand does."""
        if self.memory:
            self.variables[self.memory] = self.memory

    def claim(self, extended_llt: bool) -> Claim:
        lowered, layout = self.lowered, self.layout
        matched = self._in_order([n for path in layout.operands if (n := self._matched(path))])
        temps: dict[Temp, Type] = {}
        built = tuple(self._built(temps))
        used = {v for node in (*matched, *built) for v in (*node.defs, *node.inputs)}
        also_read = (at for action in lowered.rewrite.actions for at in reads(action))
        used.update(self.variables[at] for at in also_read if isinstance(at, Operand))
        kinds = {v: self._kind(v) for v in self.variables.values() if v in used}
        for at, wanted in self.tested:
            if (kind := kinds.get(self.variables[at], wanted)) is not wanted:
                raise Unsupported(f"it tests {kind.value} as if it were {wanted.value}")
        packs = [
            f"{len(layout.expand(place))} in ${name}"
            for name, place in self.bindings
            if isinstance(place, Pack)
        ]
        claim = Claim(
            (*lowered.variant, *packs),
            matched,
            built,
            tuple(self._checks(kinds)),
            self.variables,
            kinds,
            self._names([*kinds, *temps]),
            temps,
            bool(lowered.rewrite.match_code)
            or any(isinstance(guard, c.UserPredicate) for guard in lowered.guards),
            lowered.has_predicates,
            tuple(self.unmodelled),
            frozenset(each.instruction for each in lowered.guards if isinstance(each, c.SameBlock)),
            extended_llt,
        )
        uses = Counter(variable for node in matched for variable in node.inputs)
        for variable in claim.used_once:
            if uses[variable] > 1:
                name = claim.names[variable]
                raise Vacuous(f"it asks that ${name} has one use, and itself uses it again")
        return claim

    def _kind(self, variable: Operand) -> SlotKind:
        slots = self.layout.slots.items()
        kinds = {slot.kind for at, slot in slots if self.variables[at] == variable}
        kinds = kinds - {SlotKind.ANY} or {SlotKind.REGISTER}
        if len(kinds) > 1:
            raise Vacuous(" is never ".join(sorted(kind.value for kind in kinds)[:2]))
        return kinds.pop()

    def _names(self, variables: Sequence[Variable]) -> dict[Variable, str]:
        """Names variables as the rule does. Those that it does not name are numbered, as in MIR."""
        names: dict[Variable, str] = {}
        for scoped, place in sorted(self.bindings, key=lambda b: "." in b[0]):
            name = scoped.rpartition(".")[2]
            for index, each in enumerate(self.layout.expand(place)):
                full = f"{name}_{index}" if isinstance(place, Pack) else name
                if name.isidentifier() and full not in names.values() and each in self.variables:
                    names.setdefault(self.variables[each], full)
        if self.memory and "memory" not in names.values():
            names[self.memory] = "memory"
        unnamed = (variable for variable in variables if variable not in names)
        return names | {variable: f"_{n}" for n, variable in enumerate(unnamed, 1)}

    def _matched(self, path: Path) -> Node | None:
        instruction = self.layout.instructions[path]
        opcode, places, defs = instruction.name, self.layout.operands[path], self.layout.defs(path)
        if path != ROOT and Trait.HINT in instruction.row.traits:
            raise Vacuous(f"matching looks through {opcode}, and so never finds it")
        if opcode == "COPY" and (path != ROOT or (places[1], SlotKind.REGISTER) not in self.tested):
            raise Unsupported("the source of its COPY may be a physical register")
        # What gives a phi its value on one path need not have run, so nothing follows from it.
        if any(self.layout.instructions[path[:n]].name == "G_PHI" for n in range(len(path))):
            self.unmodelled.append("what leads to a G_PHI has no model")
            return None
        variables = tuple(self.variables[place] for place in places)
        if opcode not in SEMANTICS:
            if load := self._load(opcode, variables[:1], variables[1:]):
                return load._replace(path=path)
            self.unmodelled.append(f"{opcode} has no model")
            return None
        wanted = (k for k in self.lowered.checks if isinstance(k, c.FlagsAre))
        return Node(
            opcode,
            variables[: len(defs)],
            variables[len(defs) :],
            tuple(self.layout.slots[place].type_index for place in places),
            next((Flags((), k.set, k.cleared) for k in wanted if k.instruction == path), Flags()),
            instruction.repeats(len(places)),
            path,
        )

    def _load(self, opcode: str, defs: tuple[Variable, ...], uses: Sequence[Use]) -> Node | None:
        """Gives a load as a cast, if it reads from the address of the load that is rebuilt."""
        if not self.memory or opcode not in CASTS:
            return None
        load = Load(opcode, self.variables[Operand(self.memory.instruction, 1)])
        cast = Node(CASTS[opcode][0], defs, (self.memory,), (0, 1), Flags(), load=load)
        return cast if list(uses) == [load.address] else None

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
        """Yields the checks on types and values. The layout and the nodes hold the others.

        A check on an operand of an instruction that has no model is left out, as it only narrows.
        """
        replaced = (each for each in self.lowered.guards if isinstance(each, c.CanReplace))
        for check in (*self.lowered.checks, *(c.SameType(g.old, g.new) for g in replaced)):
            operands = (self.variables[at] for at in reads(check) if isinstance(at, Operand))
            if not isinstance(check, _STRUCTURAL) and all(each in kinds for each in operands):
                yield check
        if self.memory:
            yield c.ShapeIs(Operand(self.memory.instruction, 1), POINTER)

    def _built(self, temps: dict[Temp, Type]) -> Iterator[Node]:
        for action in self.lowered.rewrite.actions:
            match action:
                case NewRegister(temp, type):
                    temps[temp] = type
                case BuildConstant(result, value):
                    use = value if isinstance(value, FloatLiteral) else Immediate(value, None)
                    yield Node(action.opcode, self._variables(result), (use,), (0, None), Flags())
                case Replace(old, new):
                    yield Node("COPY", self._variables(old), self._variables(new), (0, 0), Flags())
                case Build():
                    yield self._build(action)
                case _:
                    assert_never(action)

    def _build(self, action: Build) -> Node:
        instruction = action.instruction
        defs = tuple(variable for written in action.defs for variable in self._variables(written))
        uses: tuple[Use, ...] = ()
        for use in action.uses:
            uses += self._variables(use) if isinstance(use, Operand | Pack | Temp) else (use,)
        if load := self._load(instruction.name, defs, uses):
            return load
        if instruction.name not in SEMANTICS:
            raise Unsupported(f"{instruction.name} has no model")
        count = len(defs) + len(uses)
        slots = instruction.slots(count)
        if (len(slots), instruction.def_count(count)) != (count, len(defs)):
            raise Unsupported(f"a pack can give {instruction.name} the wrong number of operands")
        for given, slot in zip(uses, slots[len(defs) :], strict=True):
            if self._kind_of(given) is not slot.kind:
                raise Unsupported(f"it gives {instruction.name} what is not {slot.kind.value}")
        indices = tuple(slot.type_index for slot in slots)
        return Node(instruction.name, defs, uses, indices, action.flags, instruction.repeats(count))

    def _kind_of(self, use: Use) -> SlotKind:
        if isinstance(use, ComparePredicate):
            return use.kind
        if isinstance(use, Immediate):
            return SlotKind.INT_CONSTANT if use.type else SlotKind.IMMEDIATE
        return self._kind(use) if isinstance(use, Operand) else SlotKind.REGISTER

    def _variables(self, written: Operand | Pack | Temp) -> tuple[Variable, ...]:
        if isinstance(written, Temp):
            return (written,)
        return tuple(self.variables[place] for place in self.layout.expand(written))
