"""Says in words why one test of a rule failed, for `gicomb try --why`."""

from gicomb.codegen.forms import opcodes_of
from gicomb.codegen.trace import Failure, Found
from gicomb.matcher import checks
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.lower_values import widest
from gicomb.matcher.values import Code, Constant, operands_in
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.builtins import AT_LEAST
from gicomb.target.llt import describe_shapes
from gicomb.target.target import Predicate


def reason_for(failure: Failure) -> str:
    test, found = failure.step.test, failure.operands
    match test:
        case None:
            return "the rule is disabled"
        case Predicate(record):
            return f"the subtarget does not have {record.name}"
        case Code() | checks.UserPredicate():
            return "this C++ returned false"
        case checks.OpcodeIs(_, opcode):
            return f"wanted {opcode}, found {_instruction(failure)}"
        case checks.OpcodeIn(_, opcodes):
            wanted = " or ".join(each.name for each in opcodes)
            return f"wanted {wanted}, found {_instruction(failure)}"
        case checks.OpcodeFollows():
            return f"wanted the opcode that this set has elsewhere, found {_instruction(failure)}"
        case checks.IsConstant():
            return f"wanted a constant, found {_source(found[0])}"
        case checks.AreConstants():
            return f"wanted a constant in every lane, found {_source(found[0])}"
        case checks.IsFloatConstant(_, is_nan):
            return f"wanted {'a NaN' if is_nan else 'a float constant'}, found {_source(found[0])}"
        case checks.ConstantIs(_, value) | checks.ImmediateIs(_, value):
            wide = " (a literal matches at most 64 bits)" * (found[0].value == str(value))
            return f"wanted {value}, found {found[0].value or found[0].operand}{wide}"
        case checks.FloatIs(_, literal):
            return f"wanted {literal.text}, found {_source(found[0])}"
        case checks.PredicateIs(_, predicate):
            return f"wanted {predicate.name}, found {found[0].operand}"
        case checks.PredicateIn(_, predicates):
            wanted = " or ".join(each.name for each in predicates)
            return f"wanted {wanted}, found {found[0].operand}"
        case checks.PredicateFollows():
            return f"this does not follow from {found[-1].operand}: found {found[0].operand}"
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
        case checks.Condition() if test.row.asks is Asks.TARGET:
            return f"the target or the pass says no{_values(failure)}"
        case checks.Condition() if test.row.asks is Asks.VALUE:
            return f"no analysis shows this{_values(failure)}"
        case checks.Condition(constants=(width, int(bits))) if _needs_width(test, width):
            return f"this needs at least {bits} bits, found {', '.join(map(_typed, found))}"
        case checks.Condition():
            return f"this does not hold{_values(failure)}"
        case checks.Either(_, negated=True):
            return f"what this rules out is so{_values(failure)}"
        case checks.Either():
            return f"none of these holds{_values(failure)}"
        case checks.InLanes() if all(each.value for each in found):
            return f"this does not hold{_values(failure)}"  # A scalar or a splat has one value.
        case checks.InLanes(some=some):
            return f"this {'holds in no' if some else 'fails in some'} lane{_values(failure)}"
        case checks.InElements(some=some):
            where = "holds for no" if some else "fails for some"
            return f"this {where} element in {failure.instruction}"
        case checks.TypeExists():
            return f"there is no such type{_values(failure)}"
        case checks.Folds():
            return f"this is poison, undefined behaviour or cannot be folded{_values(failure)}"
        case checks.CanReplace() if len(found) < 2:
            return "the type, bank or class of some replacement is not that of its result"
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
        case checks.OffsetFits():
            return "this pointer is wider than its offsets, which the rule does not allow for"
        case checks.HoldsFloats():
            return "no float has the width that this constant would get"
        case Rewrite():
            return "the target wanted this form when it chose banks for a rule's new code"
        case checks.Legal(opcode, choice=choice):
            built = " or ".join(each.name for each in opcodes_of(choice)) if choice else opcode
            return f"the function is legalized, and this {built} would not be legal"


def _needs_width(test: checks.Condition, width: Constant) -> bool:
    """Whether a check asks for a least width, as one does that a condition's literals fit."""
    names = tuple(operands_in(width))
    return test.row is AT_LEAST and bool(names) and width == widest(names)


def _values(failure: Failure) -> str:
    values = [f"{f.operand} = {f.value}" if f.value else _source(f) for f in failure.operands]
    shown = "; ".join(values) or failure.instruction
    return shown and f" for {shown}"


def _instruction(failure: Failure) -> str:
    return _source(failure.operands[0]) if failure.operands else failure.instruction


def _source(found: Found) -> str:
    return found.definition or found.operand


def _typed(found: Found) -> str:
    return f"{found.operand}({found.type})" if found.type else found.operand
