"""Finds what makes llc fail: which function among many, and which rule among many."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from gicomb.host.process import Finished
from gicomb.mir.ir_text import unescaped

T = TypeVar("T")

SECONDS_FOR_ONE = 5
"""While a failure is being traced to a rule, one function gets this long."""

_FUNCTION = re.compile(r"^- function: +(.+)|^\d+\.\tRunning pass '.*' on function '@(.+)'$", re.M)


class Part(NamedTuple):
    """Some functions on which llc succeeded, or else one on which it failed."""

    names: Sequence[str]
    llc: Finished


def in_parts(names: Sequence[str], run: Callable[[Sequence[str]], Finished]) -> Iterator[Part]:
    """Runs llc on functions, in as few runs as its failures allow. Each is in exactly one part.

    What follows a failure is halved, so that many failures do not each pay for reading all of it.
    """
    waiting = [names] if names else []
    while waiting:
        some = waiting.pop()
        done = run(some)
        if not done.status or len(some) == 1:
            yield Part(some, done)
            continue
        before: Sequence[str] = ()
        if (culprit := failed_function(done)) and culprit in some:
            at = some.index(culprit)
            before, some = some[:at], some[at + 1 :]
            if done.timed_out:  # The limit was for all the functions together.
                waiting.append([culprit])
            else:
                yield Part([culprit], done)
        half = len(some) // 2
        waiting += filter(None, (some[half:], some[:half], before))


def failed_function(llc: Finished) -> str | None:
    """Gives the function that the verifier or the dump of llc's stack names, if one does."""
    found = _FUNCTION.search(llc.stderr)
    return found and (found[1] or unescaped(found[2]))


def first_at_fault(suspects: Sequence[T], fails_with: Callable[[Sequence[T]], object]) -> T | None:
    """Gives the last rule of the shortest start of `suspects` with which llc still fails.

    The caller has seen it fail with them all. The result is None if it fails with none.
    """
    if fails_with(()):
        return None
    passing, failing = 0, len(suspects)
    while failing - passing > 1:
        middle = (passing + failing) // 2
        if fails_with(suspects[:middle]):
            failing = middle
        else:
            passing = middle
    return suspects[failing - 1] if suspects else None
