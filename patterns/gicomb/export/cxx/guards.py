"""Writes each kind of guard."""

from collections.abc import Sequence
from typing import assert_never

from gicomb.export.cxx import folds, lambdas, numbers, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Access, Resized
from gicomb.matcher.values import ROOT, Code, Element, Operand, Pack, Path, Type
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES
from gicomb.target.llt import POINTER, POINTERS, VECTORS
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait

_FLOAT_WIDTHS = (16, 32, 64, 128)
"""The widths for which `getFltSemanticForLLT` knows a format."""


def require(scope: Scope, guard: c.Guard) -> None:
    match guard:
        case c.UserPredicate(code):
            require_code(scope, code)
        case c.CanReplace(old, new):
            _can_replace(scope, old, new)
        case c.Folds():
            folds.compute(scope, guard)
        case c.SafeToFold(path):
            inner, root = (operands.instruction(scope, each) for each in (path, ROOT))
            scope.require(f"isObviouslySafeToFold(*{inner}, *{root})")
        case c.SameBlock(path):
            both = (f"{operands.instruction(scope, each)}->getParent()" for each in (path, ROOT))
            scope.require(" == ".join(both))
        case c.Available(place):
            _available(scope, place)
        case c.SimpleAccess(path):
            test = "[](auto *Access) { return Access->isVolatile() || Access->isAtomic(); }"
            scope.require(f"none_of({operands.instruction(scope, path)}->memoperands(), {test})")
        case c.SuitsMemory():
            (_suits_block if guard.is_block else _suits_access)(scope, guard)
        case c.OffsetFits(pointer, offset):
            scope.require(_offset_fits(scope, pointer, offset))
        case c.HoldsFloats(type):
            scope.require(holds_floats(scope, type))
        case c.Legal():
            require_legal(scope, [guard])
        case _:
            assert_never(guard)


def require_code(scope: Scope, code: Code) -> None:
    """The user's C++ has a lambda of its own, since it may return or declare anything."""
    body = scope.inner()
    if "MI" in scope.job.users_words:
        body.say(f"[[maybe_unused]] const MachineInstr &MI = *{operands.instruction(scope, ROOT)};")
        body, outer = body.inner(), body
        outer.block("", body, "")
    else:
        outer = body
    body.verbatim(operands.user_code(body, code))
    name = scope.identifier("Passes")
    scope.block(f"auto {name} = [&]() -> bool", outer, ";")
    scope.require(f"{name}()")


def holds_floats(scope: Scope, type: Type) -> str:
    if exact := scope.facts.exact(type):
        return str(exact.float_format is not None).lower()
    bits = types.bits(scope, types.width_of(scope, type))
    return text.among(bits, [f"{width}u" for width in _FLOAT_WIDTHS])


def element(scope: Scope, chosen: Element) -> str:
    """Gives one operand of a pack."""
    position = operands.offset(numbers.count(scope, chosen.at).text, chosen.pack.start)
    return f"{operands.instruction(scope, chosen.pack.instruction)}->getOperand({position})"


def _available(scope: Scope, place: Operand | Pack) -> None:
    body, index = scope.loop((place,)) if isinstance(place, Pack) else (scope, "")
    own = operands.operand(body, place.first if isinstance(place, Pack) else place)
    root = operands.instruction(scope, ROOT)
    body.require(f"{lambdas.declared(scope, 'IsAvailable')}({own}, *{root})")
    if isinstance(place, Pack):
        scope.end_loop(body, index, operands.length(scope, place))


def _can_replace(scope: Scope, old: Operand | Pack, new: Operand | Pack | Element) -> None:
    packs = tuple(each for each in (old, new) if isinstance(each, Pack))
    body, index = scope.loop(packs) if packs else (scope, "")
    replaced = operands.register(body, old.first if isinstance(old, Pack) else old)
    if isinstance(new, Element):
        source = f"{element(body, new)}.getReg()"
    else:
        place = new.first if isinstance(new, Pack) else new
        body.require(operands.is_register(body, place))
        source = operands.register(body, place)
    body.require(f"canReplaceReg({replaced}, {source}, MRI)")
    if packs:
        scope.end_loop(body, index, operands.length(scope, packs[0]))


def _offset_fits(scope: Scope, pointer: Type, offset: Type) -> str:
    space = text.fill("{:r}.getAddressSpace()", types.lane_type(scope, pointer))
    widths = dict.fromkeys(types.width_of(scope, each) for each in (pointer, offset))
    sizes = ", ".join(types.bits(scope, width) for width in widths)
    own = f"MF.getDataLayout().getIndexSizeInBits({space})"
    fits = f"is_contained<unsigned>({{{sizes}}}, {own})" if len(widths) > 1 else f"{own} == {sizes}"
    return text.any_of((text.negated(types.has_shape(scope, pointer, POINTERS)), fits))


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


def require_legal(scope: Scope, guards: Sequence[c.Legal]) -> None:
    """This asks the function and the subtarget, as some passes give their helper no legalizer."""
    is_late, body = operands.has_property(scope, "Legalized"), scope.inner()
    for guard in guards:
        body.require(_is_legal(body, guard))
    match body.tests():
        case [*tests] if len(tests) < 3 and not any(" || " in text.outside(each) for each in tests):
            scope.require(text.any_of((f"!{is_late}", text.all_of(tests))))
        case _:
            scope.block(f"if ({is_late})", body)


def _query(scope: Scope, method: str, opcode: str, given: Sequence[str], memory: str = "") -> str:
    fields = ", ".join(filter(None, (opcode, f"{{{', '.join(given)}}}", memory)))
    return f"{tables.filled(scope, '{LI}')}->{method}({{{fields}}})"


def _is_legal(scope: Scope, guard: c.Legal) -> str:
    if guard.opcode in CONSTANT_OPCODES:
        return _is_constant_legal(scope, guard.opcode, guard.types[0])
    choice = guard.choice
    opcode = types.chosen_opcode(scope, choice) if choice else operands.generic(scope, guard.opcode)
    memory = ""
    if guard.access:
        memory = f"{{LegalityQuery::MemDesc(*{part(scope, guard.access, guard.types[0])})}}"
    elif guard.memory:
        memory, body = scope.declare("SmallVector<LegalityQuery::MemDesc, 2>", "Mem"), scope.inner()
        body.say(f"{memory}.emplace_back(*Access);")
        scope.block(f"for (MachineMemOperand *Access : {accesses(scope, guard.memory)})", body)
    given = [types.llt(scope, each) for each in guard.types]
    legal = _query(scope, "isLegal", opcode, given, memory)
    if isinstance(guard.choice, Resized):
        return text.any_of((f"{text.operand(opcode)} == TargetOpcode::COPY", legal))
    return legal


def _is_constant_legal(scope: Scope, opcode: str, type: Type) -> str:
    """A target whose integer constants are custom can still select them all."""
    method = "isLegal" if opcode == CONSTANT_OPCODES[True] else "isLegalOrCustom"
    lane = _query(scope, method, operands.generic(scope, opcode), [types.lane_type(scope, type)])
    if not scope.facts.shapes(type) & VECTORS:
        return lane
    fixed, scalable = (f"TargetOpcode::{name}" for name in SPLAT_OPCODES)
    choice = text.chosen(types.is_scalable(scope, type), scalable, fixed)
    splat = scope.local(choice, "unsigned", "SplatOpc", lambda _: choice)
    whole = _query(scope, "isLegal", splat, [types.llt(scope, type), types.lane_type(scope, type)])
    return text.all_of((lane, text.any_of((text.negated(types.is_vector(scope, type)), whole))))
