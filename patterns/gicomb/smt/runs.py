"""Describes a word that must be one run of ones by the length of that run.

The counts of its bits then follow from the length, and a solver need not reason about an adder for
each bit.
"""

from collections.abc import Hashable

from gicomb.smt import terms
from gicomb.smt.builtins import COUNTS_OF_RUN
from gicomb.smt.terms import Bits, Bool, both, held, negate, number, resize
from gicomb.smt.widths import identity, most


class Runs:
    def __init__(self) -> None:
        self._lengths: dict[Hashable, Bits] = {}
        self._words: list[Bits] = []
        """The keys hold Z3's IDs of these words, which are theirs only while the words live."""

    def require(self, word: Bits) -> Bool:
        """Gives a premise that some length meets if and only if the word is a low mask."""
        width = word.size()
        new = terms.variable(f"length of run {len(self._lengths)}", most(width).bit_length())
        length = self._lengths.setdefault(_key(word), new)
        self._words.append(word)
        is_in_range = both(length != 0, negate(terms.at_least(length, width + 1)))
        spare = number(width, width) - resize(length, width)
        return both(is_in_range, word == terms.logical_shift(number(-1, width), spare))

    def count(self, operator: str, word: Bits) -> Bits | None:
        """Gives the result of an operator on a required run. It is right under that premise."""
        if operator not in COUNTS_OF_RUN or (length := self._lengths.get(_key(word))) is None:
            return None
        return COUNTS_OF_RUN[operator](length, number(word.size(), length.size()))


def _key(word: Bits) -> Hashable:
    return held(word).get_id(), identity(word.size())
