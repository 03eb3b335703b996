"""What rules did to a program."""

from collections import Counter
from typing import NamedTuple

from gicomb.host.errors import RuleFailure


class Rewrite(NamedTuple):
    """What the rules did to one function. Dead instructions are erased even if no rule fires."""

    name: str
    before: str
    after: str
    firings: tuple[str, ...]
    """The rules, in the order in which they fired. For a `StockPass`, each once, by number."""
    blocks: tuple[int, ...] = ()
    """For each firing, the number of the block that its root was in, if that is known."""
    objects: str = ""
    """The `FunctionText.objects` of the result. For a `StockPass` this is empty."""

    @property
    def changed(self) -> bool:
        return self.before != self.after


class Outcome(NamedTuple):
    text: str
    """The whole rewritten file, in a form that llc can read again."""
    functions: tuple[Rewrite, ...]
    messages: str
    """What llc, or the rules' C++, wrote to standard error."""
    failures: tuple[RuleFailure, ...] = ()
    """The functions in which the rules failed. They are left as they were."""

    @property
    def counts(self) -> Counter[str]:
        """How often each rule fired."""
        return Counter(rule for function in self.functions for rule in function.firings)
