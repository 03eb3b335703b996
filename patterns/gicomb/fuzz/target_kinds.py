"""Finds out whether a target gives types kinds. No option of llc says so: each target decides."""

from contextlib import suppress

from gicomb.host import Llc, ProgramError
from gicomb.mir.builder import constant, define, standalone
from gicomb.mir.function import Block, Function
from gicomb.target.llt import LLT, Kind


def has_kinds(llc: Llc, triple: str) -> bool:
    """Whether llc keeps the type `i32`, as opposed to reading it as `s32`."""
    integer = LLT(32, kind=Kind.INTEGER)
    probe = Function("f", [Block(0, instructions=constant(define("%value", integer), 0))])
    with suppress(ProgramError):  # Releases before 23 refuse it.
        [printed] = llc.read(standalone([probe], triple)).functions
        return f"({integer})" in printed.body
    return False
