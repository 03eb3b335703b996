"""Counts the depth and the steps of the work in hand, and stops it at the limits."""

from _thread import get_ident
from collections.abc import Callable
from typing import TypeVar

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.tablegen import limits
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Node

T = TypeVar("T")

_STEPS_AFTER_EXCESS = 300
"""Once a limit has been passed, this bounds both the steps and the depth of later work."""


class Budget:
    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self.checkpoint = checkpoint
        self.depth = self._steps = 0
        self.excess: InputError | None = None
        """The error for the first limit that was passed."""

    def request(self, work: Callable[..., T], *arguments: object) -> T:
        """Calls `work`. If no other work is under way, it gets a deep stack and fresh steps."""
        if self.depth:
            return work(*arguments)
        self._steps = 0
        try:
            if get_ident() in deep_stack.users:
                return work(*arguments)
            with deep_stack:
                return work(*arguments)
        except RecursionError:
            raise self.exceeded("the depth of evaluation", limits.DEPTH, None) from None
        except MemoryError:
            message = "there is not enough memory to evaluate this"
            self.excess = InputError(Diagnostic("limit", message, None))
            raise self.excess from None

    def exceeded(self, what: str, limit: int, span: Span | None) -> InputError:
        """Makes the error for a limit. Later work is cut short, so that the run ends soon."""
        error = limits.exceeded(what, limit, span)
        self.excess = self.excess or error
        return error

    def spend(self, steps: int, node: Node, site: Site) -> None:
        before = self._steps
        self._steps += steps
        if self._steps >> 10 != before >> 10:
            self.checkpoint()
        if self.excess and self._steps > _STEPS_AFTER_EXCESS:
            raise InputError(*self.excess.diagnostics)
        if self._steps > limits.STEPS:
            what = "the number of steps to evaluate this"
            raise self.exceeded(what, limits.STEPS, site.span(node))

    def descend(self, site: Site) -> None:
        """Adds one to `depth`. The caller takes it off again when its work ends."""
        if self.depth >= (_STEPS_AFTER_EXCESS if self.excess else limits.DEPTH):
            what = "the depth of evaluation"
            raise self.excess or self.exceeded(what, limits.DEPTH, site.keyword)
        self.depth += 1
