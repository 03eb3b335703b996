"""`gicomb try --why RULE`: what stopped a rule at the instructions that have its root opcode."""

import argparse
import json
import sys
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gicomb import host
from gicomb.cli import llc_options
from gicomb.cli.console import CommandError, report, use_colour
from gicomb.cli.try_input import note_context, read_program
from gicomb.cli.why_reasons import reason_for
from gicomb.codegen.trace import Failure, Tracer, Visit
from gicomb.host.report import failure_data
from gicomb.project.context import Order
from gicomb.rules.rule import Combiner, Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.files import Span
from gicomb.source.render import printable, render_note
from gicomb.source.spelling import closest
from gicomb.source.wording import counted

_Reasons: TypeAlias = dict[tuple[Span, str], str]
"""For each place in the rule that stopped it, and the kind of test there, what was found."""


class _Group(NamedTuple):
    """The instructions at which the same checks failed."""

    example: Visit
    reasons: _Reasons
    """What stopped the rule at the example. There is none where it fired."""
    visits: list[Visit]


def run(args: argparse.Namespace, book: RuleBook, combiner: Combiner, order: Order) -> int:
    report(book.diagnostics.in_source_order())
    tracer = Tracer(combiner, _find_rule(combiner, args.why))
    matcher = tracer.matcher(order, book.target.subtarget_class())
    with llc_options.built_plugin(args, matcher) as plugin:
        program = read_program(args, plugin)
        outcome = host.survey(plugin, program, llc_options.host_settings(args))
    visits, messages = tracer.read(outcome.messages)
    llc_options.relay(messages)
    for failure in outcome.failures:
        _, failure.detail = tracer.read(failure.detail)
        llc_options.report_failure(failure)
    groups = _groups(tracer, visits)
    if args.format == "json":
        print(json.dumps(_data(tracer, visits, groups, outcome), indent=2))
    else:
        sys.stdout.writelines(_explain(tracer, groups, use_colour(sys.stdout)))
        print(printable(_summary(tracer, visits)), flush=True)
    note_context(args, program, is_idle=not visits and not outcome.failures)
    return int(bool(outcome.failures))


def _find_rule(combiner: Combiner, name: str) -> Rule:
    rules = {rule.name: rule for rule in combiner.rules}
    if name not in rules:
        guess = closest(name, rules)
        message = f"the combiner '{combiner.name}' lists no rule named '{name}'"
        raise CommandError(message, help=guess and f"did you mean '{guess}'?")
    return rules[name]


def _groups(tracer: Tracer, visits: list[Visit]) -> list[_Group]:
    """Gives the largest group of misses first, and the instructions where the rule fired last."""
    groups: dict[frozenset[tuple[Span, str]], _Group] = {}
    # The combiner may come back to an instruction, so equal visits count once.
    for visit in dict.fromkeys(visits):
        reasons = _reasons(tracer, visit)
        groups.setdefault(frozenset(reasons), _Group(visit, reasons, [])).visits.append(visit)
    return sorted(groups.values(), key=lambda group: (not group.reasons, -len(group.visits)))


def _reasons(tracer: Tracer, visit: Visit) -> _Reasons:
    fired = None if visit.fired is None else tracer.combiner.rules[visit.fired]
    reasons: _Reasons = {}
    if fired is tracer.rule:
        return reasons
    if fired and len(visit.failures) < _candidates_like(tracer, visit.failures):
        reasons[fired.record.span, "order"] = f"'{fired.name}' fired first"
    # The alternative that got furthest is most likely the one that was meant.
    alike: dict[tuple[Span, str], list[Failure]] = {}
    for failure in sorted(visit.failures, key=lambda failure: -failure.step.depth):
        alike.setdefault((failure.step.span, type(failure.step.test).__name__), []).append(failure)
    for key, (failure, *others) in alike.items():
        variant = failure.step.candidate.variant
        which = f"with {', '.join(variant)}: " if variant and not others else ""
        reasons[key] = which + reason_for(failure)
    return reasons


def _explain(tracer: Tracer, groups: list[_Group], colour: bool) -> Iterator[str]:
    for example, reasons, visits in groups:
        count = f"{counted(len(visits), 'instruction')}{', such as' * (len(visits) > 1)} in"
        yield printable(f"{count} {example.function}: {example.instruction}") + "\n"
        yield from (render_note(reason, span, colour) for (span, _), reason in reasons.items())
        yield "\n" if reasons else f"  {printable(tracer.rule.name)} fired\n\n"


def _data(
    tracer: Tracer, visits: list[Visit], groups: list[_Group], outcome: host.Outcome
) -> dict[str, object]:
    misses = [
        {
            "count": len(alike),
            "checks": [{"place": str(at), "found": found} for (at, _), found in reasons.items()],
            "instructions": [{"function": v.function, "instruction": v.instruction} for v in alike],
        }
        for _, reasons, alike in groups
        if reasons
    ]
    return {
        "rule": tracer.rule.name,
        "fired": len(visits) - len(_misses(tracer, visits)),
        "missed": misses,
        "failures": [*map(failure_data, outcome.failures)],
    }


def _misses(tracer: Tracer, visits: list[Visit]) -> list[Visit]:
    number = tracer.combiner.rules.index(tracer.rule)
    return [visit for visit in visits if visit.fired != number]


def _summary(tracer: Tracer, visits: list[Visit]) -> str:
    rule = tracer.rule
    if not visits:
        opcodes = dict.fromkeys(candidate.root.opcode for candidate in tracer.originals)
        return f"{rule.name} was never tried: the input has no live {' or '.join(opcodes)}"
    misses = _misses(tracer, visits)
    times, missed = len(visits) - len(misses), len(set(misses))
    return (
        f"{rule.name} fired {counted(times, 'time')}, and missed {counted(missed, 'instruction')}"
    )


def _candidates_like(tracer: Tracer, failures: tuple[Failure, ...]) -> int:
    """How many of the rule's candidates an instruction would have met, had nothing else fired."""
    if not failures:
        return 1
    opcode = failures[0].step.candidate.root.opcode
    return sum(candidate.root.opcode == opcode for candidate in tracer.originals)
