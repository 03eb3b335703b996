"""The forms of a rule: one stock match and apply for each candidate and choice of opcodes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs

from gicomb.export.cxx.writer import Cxx, Names, write_predicate, write_rewrite
from gicomb.export.tablegen import stock
from gicomb.export.tablegen.apply import apply_patterns
from gicomb.export.tablegen.match import Match, opcode_choices
from gicomb.export.tablegen.match_data import initializers
from gicomb.export.tablegen.names import identifier
from gicomb.export.tablegen.overlap import Demands
from gicomb.export.tablegen.plan import Plan
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT
from gicomb.target.releases import FUSED_CODE

_ON_TYPES = (
    c.TypeIs
    | c.ShapeIs
    | c.SameType
    | c.PredicateIs
    | c.PredicateIn
    | c.HoldsFloats
    | c.OffsetFits
    | c.Legal
)


class Form:
    def __init__(self, match: Match, model: Candidate) -> None:
        """The checks are put in the order of `model`, so that operand orders share their C++."""
        self.match, self.candidate = match, match.candidate
        self.apply = apply_patterns(match)
        """The patterns of the apply, or None if it is C++."""
        self._in_order = _in_order_of(model, match)
        self.data = match.names.pool.fresh("info")

    @property
    def tests(self) -> list[c.Check | c.Guard]:
        """All that the patterns leave to C++. `GIReplaceReg` has a guard of its own."""
        checks = (check for check in self._in_order.checks if check in self.match.checks)
        tests: list[c.Check | c.Guard] = [*checks, *(guard for guard, _ in self.match.guards)]
        if not self.apply:
            return tests
        pairs = [{each.old, each.new} for each in tests if isinstance(each, c.CanReplace)]
        tests = [each for each in tests if not isinstance(each, c.CanReplace)]
        # That guard compares the types too, but only after any test that relies on them.
        is_implied = (isinstance(k, c.SameType) and {k.operand, k.other} in pairs for k in tests)
        return [] if all(is_implied) else tests

    def build_in_code(self) -> None:
        self.apply = None
        del self.code

    @cached_property
    def code(self) -> Cxx:
        """The C++ of this form, or `Unsayable`. A plan that is only tried never needs it."""
        names = Names(self.match.operands, self.match.labels, self.data, self.match.literals)
        write = write_predicate if self.apply else write_rewrite
        code = write(self._in_order, self.tests, names, self.match.release)
        if fresh := initializers(self.candidate, self.match.release):
            # Where the two are one function, the start of the match is that of the apply too.
            if code.match or self.match.release < FUSED_CODE:
                code = code._replace(match="\n".join([*fresh, code.match or "return true;"]))
            else:
                code = code._replace(apply="\n".join([*fresh, code.apply]))
        for other in reversed(self.yields_to):
            code = self._unless(other, code)
        return code

    @property
    def yields_to(self) -> tuple[Candidate, ...]:
        return self.match.plan.yields_to.get(self.candidate, ())

    def _unless(self, other: Candidate, code: Cxx) -> Cxx:
        """Makes the match code fail where another candidate, with the same root, would fire."""
        checks = [k for k in other.checks if not (isinstance(k, c.OpcodeIn) and not k.instruction)]
        guards = (guard for guard, _ in other.guards)
        tests = [*checks, *guards, *map(c.UserPredicate, other.rewrite.match_code)]
        names = Names({}, {ROOT: self.match.labels[ROOT]}, self.data)
        theirs = write_predicate(other, tests, names, self.match.release)
        lambdas = tuple(dict.fromkeys((*code.lambdas, *theirs.lambdas)))
        lines = [
            f"// {identifier(other.rule.name)} comes first, but llvm-tblgen tries it later.",
            "if ([&]() -> bool {",
            *(f"  {line}".rstrip() for line in (theirs.match or "return true;").split("\n")),
            "}())",
            "  return false;",
            code.match or "return true;",
        ]
        return code._replace(
            match="\n".join(lines),
            used=code.used | theirs.used,
            headers=(*code.headers, *theirs.headers),
            lambdas=lambdas,
        )

    @property
    def has_predicate(self) -> bool:
        """Whether llvm-tblgen takes C++ of this form for a test on the root, which rules share."""
        is_apart = self.apply is not None or self.match.release < FUSED_CODE
        return is_apart and bool(self.code.match)

    @property
    def needs_patterns_first(self) -> bool:
        """Whether it would be wrong to run its predicate when only the root's opcode is known."""
        if not self.has_predicate:
            return False
        places = self.match.operands.items()
        of_root = {self.match.labels[ROOT], *(n for at, n in places if at.instruction == ROOT)}
        is_simple = all(map(_computes_nothing, self.tests)) and self.code.used <= of_root
        root = self.match.lines[ROOT].operands
        has_values = self.match.ties or any(arg.value is not None for arg in root)
        return bool(len(self.match.opcodes) > 1 or has_values) and not is_simple

    @cached_property
    def ranked(self) -> Candidate:
        return self.match.as_ranked(self.has_predicate)

    @cached_property
    def demands(self) -> Demands:
        return Demands(self.candidate, self.match.opcodes)


def forms_of(candidates: Sequence[Candidate], plan: Plan, release: int) -> list[Form]:
    """Raises `Unsayable` if neither patterns nor C++ can say a part of the rule."""
    for alternative in dict.fromkeys(each.alternative for each in candidates):
        stock.require_buildable(alternative.builds, release)
    models = {each.alternative: each for each in reversed(candidates)}
    forms = [
        Form(Match(candidate, opcodes, plan, release), models[candidate.alternative])
        for candidate in candidates
        for opcodes in opcode_choices(candidate, plan, release)
    ]
    # llvm-tblgen runs a predicate that two forms share before their patterns. It never does that
    # to the match code of an apply in C++.
    keys = [
        (f.candidate.root.opcode, f.code.match) if f.needs_patterns_first else None for f in forms
    ]
    counts = Counter(keys)
    for form, key in zip(forms, keys, strict=True):
        if key and counts[key] > 1 and form.apply and release >= FUSED_CODE:
            form.build_in_code()
    return forms


def _computes_nothing(test: c.Check | c.Guard) -> bool:
    """Such a test is safe at any types, while arithmetic on constants needs them to agree."""
    is_plain = isinstance(test, _ON_TYPES | c.IsConstant | c.ConstantIs)
    return is_plain or (isinstance(test, c.Condition) and not test.constants)


def _in_order_of(model: Candidate, match: Match) -> Candidate:
    own = match.candidate
    if any(isinstance(check, c.FindsOpcode | c.OperandCount) for check in match.checks):
        return own  # Later checks read the instructions that these find.
    order = {key: position for position, key in enumerate(_keys(model).values())}
    keys = _keys(own)
    if not all(keys[check] in order for check in match.checks):
        return own
    checks = sorted(own.checks, key=lambda check: order.get(keys[check], -1))
    return attrs.evolve(own, checks={check: own.checks[check] for check in checks})


def _keys(candidate: Candidate) -> dict[c.Check, object]:
    """Tells each check by the text that it comes from, which is the same in each operand order."""
    kinds: Iterable[tuple[c.Check, object]] = (
        (check, (type(check), None if isinstance(check, c.SameOperand) else span))
        for check, span in candidate.checks.items()
    )
    seen, keys = Counter[object](), dict[c.Check, object]()
    for check, kind in kinds:
        keys[check] = kind, seen[kind]
        seen[kind] += 1
    return keys
