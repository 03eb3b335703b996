"""The table of opcodes agrees with LLVM's constant folder, on edge values and random ones.

Each opcode is written as the IR that means the same. What `opt` folds that to must be a behaviour
that the table allows; where `opt` finds poison, so must the table.
"""

import random
import re
import subprocess
from itertools import product
from typing import NamedTuple

import pytest
import z3

from gicomb.mir.floats import nearest
from gicomb.smt.machine import Lane, Machine, Value
from gicomb.smt.opcodes import execute, predicate
from gicomb.smt.solver import satisfy
from gicomb.target.facts import Fact
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import FORMATS, LLT, Kind, float_type

FLOATS = {each.ir_name: each for each in FORMATS.values() if each.kind is not Kind.PPCF128}
SAMPLES = 10


class Form(NamedTuple):
    opcode: str
    result: str
    operands: tuple[str, ...]
    ir: str
    """Steps, with `;` between them. Step n defines `%vn`, and `%a`, `%b`, `%c` are the operands."""
    before: tuple = ()
    after: tuple = ()
    """The operands that are not registers."""
    index: int = 0
    """The result to compare."""
    flag: str | None = None
    """With this, the IR gives an i1: whether the flag makes the result poison."""
    types: tuple[str, ...] = ()


def call(name, result, *operands):
    given = (
        f"{t} %{n}" if " " not in t or "<" in t else t
        for t, n in zip(operands, "abc", strict=False)
    )
    return f"call {result} @llvm.{name}({', '.join(given)})"


def integer_forms(bits):
    t, wide, half = f"i{bits}", f"i{2 * bits}", f"i{bits // 2}"
    for op in "add sub mul and or xor udiv sdiv urem srem shl lshr ashr".split():  # noqa: SIM905
        yield Form(op, t, (t, t), f"{op} {t} %a, %b")
    for name in INT_PREDICATES:
        yield Form("icmp", "i1", (t, t), f"icmp {name} {t} %a, %b", (predicate(name, False),))
    for op in ("fshl", "fshr"):
        yield Form(op, t, (t, t, t), call(op, t, t, t, t))
        yield Form("rot" + op[-1], t, (t, t), f"call {t} @llvm.{op}({t} %a, {t} %a, {t} %b)")
    for op in ("ctlz", "cttz"):
        yield Form(op, t, (t,), call(op, t, t, "i1 false"))
        yield Form(op + "_zero_undef", t, (t,), call(op, t, t, "i1 true"))
        yield Form(op + "_zero_poison", t, (t,), call(op, t, t, "i1 true"))
    # A word and its left shift first differ where the copies of the sign end.
    ir = f"shl {t} %a, 1; xor {t} %a, %v0; or {t} %v1, 1; call {t} @llvm.ctlz({t} %v2, i1 false)"
    yield Form("ctls", t, (t,), ir)
    rows = (f"and {t} %b, {1 << n}; mul {t} %a, %v{3 * n}" for n in range(bits))
    sums = (f"xor {t} %v{3 * n + 1}, {f'%v{3 * n - 1}' if n else 0}" for n in range(bits))
    yield Form("clmul", t, (t, t), "; ".join(map("{}; {}".format, rows, sums)))
    for op in ("ctpop", "bitreverse", *["bswap"] * (bits % 16 == 0)):
        yield Form(op, t, (t,), call(op, t, t))
    yield Form("abs", t, (t,), call("abs", t, t, "i1 false"))
    yield Form("select", t, ("i1", t, t), f"select i1 %a, {t} %b, {t} %c")
    yield Form("trunc", half, (t,), f"trunc {t} %a to {half}")
    yield Form("anyext", wide, (t,), f"sext {t} %a to {wide}")
    yield Form("sext_inreg", t, (t,), f"trunc {t} %a to i3; sext i3 %v0 to {t}", after=(3,))
    yield Form("extract", "i3", (t,), f"lshr {t} %a, 2; trunc {t} %v0 to i3", after=(2,))
    for s, ext, shift in (("u", "zext", "lshr"), ("s", "sext", "ashr")):
        yield from signed_forms(s, ext, shift, bits)
    differs = f"icmp ne {t} %v1, %a"
    for op, flag, undo in (
        *(("shl", "NoUWrap", "lshr"), ("shl", "NoSWrap", "ashr")),
        *(("lshr", "IsExact", "shl"), ("ashr", "IsExact", "shl")),
        *(("udiv", "IsExact", "mul"), ("sdiv", "IsExact", "mul")),
    ):
        yield Form(
            op,
            "i1",
            (t, t),
            f"{op} {t} %a, %b; {undo} {t} %v0, %b; {differs}",
            flag=flag,
            types=(t,),
        )
    yield Form(
        "or", "i1", (t, t), f"and {t} %a, %b; icmp ne {t} %v0, 0", flag="Disjoint", types=(t,)
    )
    yield Form("zext", "i1", (t,), f"icmp slt {t} %a, 0", flag="NonNeg", types=(wide,))
    ir = f"xor {t} %a, %b; icmp slt {t} %v0, 0"
    yield Form("icmp", "i1", (t, t), ir, (predicate("ult", False),), flag="SameSign")


def signed_forms(s, ext, shift, bits):
    t, wide, half = f"i{bits}", f"i{2 * bits}", f"i{bits // 2}"
    pair, flag = f"{{{t}, i1}}", f"No{s.upper()}Wrap"
    widen = f"{ext} {t} %a to {wide}; {ext} {t} %b to {wide}"
    yield Form(ext, wide, (t,), f"{ext} {t} %a to {wide}")
    for op in ("min", "max", "add.sat", "sub.sat"):
        yield Form(s + op.replace(".", ""), t, (t, t), call(s + op, t, t, t))
    yield Form(s + "cmp", "i8", (t, t), call(s + "cmp", "i8", t, t))
    ir = f"{call(s + 'max', t, t, t)}; {call(s + 'min', t, t, t)}; sub {t} %v0, %v1"
    yield Form("abd" + s, t, (t, t), ir)
    yield from fixed_point_forms(s, bits)
    ir = f"{widen}; mul {wide} %v0, %v1; lshr {wide} %v2, {bits}; trunc {wide} %v3 to {t}"
    yield Form(s + "mulh", t, (t, t), ir)
    for up, name in enumerate(("floor", "ceil")):
        ir = f"{widen}; add {wide} %v0, %v1; add {wide} %v2, {up}; {shift} {wide} %v3, 1"
        yield Form(f"{s}avg{name}", t, (t, t), f"{ir}; trunc {wide} %v4 to {t}")
    for index, op in enumerate(("div", "rem")):
        yield Form(s + "divrem", t, (t, t), f"{s}{op} {t} %a, %b", index=index, types=(t, t))
    for op in ("add", "sub", "mul"):
        checked = f"{call(f'{s}{op}.with.overflow', pair, t, t)}; extractvalue {pair} %v0,"
        for index, result in enumerate((t, "i1")):
            yield Form(
                f"{s}{op}o", result, (t, t), f"{checked} {index}", index=index, types=(t, "i1")
            )
        yield Form(op, "i1", (t, t), f"{checked} 1", flag=flag, types=(t,))
    for op in ("add", "sub"):
        ir = f"{widen}; zext i1 %c to {wide}; {op} {wide} %v0, %v1; {op} {wide} %v3, %v2"
        ir += f"; trunc {wide} %v4 to {t}"
        yield Form(f"{s}{op}e", t, (t, t, "i1"), ir, types=(t, "i1"))
        ir += f"; {ext} {t} %v5 to {wide}; icmp ne {wide} %v6, %v4"
        yield Form(f"{s}{op}e", "i1", (t, t, "i1"), ir, index=1, types=(t, "i1"))
    ir = f"trunc {t} %a to {half}; {ext} {half} %v0 to {t}; icmp ne {t} %v1, %a"
    yield Form("trunc", "i1", (t,), ir, flag=flag, types=(half,))

    def clamped(value, type, to, to_bits, to_signed, step):
        low = -(1 << to_bits - 1) if to_signed else 0
        high = low + (1 << to_bits) - 1
        return (
            f"call {type} @llvm.{s}max({type} {value}, {type} {low});"
            f" call {type} @llvm.{s}min({type} %v{step}, {type} {high});"
            f" trunc {type} %v{step + 1} to {to}"
        )

    for to in "su" if s == "s" else "u":
        yield Form(
            f"trunc_{s}sat_{to}", half, (t,), clamped("%a", t, half, bits // 2, to == "s", 0)
        )
    ir = f"shl {t} 0, %b; or {t} %v0, %b; {ext} {t} %a to {wide}; zext {t} %v1 to {wide}"
    ir += f"; shl {wide} %v2, %v3; {clamped('%v4', wide, t, bits, s == 's', 5)}"
    yield Form(s + "shlsat", t, (t, t), ir)


def fixed_point_forms(s, bits):
    """The folder knows only the signed products, so an unsigned one is a wider signed one."""
    t, wide, ext = f"i{bits}", f"i{2 * bits + 2}", "sext" if s == "s" else "zext"
    for scale in (0, 3, bits - (s == "s")):
        exact = f"{ext} {t} %a to {wide}; {ext} {t} %b to {wide}"
        exact += f"; call {wide} @llvm.smul.fix({wide} %v0, {wide} %v1, i32 {scale})"
        ir = f"{exact}; trunc {wide} %v2 to {t}; {ext} {t} %v3 to {wide}; icmp eq {wide} %v4, %v2"
        # Where the product does not fit, the shift by the width gives poison.
        poisoned = f"{ir}; select i1 %v5, {t} 0, {t} {bits}; shl {t} %v3, %v6"
        yield Form(f"{s}mulfix", t, (t, t), poisoned, after=(scale,))
        ir += f"; select i1 %v5, {t} %v3, {t} -1"
        ir = call("smul.fix.sat", t, t, t, f"i32 {scale}") if s == "s" else ir
        yield Form(f"{s}mulfixsat", t, (t, t), ir, after=(scale,))


def float_forms(t):
    for op in ("fadd", "fsub", "fmul", "fdiv"):
        yield Form(op, t, (t, t), f"{op} {t} %a, %b")
    yield Form("fneg", t, (t,), f"fneg {t} %a")
    yield Form("fmad", t, (t, t, t), f"fmul {t} %a, %b; fadd {t} %v0, %c")
    yield Form("fma", t, (t, t, t), call("fma", t, t, t, t))
    yield Form("fabs", t, (t,), call("fabs", t, t))
    if t in ("half", "float", "double"):  # LLVM does not fold these in the other formats.
        for op in ("ceil", "floor", "rint", "nearbyint", "sqrt"):
            yield Form("f" + op, t, (t,), call(op, t, t))
        for op in ("trunc", "round", "roundeven"):
            yield Form("intrinsic_" + op, t, (t,), call(op, t, t))
    for op in ["copysign", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]:
        yield Form("f" + op, t, (t, t), call(op, t, t, t))
    for name in FLOAT_PREDICATES[1:-1]:
        yield Form("fcmp", "i1", (t, t), f"fcmp {name} {t} %a, %b", (predicate(name, True),))
    for mask in (0x155, 0x0CC, 0x0F0, 0x300):
        yield Form(
            "is_fpclass", "i1", (t,), call("is.fpclass", "i1", t, f"i32 {mask}"), after=(mask,)
        )
    for other, format in FLOATS.items():
        if format.bits != FLOATS[t].bits:
            op = "fpext" if format.bits > FLOATS[t].bits else "fptrunc"
            yield Form(op, other, (t,), f"{op} {t} %a to {other}")
    for s in "su":
        for n in ("i8", "i64"):
            yield Form(f"fpto{s}i", n, (t,), f"fpto{s}i {t} %a to {n}")
            yield Form(f"fpto{s}i_sat", n, (t,), call(f"fpto{s}i.sat", n, t))
            yield Form(f"{s}itofp", t, (n,), f"{s}itofp {n} %a to {t}")


def vector_forms(_):
    v, p = "<4 x i8>", "<2 x i8>"
    yield Form("add", v, (v, v), f"add {v} %a, %b")
    yield Form("select", v, ("<4 x i1>", v, v), f"select <4 x i1> %a, {v} %b, {v} %c")
    yield Form("select", v, ("i1", v, v), f"select i1 %a, {v} %b, {v} %c")
    yield Form("bitcast", "<2 x i16>", (v,), f"bitcast {v} %a to <2 x i16>")
    yield Form("bitcast", v, ("i32",), f"bitcast i32 %a to {v}")
    yield Form("extract_vector_elt", "i8", (v, "i3"), f"extractelement {v} %a, i3 %b")
    yield Form("insert_vector_elt", v, (v, "i8", "i3"), f"insertelement {v} %a, i8 %b, i3 %c")
    shuffle = f"shufflevector {p} %a, {p} %b, <4 x i32> <i32 {{}}, i32 {{}}, i32 {{}}, i32 {{}}>"
    yield Form("concat_vectors", v, (p, p), shuffle.format(0, 1, 2, 3))
    yield Form(
        "shuffle_vector", v, (p, p), shuffle.format(3, "poison", 0, 2), after=((3, -1, 0, 2),)
    )
    ir = f"insertelement {p} poison, i8 %a, i32 0; insertelement {p} %v0, i8 %b, i32 1"
    yield Form("build_vector", p, ("i8", "i8"), ir)
    # The folder does not know this intrinsic, so each of the four masks of two lanes is spelt out.
    pair = f"shufflevector {p} %a, {p} %c, <2 x i32> <i32 {{}}, i32 3>"
    ir = f"extractelement <2 x i1> %b, i8 0; extractelement <2 x i1> %b, i8 1; {pair.format(0)}"
    ir += f"; {pair.format(1)}; select i1 %v1, {p} %a, {p} %v2; select i1 %v1, {p} %v3, {p} %c"
    ir += f"; select i1 %v0, {p} %v4, {p} %v5"
    yield Form("vector_compress", p, (p, "<2 x i1>", p), ir)
    ir = "zext i8 %a to i16; zext i8 %b to i16; shl i16 %v1, 8; or i16 %v0, %v2"
    yield Form("merge_values", "i16", ("i8", "i8"), ir)
    ir = "lshr i16 %a, 8; trunc i16 %v0 to i8"
    yield Form("unmerge_values", "i8", ("i16",), ir, index=1, types=("i8", "i8"))
    for op in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]:
        yield Form("vecreduce_" + op, "i8", (v,), call("vector.reduce." + op, "i8", v))


def llt(type):
    if vector := re.fullmatch(r"<(\d+) x i(\d+)>", type):
        return LLT(int(vector[2]), int(vector[1]))
    return float_type(FLOATS[type].kind) if type in FLOATS else LLT(int(type[1:]))


def sample(type, rng):
    if type == "x86_fp80":  # This is a float of 79 bits, with its leading bit made explicit.
        high, fraction = divmod(sample_bits(79, 63, rng), 1 << 63)
        return [high << 64 | bool(high % 0x8000) << 63 | fraction]
    fraction_bits = FLOATS[type].precision - 1 if type in FLOATS else None
    return [sample_bits(llt(type).bits, fraction_bits, rng) for _ in range(llt(type).lanes or 1)]


def sample_bits(bits, fraction_bits, rng):
    top = 1 << bits - 1
    edges = [0, 1, 2, bits - 1, bits, top - 1, top, top + 1, -1, -2]
    if fraction_bits:
        unit, inf = 1 << fraction_bits, top - (1 << fraction_bits)
        one = (inf - unit) >> 1 & -unit
        near = [
            one + n * unit + quarter * unit // 4 for n in (-1, 0, 1, 7, 8) for quarter in range(3)
        ]
        edges = [0, 0, 1, unit, inf - 1, inf, inf + 1, inf + unit // 2 + 5, *near]
        edges += [edge | top for edge in edges]
    return rng.choice(edges) % (2 * top) if rng.random() < 0.7 else rng.getrandbits(bits)


def function(index, form, values):
    """Floats go in and out as their bits, so that no text rounds them."""
    lines = []
    for name, type, lanes in zip("abc", form.operands, values, strict=False):
        bits = llt(type).bits
        given = f"i{bits} {lanes[0]}"
        if len(lanes) > 1:
            given = f"{type} <{', '.join(f'i{bits} {lane}' for lane in lanes)}>"
        lines.append(f"%{name} = bitcast {given} to {type}")
    steps = form.ir.split("; ")
    lines += [f"%v{number} = {step}" for number, step in enumerate(steps)]
    result = f"i{FLOATS[form.result].bits}" if form.result in FLOATS else form.result
    lines += [f"%r = bitcast {form.result} %v{len(steps) - 1} to {result}", f"ret {result} %r"]
    return f"define {result} @f{index}() {{\n" + "\n".join(lines) + "\n}\n"


def folded(llvm, text):
    command = [llvm.tool("opt"), "-S", "-passes=instsimplify"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return re.findall(r"ret (?:<.*?>|\w+) (.*)", done.stdout)


def lanes_of(text, type):
    words = {"true": 1, "false": 0, "zeroinitializer": 0, "poison": None, "undef": None}
    found = re.findall(r"i\d+ ([-\w]+)", text) or [text]
    found *= (type.lanes or 1) // len(found)
    return [words[word] if word in words else int(word) % (1 << type.bits) for word in found]


def agrees(form, values, answer, is_big):
    machine = Machine(known={Fact.BIG_ENDIAN: is_big})
    registers = [
        Value(llt(type), tuple(Lane(z3.BitVecVal(lane, llt(type).bits)) for lane in lanes))
        for type, lanes in zip(form.operands, values, strict=True)
    ]
    outcome = execute(
        machine,
        "G_" + form.opcode.upper(),
        [*map(llt, form.types or [form.result])],
        [*form.before, *registers, *form.after],
        {form.flag: True} if form.flag else {},
    )
    wanted, tests = lanes_of(answer, llt(form.result)), []
    for (bits, poison), theirs in zip(outcome.values[form.index].lanes, wanted, strict=True):
        is_bad = z3.Or(poison, outcome.undefined_behaviour)
        if form.flag:
            tests.append(is_bad == (theirs != 0))
        else:
            tests.append(is_bad if theirs is None else z3.And(z3.Not(is_bad), bits == theirs))
    goal = z3.simplify(z3.And(tests))
    return z3.is_true(goal) or satisfy(goal, 10) is not None


FAMILIES = [
    *((integer_forms, bits) for bits in (8, 13, 64)),
    *((float_forms, type) for type in FLOATS),
    *((vector_forms, order) for order in "eE"),
]


@pytest.mark.parametrize(("forms", "parameter"), FAMILIES)
def test_against_the_constant_folder(llvm, forms, parameter):
    rng = random.Random(str(parameter))
    cases = [
        (form, [sample(type, rng) for type in form.operands])
        for form in forms(parameter)
        for _ in range(SAMPLES)
    ]
    compare(llvm, cases, is_big=parameter == "E")


def test_odd_encodings_of_x86_fp80_against_the_constant_folder(llvm):
    """In these the leading bit disagrees with the exponent. Some are numbers, and some NaNs."""
    odd = [1 << 63, 1 << 63 | 5, 0x3FFF << 64, 0xBFFF << 64 | 1 << 62, 0x7FFF << 64]
    values = [[each] for each in (*odd, 1 << 64 | 1 << 63)]
    # The folder and the processor encode results from these differently, so none is a float here.
    forms = [form for form in float_forms("x86_fp80") if form.opcode in ("fcmp", "is_fpclass")]
    forms = forms[::2]
    cases = [(form, each) for form in forms for each in product(values, repeat=len(form.operands))]
    compare(llvm, cases, is_big=False)


def compare(llvm, cases, is_big):
    text = f'target datalayout = "{"E" if is_big else "e"}"\n'
    answers = folded(llvm, text + "".join(function(n, *case) for n, case in enumerate(cases)))
    known = [
        (*case, answer) for case, answer in zip(cases, answers, strict=True) if "%" not in answer
    ]
    print(len(known), "cases of", len({form.opcode for form, _, _ in known}), "opcodes")
    assert {form.opcode for form, _, _ in known} == {form.opcode for form, _ in cases}
    wrong = [
        (form.opcode, form.flag, *rest) for form, *rest in known if not agrees(form, *rest, is_big)
    ]
    assert wrong == []


def test_float_literals_round_as_z3_does():
    texts = "0.1 -1.5 65519.9 65520 1e-8 3e-8 5.97e-8 1e39 1e-46 2.0009765625 1.00048828125 -0.0"
    for format in (each for each in FLOATS.values() if each.regular):
        sort = z3.FPSort(format.exponent_bits, format.precision)
        for text in texts.split():
            size = z3.fpRealToFP(z3.RNE(), z3.RealVal(text.lstrip("-")), sort)
            wanted = z3.fpToIEEEBV(z3.fpNeg(size) if text[0] == "-" else size)
            assert nearest(text, format) == z3.simplify(wanted).as_long()
    assert nearest("0x1.8p1", FLOATS["float"]) == 0x40400000
    assert nearest("-inf", FLOATS["half"]) == 0xFC00
