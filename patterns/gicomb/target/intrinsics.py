"""An intrinsic's signature, as the operands of the instruction that calls it."""

from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set
from gicomb.target.instructions import Instruction, Slot, SlotKind, first_two_are_alike
from gicomb.target.llt import ANY_SHAPE, NUMBERS, POINTER, read_llt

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
"""Subclasses of `LLVMMatchType` that name a type made from another, not that type itself."""

_OVERLOADED_SHAPES = {"iAny": NUMBERS, "fAny": NUMBERS, "pAny": POINTER, "iPTRAny": POINTER}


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
        if is_set(llvm_type, "isAny") or llvm_type.is_a("LLVMVectorOfAnyPointersToElt"):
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


def _read_slot(name: str, llvm_type: Record) -> Slot:
    if llvm_type.is_a("LLVMMatchType"):
        same = not any(map(llvm_type.is_a, _DERIVED_TYPES))
        return Slot(name, SlotKind.REGISTER, field(llvm_type, "Number", int) if same else None)
    value_type = field(llvm_type, "VT", Record)
    if value_type.name == "iPTR":
        return Slot(name, SlotKind.REGISTER, shapes=POINTER)
    if is_set(llvm_type, "isAny"):
        shapes = _OVERLOADED_SHAPES.get(value_type.name, ANY_SHAPE)
        return Slot(name, SlotKind.REGISTER, shapes=shapes)
    llt = read_llt(value_type)
    return Slot(name, SlotKind.REGISTER if llt else SlotKind.ANY, type=llt)
