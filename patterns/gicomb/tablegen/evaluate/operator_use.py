"""What the function of a bang operator gets besides its arguments."""

from collections.abc import Callable

from gicomb.source.diagnostics import InputError
from gicomb.tablegen.evaluate.convert import unresolved
from gicomb.tablegen.evaluate.expressions import wrong
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.syntax.tree import Call
from gicomb.tablegen.values import Value


class Use:
    """One call of an operator. Its errors point at an argument, given by position."""

    __slots__ = ("node", "scope")

    def __init__(self, node: Call, scope: Scope) -> None:
        self.node, self.scope = node, scope

    def error(self, message: str, argument: int) -> InputError:
        return self.scope.site.error("bad-value", message, self.node.arguments[argument])

    def wrong(self, wanted: str, value: Value, argument: int) -> InputError:
        return wrong(wanted, value, self.node.arguments[argument], self.scope)

    def unresolved(self) -> Value:
        return unresolved(self.scope.site.span(self.node).text, self.scope)

    def matcher(self, pattern: str) -> Callable[[str], bool]:
        """Compiles the regular expression that is the last argument."""
        from gicomb.tablegen.evaluate.posix_regex import matcher

        try:
            return matcher(pattern, self.spend)
        except ValueError:
            raise self.error(f"'{pattern}' is not a regular expression", -1) from None

    def spend(self, steps: int) -> None:
        self.scope.world.progress.spend(steps, self.node, self.scope.site)
