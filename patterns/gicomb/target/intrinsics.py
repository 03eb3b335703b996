"""An intrinsic's signature, as the operands of the instruction that calls it."""

from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set
from gicomb.target.instructions import Instruction, Slot, SlotKind, first_two_are_alike
from gicomb.target.llt import ANY_SHAPE, NUMBERS, POINTER, POINTERS, SINGLES, read_llt

_DERIVED_TYPES = (
    "LLVMExtendedType",
    "LLVMTruncatedType",
    "LLVMScalarOrSameVectorWidth",
    "LLVMVectorOfAnyPointersToElt",
    "LLVMVectorElementType",
    "LLVMHalfElementsVectorType",
    "LLVMOneThirdElementsVectorType",
    "LLVMOneFifthElementsVectorType",
    "LLVMOneSeventhElementsVectorType",
    "LLVMOneNthElementsVectorType",
    "LLVMSubdivide2VectorType",
    "LLVMSubdivide4VectorType",
    "LLVMVectorOfBitcastsToInt",
)
"""Before LLVM 23, the subclasses of `LLVMMatchType` that name a type made from another one."""

_PARTLY_DERIVED_TYPES = ("LLVMVectorOfAnyPointersToElt", "LLVMPartiallyDependentType")
"""The types that depend on an overloaded type, and are also overloaded types themselves."""

_OVERLOADED_SHAPES = {"iAny": NUMBERS, "fAny": NUMBERS, "pAny": POINTER, "iPTRAny": POINTER}

# From LLVM 23, the third byte in the signature of an overloaded type holds two constraints.
_SHAPES_BY_LANES = {2: SINGLES}
"""The high half may ask for a scalar. A vector is no constraint, as MIR has none of one lane."""
_SHAPES_BY_ELEMENT = {1: NUMBERS, 2: NUMBERS, 3: POINTERS}
"""The low half may ask for integers, floats or pointers."""


def read_intrinsic(record: Record) -> Instruction:
    results, parameters, properties = (
        [item for item in field(record, name, list) if isinstance(item, Record)]
        for name in ("RetTypes", "ParamTypes", "IntrProperties")
    )
    # ArgNo counts from 1: index 0 is the return value.
    immediates = {field(p, "ArgNo", int) - 1 for p in properties if p.is_a("ImmArg")}
    slots, overloads = [], 0
    for position, llvm_type in enumerate(results + parameters, -len(results)):
        name = f"arg{position}" if position >= 0 else f"result{position + len(results)}"
        slot = _read_slot(name, llvm_type)
        if _is_overloaded(llvm_type) or any(map(llvm_type.is_a, _PARTLY_DERIVED_TYPES)):
            slot, overloads = slot._replace(type_index=overloads), overloads + 1
        slots.append(Slot(name, SlotKind.IMMEDIATE) if position in immediates else slot)

    names = {p.name for p in properties}
    # An intrinsic may touch any memory unless it says otherwise, and MIR counts that as an effect.
    has_effects = "IntrHasSideEffects" in names or "IntrNoMem" not in names
    opcode = "G_INTRINSIC" + "_CONVERGENT" * ("IntrConvergent" in names)
    return Instruction(
        record,
        record.name,
        opcode + "_W_SIDE_EFFECTS" * has_effects,
        "TargetOpcode",
        tuple(slots[: len(results)]),
        tuple(slots[len(results) :]),
        intrinsic=record.name.removeprefix("int_"),
        commutable="Commutative" in names and first_two_are_alike(slots[len(results) :]),
        marked_commutable="Commutative" in names,
        accesses_memory=has_effects,
        convergent="IntrConvergent" in names,
    )


def _is_overloaded(llvm_type: Record) -> bool:
    return llvm_type.is_a("LLVMAnyType") or is_set(llvm_type, "isAny")


def _overloaded_shapes(llvm_type: Record, value_type: Record) -> int:
    match field(llvm_type, "Sig", list) if llvm_type.has("Sig") else ():
        case [_, _, int(constraints)]:
            lanes, element = divmod(constraints, 16)
            by_element = _SHAPES_BY_ELEMENT.get(element, ANY_SHAPE)
            return _SHAPES_BY_LANES.get(lanes, ANY_SHAPE) & by_element
    return _OVERLOADED_SHAPES.get(value_type.name, ANY_SHAPE)


def _read_slot(name: str, llvm_type: Record) -> Slot:
    if llvm_type.is_a("LLVMMatchType") and not any(map(llvm_type.is_a, _DERIVED_TYPES)):
        index = "OverloadIndex" if llvm_type.has("OverloadIndex") else "Number"
        return Slot(name, SlotKind.REGISTER, field(llvm_type, index, int))
    if llvm_type.is_a("LLVMMatchType") or llvm_type.is_a("LLVMDependentType"):
        return Slot(name, SlotKind.REGISTER)
    value_type = field(llvm_type, "VT", Record)
    if value_type.name == "iPTR":
        return Slot(name, SlotKind.REGISTER, shapes=POINTER)
    if _is_overloaded(llvm_type):
        return Slot(name, SlotKind.REGISTER, shapes=_overloaded_shapes(llvm_type, value_type))
    llt = read_llt(value_type)
    return Slot(name, SlotKind.REGISTER if llt else SlotKind.ANY, type=llt)
