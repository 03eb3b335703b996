"""Writes a condition of the table of builtins."""

from collections.abc import Callable
from functools import partial

from gicomb.export.cxx import constants, lambdas, numbers, operands, tables, text, types
from gicomb.export.cxx.facts import matched_opcodes
from gicomb.export.cxx.numbers import Place, Plain
from gicomb.export.cxx.scope import Scope
from gicomb.matcher.checks import Condition
from gicomb.matcher.lower_values import fits, widest
from gicomb.matcher.values import Chosen, Computed, Operand, PredicateFrom, Type, TypeFrom
from gicomb.rules import builtins as rows
from gicomb.rules.builtin_rows import Asks, Takes
from gicomb.rules.operands import ComparePredicate
from gicomb.target.flags import INT_PREDICATES
from gicomb.target.instructions import Instruction

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def condition(scope: Scope, check: Condition) -> str:
    row, place = check.row, numbers.place_of(scope, check.width)
    if row.outcomes:
        return _comparison(scope, check, place)
    if row.sole_use and not _is_one_copy_enough(scope, check.registers[0]):
        [register] = check.registers
        asked = f"{lambdas.declared(scope, 'HasOneUse')}({operands.register(scope, register)})"
        return text.all_of((operands.is_virtual(scope, register), asked))

    def constant(at: int) -> str:
        return numbers.apint(scope, numbers.number(scope, check.constants[at], place), place.width)

    arguments: list[Callable[[], str]] = [partial(_subject, scope, check)] * bool(check.subject)
    arguments += [partial(operands.register, scope, each) for each in check.registers]
    arguments += [partial(types.llt, scope, each) for each in check.types]
    arguments += [partial(constant, at) for at in range(len(check.constants))]
    body = tables.filled(scope, tables.CONDITIONS[row.name], *arguments, **_words(scope, check))
    return text.all_of((*_can_ask(scope, check), text.simplified(body)))


def _is_one_copy_enough(scope: Scope, register: Operand) -> bool:
    """Whether `GIHasOneUse` may count the uses at just the two ends of a chain of copies.

    A missed use only costs code, unless the rule matches a freeze, whose proof relies on the count.
    """
    has_freeze = any(each.opcode == "G_FREEZE" for each in matched_opcodes(scope.job.candidate))
    return scope.facts.is_typed(register) and not has_freeze


def _can_ask(scope: Scope, check: Condition) -> list[str]:
    row = check.row
    tests = [types.is_valid(scope, each) for each in check.types]
    if all(takes is not Takes.INSTRUCTION for _, takes in row.signature):
        for each in check.registers:
            is_about_uses = row.asks in (Asks.USES, Asks.TARGET)
            valid = operands.is_virtual if is_about_uses else _is_typed
            tests.append(valid(scope, each))
    return tests


def _is_typed(scope: Scope, place: Operand) -> str:
    return types.is_valid(scope, TypeFrom(place))


def _subject(scope: Scope, check: Condition) -> str:
    assert check.subject
    if isinstance(check.subject, ComparePredicate | PredicateFrom):
        return operands.predicate(scope, check.subject)
    return operands.opcode(scope, check.subject)


def _words(scope: Scope, check: Condition) -> dict[str, Callable[[], str]]:
    registers = check.registers
    typed: list[Type] = [*map(TypeFrom, registers), *check.types]

    def bits(at: int) -> str:
        return types.bits(scope, types.width_of(scope, typed[at]))

    def is_opcode(name: str) -> str:
        if isinstance(check.subject, Instruction):
            return str(check.subject.opcode == name).lower()
        assert isinstance(check.subject, Chosen)
        return f"{_subject(scope, check)} == {operands.generic(scope, name)}"

    def is_fused() -> str:
        path = registers[0].instruction
        answers = {
            each.opcode in tables.FUSED_OPCODES for each in scope.facts.opcodes.get(path, ())
        }
        if len(answers) == 1:
            return str(answers.pop()).lower()
        names = [operands.generic(scope, name) for name in tables.FUSED_OPCODES]
        return text.among(operands.opcode_at(scope, path), names)

    def has_fmad(home: Scope) -> str:
        return text.simplified(tables.filled(home, tables.FUSES_TO_FMAD, **words))

    words: dict[str, Callable[[], str]] = {
        "IsFused": is_fused,
        "HasFMAD": lambda: scope.local(("fmad", registers), "bool", "HasFMAD", has_fmad),
        "MI": lambda: operands.instruction(scope, registers[0].instruction),
        "Ty": lambda: types.llt(scope, typed[0]),
        "Types": lambda: ", ".join(types.llt(scope, each) for each in typed),
        "Bits": partial(bits, 0),
        "OtherBits": partial(bits, 1),
        "HaveOneWidth": lambda: "true" if bits(0) == bits(1) else f"{bits(0)} == {bits(1)}",
        "Known": lambda: constants.known_bits(scope, registers[0]),
        "IsIntegral": lambda: types.is_integral(scope, typed[0]),
        "IsFMAD": lambda: is_opcode("G_FMAD"),
        "IsFMA": lambda: is_opcode("G_FMA"),
        "Always": lambda: _always(scope, check),
    }
    return words


def _always(scope: Scope, check: Condition) -> str:
    def holds(name: str) -> str:
        both = ", ".join(constants.known_bits(scope, each) for each in check.registers)
        return f"KnownBits::{name}({both}).value_or(false)"

    if isinstance(check.subject, ComparePredicate):
        return holds(check.subject.name)
    if scope.job.release >= 20:
        scope.job.headers.add("llvm/IR/Instructions.h")
        both = ", ".join(constants.known_bits(scope, each) for each in check.registers)
        return f"ICmpInst::compare({both}, {_subject(scope, check)}).value_or(false)"
    cases = (
        f"{_subject(scope, check)} == {scope.job.spell(ComparePredicate(False, n))} && {holds(n)}"
        for n in INT_PREDICATES
    )
    return f"({text.any_of(cases)})"


def _comparison(scope: Scope, check: Condition, place: Place) -> str:
    if short := _fits_in_bits(scope, check, place):
        return short
    name, width, is_signed = check.name, place.width, check.row.is_signed
    is_equality = tables.COMPARISONS[name][1] in ("==", "!=")
    values = [numbers.number(scope, each, place) for each in check.constants]
    for at, (value, written) in enumerate(zip(values, check.constants, strict=True)):
        if not isinstance(value, Plain):
            continue
        if isinstance(written, int):
            # Lowering has required that each literal fits the width.
            is_exact = written >= 0 or is_signed or (written == -1 and is_equality)
            is_exact &= written < 1 << 63 or not is_signed
        else:
            is_checked = (
                bool(check.width) and fits(written, widest(check.width)) in scope.facts.passed
            )
            is_exact = width == types.WORD if is_signed else is_checked or value.fits(width)
            is_exact &= value.least >= 0
        values[at] = value if is_exact else numbers.apint(scope, value, width)
    a, b = values
    if isinstance(a, Plain) and isinstance(b, Plain):
        if min(a.least, b.least) >= 0:
            return _compare_plain(check, a, b)
        a = numbers.apint(scope, a, width)
    first, second = check.constants
    if isinstance(a, Plain):
        a, b, first, name = b, a, second, name[:-2] + _MIRRORED.get(name[-2:], name[-2:])
    form, operator = tables.COMPARISONS[name]
    if isinstance(b, Plain) and b.least >= 0 and not is_signed and isinstance(first, Operand):
        a = constants.value(scope, first, scope.lane)  # More zeros would change nothing.
    if is_equality and all(isinstance(k, Operand) for k in check.constants):
        own = [numbers.own_value(scope, each, place) for each in check.constants]
        if own[0][1] != own[1][1]:
            same = f"APInt::isSameValue({own[0][0]}, {own[1][0]})"
            return same if operator == "==" else text.negated(same)
    if is_equality and isinstance(b, Plain) and b.least == b.most and b.least in tables.EQUAL_TO:
        test = text.fill(tables.EQUAL_TO[b.least], a)
        return test if operator == "==" else text.negated(test)
    return text.fill(form, a, numbers.spelt(b))


def _compare_plain(check: Condition, a: Plain, b: Plain) -> str:
    """A comparison whose outcome is known is left out, as a compiler might warn of it."""
    outcomes = {check.row.holds(64, x, y) for x in (a.least, a.most) for y in (b.least, b.most)}
    operator = tables.COMPARISONS[check.name][1]
    is_known = a.least == a.most and b.least == b.most
    if is_known or (len(outcomes) == 1 and operator not in ("==", "!=")):
        return str(outcomes.pop()).lower()
    if a.text == b.text:
        return str(check.row.holds(64, 0, 0)).lower()
    return f"{text.compared(a.text)} {operator} {text.compared(b.text)}"


def _fits_in_bits(scope: Scope, check: Condition, place: Place) -> str | None:
    """Writes the test that a count needs no more than so many bits, which lowering often adds."""
    match check:
        case Condition(rows.EQUALS.name, (), (Computed(rows.SHIFT_DOWN.name, (n, bits)), 0), ()):
            value, room = (numbers.count(scope, each, place) for each in (n, bits))
            if room.least:
                return f"isUIntN({room.text}, {value.text})"
            return f"uint64_t(bit_width(uint64_t({value.text}))) <= {text.operand(room.text)}"
    return None
