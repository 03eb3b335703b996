"""The random programs again, with what LLVM 23 adds to the language."""

from tests.tablegen.programs import Program
from tests.tablegen.timed_programs import TimedProgram


class Program23(Program):
    def number(self):
        if self.random.random() < 0.8:
            return super().number()
        a, b, c = super().number(), super().number(), super().number()
        return self.pick(
            f"!switch(!add({a}, 0), 0: {b}, {c}: 7, {self.random.randint(0, 9)})",
            f"!head(!sort(e, [{a}, {b}, {c}]<int>, !and(!mul(e, 3), 2)))",
        )

    def extension(self):
        self.count += 1
        return self.pick("append ", "append ", "prepend ", "") + self.pick(
            f'Name = "{self.count}"', f"Refs = [{', '.join(self.names[-2:])}]<Base>"
        )

    def extended(self, statement):
        return self.pick("", f"let {self.extension()}, {self.extension()} in ") + statement

    def plain(self, depth):
        name = self.fresh()
        body = f"{{ let {self.extension()}; let {self.extension()}; }}"
        text = self.extended(f"def {name} : {self.parent()} {body}")
        self.made(name)
        return text + super().plain(depth)

    def let(self, depth):
        return f"let {self.extension()} in {{\n{self.statements(2, depth + 1)}}}"

    def multiclass(self, depth):
        head, body = super().multiclass(depth).split("{", 1)
        return self.extended(f"{head}{{ let {self.extension()} in {{ {body} }}")

    def subclass(self, depth):
        return self.extended(f"{super().subclass(depth)[:-1]} let {self.extension()}; }}")


class TimedProgram23(TimedProgram):
    def number(self, *local, depth=0):
        if depth >= 2 or self.random.random() < 0.7:
            return super().number(*local, depth=depth)
        a, b, c = (self.number(*local, depth=depth + 1) for _ in range(3))
        s, t, u = (self.string(*local) for _ in range(3))
        return self.pick(
            f"!switch({s}, {t}: {a}, {u}: {b}, {c})",
            f"!switch(!add({a}, 0), 1: {b}, {c})",
            f"!size(!head(!sort(k{depth}, [{s}, {t}], {self.pick(*self.probes)}<k{depth}>.V)))",
        )

    def name_part(self, depth=0):
        if depth > 1 or self.random.random() < 0.7:
            return super().name_part(depth)
        a, b, c = (self.name_part(depth + 1) for _ in range(3))
        return self.pick(
            f'!switch({a}, "x": {b}, {c})',
            f"!head(!sort(k{depth}, [{a}, {b}], {self.pick(f'k{depth}', c)}))",
        )
