"""Asks llc's machine verifier about many generic instructions at once."""

import re
import subprocess
from typing import NamedTuple

from gicomb.target.opcodes import OPCODES
from gicomb.target.rows import Role

_MODULE = """\
--- |
  @g = global i8 0
  define void @f() {
    br label %next
  next:
    ret void
  }
  !named = !{!0}
  !0 = !{!"sp"}
...
---
name: f
tracksRegLiveness: true
stack: [{id: 0, size: 8}]
constants: [{id: 0, value: 'i8 0'}]
jumpTable: {kind: block-address, entries: [{id: 0, blocks: ['%bb.1']}]}
body: |
"""
_SYMBOLS = {
    "G_FRAME_INDEX": "%stack.0",
    "G_GLOBAL_VALUE": "@g",
    "G_BLOCK_ADDR": "blockaddress(@f, %ir-block.next)",
    "G_JUMP_TABLE": "%jump-table.0",
    "G_BRJT": "%jump-table.0",
    "G_CONSTANT_POOL": "%const.0",
    "G_READ_REGISTER": "!0",
    "G_WRITE_REGISTER": "!0",
    "G_PTRAUTH_GLOBAL_VALUE": "%address",
    "G_INTRINSIC": "intrinsic(@llvm.donothing)",
    "G_INTRINSIC_W_SIDE_EFFECTS": "intrinsic(@llvm.sideeffect)",
    "G_INTRINSIC_CONVERGENT": "intrinsic(@llvm.amdgcn.ballot)",
    "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS": "intrinsic(@llvm.amdgcn.s.barrier)",
}
FLOATS = {16: "half 0xH0", 32: "float 0.0", 64: "double 0.0", 128: f"fp128 0xL{0:032}"}
_BATCH = 250


class Case(NamedTuple):
    opcode: str
    types: dict
    """The type of each type index."""
    repeats: int | None
    immediate: int
    """The value of each immediate, or the length of a shuffle mask."""


def ports_of(case):
    """Lists an instruction's operands, with the repeating one as often as it occurs."""
    row = OPCODES[case.opcode]
    more = (case.repeats or 1) - 1
    return (
        row.ports[:1] * more + row.ports
        if "... =" in row.signature
        else row.ports + row.ports[-1:] * more
    )


def _operand(case, port, block):
    """An operand that is no register, and that is valid whatever the types are."""
    first = case.types.get(0)
    match port.role:
        case Role.IMMEDIATE | Role.BITS:
            return str(case.immediate)
        case Role.INT_CONSTANT:
            return f"i{first.bits} 1"
        case Role.FLOAT_CONSTANT:
            return FLOATS.get(first.bits, FLOATS[32])
        case Role.INT_PREDICATE | Role.FLOAT_PREDICATE:
            return f"{port.role.value}(ugt)"
    if case.opcode == "G_SHUFFLE_VECTOR":
        return f"shufflemask({', '.join('0' * case.immediate)})"
    return _SYMBOLS.get(case.opcode, f"%bb.{block + 1}")


def _memory(case):
    def access(kind, index):
        return f"({kind} (s1), addrspace {case.types[index].address_space or 0})"

    if case.opcode in ("G_LOAD", "G_SEXTLOAD", "G_ZEXTLOAD", "G_FPEXTLOAD"):
        return " :: " + access("load", 1)
    if case.opcode in ("G_STORE", "G_FPTRUNCSTORE"):
        return " :: " + access("store", 1)
    if case.opcode in ("G_MEMCPY", "G_MEMMOVE", "G_MEMCPY_INLINE"):
        return f" :: {access('store', 0)}, {access('load', 1)}"
    fills = case.opcode in ("G_MEMSET", "G_MEMSET_INLINE", "G_BZERO")
    return " :: " + access("store", 0) if fills else ""


def _blocks(number, case):
    """The first block defines the inputs, and has a fault that shows how far the verifier got."""
    block, ports = 2 * number + 1, ports_of(case)
    defs, uses = [], []
    for position, port in enumerate(ports):
        if port.is_result:
            defs.append(f"%d{number}_{position}:_({case.types[port.type_index]})")
        elif port.type_index is None:
            uses.append(_operand(case, port, block))
        else:
            uses.append(f"%u{number}_{port.type_index}")
    if case.opcode == "G_PHI":
        uses = [f"%u{number}_0", f"%bb.{block - 1}"]
    yield f"bb.{block - 1}:"
    yield f"  %fault{number}:_(s1) = G_ZEXT %address"
    yield from (f"  %u{number}_{i}:_({type}) = G_IMPLICIT_DEF" for i, type in case.types.items())
    yield f"bb.{block}:"
    yield f"  successors: %bb.{block + 1}"
    yield f"  {', '.join(defs)}{' = ' * bool(defs)}{case.opcode} {', '.join(uses)}{_memory(case)}"


def complaints(llc, cases):
    """What the verifier says of each case, or None. A case that makes llc abort is refused."""
    found = []
    while batch := cases[len(found) : len(found) + _BATCH]:
        lines = [line for number, case in enumerate(batch) for line in _blocks(number, case)]
        lines.insert(1, "  %address:_(p0) = G_IMPLICIT_DEF")
        lines += [f"bb.{2 * len(batch)}:", "  %last:_(s1) = G_ZEXT %address"]
        command = [llc, "-mtriple=aarch64", "-run-pass=none", "-x=mir", "-o=-"]
        text = _MODULE + "".join(f"  {line}\n" for line in lines)
        output = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            check=False,
            env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
        ).stderr
        report = r"Bad machine code: (.*) \*\*\*\n.*\n- basic block: %bb\.(\d+)"
        said = {int(block): message for message, block in re.findall(report, output)}
        assert said, output[:2000]
        reached = max(said) // 2
        found += [said.get(2 * number + 1) for number in range(reached)]
        if reached < len(batch):
            found.append("llc aborts")
    return found
