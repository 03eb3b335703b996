"""The patterns and operators that are no instructions.

To add a condition or an operator, add its row here, its record to `Extensions.td`, a C++ function
of the same name to `extensions.cpp.j2`, and its meaning to the prover.
"""

from enum import Enum, auto
from typing import NamedTuple


class BuiltinKind(Enum):
    REPLACE_REG = auto()
    ERASE_ROOT = auto()
    CONDITION = auto()
    """A test without effects. It stands in a match; the other kinds stand in an apply."""


class Takes(Enum):
    DEF = auto()
    REGISTER = auto()
    CONSTANT = auto()
    """A literal, the name of a matched constant, or an expression."""


class Builtin(NamedTuple):
    name: str
    kind: BuiltinKind
    signature: tuple[tuple[str, Takes], ...]
    summary: str

    def usage(self) -> str:
        names = ", ".join(f"${name}" for name, _ in self.signature)
        return f"({self.name} {names})" if names else f"({self.name})"


def _condition(name: str, summary: str, **signature: Takes) -> Builtin:
    return Builtin(name, BuiltinKind.CONDITION, tuple(signature.items()), summary)


_REGISTER, _CONSTANT = Takes.REGISTER, Takes.CONSTANT
_COMPARISONS = {
    "Eq": "a == b",
    "Ne": "a != b",
    **{
        f"{sign[0].upper()}{name}": f"a {symbol} b, {sign}"
        for sign in ("unsigned", "signed")
        for name, symbol in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="))
    },
}

BUILTINS = {
    builtin.name: builtin
    for builtin in (
        Builtin(
            "GIReplaceReg",
            BuiltinKind.REPLACE_REG,
            (("old", Takes.DEF), ("new", _REGISTER)),
            "replaces every use of a result of the root",
        ),
        Builtin("GIEraseRoot", BuiltinKind.ERASE_ROOT, (), "erases a root that has no result"),
        _condition("GIHasOneUse", "reg has one use, apart from debug uses", reg=_REGISTER),
        _condition("GIWiderThan", "a, or each lane of it, is wider", a=_REGISTER, b=_REGISTER),
        _condition("GINonNegative", "the sign bit of reg is known to be 0", reg=_REGISTER),
        _condition(
            "GIMaskIsZero", "those bits of reg are known to be 0", reg=_REGISTER, mask=_CONSTANT
        ),
        _condition("GIIsPowerOf2", "exactly one bit of value is set", value=_CONSTANT),
        _condition("GIIsAllOnes", "every bit of value is set", value=_CONSTANT),
        _condition(
            "GIIsLowMask", "value is one less than a power of 2, and not 0", value=_CONSTANT
        ),
        *(
            _condition(f"GI{name}", summary, a=_CONSTANT, b=_CONSTANT)
            for name, summary in _COMPARISONS.items()
        ),
    )
}

OPERATORS = {
    **dict.fromkeys(("GIAdd", "GISub", "GIMul", "GIUDiv", "GIURem", "GIAnd", "GIOr", "GIXor"), 2),
    **dict.fromkeys(("GIShl", "GILShr", "GIAShr", "GIUMin", "GIUMax", "GISMin", "GISMax"), 2),
    **dict.fromkeys(("GINot", "GINeg", "GILog2", "GICtlz", "GICttz", "GICtpop"), 1),
    **dict.fromkeys(("GISExt", "GIWidthOf"), 1),
}
"""The operators of constant expressions, with their numbers of operands."""

COUNTS = ("GILog2", "GICtlz", "GICttz", "GICtpop")
"""The operators whose operand is computed at its own width, that of the widest name in it."""

NAME_OPERATORS = ("GISExt", "GIWidthOf")
"""The operators that look at an operand's own width, and so take a name and nothing else."""
