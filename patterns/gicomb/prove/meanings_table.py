"""Lowers the meanings of a target's opcodes to the claims that both provers expand."""

from gicomb.matcher.actions import Build
from gicomb.matcher.instances import instances
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import Lowered, without_source
from gicomb.matcher.values import Operand
from gicomb.prove.claim import Claim, Vacuous
from gicomb.prove.meanings import Meanings, kinds_of, with_kinds
from gicomb.prove.read_claims import read_claims
from gicomb.rules.read_meaning import read_meanings
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.smt.machine import Unsupported
from gicomb.target.instructions import REGISTER_KINDS, SlotKind


def meanings_in(book: RuleBook) -> Meanings:
    """Raises `InputError` if a meaning has an error."""
    table = lowered_meanings(book)
    book.diagnostics.raise_errors()
    return table


def lowered_meanings(book: RuleBook) -> Meanings:
    """Leaves out the meanings that have errors."""
    table: dict[str, Claim | str] = {}
    for opcode, rule in read_meanings(book).items():
        try:
            table[opcode] = _claim(opcode, rule, table)
        except (Unsupported, Vacuous) as error:
            table[opcode] = str(error)
    return table


def _claim(opcode: str, rule: Rule, earlier: Meanings) -> Claim:
    forms = [form for each in lower(rule) for form in instances(without_source(each))]
    if len(forms) != 1:
        raise Unsupported("it chooses between opcodes")
    form = with_kinds(forms[0], {opcode: _kinds(forms[0], earlier)})
    [claim] = read_claims(form, rule.extended_llt, earlier, defines=opcode)
    if claim.computed or claim.analysed or any(node.is_folded for node in claim.built):
        raise Unsupported("it computes a type, folds or asks an analysis")
    return claim


def _kinds(form: Lowered, earlier: Meanings) -> dict[int, SlotKind]:
    """Finds the operands that are no registers, by the places that the meaning puts them in."""
    kinds = {}
    for action in (each for each in form.rewrite.actions if isinstance(each, Build)):
        name, first = action.instruction.name, len(action.defs)
        slots = action.instruction.slots(first + len(action.uses))
        inner = kinds_of(found) if isinstance(found := earlier.get(name), Claim) else {}
        for position, use in enumerate(action.uses, first):
            kind = inner.get(position, slots[position].kind)
            if isinstance(use, Operand) and kind not in REGISTER_KINDS:
                kinds[use.position] = kind
    return kinds
