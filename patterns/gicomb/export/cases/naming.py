"""Names the registers of a draft after the rule's operands, or else after what they hold."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from gicomb.export.cases.deciding import site_of
from gicomb.export.cases.draft import Draft, holder, type_of
from gicomb.export.cases.problem import Form
from gicomb.matcher.values import Pack
from gicomb.rules.integers import signed
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.graph import Value
from gicomb.simulate.unknowns import Undecided
from gicomb.target.instructions import SPLAT_OPCODES

_NUMBERS = {0: "zero", 1: "one", -1: "all_ones"}


def word(text: str) -> str:
    """Keeps of any text what may stand in the name of a function or a register."""
    return "_".join(re.findall(r"[A-Za-z0-9]+", text))


def opcode_word(opcode: str) -> str:
    return word(opcode.removeprefix("G_")).lower()


def number_word(number: int) -> str:
    return f"minus_{-number}" if number < 0 else str(number)


def fresh(name: str, taken: Collection[str], joint: str = "") -> str:
    found, count = name, 1
    while found in taken:
        count += 1
        found = f"{name}{joint or '_' * name[-1].isdigit()}{count}"
    return found


def function_name(text: str, taken: set[str]) -> str:
    """Gives a name that is not `taken`, and adds it to those."""
    stem = word(text)
    taken.add(name := fresh(stem if stem[:1].isalpha() else f"rule_{stem}", taken, "_"))
    return name


class FreshNames:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.removeprefix("%") for name in taken}

    def new(self, name: str) -> str:
        self._taken.add(found := fresh(name, self._taken))
        return f"%{found}"


class Names(FreshNames):
    def __init__(self, draft: Draft, form: Form) -> None:
        super().__init__()
        self._names: dict[Value, str] = {}
        self._wanted: dict[Value, str] = {}
        site = site_of(draft)
        for place, name in form.names.items():
            with suppress(Undecided):
                for index, value in enumerate(site.values(place)):
                    text = f"{word(name)}{index}" if isinstance(place, Pack) else word(name)
                    if value.is_register and text[:1].isalpha() and value not in self._names:
                        self._names[value] = self.new(text)
        for node in reversed(draft.nodes):
            if not node.instruction and node[0] in self._names:
                inputs = (each for each in node.uses if each.is_register and _number(each) is None)
                self._wanted.update(dict.fromkeys(inputs, f"{self._names[node[0]][1:]}_in"))

    def __getitem__(self, value: Value) -> str:
        if value not in self._names:
            self._names[value] = self.new(self._wanted.get(value) or _described(value))
        return self._names[value]


def _number(value: Value) -> int | None:
    source = value.source
    if source and source.opcode in SPLAT_OPCODES and len(set(source.uses)) == 1:
        return _number(source[1])
    literal = holder(value).literal
    return (
        signed(literal % (1 << type_of(value).bits), type_of(value).bits)
        if isinstance(literal, int)
        else None
    )


def _described(value: Value) -> str:
    if (number := _number(value)) is not None:
        text = _NUMBERS.get(number) or (f"c{number}" if 0 < number < 1000 else "cst")
        return f"splat_{text}" if type_of(value).lanes else text
    if isinstance(holder(value).literal, FloatLiteral):
        return "cst"
    return opcode_word(value.source.opcode) if value.source else "other"
