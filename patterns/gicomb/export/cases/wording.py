"""Words the tests of a candidate with the rule's own names, for comments and function names."""

from typing import NamedTuple

from gicomb.export.cases.naming import number_word, opcode_word, word
from gicomb.export.cases.phrases import Phrases, failure_word
from gicomb.export.cases.problem import Fails, Form, Test
from gicomb.matcher import checks as c
from gicomb.matcher.describe import describe_step
from gicomb.matcher.reads import parts_of
from gicomb.matcher.substitution import substituted
from gicomb.matcher.values import (
    ROOT,
    ComputedType,
    Element,
    Operand,
    Pack,
    Path,
    PredicateFrom,
    TypeFrom,
    operand_leading_to,
)
from gicomb.mir.builder import spell_flags
from gicomb.target.llt import describe_shapes

_LONGEST = 160
_VALUES = Operand | Pack | Element | TypeFrom | ComputedType | PredicateFrom


class Words(NamedTuple):
    slug: str
    """The end of a function's name."""
    text: str


class Wording:
    def __init__(self, form: Form) -> None:
        self._form, self._phrases = form, Phrases(self.operand, self._claim)
        self._inner = [each for path, each in form.matched.items() if path != ROOT]

    def instruction(self, path: Path) -> str:
        found = self._form.root if path == ROOT else self._form.matched.get(path)
        if path == ROOT or not found:
            return f"the def of {self.operand(operand_leading_to(path))}" if path else "the root"
        if [each.name for each in (self._form.root, *self._inner)].count(found.name) == 1:
            return f"the {found.name}"
        name = self._form.names.get(operand_leading_to(path))
        return f"the {found.name} that gives %{name}" if name else f"the inner {found.name}"

    def operand(self, place: Operand | Pack) -> str:
        names = self._form.names
        first: dict[object, str] = {
            k.first if isinstance(k, Pack) else k: name for k, name in names.items()
        }
        if name := names.get(place) or first.get(place):
            return f"%{name}"
        position = place.start if isinstance(place, Pack) else place.position
        if position == 0 and place.instruction:
            name = names.get(operand_leading_to(place.instruction))
            return f"%{name}" if name else f"the result of {self.instruction(place.instruction)}"
        which = "the last operand" if position < 0 else f"operand {position}"
        return f"{which} of {self.instruction(place.instruction)}"

    def _name(self, test: Test) -> str:
        """Gives the name of the first operand that a test reads, if it has one."""
        read = (part for part in parts_of(test) if isinstance(part, Operand | Pack))
        return next((word(self._form.names[at]) for at in read if at in self._form.names), "")

    def claim(self, test: Test) -> str:
        """Says that a test holds."""
        text = self._claim(test)
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."

    def _claim(self, test: Test) -> str:
        match test:
            case Fails(guard):
                return f"not ({self._claim(guard)})"
            case c.Condition():
                return self._phrases.condition(test, True)
            case c.Either(((c.Condition() as condition,),), True):
                return self._phrases.condition(condition, False)
            case c.Either(cases, negated):
                text = " or ".join(" and ".join(map(self._claim, case)) for case in cases)
                return f"not ({text})" if negated else text
            case c.InLanes(_, checks, some) | c.InElements(_, checks, some):
                part = "lane" if isinstance(test, c.InLanes) else "element"
                text = " and ".join(map(self._claim, checks))
                return f"{text} in {'some' if some else 'each'} {part}"
            case c.OpcodeIs() | c.OpcodeIn() | c.OpcodeFollows():
                path = test.instruction
                subject = self.operand(operand_leading_to(path)) if path else "the result"
                return f"{subject} comes from {_opcodes(test)}"
            case c.OperandCount(path, fewest, most):
                count = (
                    fewest
                    if fewest == most
                    else f"{fewest} to {most}"
                    if most
                    else f"{fewest} or more"
                )
                return f"{self.instruction(path)} has {count} operands"
            case c.FlagsAre(path, wanted, cleared):
                flags = [*spell_flags(wanted), *(f"no {each}" for each in spell_flags(cleared))]
                return f"{self.instruction(path)} has {' and '.join(flags)}"
            case c.SafeToFold(path):
                return f"{self.instruction(path)} can be moved to the root"
            case c.SameBlock(path):
                return f"{self.instruction(path)} is in the root's block"
            case c.SimpleAccess(path):
                return f"{self.instruction(path)} is neither volatile nor atomic"
            case c.Legal():
                return "the new instructions are legal"
            case c.SuitsMemory(opcode):
                return f"the memory operand suits a {opcode}"
            case c.OffsetFits(pointer, offset):
                other = "" if offset == pointer else f" or as {self._spelt(offset) or 'the offset'}"
                return f"the target's offsets are as wide as {self._spelt(pointer)}{other}"
            case c.Folds():
                return "the constants can be folded"
            case c.UserPredicate():
                return "each condition in its C++"
        return describe_step(substituted(test, self._spelt)).removeprefix("if ")

    def _spelt(self, part: object) -> str | None:
        return self._phrases.value(part) if isinstance(part, _VALUES) else None

    def failure(self, test: Test) -> Words:
        """Says that a test fails."""
        name, slug = self._name(test), _FAILURES.get(type(test), "no_match")
        text = f"it is not so that {self.claim(test)}"
        match test:
            case c.OpcodeIs(path) | c.OpcodeIn(path) | c.OpcodeFollows(path):
                name, slug = (
                    "",
                    f"not_{opcode_word(test.opcode)}" if isinstance(test, c.OpcodeIs) else slug,
                )
                subject = self.operand(operand_leading_to(path)) if path else "the result"
                text = f"{subject} does not come from {_opcodes(test)}"
            case c.SameOperand(one, other):
                name, slug = "", f"different_{name or 'operands'}"
                text = f"{self.operand(one)} is not {self.operand(other)}"
                if self.operand(one) == self.operand(other):
                    text = f"one use of {self.operand(one)} is another value"
            case c.IsConstant(at) | c.AreConstants(at) | c.IsFloatConstant(at, False):
                text = f"{self.operand(at)} is not a constant"
            case c.ConstantIs(at, number) | c.ImmediateIs(at, number):
                slug, text = f"not_{number_word(number)}", f"{self.operand(at)} is not {number}"
            case c.FloatIs(at, literal):
                text = f"{self.operand(at)} is not {literal.text}"
            case c.PredicateIs(_, predicate):
                slug, text = f"not_{predicate.name}", f"the predicate is not {predicate.name}"
            case c.TypeIs(at, llt):
                slug, text = f"not_{word(str(llt))}", f"the type of {self.operand(at)} is not {llt}"
            case c.ShapeIs(at, shapes):
                text = f"{self.operand(at)} is not {describe_shapes(shapes)}"
            case c.SameType(one, other):
                text = f"{self.operand(one)} and {self.operand(other)} differ in type"
            case c.FlagsAre(path, wanted, cleared):
                [flag] = spell_flags((*wanted, *cleared)[:1])
                slug = f"{'no' if wanted else 'has'}_{word(flag)}"
                text = f"{self.instruction(path)} {'lacks' if wanted else 'has'} {flag}"
            case c.Condition():
                slug, text = failure_word(test), self.claim(c.Either(((test,),), True))
            case c.InLanes(_, (inner,), False) | c.InElements(_, (inner,), False):
                return self.failure(inner)
            case c.Either((case,), True):
                text = self.claim(c.Either((case,)))
            case c.Legal():
                name, text = "", "the function is legalized, and a new instruction would be illegal"
            case c.CanReplace(old):
                name, text = "", f"the type or the bank of {self.operand(old)} forbids replacing it"
            case c.SafeToFold(path):
                text = f"a store comes between {self.instruction(path)} and the root"
            case c.SimpleAccess(path):
                text = f"{self.instruction(path)} is volatile"
        return Words(f"{name}_{slug}" if name else slug, text)


_FAILURES: dict[type, str] = {
    **dict.fromkeys((c.OpcodeIn, c.OpcodeFollows), "other_opcode"),
    **dict.fromkeys((c.IsConstant, c.AreConstants, c.IsFloatConstant), "not_constant"),
    **dict.fromkeys((c.PredicateIn, c.PredicateFollows), "other_predicate"),
    **dict.fromkeys((c.ShapeIs, c.SameType, c.TypeExists, c.HoldsFloats), "other_type"),
    c.OperandCount: "operand_count",
    c.IntrinsicIs: "other_intrinsic",
    c.FloatIs: "other_value",
    c.CanReplace: "cannot_replace",
    c.Folds: "cannot_fold",
    c.SafeToFold: "clobbered",
    c.SameBlock: "other_block",
    c.SimpleAccess: "volatile",
    c.OffsetFits: "offset_width",
    c.Legal: "illegal",
}


def _opcodes(check: c.FindsOpcode) -> str:
    if isinstance(check, c.OpcodeFollows):
        return "the opcode that goes with the other"
    names = [check.opcode] if isinstance(check, c.OpcodeIs) else [k.name for k in check.opcodes]
    return " or ".join(names)
