"""Finds the operand orders of commutative opcodes that a rule misses, and no other matches."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding
from gicomb.lint.fixes.commutative import CommuteFixes, reads_instructions
from gicomb.lint.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower_alternative, operand_orders
from gicomb.matcher.values import Path
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import Budget, for_checks
from gicomb.simulate.chains import opcodes_built, suspects_of
from gicomb.simulate.graph import Conflict, Graph, Node, Value, matched_at
from gicomb.simulate.holds import has_code, matches
from gicomb.simulate.index import Index
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import close
from gicomb.simulate.worklist import run_from
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Fix, Note
from gicomb.source.wording import counted

_MOST_ORDERS = 64
_MOST_ALTERNATIVES = 16
_MOST_VARIANTS = 3

_Order = Sequence[CodeGenInstructionPattern]

_RULE = """\
def r : GICombineRule<
  (defs root:$d),
  (match (G_XOR $t, $x, $key),
         (G_XOR $d, $t, $key)),
  (apply (GIReplaceReg $d, $x))>"""
_ENTRY = Entry(
    "uncovered-commute",
    "GC601",
    "hint",
    summary="operand orders of a commutative opcode that no rule matches",
    details="""\
Patterns match operands in the order written. No rule in the same list matches the other
orders. Orders with a constant on the left do not count, since LLVM moves constants to
the right; nor do rules whose C++ has an instruction, which may try both orders itself.
A target's machine instructions are never commuted: their `isCommutable` may mean "with
another opcode".

The fix derives the rule from `GICommutative` and includes `gicomb/Extensions.td`.
`--fix` applies it unless the rule has C++, could become part of a cycle, or is in
LLVM's own tree.
""",
    bad=f"{_RULE};\n",
    good=f"{_RULE}, GICommutative;\n",
)


def _uncovered_orders(rule_set: RuleSet) -> Iterator[Diagnostic]:
    budget, may_loop = for_checks(), {c.rule for c in suspects_of(rule_set.ordered)}
    fixes = CommuteFixes(rule_set.analysis)
    for rule in rule_set.numbers:
        candidates = rule_set.analysis.candidates(rule)
        alive = rule in rule_set.checked and not all(c in rule_set.shadows for c in candidates)
        if alive and (missed := _missed_orders(rule_set, candidates, budget)):
            fix = fixes.fix(rule, rule in may_loop)
            yield from _report_orders(rule, missed, fix)


def _missed_orders(rule_set: RuleSet, candidates: list[Candidate], budget: Budget) -> list[_Order]:
    """Gives each set of a rule's instructions that no rule matches once they are commuted.

    An order with a constant on the left does not count, since LLVM moves constants to the right.
    """
    rule = candidates[0].rule
    if (
        rule.commutative
        or len({c.alternative.choices for c in candidates}) > _MOST_ALTERNATIVES
        or reads_instructions(candidates[0])
    ):
        return []
    # Each group of a set has its own copy of a pattern, so orders are told apart by their text.
    missed: dict[object, _Order] = {}
    for candidate in candidates:
        orders = list(islice(operand_orders(candidate.alternative), 1, _MOST_ORDERS))
        paths = {matched.pattern: path for path, matched in candidate.matched.items()}
        for order in orders:
            places = [paths[pattern] for pattern in order]
            key = candidate.alternative.choices, *((p.span, paths[p]) for p in order)
            variants = () if key in missed else examples(candidate)[:_MOST_VARIANTS]
            if any(_is_missed(rule_set, candidate, each, places, budget) for each in variants):
                missed[key] = order
    return [] if missed and _chooses_an_order(rule, candidates) else [*missed.values()]


def _report_orders(rule: Rule, missed: Collection[_Order], fix: Fix | None) -> Iterator[Diagnostic]:
    opcodes = dict.fromkeys(pattern.operator for order in missed for pattern in order)
    notes = [
        Note(f"one has the operands of this {pattern.operator} exchanged", pattern.span)
        for pattern in next(iter(missed))
    ]
    orders = counted(len(missed), "other operand order")
    yield finding(
        "uncovered-commute",
        f"no rule matches {orders} of {' and '.join(opcodes)} in '{rule.name}'",
        rule.record,
        None,
        notes,
        help="derive the rule from GICommutative too, which matches them all",
        fix=fix,
        severity="hint",
    )


def _first_use(node: Node) -> int:
    return node.defs + bool(node.instruction and node.instruction.intrinsic)


def _is_constant(value: Value) -> bool:
    source = value.source
    return value.literal is not None or bool(source and source.opcode.endswith("CONSTANT"))


def _is_worth_commuting(node: Node) -> bool:
    first = _first_use(node)
    if len(node) < first + 2:
        return False
    left, right = node[first], node[first + 1]
    return left is not right and not _is_constant(right)


def _is_missed(
    rule_set: RuleSet, candidate: Candidate, variant: Candidate, paths: list[Path], budget: Budget
) -> bool:
    """Whether no rule matches a variant's inputs once the instructions at some paths commute."""
    if not (graph := rule_set.graph(variant)):
        return False
    commuted = [matched_at(graph.root, path) for path in paths]
    if not all(map(_is_worth_commuting, commuted)):
        return False
    if _is_covered(rule_set, graph, commuted, candidate, budget):
        return False
    if not graph.tests and not rule_set.indexes[graph.root.opcode].has_logic:
        return True
    # Tests may hold in both orders although that cannot be shown, so one input has to confirm it.
    try:
        close(graph := sketch(variant))
    except (Conflict, Undecided):
        return False
    commuted = [matched_at(graph.root, path) for path in paths]
    return not _is_covered(rule_set, graph, commuted, candidate, budget)


def _is_covered(
    rule_set: RuleSet, graph: Graph, commuted: list[Node], candidate: Candidate, budget: Budget
) -> bool:
    """Whether some rule matches the graph with these instructions commuted.

    A rule with C++ counts only if it matches at least as many instructions as the candidate.
    """
    root, own = graph.root, rule_set.analysis.candidates(candidate.rule)
    given, graph.given = graph.given, ()  # Those checks are about the places as they were.
    _exchange(commuted)
    try:
        if any(c.root is candidate.root and matches(c, graph, root) for c in own):
            return True
        index = rule_set.indexes[root.opcode]
        others = index.matching(graph, root, index.everything, budget, only_sure=True)
        return any(not has_code(c) or len(c.matched) >= len(candidate.matched) for c in others)
    except Undecided:
        return True
    finally:
        _exchange(commuted)
        graph.given = given


def _exchange(nodes: list[Node]) -> None:
    for node in nodes:
        first = _first_use(node)
        left, right = node[first], node[first + 1]
        node.replace(first, right)
        node.replace(first + 1, left)


def _chooses_an_order(rule: Rule, candidates: list[Candidate]) -> bool:
    """Whether a rule only puts operands in one order, so that matching both would never stop."""
    roots = {candidate.root.opcode for candidate in candidates}
    if all(roots.isdisjoint(opcodes_built(candidate)) for candidate in candidates):
        return False
    by_opcode: dict[str, list[Candidate]] = {}
    for alternative in rule.alternatives:
        for order in islice(operand_orders(alternative), _MOST_ORDERS):
            for each in lower_alternative(rule, alternative, order):
                by_opcode.setdefault(each.root.opcode, []).append(each)
    indexes = {opcode: Index(each) for opcode, each in by_opcode.items()}
    for candidate in candidates:
        for variant in examples(candidate)[:_MOST_VARIANTS]:
            with suppress(Conflict):
                if run_from(candidate, sketch(variant), indexes, for_checks())[0]:
                    return True
    return False


LINT = Lint([_ENTRY], on_rule_set=_uncovered_orders)
