"""A block of C++ that is being written: its statements, its local variables and its facts."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gicomb.codegen.environment import environment
from gicomb.codegen.expressions import Expressions
from gicomb.export.cxx import text
from gicomb.export.cxx.facts import Facts
from gicomb.export.cxx.statements import (
    Block,
    Branches,
    Case,
    Require,
    Statement,
    Variable,
    Verbatim,
    declaration,
)
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Code, Operand, Pack, Path
from gicomb.target.instructions import SlotKind

_IN_SCOPE = """B MI MF MRI Observer CInfo Helper STI RuleConfig KB VT State OutMIs TII TRI RBI I J K
    APInt APFloat LLT EVT MVT Register Constant ConstantInt ConstantFP Type Value CmpInst KnownBits
    Intrinsic TargetOpcode MachineInstr MachineOperand SmallVector ArrayRef Op Access Use NULL EOF
    NAN INFINITY OVERFLOW UNDERFLOW DOMAIN DEBUG NDEBUG TypeSize ElementCount ICmpInst FCmpInst
    MachineIRBuilder MachineInstrBuilder MachineMemOperand LegalityQuery LegalizerInfo APIntOps
    TargetLowering DenormalMode FPOpFusion MachineFunctionProperties GStore Lane"""
"""The names that a local variable must not hide."""


class Names(NamedTuple):
    """What a `${name}` may stand for. `labels` has the root."""

    operands: Mapping[Operand | Pack, str]
    labels: Mapping[Path, str]
    data: str = "info"
    """The name of the match data that holds a function to build with, if one is needed."""
    literals: Collection[Operand] = ()
    """The operands for which a pattern has a literal."""


class Job:
    """What all the blocks of one piece of C++ share."""

    def __init__(self, candidate: Candidate, names: Names, release: int) -> None:
        self.candidate, self.names, self.release = candidate, names, release
        self.used: set[str] = set()
        self.headers: set[str] = set()
        self.titles = {**{at: name for name, at in candidate.bindings.items()}, **names.operands}
        self.spell = _spelling(release >= 23).render
        """Gives the C++ of a type or a predicate."""
        rewrite, guards = candidate.rewrite, tuple(guard for guard, _ in candidate.guards)
        self.parts = parts_of((*candidate.checks, *guards))
        """The checks and guards, and all that is within them."""
        found = (k for k in self.parts if isinstance(k, c.FindsConstant))
        self.constants = {each.operand for each in found}
        codes = (*rewrite.match_code, *rewrite.apply_code, *self.parts)
        pieces = (p for code in codes if isinstance(code, Code) for p in code.pieces)
        written = " ".join(piece for piece in pieces if isinstance(piece, str))
        self.users_words = frozenset(re.findall(r"\w+", written))

    def expansion(self, name: str) -> str:
        self.used.add(name)
        return f"${{{name}}}"


@cache
def _spelling(extended_llt: bool) -> Expressions:
    return Expressions(environment(), extended_llt)


class Scope:
    def __init__(self, job: Job, outer: "Scope | None" = None) -> None:
        self.job, self.outer = job, outer
        self.facts: Facts = Facts(job.candidate, outer.facts if outer else None)
        self.top: Scope = outer.top if outer else self
        self.trusts: bool = bool(outer and outer.trusts)
        """Whether the match has passed already, so that nothing need be tested."""
        self.homes: dict[Path | Operand | Pack, Scope] = dict(outer.homes) if outer else {}
        """The outermost block in which an instruction, or an element of a pack, can be read."""
        self.elements: dict[Operand, str] = dict(outer.elements) if outer else {}
        """The first operand of each pack that a loop goes over, with that loop's variable."""
        self.lane: str = outer.lane if outer else "0"
        self.loops: int = outer.loops if outer else 0
        self.known: dict[Hashable, str] = {}
        self.lambdas: dict[str, str] = outer.lambdas if outer else {}
        """The text of each lambda that comes before all statements, by its variable."""
        self.statements: list[Statement] = []
        self._early = 0
        """How many variables have been put before the first test."""
        self._taken: set[str] = outer._taken if outer else {*_IN_SCOPE.split(), *job.users_words}

    def inner(self) -> "Scope":
        return Scope(self.job, self)

    def identifier(self, title: str, suffix: str = "") -> str:
        """Makes a new name in CamelCase. It gets the suffix only if it is taken without."""
        stem = "".join(w[0].upper() + w[1:] for w in re.findall(r"[A-Za-z0-9]+", title))
        stem = stem if stem[:1].isalpha() else f"V{stem}"
        name, number = stem + suffix * (stem in self._taken), 1
        while name in self._taken:
            name = f"{stem}{suffix}{(number := number + 1)}"
        self._taken.add(name)
        return name

    def loop(self, packs: tuple[Pack, ...] = ()) -> tuple["Scope", str]:
        """Starts the body of a loop over packs, or else over lanes, and gives its variable."""
        body, index = self.inner(), "IJK"[self.loops] if self.loops < 3 else f"k{self.loops}"
        body.loops += 1
        body.lane = self.lane if packs else index
        for pack in packs:
            body.elements[pack.first], body.homes[pack.first] = index, body
        return body, index

    def end_loop(self, body: "Scope", index: str, count: str) -> None:
        self.block(
            f"for (unsigned {index} = 0; {index} != {text.compared(count)}; ++{index})", body
        )

    def home(self, place: Operand | Pack) -> "Scope":
        return self.homes.get(place) or self.homes.get(place.instruction, self.top)

    def is_given(self, place: Operand) -> bool:
        """Whether the patterns have found an operand, so that it may be read before any test."""
        names = self.job.names
        is_found = place in names.operands or (
            place.instruction in names.labels and self._has(place)
        )
        return is_found and self.home(place) is self.top

    def is_register_at_once(self, place: Operand) -> bool:
        """Whether an operand is given, and is a register with a type before any test."""
        opcodes, slots = (
            self.top.facts.opcodes.get(place.instruction, ()),
            self.top.facts.slots(place),
        )
        is_generic = all(each.opcode.startswith("G_") for each in opcodes)
        return (
            self.is_given(place) and is_generic and all(s.kind is SlotKind.REGISTER for s in slots)
        )

    def _has(self, place: Operand) -> bool:
        opcodes = self.facts.opcodes.get(place.instruction, ())
        return bool(opcodes) and all(
            0 <= place.position < each.arity and not each.intrinsic for each in opcodes
        )

    def find(self, key: Hashable) -> str | None:
        return self.known.get(key) or (self.outer.find(key) if self.outer else None)

    def local(
        self,
        key: Hashable,
        type: str,
        title: str,
        make: Callable[["Scope"], str],
        suffix: str = "",
        *,
        is_early: bool = False,
        may_move: bool = True,
    ) -> str:
        """Gives a variable of this block. An early one needs no test to have passed.

        `make` is given this block, since what an inner one has found out does not hold here.
        """
        if not (name := self.find(key)):
            value = make(self)
            name = self.known[key] = self.identifier(title, suffix)
            at = self._early if is_early else len(self.statements)
            self.statements.insert(at, Variable(type, name, value, may_move))
            self._early += is_early
        return name

    def declare(self, type: str, title: str, value: str = "", suffix: str = "") -> str:
        name = self.identifier(title, suffix)
        self.say(declaration(type, name, value))
        return name

    def say(self, statement: str) -> None:
        self.statements.append(statement)

    def verbatim(self, code: str) -> None:
        self.statements.append(Verbatim(code))

    def block(self, head: str, body: "Scope", tail: str | None = None) -> None:
        if body.statements or tail is not None:
            self.statements.append(Block(head, body.statements, tail))

    def branches(self, arms: Sequence[tuple[str, Callable[["Scope"], None]]]) -> None:
        """Writes the first arm whose test holds. The test of the last one is `true`."""
        kept = [(test, write) for test, write in arms if test != "false"]
        del kept[[test for test, _ in kept].index("true") + 1 :]
        if len(kept) == 1:
            return kept[0][1](self)
        written = []
        for test, write in kept:
            write(body := self.inner())
            written.append((test * (test != "true"), body.statements))
        return self.statements.append(Branches(written))

    def case(self, label: str, body: "Scope") -> None:
        self.statements.append(Case(label, body.statements))

    def extend(self, other: "Scope") -> None:
        self.statements += other.statements

    def require(self, test: str) -> None:
        for each in () if self.trusts else text.conjuncts(test):
            if each != "true" and Require(each) not in self.statements:
                self.statements.append(Require(each))

    def tests(self) -> list[str] | None:
        """Gives what this block requires, if it has no other statement."""
        tests = [each.test for each in self.statements if isinstance(each, Require)]
        return tests if len(tests) == len(self.statements) else None

    def as_test(self, title: str) -> str:
        """Gives an expression of the outer block for whether all that this one requires holds."""
        tests = self.tests()
        return f"{self.as_function(title)}()" if tests is None else text.all_of(tests)

    def as_function(self, title: str, parameters: str = "") -> str:
        """Declares a lambda in the outer block that does what `as_test` gives."""
        assert self.outer
        name = self.identifier(title)
        self.end_test()
        self.outer.block(f"auto {name} = [&]({parameters}) -> bool", self, ";")
        return name

    def end_test(self) -> None:
        last: list[str] = []
        while self.statements and isinstance(each := self.statements[-1], Require):
            last.insert(0, each.test)
            self.statements.pop()
        test = text.all_of(last)
        is_optional = test[0].isupper() and test.isidentifier()
        self.say(f"return bool({test});" if is_optional else f"return {test};")
