"""Guesses what a rule's C++ looks for. A wrong guess only makes it fire less often."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from gicomb.rules.patterns import CXXPattern, Pattern
from gicomb.target.opcodes import generic


class Hints(NamedTuple):
    """What a rule's name and C++ suggest that it looks for."""

    opcodes: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    banks: bool = False
    """Whether the rule asks about register banks, and so is meant to run after their selection."""
    splats: bool = False
    """Whether the rule asks about vectors whose lanes are all alike."""
    makers: Mapping[str, tuple[str, ...]] = {}
    """For an opcode of the target, the generic ones from which other rules build it."""


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBER = re.compile(r"(?<![\w.])-?(?:0[xX][0-9a-fA-F]{1,32}|(?!0\d)\d{1,39})(?![\d.])")
_DEFINITION = re.compile(r"\b(\w+) *\((?:[^;{}()]|\([^;{}()]*\))*\)[\w\s]*{")
"""Parentheses must balance, so that a call in the condition of an `if` is not taken for one."""
_LONGEST_NAME = 4
"""The most words in the name of an opcode, as C++ may spell it: `m_GSExtInReg`."""
_LOOSE_WORDS = {
    "shift": "SHL LSHR ASHR",
    "shr": "LSHR ASHR",
    "logic": "AND OR XOR",
    "not": "XOR",
    "neg": "SUB FNEG",
    "cmp": "ICMP FCMP",
    "ext": "ZEXT SEXT ANYEXT",
    "extend": "ZEXT SEXT ANYEXT",
    "min": "SMIN UMIN",
    "max": "SMAX UMAX",
    "sat": "SMIN SMAX",
    "merge": "MERGE_VALUES",
    "unmerge": "UNMERGE_VALUES",
    "concat": "CONCAT_VECTORS",
    "shuffle": "SHUFFLE_VECTOR",
    "insert": "INSERT_VECTOR_ELT",
    "extract": "EXTRACT_VECTOR_ELT",
    "buildvec": "BUILD_VECTOR",
    "undef": "IMPLICIT_DEF",
    "binop": "ADD SUB XOR MUL",
    "numsignbits": "SEXT SEXT_INREG ASHR",
}
_NUMBER_WORDS = {"isZero": 0, "AllZeros": 0, "ZeroInt": 0, "AllOnes": -1}


def code_of(patterns: Iterable[Pattern]) -> list[str]:
    return [pattern.span.text for pattern in patterns if isinstance(pattern, CXXPattern)]


def read_hints(name: str, code: Sequence[str], helpers: str, opcodes: Collection[str]) -> Hints:
    """Finds the numbers in a rule's C++, and the opcodes that it or the name spells out."""
    texts = [name, *with_callees(code, helpers)]
    spelled = {word: generic(names) for word, names in _LOOSE_WORDS.items()}
    for opcode in opcodes:
        spelled.setdefault(opcode[2:].replace("_", "").lower(), (opcode,))
    found: list[str] = []
    numbers: list[int] = []
    for text in texts:
        numbers += (int(number, 0) for number in _NUMBER.findall(text))
        numbers += (number for word, number in _NUMBER_WORDS.items() if word in text)
        for identifier in re.findall(r"\w+", text):
            if identifier in opcodes:
                found.append(identifier)
                continue
            words = [word.lower() for word in _WORD.findall(identifier.removeprefix("m_G"))]
            start = 0
            while start < len(words):
                ends = range(min(start + _LONGEST_NAME, len(words)), start, -1)
                end = next((e for e in ends if "".join(words[start:e]) in spelled), start + 1)
                found += spelled.get("".join(words[start:end]), ())
                start = end
    known = (name for name in found if name in opcodes)
    banks = any("RegBank" in text or "RegisterBank" in text for text in texts)
    splats = any("Splat" in text for text in texts)
    return Hints(tuple(dict.fromkeys(known)), tuple(dict.fromkeys(numbers)), banks, splats)


def with_callees(code: Sequence[str], helpers: str) -> list[str]:
    """Adds the bodies of the functions in `helpers` that the code calls, directly or not."""
    texts, seen = list(code), {"if", "for", "while", "switch"}
    for text in texts if helpers else ():
        for name in dict.fromkeys(re.findall(r"(\w+) *\(", text)):
            if name not in seen and (body := _body(name, helpers)):
                texts.append(body)
            seen.add(name)
    return texts


@lru_cache(maxsize=1 << 12)
def _body(name: str, helpers: str) -> str:
    """Gives the body of a function that `helpers` defines, or else an empty string."""
    at = helpers.find(name)
    while at >= 0:
        if (found := _DEFINITION.match(helpers, at)) and found[1] == name:
            return _braced(helpers, found.end())
        at = helpers.find(name, at + 1)
    return ""


def _braced(text: str, start: int) -> str:
    """Gives the text from `start` to the brace that closes the one just before `start`."""
    depth = 1
    for brace in re.compile("[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : brace.start()]
    return text[start:]
