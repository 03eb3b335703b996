"""Makes a module of generated functions, which may take the address of one global variable."""

from collections.abc import Sequence

from gicomb.mir.builder import standalone
from gicomb.mir.function import Function, Module
from gicomb.mir.operands import Symbol

GLOBAL = "@gicomb.data"
_DEFINITION = f"{GLOBAL} = dso_local global [65536 x i8] zeroinitializer, align 16\n"


def self_contained(functions: Sequence[Function], triple: str) -> Module:
    """Like `standalone`, but defines `GLOBAL` if a function refers to it."""
    module = standalone(functions, triple)
    operands = (o for each in functions for i in each.instructions for o in i.operands)
    if module.ir and any(
        type(operand) is Symbol and operand.name == GLOBAL for operand in operands
    ):
        module.ir += _DEFINITION
    return module
