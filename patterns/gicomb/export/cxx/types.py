"""Writes types and their widths."""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

from gicomb.export.cxx import operands, tables, text
from gicomb.export.cxx.scope import Scope
from gicomb.matcher.actions import Resized
from gicomb.matcher.values import Chosen, ComputedType, Operand, Type, TypeFrom
from gicomb.rules.builtins import WITH_WIDTH
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT, POINTERS, VECTORS

Width: TypeAlias = frozenset[int | Type]
"""The greatest of some numbers of bits. A type stands for the width of its lanes."""

WORD: Width = frozenset((64,))
_ON_INSTRUCTION = (SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)


def canonical(scope: Scope, type: Type) -> Type:
    """Gives one and the same type for all the operands that are known to have it."""
    if not isinstance(type, TypeFrom):
        return type
    job, place = scope.job, type.operand
    if scope.facts.kind(place) in _ON_INSTRUCTION:
        place = Operand(place.instruction, 0)

    def rank(each: Operand) -> tuple[object, ...]:
        is_near = each in job.names.operands or each.instruction in job.names.labels
        name = job.titles.get(each)
        return each in scope.elements, each != operands.RESULT, not is_near, not name, name, each

    how = type.how
    if how == "element" and not scope.facts.shapes(TypeFrom(place)) & VECTORS:
        how = "same"
    return TypeFrom(min(scope.facts.peers(place), key=rank), how)


def _title(scope: Scope, type: Type) -> str:
    if not isinstance(type, TypeFrom):
        return "New"
    return "" if type.operand == operands.RESULT else operands.title(scope, type.operand)


def _local(
    scope: Scope, what: str, type: Type, held: str, title: str, make: Callable[[Scope], str]
) -> str:
    """Keeps something about a type in the outermost block that can know it."""
    if not isinstance(type, TypeFrom):
        return scope.local((what, type), held, title, make)
    place = type.operand
    is_early = what != "lanes" and scope.is_register_at_once(place)
    key = what, type, scope.elements.get(place)
    return scope.home(place).local(key, held, title, make, is_early=is_early)


def llt(scope: Scope, given: Type) -> str:
    type = canonical(scope, given)
    if isinstance(type, LLT):
        return scope.job.spell(type)
    if isinstance(type, TypeFrom) and type.how != "same":
        whole = llt(scope, TypeFrom(type.operand))
        form = "{:r}.getScalarType()" if type.how == "element" else "{:r}.changeElementType({})"
        return text.fill(form, whole, integer(scope, "1"))

    def make(scope: Scope) -> str:
        if isinstance(type, ComputedType):
            return _computed(scope, type)
        own = f"MRI.getType({operands.register(scope, type.operand)})"
        return text.chosen(operands.is_register(scope, type.operand), own, "LLT()")

    return _local(scope, "type", type, "LLT", f"{_title(scope, type)} Ty", make)


def integer(scope: Scope, bits: str) -> str:
    return tables.filled(scope, "{Integer}({0})", lambda: bits)


def _computed(scope: Scope, type: ComputedType) -> str:
    from gicomb.export.cxx.numbers import count

    return tables.filled(
        scope,
        tables.TYPE_OPERATORS[type.operator][0],
        lambda: llt(scope, type.source) if type.source else "",
        lambda: count(scope, type.amount).text if type.amount is not None else "",
    )


def exists(scope: Scope, type: ComputedType) -> str:
    """Tests that a type operator gives a type."""
    from gicomb.export.cxx.numbers import count

    tests = [is_valid(scope, type.source)] if type.source else []
    if type.amount is not None and not (isinstance(type.amount, int) and 0 < type.amount < 1 << 16):
        amount = count(scope, type.amount)
        tests.append(f"{text.operand(amount.text)} != 0" if amount.least < 1 else "true")
        tests.append(f"isUInt<16>({count(scope, type.amount).text})")
    if (form := tables.TYPE_OPERATORS[type.operator][1]) and (source := type.source):
        tests.append(tables.filled(scope, form, lambda: llt(scope, source)))
    return text.all_of(tests)


def is_valid(scope: Scope, type: Type) -> str:
    if isinstance(type, ComputedType):
        return "true"
    is_sure = isinstance(type, LLT) or scope.facts.is_typed(type.operand)
    return "true" if is_sure else text.fill("{:r}.isValid()", llt(scope, type))


def has_shape(scope: Scope, type: Type, shapes: int) -> str:
    possible = scope.facts.shapes(type)
    if not possible & shapes:
        return "false"
    if not possible & ~shapes:
        return is_valid(scope, type)
    for members, form in tables.SHAPES.items():
        if members & possible == shapes & possible:
            return text.fill(form, llt(scope, type))
        if members & possible == ~shapes & possible:
            other = text.fill(form, llt(scope, type))
            return text.all_of((is_valid(scope, type), text.negated(other)))
    bits = (bit for bit in (1, 2, 4, 8) if bit & shapes & ANY_SHAPE)
    return text.any_of(has_shape(scope, type, bit) for bit in bits)


def is_vector(scope: Scope, type: Type) -> str:
    return has_shape(scope, type, VECTORS)


def is_scalable(scope: Scope, type: Type) -> str:
    if scope.job.release < 19 or not scope.facts.may_be_scalable(type):
        return "false"
    if scope.facts.exact(type):
        return "true"
    return text.fill("{:r}.isScalableVector()", llt(scope, type))


def lane_type(scope: Scope, type: Type) -> str:
    if isinstance(type, LLT):
        return scope.job.spell(type.element)
    if not scope.facts.shapes(type) & VECTORS:
        return llt(scope, type)
    own = canonical(scope, type)
    title = f"{_title(scope, own)} Elt Ty"
    return _local(
        scope, "lane", own, "LLT", title, lambda home: f"{llt(home, own)}.getScalarType()"
    )


def lanes(scope: Scope, given: Type) -> str:
    """Gives the number of lanes of a fixed vector, or else 1."""
    type = canonical(scope, given)
    if exact := scope.facts.exact(type):
        return str(1 if exact.scalable else exact.lanes or 1)
    if not scope.facts.shapes(type) & VECTORS:
        return "1"

    def make(scope: Scope) -> str:
        own = text.receiver(llt(scope, type))
        is_fixed = (
            f"{own}.isFixedVector()"
            if scope.facts.may_be_scalable(type)
            else is_vector(scope, type)
        )
        return text.chosen(is_fixed, f"{own}.getNumElements()", "1")

    return _local(scope, "lanes", type, "unsigned", f"Num {_title(scope, type)} Elts", make)


def is_integral(scope: Scope, type: Type) -> str:
    if not scope.facts.shapes(type) & POINTERS:
        return "true"
    space = text.fill("{:r}.getAddressSpace()", lane_type(scope, type))
    is_opaque = f"MF.getDataLayout().isNonIntegralAddressSpace({space})"
    return text.negated(text.all_of((has_shape(scope, type, POINTERS), is_opaque)))


def width_of(scope: Scope, *sources: Type | Operand) -> Width:
    """Gives the greatest width of some types or operands. With none, that is 64 bits."""
    found: set[int | Type] = set()
    for source in sources:
        if isinstance(source, Operand):
            kind = scope.facts.kind(source)
            if kind not in (SlotKind.REGISTER, SlotKind.ANY, *_ON_INSTRUCTION):
                found.add(64)
                continue
        type = canonical(scope, TypeFrom(source) if isinstance(source, Operand) else source)
        if exact := scope.facts.exact(type):
            found.add(exact.bits)
        elif isinstance(type, TypeFrom):
            found.add(1 if type.how == "mask" else TypeFrom(type.operand))
        elif isinstance(type, ComputedType) and type.row is WITH_WIDTH:
            found.add(type.amount if isinstance(type.amount, int) else type)
        else:
            found.add(type)
    numbers = {each for each in found if isinstance(each, int)}
    return frozenset(found - numbers | {max(numbers)} if numbers else found) or WORD


def least(width: Width) -> int:
    return max((each for each in width if isinstance(each, int)), default=1)


def bits(scope: Scope, width: Width) -> str:
    each = sorted(_bits(scope, part) for part in sorted(width, key=str))
    if len(each) == 1:
        return each[0]
    greatest = reduce("std::max({}, {})".format, (p + "u" * p.isdigit() for p in each))
    home = scope.top if all(p.isdigit() or p in scope.top.known.values() for p in each) else scope
    return home.local(greatest, "unsigned", "MaxBits", lambda _: greatest)


def _bits(scope: Scope, type: int | Type) -> str:
    if isinstance(type, int):
        return str(type)

    def make(scope: Scope) -> str:
        own = text.fill("{:r}.getScalarSizeInBits()", llt(scope, type))
        return text.chosen(is_valid(scope, type), own, "64u")

    return _local(scope, "bits", type, "unsigned", f"{_title(scope, type)} Bits", make)


def chosen_opcode(scope: Scope, choice: Instruction | Chosen | Resized) -> str:
    if not isinstance(choice, Resized):
        return operands.opcode(scope, choice)

    def compared(operator: str) -> str:
        to, source = (bits(scope, width_of(scope, t)) for t in (choice.result, choice.source))
        is_impossible = (source if operator == "<" else to) == "1"  # No type is below one bit.
        return "false" if is_impossible else f"{to} {operator} {source}"

    def make(scope: Scope) -> str:
        extension, truncation, copy = (operands.opcode(scope, each) for each in choice[:3])
        if isinstance(choice.extension, Chosen):
            truncation = f"unsigned({truncation})"
            copy = f"unsigned({copy})"
        return text.chosen(compared(">"), extension, text.chosen(compared("<"), truncation, copy))

    return scope.local(choice, "unsigned", "CastOpc", make)
