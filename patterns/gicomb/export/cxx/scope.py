"""A block of C++ that is being written: its statements, its local variables and its facts."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import NamedTuple

from gicomb.codegen.environment import environment
from gicomb.codegen.expressions import Expressions
from gicomb.export.cxx import text
from gicomb.export.cxx.facts import Facts
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Code, Operand, Pack, Path

_IN_SCOPE = """B MI MF MRI Observer CInfo Helper STI RuleConfig KB VT State OutMIs TII TRI RBI I J K
    APInt APFloat LLT EVT MVT Register Constant ConstantInt ConstantFP Type Value CmpInst KnownBits
    Intrinsic TargetOpcode MachineInstr MachineOperand SmallVector ArrayRef Op Access Use NULL EOF
    NAN INFINITY OVERFLOW UNDERFLOW DOMAIN DEBUG NDEBUG"""
"""The names that a local variable must not hide."""


class Names(NamedTuple):
    """What a `${name}` may stand for. `labels` has the root."""

    operands: Mapping[Operand | Pack, str]
    labels: Mapping[Path, str]
    data: str = "info"
    """The name of the match data that holds a function to build with, if one is needed."""


class Job:
    """What all the blocks of one piece of C++ share."""

    def __init__(
        self, candidate: Candidate, names: Names, release: int, draft: "Job | None" = None
    ) -> None:
        self.candidate, self.names, self.release = candidate, names, release
        self.used: set[str] = set()
        self.headers: set[str] = set()
        self.reads = Counter[Hashable]()
        self.draft_reads = draft.reads if draft else None
        """How often an earlier run read each variable. One that is read once is not declared."""
        self.titles = {**{at: name for name, at in candidate.bindings.items()}, **names.operands}
        self.spell = _spelling(release >= 23).render
        """Gives the C++ of a type or a predicate."""
        rewrite, guards = candidate.rewrite, tuple(guard for guard, _ in candidate.guards)
        codes = (*rewrite.match_code, *rewrite.apply_code, *parts_of(guards))
        pieces = (p for code in codes if isinstance(code, Code) for p in code.pieces)
        written = " ".join(piece for piece in pieces if isinstance(piece, str))
        self.users_words = frozenset(re.findall(r"\w+", written))
        self._taken = {*_IN_SCOPE.split(), *self.users_words}

    def expansion(self, name: str) -> str:
        self.used.add(name)
        return f"${{{name}}}"

    def identifier(self, title: str, suffix: str = "") -> str:
        """Makes a new name in CamelCase. It gets the suffix only if it is taken without."""
        stem = "".join(w[0].upper() + w[1:] for w in re.findall(r"[A-Za-z0-9]+", title))
        stem = stem if stem[:1].isalpha() else f"V{stem}"
        name, number = stem + suffix * (stem in self._taken), 1
        while name in self._taken:
            name = f"{stem}{suffix}{(number := number + 1)}"
        self._taken.add(name)
        return name


@cache
def _spelling(extended_llt: bool) -> Expressions:
    return Expressions(environment(), extended_llt)


class _Require(NamedTuple):
    test: str


class _Block(NamedTuple):
    head: str
    body: "Scope"
    tail: str | None
    """What follows the closing brace. With None, a single statement needs no braces."""


class _Case(NamedTuple):
    label: str
    body: "Scope"


class _Verbatim(NamedTuple):
    code: str


class Scope:
    def __init__(self, job: Job, outer: "Scope | None" = None) -> None:
        self.job, self.outer = job, outer
        self.facts: Facts = Facts(job.candidate, outer.facts if outer else None)
        self.top: Scope = outer.top if outer else self
        self.trusts: bool = bool(outer and outer.trusts)
        """Whether the match has passed already, so that nothing need be tested."""
        self.homes: dict[Path | Operand, Scope] = dict(outer.homes) if outer else {}
        """The outermost block in which an instruction, or an element of a pack, can be read."""
        self.elements: dict[Operand, str] = dict(outer.elements) if outer else {}
        """The first operand of each pack that a loop goes over, with that loop's variable."""
        self.lane: str = outer.lane if outer else "0"
        self.loops: int = outer.loops if outer else 0
        self.known: dict[Hashable, str] = {}
        self._items: list[str | _Require | _Block | _Case | _Verbatim] = []

    def inner(self) -> "Scope":
        return Scope(self.job, self)

    def loop(self, packs: tuple[Pack, ...] = ()) -> tuple["Scope", str]:
        """Starts the body of a loop over packs, or else over lanes, and gives its variable."""
        body, index = self.inner(), "IJK"[self.loops] if self.loops < 3 else f"K{self.loops}"
        body.loops += 1
        body.lane = self.lane if packs else index
        for pack in packs:
            body.elements[pack.first], body.homes[pack.first] = index, body
        return body, index

    def end_loop(self, body: "Scope", index: str, count: str) -> None:
        self.block(f"for (unsigned {index} = 0; {index} != {text.operand(count)}; ++{index})", body)

    def home(self, place: Operand | Pack) -> "Scope":
        return self.homes.get(place) or self.homes.get(place.instruction, self.top)

    def find(self, key: Hashable) -> str | None:
        return self.known.get(key) or (self.outer.find(key) if self.outer else None)

    def local(
        self, key: Hashable, type: str, title: str, make: Callable[[], str], suffix: str = ""
    ) -> str:
        """Gives a variable of this block, or just its value if that is read only once."""
        job, counted = self.job, (key, self.top.trusts)
        job.reads[counted] += 1
        if job.draft_reads and job.draft_reads[counted] == 1:
            return make()
        if not (name := self.find(key)):
            name = self.known[key] = self.declare(type, title, make(), suffix)
        return name

    def declare(self, type: str, title: str, value: str = "", suffix: str = "") -> str:
        name = self.job.identifier(title, suffix)
        self.say(f"{type}{' ' * (type[-1] not in '*&')}{name}{' = ' * bool(value)}{value};")
        return name

    def say(self, statement: str) -> None:
        self._items.append(statement)

    def verbatim(self, code: str) -> None:
        self._items.append(_Verbatim(code))

    def block(self, head: str, body: "Scope", tail: str | None = None) -> None:
        if body._items or tail is not None:
            self._items.append(_Block(head, body, tail))

    def case(self, label: str, body: "Scope") -> None:
        self._items.append(_Case(label, body))

    def switch(self, subject: str, cases: "Scope") -> None:
        self._items.append(_Block(f"switch ({subject})", cases, ""))

    def extend(self, other: "Scope") -> None:
        self._items += other._items

    def require(self, test: str) -> None:
        if test != "true" and not self.trusts and _Require(test) not in self._items:
            self._items.append(_Require(test))

    def as_test(self, title: str) -> str:
        """Gives an expression of the outer block for whether all that this one requires holds."""
        if all(isinstance(item, _Require) for item in self._items):
            return text.all_of(item.test for item in self._items if isinstance(item, _Require))
        return f"{self.as_function(title)}()"

    def as_function(self, title: str, parameters: str = "") -> str:
        """Declares a lambda in the outer block that does what `as_test` gives."""
        assert self.outer
        name = self.job.identifier(title)
        self.end_test()
        self.outer.block(f"auto {name} = [&]({parameters}) -> bool", self, ";")
        return name

    def end_test(self) -> None:
        last: list[str] = []
        while self._items and isinstance(item := self._items[-1], _Require):
            last.insert(0, item.test)
            self._items.pop()
        self.say(f"return {text.all_of(last)};")

    def is_empty(self) -> bool:
        return not self._items

    def lines(self, indent: int = 0) -> list[str]:
        lines: list[str] = []
        pad, tests = " " * indent, []
        for item in (*self._items, None):
            if isinstance(item, _Require):
                tests.append(text.negated(item.test))
                continue
            if tests:
                lines += [*text.wrapped(f"if ({text.any_of(tests)})", indent)]
                lines.append(f"{pad}  return false;")
                tests = []
            if isinstance(item, _Verbatim):
                lines += [pad * bool(line) + line for line in item.code.split("\n")]
            elif isinstance(item, _Block):
                lines += _block_lines(item, indent)
            elif isinstance(item, _Case):
                lines += [f"{pad[2:]}case {item.label}:", *item.body.lines(indent)]
            elif item:
                lines += text.wrapped(item, indent)
        return lines


def _block_lines(block: _Block, indent: int) -> list[str]:
    head, body, tail = block
    is_bare = tail is None and [type(item) for item in body._items] == [str]
    first = text.wrapped(head, indent)
    if is_bare:
        return first + body.lines(indent + 2)
    first[-1] = f"{first[-1]} {{" if head else " " * indent + "{"
    return [*first, *body.lines(indent + 2), " " * indent + "}" + (tail or "")]
