"""The tree tries the same candidates, in the same order, as the list that it is built from."""

from hypothesis import given
from hypothesis import strategies as st

from gicomb.matcher import tree
from gicomb.matcher.checks import ConstantIs, IsConstant, OpcodeIs, SameOperand, TypeIs
from gicomb.matcher.values import Operand
from gicomb.target.llt import LLT

OPCODES = ("G_ADD", "G_SUB", "G_MUL")


class Stub:
    def __init__(self, checks):
        self.checks = dict.fromkeys(checks)


@st.composite
def check_lists(draw, path=()):
    """Checks in a valid order: nothing reads an instruction or a constant before it is found."""
    checks = []
    for position in draw(st.permutations([1, 2])):
        operand = Operand(path, position)
        match draw(st.sampled_from(["def", "def", "constant", "type", "same", "free"])):
            case "def" if len(path) < 2:
                opcode = OpcodeIs(operand.definition, draw(st.sampled_from(OPCODES)), "")
                checks += [opcode, *draw(check_lists(operand.definition))]
            case "constant":
                checks += [IsConstant(operand), ConstantIs(operand, draw(st.integers(0, 2)))]
            case "type":
                widths = draw(st.lists(st.sampled_from([8, 16]), min_size=1, max_size=2))
                checks += [TypeIs(operand, LLT(width)) for width in widths]
            case "same":
                checks.append(SameOperand(operand, Operand((), 1)))
    return checks


class World:
    """Answers checks at random, but consistently, and refuses one that is made too early."""

    def __init__(self, rng):
        self.rng, self.facts = rng, {}

    def fact(self, key, choices):
        return self.facts.setdefault(key, self.rng.choice(choices))

    def holds(self, check, known):
        path = check.instruction[:-1] if isinstance(check, OpcodeIs) else check.operand.instruction
        assert not path or any(isinstance(c, OpcodeIs) and c.instruction == path for c in known)
        match check:
            case OpcodeIs(instruction, opcode):
                return self.fact(instruction, OPCODES) == opcode
            case TypeIs(operand, llt):
                return self.fact(("type", operand), [8, 16]) == llt.bits
            case ConstantIs(operand):
                assert IsConstant(operand) in known
        return self.fact(check, [True, True, False])

    def all_hold(self, checks, known):
        checks = list(checks)
        return all(self.holds(check, [*known, *checks[:i]]) for i, check in enumerate(checks))

    def reached(self, nodes, known=()):
        for node in nodes:
            match node:
                case tree.Attempt(checks, candidate) if self.all_hold(checks, known):
                    yield candidate
                case tree.Test(checks, body) if self.all_hold(checks, known):
                    yield from self.reached(body, (*known, *checks))
                case tree.Switch(cases):
                    for check in [check for check in cases if self.holds(check, known)][:1]:
                        yield from self.reached(cases[check], (*known, check))


@given(st.lists(check_lists().map(Stub), max_size=12), st.randoms(use_true_random=True))
def test_tree_agrees_with_list(candidates, rng):
    nodes = tree.build_tree(candidates)
    for _ in range(20):
        world = World(rng)
        assert list(world.reached(nodes)) == [c for c in candidates if world.all_hold(c.checks, ())]


def test_neighbours_share_a_switch():
    first, second = (OpcodeIs((1,), opcode, "") for opcode in OPCODES[:2])
    a, b, c = Stub([first]), Stub([second]), Stub([first])
    assert tree.build_tree([a, b, c]) == [
        tree.Switch({first: [((), a), ((), c)], second: [((), b)]})
    ]
