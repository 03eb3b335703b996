"""The IR of a module, as LLVM prints it: its functions' names, attributes and bodies."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gicomb.source.files import ERRORS

_NAME = r'"[^"]*"|[-\w$.]+'
_GROUP = re.compile(r"^attributes (#\d+) = \{(.*)\}$", re.M)
_HEAD = re.compile(rf"^define [^@\n]*@({_NAME})(\(.*)$", re.M)
_DEFINITION = re.compile(
    rf"^(define (?!available_externally )[^@\n]*@({_NAME})\(.*\{{\n)((?:(?!\}}).*\n)*)\}}$", re.M
)
"""llc makes no code for a function that is `available_externally`."""
_REFERENCE = re.compile(rf"@({_NAME})")
_BLOCK_ADDRESS = re.compile(rf"blockaddress\(@({_NAME}), %(?:{_NAME})\)")
_STRING_OR_NUMBERED = re.compile(r'"[^"\n]*"|@(\d+)\b')


def function_attributes(ir: str) -> dict[str, str]:
    """Maps the name of each defined function to a text that holds all of its attributes."""
    groups = dict(_GROUP.findall(ir))
    return {
        unescaped(name): re.sub(r"#\d+", lambda found: groups.get(found[0], ""), rest)
        for name, rest in _HEAD.findall(ir)
    }


def unescaped(name: str) -> str:
    """Gives the name that IR spells so after its `@`."""
    if not name.startswith('"'):
        return name
    data = name[1:-1].encode("utf-8", ERRORS)
    data = re.sub(rb"\\(\\|\w\w)", lambda f: f[1] if len(f[1]) == 1 else _byte(f[1]), data)
    return data.decode("utf-8", ERRORS)


def _byte(digits: bytes) -> bytes:
    return bytes([int(digits, 16)])


def with_named_globals(text: str) -> tuple[str, str]:
    """Calls `@0` `@__unnamed_0`, and so on. Also gives what it has put before the numbers."""
    prefix = "__unnamed_"
    while prefix in text:
        prefix += "_"
    return _STRING_OR_NUMBERED.sub(lambda f: f"@{prefix}{f[1]}" if f[1] else f[0], text), prefix


class _Definition(NamedTuple):
    position: int
    head: str
    body: str


class IrText:
    """A module whose functions all have names, from which smaller modules can be cut."""

    def __init__(self, text: str) -> None:
        self.functions = {
            unescaped(found[2]): _Definition(found.start(), found[1], found[3])
            for found in _DEFINITION.finditer(text)
        }
        self._rest = _DEFINITION.sub("", text)
        self._named_by_rest = self._named_by(self._rest)

    def only(
        self, names: Collection[str], users: str = "", stubs: Collection[str] = ()
    ) -> tuple[str, list[str]]:
        """Gives a module with the bodies of these functions alone, and the names of its stubs.

        Another function stays if it is among `stubs`, or if the module or the text `users` refers
        to it. It keeps its linkage and attributes, so the code that calls it does not change.
        """
        whole, needed = set(names), {*names, *stubs, *self._named_by_rest, *self._named_by(users)}
        texts: dict[str, str] = {}
        while needed:
            _, head, body = self.functions[name := needed.pop()]
            texts[name] = head + (body if name in whole else "  unreachable\n") + "}\n"
            needed |= self._named_by(texts[name]).difference(texts)
        ordered = sorted(texts, key=self.functions.__getitem__)
        text = "".join([self._rest, "\n", *map(texts.__getitem__, ordered)])
        text = _BLOCK_ADDRESS.sub(lambda f: f[0] if unescaped(f[1]) in whole else "null", text)
        return text, [name for name in ordered if name not in whole]

    def _named_by(self, text: str) -> set[str]:
        return {*map(unescaped, set(_REFERENCE.findall(text)))} & self.functions.keys()
