"""What each generic opcode computes, as Z3 terms. Nothing here knows of rules or functions.

The types and flags that an opcode takes are in `target/opcodes.py`. `docs/verify.md` has the recipe
for adding a meaning.
"""

from gicomb.smt.machine import Lane, Machine, Value, constant, unknown
from gicomb.smt.opcodes.step import Argument, Flags, Unsupported
from gicomb.smt.opcodes.table import SEMANTICS, Outcome, execute, predicate, refines

__all__ = [
    "SEMANTICS",
    "Argument",
    "Flags",
    "Lane",
    "Machine",
    "Outcome",
    "Unsupported",
    "Value",
    "constant",
    "execute",
    "predicate",
    "refines",
    "unknown",
]
