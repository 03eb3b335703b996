"""The third truth value. A function that cannot know its answer raises `Undecided`."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from gicomb.simulate.graph import Graph, Question

T = TypeVar("T")


class Undecided(Exception):
    """What LLVM does with a concrete input depends on something that is not modelled."""


class Absent(Undecided):
    """An index is out of range, or there is no such type. Another check fails because of it."""


class Unanswered(Undecided):
    """The answer to a question is needed. A search for a witness may assume one of the options."""

    def __init__(self, question: Question, options: Sequence[object]) -> None:
        self.question, self.options = question, options


def answer(graph: Graph, question: Question, options: Sequence[T]) -> T:
    """Gives the answer that a graph assumes. `options` are some that are possible."""
    if question not in graph.assumed:
        raise Unanswered(question, options)
    assumed: T = graph.assumed[question]
    return assumed


def every(test: Callable[[T], bool], items: Iterable[T]) -> bool:
    """Whether all the items pass. One that fails decides that, even after one that is undecided."""
    doubt = None
    for item in items:
        try:
            if not test(item):
                return False
        except Undecided as error:
            doubt = doubt if isinstance(doubt, Unanswered) else error
    if doubt:
        raise doubt
    return True


def some(test: Callable[[T], bool], items: Iterable[T]) -> bool:
    return not every(lambda item: not test(item), items)
