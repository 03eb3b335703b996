"""Reads the checks, guards and actions of a candidate as claims. It never sees a source pattern."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from gicomb.matcher import actions as a
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, Flags, Immediate
from gicomb.matcher.lowered import Layout, Lowered
from gicomb.matcher.reads import Step, reads
from gicomb.matcher.values import (
    ROOT,
    Operand,
    Pack,
    Path,
    Temp,
    Type,
    operand_leading_to,
)
from gicomb.prove.claim import Claim, Node, Use, Vacuous, Variable
from gicomb.prove.computed_types import expressions_of, needed_types, type_names
from gicomb.prove.forms import without_records
from gicomb.prove.meanings import Meanings, expanded, kinds_of, with_kinds
from gicomb.prove.memory_claims import ACCESSES, Accesses
from gicomb.prove.palettes import LONG_VECTOR, pack_lengths
from gicomb.prove.plain_forms import compared_registers, laid_out, outlines_of, subsets
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import SlotKind
from gicomb.target.rows import Trait

_STRUCTURAL = c.OpcodeIs | c.OperandCount | c.IntrinsicIs | c.FlagsAre | c.SameOperand


def read_claims(
    lowered: Lowered,
    extended_llt: bool = False,
    meanings: Meanings | None = None,
    defines: str = "",
) -> list[Claim]:
    """Returns the claims of an instance: one for each choice of operand counts, of indices into
    packs and of registers that are the same. Raises `Unsupported` or `Vacuous`.

    If the instance is itself a meaning, it `defines` the opcode of its root.
    """
    if lowered.rewrite.apply_code:
        raise Unsupported("its apply is C++")
    if not lowered.rewrite.erases_root:
        raise Unsupported("it leaves the root in place")
    meanings = meanings or {}
    kinds = {name: kinds_of(each) for name, each in meanings.items() if isinstance(each, Claim)}
    lowered, own = with_kinds(lowered, kinds), {*meanings, defines}
    matched = outlines_of(lowered)
    root = matched[ROOT].instruction.name
    if root not in SEMANTICS and root not in ACCESSES and root not in own:
        raise Unsupported(f"{root} has no model")

    def claims_for(lanes: Collection[int]) -> list[Claim]:
        return [expanded(each, meanings) for each in _claims(lowered, lanes, extended_llt, own)]

    claims = claims_for({LONG_VECTOR})
    if all(outline.fewest == outline.most for outline in matched.values()):
        return claims
    # The other claims differ only in the literals that stand for the indices into their packs.
    lanes = pack_lengths(claims[0]) if claims else set()
    return claims_for(lanes) if lanes - {LONG_VECTOR} else claims


def _claims(
    lowered: Lowered, lanes: Collection[int], extended_llt: bool, own: Collection[str]
) -> list[Claim]:
    claims: list[Claim] = []
    reasons: list[Vacuous] = []
    for plain, counts in laid_out(lowered, lanes):
        try:
            claims += _split(plain, counts, extended_llt, own)
        except Vacuous as reason:
            reasons.append(reason)
    if reasons and not claims:
        raise reasons[0]
    return claims


def _split(
    lowered: Lowered, counts: dict[Path, int], extended_llt: bool, own: Collection[str]
) -> list[Claim]:
    """Returns a claim for each way in which the registers that logic compares may be the same."""
    matched = outlines_of(lowered)
    if not (layout := Layout(lowered.checks, matched, counts)).packs_agree:
        return []
    whole = _Reader(lowered, layout, own).claim(extended_llt, ())
    if not (tests := compared_registers(lowered, layout)):
        return [whole]
    claims = []
    try:
        for same in subsets(tests):
            reader = _Reader(lowered, Layout((*lowered.checks, *same), matched, counts), own)
            with suppress(Vacuous):
                claims.append(reader.claim(extended_llt, tests))
    except Unsupported:  # The tests are then unknowns.
        return [whole]
    return claims


def _kinds_tested(step: Step) -> dict[Operand, SlotKind]:
    """Returns the operands that a step treats as virtual registers, or as predicates."""
    match step:
        case c.OpcodeIs(path):
            return {operand_leading_to(path): SlotKind.REGISTER}
        case c.TypeIs(at) | c.ShapeIs(at) | c.IsConstant(at) | c.AreConstants(at):
            return {at: SlotKind.REGISTER}
        case c.SameType(one, other) | c.CanReplace(Operand() as one, Operand() as other):
            return {one: SlotKind.REGISTER, other: SlotKind.REGISTER}
        case c.PredicateIs(at, predicate):
            return {at: predicate.kind}
    return {}


class _Reader:
    def __init__(self, lowered: Lowered, layout: Layout, own: Collection[str]) -> None:
        self.own = own
        """The target's opcodes that have a meaning."""
        self.lowered, self.layout, self.variables = lowered, layout, dict(layout.first)
        self.unmodelled: list[str] = []
        named = lowered.bindings.items()
        self.bindings = [(name, at) for name, at in named if at.instruction in layout.operands]
        self.tested = [pair for step in lowered.steps for pair in _kinds_tested(step).items()]
        paths = [path for path in layout.operands if not self._is_behind_phi(path)]
        self.accesses = Accesses(lowered, layout, paths)
        self.variables.update((each, each) for each in self.accesses.names)

    def claim(self, extended_llt: bool, told_apart: Collection[c.SameOperand]) -> Claim:
        lowered, layout = self.lowered, self.layout
        matched = self._in_order([n for path in layout.operands if (n := self._matched(path))])
        temps: dict[Temp, Type] = {}
        built = tuple(self._built(temps))
        used = {v for node in (*matched, *built) for v in (*node.defs, *node.inputs)}
        also_read = (at for action in lowered.rewrite.actions for at in reads(action))
        used.update(self.variables[at] for at in also_read if at in self.variables)
        kinds = {v: self._kind(v) for v in self.variables.values() if v in used}
        for at, wanted in self.tested:
            if (kind := kinds.get(self.variables[at], wanted)) is not wanted:
                raise Unsupported(f"it tests {kind.value} as if it were {wanted.value}")
        packs = [
            f"{len(layout.expand(place))} in ${name}"
            for name, place in self.bindings
            if isinstance(place, Pack)
        ]
        checks = without_records(tuple(self._checks(kinds)))
        computed = needed_types(checks, without_records((*temps.values(), *expressions_of(built))))
        claim = Claim(
            (*lowered.variant, *packs),
            matched,
            built,
            checks,
            self.variables,
            kinds,
            self._names([*kinds, *temps]) | type_names(computed),
            {temp: without_records(type) for temp, type in temps.items()},
            bool(lowered.rewrite.match_code)
            or any(isinstance(guard, c.UserPredicate) for guard in lowered.guards),
            lowered.has_predicates,
            tuple(self.unmodelled),
            frozenset(each.instruction for each in lowered.guards if isinstance(each, c.SameBlock)),
            extended_llt,
            computed,
            {path: instruction.opcode for path, instruction in layout.instructions.items()},
            frozenset(told_apart),
        )
        uses = Counter(variable for node in matched for variable in node.inputs)
        for variable in claim.used_once:
            if uses[variable] > 1:
                name = claim.names[variable]
                raise Vacuous(f"it asks that ${name} has one use, and itself uses it again")
        for variable in claim.unused.intersection(uses):
            raise Vacuous(f"it asks that ${claim.names[variable]} has no use, and itself uses it")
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
        names |= {
            at: name for at, name in self.accesses.names.items() if name not in names.values()
        }
        unnamed = (variable for variable in variables if variable not in names)
        return names | {variable: f"_{n}" for n, variable in enumerate(unnamed, 1)}

    def _matched(self, path: Path) -> Node | None:
        instruction = self.layout.instructions[path]
        opcode, places, defs = instruction.name, self.layout.operands[path], self.layout.defs(path)
        if path != ROOT and Trait.HINT in instruction.row.traits:
            raise Vacuous(f"matching looks through {opcode}, and so never finds it")
        if opcode == "COPY" and (path != ROOT or (places[1], SlotKind.REGISTER) not in self.tested):
            raise Unsupported("the source of its COPY may be a physical register")
        if self._is_behind_phi(path):
            self.unmodelled.append("what leads to a G_PHI has no model")
            return None
        variables = tuple(self.variables[place] for place in places)
        if opcode in ACCESSES:
            return self.accesses.matched(path)
        if opcode not in SEMANTICS and opcode not in self.own:
            self.unmodelled.append(f"{opcode} has no model")
            return None
        tests = [
            k for k in self.lowered.checks if isinstance(k, c.FlagsAre) and k.instruction == path
        ]
        wanted = dict.fromkeys(name for test in tests for name in test.set)
        cleared = dict.fromkeys(name for test in tests for name in test.cleared)
        return Node(
            opcode,
            variables[: len(defs)],
            variables[len(defs) :],
            tuple(self.layout.slots[place].type_index for place in places),
            Flags((), tuple(wanted), tuple(cleared)),
            instruction.repeats(len(places)),
            path,
        )

    def _is_behind_phi(self, path: Path) -> bool:
        """What gives a phi its value on one path need not have run, so nothing follows from it."""
        return any(self.layout.instructions[path[:n]].name == "G_PHI" for n in range(len(path)))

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
        replaced = (
            c.SameType(guard.old, guard.new)
            for guard in self.lowered.guards
            if isinstance(guard, c.CanReplace)
            if isinstance(guard.old, Operand) and isinstance(guard.new, Operand)
        )
        for check in (*self.lowered.checks, *replaced):
            operands = (at for at in reads(check, deep=False) if isinstance(at, Operand))
            if not isinstance(check, _STRUCTURAL) and all(
                self.variables[at] in kinds for at in operands
            ):
                yield check

    def _built(self, temps: dict[Temp, Type]) -> Iterator[Node]:
        for action in self.lowered.rewrite.actions:
            match action:
                case a.NewRegister(temp, type):
                    temps[temp] = type
                case a.BuildConstant(result, value, _, _, lanes, by_lane):
                    use = value if isinstance(value, FloatLiteral) else Immediate(value, None)
                    uses, defs = (without_records(use),), self._variables(result)
                    node = Node(action.opcode, defs, uses, (0, None), Flags())
                    yield node._replace(lanes=lanes if by_lane or lanes else None)
                case a.Replace(old, Operand() | Temp() as new):
                    yield Node("COPY", self._variables(old), self._variables(new), (0, 0), Flags())
                case Build(choice=None):
                    yield self._build(action, temps)
                case _:
                    raise Unsupported("a part of its apply has no model")

    def _build(self, action: Build, temps: dict[Temp, Type]) -> Node:
        instruction = action.instruction
        defs = tuple(variable for written in action.defs for variable in self._variables(written))
        uses: tuple[Use, ...] = ()
        for use in action.uses:
            if isinstance(use, Operand | Pack | Temp):
                uses += self._variables(use)
            elif isinstance(use, Immediate | a.Mask | ComparePredicate):
                uses += (without_records(use),)
            else:
                raise Unsupported(f"{use} has no model")
        if instruction.name in self.own:
            return Node(instruction.name, defs, uses, (), action.flags)
        if instruction.name not in SEMANTICS and instruction.name not in ACCESSES:
            raise Unsupported(f"{instruction.name} has no model")
        count = len(defs) + len(uses)
        slots = instruction.slots(count)
        if (len(slots), instruction.def_count(count)) != (count, len(defs)):
            raise Unsupported(f"a pack can give {instruction.name} the wrong number of operands")
        for given, slot in zip(uses, slots[len(defs) :], strict=True):
            if self._kind_of(given) is not slot.kind:
                raise Unsupported(f"it gives {instruction.name} what is not {slot.kind.value}")
        if instruction.name in ACCESSES:
            return self.accesses.built(action, (*defs, *uses), temps)
        indices = tuple(slot.type_index for slot in slots)
        node = Node(instruction.name, defs, uses, indices, action.flags, instruction.repeats(count))
        return node._replace(is_folded=action.folded)

    def _kind_of(self, use: Use) -> SlotKind:
        if isinstance(use, ComparePredicate):
            return use.kind
        if isinstance(use, a.Mask):
            return SlotKind.OTHER
        if isinstance(use, Immediate):
            return SlotKind.INT_CONSTANT if use.type else SlotKind.IMMEDIATE
        return self._kind(use) if isinstance(use, Operand) else SlotKind.REGISTER

    def _variables(self, written: object) -> tuple[Variable, ...]:
        if isinstance(written, Temp):
            return (written,)
        if not isinstance(written, Operand | Pack):
            raise Unsupported(f"{written} has no model")
        return tuple(self.variables[place] for place in self.layout.expand(written))
