"""Builds functions of MIR that hold a rule's match, in settings that try to trip the matcher.

`G_VAARG` gives any value, and volatile stores show the results.
"""

import struct
from typing import NamedTuple

from gicomb.rules.integers import signed
from gicomb.target.flags import (
    FLAG_WORDS,
    FLOAT_PREDICATES,
    INT_PREDICATES,
    POISON_FLAGS,
    REWRITE_FLAGS,
)
from gicomb.target.llt import LLT
from gicomb.target.rows import Role
from tests.soundness.choose_types import choose_types
from tests.soundness.constants import Constants, edge_value
from tests.soundness.mutations import near_miss
from tests.soundness.rules import ANY_CONSTANT, names_in

_FLAGS = [*POISON_FLAGS, "FmNsz"]
_PREDICATES = {Role.INT_PREDICATE: INT_PREDICATES, Role.FLOAT_PREDICATE: FLOAT_PREDICATES}
_BIT = LLT(1)
_CLASSES = {LLT(32): ("gpr32", "fpr32"), LLT(64): ("gpr64", "fpr64"), LLT(32, 2): ("fpr64",)}


class Input(NamedTuple):
    body: str
    properties: tuple
    """The properties of the function that are true, such as `legalized`."""
    settings: frozenset
    """What is hostile about it, in words for the report."""

    def document(self, name):
        properties = "".join(f"{each}: true\n" for each in self.properties)
        return f"---\nname: {name}\n{properties}body: |\n{self.body.rstrip()}\n...\n"


class Spelt(str):
    """An operand that is no register, as MIR writes it."""


def _stage(heat, rng):
    return rng.choice(("legalized", "regBankSelected")) if rng.random() < heat * 0.6 else None


def written_again(rule, types, unused, heat, rng):
    """Gives an input for a match whose types and values are all given."""
    return _Builder(rule, types, heat, _stage(heat, rng), rng, unused).finish()


def hostile_input(rule, heat, rng):
    """Gives an input, or None if no types were found. `heat` is the chance of each hostility."""
    is_near_miss = rng.random() < heat / 4
    if is_near_miss:
        rule = near_miss(rule, rng)
        rule = rule._replace(types={}) if rng.random() < 0.3 else rule
    elif (other := rule.alternative) and rng.random() < 0.5:
        rule = rule._replace(
            match=tuple(other if p.results == other.results else p for p in rule.match)
        )
    matched = {*rule.names(rule.match)}
    conditions = [
        each for each in rule.conditions if not is_near_miss or {*names_in(each)} <= matched
    ]
    rule = rule._replace(conditions=tuple(conditions))
    stage = _stage(heat, rng)
    if not (types := choose_types(rule, rule.match, rng, legal=bool(stage))):
        return None
    if any(rule.port_of(name).role is Role.LANE and types[name] != LLT(64) for name in types):
        return None  # AArch64 has no other lane index.
    builder = _Builder(rule, types, heat, stage, rng)
    builder.settings.update(["near miss"] * is_near_miss)
    return builder.finish()


class _Builder:
    def __init__(self, rule, types, heat, stage, rng, unused=()):
        self.rule, self.types, self.heat, self.stage, self.rng = rule, types, heat, stage, rng
        self.settings, self.registers, self.type_of, self.banks = set(), {}, {}, {}
        self.arguments, self.phis, self.entry, self.later = [], [], [], []
        self.constants = Constants(rule, types, rng, not self._tries("unmet conditions", 0.2))
        self.lanes = {} if self._dares(1.5) else None
        """The constants of each lane, if lanes are to differ."""
        # Only a freeze can tell one round of a loop from another.
        layouts = ["loop", "branch", "block"] + ["loop"] * 4 * any(
            p.opcode == "G_FREEZE" for p in rule.match
        )
        self.layout = rng.choice(layouts) if self._dares(1.5) else None
        cut, self.block = rng.randrange(len(rule.match)), self.entry
        self.list = self._emit(LLT(64, address_space=0), "G_STACKSAVE", into=self.arguments)
        for position, pattern in enumerate(rule.match):
            if self.layout and position == cut:
                self.block = self.later
            self._instruction(pattern)
        sole = {each[1] for each in rule.conditions if each[0] == "GIHasOneUse"}
        for name, register in self.registers.items():
            is_used = name in unused or any(name in pattern.operands for pattern in rule.match)
            if not is_used or self._tries("extra uses", 0.3 if name in sole else 0.5):
                self._show(register)

    def _dares(self, weight):
        return self.rng.random() < self.heat * weight

    def _tries(self, setting, weight=1):
        if dares := self._dares(weight):
            self.settings.add(setting)
        return dares

    def _new(self, type, opcode, operands):
        """Gives a register for an instruction's result, and the text that defines it."""
        register, bank = f"%{len(self.type_of)}", "_"
        self.type_of[register] = type
        if self.stage == "regBankSelected":
            is_wide = type.lanes or type.bits > 64 or self.rng.random() < 0.1
            bank = "fpr" if is_wide else "gpr"
        if opcode == "COPY" and type in _CLASSES and self._tries("register classes", 0.7):
            bank = self.rng.choice(_CLASSES[type])
        if opcode.startswith("G_ASSERT_"):  # A hint may not change the bank or the class.
            bank = self.banks[operands[0]]
        self.banks[register] = bank
        return register, f"{register}:{bank}({type})"

    def _emit(self, type, opcode, *operands, into=None):
        register, result = self._new(type, opcode, operands)
        line = f"{result} = {opcode} {', '.join(map(str, operands))}"
        (self.block if into is None else into).append(line)
        return register

    def _show(self, register):
        access = f"(volatile store ({self.type_of[register]}), align 1)"
        self.block.append(f"G_STORE {register}, {self.list} :: {access}")

    def _instruction(self, pattern):
        operands = [self._operand(pattern, *each) for each in pattern.ports[len(pattern.results) :]]
        if "GICommutative" in self.rule.mixins and len(operands) == 2 and self.rng.random() < 0.3:
            first, second = (self.type_of.get(operand) for operand in operands)
            operands = operands[::-1] if first == second and self.heat else operands
        flags = {*pattern.flags}
        meaningful = [flag for flag in pattern.row.flags if flag not in REWRITE_FLAGS]
        flags.update(flag for flag in meaningful if self._tries("flags", 1.5 / len(meaningful)))
        if self._tries("meaningless flags", 0.6):
            others = [flag for flag in _FLAGS if flag not in meaningful]
            flags.update(self.rng.sample(others, self.rng.choice((1, 3, len(others)))))
        words = [FLAG_WORDS[flag] for flag in sorted(flags - {*pattern.cleared})]
        results = [
            self._new(self.types[name], pattern.opcode, operands) for name in pattern.results
        ]
        self.registers.update(zip(pattern.results, dict(results), strict=True))
        defined = ", ".join(text for _, text in results)
        self.block.append(f"{defined} = {' '.join([*words, pattern.opcode])} {', '.join(operands)}")

    def _operand(self, pattern, name, port):
        if port.type_index is None:
            return self._immediate(pattern, name, port.role)
        if name not in self.registers:
            self.registers[name] = self._leaf(name)
        register = self.registers[name]
        while self._tries("copies and hints", 0.3):
            register = self._passed_on(register)
            if self._tries("extra uses", 0.3):
                self._show(register)
        return register

    def _immediate(self, pattern, name, role):
        word = self.rule.values.get(name)
        if isinstance(word, Spelt):
            return word
        if role in _PREDICATES:
            word = word.strip('"') if word else self.rng.choice(_PREDICATES[role])
            return f"{role.value}({word})"
        result = self.types[pattern.results[0]]
        if role is Role.OTHER:
            lanes = ["undef", *map(str, range(2 * self.types[pattern.operands[0]].lanes))]
            return f"shufflemask({', '.join(self.rng.choices(lanes, k=result.lanes))})"
        if role is Role.FLOAT_CONSTANT:
            return _float_literal(result.bits, word)
        value = signed(self.constants[name], self.constants.bits(name))
        return f"i{result.bits} {value}" if role is Role.INT_CONSTANT else str(value)

    def _passed_on(self, register):
        """Adds a copy or a hint. A hint about most of the bits often holds."""
        type = self.type_of[register]
        if type.bits == 1 or type.address_space is not None or self.rng.random() < 0.6:
            return self._emit(type, "COPY", register)
        size = self.rng.choice((type.bits - 1, self.rng.randrange(1, type.bits)))
        return self._emit(type, self.rng.choice(("G_ASSERT_ZEXT", "G_ASSERT_SEXT")), register, size)

    def _leaf(self, name):
        type, value = self.types[name], self.rule.values.get(name)
        if value is None:
            mask = self.constants.known_zeros(name)
            return self._with_zeros(type, mask) if mask else self._any_value(type)
        if value == ANY_CONSTANT and type.lanes and self.lanes is not None:
            self.settings.add("uneven lanes")
            for lane in {*range(type.lanes)} - {*self.lanes}:
                self.lanes[lane] = Constants(self.rule, self.types, self.rng, not self._dares(0.2))
            lanes = [self._disguised(type.element, self.lanes[n][name]) for n in range(type.lanes)]
            return self._emit(type, "G_BUILD_VECTOR", *lanes)
        if value == ANY_CONSTANT or isinstance(value, int):
            return self._constant(type, self.constants[name], self._disguised)
        return self._constant(type, value, self._float)

    def _argument(self, type):
        return self._emit(type, "G_VAARG", self.list, 1, into=self.arguments)

    def _any_value(self, type):
        rng, is_number = self.rng, type.address_space is None
        if self._tries("undefined values", 0.7):
            if is_number and type.bits > 1 and rng.random() < 0.5:
                narrow = type._replace(bits=max(1, type.bits - rng.choice((1, 2, 3))))
                return self._emit(type, "G_ANYEXT", self._argument(narrow))
            if type.lanes and rng.random() < 0.6:
                lanes = [self._argument(type.element) for _ in range(type.lanes)]
                lanes[rng.randrange(type.lanes)] = self._emit(type.element, "G_IMPLICIT_DEF")
                return self._emit(type, "G_BUILD_VECTOR", *lanes)
            return self._emit(type, "G_IMPLICIT_DEF")
        if is_number and self._tries("computed poison", 0.25):
            opcode = rng.choice(("nuw G_ADD", "nsw G_SUB", "G_SHL", "disjoint G_OR"))
            return self._emit(type, opcode, self._argument(type), self._argument(type))
        if self._dares(0.2):
            return self._emit(type, "G_FREEZE", self._any_value(type))
        if self._dares(0.2):
            return self._constant(type, edge_value(type.bits, rng), self._disguised)
        if self.layout == "loop" and self.block is self.later and rng.random() < 0.5:
            return self._phi(type, self._argument(type), self._argument(type))
        return self._argument(type)

    def _phi(self, type, first, second):
        return self._emit(type, "G_PHI", first, "%bb.0", second, "%bb.1", into=self.phis)

    def _with_zeros(self, type, mask):
        """Gives a value whose bits in `mask` are 0, or else only seem to be."""
        rng, kept = self.rng, ~mask % (1 << type.bits)
        if type.address_space is not None:
            integer = self._with_zeros(type._replace(address_space=None), mask)
            return self._emit(type, "G_INTTOPTR", integer)
        if 0 < kept & ~(kept + 1) == kept and self._dares(1):
            opcode = rng.choice(("G_ZEXT", "nneg G_ZEXT", "G_ANYEXT", "G_ASSERT_ZEXT"))
            if opcode == "G_ASSERT_ZEXT":
                return self._emit(type, opcode, self._any_value(type), kept.bit_length())
            value = self._emit(type, opcode, self._any_value(type._replace(bits=kept.bit_length())))
        else:
            kept ^= self._tries("unmet conditions", 0.3) << rng.randrange(type.bits)
            value = self._emit(
                type, "G_AND", self._any_value(type), self._constant(type, kept, self._plain)
            )
        return self._emit(type, "G_FREEZE", value) if self._dares(0.4) else value

    def _constant(self, type, value, make_lane):
        if not type.lanes:
            return make_lane(type, value)
        rng, is_integer = self.rng, isinstance(value, int) and type.address_space is None
        if type.lanes in (4, 6, 8) and self._tries("odd splats", 0.4):
            half = type._replace(lanes=type.lanes // 2)
            parts = [self._constant(half, value, make_lane) for _ in range(2)]
            return self._emit(type, "G_CONCAT_VECTORS", *parts)
        opcode, lane = "G_BUILD_VECTOR", type.element
        if is_integer and self._tries("odd splats", 0.3):
            opcode, lane = "G_BUILD_VECTOR_TRUNC", LLT(type.bits + 8)
            value |= rng.choice((0, 1, 255)) << type.bits
        lanes = [make_lane(lane, value)] * type.lanes
        if self._tries("odd splats", 0.7):
            other = rng.choice((value, value, None, value ^ 1 if is_integer else value))
            odd = self._emit(lane, "G_IMPLICIT_DEF") if other is None else make_lane(lane, other)
            lanes[rng.randrange(type.lanes)] = odd
        return self._emit(type, opcode, *lanes)

    def _plain(self, type, value):
        return self._emit(type, "G_CONSTANT", f"i{type.bits} {signed(value, type.bits)}")

    def _float(self, type, word):
        if type.bits not in (16, 32, 64, 128) or type.address_space is not None:
            return self._argument(type)
        if self._tries("near miss", 0.2):
            word = word.replace('"', '"-', 1).replace("--", "")
        return self._emit(type, "G_FCONSTANT", _float_literal(type.bits, word))

    def _disguised(self, type, value):
        """Gives the constant behind casts, which may be poison or leave some of its bits open."""
        rng, bits = self.rng, type.bits
        if bits > 160 or not self._tries("casts on constants", 1.2):
            return self._plain(type, value)
        if type.address_space is not None:
            width = rng.choice((bits, bits // 2, bits * 2))
            return self._emit(type, "G_INTTOPTR", self._disguised(LLT(width), value % (1 << width)))
        opcode = rng.choice(("G_TRUNC", "G_TRUNC", "G_ZEXT", "G_ZEXT", "G_SEXT", "G_ANYEXT", None))
        needed = value.bit_length() if opcode != "G_SEXT" else signed(value, bits).bit_length() + 1
        if opcode == "G_TRUNC":
            more = rng.choice((1, 4, bits))
            wide = value | rng.choice((0, 1, (1 << more) - 1)) << bits
            flags = rng.choice(("", "nuw ", "nsw "))
            return self._emit(type, flags + opcode, self._disguised(LLT(bits + more), wide))
        if not opcode or bits == 1:
            return self._passed_on(self._disguised(type, value))
        # Most extensions keep the value. The rest have it only if they are read as another kind.
        width = rng.choice((needed, needed, bits - 1, bits - 2, value.bit_length()))
        width = max(1, min(width, bits - 1))
        flags = "nneg " if opcode == "G_ZEXT" and rng.random() < 0.6 else ""
        return self._emit(type, flags + opcode, self._disguised(LLT(width), value % (1 << width)))

    def finish(self):
        ends = [[], []]
        self.block = self.entry
        if self.layout == "loop":
            again = self._phi(_BIT, self._plain(_BIT, 1), self._plain(_BIT, 0))
            ends[1] = [f"G_BRCOND {again}, %bb.1"]
        elif self.layout == "branch":
            ends[0] = [f"G_BRCOND {self._argument(_BIT)}, %bb.2"]
        blocks = [[*self.arguments, *self.entry, *ends[0]], [*self.phis, *self.later, *ends[1]], []]
        blocks = blocks if self.layout else blocks[:1]
        blocks[-1].append("PATCHABLE_RET")
        body = "".join(
            f"  bb.{number}:\n" + "".join(f"    {line}\n" for line in lines)
            for number, lines in enumerate(blocks)
        )
        stages = {"legalized": ["legalized"], "regBankSelected": ["legalized", "regBankSelected"]}
        words = {"loop": "loops", "branch": "other blocks", "block": "other blocks"}
        words |= {"legalized": "legalized", "regBankSelected": "bank-selected"}
        self.settings.update(filter(None, map(words.get, (self.layout, self.stage))))
        if any(t.bits & t.bits - 1 or t.lanes & t.lanes - 1 for t in self.types.values()):
            self.settings.add("odd types")
        properties = ("tracksRegLiveness", *stages.get(self.stage, ()))
        return Input(body, properties, frozenset(self.settings))


def _float_literal(bits, word):
    number = float(word.strip('"'))
    if bits == 16:
        return f"half 0xH{struct.pack('>e', number).hex()}"
    double = struct.pack(">d", number).hex()
    if bits < 128:
        return f"{'float' if bits == 32 else 'double'} 0x{double}"
    # The numbers that rules name are powers of two, zero or infinity, so they have no fraction.
    sign, exponent = divmod(int(double[:3], 16), 2048)
    exponent = {0: 0, 2047: 32767}.get(exponent, exponent + 16383 - 1023)
    return f"fp128 0xL{0:016x}{sign << 15 | exponent:04x}{0:012x}"
