"""`gicomb try --why RULE`: what stopped a rule, at each instruction with its root opcode."""

import argparse
import sys
from collections.abc import Iterator

from gicomb import host
from gicomb.cli import llc_options
from gicomb.cli.console import CommandError, report, use_colour
from gicomb.codegen.trace import Failure, Found, Tracer, Visit
from gicomb.matcher import checks
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.values import Code
from gicomb.project.context import Order
from gicomb.rules.rule import Combiner, Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.files import Span
from gicomb.source.render import printable, render_note
from gicomb.source.spelling import closest
from gicomb.source.wording import counted
from gicomb.target.llt import describe_shapes
from gicomb.target.target import Predicate


def run(args: argparse.Namespace, book: RuleBook, combiner: Combiner, order: Order) -> int:
    report(book.diagnostics.in_source_order())
    tracer = Tracer(combiner, _find_rule(combiner, args.why))
    matcher = tracer.matcher(order, book.target.subtarget_class())
    with llc_options.built_plugin(args, matcher) as plugin:
        program = host.read_program(plugin, args.input, llc_options.llc_flags(args))
        try:
            outcome = host.run(plugin, program, llc_options.host_settings(args))
        except host.HostError as error:
            visits, error.detail = tracer.read(error.detail)
            sys.stdout.writelines(_explain(tracer, visits, use_colour(sys.stdout)))
            sys.stdout.flush()
            raise
    visits, messages = tracer.read(outcome.messages)
    llc_options.relay(messages)
    sys.stdout.writelines(_explain(tracer, visits, use_colour(sys.stdout)))
    print(printable(_summary(tracer, visits)))
    return 0


def _find_rule(combiner: Combiner, name: str) -> Rule:
    rules = {rule.name: rule for rule in combiner.rules}
    if name not in rules:
        guess = closest(name, rules)
        message = f"the combiner '{combiner.name}' lists no rule named '{name}'"
        raise CommandError(message, help=guess and f"did you mean '{guess}'?")
    return rules[name]


def _explain(tracer: Tracer, visits: list[Visit], colour: bool) -> Iterator[str]:
    rule, rules = tracer.rule, tracer.combiner.rules
    # The combiner revisits an instruction until nothing changes, so equal visits are shown once.
    for function, instruction, failures, number in dict.fromkeys(visits):
        yield printable(f"{function}: {instruction}") + "\n"
        fired = None if number is None else rules[number]
        if fired is rule:
            yield f"  {printable(rule.name)} fired\n\n"
            continue
        if fired and len(failures) < _candidates_like(tracer, failures):
            yield render_note(f"'{fired.name}' fired first", fired.record.span, colour)
        # The alternative that got furthest is most likely the one that was meant.
        reasons: dict[tuple[str, Span], list[tuple[str, ...]]] = {}
        for failure in sorted(failures, key=lambda failure: -failure.step.depth):
            step = failure.step
            reasons.setdefault((_reason(failure), step.span), []).append(step.candidate.variant)
        for (reason, span), (variant, *others) in reasons.items():
            which = f"with {', '.join(variant)}: " if variant and not others else ""
            yield render_note(which + reason, span, colour)
        yield "\n"


def _summary(tracer: Tracer, visits: list[Visit]) -> str:
    rule, rules = tracer.rule, tracer.combiner.rules
    if not visits:
        opcodes = dict.fromkeys(candidate.root.opcode for candidate in tracer.originals)
        return f"{rule.name} was never tried: the input has no live {' or '.join(opcodes)}"
    misses = [visit for visit in visits if visit.fired is None or rules[visit.fired] is not rule]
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


def _reason(failure: Failure) -> str:
    test, found = failure.step.test, failure.operands
    match test:
        case None:
            return "the rule is disabled"
        case Predicate(record):
            return f"the subtarget does not have {record.name}"
        case Code() | checks.UserPredicate():
            return "this C++ returned false"
        case checks.OpcodeIs(_, opcode):
            return f"wanted {opcode}, found {_source(found[0])}"
        case checks.IsConstant():
            return f"wanted a constant, found {_source(found[0])}"
        case checks.ConstantIs(_, value) | checks.ImmediateIs(_, value):
            wide = " (a literal matches at most 64 bits)" * (found[0].value == str(value))
            return f"wanted {value}, found {found[0].value or found[0].operand}{wide}"
        case checks.FloatIs(_, literal):
            return f"wanted {literal.text}, found {_source(found[0])}"
        case checks.PredicateIs(_, predicate):
            return f"wanted {predicate.name}, found {found[0].operand}"
        case checks.IntrinsicIs(_, intrinsic):
            return f"wanted int_{intrinsic}, found {found[0].operand}"
        case checks.TypeIs(_, llt):
            return f"wanted the type {llt}, found {_typed(found[0])}"
        case checks.ShapeIs(_, shapes):
            return f"wanted {describe_shapes(shapes)}, found {_typed(found[0])}"
        case checks.SameType():
            return f"wanted the type of {_typed(found[1])}, found {_typed(found[0])}"
        case checks.SameOperand() if found:
            return f"wanted {found[1].operand} again, found {found[0].operand}"
        case checks.SameOperand():
            return f"these are not the operands that were found first: {failure.instruction}"
        case checks.OperandCount():
            return f"wanted another number of operands, found {failure.instruction}"
        case checks.FlagsAre():
            return f"wanted these flags, found {failure.instruction}"
        case checks.Condition():
            values = (f"{f.operand} = {f.value}" if f.value else _source(f) for f in found)
            return "this does not hold" + (f" for {'; '.join(values)}" if found else "")
        case checks.CanReplace():
            return (
                f"the type, bank or class of {_typed(found[1])} is not that of {_typed(found[0])}"
            )
        case checks.SafeToFold():
            return f"it is not safe to fold {failure.instruction} into the root"
        case checks.SameBlock():
            return f"this freeze is in another block, which may run less: {failure.instruction}"
        case checks.Available():
            return "this comes through a G_PHI, and is not defined on every path to the root"
        case checks.SimpleAccess():
            return f"a volatile or atomic access would be repeated or lost: {failure.instruction}"
        case checks.SuitsMemory(opcode):
            return f"the matched memory operands would not be valid on this {opcode}"
        case Rewrite():
            return "the target wanted this form when it chose banks for a rule's new code"
        case checks.Legal(opcode):
            return f"the function is legalized, and this {opcode} would not be legal"


def _source(found: Found) -> str:
    return found.definition or found.operand


def _typed(found: Found) -> str:
    return f"{found.operand}({found.type})" if found.type else found.operand
