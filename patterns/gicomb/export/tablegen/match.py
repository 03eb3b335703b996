"""Splits a candidate's match into the stock patterns that behave the same, and checks for C++."""

from collections.abc import Iterator
from itertools import product
from math import prod

import attrs

from gicomb.export.tablegen import stock
from gicomb.export.tablegen.dags import Arg, Line, flags_text
from gicomb.export.tablegen.names import Names
from gicomb.export.tablegen.plan import Depth, Plan
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate, Matched, Placed
from gicomb.matcher.values import ROOT, Code, Operand, Pack, Path, operand_leading_to
from gicomb.rules.operands import InstructionOperand, PatternType, ValueType, Variadic
from gicomb.rules.patterns import MIFlagsInfo
from gicomb.target.instructions import REGISTER_KINDS, Instruction, SlotKind
from gicomb.target.releases import PACKS, has_flag

_MOST_CHOICES = 8
"""Sets of inner opcodes are spelt out if they give no more patterns than this."""

Opcodes = dict[Path, Instruction]
_OnInstruction = c.FindsOpcode | c.OperandCount | c.FlagsAre


def opcode_choices(candidate: Candidate, plan: Plan, release: int) -> Iterator[Opcodes]:
    """Yields the instructions that are patterns, in preorder, once for each choice of opcodes."""
    sets = {k.instruction: k.opcodes for k in candidate.checks if isinstance(k, c.OpcodeIn)}
    sets.pop(ROOT, None)
    if plan.depth is not Depth.ALL or prod(map(len, sets.values())) > _MOST_CHOICES:
        sets = {}
    seen: list[Opcodes] = []
    choices = (dict(zip(sets, members, strict=True)) for members in product(*sets.values()))
    for chosen in choices:
        if (opcodes := _patterns(candidate, chosen, plan, release)) not in seen:
            seen.append(opcodes)
            yield opcodes


def _patterns(candidate: Candidate, chosen: Opcodes, plan: Plan, release: int) -> Opcodes:
    opcodes: Opcodes = {}
    finders = {k.instruction: k for k in candidate.checks if isinstance(k, c.FindsOpcode)}
    for path, matched in candidate.matched.items() if plan.depth is not Depth.OPCODE else ():
        instruction: Instruction | None = matched.pattern.instruction
        match finders.get(path):
            case _ if path == ROOT:
                instruction = candidate.root
            case c.OpcodeIn():
                instruction = chosen.get(path)
            case c.OpcodeFollows(_, (source, table)):
                instruction = next((new for old, new in table if old is opcodes.get(source)), None)
        if instruction is None or not _is_sayable(matched, instruction, release):
            continue
        if path == ROOT or (plan.depth is Depth.ALL and _can_join(opcodes, path, instruction)):
            is_in_pack = path != ROOT and any(
                isinstance(place, Pack) and place.first.definition == path
                for _, _, place in candidate.matched[path[:-1]].operands
            )
            opcodes |= {} if is_in_pack else {path: instruction}
    return opcodes


def _is_sayable(matched: Matched, instruction: Instruction, release: int) -> bool:
    for written, _, place in matched.operands:
        if isinstance(place, Pack) and (release < PACKS or written.is_def):
            return False
    return stock.is_sayable(instruction, release)


def _can_join(opcodes: Opcodes, path: Path, new: Instruction) -> bool:
    """llvm-tblgen does not check a second intrinsic's ID, and it skips the next rule if two
    instructions are unsafe to fold."""
    if path[:-1] not in opcodes or (new.intrinsic and any(i.intrinsic for i in opcodes.values())):
        return False
    inner = [new, *(each for at, each in opcodes.items() if at != ROOT)]
    return sum(map(stock.may_be_unsafe_to_fold, inner)) < 2


class Match:
    """The patterns for one candidate, with one opcode for each of them."""

    def __init__(self, candidate: Candidate, opcodes: Opcodes, plan: Plan, release: int) -> None:
        self.candidate, self.opcodes, self.plan, self.release = candidate, opcodes, plan, release
        self.names = Names(candidate)
        self.checks = dict(candidate.checks)
        """The checks that the patterns leave to C++."""
        self.guards = [
            (guard, span)
            for guard, span in candidate.guards
            if not (isinstance(guard, c.SafeToFold) and guard.instruction in opcodes)
        ]
        self.operands: dict[Operand | Pack, str] = {}
        """The places that `${name}` gives."""
        self.literals: set[Operand] = set()
        """The registers for which the patterns have a literal."""
        self.labels = {path: self.names.labels[path] for path in opcodes or [ROOT]}
        self.lines: dict[Path, Line] = {}
        self.ties: list[tuple[Operand, Operand, str]] = []
        """Each operand of the root that repeats a name, the first with that name, and the name."""
        self._seen: dict[Path, Matched] = {}
        self._types: dict[str, list[PatternType]] = {}
        self._first: dict[str, Operand | Pack] = {}
        self.short_names: dict[str, str] = {}
        """For each name that the plan has given a suffix, the name without it."""
        for name, suffix in plan.renamed.items():
            if old := self.names.operands.get(name):
                new = self.names.operands[name] = self.names.pool.fresh(f"{old}_{suffix}")
                self.short_names[new] = old
        self._take(ROOT, c.OpcodeIs, c.OpcodeIn, c.OpcodeFollows)
        if opcodes:
            self._instruction(ROOT)
        else:
            span = candidate.alternative.root.span
            opcode = stock.opcode_text(candidate.root.opcode, release, span)
            self.lines[ROOT] = Line("wip_match_opcode", (opcode,))

    def as_ranked(self, has_predicate: bool) -> Candidate:
        """Gives a candidate that has the priority which llvm-tblgen gives these patterns."""
        old = self.candidate
        code = [(c.UserPredicate(Code((), old.rule.record.span)), old.rule.record.span)]
        return attrs.evolve(
            old,
            rule=attrs.evolve(old.rule, apply=[]),
            alternative=attrs.evolve(old.alternative, annotations=self._types),
            matched=self._seen,
            bindings=self._first,
            checks={},
            guards=[*code] if has_predicate else [],
        )

    def _take(self, path: Path, *kinds: type[_OnInstruction]) -> list[_OnInstruction]:
        """Removes the checks of some classes on an instruction, which a pattern now says."""
        found = [k for k in self.checks if isinstance(k, kinds) and k.instruction == path]
        for check in found:
            del self.checks[check]
        return found

    def _said(self, check: c.Check) -> bool:
        return self.checks.pop(check, None) is not None

    def _instruction(self, path: Path) -> None:
        (pattern, placed), instruction = self.candidate.matched[path], self.opcodes[path]
        self._take(path, c.OpcodeIs, c.OpcodeIn, c.OpcodeFollows, c.OperandCount)
        if instruction.intrinsic:
            self._said(c.IntrinsicIs(Operand(path, len(instruction.defs)), instruction.intrinsic))
        flags = self._flags(path) if self.plan.depth is Depth.ALL else None
        args, seen = [], list[Placed]()
        self._seen[path] = Matched(
            attrs.evolve(pattern, instruction=instruction, flags=flags), seen
        )
        for each in placed:
            args.append(arg := self._operand(each))
            written = InstructionOperand(each.written.span, arg.name, value=arg.value)
            seen.append(each._replace(written=written))
            place = each.place
            if isinstance(place, Operand) and place.definition in self.opcodes:
                self._instruction(place.definition)
        texts = (
            [stock.flag_text(flag, self.release) for flag in names]
            for names in ((flags.set, flags.cleared) if flags else ((), ()))
        )
        operator = stock.opcode_text(instruction.name, self.release, pattern.operator_span)
        self.lines[path] = Line(operator, (*args, *flags_text(*texts)))

    def _flags(self, path: Path) -> MIFlagsInfo | None:
        flags = MIFlagsInfo(self.candidate.matched[path].pattern.span)
        for check in self._take(path, c.FlagsAre):
            assert isinstance(check, c.FlagsAre)
            span = self.candidate.checks[check]
            for flag in check.set:
                stock.require_flag(flag, self.release, span)
                flags.set[flag] = span
            flags.cleared |= {f: span for f in check.cleared if has_flag(f, self.release)}
        return flags if flags.set or flags.cleared else None

    def _operand(self, placed: Placed) -> Arg:
        written, _, place = placed
        name, first = self._name(placed)
        if first != place:
            return Arg(name, is_def=written.is_def)
        self._first[name], self.operands[place] = place, name
        if isinstance(place, Pack):
            return Arg(name, type=self._pack(name, written))
        # llvm-tblgen drops every test on the first operand of an inner instruction.
        if self.plan.depth is not Depth.ALL or (place.instruction and place.position == 0):
            return Arg(name, is_def=written.is_def)
        return Arg(name, self._literal(placed, place), self._type(name, place), written.is_def)

    def _name(self, placed: Placed) -> tuple[str, Operand | Pack]:
        """Gives an operand's name, and the first operand with that name in the patterns."""
        written, _, place = placed
        name, path = self.names.operands[written.key], place.instruction
        first = self._first.get(name)
        if first is None:
            return name, place
        tie = c.SameOperand(place, first)
        if written.is_def and path != ROOT and first == operand_leading_to(path):
            # The dropped test is the one that tells a first result from the others.
            if isinstance(place, Operand) and place.position > 0:
                self._said(tie)
            return name, first
        if self._can_repeat(written, place, first) and self._said(tie):
            assert isinstance(place, Operand) and isinstance(first, Operand)
            self.ties += [(place, first, written.name or "")] if path == ROOT else []
            return name, first
        return self.names.pool.fresh(name), place

    def _can_repeat(
        self, written: InstructionOperand, place: Operand | Pack, first: Operand | Pack
    ) -> bool:
        alternative = self.candidate.alternative
        source = alternative.table.defs.get(written.name or "")
        patterns = [self.candidate.matched[path].pattern for path in self.opcodes]
        is_result = source is not None and source.pattern in patterns
        is_hoisted = place.instruction == ROOT != first.instruction and self.plan.ties_in_code
        return not (
            isinstance(place, Pack)
            or written.is_def
            or is_result
            or is_hoisted
            or self.plan.depth is not Depth.ALL
        )

    def _pack(self, name: str, written: InstructionOperand) -> str:
        bounds = self.candidate.alternative.pack(written.name)
        assert isinstance(bounds, Variadic)
        self._types[name] = [bounds]
        if bounds.most:
            return f"GIVariadic<{bounds.fewest}, {bounds.most}>"
        return f"GIVariadic<{bounds.fewest if bounds.fewest > 1 else ''}>"

    def _type(self, name: str, place: Operand) -> str | None:
        for check, span in self.checks.items():
            if not isinstance(check, c.TypeIs) or check.operand != place or check.type.needs_kind:
                continue
            for written in self.written_types():
                is_it = isinstance(written, ValueType) and written.llt == check.type
                if is_it and (text := stock.type_text(written)):
                    self._types[name] = [ValueType(span, check.type, text)]
                    self._said(check)
                    return text
        return None

    def written_types(self) -> Iterator[PatternType]:
        alternative = self.candidate.alternative
        yield from (o.type for p in alternative.instructions for o in p.operands if o.type)
        yield from (each for types in alternative.annotations.values() for each in types)

    def _literal(self, placed: Placed, place: Operand) -> int | None:
        """Gives the literal that the pattern can have, and keeps the checks that must back it."""
        value, slot = placed.written.value, placed.slot
        if not isinstance(value, int):
            return None
        if (
            slot.kind is SlotKind.INT_CONSTANT
            and self.opcodes[place.instruction].name == "G_CONSTANT"
        ):
            return value if value >= 0 and self._said(c.ImmediateIs(place, value)) else None
        if slot.kind not in REGISTER_KINDS or c.ConstantIs(place, value) not in self.checks:
            return None
        # A pattern reads a lane by its value before any cast, a subregister as its whole source,
        # and a literal by its low bits. So it can mistake any number, even 0, and C++ checks again.
        self.literals.add(place)
        return value
