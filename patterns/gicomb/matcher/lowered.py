"""A candidate with its source patterns left behind, and the instructions that its checks describe.

The generated C++ is made of the checks, guards and actions alone. Whatever reads a `Lowered` sees
the same, so a check that lowering lost is lost to it too.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gicomb.matcher import checks as c
from gicomb.matcher import values
from gicomb.matcher.actions import Build, Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import Step, nested_checks, path_of, reads, values_read
from gicomb.matcher.values import ROOT, Operand, Pack, Path
from gicomb.target.instructions import CONSTANT_OPCODES, REGISTER_KINDS, Instruction, Slot


class Lowered(NamedTuple):
    root: str
    """The opcode whose decision tree the candidate is in."""
    checks: tuple[c.Check, ...]
    guards: tuple[c.Guard, ...]
    rewrite: Rewrite
    has_predicates: bool
    """Whether the candidate is tried only on some subtargets."""
    signatures: Mapping[tuple[str, str | None], Instruction]
    """Instructions by opcode and intrinsic. Only the checks say which of them is matched where."""
    variant: tuple[str, ...]
    bindings: Mapping[str, Operand | Pack]
    """The rule's names for operands. Like `variant`, they are only for messages."""

    @property
    def steps(self) -> tuple[Step, ...]:
        """All that the matcher does for this candidate, in order."""
        tests, rewrite = (*self.checks, *self.guards), self.rewrite
        return (*tests, *rewrite.match_code, *rewrite.actions, *rewrite.apply_code)


def without_source(candidate: Candidate) -> Lowered:
    matched = (each.pattern.instruction for each in candidate.matched.values())
    named = (candidate.root, *matched, *candidate.tested)
    return Lowered(
        candidate.root.opcode,
        tuple(candidate.checks),
        tuple(guard for guard, _ in candidate.guards),
        candidate.rewrite,
        bool(candidate.rule.predicates),
        {(instruction.opcode, instruction.intrinsic): instruction for instruction in named},
        candidate.variant,
        candidate.bindings,
    )


class Unestablished(Exception):
    """A step reads something that the checks before it do not establish. The message says what."""


class Outline(NamedTuple):
    """What the checks establish about one instruction. The counts include an intrinsic's ID."""

    instruction: Instruction
    fewest: int
    most: int | None
    is_counted: bool
    """Whether the opcode or a check bounds the count. If not, no operand may be read."""


def outlines(lowered: Lowered) -> dict[Path, Outline]:
    """Finds the matched instructions, each before the defs of its operands.

    One member stands for a set of opcodes. Instructions that only nested checks find are left out.
    Raises `Unestablished` unless every step reads only what is known to exist when it runs.
    """
    known = {ROOT: _outline(lowered, lowered.checks, ROOT, lowered.root)}
    _follow(lowered, lowered.steps, known, {})
    return known


def _outline(lowered: Lowered, steps: Iterable[Step], path: Path, opcode: str) -> Outline:
    ids = (step for step in steps if isinstance(step, c.IntrinsicIs))
    check = next((each for each in ids if each.operand.instruction == path), None)
    found = lowered.signatures.get((opcode, check.intrinsic if check else None))
    if found is None or (check and check.operand.position != len(found.defs)):
        raise Unestablished(f"no check establishes what kind of {opcode} it matches")
    return _uncounted(found)


def _uncounted(instruction: Instruction) -> Outline:
    count = instruction.arity + (instruction.intrinsic is not None)
    is_counted = not (instruction.extra or instruction.intrinsic)
    return Outline(instruction, count, count if is_counted else None, is_counted)


def _follow(
    lowered: Lowered,
    steps: Sequence[Step],
    known: dict[Path, Outline],
    constants: dict[Operand, bool],
) -> None:
    """Adds what the steps establish. `constants` says of each whether its integer can be read."""
    for step in steps:
        for read in reads(step, deep=False):
            _check_exists(read, known)
        is_fold = isinstance(step, c.Folds) or (isinstance(step, Build) and step.folded)
        for at in values_read(step, deep=False):
            if not (constants.get(at, False) or (is_fold and at in constants)):
                _check_immediate(at, known[at.instruction])
        for checks in nested_checks(step):
            _follow(lowered, checks, dict(known), dict(constants))
        match step:
            case c.OpcodeIs(path, opcode) if path not in known:
                known[path] = _outline(lowered, steps, path, opcode)
            case c.OpcodeIn(path, (member, *_)) if path not in known:
                known[path] = _uncounted(member)
            case c.OpcodeFollows(path, chosen) if path not in known:
                known[path] = _uncounted(chosen.table[0][1])
            case c.OperandCount(path, fewest, most):
                instruction, at_least, at_most, _ = known[path]
                bounds = (bound for bound in (most, at_most) if bound is not None)
                tightest = max(fewest, at_least), min(bounds, default=None)
                known[path] = Outline(instruction, *tightest, True)
            case c.IsConstant(operand) | c.AreConstants(operand):
                constants[operand] = True
            case c.IsFloatConstant(operand) | c.FloatIs(operand):
                constants.setdefault(operand, False)
        found = step.instruction if isinstance(step, c.FindsOpcode) else ROOT
        if found != ROOT and known[found].instruction.name in CONSTANT_OPCODES:
            constants.setdefault(values.operand_leading_to(found), False)


def _check_exists(read: Operand | Pack | Path, known: dict[Path, Outline]) -> None:
    outline = known.get(path_of(read))
    if outline is None:
        raise Unestablished(
            f"no check establishes the opcode of {values.describe_path(path_of(read))}"
        )
    if isinstance(read, Operand | Pack):
        position = read.start if isinstance(read, Pack) else read.position
        if not (outline.is_counted and -outline.fewest <= position < outline.fewest):
            raise Unestablished(f"no check establishes that {read} exists")


def _check_immediate(operand: Operand, outline: Outline) -> None:
    instruction, position = outline.instruction, operand.position
    has_id = instruction.intrinsic is not None
    slots = instruction.slots(outline.fewest - has_id)
    slot = slots[position - (has_id and position > len(instruction.defs))]
    if slot.kind in REGISTER_KINDS:
        raise Unestablished(f"no check establishes that {operand} is a constant")


class Layout:
    """The operands of the matched instructions, for one choice of their operand counts."""

    def __init__(
        self, checks: Iterable[c.Check], outlines: dict[Path, Outline], counts: dict[Path, int]
    ) -> None:
        self.instructions = {path: outline.instruction for path, outline in outlines.items()}
        self.counts = counts
        self.operands: dict[Path, list[Operand]] = {}
        """Each instruction's operands in order, without an intrinsic's ID."""
        self.slots: dict[Operand, Slot] = {}
        for path, instruction in self.instructions.items():
            places = self.operands[path] = [Operand(path, n) for n in range(self.counts[path])]
            if instruction.intrinsic:
                del places[len(instruction.defs)]
            self.slots.update(zip(places, instruction.slots(len(places)), strict=True))

        same = (check for check in checks if isinstance(check, c.SameOperand))
        ties = [(self.expand(check.operand), self.expand(check.other)) for check in same]
        self.packs_agree = all(len(one) == len(other) for one, other in ties)
        """Whether the packs that must be the same are equally long. If not, nothing matches."""
        pairs = [pair for one, other in ties for pair in zip(one, other, strict=False)]
        for path in self.operands:
            if path != ROOT and len(defs := self.defs(path)) == 1:
                pairs.append((defs[0], self.expand(values.operand_leading_to(path))[0]))
        self.first = first_of_class(self.slots, pairs)
        """Maps each operand to the first that holds the same register or value. An operand that
        can follow a pack of results is also a key under its negative position."""
        for path, position in self.slots:
            if self.instructions[path].variadic_defs:
                from_end = Operand(path, position - self.counts[path])
                self.first[from_end] = self.first[Operand(path, position)]

    def defs(self, path: Path) -> list[Operand]:
        places = self.operands[path]
        return places[: self.instructions[path].def_count(len(places))]

    def expand(self, place: Operand | Pack) -> list[Operand]:
        """Returns the operands of a pack, or the one operand, counted from the start."""
        path, count = place.instruction, self.counts[place.instruction]
        if isinstance(place, Operand):
            return [Operand(path, place.position % count)]
        end = len(self.defs(path)) if place.are_defs else count
        return [Operand(path, position) for position in range(place.start, end)]


def first_of_class(
    members: Iterable[Operand], pairs: Iterable[tuple[Operand, Operand]]
) -> dict[Operand, Operand]:
    """Maps each member to the first member that the pairs connect it to."""
    classes = {member: {member} for member in members}
    for one, other in pairs:
        merged = classes[one] | classes[other]
        classes.update(dict.fromkeys(merged, merged))
    first: dict[int, Operand] = {}
    return {member: first.setdefault(id(group), member) for member, group in classes.items()}
