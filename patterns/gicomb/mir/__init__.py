"""Machine functions: their model, reader, builder and printer, and their control flow.

The reader and `ControlFlow` need the `verify` extra, while the lints only build and print. So each
name here is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gicomb.mir.flow import ControlFlow as ControlFlow
    from gicomb.mir.function import Block as Block
    from gicomb.mir.function import Function as Function
    from gicomb.mir.function import Instruction as Instruction
    from gicomb.mir.function import Module as Module
    from gicomb.mir.intrinsics import Intrinsics as Intrinsics
    from gicomb.mir.printer import print_module as print_module
    from gicomb.mir.reader import read_module as read_module
    from gicomb.mir.regions import nesting as nesting

_HOMES = {
    **dict.fromkeys(("Block", "Function", "Instruction", "Module"), "function"),
    "ControlFlow": "flow",
    "Intrinsics": "intrinsics",
    "nesting": "regions",
    "print_module": "printer",
    "read_module": "reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
