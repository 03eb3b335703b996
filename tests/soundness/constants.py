"""Chooses values for a rule's constants and immediates, at which its conditions usually hold."""

from gicomb.rules.builtin_rows import Reads
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.rules.integers import signed
from gicomb.target.rows import Role
from tests.soundness.rules import names_in

_TRIES = 60


def edge_value(bits, rng):
    power, top = 1 << rng.randrange(bits), 1 << bits - 1
    values = (0, 1, -1, 2, power, power, power - 1, -power, top, top - 1, bits - 1, bits)
    return rng.choice((*values, rng.getrandbits(bits), rng.getrandbits(bits))) % (1 << bits)


class Constants:
    def __init__(self, rule, types, rng, meet_conditions):
        self.rule, self.rng, self.types = rule, rng, types
        conditions = [each for each in rule.conditions if not BUILTINS[each[0]].asks]
        for _ in range(_TRIES if meet_conditions else 1):
            self.values = {}
            for name, first, *others in conditions:
                if name == "GIEq" and first in rule.constants:
                    self.values[first] = self.evaluate(others[0], self.bits(first))
            if all(map(self._holds, conditions)):
                break

    def bits(self, name):
        if name in self.types:
            return self.types[name].bits
        pattern = self._user(name)
        return self.types[pattern.results[0]].bits if pattern.opcode == "G_CONSTANT" else 64

    def _user(self, name):
        return next(pattern for pattern in self.rule.match if name in pattern.operands)

    def __getitem__(self, name):
        if name not in self.values:
            literal = self.rule.values.get(name)
            value = literal if isinstance(literal, int) else self._draw(name)
            self.values[name] = value % (1 << self.bits(name))
        return self.values[name]

    def _draw(self, name):
        pattern, rng = self._user(name), self.rng
        role = dict(pattern.ports)[name].role
        if pattern.opcode == "G_ASSERT_ALIGN":
            return rng.choice((1, 2, 4))
        if name not in self.types and pattern.row.most:
            most = min(self._most(each) for each in self.rule.match if name in each.operands)
            return rng.randint(pattern.row.least, max(pattern.row.least, most))
        if role in (Role.AMOUNT, Role.LANE) and rng.random() < 0.85:
            shifted = self.types[pattern.operands[0]]
            return rng.randrange(shifted.lanes if role is Role.LANE else shifted.bits + 1)
        return edge_value(self.bits(name), rng)

    def _most(self, pattern):
        by_index = {port.type_index: self.types.get(name) for name, port in pattern.ports}
        return pattern.row.most(by_index) if pattern.row.most else 0

    def _width(self, expressions):
        def named(each):
            if isinstance(each, tuple):
                return (
                    [] if each[0] == "GIWidthOf" else [n for part in each[1:] for n in named(part)]
                )
            return names_in(each)

        return max((self.bits(name) for each in expressions for name in named(each)), default=64)

    def evaluate(self, expression, bits, is_signed=False):
        if isinstance(expression, int):
            value = expression
        elif isinstance(expression, str):
            value = (
                signed(self[expression], self.bits(expression)) if is_signed else self[expression]
            )
        elif (row := CONSTANT_OPERATORS[expression[0]]).reads is Reads.NAMED_WIDTH:
            value = self.bits(expression[1])
        else:
            own = bits if row.reads is Reads.VALUES else self._width(expression[1:])
            value = row.compute(own, *(self.evaluate(each, own) for each in expression[1:]))
        return value % (1 << bits)

    def _holds(self, condition):
        row, bits = BUILTINS[condition[0]], self._width(condition[1:])
        return row.holds(
            bits, *(self.evaluate(each, bits, row.is_signed) for each in condition[1:])
        )

    def known_zeros(self, name):
        """Gives the bits of a register that the rule's conditions need to be known as 0."""
        mask, bits = 0, self.types[name].bits
        for condition in self.rule.conditions:
            if condition[:2] == ("GINonNegative", name):
                mask |= 1 << bits - 1
            elif condition[:2] == ("GIMaskIsZero", name):
                mask |= self.evaluate(condition[2], bits)
        return mask
