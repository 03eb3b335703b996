"""Reads the loads and stores of a candidate, and what its guards say of them, as nodes."""

from collections.abc import Mapping, Sequence

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, Flags, Immediate
from gicomb.matcher.lowered import Layout, Lowered
from gicomb.matcher.values import ROOT, Operand, Path, Temp, Type, TypeFrom
from gicomb.prove.claim import Node, Use, Vacuous
from gicomb.prove.forms import without_records
from gicomb.prove.memory_use import MemoryUse, Source
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes.accesses import LOADS, STORES

ACCESSES = (*LOADS, *STORES)


class Accesses:
    def __init__(self, lowered: Lowered, layout: Layout, paths: Sequence[Path]) -> None:
        """`paths` are the matched instructions that are sure to have run."""
        self.guards, self.layout = lowered.guards, layout
        self.sources: dict[Path, Source] = {}
        self.has_stored = False
        names = {path: layout.instructions[path].name for path in paths}
        for path in (path for path in reversed(paths) if names[path] in ACCESSES):
            source = Source(
                path,
                layout.first[Operand(path, 1)],
                Operand(path, layout.counts[path]),  # It stands where the memory operand does.
                c.SimpleAccess(path) in self.guards,
                path == ROOT or c.SafeToFold(path) in self.guards,
            )
            # What a store overwrites counts as no read, so a proof would miss a lost freeze.
            may_pair = source.is_current and not (path == ROOT and "G_FREEZE" in names.values())
            twins = (
                each.contents
                for each in self.sources.values()
                if may_pair and each.is_current and each.address == source.address
            )
            self.sources[path] = source._replace(twins=tuple(twins))

    @property
    def names(self) -> dict[Operand, str]:
        """Names the variables for what memory holds."""
        contents = (source.contents for source in self.sources.values())
        return {at: f"memory{index + 1 if index else ''}" for index, at in enumerate(contents)}

    def matched(self, path: Path) -> Node:
        opcode, source = self.layout.instructions[path].name, self.sources[path]
        register = self.layout.first[Operand(path, 0)]
        use = MemoryUse(opcode, register, source.address, source)
        if use.is_store:
            defs, uses, indices = source.contents, (register, source.address), (0, 0, 1)
        else:
            defs, uses, indices = register, (source.address, source.contents), (0, 1, 0)
        untyped = (None,) * len(source.twins)
        node = Node(opcode, (defs,), (*uses, *source.twins), (*indices, *untyped), Flags())
        return node._replace(path=path, memory=use)

    def built(self, action: Build, operands: Sequence[Use], temps: Mapping[Temp, Type]) -> Node:
        """Raises `Vacuous` if a guard always refuses the access."""
        opcode, access = action.instruction.name, action.access
        register, address = operands
        assert isinstance(register, Operand | Temp) and isinstance(address, Operand | Temp)
        written = (*action.defs, *action.uses)[0]
        type = temps[written] if isinstance(written, Temp) else TypeFrom(written)  # type: ignore[arg-type]
        is_suited = any(
            (each.opcode, each.types[0], each.memory, each.access)
            == (opcode, type, action.memory, access)
            for each in self.guards
            if isinstance(each, c.SuitsMemory)
        )
        source = self._source(action, is_suited)
        part = (without_records(access.bits), without_records(access.offset)) if access else None
        use = MemoryUse(opcode, register, address, source, part, is_suited)
        if self.has_stored and not use.is_store:
            raise Unsupported("a new load after a new store has no model")
        self.has_stored |= use.is_store
        read: tuple[Use, ...] = () if use.is_store else (source.contents, *source.twins)
        read += tuple(Immediate(each, None) for each in part or ())
        defs = () if use.is_store else (register,)
        uses = (*operands[len(defs) :], *read)
        return Node(opcode, defs, uses, (0, 1, *(None for _ in read)), Flags(), memory=use)

    def _source(self, action: Build, is_suited: bool) -> Source:
        opcode, instructions = action.instruction.name, self.layout.instructions
        given = [action.access.source] if action.access else action.memory
        paths = [path for path in given if instructions[path].accesses_memory]
        if others := [instructions[path].name for path in paths if path not in self.sources]:
            raise Unsupported(f"the memory operand that {others[0]} gives {opcode} has no model")
        kinds = [instructions[path].name in STORES for path in paths]
        if kinds != [opcode in STORES]:
            why = f"its {opcode} needs the memory operand of just one access, and of the same kind"
            raise Vacuous(why) if is_suited else Unsupported(why)
        return self.sources[paths[0]]
