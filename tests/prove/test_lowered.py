"""The prover's verdict follows a candidate's checks, and not the patterns that they came from.

Each check of each candidate of the library is dropped or altered in turn, as a fault in lowering
might do.
"""

import gc
import random
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

import attrs
import pytest

from gicomb.matcher import checks as c
from gicomb.matcher.actions import NewRegister
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import Unestablished, outlines, without_source
from gicomb.prove import prover
from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.read_claims import read_claims
from gicomb.rules.load import open_rules
from gicomb.rules.operands import InstructionOperand
from gicomb.rules.patterns import Pattern
from gicomb.rules.rule import Alternative, Rule
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import Instruction
from tests.prove.test_command import HEADER
from tests.support.matchers import PREAMBLE

LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"
VARIADIC = """
def last_lane : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_BUILD_VECTOR $a, $b, $c), 2)), (apply (GIReplaceReg $d, $c))>;
def swap_lanes : GICombineRule<(defs root:$d),
  (match (G_MERGE_VALUES GIScalar:$d, (G_BSWAP i16:$a), (G_BSWAP $b))),
  (apply (G_BSWAP $d, (i32 (G_MERGE_VALUES $b, $a))))>;
def rejoin : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES GIVariadic<2, 3>:$parts, GIScalar:$x), (G_MERGE_VALUES $d, $parts)),
  (apply (GIReplaceReg $d, $x))>;
"""
"""The library has no rule that counts operands."""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("lowered") / "rules.td"
    path.write_text(LIBRARY.read_text() + VARIADIC)
    return open_rules(path)


@pytest.fixture(scope="module")
def candidates(book):
    return [each for rule in chosen_rules(book, None) for each in lower(rule)]


@pytest.fixture
def verdict(monkeypatch):
    """Verifies a rule as if lowering had given it this one candidate, with these checks."""

    def verify(candidate, checks, **signatures):
        lowered = without_source(candidate)
        known = {**lowered.signatures, **{(name, None): i for name, i in signatures.items()}}
        faulty = lowered._replace(checks=tuple(checks), signatures=known)
        monkeypatch.setattr(prover, "lower", lambda rule: [candidate])
        monkeypatch.setattr(prover, "without_source", lambda _: faulty)
        return prover.verify_one(candidate.rule, Settings(widths=(4, 8)))

    return verify


def replaced(checks, old, *new):
    return [each for check in checks for each in (new if check == old else [check])]


def each_check(candidates, kinds):
    """Yields each check of these kinds, and a function that puts other checks in its place."""
    for candidate in candidates:
        for check in candidate.checks:
            if isinstance(check, kinds):
                yield candidate, check, partial(replaced, candidate.checks, check)


def instruction_named(book, name):
    record = book.records.lookup(name)
    return record and book.target.instruction(record)


@pytest.mark.solver_bound
def test_the_rules_are_proved_with_all_their_checks(candidates, verdict):
    assert {verdict(each, each.checks).verdict for each in candidates} == {"proved"}


def test_the_prover_is_handed_no_way_to_the_patterns(candidates):
    pending, seen = [without_source(each) for each in candidates], set()
    while pending:
        found = pending.pop()
        assert not isinstance(found, Rule | Alternative | Pattern | InstructionOperand)
        if id(found) not in seen and not isinstance(found, type | Instruction):
            seen.add(id(found))
            pending += gc.get_referents(found)
    assert len(seen) > 10 * len(candidates)


def test_a_dropped_opcode_or_count_is_refused(candidates, verdict):
    dropped = Counter()
    for candidate, check, instead in each_check(candidates, c.OpcodeIs | c.OperandCount):
        result = verdict(candidate, instead())
        assert result.verdict == "unsupported" and "no check establishes" in result.reason
        dropped[type(check)] += 1
    assert dropped[c.OpcodeIs] > 100 and dropped[c.OperandCount] > 0


def test_a_check_that_comes_too_late_is_refused(candidates, verdict):
    late = 0
    for candidate, check, instead in each_check(candidates, c.OpcodeIs):
        if any(getattr(k, "operand", [None])[0] == check.instruction for k in candidate.checks):
            assert "no check establishes" in verdict(candidate, [*instead(), check]).reason
            late += 1
    assert late > 50


@pytest.mark.solver_bound
def test_a_changed_opcode_is_never_still_proved(book, candidates, verdict):
    """None of the rules stays true when a nested instruction becomes one of these."""
    verdicts = Counter()
    for candidate, check, instead in each_check(candidates, c.OpcodeIs):
        sources = len(candidate.matched[check.instruction].operands) - 1
        name = {1: "G_CTLZ", 2: "G_SMULH"}.get(sources, "G_FSHR")
        changed = instead(attrs.evolve(check, opcode=name))
        result = verdict(candidate, changed, **{name: instruction_named(book, name)})
        verdicts[result.verdict] += 1
        if result.counterexample:
            assert name in [each.opcode for each in result.counterexample.matched]
    assert verdicts["proved"] == 0 and verdicts["refuted"] > 200


@pytest.mark.solver_bound
def test_any_changed_opcode_gets_a_verdict(book, candidates, verdict):
    instructions = [found for name in sorted(SEMANTICS) if (found := instruction_named(book, name))]
    rng, verdicts = random.Random(0), Counter()
    for candidate, check, instead in each_check(candidates, c.OpcodeIs):
        other = rng.choice(instructions)
        changed = instead(attrs.evolve(check, opcode=other.name))
        verdicts[verdict(candidate, changed, **{other.name: other}).verdict] += 1
    assert min(verdicts["refuted"], verdicts["unsupported"]) > 20


def test_a_changed_count_is_what_is_decided(candidates, verdict):
    found = {}
    for candidate, check, instead in each_check(candidates, c.OperandCount):
        for step in (-1, 1):
            count = check.fewest + step
            result = verdict(candidate, instead(attrs.evolve(check, fewest=count, most=count)))
            found[candidate.rule.name, check.instruction, step] = result.verdict
            if candidate.rule.name == "last_lane" and step > 0:
                assert {t.lanes for each in result.proved for _, t in each} == {0, 4}
    # A fourth lane does not move the third, and `rejoin` is written for three parts too.
    assert {key for key, verdict in found.items() if verdict == "proved"} == {
        ("last_lane", (1,), 1),
        ("rejoin", (), 1),
        ("rejoin", (1,), 1),
    }
    assert found["last_lane", (1,), -1] == "unsupported"


@pytest.mark.solver_bound
def test_a_dropped_check_on_values_or_types_loses_the_proof(candidates, verdict):
    """Apart from the checks for one use, these few are all that no rule needs to be right."""
    needless = set()
    for candidate, check, instead in each_check(candidates, c.Check):
        result = verdict(candidate, instead())
        if isinstance(check, c.IsConstant):
            assert "is a constant" in result.reason
        elif result.verdict == "proved" and not (
            isinstance(check, c.Condition) and check.row.sole_use
        ):
            needless.add((candidate.rule.name, type(check).__name__))
    assert needless == {
        ("sign_survives_ashr", "SameType"),
        ("low_bits_cleared", "FlagsAre"),
        ("select_of_equals", "ShapeIs"),
        ("umin_out_of_reach", "InLanes"),
        ("rejoin", "ShapeIs"),
    }


def test_an_intrinsic_is_known_only_by_its_check(llvm, tmp_path):
    (tmp_path / "rule.td").write_text(
        PREAMBLE + "def r : GICombineRule<(defs root:$d),"
        " (match (int_ctpop $n, $x), (G_AND $d, $n, 0)), (apply (G_CONSTANT $d, 0))>;"
    )
    (rule,) = chosen_rules(open_rules(tmp_path / "rule.td", llvm=llvm.prefix), ["r"])
    lowered = without_source(lower(rule)[0])
    assert outlines(lowered)[1,].instruction.name == "int_ctpop"
    checks = tuple(check for check in lowered.checks if not isinstance(check, c.IntrinsicIs))
    with pytest.raises(Unestablished):
        outlines(lowered._replace(checks=checks))


def test_an_impossible_alternative_is_decided_by_its_checks(tmp_path, verdict):
    """The second alternative is wrong, and only its types keep it from firing."""
    (tmp_path / "rule.td").write_text("""
        include "gicomb/Prelude.td"
        def copy : GICombinePatFrag<(outs root:$r), (ins $x),
          [(pattern (G_ADD $r, $x, 0)), (pattern (G_SUB i8:$r, $x, i4:$y))]>;
        def r : GICombineRule<(defs root:$d), (match (copy $d, $x)), (apply (COPY $d, $x))>;""")
    (rule,) = chosen_rules(open_rules(tmp_path / "rule.td"), ["r"])
    assert prover.verify_one(rule, Settings(widths=(8,))).verdict == "proved"
    wrong = lower(rule)[1]
    assert verdict(wrong, wrong.checks).verdict == "vacuous"
    for _, _, instead in each_check([wrong], c.TypeIs):
        assert verdict(wrong, instead()).verdict == "refuted"


def test_a_freeze_may_choose_afresh_only_under_the_guard_on_its_block(tmp_path):
    (tmp_path / "rule.td").write_text(f"""{HEADER}
        def r : GICombineRule<(defs root:$d),
          (match (G_FREEZE i8:$d, (G_FREEZE $x):$f), (GIHasOneUse $f)), (apply (G_FREEZE $d, $x))>;
        """)
    (rule,) = chosen_rules(open_rules(tmp_path / "rule.td"), ["r"])
    lowered = without_source(lower(rule)[0])
    guards = tuple(guard for guard in lowered.guards if not isinstance(guard, c.SameBlock))
    claims = map(read_claims, (lowered, lowered._replace(guards=guards)))
    assert [decide(each, Settings()).verdict for each in claims] == ["proved", "refuted"]


def test_the_root_is_the_opcode_of_the_tree(book, candidates):
    other = instruction_named(book, "G_SMULH")
    binary = [each for each in candidates if each.root.name in ("G_ADD", "G_SUB", "G_AND")]
    for lowered in map(without_source, binary):
        signatures = {**lowered.signatures, (other.name, None): other}
        (claim,) = read_claims(lowered._replace(root=other.name, signatures=signatures))
        assert claim.root.opcode == other.name
    assert len(binary) > 20


def test_a_rewrite_that_loses_a_step_is_not_proved(candidates):
    dropped = 0
    for lowered in map(without_source, candidates):
        rewrite = lowered.rewrite
        faulty = [rewrite._replace(erases_root=False)]
        for action in rewrite.actions:
            if not isinstance(action, NewRegister):  # Without that, the C++ does not compile.
                faulty.append(rewrite._replace(actions=tuple(replaced(rewrite.actions, action))))
        for each in faulty:
            dropped += 1
            with suppress(Unsupported):
                claims = read_claims(lowered._replace(rewrite=each))
                assert decide(claims, Settings(widths=(4, 8))).verdict == "unsupported"
    assert dropped > 2 * len(candidates)
