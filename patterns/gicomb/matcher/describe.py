"""Checks and actions in words, for dumps and messages."""

from gicomb.matcher import checks as c
from gicomb.matcher.actions import (
    Action,
    Build,
    BuildConstant,
    Flags,
    Immediate,
    NewRegister,
    Replace,
)
from gicomb.matcher.values import Computed, Operand, Pack, Path, Temp, TypeFrom, operand_leading_to
from gicomb.target.llt import ANY_SHAPE, describe_shapes


def describe_path(path: Path) -> str:
    """Returns `root`, or for example `def(root.2)` for the def of the root's operand 2."""
    return f"def({describe_value(operand_leading_to(path))})" if path else "root"


def describe_value(value: object) -> str:
    match value:
        case Operand(instruction, position):
            return f"{describe_path(instruction)}.{position if position >= 0 else 'last'}"
        case Pack(instruction, start):
            return f"{describe_path(instruction)}.{start}..."
        case Temp(number):
            return f"%{number}"
        case TypeFrom(operand, how):
            return f"{'type' if how == 'same' else how}({describe_value(operand)})"
        case Computed(operator, args):
            return f"({operator} {_list(args)})"
        case Immediate(constant):
            return describe_value(constant)
    return str(value)


def describe_test(test: c.Check | c.Guard) -> str:
    match test:
        case c.OpcodeIs(instruction, opcode):
            return f"{describe_path(instruction)} is {opcode}"
        case c.OperandCount(instruction, fewest, most):
            bounds = f"at least {fewest}" if most is None else f"{fewest} to {most}"
            return (
                f"{describe_path(instruction)} has {fewest if fewest == most else bounds} operands"
            )
        case c.FlagsAre(instruction, set_flags, cleared):
            return f"{describe_path(instruction)} has{_flags(Flags((), set_flags, cleared))}"
        case c.IntrinsicIs(operand, intrinsic):
            return f"{describe_value(operand)} is int_{intrinsic}"
        case c.TypeIs(operand, llt):
            return f"{describe_value(operand)} has type {llt}"
        case c.ShapeIs(operand, shapes):
            shape = "a register with a type" if shapes == ANY_SHAPE else describe_shapes(shapes)
            return f"{describe_value(operand)} is {shape}"
        case c.SameType(operand, other):
            return f"{describe_value(operand)} has the type of {describe_value(other)}"
        case c.IsConstant(operand):
            return f"{describe_value(operand)} is a constant"
        case c.ConstantIs(operand, value) | c.ImmediateIs(operand, value):
            return f"{describe_value(operand)} == {value}"
        case c.FloatIs(operand, literal):
            return f"{describe_value(operand)} == {literal.text}"
        case c.PredicateIs(operand, predicate):
            return f"{describe_value(operand)} is {predicate.name}"
        case c.SameOperand(first, second):
            return f"{describe_value(first)} is {describe_value(second)}"
        case c.Condition(name, registers, constants):
            return f"({name} {_list((*registers, *constants))})"
        case c.UserPredicate(code):
            return f"the C++ at {code.span} returns true"
        case c.CanReplace(old, new):
            return f"{describe_value(new)} can replace {describe_value(old)}"
        case c.SafeToFold(instruction):
            return f"{describe_path(instruction)} is safe to fold"
        case c.Legal(opcode, types):
            return f"{opcode} is legal for {_list(types)}"


def describe_action(action: Action) -> str:
    match action:
        case NewRegister(temp, llt):
            return f"new {describe_value(temp)}: {describe_value(llt)}"
        case BuildConstant(result, value):
            return f"{describe_value(result)} = {action.opcode} {describe_value(value)}"
        case Build(instruction, defs, uses, flags):
            results = f"{_list(defs)} = " if defs else ""
            return f"{results}{instruction.name} {_list(uses)}".rstrip() + _flags(flags)
        case Replace(old, new):
            return f"replace {describe_value(old)} by {describe_value(new)}"


def _list(values: tuple[object, ...]) -> str:
    return ", ".join(map(describe_value, values))


def _flags(flags: Flags) -> str:
    copied = [f"flags({describe_path(path)})" for path in flags.copied]
    words = [*copied, *flags.set, *(f"no {flag}" for flag in flags.cleared)]
    return f" [{', '.join(words)}]" if words else ""
