"""Builds the instructions of one function. What no effect depends on is left out in the end."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce

from gicomb.export.alive2.ir import (
    Value,
    integers,
    is_pointer,
    literal,
    mangled,
    needed,
    poison,
    spelled,
    truth,
)
from gicomb.rules import integers as numbers
from gicomb.target.llt import LLT

_INDEX, _MASK_BITS = LLT(64), 32


def _listed(values: Iterable[Value]) -> list[str | Value]:
    return [piece for value in values for piece in (", ", *value.typed)][1:]


class Body:
    """An instruction's `words` are its opcode with any flags and predicate, such as `shl nuw`."""

    def __init__(self) -> None:
        self.instructions: list[Value] = []
        self.effects: list[Value] = []
        self._reusable: dict[object, Value] | None = None
        self._built: dict[object, Value] = {}
        self._comparisons: dict[Value, tuple[str, Value, Value]] = {}
        self._opposites: dict[Value, Value] = {}

    @contextmanager
    def reusing(self) -> Iterator[None]:
        """Within this, equal instructions are built only once, so none may read `undef`."""
        before, self._reusable = self._reusable, self._built
        yield
        self._reusable = before

    def add(self, type: LLT, name: str, *pieces: str | Value, other_type: str = "") -> Value:
        key = tuple((p.type, p.lanes) if isinstance(p, Value) and p.lanes else p for p in pieces)
        if self._reusable is not None and key in self._reusable:
            return self._reusable[key]
        self.instructions.append(made := Value(type, name, pieces, other_type=other_type))
        if self._reusable is not None:
            self._reusable[key] = made
        return made

    def effect(self, *pieces: str | Value) -> Value:
        self.effects.append(made := self.add(_INDEX, "", *pieces, other_type="void"))
        return made

    def finish(self, results: Sequence[Value]) -> tuple[str, list[Value]]:
        """Returns the results, and gives their type and the function's code."""
        if len(results) > 1:
            type = f"{{ {', '.join(each.type_text for each in results)} }}"
            whole = poison(_INDEX)
            for index, each in enumerate(results):
                pieces = f"insertvalue {type} ", whole, ", ", *each.typed, f", {index}"
                whole = self.add(_INDEX, "results", *pieces, other_type=type)
            results = [whole]
        self.effect("ret ", *(results[0].typed if results else ["void"]))
        return results[0].type_text if results else "void", needed(self.instructions, self.effects)

    def plain(self, words: str, type: LLT, *operands: Value) -> Value:
        """Builds an instruction whose operands each have their type before them."""
        return self.add(type, words.split()[0], f"{words} ", *_listed(operands))

    def binary(self, words: str, a: Value, b: Value | int, type: LLT | None = None) -> Value:
        b = literal(a.type, b) if isinstance(b, int) else b
        return self.add(type or a.type, words.split()[0], f"{words} ", *a.typed, ", ", b)

    def compare(self, words: str, a: Value, b: Value | int) -> Value:
        """Builds an `icmp`, or gives its result for two literals. The words omit the opcode."""
        b = literal(a.type, b) if isinstance(b, int) else b
        type = integers(a.type, 1)
        if a.number is not None and b.number is not None and words in numbers.PREDICATES:
            outcome = numbers.outcome(a.number, b.number, a.type.bits)
            return literal(type, bool(outcome & numbers.PREDICATES[words]))
        made = self.binary(f"icmp {words}", a, b, type)
        made.name = made.name if made.is_named else "cmp"
        if words in numbers.INVERSES:
            self._comparisons[made] = words, a, b
        return made

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        if condition.number is not None:
            return a if condition.number else b
        return self.plain("select", a.type, condition, a, b)

    def cast(self, words: str, a: Value, type: LLT) -> Value:
        return self.add(type, words.split()[0], f"{words} ", *a.typed, f" to {spelled(type)}")

    def call(
        self,
        name: str,
        *operands: Value,
        type: LLT | None = None,
        overloads: Sequence[LLT] = (),
        flags: str = "",
        other_type: str = "",
    ) -> Value:
        """Calls an intrinsic. By default its result and its name have its first operand's type."""
        type = type or operands[0].type
        suffix = ".".join(map(mangled, overloads or [operands[0].type]))
        callee = f"{other_type or spelled(type)} @llvm.{name}.{suffix}"
        pieces = f"call{flags} {callee}(", *_listed(operands), ")"
        made = self.add(type, name.replace(".", "_"), *pieces, other_type=other_type)
        made.declaration = f"declare {callee}({', '.join(each.type_text for each in operands)})"
        return made

    def assume(self, condition: Value) -> None:
        if condition.number != 1:
            made = self.effect("call void @llvm.assume(", *condition.typed, ")")
            made.declaration = "declare void @llvm.assume(i1)"

    def resize(self, a: Value, bits: int, signed: bool = False, narrow: str = "trunc") -> Value:
        type, old = integers(a.type, bits), a.type.bits
        if bits == old:
            return a
        if a.number is not None and (narrow == "trunc" or not a.number >> bits):
            return literal(type, numbers.signed(a.number, old) if signed else a.number)
        return self.cast(narrow if bits < old else "sext" if signed else "zext", a, type)

    def convert(self, a: Value, type: LLT) -> Value:
        """Gives the same bits in another type of that size. The first lane has the lowest bits."""
        if a.type == type:
            return a
        if not a.name and a.type.lanes == type.lanes:
            return Value(type, lanes=a.lanes)
        with self.reusing():
            if is_pointer(a.type):
                return self.convert(self.cast("ptrtoint", a, integers(a.type)), type)
            if is_pointer(type):
                return self.cast("inttoptr", self.convert(a, integers(type)), type)
            return self.cast("bitcast", a, type)

    def bits(self, a: Value) -> Value:
        return self.convert(a, integers(a.type))

    def lanes(self, a: Value) -> list[Value]:
        if not a.type.lanes:
            return [a]
        if a.lanes:
            return [Value(a.type.element, lanes=(each,)) for each in a.lanes]
        indices = (literal(_INDEX, index) for index in range(a.type.lanes))
        return [self.extract(a, index) for index in indices]

    def extract(self, vector: Value, index: Value) -> Value:
        return self.add(vector.type.element, "lane", "extractelement ", *_listed((vector, index)))

    def insert(self, vector: Value, lane: Value, index: Value) -> Value:
        return self.add(vector.type, "vector", "insertelement ", *_listed((vector, lane, index)))

    def vector(self, lanes: Sequence[Value]) -> Value:
        """One lane gives a scalar."""
        if len(lanes) == 1:
            return lanes[0]
        type = lanes[0].type._replace(lanes=len(lanes))
        if all(each.lanes for each in lanes):
            return Value(type, lanes=tuple(bits for each in lanes for bits in each.lanes or ()))
        whole = poison(type)
        for index, each in enumerate(lanes):
            whole = self.insert(whole, each, literal(_INDEX, index))
        return whole

    def splat(self, a: Value, lanes: int) -> Value:
        if not lanes or a.lanes:
            return self.vector([a] * (lanes or 1))
        with self.reusing():
            first = self.insert(poison(a.type._replace(lanes=lanes)), a, literal(_INDEX, 0))
            made = self.shuffle([first], [0] * lanes)
        made.name = made.name if made.is_named else f"{a.name}.splat"
        return made

    def shuffle(self, sources: Sequence[Value], mask: Sequence[int | None]) -> Value:
        """Picks lanes from sources of one type, which may be scalars. None picks poison."""
        type = sources[0].type
        if len(sources) > 2 or not type.lanes or len(mask) == 1:
            lanes = [lane for source in sources for lane in self.lanes(source)]
            return self.vector([poison(type.element) if n is None else lanes[n] for n in mask])
        entries = Value(LLT(_MASK_BITS, len(mask)), lanes=tuple(mask))
        operands = _listed((*(*sources, poison(type))[:2], entries))
        return self.add(type._replace(lanes=len(mask)), "shuffle", "shufflevector ", *operands)

    def negate(self, a: Value) -> Value:
        if a.number is not None:
            return truth(not a.number)
        if a not in self._opposites:
            if a in self._comparisons:
                predicate, *operands = self._comparisons[a]
                opposite = self.compare(numbers.INVERSES[predicate], *operands)
            else:
                opposite = self.binary("xor", a, 1)
            self._opposites |= {a: opposite, opposite: a}
        return self._opposites[a]

    def all_of(self, conditions: Iterable[Value]) -> Value:
        return self._connected("and", True, conditions)

    def any_of(self, conditions: Iterable[Value]) -> Value:
        return self._connected("or", False, conditions)

    def _connected(self, opcode: str, neutral: bool, conditions: Iterable[Value]) -> Value:
        left = [each for each in dict.fromkeys(conditions) if each.number != neutral]
        if any(each.number is not None for each in left):
            return truth(not neutral)
        return reduce(lambda a, b: self.binary(opcode, a, b), left) if left else truth(neutral)
