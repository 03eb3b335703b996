"""Writes a kernel: the LLVM IR function that computes one lane of one instruction.

A kernel's arguments are the numbers of slots in `runtime.cpp`: those of its results, and then those
of its operands. A slot holds a lane's bits, and whether the lane is poison. The IR itself is never
poison and never traps.
"""

from functools import partialmethod, reduce
from operator import or_

WIDEST = 256
OLD = "old"
"""This is among the flags of a hint in the old function."""
SLOT = "{ [4 x i64], i64 }"
FLOAT_TYPES = {16: "half", 32: "float", 64: "double", 128: "fp128"}


class Unmodelled(Exception):
    """The function has an instruction or a type that this judge cannot run."""


class Term:
    """An integer value of the IR. A Python int beside it is a constant of the same width."""

    def __init__(self, kernel, bits, name):
        self.kernel, self.bits, self.name = kernel, bits, name

    def __str__(self):
        return f"i{self.bits} {self.name}"

    def like(self, other):
        return self.kernel.constant(self.bits, other) if isinstance(other, int) else other

    def binary(self, operation, other):
        return self.kernel.term(self.bits, f"{operation} {self}, {self.like(other).name}")

    def test(self, predicate, other):
        return self.kernel.term(1, f"icmp {predicate} {self}, {self.like(other).name}")

    __add__, __sub__ = partialmethod(binary, "add"), partialmethod(binary, "sub")
    __and__, __or__ = partialmethod(binary, "and"), partialmethod(binary, "or")
    __mul__, __xor__ = partialmethod(binary, "mul"), partialmethod(binary, "xor")
    eq, ne = partialmethod(test, "eq"), partialmethod(test, "ne")

    def __invert__(self):
        return self ^ -1

    def is_negative(self):
        return self.test("slt", 0)

    def to(self, bits, signed=False):
        if bits == self.bits:
            return self
        cast = "trunc" if bits < self.bits else "sext" if signed else "zext"
        return self.kernel.term(bits, f"{cast} {self} to i{bits}")

    def where(self, condition, other):
        """Gives `other` where the condition holds, and this value elsewhere."""
        return self.kernel.term(self.bits, f"select {condition}, {self.like(other)}, {self}")

    def call(self, intrinsic, *others):
        """Calls an intrinsic whose result has this value's type, with this value first."""
        arguments = [self, *map(self.like, others)]
        name = f"llvm.{intrinsic}.i{self.bits}"
        return Term(self.kernel, self.bits, self.kernel.call(f"i{self.bits}", name, *arguments))


class Kernel:
    def __init__(self, widths, operand_widths, flags, in_vector):
        if max([*widths, *operand_widths]) > WIDEST:
            raise Unmodelled(f"a lane of more than {WIDEST} bits")
        self.widths, self.bits, self.flags, self.in_vector = widths, widths[0], flags, in_vector
        self.lines, self.declarations = [], set()
        self.operands, self.poison = [], []
        """Every result is poison if a term of `poison` is true. It starts with one per operand."""
        for number, bits in enumerate(operand_widths, len(widths)):
            room = _room(bits)
            held = self.term(room, f"load i{room}, ptr {self._field(number, 0)}, align 8")
            self.operands.append(held.to(bits))
            self.poison.append(self.term(64, f"load i64, ptr {self._field(number, 1)}").ne(0))

    def _field(self, argument, index):
        return self.emit(f"getelementptr {SLOT}, ptr @slots, i64 %a{argument}, i32 {index}")

    def emit(self, text):
        self.lines.append(f"%t{len(self.lines)} = {text}")
        return f"%t{len(self.lines) - 1}"

    def term(self, bits, text):
        return Term(self, bits, self.emit(text))

    def constant(self, bits, value):
        return Term(self, bits, str(value % (1 << bits)))

    def call(self, returned, name, *arguments):
        types = ", ".join(str(argument).split()[0] for argument in arguments)
        self.declarations.add(f"declare {returned} @{name}({types})")
        return self.emit(f"call {returned} @{name}({', '.join(map(str, arguments))})")

    def choose(self, bits, needed=None):
        """Gives bits that the program is free to choose. They are 0 where they are not `needed`."""
        chosen = self.constant(bits, 0)
        for low in range(0, bits, 64):
            count = self.constant(64, min(64, bits - low))
            count = count.where(~needed, 0) if needed else count
            word = Term(self, 64, self.call("i64", "choose", count))
            chosen |= word.to(bits).binary("shl", low)
        return chosen

    def trap(self, condition):
        self.call("i64", "trap_if", condition.to(64))

    def poison_under(self, flag, condition):
        """`condition` is a function, so that it is computed only if the flag is set."""
        if flag in self.flags:
            self.poison.append(condition())

    def boolean(self, truth, bits):
        """On AArch64, `true` is all ones in a lane of a vector, and 1 in a scalar."""
        return truth.to(bits, signed=self.in_vector)

    def definition(self, name, results):
        poison = reduce(or_, self.poison, self.constant(1, 0)).to(64)
        for number, result in enumerate(results):
            held = result.to(_room(result.bits))
            places = self._field(number, 0), self._field(number, 1)
            self.lines += [f"store {held}, ptr {places[0]}, align 8"]
            self.lines += [f"store {poison}, ptr {places[1]}"]
        slots = ", ".join(f"i64 %a{n}" for n in range(len(results) + len(self.operands)))
        return "\n".join([f"define internal void @{name}({slots}) {{", *self.lines, "ret void\n}"])


def _room(bits):
    return -(-bits // 64) * 64
