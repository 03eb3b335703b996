"""Words whose width is unknown, so that one query covers many widths.

A `Word` is held in a Z3 term of the greatest width that it may have. Only the low bits of that term
count. Sums, products and logic never move a high bit down, so they work on the term as it is, and
Z3 sees the same polynomial as at a fixed width. All else first clears the high bits with a mask, or
fills them with the sign.

A `Width` is not an `int`. Code that needs its value gets `NeedsWidth`, so no proof can rest on one
width by mistake. Meanings do not use this module: `terms.py` takes both kinds of word.
"""

import operator
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from typing import Any, NoReturn

import z3

_COUNT_BITS = 12
"""The bits in which a width is held. They are enough for the widest type that has a model."""


class NeedsWidth(Exception):
    """Something cannot be done without the value of this width."""

    def __init__(self, width: "Width") -> None:
        self.width = width


class Width:
    """A number of bits that is only known to be from `least` to `most`."""

    def __init__(
        self, count: Any, least: int, most: int, names: tuple[str, ...], given: Any = None
    ) -> None:
        self.count, self.least, self.most = count, least, most
        self.names = names
        """The names of the unknown widths that this one follows from."""
        self.given = given
        """What a query must assume of an unknown width. That includes its bounds."""

    @classmethod
    def unknown(cls, name: str, least: int, most: int, given: Any) -> "Width":
        return cls(count_of(name), least, most, (name,), given)

    @cached_property
    def mask(self) -> Any:
        """The bits of a word's term that count. Z3 is told outright of those that always do."""
        always = (1 << self.least) - 1 if self.least > 1 else 0
        return ~(z3.BitVecVal(-1, self.most) << self.amount) | always

    @cached_property
    def amount(self) -> Any:
        """The width, in a term that can shift that of a word."""
        more = self.most - _COUNT_BITS
        return (
            z3.ZeroExt(more, self.count) if more >= 0 else z3.Extract(self.most - 1, 0, self.count)
        )

    @cached_property
    def sign(self) -> Any:
        """The highest bit that counts."""
        below = z3.Concat(z3.BitVecVal(0, 1), z3.Extract(self.most - 1, 1, self.mask))
        return self.mask ^ below

    def __add__(self, more: object) -> "Width":
        if not isinstance(more, int) or self.least + more < 0:
            raise NeedsWidth(self)
        return Width(self.count + more, self.least + more, self.most + more, self.names)

    def __sub__(self, less: object) -> "Width":
        return self + (-less if isinstance(less, int) else less)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Width) and self.count.eq(other.count):
            return True
        return self._compare(other, lambda difference: difference == 0)

    def __lt__(self, other: object) -> bool:
        return self._compare(other, lambda difference: difference < 0)

    def __gt__(self, other: object) -> bool:
        return self._compare(other, lambda difference: difference > 0)

    def __le__(self, other: object) -> bool:
        return not self > other

    def __ge__(self, other: object) -> bool:
        return not self < other

    def _compare(self, other: object, test: Callable[[int], bool]) -> bool:
        """Gives the answer only if it is the same for all values within the bounds."""
        if isinstance(other, int | Width):
            differences = range(self.least - most(other), self.most - least(other) + 1)
            if len(answers := {*map(test, differences)}) == 1:
                return answers.pop()
        raise NeedsWidth(self)

    def _refuse(self, *_: object) -> NoReturn:
        raise NeedsWidth(self)

    __index__ = __bool__ = __hash__ = __neg__ = bit_length = _refuse
    __radd__ = __rsub__ = __mul__ = __rmul__ = __floordiv__ = __rfloordiv__ = _refuse
    __mod__ = __rmod__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _refuse


@lru_cache(1024)
def count_of(name: str) -> Any:
    """Gives the variable that holds an unknown width."""
    return z3.BitVec(f"width of {name}", _COUNT_BITS)


def assumed_of(widths: Iterable[int | Width]) -> list[Any]:
    """Lists what a query must assume if it has these widths."""
    unknown = (width for width in widths if isinstance(width, Width))
    return list({width.given.get_id(): width.given for width in unknown}.values())


def identity(width: int | Width) -> Hashable:
    """Gives a key that two widths share only if they are the same number, or the same unknown."""
    return (
        (width.count, width.least, width.most, width.given) if isinstance(width, Width) else width
    )


def least(width: int | Width) -> int:
    return width.least if isinstance(width, Width) else width


def most(width: int | Width) -> int:
    return width.most if isinstance(width, Width) else width


def wider(a: int | Width, b: int | Width) -> int | Width:
    """Gives the greater of two widths."""
    if a is b or least(a) >= most(b):
        return a
    if least(b) >= most(a):
        return b
    x, y = (w.count if isinstance(w, Width) else z3.BitVecVal(w, _COUNT_BITS) for w in (a, b))
    names = tuple(name for w in (a, b) if isinstance(w, Width) for name in w.names)
    return Width(z3.If(z3.ULT(x, y), y, x), max(least(a), least(b)), max(most(a), most(b)), names)


def _on_terms(op: Callable[[Any, Any], Any]) -> Callable[["Word", Any], "Word"]:
    return lambda a, b: Word(op(a.term, a.alike(b).term), a.width)


def _in_order(op: Callable[[Any, Any], Any]) -> Callable[["Word", Any], Any]:
    """Inverting the sign bit turns the signed order into the unsigned one."""
    return lambda a, b: op(a.unsigned ^ a.width.sign, a.alike(b).unsigned ^ a.width.sign)


class Word:
    """A word of unknown width. Its operators are those of a Z3 term, so division is signed."""

    def __init__(self, term: Any, width: Width, is_clear: bool = False) -> None:
        self.term, self.width = term, width
        self.is_clear = is_clear
        """Whether the bits of the term above the width are known to be 0."""

    def size(self) -> Width:
        return self.width

    @cached_property
    def unsigned(self) -> Any:
        """The word with zeros above it."""
        return self.term if self.is_clear else self.term & self.width.mask

    @cached_property
    def is_negative(self) -> Any:
        return self.term & self.width.sign != 0

    @cached_property
    def signed(self) -> Any:
        """The word with copies of its sign above it."""
        if z3.is_bv_value(self.term) and self.term.as_signed_long() >> self.width.least - 1 in (
            0,
            -1,
        ):
            return self.term
        return z3.If(self.is_negative, self.term | ~self.width.mask, self.unsigned)

    def alike(self, other: "Word | int") -> "Word":
        """Gives the other operand of an operator as a word, which must be as wide as this one."""
        if isinstance(other, int):
            return literal(other, self.width)
        if not isinstance(other, Word) or other.width != self.width:
            raise NeedsWidth(self.width)
        return other

    __add__ = __radd__ = _on_terms(operator.add)
    __mul__ = __rmul__ = _on_terms(operator.mul)
    __and__ = __rand__ = _on_terms(operator.and_)
    __or__ = __ror__ = _on_terms(operator.or_)
    __xor__ = __rxor__ = _on_terms(operator.xor)
    __sub__ = _on_terms(operator.sub)
    __lt__, __le__, __gt__, __ge__ = map(_in_order, (z3.ULT, z3.ULE, z3.UGT, z3.UGE))

    def __neg__(self) -> "Word":
        return Word(-self.term, self.width)

    def __invert__(self) -> "Word":
        return Word(~self.term, self.width)

    def __lshift__(self, by: "Word | int") -> "Word":
        return Word(self.term << self.alike(by).unsigned, self.width)

    def __rshift__(self, by: "Word | int") -> "Word":
        # The sign is spread by shifts, since `one_bit.py` can follow a bit through those.
        spare = self.width.most - self.width.amount
        return Word(self.term << spare >> spare >> self.alike(by).unsigned, self.width)

    def __truediv__(self, by: "Word | int") -> "Word":
        return Word(self.signed / self.alike(by).signed, self.width)

    def __eq__(self, other: Any) -> Any:
        return self.unsigned == self.alike(other).unsigned

    def __ne__(self, other: Any) -> Any:
        return z3.Not(self == other)


def literal(value: int, width: Width) -> Word:
    return Word(z3.BitVecVal(value, width.most), width, is_clear=0 <= value < 1 << width.least)
