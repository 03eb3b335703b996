"""Reads the rules that mutation starts from: those of `identities.txt`, and the library's."""

import re
from functools import cache
from itertools import count
from pathlib import Path

from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from tests.soundness.rules import ANY_CONSTANT, REPLACE, ROOT, Pattern, Rule

_LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"
_TOKEN = re.compile(r'=>|[():#]|"[^"]*"|[\w-]+(?:<[^>]*>)?')


@cache
def seed_families():
    """Gives a list of rules for each line of the identities, and for each rule of the library."""
    lines = re.sub("//.*", "", Path(__file__).with_name("identities.txt").read_text()).split("\n")
    lines = [*filter(str.strip, lines), *_library_lines()]
    return [[read_rule(text) for text in members(line)] for line in lines]


def _library_lines():
    """Rewrites the library in the notation of the identities. Its PatFrags are left out."""
    text = _LIBRARY.read_text()
    fragments = re.findall(r"def (\w+) : GICombinePatFrag", text)
    for match, apply in re.findall(r"\(match (.*?)\),\s+\(apply (.*?)\)>[,;]", text, re.S):
        if not any(f"({name} " in match for name in fragments):
            line = re.sub(r"\$|\bG_", "", f"{match} => {apply}".replace("$out", ROOT))
            yield re.sub(r'GI(?:IntPred|FloatPred|Float)<(".*?")>', r"\1", line)


def members(line, groups=(r"\{(.*?)\}", r"\[(.*?)\]")):
    """Gives a line for each choice in its groups, which are found by these expressions."""
    for group in groups:
        if first := re.search(group, line):
            return [
                member
                for n in range(first[1].count("|") + 1)
                for member in members(
                    re.sub(group, lambda m, n=n: m[1].split("|")[n], line), groups
                )
            ]
    if "xs..." in line:
        return [line.replace("xs...", " ".join(f"xs{n}" for n in range(k))) for k in (2, 3, 4)]
    return [line]


def read_rule(text):
    return _Reader(text).rule


class _Reader:
    def __init__(self, text):
        self.tokens, self.numbers = _TOKEN.findall(text)[::-1], count()
        self.values, self.types, self.conditions = {}, {}, []
        match = self._side()
        self.rule = Rule(match, self._side(), tuple(self.conditions), self.values, self.types)

    def _takes(self, token):
        return self.tokens[-1:] == [token] and self.tokens.pop()

    def _side(self):
        self.patterns = []
        while self.tokens and not self._takes("=>"):
            if self.tokens[-1] != "(":
                self.patterns.append(Pattern(REPLACE, (ROOT,), (self._operand(),)))
            elif self.tokens[-2] in BUILTINS and self.tokens[-2] != REPLACE:
                self.conditions.append(self._expression())
            else:
                self.tokens.pop()
                self._pattern(self.tokens.pop(), nested=False)
        return tuple(self.patterns)

    def _expression(self):
        if not self._takes("("):
            token = self.tokens.pop()
            return int(token, 0) if re.match(r"-?\d", token) else token
        parts = []
        while not self._takes(")"):
            parts.append(self._expression())
        return tuple(parts)

    def _pattern(self, word, nested):
        opcode, names, flags = word if word in ("COPY", REPLACE) else f"G_{word}", [], []
        while not self._takes(")"):
            if self.tokens[-2:] == ["MIFlags", "("]:
                flags = self._expression()[1:]
            else:
                names.append(self._operand())
        if nested:
            names.insert(0, self._name())
        pattern = Pattern(opcode, (), ())
        results = sum(port.is_result for port in pattern.row.ports)
        results = len(names) - 1 if word == "UNMERGE_VALUES" else results
        words = [flag for flag in flags if isinstance(flag, str)]
        pattern = pattern._replace(
            results=tuple(names[:results]),
            operands=tuple(names[results:]),
            flags=tuple(each for each in words if each[0].isupper()),
            cleared=tuple(flag[1] for flag in flags if isinstance(flag, tuple)),
            copied=tuple(each for each in words if each[0].islower()),
        )
        self.patterns.append(pattern)
        return names[0]

    def _name(self):
        return self.tokens.pop() if self._takes(":") else f"t{next(self.numbers)}"

    def _valued(self, value, name=None):
        name = name or self._name()
        self.values[name] = value
        return name

    def _typed(self, type, name):
        like = re.fullmatch(r'GITypeOf<"(\w+)">', type)
        self.types[name] = ("GITypeOf", like[1]) if like else type
        return name

    def _operand(self):
        if self._takes("#"):
            return self._valued(ANY_CONSTANT, self.tokens.pop())
        if self.tokens[-1] == "(" and self.tokens[-2] in CONSTANT_OPERATORS:
            return self._valued(self._expression())
        if self._takes("("):
            return self._pattern(self.tokens.pop(), nested=True)
        token = self._expression()
        if isinstance(token, int) or token.startswith('"') or token == ANY_CONSTANT:
            return self._valued(token)
        return self._typed(token, self.tokens.pop()) if self._takes(":") else token
