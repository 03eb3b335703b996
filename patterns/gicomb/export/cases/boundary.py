"""Brings values into a function and out of it, in the target's registers where it has some."""

from collections.abc import Collection

from gicomb.export.cases.conventions import Convention
from gicomb.export.cases.naming import FreshNames
from gicomb.mir.builder import ARGUMENT_LIST, INPUT, define, use
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Immediate, Register
from gicomb.target.llt import LLT

_EXTENSIONS = ("G_ANYEXT", "G_ZEXT", "G_SEXT")
_REGISTER_BITS = 32


class _Registers:
    """Hands out the registers for arguments, or those for results."""

    def __init__(self, convention: Convention, are_results: bool) -> None:
        self._convention = convention
        self._integers = (are_results and convention.integer_results) or convention.integers
        self._next = [0, 0]

    def take(self, llt: LLT, is_float: bool) -> str | None:
        convention = self._convention
        files = [(self._integers, 0), (convention.floats, 1)][:: -1 if is_float else 1]
        if llt.lanes and not convention.is_one_file:
            files = [(convention.vectors, 1)]
        for file, row in () if llt.scalable else files:
            if self._next[row] < len(names := file.get(llt.size, ())):
                name = names[self._next[row]]
                self._next[row] += llt.size // _REGISTER_BITS if convention.is_one_file else 1
                return name
        return None

    def take_wider(self, llt: LLT) -> tuple[str, LLT] | None:
        """Finds a register for a type whose lanes are too narrow for any."""
        if llt.address_space is None and not llt.is_float:
            for wider in (llt._replace(bits=n) for n in (32, 64, 16, 8) if n > llt.bits):
                if name := self.take(wider, False):
                    return name, wider
        return None


class Boundary:
    """It adds no instruction with one of the `avoided` opcodes, which the rule might match."""

    def __init__(self, convention: Convention, names: FreshNames, avoided: Collection[str]) -> None:
        self._convention, self._names, self._avoided = convention, names, avoided
        self._arguments, self._results = (_Registers(convention, each) for each in (False, True))
        self._list: Register | None = None
        self.live_ins: list[str] = []
        self.entry: list[Instruction] = []

    def bring_in(self, register: Register, is_float: bool = False) -> Register:
        llt = register.type
        assert llt
        if name := self._arguments.take(llt, is_float):
            self._copy_in(register, name)
        elif "G_TRUNC" not in self._avoided and (found := self._arguments.take_wider(llt)):
            wide = define(self._names.new(f"{register.name[1:]}_wide"), found[1])
            self._copy_in(wide, found[0])
            self.entry.append(Instruction((register,), "G_TRUNC", (use(wide),)))
        else:
            if not self._list:
                self._list = define(self._names.new("args"), self._convention.layout.pointer())
                if name := self._arguments.take(self._convention.layout.pointer(), False):
                    self._copy_in(self._list, name)
                else:
                    self.entry.append(Instruction((self._list,), ARGUMENT_LIST))
            self.entry.append(Instruction((register,), INPUT, (use(self._list), Immediate(1))))
        return use(register)

    def _copy_in(self, register: Register, name: str) -> None:
        self.live_ins.append(name)
        self.entry.append(Instruction((register,), "COPY", (Register(name),)))

    def leave(self, results: list[tuple[Register, bool]]) -> list[Instruction]:
        """Returns some registers, each of which is given with whether it holds floats."""
        made, kept = list[Instruction](), list[str]()
        extension = next((each for each in _EXTENSIONS if each not in self._avoided), None)
        for register, is_float in results:
            assert register.type
            name = self._results.take(register.type, is_float)
            if not name and extension and (found := self._results.take_wider(register.type)):
                wide = define(self._names.new(f"{register.name[1:]}_wide"), found[1])
                made.append(Instruction((wide,), extension, (use(register),)))
                name, register = found[0], wide
            if name:
                made.append(Instruction((Register(name),), "COPY", (use(register),)))
            kept.append(name or register.name)
        number = self._convention.returned_immediate
        operands = [] if number is None else [Immediate(number)]
        implicit = (Register(name, flags=("implicit",)) for name in kept)
        return [*made, Instruction((), self._convention.returns, (*operands, *implicit))]
