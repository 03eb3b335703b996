"""Loads and stores."""

from typing import NamedTuple

from gicomb.export.alive2.ir import Value, integers, spelled
from gicomb.export.alive2.step import Step
from gicomb.export.results import Unsayable
from gicomb.prove.palettes import USUAL_POINTER
from gicomb.smt.opcodes.accesses import BYTE
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT


class Access(NamedTuple):
    """What a memory operand says."""

    bits: int
    alignment: int
    is_volatile: bool

    def words(self, opcode: str) -> str:
        return f"{opcode}{' volatile' * self.is_volatile} "


def _in_memory(step: Step, register: LLT, access: Access, extends: bool = False) -> LLT:
    if access.bits == register.size:
        return register
    lanes = register.lanes or 1
    if access.bits > register.size or access.bits % lanes or (register.lanes and not extends):
        what = f"a {step.opcode} of {access.bits} bits on {register}"
        raise Unsayable(f"{what} has no counterpart in LLVM IR")
    return integers(register, access.bits // lanes)


def _in_byte_order(step: Step, a: Value) -> Value:
    """A file has one byte order for all its pairs, so a big-endian access swaps the bytes."""
    body, count = step.body, a.type.bits // BYTE
    if a.type.size <= BYTE or not step.holds(Fact.BIG_ENDIAN):
        return a
    if a.type.bits % BYTE:
        raise Unsayable(f"a big-endian {step.opcode} of {a.type} has no counterpart in LLVM IR")
    each = body.convert(a, LLT(BYTE, a.type.size // BYTE))
    order = [n - n % count + count - 1 - n % count for n in range(each.type.lanes)]
    return body.convert(body.shuffle([each], order), a.type)


def _address(step: Step, address: Value, access: Access) -> tuple[str | Value, ...]:
    if address.type != USUAL_POINTER:
        address = step.body.cast("inttoptr", address, USUAL_POINTER)
    return ", ", *address.typed, f", align {access.alignment}"


def _read(step: Step, address: Value, access: Access, extends: bool) -> Value:
    type = _in_memory(step, step.type, access, extends)
    words = access.words("load") + spelled(type)
    loaded = step.body.add(type, "load", words, *_address(step, address, access))
    step.body.effects += [loaded] * access.is_volatile
    return _in_byte_order(step, loaded)


def load(step: Step, address: Value, access: Access) -> Value:
    return step.any_extend(_read(step, address, access, False), step.type.bits)


def extending_load(signed: bool, step: Step, address: Value, access: Access) -> Value:
    return step.body.resize(_read(step, address, access, True), step.type.bits, signed)


def store(step: Step, a: Value, address: Value, access: Access) -> list[Value]:
    body, type = step.body, _in_memory(step, a.type, access)
    stored = _in_byte_order(step, a if type == a.type else body.resize(body.bits(a), type.bits))
    body.effect(access.words("store"), *stored.typed, *_address(step, address, access))
    return []
