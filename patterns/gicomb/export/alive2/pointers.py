"""The operations on pointers, which are written either as `ptr` or as their addresses."""

from gicomb.export.alive2.ir import Value, is_pointer
from gicomb.export.alive2.step import Step
from gicomb.prove.claim import Claim, Types


def may_change_provenance(claim: Claim, types: Types) -> bool:
    """In IR, a pointer may not be replaced by an equal one that is based on another."""
    pointers = {variable for variable, type in types.items() if is_pointer(type)}
    if any(n.opcode == "G_INTTOPTR" and n.defs[0] in pointers for n in claim.nodes):
        return True
    if pointers.isdisjoint(claim.results) or any(node.memory for node in claim.nodes):
        return False
    defined = {variable for node in claim.nodes for variable in node.defs}
    made = [n for n in claim.nodes if pointers.isdisjoint(n.inputs) and pointers & {*n.defs}]
    return len(pointers.intersection(claim.kinds) - defined) + len(made) > 1


def pointer_add(step: Step, base: Value, offset: Value) -> Value:
    body = step.body
    if is_pointer(base.type):
        words = f"getelementptr{step.flags} i8, "
        return body.add(base.type, "gep", words, *base.typed, ", ", *offset.typed)
    # An address has no object, so all that is left of `inbounds` is the `nusw` that it implies.
    flags, sign = step.flags.split(), 1 << base.type.bits - 1
    if {"nusw", "inbounds"}.isdisjoint(flags):
        return body.binary(f"add{step.flags}", base, offset)
    if "nuw" in flags:  # Together, the flags make a negative offset give poison.
        forward = body.binary("xor", body.binary("add nuw", offset, sign), sign)
        return body.binary("add nuw", base, forward)
    # With its top bit flipped, the base wraps as a signed number just where the address does.
    return body.binary("xor", body.binary("add nsw", body.binary("xor", base, sign), offset), sign)


def pointer_mask(step: Step, base: Value, mask: Value) -> Value:
    if is_pointer(base.type):
        return step.body.call("ptrmask", base, mask, overloads=(base.type, mask.type))
    return step.body.binary("and", base, mask)


def to_pointer(step: Step, a: Value) -> Value:
    if is_pointer(step.type):
        return step.body.cast("inttoptr", a, step.type)
    return step.body.resize(a, step.type.bits)


def from_pointer(step: Step, a: Value) -> Value:
    if is_pointer(a.type):
        return step.body.cast("ptrtoint", a, step.type)
    return step.body.resize(a, step.type.bits)
