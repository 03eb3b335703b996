"""Says conditions and expressions in plain words, for readers who do not know gicomb's names."""

import re
from collections.abc import Callable

from gicomb.export.cases.builtins import FAILURE_WORDS, INFIX, PREFIX, VERBS
from gicomb.export.cases.naming import word
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.operands import ComparePredicate
from gicomb.target.instructions import Instruction


def builtin_word(name: str) -> str:
    """Gives `power_of_2` for `GIIsPowerOf2`."""
    name = re.sub(r"^GI(Is|Has)?", "", name).replace("NaN", "Nan")
    return word(re.sub(r"(?<=[a-z])(?=[A-Z0-9])", "_", name)).lower()


def failure_word(condition: c.Condition) -> str:
    return FAILURE_WORDS.get(condition.name) or f"not_{builtin_word(condition.name)}"


class Phrases:
    def __init__(
        self, operand: Callable[[v.Operand | v.Pack], str], claim: Callable[[c.Check], str]
    ) -> None:
        self._operand, self._claim = operand, claim

    def condition(self, condition: c.Condition, holds: bool) -> str:
        row, subject = condition.row, condition.subject
        parts = (*filter(None, [subject]), *condition.registers, *condition.types)
        args = [self.value(each, is_inner=True) for each in (*parts, *condition.constants)]
        if verbs := VERBS.get(row.name):
            return verbs[not holds].format(*args)
        if row.outcomes and not holds:
            opposite = (
                k for k in BUILTINS.values() if k.outcomes and not k.outcomes & row.outcomes
            )
            row, holds = max(opposite, key=lambda each: each.outcomes.bit_count()), True
        unused = dict(zip((name for name, _ in row.signature), args, strict=False))
        named = dict(unused)

        def argument(found: re.Match[str]) -> str:
            unused.pop(found[0], None)
            return named.get(found[0], found[0])

        # In "this type" and "the opcode", the word is no parameter.
        text = re.sub(r"(?<!this )(?<!these )(?<!the )\b\w+", argument, row.summary)
        text = re.sub(r", ((?:un)?signed)$", r" (\1)", text)
        if rest := [*unused.values(), *args[len(named) :]]:
            text += f" ({', '.join(rest)})"
        return text if holds else f"it is not so that {text}"

    def value(self, part: object, is_inner: bool = False) -> str:
        match part:
            case v.Operand() | v.Pack():
                return self._operand(part)
            case v.TypeFrom(operand, how):
                return self._operand(operand) if how == "same" else self._call(how, operand)
            case v.Computed(name, (a, b)) if name in INFIX:
                text = f"{self.value(a, True)} {INFIX[name]} {self.value(b, True)}"
                return f"({text})" if is_inner else text
            case v.Computed(name, (a,)) if name in PREFIX:
                return f"{PREFIX[name]}{self.value(a, True)}"
            case v.Computed(name, args):
                return self._call(builtin_word(name), *args)
            case v.Measure(name, type):
                return self._call(builtin_word(name), type)
            case v.ComputedType(name, source, amount):
                return self._call(
                    builtin_word(name), *(k for k in (source, amount) if k is not None)
                )
            case v.Length(pack):
                return self._call("length", pack)
            case v.LaneOf(whole, at) | v.Element(whole, at):
                return f"{self._operand(whole)}[{self.value(at)}]"
            case v.Choice(checks, then, otherwise):
                test = " and ".join(map(self._claim, checks))
                return f"({self.value(then)} if {test}, else {self.value(otherwise)})"
            case v.PredicateFrom(operand, _, inverted, swapped):
                text = self._call("swapped", operand) if swapped else self._operand(operand)
                return f"inverse({text})" if inverted else text
            case v.Chosen(_, table):
                return " or ".join(dict.fromkeys(each.name for _, each in table))
            case Instruction() | ComparePredicate():
                return part.name
        return str(part)

    def _call(self, name: str, *args: object) -> str:
        return f"{name}({', '.join(map(self.value, args))})" if args else name
