"""Finds rules that are tried before one that is listed earlier and matches the same input."""

from collections.abc import Collection, Iterator
from itertools import groupby, islice

from gicomb.lint.findings import finding, made_at
from gicomb.lint.graph import Conflict, Graph, unify
from gicomb.lint.holds import Undecided, can_replace, matches
from gicomb.lint.listing import MOST_COMPARISONS, Listing
from gicomb.lint.sketch import sketch
from gicomb.lint.witness import Printer, close
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.priority import OnInstruction, OnOperand, Priority, priority, types_read_by
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic, Note

_ON_OPERAND = {
    OnOperand.REPEATED_NAME: "a repeated name",
    OnOperand.INTRINSIC_OR_PREDICATE: "an intrinsic or predicate",
    OnOperand.INSTRUCTION: "a nested instruction",
    OnOperand.LITERAL: "a literal",
    OnOperand.IMMEDIATE: "an immediate",
    OnOperand.ANY_CONSTANT: "a constant",
    OnOperand.TYPE: "a type",
    OnOperand.TYPE_IS_READ: "a type that the apply reads",
}
_ON_INSTRUCTION = {
    OnInstruction.PACK_BOUND: "a GIVariadic",
    OnInstruction.CODE: "C++",
    OnInstruction.FLAGS: "flags",
}


def find_overtaking(listing: Listing, shadowed: Collection[Candidate]) -> Iterator[Diagnostic]:
    """One finding for each rule that overtakes any. Shadowed candidates have their own."""
    reported: set[Rule] = set()
    for index in listing.indexes.values():
        checked = index.where(c.rule in listing.checked for c in index.candidates)
        alive = [(p, c) for p, c in enumerate(index.candidates) if c not in shadowed]
        alive.sort(key=lambda item: listing.numbers[item[1].rule])
        listed_before = 0
        for rule, own in groupby(alive, key=lambda item: item[1].rule):
            among = listed_before if rule in listing.checked else listed_before & checked
            for position, candidate in own:
                listed_before |= 1 << position
                passed = among >> position << position
                if rule in reported or not passed or not (graph := listing.graph(candidate)):
                    continue
                likely = index.each(index.possible(graph, graph.root, passed))
                for other in islice(likely, MOST_COMPARISONS):
                    if not other.alternative.impossible and (
                        both := common_input(candidate, other)
                    ):
                        reported.add(rule)
                        yield _report(listing, candidate, other, both)
                        break


def common_input(a: Candidate, b: Candidate) -> Graph | None:
    """An input that passes the checks of both."""
    try:
        graph, other = sketch(a), sketch(b)
        unify(graph.root, other.root)
        graph.conditions += other.conditions
        close(graph)
        root = graph.root
        if all(matches(c, graph, root) and can_replace(c, graph, root) for c in (a, b)):
            return graph
    except (Conflict, Undecided):
        pass
    return None


def _report(listing: Listing, first: Candidate, second: Candidate, both: Graph) -> Diagnostic:
    a, b = first.rule, second.rule
    at, other = (a, b) if a in listing.checked else (b, a)
    ranks = [priority(c, types_read_by(c.rule)) for c in (first, second)]
    why = (
        "wip_match_opcode goes before every pattern"
        if not first.matched and second.matched
        else None
    )
    why = why or _why(ranks[0], ranks[1], "the root") or "the rules between them sort it there"
    printer = Printer()
    example = "; ".join(map(printer.line, both.program or ()))
    return finding(
        "rule-order",
        f"'{a.name}' is tried before '{b.name}', which '{listing.record.name}' lists first: {why}",
        at.record,
        None,
        [
            Note(f"the patterns of both match {example}"),
            Note(f"'{other.name}' is defined here", made_at(other.record)),
        ],
        help=f"if that is meant, list '{a.name}' first; if not, compile with --order=listed",
    )


def _why(a: Priority, b: Priority, place: str) -> str | None:
    """The first difference that ranks `a` above `b`."""
    if a[0] != b[0]:
        fewer = a[0] > b[0]
        return f"it names {'fewer' if fewer else 'more'} operands of {place}"
    if a[1] != b[1]:
        return f"{a[1]} sorts before {b[1]}"
    for ours, theirs in zip(a[2], b[2], strict=False):
        if ours != theirs:
            text = f"on {place}, {_ON_INSTRUCTION[ours]} ranks above {_ON_INSTRUCTION[theirs]}"
            return text if ours < theirs else None
    for number, ((_, *mine), (_, *others)) in enumerate(zip(a[3], b[3], strict=True)):
        operand = f"operand {number} of {place}"
        if len(mine) != len(others):
            tests = " and ".join(_ON_OPERAND[test[0]] for test in mine)
            return (
                f"it is more specific at {operand}, where it has {tests}"
                if len(mine) > len(others)
                else None
            )
        for one, two in zip(mine, others, strict=True):
            if one == two:
                continue
            if one > two:
                return None
            if one[0] != two[0]:
                return f"at {operand}, {_ON_OPERAND[one[0]]} ranks above {_ON_OPERAND[two[0]]}"
            if not one[1]:
                return f"at {operand}, GIConstant ranks above a nested G_CONSTANT"
            return _why(one[1], two[1], f"the nested {one[1][1]}")
    return None
