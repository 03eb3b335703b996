"""Random programs whose values depend on when llvm-tblgen does its work, and on what it folds.

A few marks are defined along the way. Anonymous records ask about them, and are used before and
after, from every kind of place. Names in multiclasses hold `NAME` where folding may drop it.
"""

MARKS = ["m0", "m1", "m2"]
PRELUDE = """\
class Mark; class Base; class Late; def Op;
defvar Yes = true; defvar No = false;
class Id<int n> { int V = n; }
class First<list<int> l> { int V = !head(l); }
class Text<string s> { string S = s; }
class Has<string s = "m1"> { int V = !exists<Mark>(s); }
class Count<string s> { int V = !size(!instances<Mark>()); }
class Sees<string s> {
  defvar t = s;
  int V = !if(!exists<Mark>(t), !size(!cast<string>(!cast<Mark>(s))), 0);
}
"""


class TimedProgram:
    def __init__(self, random):
        self.random = random
        self.files = {}
        self.wanted = set()
        self.probes = ["Has", "Has", "Count", "Sees"]
        """The classes that take a string, and give a number in `V`."""
        self.multiclasses = []
        self.variables = []
        self.marks = random.sample(MARKS, len(MARKS))
        self.count = 0
        kinds = [self.record] * 3 + [self.mark, self.probe] * 2 + [self.multiclass, self.use] * 2
        kinds += [self.variable, self.loop, self.condition, self.let]
        statements = [self.pick(*kinds)() for _ in range(random.randint(6, 14))]
        self.text = PRELUDE + "\n".join([*statements, self.mark(), self.record(), self.record()])

    def pick(self, *choices):
        return self.random.choice(choices)

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}q"

    def named(self, stem):
        self.wanted.add(name := self.fresh(stem))
        return name

    def string(self, *local):
        return self.pick(f'"{self.pick(*MARKS)}"', *local, *local)

    def number(self, *local, depth=0):
        """`local` holds expressions for the strings that are in scope."""

        def inner():
            return self.number(*local, depth=depth + 1)

        def string():
            return self.string(*local)

        probe = self.pick(*self.probes, self.probes[-1])
        options = [lambda: f"{probe}<{string()}>.V"] * 5
        options += [lambda: self.pick("Has<>.V", '!exists<Mark>("m0")', *self.variables)]
        options += [lambda: f"Id<!exists<Mark>({string()})>.V"]
        options += [lambda: f"Id<!size(!instances<Mark>({self.pick('', string())}))>.V"]
        if depth < 2:
            options += [
                lambda: f"!if({self.pick('Yes', 'No')}, {inner()}, {inner()})",
                lambda: f"!if(!eq({string()}, {string()}), {inner()}, {inner()})",
                lambda: f"!if(!exists<Mark>({string()}), {inner()}, {inner()})",
                lambda: f"!cond(!eq({string()}, {string()}): {inner()}, true: {inner()})",
                lambda: f"!head([{inner()}, {inner()}])",
                lambda: f"!size([{inner()}])",
                lambda: f"First<[{inner()}, {inner()}]>.V",
                lambda: f"Id<{inner()}>.V",
                lambda: f"!add({inner()}, !mul(2, {inner()}))",
                lambda: f"!head(!foreach(e{depth}, [{string()}, {string()}], {probe}<e{depth}>.V))",
                lambda: f"{probe}<!if({inner()}, {string()}, {string()})>.V",
            ]
        return self.pick(*options)()

    def body(self, *local):
        return self.pick(
            f"{{ int V = {self.number(*local)}; }}",
            f"{{ defvar d = {self.number(*local)}; int V = {self.pick('d', '1')}; }}",
            f"{{ string F = {self.string(*local)}; int V = {self.number('F', *local)}; }}",
        )

    def parent_and_body(self, *local):
        ending = self.pick(";", ";", f" {{ let V = {self.number(*local)}; }}")
        inherited = f", {self.pick(*self.probes)}<{self.string(*local)}>{ending}"
        return self.pick(f": Base {self.body(*local)}", f": Base{inherited}")

    def mark(self):
        if not self.marks:
            return self.record()
        mark = self.marks.pop()
        before, after = (f"def {self.named('r')} {self.parent_and_body('s')}" for _ in "ab")
        return self.pick(
            *[f"def {mark} : Mark;"] * 2,
            f'foreach s = ["{mark}"] in {{ {before} def s : Mark; {after} }}',
        )

    def record(self):
        return f"def {self.named('r')} {self.parent_and_body()}"

    def probe(self):
        name = self.fresh("P")
        default = self.pick("", "", f", int n = !add({self.number('s')}, 0)")
        rest = self.parent_and_body(*self.pick(["s"], []))
        if default and self.pick(True, False):
            rest = "{ int V = n; }"
        self.probes.append(name)
        return f"class {name}<string s{default}> {rest.replace('Base, ', '').replace(': Base', '')}"

    def variable(self):
        name = self.fresh("v")
        text = f"defvar {name} = {self.number()};"
        self.variables.append(name)
        return text

    def loop(self):
        name, strings = self.fresh("r"), self.random.sample(MARKS, self.pick(0, 1, 2))
        self.wanted.update(name + each for each in MARKS)
        values = ", ".join(f'"{each}"' for each in strings)
        return f"foreach s = [{values}]<string> in def {name}#s {self.parent_and_body('s')}"

    def condition(self):
        return f"if {self.number()} then {{ {self.record()} }} else {{ {self.record()} }}"

    def let(self):
        return f"let V = {self.number()} in def {self.named('r')} : Id<0>;"

    def name_part(self, depth=0):
        """A string in a multiclass, in which `NAME` may or may not outlast folding."""
        if depth > 1 or self.random.random() < 0.3:
            return self.pick("NAME", "NAME", '"x"', "s", "own")
        a, b = self.name_part(depth + 1), self.name_part(depth + 1)
        test = self.pick(
            *("Yes", "No", '!eq(s, "m0")', '!eq(NAME, "")', "!and(No, !empty(NAME))"),
            *(f'!exists<Mark>("{self.pick(*MARKS)}")', f'Has<"{self.pick(*MARKS)}">.V'),
            *("!isa<string>(NAME)", "!empty([NAME])", "!empty(!instances<Late>())"),
        )
        return self.pick(
            *[f"!if({test}, {a}, {b})"] * 3,
            f"!cond({test}: {a}, true: {b})",
            f"!head([{a}, {b}])",
            f"!head(!tail(!listconcat([{a}], [{b}])))",
            f"!head([{a}, {b}][{self.pick('0,', '1,', '1...0')}])",
            f"!cast<string>(!size({self.pick(f'[{a}]', f'!listsplat({a}, 2)', a)}))",
            f'!interleave(!foreach(e{depth}, [{a}], {self.pick(f"e{depth}", b)}), "")',
            f'!interleave(!filter(e{depth}, [{a}], {test}), "")',
            f"!foldl({a}, [{b}], t{depth}, e{depth}, {self.pick(f't{depth}', f'e{depth}')})",
            f"!getdagarg<string>((Op {a}, {b}), {self.pick(0, 1)})",
            f"!strconcat({a}, {b})",
            f"!toupper({a})",
            f"!subst({self.pick('s', 'NAME')}, {a}, {b})",
            f"Text<{a}>.S",
        )

    def member(self):
        def name():
            return f'"{self.fresh("_")}" # {self.name_part()}'

        def record(*local):
            return f"def {name()}{''.join(f' # {s}' for s in local)} " + self.parent_and_body(
                "s", *local
            )

        options = [record, record, lambda: f'if !eq(s, "m0") then {{ {record()} }}']
        options += [lambda: f"foreach t = [{self.string('s')}] in {record('t')}"]
        if self.multiclasses:
            inner = self.pick(*self.multiclasses)
            options += [lambda: f"defm {name()} : {inner}<{self.string('s')}>;"] * 2
        return self.pick(*options)()

    def multiclass(self):
        name = self.fresh("M")
        own = self.pick("NAME", '"o"', '!if(No, NAME, "o")', '!if(Yes, NAME, "o")')
        text = f"multiclass {name}<string s> {{ defvar own = {own}; {self.member()} }}"
        self.multiclasses.append(name)
        return text

    def use(self):
        if not self.multiclasses:
            return self.multiclass()
        multiclass = self.pick(*self.multiclasses)
        mark = self.marks.pop() if self.marks and self.pick(True, False, False) else None
        if mark:
            user = f"def {self.fresh('_')} {self.parent_and_body('NAME')}"
            text = f"multiclass N{self.count} {{ def NAME : Mark; {user} }}"
            return f"{text} defm {mark} : N{self.count};"
        return f"defm {self.fresh('u')} : {multiclass}<{self.string()}>;"
