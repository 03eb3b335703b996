"""Translates functions of MIR to one module of LLVM IR, which calls kernels and `runtime.cpp`.

Each lane of each register has a slot. An undefined value may differ at each use, and so may what
is computed from it, until it is frozen. Such a register *varies*: it has no slots of its own, and
each use computes it again, with new choices.
"""

import re
from functools import partial

from tests.soundness.concrete.floats import FLOATS
from tests.soundness.concrete.integers import INTEGERS, any_extend
from tests.soundness.concrete.kernel import OLD, SLOT, WIDEST, Kernel, Unmodelled

KERNELS = INTEGERS | FLOATS | {"WIDEN": any_extend}
_FAST_MATH = {"nnan", "ninf", "nsz"}
_MEANINGFUL = {
    "nuw",
    "nsw",
    "nusw",
    "inbounds",
    "exact",
    "disjoint",
    "nneg",
    "samesign",
} | _FAST_MATH
_UNDEFINED = ("IMPLICIT_DEF", "ANYEXT")
_FIXED = ("FREEZE", "PHI", "VAARG")
_MAY_TRAP = re.compile("[SU](DIV|REM|MULFIX$)|ASSERT_")
_SLOTS, _VSCALE = 1024, 3
_RUNTIME = {"argument": 3, "observe": 2, "set": 5, "copy": 2, "make_poison": 1, "move_bits": 5}
_RUNTIME |= {"extract": 4, "insert": 4, "compress": 4, "is_taken": 1}
"""The functions of `runtime.cpp` that translations call, with their numbers of arguments."""


class Module:
    def __init__(self):
        self.kernels, self.definitions = {}, []
        self.declarations = {f"@slots = external dso_local global {SLOT}"}
        for name, count in _RUNTIME.items():
            self.declarations.add(f"declare dso_local i64 @{name}({', '.join(['i64'] * count)})")

    def add(self, function, is_old):
        """Gives the name of the function's translation. Raises `Unmodelled`."""
        lines = _Translation(self, function, is_old).lines
        name = f"f{len(self.definitions)}"
        self.definitions.append("\n".join([f"define internal void @{name}() {{", *lines, "}"]))
        return name

    def kernel(self, opcode, predicate, *signature):
        key = (opcode, predicate, *signature)
        if key not in self.kernels:
            if opcode not in KERNELS:
                raise Unmodelled(f"G_{opcode}")
            kernel, name = Kernel(*signature), f"k{len(self.kernels)}"
            results = KERNELS[opcode](kernel, *predicate, *kernel.operands)
            results = results if isinstance(results, tuple) else [results]
            self.definitions.append(kernel.definition(name, results))
            self.declarations |= kernel.declarations
            self.kernels[key] = name
        return self.kernels[key]

    def text(self, *more):
        return "\n".join([*sorted(self.declarations), *self.definitions, *more, ""])


class _Translation:
    def __init__(self, module, function, is_old):
        self.module, self.function, self.types, self.is_old = (
            module,
            function,
            function.types,
            is_old,
        )
        self.lines, self.used, self.arguments = [], 0, 0
        self.slots, self.varying = {}, {}
        if any(type.bits > WIDEST for type in self.types.values()):
            raise Unmodelled(f"a lane of more than {WIDEST} bits")
        labels = list(function.blocks)
        for label, following in zip(labels, [*labels[1:], None], strict=True):
            self.lines.append(f"{label[1:]}:")
            for instruction in function.blocks[label]:
                self._run(instruction._replace(opcode=instruction.opcode.removeprefix("G_")), label)
            if not self.lines[-1].startswith(("br ", "ret ")):
                self._jump(label, following)

    def _call(self, name, *arguments):
        returned = "i64" if name in _RUNTIME else "void"
        result = f"%r{len(self.lines)} = " if name in _RUNTIME else ""
        listed = ", ".join(f"i64 {argument}" for argument in arguments)
        self.lines.append(f"{result}call {returned} @{name}({listed})")
        return result[:-3]

    def _new(self, lanes):
        self.used += lanes
        if self.used > _SLOTS:
            raise Unmodelled("too many uses of undefined values")
        return list(range(self.used - lanes, self.used))

    def _constant(self, value):
        [slot] = self._new(1)
        self._call("set", slot, *(value >> low & ~(-1 << 64) for low in range(0, WIDEST, 64)))
        return [slot]

    def _copy(self, lanes, to=None):
        to = to or self._new(len(lanes))
        for pair in zip(to, lanes, strict=True):
            self._call("copy", *pair)
        return to

    def _read(self, operand):
        if instruction := self.varying.get(operand):
            return self._compute(instruction)[instruction.results.index(operand)]
        return self.slots[operand] if operand in self.types else self._constant(int(operand))

    def _run(self, instruction, label):
        results, _, opcode, operands = instruction
        if opcode == "STORE":
            for slot in self._read(operands[0]):
                self._call("observe", slot, self.types[operands[0]].bits)
        elif opcode == "BR":
            self._jump(label, operands[0])
        elif opcode == "BRCOND":
            taken, number = self._call("is_taken", *self._read(operands[0])), len(self.lines)
            self.lines.append(f"%c{number} = icmp ne i64 {taken}, 0")
            self.lines += [
                f"br i1 %c{number}, label %yes{number}, label %no{number}",
                f"yes{number}:",
            ]
            self._jump(label, operands[1])
            self.lines.append(f"no{number}:")
        elif opcode == "PATCHABLE_RET":
            self.lines.append("ret void")
        elif opcode not in ("PHI", "STACKSAVE"):
            varies = self._varies(instruction)
            if not varies or _MAY_TRAP.match(opcode):
                self.slots.update(zip(results, self._compute(instruction), strict=True))
            if varies:
                self.varying.update(dict.fromkeys(results, instruction))

    def _varies(self, instruction):
        results, flags, opcode, operands = instruction
        if opcode in _FIXED:
            return False
        if opcode in _UNDEFINED or any(operand in self.varying for operand in operands):
            return True
        if opcode.startswith("VECREDUCE_"):
            return self.types[results[0]].bits > self.types[operands[0]].bits
        # A rewrite may choose a NaN, or the sign of a zero, as if nothing else used it.
        return self.is_old and opcode in FLOATS and (opcode != "SELECT" or "nsz" in flags)

    def _jump(self, source, target):
        phis = [each for each in self.function.blocks[target] if each.opcode == "G_PHI"]
        values = [self._copy(self._read(p.operands[p.operands.index(source) - 1])) for p in phis]
        for phi, lanes in zip(phis, values, strict=True):
            self.slots[phi.results[0]] = self._copy(lanes, self.slots.get(phi.results[0]))
        self.lines.append(f"br label {target}")

    def _compute(self, instruction):
        """Gives the slots of each result."""
        results, _, opcode, operands = instruction
        type = self.types[results[0]]
        match opcode:
            case "VAARG":
                for slot in (lanes := self._new(type.lanes)):
                    self._call("argument", slot, type.bits, self.arguments)
                    self.arguments += 1
            case "CONSTANT":
                lanes = self._constant(constant_value(operands[0]))
            case "VSCALE":
                lanes = self._constant(_VSCALE * constant_value(operands[0]))
            case "FCONSTANT":
                lanes = self._constant(0)
                place = f"getelementptr ({SLOT}, ptr @slots, i64 {lanes[0]})"
                self.lines.append(f"store {operands[0]}, ptr {place}, align 8")
            case "COPY":
                lanes = self._read(operands[0])
            case "BUILD_VECTOR" | "BUILD_VECTOR_TRUNC" | "CONCAT_VECTORS":
                # Whatever reads a slot ignores the bits above its lane's width.
                lanes = [slot for operand in operands for slot in self._read(operand)]
            case "SHUFFLE_VECTOR":
                mask = re.findall(r"\d+|undef", operands[2])
                lanes = [self._shuffled(operands[:2], index) for index in mask]
            case "EXTRACT_VECTOR_ELT":
                vector, [index], lanes = (
                    self._copy(self._read(operands[0])),
                    self._read(operands[1]),
                    self._new(1),
                )
                self._call("extract", lanes[0], vector[0], len(vector), index)
            case "INSERT_VECTOR_ELT":
                vector, [element], [index] = map(self._read, operands)
                lanes = self._copy(vector)
                self._call("insert", lanes[0], len(lanes), element, index)
            case "VECTOR_COMPRESS":
                if operands[1] in self.varying:
                    raise Unmodelled("an undefined mask of G_VECTOR_COMPRESS")
                vector, mask, lanes = (self._copy(self._read(each)) for each in operands)
                self._call("compress", lanes[0], len(lanes), vector[0], mask[0])
            case "BITCAST" | "MERGE_VALUES" | "UNMERGE_VALUES":
                pieces = [piece for operand in operands for piece in self._pieces(operand)]
                size = type.bits * type.lanes
                return [self._gather(type, pieces[n * size :]) for n in range(len(results))]
            case "EXTRACT":
                lanes = self._gather(type, self._pieces(operands[0])[int(operands[1]) :])
            case "INSERT":
                pieces, part, offset = *map(self._pieces, operands[:2]), int(operands[2])
                pieces[offset : offset + len(part)] = part
                lanes = self._gather(type, pieces)
            case _ if opcode.startswith("VECREDUCE_"):
                lanes = self._reduce(opcode.removeprefix("VECREDUCE_"), type, operands[0])
            case _:
                return self._each_lane(instruction)
        return [lanes]

    def _shuffled(self, sources, index):
        """Each lane that a shuffle takes is a use of its own."""
        if index == "undef":
            [slot] = self._new(1)
            self._call("make_poison", slot)
            return slot
        source, lane = divmod(int(index), self.types[sources[0]].lanes)
        return self._read(sources[source])[lane]

    def _pieces(self, operand):
        """Gives the slot and the position of each bit of a register, the lowest first."""
        bits = range(self.types[operand].bits)
        return [(slot, position) for slot in self._read(operand) for position in bits]

    def _gather(self, type, pieces):
        lanes = []
        for lane in range(type.lanes):
            lanes += self._constant(0)
            wanted = pieces[lane * type.bits : (lane + 1) * type.bits]
            starts = [
                n for n, (slot, at) in enumerate(wanted) if not n or wanted[n - 1] != (slot, at - 1)
            ]
            for start, end in zip(starts, [*starts[1:], type.bits], strict=True):
                self._call("move_bits", lanes[-1], start, *wanted[start], end - start)
        return lanes

    def _reduce(self, opcode, type, operand):
        bits, kernel = self.types[operand].bits, partial(self._kernel_call, flags=frozenset())
        total, *others = self._read(operand)
        for other in others:
            [total] = kernel(opcode, (bits,), (bits, bits), [total, other])
        return kernel("WIDEN", (type.bits,), (bits,), [total])

    def _each_lane(self, instruction):
        results, flags, opcode, operands = instruction
        predicate = tuple(re.findall(r"pred\((\w+)\)", operands[0] if operands else ""))
        operands, type = operands[len(predicate) :], self.types[results[0]]
        values = [self._read(operand) for operand in operands]
        widths = tuple(self.types[result].bits for result in results)
        given = tuple(self.types[each].bits if each in self.types else 64 for each in operands)
        flags &= _MEANINGFUL - (_FAST_MATH if type.is_pointer else set())
        flags |= {OLD} if self.is_old and opcode.startswith("ASSERT_") else set()
        in_vector = len(values[0]) > 1 if values else False
        rows = [
            self._kernel_call(
                opcode, widths, given, [v[n % len(v)] for v in values], flags, predicate, in_vector
            )
            for n in range(type.lanes)
        ]
        return [list(lanes) for lanes in zip(*rows, strict=True)]

    def _kernel_call(self, opcode, widths, given, slots, flags, predicate=(), in_vector=False):
        name = self.module.kernel(opcode, predicate, widths, given, flags, in_vector)
        results = self._new(len(widths))
        self._call(name, *results, *slots)
        return results


def constant_value(text):
    """Gives the number of an operand such as `i8 -1`."""
    number = text.split()[1]
    return int({"true": 1, "false": 0}.get(number, number))
