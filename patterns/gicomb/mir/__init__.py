"""Machine functions as llc prints them: a reader, a printer and their control flow."""

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Block, Function, Instruction, Module
from gicomb.mir.intrinsics import Intrinsics
from gicomb.mir.printer import print_module
from gicomb.mir.reader import read_module
from gicomb.mir.regions import nesting

__all__ = [
    "Block",
    "ControlFlow",
    "Function",
    "Instruction",
    "Intrinsics",
    "Module",
    "nesting",
    "print_module",
    "read_module",
]
