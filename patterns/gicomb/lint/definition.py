"""What a file in `checks/` defines."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from gicomb.lint.analysis import Analysis
from gicomb.lint.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.rules.patterns import PatFrag
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Fix, Selection

if TYPE_CHECKING:
    from gicomb.lint.fixes.vet import Surroundings
    from gicomb.rules.rulebook import RuleBook


class Lint(NamedTuple):
    """A lint's codes, and a function for each kind of thing that it looks at.

    An editor runs `on_rule` and `on_fragment` at once on the statement that is being edited. It
    runs the other two when typing pauses, since an edit anywhere can change what they find.
    """

    entries: list[Entry]
    """The codes that the lint adds to the catalogue."""
    on_rule: Callable[[Rule, list[Candidate]], Iterable[Diagnostic]] | None = None
    on_fragment: Callable[[PatFrag], Iterable[Diagnostic]] | None = None
    on_rule_set: Callable[[RuleSet], Iterable[Diagnostic]] | None = None
    """Compares the rules of one combiner, or of one group that no other list holds."""
    on_files: Callable[[Analysis], Iterable[Diagnostic]] | None = None
    """Runs once, on all the files that are checked in one root."""
    limits_fixes: bool = False
    """Whether `--fix` leaves out a fix that would add one of its findings."""
    fix_rules: "Callable[[list[Rule], RuleBook, Surroundings], dict[Rule, Fix | str]] | None" = None
    """Gives the fix of each rule that has a finding, or the reason for none. A lint has this if its
    fixes are costly: it runs only when a fix is to be shown or made."""

    @property
    def is_off_by_default(self) -> bool:
        return all(entry.by_default == "off" for entry in self.entries)

    def is_wanted(self, selection: Selection) -> bool:
        return any(selection.wants(e.name, optional=e.by_default == "off") for e in self.entries)
