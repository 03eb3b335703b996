"""Writes each kind of guard. Those on memory, legality and folds have modules of their own."""

from typing import assert_never

from gicomb.export.cxx import (
    folds,
    lambdas,
    legality,
    memory,
    numbers,
    operands,
    tables,
    text,
    types,
)
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.values import ROOT, Code, Element, Operand, Pack, Type
from gicomb.target.llt import POINTERS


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
            access = operands.instruction(scope, path)
            scope.require(text.fill(tables.NO_VOLATILE_OR_ATOMIC, MI=access))
        case c.SuitsMemory():
            memory.require_suits(scope, guard)
        case c.OffsetFits(pointer, offset):
            scope.require(_offset_fits(scope, pointer, offset))
        case c.HoldsFloats(type):
            scope.require(folds.holds_floats(scope, type))
        case c.Legal():
            legality.require(scope, [guard])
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
