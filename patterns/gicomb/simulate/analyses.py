"""What LLVM's analyses say of the registers of a closed graph, as far as that is known.

They know all about a constant and nothing about an input. What they find of any other register is
undecided, unless the graph assumes it.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_
from typing import Any, TypeVar

from gicomb.rules.builtin_rows import Asks, Reads, RegisterFacts
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.rules.integers import truncated
from gicomb.simulate.constants import bits_of, literal_of
from gicomb.simulate.graph import Conflict, Graph, Lanes, Question, Value
from gicomb.simulate.unknowns import Undecided, answer

T = TypeVar("T")

KNOWN_BITS = "known bits"
OTHER_USES = "other uses"
_OF_AN_INPUT: dict[str, Any] = {
    KNOWN_BITS: None,
    **{name: False for name, row in BUILTINS.items() if row.asks is Asks.VALUE},
    **{name: 1 for name, row in CONSTANT_OPERATORS.items() if row.reads is Reads.VALUE},
}
"""What each analysis says of a register that it knows nothing about."""


def known_bits(value: Value, graph: Graph, site: Callable[[], object]) -> RegisterFacts:
    """Gives the known bits of a register. `site` gives a key for the condition that asks.

    A witness assumes that one number meets all the conditions on a register. Real code would have
    only some of its bits known, so the number answers no other condition.
    """
    bits, literal = bits_of(value), literal_of(value, graph)
    if isinstance(literal, int | Lanes):
        return facts_of_numbers(bits, literal.numbers if isinstance(literal, Lanes) else [literal])
    if literal is not None:
        raise Undecided
    question, sign = Question(KNOWN_BITS, (value,)), 1 << bits - 1
    if _is_opaque(value, graph) and graph.assumed.get(question) is None:
        return RegisterFacts(bits)
    number = answer(graph, question, (None, 0, -1, 1, sign, sign - 1))
    if graph.is_choosing:
        graph.asked.add(site())
    elif site() not in graph.asked:
        raise Undecided
    return RegisterFacts(bits) if number is None else facts_of_numbers(bits, [number])


def facts_of_numbers(bits: int, numbers: Sequence[int]) -> RegisterFacts:
    """Gives the known bits of a constant that has these lanes."""
    zeros, ones = reduce(and_, (~n for n in numbers)), reduce(and_, numbers)
    return RegisterFacts(bits, zeros=truncated(zeros, bits), ones=truncated(ones, bits))


def analysed(name: str, value: Value, graph: Graph, options: Sequence[T]) -> T:
    """Asks another analysis. `options` are the answers that would show some knowledge."""
    nothing: T = _OF_AN_INPUT[name]
    question = Question(name, (value,))
    if literal_of(value, graph) is not None:
        raise Undecided
    has_known_bits = graph.assumed.get(Question(KNOWN_BITS, (value,))) is not None
    if _is_opaque(value, graph) and question not in graph.assumed and not has_known_bits:
        return nothing
    return answer(graph, question, (nothing, *options))


def _is_opaque(value: Value, graph: Graph) -> bool:
    return not value.source and not graph.is_choosing


def uses(value: Value, graph: Graph) -> RegisterFacts:
    users = [node for node in graph.program or () for each in node.uses if each is value]
    if graph.is_choosing:
        options = (1, 0, 2) if value in graph.root.results else (0, 1, 2)
        others = answer(graph, Question(OTHER_USES, (value,)), options)
    else:
        others = graph.outputs.count(value)
    is_stored = any(node.opcode == "G_STORE" for node in users)
    return RegisterFacts(bits_of(value), len(users) + others, is_stored=is_stored)


def settle(graph: Graph) -> None:
    """Gives a new witness its outputs, and drops the assumptions that would be made anyway.

    The rest of the function uses each result of the root once, unless a test wants otherwise.
    """
    results = graph.root.results
    counts = dict.fromkeys(results, 1)
    for question, assumed in [*graph.assumed.items()]:
        name, args = question
        if not args or not isinstance(value := args[0], Value):
            continue
        if name == OTHER_USES:
            counts[value], is_usual = assumed, assumed == (value in results)
        else:
            is_input = not value.source and graph.assumed.get(Question(KNOWN_BITS, args)) is None
            is_usual = is_input and name in _OF_AN_INPUT and assumed == _OF_AN_INPUT[name]
        if is_usual:
            del graph.assumed[question]
    graph.outputs = [value for value, count in counts.items() for _ in range(count)]
    if results and not any(counts[value] for value in results):
        raise Conflict  # The combiner would erase the root.
