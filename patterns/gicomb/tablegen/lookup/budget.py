"""What is being evaluated now, and how much work it has taken."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.tablegen import limits
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Node

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.instance import Def

T = TypeVar("T")
A = TypeVar("A")

END = 1 << 62
"""A position after all input."""
Time = tuple[int, int]
"""When a record is made: the position of its outermost statement, and how many that made before."""
_STEPS_AFTER_EXCESS = 300


class Effort:
    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self.checkpoint = checkpoint
        self.now: Time = (END, 0)
        """When llvm-tblgen would be doing this work. Only earlier records can be looked up."""
        self.record: Def | None = None
        self.statement: Site | None = None
        """The one being run. It may need a field that a later one is still waiting for."""
        self.cycles: set[tuple[Def, str]] = set()
        """Fields that were read while being evaluated. Until they end, nothing may be kept."""
        self.timely = 0
        """Counts the answers that depend on `now`. A variable that took one may not be kept."""
        self._depth = self._steps = 0
        self._excess: InputError | None = None

    def request(self, work: Callable[[A], T], argument: A) -> T:
        """Does one piece of work, with steps of its own if it is for a caller outside."""
        if self._depth:
            return work(argument)
        self._steps = 0
        try:
            if get_ident() in deep_stack.users:
                return work(argument)
            with deep_stack:
                return work(argument)
        except RecursionError:
            raise self.exceeded("the depth of evaluation", limits.DEPTH, None) from None
        except MemoryError:
            message = "there is not enough memory to evaluate this"
            self._excess = InputError(Diagnostic("limit", message, None))
            raise self._excess from None

    @property
    def idle(self) -> bool:
        return not self._depth

    @property
    def has_exceeded(self) -> bool:
        return self._excess is not None

    def exceeded(self, what: str, limit: int, span: Span | None) -> InputError:
        """The error for a limit. From now on little work is allowed, so that the run ends soon."""
        error = limits.exceeded(what, limit, span)
        self._excess = self._excess or error
        return error

    def spend(self, steps: int, node: Node, site: Site) -> None:
        before = self._steps
        self._steps += steps
        if self._steps >> 10 != before >> 10:
            self.checkpoint()
        if self._excess and self._steps > _STEPS_AFTER_EXCESS:
            raise InputError(*self._excess.diagnostics)
        if self._steps > limits.STEPS:
            what = "the number of steps to evaluate this"
            raise self.exceeded(what, limits.STEPS, site.span(node))

    def enter(self, site: Site, record: Def | None, now: Time) -> tuple[Def | None, Time, int]:
        """Starts work on a record or a statement, at its own time. Gives what `leave` needs."""
        self.descend(site)
        outer = self.record, self.now, self.timely
        self.record, self.now = record, now
        return outer

    def leave(self, outer: tuple[Def | None, Time, int]) -> None:
        self._depth -= 1
        self.record, self.now, self.timely = outer

    def descend(self, site: Site) -> None:
        if self._depth >= limits.DEPTH or (self._excess and self._depth >= _STEPS_AFTER_EXCESS):
            raise self._excess or self.exceeded(
                "the depth of evaluation", limits.DEPTH, site.keyword
            )
        self._depth += 1

    def ascend(self) -> None:
        self._depth -= 1

    def at_statement(self, site: Site, work: Callable[[], T]) -> T:
        """Does the work of an outermost statement, at its own time and with steps of its own."""
        outer = self.enter(site, None, (site.position, 0))
        saved = self._steps, self.statement, self.cycles
        self._steps, self.statement, self.cycles = 0, site, set()
        try:
            return work()
        finally:
            self._steps, self.statement, self.cycles = saved
            self.leave(outer)
