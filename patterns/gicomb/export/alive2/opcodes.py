"""The table of what each generic opcode is in LLVM IR. An opcode with no row is refused."""

from collections.abc import Callable
from functools import partial

from gicomb.export.alive2 import accesses, layout, pointers
from gicomb.export.alive2 import arithmetic as ops
from gicomb.export.alive2.ir import truth, undef
from gicomb.export.alive2.step import Counterpart
from gicomb.target.opcodes import generic


def _binary(opcode: str) -> Counterpart:
    return lambda step, a, b: step.body.binary(opcode + step.flags, a, b)


def _unary(opcode: str) -> Counterpart:
    return lambda step, a: step.body.plain(opcode + step.flags, a.type, a)


def _cast(opcode: str) -> Counterpart:
    return lambda step, a: step.body.cast(opcode + step.flags, a, step.type)


def _intrinsic(name: str) -> Counterpart:
    return lambda step, *operands: step.body.call(name, *operands, flags=step.flags)


def _converting(name: str) -> Counterpart:
    """The intrinsic has the types of both its result and its operands in its name."""
    return lambda step, *operands: step.body.call(
        name, *operands, type=step.type, overloads=(step.type, operands[0].type)
    )


def _namesakes(row: Callable[[str], Counterpart], names: str) -> dict[str, Counterpart]:
    """Makes rows for the opcodes that have the same name in IR."""
    return {opcode: row(opcode.removeprefix("G_").lower()) for opcode in generic(names)}


def _family(signed: bool) -> dict[str, Counterpart]:
    """Gives the signed or the unsigned form of each opcode that has both."""
    s, g = ("s", "G_S") if signed else ("u", "G_U")
    return {
        f"{g}DIVREM": lambda step, a, b: [step.body.binary(s + op, a, b) for op in ("div", "rem")],
        f"G_ABD{s.upper()}": partial(ops.difference, signed),
        f"{g}AVGFLOOR": partial(ops.average, signed, False),
        f"{g}AVGCEIL": partial(ops.average, signed, True),
        f"{g}ADDO": partial(ops.with_overflow, f"{s}add"),
        f"{g}SUBO": partial(ops.with_overflow, f"{s}sub"),
        f"{g}MULO": partial(ops.with_overflow, f"{s}mul"),
        f"{g}ADDE": partial(ops.with_carry, "add", signed),
        f"{g}SUBE": partial(ops.with_carry, "sub", signed),
        f"{g}MULH": partial(ops.high_half, signed),
        f"{g}MULFIX": partial(ops.fixed_point, f"{s}mul.fix"),
        f"{g}MULFIXSAT": partial(ops.fixed_point, f"{s}mul.fix.sat"),
        f"{g}ADDSAT": _intrinsic(f"{s}add.sat"),
        f"{g}SUBSAT": _intrinsic(f"{s}sub.sat"),
        f"{g}SHLSAT": partial(ops.saturating_shift, f"{s}shl.sat"),
        f"{g}CMP": _converting(f"{s}cmp"),
        f"{g}BFX": partial(ops.field, signed),
        f"G_FPTO{s.upper()}I_SAT": _converting(f"fpto{s}i.sat"),
    }


_FLOAT_INTRINSICS = (
    "sqrt ceil floor rint nearbyint canonicalize minnum maxnum minimum maximum minimumnum"
    " maximumnum pow exp exp2 exp10 log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh"
)

COUNTERPARTS: dict[str, Counterpart] = {
    # Integers
    **_namesakes(_binary, "ADD SUB MUL AND OR XOR SDIV UDIV SREM UREM"),
    **_namesakes(_intrinsic, "SMIN SMAX UMIN UMAX BSWAP BITREVERSE"),
    **_namesakes(lambda name: partial(ops.shift, name), "SHL LSHR ASHR"),
    **_namesakes(lambda name: partial(ops.funnel, name), "FSHL FSHR"),
    **_family(signed=False),
    **_family(signed=True),
    "G_ABS": lambda step, a: step.body.call("abs", a, truth(False)),
    "G_CLMUL": ops.carryless_product,
    "G_ROTL": partial(ops.rotate, "fshl"),
    "G_ROTR": partial(ops.rotate, "fshr"),
    "G_CTPOP": lambda step, a: step.body.resize(step.body.call("ctpop", a), step.type.bits),
    "G_CTLS": ops.spare_signs,
    **{
        f"G_{name.upper()}{suffix}": partial(ops.zeros, name, bool(suffix))
        for name in ("ctlz", "cttz")
        for suffix in ("", "_ZERO_UNDEF", "_ZERO_POISON")
    },
    # Conditions
    "G_ICMP": ops.compare,
    "G_FCMP": ops.compare_floats,
    "G_IS_FPCLASS": ops.is_class,
    "G_SELECT": ops.select,
    # Casts and pointers
    **_namesakes(_cast, "TRUNC ZEXT SEXT FPEXT FPTRUNC FPTOSI FPTOUI SITOFP UITOFP"),
    "G_ANYEXT": lambda step, a: step.any_extend(a, step.type.bits),
    "G_SEXT_INREG": ops.extend_in_place,
    "G_TRUNC_SSAT_S": partial(ops.saturating_truncation, True, True),
    "G_TRUNC_SSAT_U": partial(ops.saturating_truncation, True, False),
    "G_TRUNC_USAT_U": partial(ops.saturating_truncation, False, False),
    "G_BITCAST": layout.bitcast,
    "G_INTTOPTR": pointers.to_pointer,
    "G_PTRTOINT": pointers.from_pointer,
    "G_PTR_ADD": pointers.pointer_add,
    "G_PTRMASK": pointers.pointer_mask,
    # Floats
    **_namesakes(_binary, "FADD FSUB FMUL FDIV FREM"),
    **{f"G_F{name.upper()}": _intrinsic(name) for name in _FLOAT_INTRINSICS.split()},
    **{f"G_INTRINSIC_{n.upper()}": _intrinsic(n) for n in ("trunc", "round", "roundeven")},
    "G_FABS": _intrinsic("fabs"),
    "G_FNEG": _unary("fneg"),
    "G_FMA": _intrinsic("fma"),
    "G_FMAD": lambda step, a, b, c: _binary("fadd")(step, step.body.binary("fmul", a, b), c),
    "G_FCOPYSIGN": ops.copy_sign,
    "G_FPOWI": ops.integer_power,
    "G_FLDEXP": partial(ops.with_exponent, "ldexp"),
    # Constants and other values
    "G_CONSTANT": lambda step, a: step.body.splat(a, step.type.lanes),
    "G_FCONSTANT": lambda step, a: step.body.splat(
        step.body.convert(a, step.type.element), step.type.lanes
    ),
    "G_VSCALE": ops.scaled,
    "G_IMPLICIT_DEF": lambda step: undef(step.type),
    "G_FREEZE": _unary("freeze"),
    "G_CONSTANT_FOLD_BARRIER": lambda _, a: a,
    "COPY": lambda _, a: a,
    # Parts and vectors
    "G_MERGE_VALUES": layout.merge,
    "G_UNMERGE_VALUES": layout.unmerge,
    "G_EXTRACT": layout.extract_bits,
    "G_INSERT": layout.insert_bits,
    "G_BUILD_VECTOR": layout.build_vector,
    "G_BUILD_VECTOR_TRUNC": layout.build_vector,
    "G_CONCAT_VECTORS": layout.concatenate,
    "G_EXTRACT_VECTOR_ELT": lambda step, vector, index: step.body.extract(vector, index),
    "G_INSERT_VECTOR_ELT": layout.insert_lane,
    "G_SHUFFLE_VECTOR": layout.shuffle,
    "G_VECTOR_COMPRESS": layout.compress,
    **{
        f"G_VECREDUCE_{name.upper()}": partial(layout.reduce_lanes, name)
        for name in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
    },
    # Memory
    "G_LOAD": accesses.load,
    "G_ZEXTLOAD": partial(accesses.extending_load, False),
    "G_SEXTLOAD": partial(accesses.extending_load, True),
    "G_STORE": accesses.store,
}

TAKE_ANY_IMMEDIATE = frozenset(generic("CONSTANT FCONSTANT SEXT_INREG VSCALE"))
"""The opcodes whose immediate may be a parameter. IR needs a literal for any other's."""
