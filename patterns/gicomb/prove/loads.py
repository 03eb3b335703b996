"""Rules that build a load in place of one that they match.

The new load gets the memory operand of the old one, so it reads the same bits, however many those
are. A claim has them as one more input, and each load as a cast of that input. This can refute a
rule. It proves none, as it says nothing of the order of accesses to memory.
"""

from typing import NamedTuple

from gicomb.matcher.values import Operand
from gicomb.target import relations
from gicomb.target.llt import SCALAR
from gicomb.target.requirements import Relation
from gicomb.target.rows import Row

_BYTES = Relation("be whole bytes", lambda a, *_: a.size % 8 == 0)
_HOLDS = Relation(
    "hold the {} in memory",
    lambda a, b, _: a == b or (a.shape == b.shape == SCALAR and a.bits > b.bits),
)
_PLAIN = Row("any0 = any1", _HOLDS(0, 1), _BYTES(1))
_EXTENDING = Row("int0 = int1", relations.WIDER(0, 1), relations.LANES(0, 1), _BYTES(1))

CASTS = {
    "G_LOAD": ("G_ANYEXT", _PLAIN),
    "G_SEXTLOAD": ("G_SEXT", _EXTENDING),
    "G_ZEXTLOAD": ("G_ZEXT", _EXTENDING),
}
"""The opcode whose meaning each load has, and what it needs of its result and of the memory."""


class Load(NamedTuple):
    """The load that a cast stands for."""

    opcode: str
    address: Operand
