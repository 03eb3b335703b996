"""The campaign's own model of a rule: flat lists of patterns, which are easy to mutate."""

from itertools import count
from typing import NamedTuple

from gicomb.target.opcodes import OPCODES
from gicomb.target.rows import Port, Role

ROOT = "o"
ANY_CONSTANT = "GIConstant"
REPLACE = "GIReplaceReg"


class Pattern(NamedTuple):
    """An instruction, or a `GIReplaceReg`. Its results and operands are all names."""

    opcode: str
    results: tuple
    operands: tuple
    flags: tuple = ()
    """The flags that are set."""
    cleared: tuple = ()
    copied: tuple = ()
    """The first result of each matched instruction whose flags are copied."""

    @property
    def row(self):
        return OPCODES["COPY" if self.opcode == REPLACE else self.opcode]

    @property
    def ports(self) -> list[tuple[str, Port]]:
        sides = (True, self.results), (False, self.operands)
        return [(n, self.row.port(side, i)) for side, names in sides for i, n in enumerate(names)]

    def renamed(self, names):
        fields = ("results", "operands", "copied")
        return self._replace(
            **{f: tuple(names.get(n, n) for n in getattr(self, f)) for f in fields}
        )


class Rule(NamedTuple):
    """On each side, a name is defined before it is used. The root is the last of the match."""

    match: tuple
    apply: tuple
    conditions: tuple
    """A condition or an expression is a tuple: its name, then ints, names and expressions."""
    values: dict
    """What a name stands for: an int, a quoted float or predicate, `ANY_CONSTANT` or an
    expression."""
    types: dict
    """The types that are written: an `LLT`, a shape such as `GIScalar`, or `("GITypeOf", name)`."""
    mixins: tuple = ()
    alternative: Pattern | None = None
    """A PatFrag offers this beside the matched pattern that has the same result."""

    def names(self, patterns=None):
        patterns = self.match + self.apply if patterns is None else patterns
        return list(dict.fromkeys(name for each in patterns for name, _ in each.ports))

    def fresh(self, stem="n"):
        taken = {*self.names(), *self.values}
        return next(name for n in count() if (name := f"{stem}{n}") not in taken)

    def port_of(self, name) -> Port:
        """Gives the first place of a name, preferring one that says what kind of value it is."""
        ports = [port for each in self.match + self.apply for n, port in each.ports if n == name]
        return min(ports, key=lambda port: port.role is Role.ANY)

    @property
    def inner(self):
        return [name for each in self.match[:-1] for name in each.results]

    @property
    def inputs(self):
        """The matched registers that may be anything."""
        known = {*self.values, *(name for each in self.match for name in each.results)}
        free = [name for name in self.names(self.match) if name not in known]
        return [name for name in free if self.port_of(name).type_index is not None]

    @property
    def constants(self):
        return [name for name in self.names(self.match) if self.values.get(name) == ANY_CONSTANT]

    def with_value(self, name, value):
        return self._replace(values=self.values | {name: value})


def names_in(expression):
    if isinstance(expression, tuple):
        return [name for each in expression[1:] for name in names_in(each)]
    return [expression] if isinstance(expression, str) else []
