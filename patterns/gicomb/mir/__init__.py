"""Machine functions: their model, reader, builder and printer, and their control flow.

The reader and the control flow need the `verify` extra, while the lints only build and print. So
their names are imported when they are first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gicomb.mir.function import Block, Function, Instruction, Module
from gicomb.mir.intrinsics import Intrinsics
from gicomb.mir.printer import print_module

if TYPE_CHECKING:
    from gicomb.mir.flow import ControlFlow
    from gicomb.mir.reader import read_module
    from gicomb.mir.regions import nesting

__all__ = ["Block", "Function", "Instruction", "Intrinsics", "Module", "print_module"]
__all__ += ["ControlFlow", "nesting", "read_module"]
_NEED_EXTRA = {"ControlFlow": "flow", "nesting": "regions", "read_module": "reader"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_EXTRA:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_NEED_EXTRA[name]}"), name)
