"""Shows an input in a message."""

from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.constants import signed, truncated
from gicomb.simulate.graph import Graph, Node, Value
from gicomb.simulate.holds import bits_of
from gicomb.target.flags import FLAG_WORDS

_MOST_SHOWN = 12
_SIZED = ("G_CONSTANT", "G_VSCALE", "G_STEP_VECTOR")


def as_mir(graph: Graph) -> list[str]:
    """The instructions of a concrete graph. A register that none defines is any value."""
    return list(map(_Printer().line, graph.program or ()))


def in_one_line(lines: list[str]) -> str:
    """The root and the instructions nearest to it."""
    return "; ".join(["..."] * (len(lines) > _MOST_SHOWN) + lines[-_MOST_SHOWN:])


class _Printer:
    """Keeps one name for each register throughout."""

    def __init__(self) -> None:
        self._names: dict[Value, str] = {}

    def line(self, node: Node) -> str:
        results = ", ".join(f"{self._name(value)}:_({value.type.llt})" for value in node.results)
        uses = ", ".join(self._use(value, node) for value in node.uses)
        flags = (FLAG_WORDS.get(f, f.lower()) for f in sorted(node.flags))
        words = [results, "=" * bool(results), *flags, node.opcode, uses]
        return " ".join(filter(None, words))

    def _name(self, value: Value) -> str:
        return self._names.setdefault(value, f"%v{len(self._names)}")

    def _use(self, value: Value, node: Node) -> str:
        match value.literal:
            case int(number):
                bits = bits_of(value)
                number = signed(truncated(number, bits), bits)
                return f"i{bits} {number}" if node.opcode in _SIZED else str(number)
            case ComparePredicate(is_float, name):
                return f"{'float' if is_float else 'int'}pred({name})"
            case FloatLiteral(text):
                return text
            case str(intrinsic):
                return f"int_{intrinsic}"
        if not value.is_register:
            return "..."
        first = value not in self._names and not value.source
        return self._name(value) + (f"({value.type.llt})" if first else "")
