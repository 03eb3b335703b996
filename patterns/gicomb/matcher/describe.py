"""A line of text for each check, guard and action."""

from collections.abc import Iterable

from gicomb.matcher import actions as a
from gicomb.matcher import checks as c
from gicomb.matcher.values import Chosen, describe_path
from gicomb.rules.operands import ComparePredicate, dag_text
from gicomb.target.instructions import Instruction
from gicomb.target.llt import ANY_SHAPE, describe_shapes

REUSING = "let the builder reuse and fold"
"""The line for a rewrite that `reuses`."""


def describe_step(step: c.Check | c.Guard | a.Action) -> str:
    """Gives the line that the dump of a tree has for a check, a guard or an action."""
    if isinstance(step, a.Action):
        return _action(step)
    return f"if {_check(step) if isinstance(step, c.Check) else _guard(step)}"


def describe_checks(checks: Iterable[c.Check]) -> str:
    return " and ".join(map(_check, checks)) or "true"


def _check(check: c.Check) -> str:
    match check:
        case c.OpcodeIs(instruction, opcode):
            return f"{describe_path(instruction)} is {opcode}"
        case c.OpcodeIn(instruction, opcodes):
            return f"{describe_path(instruction)} is {'|'.join(each.name for each in opcodes)}"
        case c.OpcodeFollows(instruction, chosen):
            return f"{describe_path(instruction)} is {chosen}"
        case c.OperandCount(path, fewest, most):
            bounds = f"at least {fewest}" if most is None else f"{fewest} to {most}"
            return f"{describe_path(path)} has {fewest if fewest == most else bounds} operands"
        case c.FlagsAre(instruction, set_flags, cleared):
            return f"{describe_path(instruction)} has{_flags(a.Flags((), set_flags, cleared))}"
        case c.IntrinsicIs(operand, intrinsic):
            return f"{operand} is int_{intrinsic}"
        case c.TypeIs(operand, llt):
            return f"{operand} has type {llt}"
        case c.ShapeIs(operand, shapes):
            shape = "a register with a type" if shapes == ANY_SHAPE else describe_shapes(shapes)
            return f"{operand} is {shape}"
        case c.SameType(operand, other):
            return f"{operand} has the type of {other}"
        case c.TypeExists(computed):
            return f"{computed} is a type"
        case c.IsConstant(operand):
            return f"{operand} is a constant"
        case c.AreConstants(operand):
            return f"{operand} has constant lanes"
        case c.IsFloatConstant(operand, is_nan):
            return f"{operand} is {'a NaN' if is_nan else 'a float constant'}"
        case c.ConstantIs(operand, value) | c.ImmediateIs(operand, value):
            return f"{operand} == {value}"
        case c.FloatIs(operand, literal):
            return f"{operand} == {literal.text}"
        case c.PredicateIs(operand, predicate):
            return f"{operand} is {predicate.name}"
        case c.PredicateIn(operand, predicates):
            return f"{operand} is {'|'.join(each.name for each in predicates)}"
        case c.PredicateFollows(first, second) | c.SameOperand(first, second):
            return f"{first} is {second}"
        case c.Condition(name, registers, constants, _, types, subject):
            named = subject.name if isinstance(subject, Instruction | ComparePredicate) else subject
            return dag_text(name, (*filter(None, [named]), *registers, *types, *constants))
        case c.Either(cases, negated):
            return f"{'not ' * negated}({' or '.join(map(describe_checks, cases)) or 'false'})"
        case c.InElements(listed, checks, some) | c.InLanes(listed, checks, some):
            part = "lane" if isinstance(check, c.InLanes) else "element"
            where = f"{'some' if some else 'each'} {part} of {_list(listed)}"
            return f"(in {where}: {describe_checks(checks)})"


def _guard(guard: c.Guard) -> str:
    match guard:
        case c.UserPredicate(code):
            return f"the C++ at {code.span} returns true"
        case c.CanReplace(old, new):
            return f"{new} can replace {old}"
        case c.Folds(build):
            return f"{_opcode(build.instruction.name, build.choice)} {_uses(build)} can be folded"
        case c.SafeToFold(instruction):
            return f"{describe_path(instruction)} is safe to fold"
        case c.SameBlock(instruction):
            return f"{describe_path(instruction)} is in the root's block"
        case c.Available(operand):
            return f"{operand} is defined on every path to the root"
        case c.SimpleAccess(instruction):
            return f"{describe_path(instruction)} is neither volatile nor atomic"
        case c.SuitsMemory(opcode, types, access=access):
            return f"the memory operands suit {opcode} for {_list(types)}{_access(access)}"
        case c.OffsetFits(pointer, offset):
            widths = _list(dict.fromkeys((pointer, offset)))
            return f"the offsets of {pointer} are as wide as one of {widths}"
        case c.HoldsFloats(type):
            return f"{type} has the width of a float"
        case c.Legal(opcode, types, _, choice, access):
            return f"{_opcode(opcode, choice)} is legal for {_list(types)}{_access(access)}"


def _action(action: a.Action) -> str:
    match action:
        case a.NewRegister(temp, llt):
            return f"new {temp}: {llt}"
        case a.BuildConstant(result, value, _, flags):
            text = f"{result} = {action.opcode} {value}{' in each lane' * action.by_lane}"
            return text + (_flags(flags) if flags else "")
        case a.Build(instruction, defs, _, flags, _, choice, access, folded):
            results = f"{_list(defs)} = " if defs else ""
            text = f"{results}{'folded ' * folded}{_opcode(instruction.name, choice)} "
            return (text + _uses(action)).rstrip() + _flags(flags) + _access(access)
        case a.Replace(old, new):
            return f"replace {old} by {new}"
        case a.ForEach(packs, actions):
            return f"for each element of {_list(packs)}: {'; '.join(map(_action, actions))}"


def _opcode(name: str, choice: Chosen | a.Resized | None) -> str:
    if not isinstance(choice, a.Resized):
        return str(choice or name)
    extension = choice.extension
    return f"resize<{extension.name if isinstance(extension, Instruction) else extension}>"


def _uses(build: a.Build) -> str:
    return _list(f"mask({use.value})" if isinstance(use, a.Mask) else use for use in build.uses)


def _access(access: a.Access | None) -> str:
    if access is None:
        return ""
    return f" on {access.bits} bits at byte {access.offset} of {describe_path(access.source)}"


def _list(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def _flags(flags: a.Flags) -> str:
    groups = (*((each,) for each in flags.copied), *flags.shared)
    copied = [" & ".join(f"flags({describe_path(each.source)})" for each in g) for g in groups]
    words = [*copied, *flags.set, *(f"no {flag}" for flag in flags.cleared)]
    words += [] if flags.inherits else ["none inherited"]
    return f" [{', '.join(words)}]" if words else ""
