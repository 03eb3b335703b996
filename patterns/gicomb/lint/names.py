"""Where the `$names` of a rule or PatFrag are used, for the lints that report unused ones."""

from collections.abc import Iterable, Iterator

from gicomb.lint.findings import is_own
from gicomb.rules.patterns import CXXPattern, Pattern
from gicomb.source.files import Span
from gicomb.tablegen.navigation import tokens
from gicomb.tablegen.values import Record


def names_in_code(patterns: Iterable[Pattern]) -> Iterator[str]:
    """Gives the names that C++ uses, including those that it writes without their braces."""
    for pattern in patterns:
        if isinstance(pattern, CXXPattern):
            yield from (reference.name for reference in (*pattern.references, *pattern.bare))


def is_only_use(record: Record, name: str, declaration: Span) -> bool:
    """Whether nothing out of sight can use a name, such as text that an `#ifdef` hides."""
    text = record.extent.text
    uses = [at for at in tokens.whole_words(text, name) if text.endswith(("$", "${"), 0, at)]
    hidden = len(uses) > 1 and tokens.has_conditional(text)
    return is_own(record, declaration) and not hidden
