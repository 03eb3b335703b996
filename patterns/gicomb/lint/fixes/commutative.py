"""The edits that make a rule `GICommutative`."""

from gicomb.lint.analysis import Analysis
from gicomb.lint.statements import has_directive
from gicomb.rules.alternatives import commutable
from gicomb.rules.limits import MAX_ALTERNATIVES
from gicomb.rules.rule import Rule
from gicomb.simulate.holds import has_code
from gicomb.source.diagnostics import Edit, Fix
from gicomb.source.files import Span
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.tree import Definition

_EXTENSIONS = "gicomb/Extensions.td"


class CommuteFixes:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._includes: dict[Unit, Edit | None] = {}

    def fix(self, rule: Rule, may_loop: bool) -> Fix | None:
        """It is safe unless more matches could reach C++ or close a cycle, or the include is one
        that LLVM's own build would not find, or that a macro may hide from the rule."""
        record = rule.record
        if not isinstance(record, Def) or record.is_instance:
            return None
        site = record.scope.site
        tree, orders = site.entry.tree, sum(2 ** len(commutable(a)) for a in rule.alternatives)
        if not isinstance(tree, Definition) or orders > MAX_ALTERNATIVES:
            return None
        file, _, end = site.span(tree.parents[-1])
        if file is not site.file:
            return None
        if site.unit not in self._includes:
            self._includes[site.unit] = self._include(site.unit)
        include = self._includes[site.unit]
        edits = (*filter(None, [include]), Edit(Span(file, end, end), ", GICommutative"))
        risky = may_loop or any(map(has_code, self._analysis.candidates(rule)))
        if include:
            risky |= self._analysis.context.in_llvm
            risky |= has_directive(file.text[include.span.start : end])
        return Fix("match both operand orders, with GICommutative", edits, not risky)

    def _include(self, unit: Unit) -> Edit | None:
        """One edit for all the rules of a file, so that fixing several adds it once."""
        assert self._analysis.book
        file, units = unit.file, self._analysis.book.records.units
        rules = (r for r in self._analysis.defined if r.is_a("GICombineRule"))
        offset = min((r.extent.start for r in rules if r.extent.file is file), default=0)
        first = unit.index.enclosing(offset)[0].start if unit.index.enclosing(offset) else 0
        if any(u.file.path.endswith(_EXTENSIONS) and u.end <= unit.position(first) for u in units):
            return None
        before = [at for at in unit.includes if at < first]
        at = first
        if "class GICombineRule" not in file.text and before:
            next_line = file.text.find("\n", before[-1]) + 1
            if 0 < next_line < first and "/*" not in file.text[before[-1] : next_line]:
                at = next_line
        return Edit(Span(file, at, at), f'include "{_EXTENSIONS}"\n')
