"""Computes what a folded instruction gives, while the rule can still decline."""

from collections.abc import Callable
from functools import partial

from gicomb.codegen.forms import opcodes_of
from gicomb.export.cxx import constants, numbers, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher.actions import Build
from gicomb.matcher.checks import Folds
from gicomb.matcher.values import Operand, PredicateFrom, Type, TypeFrom
from gicomb.rules.operands import ComparePredicate
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.rows import Role

_FLOAT_WIDTHS = (16, 32, 64, 128)
"""The widths for which `getFltSemanticForLLT` knows a format."""
_NEAR = "{1:r}.ult({Bits})"
_DIVIDES = "!{1:r}.isZero()"
_DIVIDES_SIGNED = f"{_DIVIDES} && (!{{0:r}}.isMinSignedValue() || !{{1:r}}.isAllOnes())"
_EXTENDED = tables.EXTENSIONS[tables.ZERO_EXTEND].replace("{1}", "{Bits}")
_CONVERTED = "{Number}.convert({Format}, APFloat::rmNearestTiesToEven, &{Flag})"


def _rounded(method: str, *sources: int) -> str:
    given = "".join(f"{{{each}}}, " for each in sources)
    return f"{{Number}}.{method}({given}APFloat::rmNearestTiesToEven)"


def _extreme(function: str, skips_nan: bool) -> str:
    """LLVM's releases differ on NaNs and on the two zeros, so `minimum` does all but the NaNs."""
    both = f"{function}({{0}}, {{1}})"
    if skips_nan:
        other = "{0:r}.isNaN() ? {1} : {0}"
        return f"{{Number}} = {{0:r}}.isNaN() == {{1:r}}.isNaN() ? {both} : {other}"
    return f"{{Number}} = {both}"


ON_INTEGERS = {
    **{f"G_{name[2:].upper()}": (form, "") for name, form in tables.ON_NUMBERS.items()},
    **{f"G_{name[2:].upper()}": (form, _NEAR) for name, form in tables.SHIFTS.items()},
    **{
        f"G_{n.upper()}": (tables.ON_APINTS[f"GI{n}"], "") for n in ("UMin", "UMax", "SMin", "SMax")
    },
    **{f"G_U{n.upper()}": (f"{{0:r}}.u{n}({{1}})", _DIVIDES) for n in ("div", "rem")},
    **{f"G_S{n.upper()}": (f"{{0:r}}.s{n}({{1}})", _DIVIDES_SIGNED) for n in ("div", "rem")},
    **{
        f"G_{name.upper()}O": (f"{{0:r}}.{name}_ov({{1}}, {{Flag}})", "")
        for name in ("uadd", "sadd", "usub", "ssub", "umul", "smul")
    },
    **dict.fromkeys(("G_ZEXT", "G_ANYEXT", "G_TRUNC"), (_EXTENDED, "")),
    "G_SEXT": ("{0:r}.sext({Bits})", ""),
    "G_PTR_ADD": ("{0:o} + {1:r}.sextOrTrunc({Bits})", ""),
    "G_ICMP": ("ICmpInst::compare({0}, {1}, {Predicate}) ? {True} : APInt({Bits}, 0)", ""),
    "G_FCMP": ("FCmpInst::compare({0}, {1}, {Predicate}) ? {FloatTrue} : APInt({Bits}, 0)", ""),
}
"""For each opcode, the bits of its first result, and what must hold for that to be defined."""

ON_FLOATS = {
    "G_FNEG": ("{Number}.changeSign()",),
    "G_FABS": ("{Number}.clearSign()",),
    "G_FADD": (_rounded("add", 1),),
    "G_FSUB": (_rounded("subtract", 1),),
    "G_FMUL": (_rounded("multiply", 1),),
    "G_FDIV": (_rounded("divide", 1),),
    "G_FREM": ("{Number}.mod({1})",),
    "G_FMA": (_rounded("fusedMultiplyAdd", 1, 2),),
    "G_FMAD": (_rounded("multiply", 1), _rounded("add", 2)),
    "G_FPEXT": (_CONVERTED,),
    "G_FPTRUNC": (_CONVERTED,),
    "G_FSQRT": (
        "{Number} = APFloat(std::sqrt({0:r}.convertToDouble()))",
        _CONVERTED,
        "{Number} = {0:r}.isNaN() ? {0:r}.makeQuiet() : "
        "{Number}.isNaN() ? APFloat::getQNaN({Format}) : {Number}",
    ),
    **{
        f"G_F{end.upper()}{kind}": (
            _extreme(f"{end}imum", kind == "NUM"),
            "{Number} = {Number}.isNaN() ? {Number}.makeQuiet() : {Number}",
        )
        for end in ("min", "max")
        for kind in ("NUM", "IMUM")
    },
}
"""For each opcode, the statements that turn a copy of its first source into its result."""


def is_float(build: Build) -> bool:
    return build.instruction.opcode in ON_FLOATS


def sources_of(build: Build) -> list[Operand]:
    slots = build.instruction.uses
    places = (
        use for use, slot in zip(build.uses, slots, strict=True) if slot.kind is SlotKind.REGISTER
    )
    return [place for place in places if isinstance(place, Operand)]


def result(scope: Scope, build: Build, position: int) -> tuple[str, bool]:
    """Gives the variable that holds a result, and whether it is a list of lanes."""
    name = scope.find((build, position))
    assert name
    return name, bool(scope.find((build, "by lane")))


def compute(scope: Scope, guard: Folds) -> None:
    build, results = guard.build, guard.results
    sources, opcodes = sources_of(build), opcodes_of(build.choice or build.instruction)
    roles = build.instruction.row.roles
    on_floats = roles[build.instruction.uses[-1].type_index] is Role.FLOAT
    for type in dict.fromkeys((*results, *map(TypeFrom, sources))):
        scope.require("true" if on_floats else types.is_integral(scope, type))
    if build.instruction.variadic_defs:
        scope.known[build, 0] = _whole(scope, sources[0])
        return None
    if any(each.opcode in ("G_ICMP", "G_FCMP") for each in opcodes):
        scope.job.headers.add("llvm/IR/Instructions.h")
    if on_floats:
        return _on_floats(scope, build, results[0], opcodes)
    varying = [each for each in sources if constants.varies(scope, each)]
    held = "SmallVector<APInt>" if varying else "APInt"
    titles = ("Folded", "Carry")[: len(results)]
    body, index = scope.loop() if varying else (scope, "")
    values = [partial(constants.value, body, each, body.lane) for each in sources]
    if not varying and len(opcodes) == len(titles) == 1:
        form, needs = ON_INTEGERS[opcodes[0].opcode]
        words = _words(scope, build, results[0])
        scope.require(tables.filled(scope, needs or "true", *values, **words))
        folded = tables.filled(scope, form, *values, **words)
        scope.known[build, 0] = scope.declare("APInt", "Folded", folded)
        return None
    names = [scope.declare(held, title) for title in titles]
    flag = body.declare("bool", "Overflows", "false") if names[1:] else ""
    keep = "{}.push_back({});" if varying else "{} = {};"

    def case(within: Scope, opcode: Instruction) -> None:
        form, needs = ON_INTEGERS[opcode.opcode]
        words = _words(within, build, results[0], flag)
        within.require(tables.filled(within, needs or "true", *values, **words))
        within.say(keep.format(names[0], tables.filled(within, form, *values, **words)))

    _by_opcode(body, build, opcodes, case)
    if flag:
        form = f"{flag} ? {{True}} : APInt({{Bits}}, 0)"
        body.say(
            keep.format(names[1], tables.filled(body, form, **_words(body, build, results[1])))
        )
    scope.known.update({(build, position): name for position, name in enumerate(names)})
    if varying:
        scope.known[build, "by lane"] = index
        scope.end_loop(body, index, constants.lane_count(scope, varying[0]))
    return None


def _whole(scope: Scope, source: Operand) -> str:
    """Gives all the bits of a constant, with those of its first lane lowest."""
    if any(each.opcode == "G_FCONSTANT" for each in scope.facts.opcodes.get(source.definition, ())):
        # The target decides which half of a ppc_fp128 is the low one.
        own = operands.operand(scope, Operand(source.definition, 1))
        scope.require(f"!{own}.isFPImm() || !{own}.getFPImm()->getType()->isPPC_FP128Ty()")
    if (count := constants.lane_count(scope, source)) == "1":
        return scope.declare("APInt", "Folded", constants.value(scope, source, "0"))
    bits = types.bits(scope, types.width_of(scope, source))
    whole = scope.declare("APInt", "Folded", f"APInt::getZero({count} * {bits})")
    body, index = scope.loop()
    body.say(f"{whole}.insertBits({constants.value(body, source, index)}, {index} * {bits});")
    scope.end_loop(body, index, count)
    return whole


def _by_opcode(
    scope: Scope,
    build: Build,
    opcodes: list[Instruction],
    case: Callable[[Scope, Instruction], None],
) -> None:
    if not build.choice or len(opcodes) == 1:
        return case(scope, opcodes[0])
    cases = scope.inner()
    for opcode in opcodes:
        body = cases.inner()
        case(body, opcode)
        body.say("break;")
        cases.case(operands.opcode(scope, opcode), body)
    return scope.block(f"switch ({types.chosen_opcode(scope, build.choice)})", cases, "")


def holds_floats(scope: Scope, type: Type) -> str:
    if exact := scope.facts.exact(type):
        return str(exact.float_format is not None).lower()
    bits = types.bits(scope, types.width_of(scope, type))
    return text.among(bits, [f"{width}u" for width in _FLOAT_WIDTHS])


def float_format(scope: Scope, type: Type) -> str:
    if (exact := scope.facts.exact(type)) and exact.float_format:
        return f"APFloat::{exact.float_format.semantics}()"
    return f"getFltSemanticForLLT({types.lane_type(scope, type)})"


def _words(scope: Scope, build: Build, type: Type, flag: str = "") -> dict[str, Callable[[], str]]:
    place = numbers.Place(types.width_of(scope, type), (type,))

    def truth(name: str) -> str:
        return numbers.apint(scope, numbers.truth(scope, name, place), place.width)

    def predicate() -> str:
        given = build.uses[0]
        if isinstance(given, Operand):
            given = PredicateFrom(given, False)
        assert isinstance(given, ComparePredicate | PredicateFrom)
        return operands.predicate(scope, given)

    return {
        "Bits": lambda: types.bits(scope, place.width),
        "Format": lambda: float_format(scope, type),
        "Flag": lambda: flag,
        "Predicate": predicate,
        "True": lambda: truth(tables.INTEGER_TRUTH),
        "FloatTrue": lambda: truth(tables.FLOAT_TRUTH),
    }


def _on_floats(scope: Scope, build: Build, type: Type, opcodes: list[Instruction]) -> None:
    names = {each.opcode for each in opcodes}
    found = [constants.float_of(scope, each) for each in sources_of(build)]
    for name in found:
        # The processor may take a denormal for 0, and old releases may round its G_FMA wrongly.
        mode = f"MF.getDenormalMode({name}->getValueAPF().getSemantics()).Input"
        is_exact = "G_FMA" not in names or scope.job.release >= 21
        is_kept = f"{mode} == DenormalMode::IEEE" if is_exact else "false"
        scope.require(f"!{name}->getType()->isX86_FP80Ty()")
        scope.require(text.any_of((f"!{name}->getValueAPF().isDenormal()", is_kept)))
    values = [partial("{}->getValueAPF()".format, name) for name in found]
    if not is_float(build):
        folded = tables.filled(
            scope, ON_INTEGERS["G_FCMP"][0], *values, **_words(scope, build, type)
        )
        scope.known[build, 0] = scope.declare("APInt", "Folded", folded)
        return
    converts = any(_CONVERTED in ON_FLOATS[name] for name in names)
    scope.require(holds_floats(scope, type) if converts else "true")
    number = scope.known[build, 0] = scope.declare("APFloat", "Folded", values[0]())
    flag = scope.declare("bool", "LosesInfo", "false") if converts else ""

    def case(within: Scope, opcode: Instruction) -> None:
        if opcode.opcode == "G_FSQRT":
            scope.job.headers.add("cmath")
            within.require(f"{types.bits(within, types.width_of(within, type))} <= 64")
        words = {**_words(within, build, type, flag), "Number": lambda: number}
        for form in ON_FLOATS[opcode.opcode]:
            within.say(tables.filled(within, form, *values, **words) + ";")

    _by_opcode(scope, build, opcodes, case)
