"""The loads and stores of a claim, as Z3 terms.

A matched access has any size, alignment and simplicity that are valid. A new one has the memory
operand of a matched one, or a part of that, so it must have that address and it sees those bits.
No other memory is modelled, since the new code may touch none.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import z3

from gicomb.matcher.values import ROOT, Path
from gicomb.prove.claim import Node, Variable
from gicomb.prove.expressions import Place
from gicomb.prove.memory_faults import Misuse, misuses
from gicomb.prove.memory_reach import Reach
from gicomb.prove.memory_use import MemoryUse
from gicomb.smt import terms
from gicomb.smt.machine import Lane, Machine, Value
from gicomb.smt.opcodes import Outcome, accesses
from gicomb.smt.opcodes.accesses import Image, image_of, in_whole_bytes, size_of
from gicomb.smt.opcodes.layout import pick_lane
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, any_of, both, either, negate, number

if TYPE_CHECKING:
    from gicomb.prove.encoding import Encoding

_SIZE_BITS = 20
"""This many bits hold the size of any register that is tried."""


class Memory:
    def __init__(self, code: "Encoding") -> None:
        self.code = code
        self.matched: dict[Path, Reach] = {}
        self.built: dict[MemoryUse, Reach] = {}
        self.misuses: list[Misuse] = []
        self.alignments: dict[Path, Bits] = {}
        """The alignments that the rule asks for. A proof at 1 holds for any other."""
        self._lane_sizes: dict[Path, Bits] = {}
        self._addresses: dict[Path, Bits] = {}
        self._stores: list[tuple[Reach, Value]] = []
        uses = (node.memory for node in code.claim.matched if node.memory)
        for use in sorted(uses, key=lambda use: len(use.source.twins)):
            path, type = use.source.path, code.types[use.register]
            size = terms.resize(terms.variable(f"bits at {path}", _SIZE_BITS), 64)
            self._lane_sizes[path] = size if use.extends else number(type.bits, 64)
            size = size * type.lanes if use.extends and type.lanes else size
            self.matched[path] = Reach(use, type, size, number(0, 64))
            code.assume(self.matched[path].is_valid)

    def answer(self, name: str, path: Path) -> Bits | Bool:
        """Gives what a condition or an operator of the rule language says of a matched access."""
        meanings: dict[str, Callable[[Path], Bits | Bool]] = {
            "GIAccessBits": lambda path: self.matched[path].size,
            "GIAlignOf": self._alignment,
            "GIIsSimple": self.is_simple,
        }
        return meanings[name](path)

    def is_simple(self, path: Path) -> Bool:
        is_known = self.matched[path].use.source.is_simple
        return TRUE if is_known else negate(z3.Bool(f"volatile at {path}"))

    def _alignment(self, path: Path) -> Bits:
        """Gives any power of two. An address that is no multiple of it is undefined behaviour."""
        if path not in self.alignments:
            free, address = terms.variable(f"alignment at {path}", 64), self._addresses[path]
            is_power = both(free != 0, free & free - 1 == 0)
            found = self.alignments[path] = terms.pick(is_power, free, number(1, 64))
            self.code.old_faults.append(address & terms.resize(found - 1, address.size()) != 0)
        return self.alignments[path]

    def assume_guards(self) -> None:
        """Adds what the guards give, once the matched code has run."""
        code = self.code
        for use in (node.memory for node in code.claim.built if node.memory):
            size, offset = self.matched[use.source.path].size, number(0, 64)
            if use.part:
                size, offset = (code.expressions.value(each, 64, Place()) for each in use.part)
            self.built[use] = Reach(use, code.types[use.register], size, offset)
            code.assume(self.built[use].is_valid if use.is_suited else TRUE)
        for one, other in combinations(self.matched.values(), 2):
            is_partial = both(self._overlap(one, other), negate(self._are_twins(one, other)))
            code.doubt(is_partial, "two accesses that may overlap have no model")

    def _overlap(self, *reaches: Reach) -> Bool:
        a, b = (terms.resize(self._addresses[each.use.source.path], 64) for each in reaches)
        sizes = (terms.logical_shift(in_whole_bytes(each.size), 3) for each in reaches)
        return any_of(map(terms.below, (b - a, a - b), sizes))

    def _are_twins(self, earlier: Reach, later: Reach) -> Bool:
        """Whether two matched accesses are known to find the same contents."""
        sources = earlier.use.source, later.use.source
        if sources[0].contents not in sources[1].twins or not earlier.is_like(later):
            return FALSE
        return both(earlier.size == later.size, *(self.is_simple(each.path) for each in sources))

    def run(self, machine: Machine, node: Node, values: dict[Variable, Any]) -> Outcome:
        """Runs a load or a store. `finish` gives what the new stores do, and the new faults."""
        use = node.memory
        assert use
        reach = source = self.matched[path := use.source.path]
        if node.path is None:
            reach, [address] = self.built[use], machine.read(values[use.address]).lanes
            old = self._addresses[path], self.is_simple(path)
            self.misuses += misuses(reach, address, source, *old)
        elif path not in self._addresses:
            self._locate(path, values[use.address])
        first = len(machine.choices)
        if not use.is_store:
            lanes = self._loaded(machine, reach, source, self._held(machine, source, values))
        elif node.path is not None:
            lanes = self._stored(source, self._written(machine, values[use.register]))
        else:
            self._stores.append((reach, values[use.register]))
            return Outcome((), FALSE, TRUE)
        made = values[node.defs[0]] = Value(reach.type, lanes, tuple(machine.choices[first:]))
        return Outcome((made,), FALSE, TRUE)

    def _locate(self, path: Path, address: Value) -> None:
        """An address that is poison or undefined is undefined behaviour."""
        [(bits, poison)], [again] = (self.code.old.read(address).lanes for _ in range(2))
        self._addresses[path] = bits
        self.code.old_faults.append(either(poison, bits != again.bits if address.undefs else FALSE))

    def _held(self, machine: Machine, source: Reach, values: dict[Variable, Any]) -> Value:
        """Reads what memory holds where a matched access reaches it."""

        def read(reach: Reach) -> Value:
            value = values[reach.use.source.contents]
            is_old = machine is self.code.old
            return accesses.read_by_bytes(machine, value) if is_old else machine.read(value)

        lanes = _overwritten(source) if source.use.is_store else read(source).lanes
        for earlier in reversed(self.matched.values()):
            if (are_twins := self._are_twins(earlier, source)) is not FALSE:
                pairs = zip(read(earlier).lanes, lanes, strict=True)
                lanes = tuple(pick_lane(are_twins, *pair) for pair in pairs)
        return Value(source.type, lanes)

    def _loaded(
        self, machine: Machine, reach: Reach, source: Reach, held: Value
    ) -> tuple[Lane, ...]:
        type, path = reach.type, source.use.source.path

        def extended(bits: Bits, size: Bits) -> Bits:
            if type.lanes and not reach.use.extends:
                return terms.resize(bits, type.bits)
            return accesses.extended(machine, reach.use.opcode, bits, size, type.bits)

        if type.lanes and reach.is_by_lane(source):
            return tuple(Lane(extended(b, self._lane_sizes[path]), p) for b, p in held.lanes)
        image = self._image(held, f"padding at {path}")
        image = image.at(self._start(reach, source)) if reach.use.part else image
        if type.lanes:
            return accesses.vector_of(self.code.shared, image, type)
        poison = image.lane(reach.size).poison if source.type.lanes else held.lanes[0].poison
        return (Lane(extended(image.bits, reach.size), poison),)

    def _start(self, reach: Reach, source: Reach) -> Bits:
        if not reach.use.part:
            return number(0, 64)
        start = accesses.start_of_part(self.code.shared, source.size, reach.size, reach.offset)
        return terms.pick(reach.size == source.size, number(0, 64), start)

    def _image(self, held: Value, padding: str) -> Image:
        return image_of(self.code.shared, held, partial(terms.variable, padding))

    def _written(self, machine: Machine, value: Value) -> Image:
        """Where a register ends within a byte, a store leaves the rest of that undefined."""
        return image_of(self.code.shared, machine.read(value), machine.choose)

    def _stored(self, root: Reach, image: Image) -> tuple[Lane, ...]:
        if root.type.lanes:
            return accesses.vector_of(self.code.shared, image, root.type)
        return (image.lane(root.size),)

    def finish(self) -> None:
        """Adds the new code's misuses to its faults, and defines what it leaves in memory."""
        code, root = self.code, self.matched.get(ROOT)
        sources = [node.memory.source.path for node in code.claim.built if node.memory]
        if root and sources.count(ROOT) != 1:
            why = "it drops or repeats a volatile access"
            self.misuses.append(Misuse(negate(self.is_simple(ROOT)), why))
        for when, why, is_certain in self.misuses:
            code.new_faults.append(when)
            code.doubt(FALSE if is_certain else when, why)
        if not (root and root.use.is_store):
            return
        first = len(code.new.choices)
        image = self._image(self._held(code.new, root, code.after), "overwritten padding")
        for reach, value in self._stores:
            size = size_of(reach.type) if reach.type.lanes else reach.size
            image = image.written(self._written(code.new, value), self._start(reach, root), size)
        left = Value(root.type, self._stored(root, image), tuple(code.new.choices[first:]))
        code.after[root.use.source.contents] = left

    def oddities(self) -> Iterator[Bool]:
        """Yields what would make the accesses of a counterexample unusual."""
        for path, reach in self.matched.items():
            use, type, size, _ = reach
            yield from (lane.poison for lane in _overwritten(reach) if use.is_store)
            yield negate(self.is_simple(path))
            yield size & 7 != 0
            yield size & size - 1 != 0
            yield size != size_of(type)
        yield from (alignment != 1 for alignment in self.alignments.values())


def _overwritten(store: Reach) -> tuple[Lane, ...]:
    """Gives what memory holds before a store: in each lane, any bits or poison."""
    names = (f"overwritten[{index}]" for index in range(store.type.lanes or 1))
    bits = store.type.bits
    return tuple(Lane(terms.variable(name, bits), z3.Bool(f"{name} is poison")) for name in names)
