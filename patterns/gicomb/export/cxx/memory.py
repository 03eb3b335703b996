"""Writes the memory operands of new accesses, and tests that they suit their instructions."""

from collections.abc import Sequence

from gicomb.export.cxx import numbers, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Access
from gicomb.matcher.values import Path, Type
from gicomb.target.llt import POINTER
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait


def accesses(scope: Scope, memory: Sequence[Path]) -> str:
    """Gives the list of the memory operands of some matched instructions."""
    opcodes = scope.facts.opcodes
    paths = [path for path in memory if any(each.accesses_memory for each in opcodes[path])]
    if len(paths) == 1:
        return f"{operands.instruction(scope, paths[0])}->memoperands()"
    if not (name := scope.find(("accesses", *paths))):
        name = scope.top.declare("SmallVector<MachineMemOperand *, 2>", "MMOs")
        scope.top.known["accesses", *paths] = name
        for path in paths:
            scope.top.say(
                f"append_range({name}, {operands.instruction(scope, path)}->memoperands());"
            )
    return name


def part(scope: Scope, access: Access, type: Type) -> str:
    """Gives the memory operand for a part of a matched access, with no facts about aliasing."""
    if not (name := scope.find((access, type))):
        word = numbers.Place(types.WORD)
        bits = scope.declare("uint64_t", "MemBits", numbers.count(scope, access.bits, word).text)
        is_whole = text.fill(
            "{:r}.getSizeInBits() == TypeSize::getFixed({})", types.llt(scope, type), bits
        )
        memory = text.chosen(is_whole, types.llt(scope, type), types.integer(scope, bits))
        memory = scope.declare("LLT", "MemTy", memory)
        whole = f"{operands.instruction(scope, access.source)}->memoperands()[0]"
        offset = numbers.count(scope, access.offset, word).text
        made = f"MF.getMachineMemOperand({whole}, {offset}, {memory})"
        name = scope.known[access, type] = scope.declare("MachineMemOperand *", "MMO", made)
        scope.say(f"{name} = MF.getMachineMemOperand({name}, {name}->getPointerInfo(), {memory});")
    return name


def require_suits(scope: Scope, guard: c.SuitsMemory) -> None:
    (_suits_block if guard.is_block else _suits_access)(scope, guard)


def _suits_access(scope: Scope, guard: c.SuitsMemory) -> None:
    value, traits = guard.types[0], row_of(guard.opcode).traits
    if guard.access:
        access = part(scope, guard.access, value)
    else:
        scope.require(f"{accesses(scope, guard.memory)}.size() == 1")
        access = scope.declare("MachineMemOperand *", "MMO", f"{accesses(scope, guard.memory)}[0]")
    is_plain = len({Trait.LOAD, Trait.STORE}.intersection(traits)) == 1
    for trait, test in ((Trait.LOAD, "isLoad"), (Trait.STORE, "isStore")):
        scope.require(f"{'!' * (is_plain and trait not in traits)}{access}->{test}()")
    memory = scope.declare("LLT", "AccessTy", f"{access}->getMemoryType()")
    scope.require(f"{memory}.isValid()")

    def own(form: str) -> str:
        return tables.filled(scope, form, lambda: types.llt(scope, value), lambda: memory)

    same_lanes = "{0:r}.changeElementType({1}.getScalarType()) == {1}"
    if Trait.EXTENDS in traits or Trait.CONVERTS in traits:
        scope.require(own(same_lanes))
        scope.require(own("{1}.getScalarSizeInBits() < {0:r}.getScalarSizeInBits()"))
    elif is_plain:
        if Trait.LOAD in traits and not guard.access:
            alike = own(f"{same_lanes} && {{0:r}}.isScalar() == {{1}}.isScalar()")
            scope.require(text.any_of((f"!{access}->getRanges()", alike)))
        scope.require(own("!TypeSize::isKnownGT({1}.getSizeInBytes(), {0:r}.getSizeInBytes())"))


def _suits_block(scope: Scope, guard: c.SuitsMemory) -> None:
    """A copy or a fill stores through its first pointer, and loads as much through a second."""
    found = scope.declare("ArrayRef<MachineMemOperand *>", "MMOs", accesses(scope, guard.memory))
    scope.require(f"{found}.size() == {len(guard.types)}")
    for at, pointer in enumerate(guard.types):
        does, does_not = ("isLoad", "isStore") if at else ("isStore", "isLoad")
        scope.require(f"{found}[{at}]->{does}() && !{found}[{at}]->{does_not}()")
        scope.require(f"{found}[{at}]->getSize() == {found}[0]->getSize()" if at else "true")
        scope.require(types.has_shape(scope, pointer, POINTER))
        space = text.fill("{:r}.getAddressSpace()", types.llt(scope, pointer))
        scope.require(f"{found}[{at}]->getAddrSpace() == {space}")
