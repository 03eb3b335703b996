"""Prints MIR that llc and the reader both accept. An instruction or an operand prints by `str`."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from gicomb.mir.function import Block, Function, Instruction, Module
from gicomb.target.llt import Kind

_MOST_INLINE = 12
_X87 = re.compile(r'("[^"]*")|(?:(?<=\()|(?<= x ))f80(?=[)>])')
"""LLVM 23 prints `f80`, but reads it as `f128`. It computes on an `s80` in the same format."""


def print_module(module: Module) -> str:
    functions = "".join(map(print_function, module.functions))
    if module.ir is None:
        return functions
    ir = indent(module.ir.removesuffix("\n") + "\n", "  ", lambda _: True)
    return f"--- |\n{ir}...\n{functions}"


def print_function(function: Function) -> str:
    """Gives a function as one YAML document."""
    name = function.name
    if not re.fullmatch(r"[A-Za-z_][\w.]*", name):
        name = "'" + name.replace("'", "''") + "'"
    header = [f"# {line}" for comment in function.comments for line in comment.splitlines()]
    header += ["---", f"name: {name}", *function.properties.values(), "body: |"]
    body = print_body(function)
    if Kind.F80 in body:
        body = _X87.sub(lambda found: found[1] or "s80", body)
    return "\n".join(header) + "\n" + indent(body, "  ") + "...\n"


def print_body(function: Function) -> str:
    return "\n".join("".join(f"{line}\n" for line in _lines(block)) for block in function.blocks)


def print_inline(instructions: Sequence[Instruction]) -> str:
    """Gives the last few instructions on one line, for a message."""
    omitted = ["..."] if len(instructions) > _MOST_INLINE else []
    return "; ".join([*omitted, *map(str, instructions[-_MOST_INLINE:])])


def _lines(block: Block) -> Iterator[str]:
    name = f".{block.name}" if block.name else ""
    yield f"bb.{block.number}{name}{f' ({block.attributes})' if block.attributes else ''}:"
    if block.successors is not None:
        listed = (
            f" %bb.{number}" + ("" if weight is None else f"({weight:#010x})")
            for number, weight in block.successors
        )
        yield "  successors:" + ",".join(listed)
    if block.live_ins:
        yield f"  liveins: {', '.join(block.live_ins)}"
    margin = "  "
    for instruction in block.instructions:
        yield f"{margin}{instruction}{' {' * (instruction.bundle == '{')}"
        if instruction.bundle == "}":
            yield "  }"
        margin = {"{": "    ", "}": "  "}.get(instruction.bundle, margin)
