"""What each generic opcode computes, as Z3 terms. Nothing here knows of rules or functions.

To give an opcode a meaning, add its entry to `integers.py`, `shifts.py`, `casts.py`, `floats.py`
or `layout.py`.
"""

from gicomb.smt.machine import Lane, Machine, Value, constant, unknown
from gicomb.smt.opcodes.step import Argument, Flags, Semantics, Unsupported
from gicomb.smt.opcodes.table import SEMANTICS, Outcome, execute, predicate, refines

__all__ = [
    "SEMANTICS",
    "Argument",
    "Flags",
    "Lane",
    "Machine",
    "Outcome",
    "Semantics",
    "Unsupported",
    "Value",
    "constant",
    "execute",
    "predicate",
    "refines",
    "unknown",
]
