"""The edits that make a rule `GICommutative`."""

from gicomb.lint.analysis import Analysis
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import UserPredicate
from gicomb.matcher.values import Local
from gicomb.rules.alternatives import commutable
from gicomb.rules.language import EXTENSIONS_TD, is_named
from gicomb.rules.limits import MAX_ALTERNATIVES
from gicomb.rules.rule import Rule
from gicomb.simulate.holds import has_code
from gicomb.source.diagnostics import Edit, Fix
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import Navigator, tokens


def reads_instructions(candidate: Candidate) -> bool:
    """Whether its C++ reads a whole instruction, and so may try both orders or rely on one."""
    code = [guard.code for guard, _ in candidate.guards if isinstance(guard, UserPredicate)]
    code += candidate.rewrite.match_code + candidate.rewrite.apply_code
    return any(isinstance(p, Local) and p.kind == "instruction" for c in code for p in c.pieces)


class CommuteFixes:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._includes: dict[SourceFile, Edit | None] = {}

    def fix(self, rule: Rule, may_loop: bool) -> Fix | None:
        """Gives the fix that adds the class to a rule's `def`, if the rule has one.

        The fix is unsafe if more matches could reach C++ or close a cycle. It is also unsafe if it
        adds an include that LLVM's own build would not find, or that a macro may hide.
        """
        name, file = rule.record.span, rule.record.extent.file
        navigator = Navigator(file, self._analysis.book.records)
        statement = navigator.statement_at(rule.record.extent.start)
        parents = statement.parents() if statement else []
        if not parents or parents[-1].file is not file or name.end > parents[0].start:
            return None  # The parents are in another file, or a `Class<...>` value made the rule.
        if sum(2 ** len(commutable(each)) for each in rule.alternatives) > MAX_ALTERNATIVES:
            return None
        if file not in self._includes:
            self._includes[file] = self._include(navigator)
        include, end = self._includes[file], parents[-1].end
        edits = (*filter(None, [include]), Edit(Span(file, end, end), ", GICommutative"))
        risky = may_loop or any(map(has_code, self._analysis.candidates(rule)))
        if include:
            risky |= self._analysis.context.in_llvm
            risky |= tokens.has_conditional(file.text[include.span.start : end])
        return Fix("match both operand orders, with GICommutative", edits, not risky)

    def _include(self, navigator: Navigator) -> Edit | None:
        """Gives one edit for all the rules of a file, so that fixing several adds one include."""
        file = navigator.file
        rules = (r for r in self._analysis.defined if r.is_a("GICombineRule"))
        offset = min((r.extent.start for r in rules if r.extent.file is file), default=0)
        earlier = [each for each in navigator.statements() if each.extent.start <= offset]
        first = next((each for each in earlier if offset < each.extent.end), None)
        if first and any(is_named(each, EXTENSIONS_TD) for each in first.files_before()):
            return None
        at = first.extent.start if first else 0
        includes = [each.extent.end for each in earlier if each.included and each.extent.end <= at]
        if includes and not tokens.find_tokens(file.text, "class", "GICombineRule"):
            next_line = file.text.find("\n", includes[-1]) + 1
            if 0 < next_line < at and "/*" not in file.text[includes[-1] : next_line]:
                at = next_line
        return Edit(Span(file, at, at), f'include "{EXTENSIONS_TD}"\n')
