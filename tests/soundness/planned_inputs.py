"""Makes inputs for a rule that is only text: gicomb's generator finds code that it may match, and
the campaign then writes that code again in its own hostile way."""

from functools import cache

from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.mir.builder import INPUT, is_scaffolding
from gicomb.mir.layout import DataLayout
from gicomb.mir.operands import Register
from gicomb.target.flags import FLAG_WORDS, REWRITE_FLAGS
from gicomb.target.releases import name_in
from gicomb.validate.environment import generic_instructions
from tests.soundness.inputs import Spelt, written_again
from tests.soundness.rules import Pattern, Rule
from tests.support.installs import NEWEST

_FLAGS = {word: flag for flag, word in FLAG_WORDS.items() if flag not in REWRITE_FLAGS}
_TRIES = 5


@cache
def _vocabulary(target):
    known = {
        name: each for name, each in generic_instructions(target).items() if name_in(NEWEST, name)
    }
    return Vocabulary(known, DataLayout(), NEWEST)


def planned_input(candidates, target, heat, rng):
    """Gives an input, or None if no straight-line code without accesses was found."""
    for _ in range(_TRIES):
        style = rng.choice(("narrow", "narrow", "any", "native"))
        made = generate("f", rng.choice(candidates), _vocabulary(target), Hints(), rng, {}, style)
        function = made and made.function
        if function and len(function.blocks) == 1:
            live = _live(function)
            if live and not any(each.memory for each in live):
                return _hostile(function, live, heat, rng)
    return None


def _live(function):
    *instructions, last = function.instructions
    needed, live = {each.name for each in last.read}, []
    for each in reversed(instructions):
        if not is_scaffolding(each) and any(result.name in needed for result in each.defs):
            needed.update(register.name for register in each.read)
            live.insert(0, each)
    return live


def _hostile(function, live, heat, rng):
    patterns, values = [], {}
    for each in live:
        results = tuple(register.name for register in each.defs)
        names = [x.name if isinstance(x, Register) else str(x) for x in each.operands]
        if each.opcode == "G_CONSTANT" and each is not live[-1]:
            values[results[0]] = each.operands[0].signed
        elif each.opcode == "G_BUILD_VECTOR" and {*names} <= {names[0]} & {*values}:
            values[results[0]] = values[names[0]]
        else:
            values |= {name: Spelt(name) for name in names if not name.startswith("%")}
            flags = tuple(_FLAGS[word] for word in each.flags if word in _FLAGS)
            patterns.append(Pattern(each.opcode, results, tuple(names), flags))
    if not patterns:
        return None
    read = {register.name for each in function.instructions for register in each.read}
    inputs = [each for each in function.instructions if each.opcode == INPUT]
    types = {register.name: register.type for each in inputs + live for register in each.defs}
    rule = Rule(tuple(patterns), (), (), values, {})
    return written_again(rule, types, types.keys() - read, heat, rng)
