"""POSIX extended regular expressions, for `!match` and `!instances`.

`re` has another dialect, and backtracks without bound. This follows all offsets at once, as the
bits of an integer, so its work is polynomial and can be counted.
"""

import re
import string
from collections.abc import Callable

_CLASSES = {
    "alpha": string.ascii_letters,
    "alnum": string.ascii_letters + string.digits,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(32), 127])),
    "digit": string.digits,
    "graph": "".join(map(chr, range(33, 127))),
    "lower": string.ascii_lowercase,
    "print": "".join(map(chr, range(32, 127))),
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_BRACKET = re.compile(r"\[(\^?+)(\]?+(?:\[:\w+:\]|[^]])*)\]")
_MEMBER = re.compile(r"\[:(\w+):\]|(.)-(.)|(.)", re.DOTALL)
_REPEAT = re.compile(r"[*+?]|\{(\d{1,3})(,(\d{1,3})?)?\}")
_BOUNDS = {"*": (0, None), "+": (1, None), "?": (0, 1)}

Step = Callable[[str, int], int]
"""From a text and the offsets at which a part may start, the offsets at which it may end."""


def matcher(pattern: str, spend: Callable[[int], None]) -> Callable[[str], bool]:
    """Tells whether `pattern` matches anywhere in a string. Raises `ValueError` if it is bad."""
    reader = _Reader(pattern, spend)
    step = reader.alternatives()
    if reader.at < len(pattern):
        raise ValueError
    return lambda text: step(text, (2 << len(text)) - 1) != 0


class _Reader:
    def __init__(self, pattern: str, spend: Callable[[int], None]) -> None:
        self._pattern, self._spend, self.at = pattern, spend, 0

    def _take(self, character: str) -> bool:
        found = self._pattern.startswith(character, self.at)
        self.at += found
        return found

    def alternatives(self) -> Step:
        branches = [self._branch()]
        while self._take("|"):
            branches.append(self._branch())

        def step(text: str, starts: int) -> int:
            ends = 0
            for branch in branches:
                offsets = starts
                for piece in branch:
                    offsets = offsets and piece(text, offsets)
                ends |= offsets
            return ends

        return step

    def _branch(self) -> list[Step]:
        pieces = []
        while self._pattern[self.at : self.at + 1] not in ("", "|", ")"):
            pieces.append(self._repeated(self._atom()))
        if not pieces:
            raise ValueError
        return pieces

    def _atom(self) -> Step:
        if self._take("("):
            inner = self.alternatives() if self._pattern[self.at :][:1] != ")" else None
            if not self._take(")"):
                raise ValueError
            return inner or (lambda _, starts: starts)
        if self._take("^"):
            return lambda _, starts: starts & 1
        if self._take("$"):
            return lambda text, starts: starts & 1 << len(text)
        if self._take("."):
            return self._character(lambda _: True)
        if bracket := _BRACKET.match(self._pattern, self.at):
            self.at = bracket.end()
            members, negated = _members(bracket[2]), bool(bracket[1])
            return self._character(lambda character: (character in members) != negated)
        if self._pattern[self.at] == "[" or _REPEAT.match(self._pattern, self.at):
            raise ValueError
        self._take("\\")
        self.at += 1
        if self.at > len(self._pattern):
            raise ValueError
        return self._character(self._pattern[self.at - 1].__eq__)

    def _character(self, accepts: Callable[[str], bool]) -> Step:
        masks: dict[str, int] = {}

        def step(text: str, starts: int) -> int:
            if text not in masks:
                self._spend(len(text) >> 3)
                masks.clear()
                masks[text] = int("0" + "".join("01"[accepts(c)] for c in reversed(text)), 2)
            return (starts & masks[text]) << 1

        return step

    def _repeated(self, atom: Step) -> Step:
        found = _REPEAT.match(self._pattern, self.at)
        if found is None:
            return atom
        self.at = found.end()
        least, most = _BOUNDS.get(found[0]) or (int(found[1]), int(found[3] or found[1]))
        most = None if found[2] == "," else most
        if most is not None and most < least:
            raise ValueError

        def step(text: str, starts: int) -> int:
            ends, count = 0, 0
            while starts:
                self._spend(1 + (len(text) >> 12))
                if count >= least:
                    starts, ends = starts & ~ends, ends | starts
                starts, count = atom(text, starts) if count != most else 0, count + 1
            return ends

        return step


def _members(text: str) -> set[str]:
    members: set[str] = set()
    for name, first, last, one in _MEMBER.findall(text):
        if (name and name not in _CLASSES) or first > last:
            raise ValueError
        members.update(_CLASSES.get(name, one))
        members.update(map(chr, range(ord(first), min(ord(last), 0xFFFF) + 1)) if first else ())
    return members
