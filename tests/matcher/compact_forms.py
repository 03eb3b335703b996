"""Random compact forms, and an interpreter of them that shares no code with their instances."""

from itertools import count

from gicomb.matcher import actions as a
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.lowered import Lowered
from gicomb.rules.operands import ComparePredicate
from gicomb.target.flags import INT_PREDICATES
from gicomb.target.instructions import Instruction, Slot, SlotKind
from gicomb.target.opcodes import row_of

_REGISTER = Slot("r", SlotKind.REGISTER, 0)


def _instruction(name, *uses, extra=None):
    return Instruction(None, name, name, "", (_REGISTER,), uses, extra, row=row_of(name))


BINARY = [_instruction(name, _REGISTER, _REGISTER) for name in ("G_ADD", "G_SUB", "G_MUL")]
JOINS = [_instruction(n, _REGISTER, extra=_REGISTER) for n in ("G_BUILD_VECTOR", "G_MERGE_VALUES")]
ZEXT, SEXT, TRUNC, COPY = (
    _instruction(name, _REGISTER) for name in ("G_ZEXT", "G_SEXT", "G_TRUNC", "COPY")
)
ICMP = _instruction("G_ICMP", Slot("p", SlotKind.INT_PREDICATE), _REGISTER, _REGISTER)
PREDICATES = [ComparePredicate(False, name) for name in ("ult", "ugt", "uge", "ule", "eq")]

# The root has five sources: two of arithmetic, a comparison, and two that have packs.
ROOT = _instruction("G_ROOT", *[_REGISTER] * 6)
INDEX = v.Operand((), 6)
PACKS = v.Pack((4,), 1, False), v.Pack((5,), 1, False)
PREDICATE = v.Operand((3,), 1)


def _some(rng, pool):
    return tuple(rng.sample(pool, rng.randint(1, len(pool))))


def _chosen(rng, source, results=BINARY):
    return v.Chosen(source, tuple((each, rng.choice(results)) for each in BINARY))


def _transformed(rng, at=PREDICATE):
    return v.PredicateFrom(at, False, rng.random() < 0.5, rng.random() < 0.5)


def _tests(rng, depth=0):
    """A list of checks that may follow those of `random_form`, or stand within one."""
    inner, element = (1, 1), PACKS[0].first
    match rng.randrange(10 if depth < 2 else 8):
        case 0:
            return (c.OpcodeIn(rng.choice([(1,), (2,), inner]), _some(rng, BINARY)),)
        case 1:
            return c.OpcodeIn(inner, _some(rng, BINARY)), c.OpcodeFollows(
                (1, 2), _chosen(rng, inner)
            )
        case 2:
            return (c.PredicateIn(PREDICATE, _some(rng, PREDICATES)),)
        case 3:
            follows = c.PredicateFollows(v.Operand((2, 1), 1), _transformed(rng))
            return c.OpcodeIs((2, 1), "G_ICMP", ""), follows
        case 4:
            return (c.Condition("GIIsLegal", (), (), (), (), _chosen(rng, (1,))),)
        case 5:
            found = c.OpcodeIn(element.definition, _some(rng, BINARY))
            same = c.SameType(v.Operand(element.definition, 1), PACKS[1].first)
            return (c.InElements(PACKS, (found, same)[: rng.randint(1, 2)], rng.random() < 0.5),)
        case 6:
            return (c.Condition("GIUge", (), (v.Length(PACKS[0]), rng.randint(1, 3)), ()),)
        case 7:
            test = c.OpcodeIs((2,), rng.choice(BINARY).name, "")
            return (c.Condition("GIEq", (), (v.Choice((test,), 1, 0), rng.randint(0, 1)), ()),)
    cases = (_tests(rng, depth + 1) for _ in range(rng.randint(1, 3)))
    return (c.Either(tuple(cases), rng.random() < 0.4),)


def random_form(rng):
    checks = [
        c.OpcodeIn((1,), _some(rng, BINARY)),
        rng.choice(
            [c.OpcodeIn((2,), _some(rng, BINARY)), c.OpcodeFollows((2,), _chosen(rng, (1,)))]
        ),
        c.OpcodeIs((3,), "G_ICMP", ""),
        c.OpcodeIs((4,), JOINS[0].name, ""),
        c.OperandCount((4,), 2, rng.choice([None, 3])),
        c.OpcodeIn((5,), _some(rng, JOINS)),
        c.OperandCount((5,), 2, None),
        c.IsConstant(INDEX),
        *_tests(rng),
    ]
    out, source, temp = v.Operand((), 0), v.Operand((1,), 1), v.Temp(0)

    def build(choice, defs, *uses):
        return a.Build(ZEXT, defs, uses, a.Flags((), ("NonNeg",)), (), choice)

    def resize(old):
        extension = rng.choice([ZEXT, _chosen(rng, (1,), [ZEXT, SEXT])])
        return a.Resized(extension, TRUNC, COPY, v.TypeFrom(out), v.TypeFrom(old))

    guards = []
    match rng.randrange(4):
        case 0:
            actions = [build(_chosen(rng, (2,)), (out,), _transformed(rng), PACKS[1])]
        case 1:
            actions = [build(resize(source), (out,), source)]
            guards = [c.Legal("G_ZEXT", (), (), actions[0].choice)]
        case 2:
            checks.append(c.Condition("GIUlt", (), (INDEX, v.Length(PACKS[0])), ()))
            actions = [a.Replace(out, v.Element(PACKS[0], INDEX))]
            guards = [c.CanReplace(out, actions[0].new)]
        case _:
            checks.append(c.Condition("GIEq", (), tuple(map(v.Length, PACKS)), ()))
            firsts = [pack.first for pack in PACKS]
            new = a.NewRegister(temp, v.TypeFrom(firsts[1]))
            actions = [
                a.ForEach(PACKS, (new, build(None, (temp,), *firsts))),
                a.ForEach(PACKS[:1], (a.Replace(firsts[0], temp),)),
                build(None, (out,), v.TempPack(temp, PACKS[0])),
            ]
            guards = [c.CanReplace(*PACKS)]
    signatures = {(each.name, None): each for each in (ROOT, ICMP, *BINARY, JOINS[0])}
    rewrite = a.Rewrite((), (), tuple(actions), (), True)
    return Lowered(ROOT.name, tuple(checks), tuple(guards), rewrite, False, signatures, (), {})


def _truth_table(predicate):
    """What a predicate gives for each pair of numbers of two bits, which identifies it."""
    name, pairs = predicate.name, [(x, y) for x in range(4) for y in range(4)]
    read = (lambda n: n - (n & 2) * 2) if name[0] == "s" else int
    return {(x, y): getattr(read(x), f"__{name[-2:]}__")(read(y)) for x, y in pairs}


_TABLES = {p: _truth_table(p) for p in (ComparePredicate(False, n) for n in INT_PREDICATES)}


class Input:
    """An input whose every fact is drawn when it is first asked for."""

    def __init__(self, rng):
        self.rng, self.facts = rng, {}
        self.counts = {pack.instruction: rng.choice([2, 3, 3, 4]) for pack in PACKS}

    def fact(self, key, choices):
        if key not in self.facts:
            self.facts[key] = self.rng.choice(choices)
        return self.facts[key]

    def opcode(self, path):
        fixed = {(3,): [ICMP], (4,): JOINS[:1], (5,): JOINS, (2, 1): [ICMP]}
        return self.fact(("opcode", path), fixed.get(path, BINARY))

    def run(self, form):
        """Gives the questions that the guards ask and what is built, or None if a check fails."""
        if not self.all_hold(form.checks, None):
            return None
        asked = [each for guard in form.guards for each in self.asks(guard)]
        done, self.temps, self.numbers = [], {}, count()
        for action in form.rewrite.actions:
            rounds = range(self.length(action.packs[0])) if type(action) is a.ForEach else [None]
            for n in rounds:
                done += [self.act(each, n) for each in getattr(action, "actions", [action])]
        return asked, done

    def length(self, pack):
        return self.counts[pack.instruction] - 1

    def path(self, path, n):
        """In round `n` of a loop, what leads through a pack's first operand has its element."""
        return (path[0], 1 + n, *path[2:]) if n and path[:2] in ((4, 1), (5, 1)) else path

    def operand(self, at, n):
        return self.path(at.definition, n)

    def width(self, place):
        return self.fact(("width", place), [1, 2, 2, 3])

    def value(self, x, n):
        match x:
            case v.Operand():
                return self.fact("index", range(1 << self.width(x.definition)))
            case v.Length(pack):
                return self.length(pack)
            case v.Computed("GIWidthOf", (at,)):
                return self.width(self.operand(at, n))
            case v.Choice(checks, then, otherwise):
                return then if self.all_hold(checks, n) else otherwise
            case v.Chosen(source, table):
                return dict(table)[self.opcode(self.path(source, n))]
            case v.PredicateFrom(at, _, inverted, swapped):
                old = _TABLES[self.predicate(at)]
                new = {k: old[k[::-1] if swapped else k] != inverted for k in old}
                return next(p for p, table in _TABLES.items() if table == new)
            case a.Resized(extension, truncation, copy, result, source):
                new, old = (self.width(each.operand.definition) for each in (result, source))
                return self.value(extension, n) if new > old else truncation if new < old else copy
        return x

    def predicate(self, at):
        return self.fact(("predicate", at), PREDICATES)

    def all_hold(self, checks, n):
        return all(self.holds(check, n) for check in checks)

    def holds(self, check, n):
        match check:
            case c.OpcodeIs(path, name):
                return self.opcode(self.path(path, n)).name == name
            case c.OpcodeIn(path, opcodes):
                return self.opcode(self.path(path, n)) in opcodes
            case c.OpcodeFollows(path, chosen):
                return self.opcode(self.path(path, n)) is self.value(chosen, n)
            case c.OperandCount(path, fewest, most):
                return fewest <= self.counts[path] <= (most or 99)
            case c.PredicateIs(at, wanted) | c.PredicateFollows(at, wanted):
                return self.predicate(at) == self.value(wanted, n)
            case c.PredicateIn(at, predicates):
                return self.predicate(at) in predicates
            case c.SameType(one, other):
                return self.width(self.operand(one, n)) == self.width(self.operand(other, n))
            case c.Either(cases, negated):
                return any(self.all_hold(case, n) for case in cases) != negated
            case c.InElements(packs, checks, some):
                (length, *others) = {self.length(pack) for pack in packs}
                results = (self.all_hold(checks, each) for each in range(length))
                return not others and (any if some else all)(results)
            case c.Condition("GIIsLegal", subject=opcode):
                return self.fact(("legal", self.value(opcode, n)), [True, False])
            case c.Condition("GIWiderThan", (one, other)):
                return self.width(one.definition) > self.width(other.definition)
            case c.Condition(name, (), constants, width):
                size = 1 << max((self.width(at.definition) for at in width), default=64)
                x, y = (self.value(each, n) % size for each in constants)
                return {"GIEq": x == y, "GIUge": x >= y, "GIUlt": x < y}[name]
        assert check == c.IsConstant(INDEX)
        return True

    def asks(self, guard):
        if isinstance(guard, c.CanReplace):
            return zip(self.spread([guard.old], None), self.spread([guard.new], None), strict=True)
        name = self.value(guard.choice, None).name if guard.choice else guard.opcode
        return [name] * (name != "COPY")

    def spread(self, operands, n):
        found = []
        for x in operands:
            match x:
                case v.Operand():
                    found.append(self.operand(x, n))
                case v.Pack():
                    found += [self.operand(x.first, k) for k in range(self.length(x))]
                case v.Element(pack, at):
                    found.append(self.operand(pack.first, self.value(at, n)))
                case v.Temp():
                    found.append(self.temps[x, n])
                case v.TempPack(temp, pack):
                    found += [self.temps[temp, k] for k in range(self.length(pack))]
                case _:
                    found.append(self.value(x, n))
        return found

    def act(self, action, n):
        match action:
            case a.NewRegister(temp, type):
                self.temps[temp, n] = next(self.numbers)
                return "new", self.operand(type.operand, n)
            case a.Replace(old, new):
                return "replace", self.spread([old, new], n)
        opcode = self.value(action.choice or action.instruction, n)
        is_dropped = isinstance(action.choice, a.Resized) and opcode is not ZEXT
        flags = () if is_dropped else action.flags.set
        return opcode, flags, self.spread(action.defs, n), self.spread(action.uses, n)
