"""At an unknown width, each opcode and builtin means what it does at a known one."""

import operator
from collections import defaultdict
from itertools import product
from random import Random

import pytest

from gicomb.prove.claim import Demand
from gicomb.prove.regions import Region, free, members, tables
from gicomb.rules.builtin_rows import RegisterFacts, Takes
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.rules.operands import ComparePredicate
from gicomb.smt import terms
from gicomb.smt.builtins import BOUNDS, CONDITIONS, KNOWN_BITS, OPERATORS, RESIZING
from gicomb.smt.machine import Machine, unknown
from gicomb.smt.opcodes import SEMANTICS, execute
from gicomb.smt.widths import NeedsWidth, Width, assumed_of
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import bind, why_invalid
from gicomb.target.rows import Role
from tests.smt.evaluate import evaluator, signed
from tests.target.verifier import Case, ports_of

ONE_BY_ONE = {
    *("G_BSWAP", "G_BITREVERSE", "G_BITCAST", "G_EXTRACT", "G_INSERT"),
    *("G_MERGE_VALUES", "G_UNMERGE_VALUES"),
}
"""The meanings of these opcodes may need to know a width."""
ON_INTEGERS = [name for name in SEMANTICS if not OPCODES[name].has_floats]


def awkward(random, width):
    """Gives a value that is likely to be on an edge, under high bits that must not count."""
    ends = [0, 1, -1, width - 1, width, 1 << width - 1, (1 << width - 1) - 1, random.randrange(9)]
    value = random.choice([*ends, random.getrandbits(width), 1 << random.randrange(width)])
    return value % (1 << width) | random.getrandbits(130) << width


def run(case):
    """Gives all that an instruction computes, with every flag and immediate left unknown."""
    results, operands = [], []
    for position, port in enumerate(ports_of(case)):
        type, name = case.types.get(port.type_index), f"x{position}"
        if port.is_result:
            results.append(type)
        elif port.role is Role.INT_CONSTANT:
            operands.append(terms.variable(f"{name}[0]", results[0].bits))
        elif type:
            operands.append(unknown(type, name))
        elif port.role is Role.OTHER:
            operands.append((3, 0))
        else:
            size = 4 if port.role is Role.INT_PREDICATE else 64
            operands.append(terms.resize(terms.variable("immediate", min(size, 7)), size))
    names = (name for name in OPCODES[case.opcode].flags if not name.startswith(("Fm", "InBounds")))
    flags = {name: terms.variable(name, 1) == 1 for name in names}
    values, is_undefined, is_valid = execute(Machine(), case.opcode, results, operands, flags)
    lanes = [
        (evaluator(terms.resize(bits, 256)), evaluator(poison))
        for value in values
        for bits, poison in value.lanes
    ]
    is_undefined, is_valid = evaluator(is_undefined), evaluator(is_valid)

    def outcome(known):
        if not is_valid(known):
            return "invalid"
        return is_undefined(known) or [None if p(known) else bits(known) for bits, p in lanes]

    return outcome


def inputs(random, case):
    every_choice = random.choice([0, -1])
    known = defaultdict(lambda: every_choice)
    for fact in Fact:
        known[fact.value] = random.random() < 0.5
    for position, port in enumerate(ports_of(case)):
        type = case.types.get(port.type_index) or case.types[0]
        for lane in range(type.lanes or 1):
            known[f"x{position}[{lane}]"] = awkward(random, type.bits)
            known[f"x{position}[{lane}]!"] = random.random() < 0.05
    known |= {name: random.random() < 0.3 for name in OPCODES[case.opcode].flags}
    known["immediate"] = random.choice([random.randrange(11), awkward(random, case.types[0].bits)])
    return known


def regions(opcode, repeats, random):
    """Gives regions of valid types, in which each width is unknown, bounded or known."""
    row, found = OPCODES[opcode], []
    for _ in range(200):
        kinds = [LLT(0), LLT(0), LLT(0, 2), LLT(0, 4), LLT(64, address_space=0)]
        shape = {index: random.choice(kinds) for index in row.roles}
        shape = {i: type if type.bits else free(type, f"w{i}") for i, type in shape.items()}
        demands = (Demand(r, a, b, repeats) for r, a, b, *_ in bind(row.meaningful, shape))
        region = Region.of(shape, tables(demands))
        for name in region.varying if region and found else ():
            widths = members(region.widths[name])
            low, high = sorted(random.choices(widths, k=2))
            limits = random.choice([widths, widths[:7], range(low, high + 1), [low]])
            region = region.within({name: limits})
        if region and region.varying and len(found := [*found, region]) == 5:
            break
    return found


def some_widths(region, random):
    for name in region.varying:
        widths = members(region.widths[name])
        region = region.within(
            {name: [random.choice(random.choice([widths, widths[:3], widths[-1:]]))]}
        )
    return region.sizes()


@pytest.mark.parametrize("opcode", ON_INTEGERS)
@pytest.mark.solver_bound
def test_an_opcode_means_the_same(opcode):
    row, random = OPCODES[opcode], Random(opcode)
    case = Case(opcode, {}, 2 if "..." in row.signature else None, 0)
    found = regions(opcode, case.repeats, random)
    if opcode == "G_SHUFFLE_VECTOR":
        found = [region for region in found if region.shape[0].lanes == 2]
    assert found or opcode in ("G_PTR_ADD", "G_PTRMASK")
    for region in found:
        sizes = region.sizes()
        try:
            general = run(case._replace(types=region.at(sizes)))
        except NeedsWidth:
            assert opcode in ONE_BY_ONE
            continue
        for _ in range(3):
            widths = some_widths(region, random)
            particular = case._replace(types=region.at(widths))
            assert not why_invalid(row.meaningful, particular.types, case.repeats)
            expected = run(particular)
            for _ in range(8):
                known = inputs(random, particular)
                known |= {f"width of {name}": width for name, width in widths.items()}
                assert general(known) == expected(known), (particular, known)


@pytest.mark.parametrize("opcode", ["G_ZEXT", "G_CTPOP", "G_MERGE_VALUES", "G_BSWAP", "G_SCMP"])
def test_the_solver_is_given_just_the_valid_widths(opcode):
    row, repeats = OPCODES[opcode], 3 if opcode == "G_MERGE_VALUES" else None
    shape = {index: free(LLT(0), f"w{index}") for index in row.roles}
    demands = [Demand(r, a, b, repeats) for r, a, b, *_ in bind(row.meaningful, shape)]
    valid = Region.of(shape, tables(demands)).sizes()
    invalid = Region.of(shape, ()).sizes(breaking=tables(demands))
    is_valid, is_invalid = (evaluator(*assumed_of(each.values())) for each in (valid, invalid))
    for a, b in product([*range(10), 16, 42, 48, 126, 127, 128, 129, 4095], repeat=2):
        known, types = {"width of w0": a, "width of w1": b}, {0: LLT(a), 1: LLT(b)}
        is_inside = all(1 <= types[index].bits <= 128 for index in shape)
        is_meaningful = is_inside and not why_invalid(row.meaningful, types, repeats)
        assert (is_valid(known), is_invalid(known)) == (
            is_meaningful,
            is_inside and not is_meaningful,
        )


W, V = (Width.unknown(name, 1, 128, terms.TRUE) for name in "wv")


def samples(name):
    random = Random(name)
    for _ in range(300):
        w, v = (random.choice([1, 2, 3, 7, 8, 37, 64, 100, 127, 128]) for _ in "wv")
        known = {"a": awkward(random, w), "b": awkward(random, w)}
        yield known | {"width of w": w, "width of v": v}, w, v, [n % 2**w for n in known.values()]


@pytest.mark.parametrize("name", [*OPERATORS, *RESIZING])
def test_an_operator_means_the_same(name):
    row, resizes = CONSTANT_OPERATORS[name], name in RESIZING
    operands = [terms.variable(name, W) for name in "ab"[: row.arity]]
    result = RESIZING[name](*operands, V) if resizes else OPERATORS[name](*operands)
    value = evaluator(result.unsigned)
    for known, w, v, values in samples(name):
        assert value(known) == row.compute(w, *values[: row.arity]) % 2 ** (v if resizes else w)


@pytest.mark.parametrize("name", KNOWN_BITS)
def test_an_operator_on_known_bits_means_the_same(name):
    value = evaluator(KNOWN_BITS[name](*(terms.variable(n, W) for n in "ab")).unsigned)
    for known, w, _, (zeros, ones) in samples(name):
        facts = RegisterFacts(w, zeros=zeros, ones=ones)
        assert value(known) == CONSTANT_OPERATORS[name].compute(w, facts), known


def test_sign_bits_are_the_top_bits_that_agree():
    holds = evaluator(BOUNDS["GISignBits"](*(terms.variable(n, W) for n in "ab")))
    for known, w, _, (value, count) in samples("GISignBits"):
        top = f"{value:0{w}b}"[:count]
        assert holds(known) == (len(set(top)) < 2), known


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_condition_means_the_same(name):
    row = BUILTINS[name]
    takes = [each for _, each in row.signature if each is not Takes.PREDICATE]
    subject = [ComparePredicate(False, "sle")] * (len(row.signature) - len(takes))
    holds = evaluator(
        CONDITIONS[name](*subject, *(terms.variable(n, W) for n in "ab"[: len(takes)]))
    )
    for known, w, _, values in samples(name):
        arguments = (
            RegisterFacts(w, zeros=~n % 2**w, ones=n) if each is Takes.REGISTER else n
            for n, each in zip(values, takes, strict=False)
        )
        assert holds(known) == row.holds(w, *subject, *arguments), known


@pytest.mark.parametrize("literal", [0, 1, -1, 2, -2, 127, 128, -128, -129, 1000, 2**100])
@pytest.mark.parametrize("least", [1, 8])
def test_a_literal_keeps_its_low_bits(literal, least):
    word = terms.number(literal, Width.unknown("w", least, 128, terms.TRUE))
    unsigned, extended = evaluator(word.unsigned), evaluator(word.signed)
    for width in range(least, 129):
        known, low = {"width of w": width}, literal % 2**width
        assert (unsigned(known), signed(extended(known), 128)) == (low, signed(low, width))


def test_the_widest_of_unknown_widths():
    value = evaluator(terms.number(terms.widest([W, 37, V], default=64), 8))
    assert all(value(known) == max(w, v, 37) for known, w, v, _ in samples("widest"))


@pytest.mark.parametrize(
    "use",
    [
        *(bool, int, range, hash, operator.neg, lambda w: w.bit_length()),
        *(lambda w: w == 37, lambda w: w != 37, lambda w: w > 1, lambda w: w == V),
        *(lambda w: 1 << w, lambda w: w % 8, lambda w: 2 * w, lambda w: w in (32, 64)),
    ],
)
def test_an_unknown_width_never_passes_for_a_number(use):
    with pytest.raises(NeedsWidth):
        use(W)
