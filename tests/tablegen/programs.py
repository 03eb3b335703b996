"""Random TableGen programs that try to tell lazy evaluation from evaluation in order.

Names share prefixes, come from loops and multiclasses, and also appear in comments and code.
"""


class Program:
    def __init__(self, random):
        self.random = random
        self.files = {}
        self.names = []
        """Records that may be named from here on."""
        self.wanted = {"r", "r1", "absent", "_a", "x0"}
        """Names that are worth looking up, whether they exist or not."""
        self.classes = ["Base"]
        self.multiclasses = []
        self.variables = []
        self.count = 0
        prelude = (
            "class Late;\n"
            "class Base<int n> { int N = n; int Twice = !add(N, N); string Name = NAME; int L = 0;"
            " list<Base> Refs = []; }\n"
            "class Twice<int n> { int Value = !mul(n, 2); }\n"
        )
        self.text = prelude + self.statements(random.randint(6, 14), 0)

    def pick(self, *choices):
        return self.random.choice(choices)

    def fresh(self):
        self.count += 1
        return f"{self.pick('r', 'r1', 'rr', 'x', 'def_', 'in')}{self.count:03}q"

    def number(self):
        options = [str(self.random.randint(0, 9)), f"Twice<{self.random.randint(0, 3)}>.Value"]
        options += [f"{name}.{self.pick('N', 'Twice', 'L')}" for name in self.names[-3:]]
        options += self.variables[-2:]
        guess = self.pick(*sorted(self.wanted), f"r{self.count + 1:03}q", f"x{self.count + 2:03}q")
        options += [f'!exists<Base>("{guess}")', f"!size(!instances<{self.pick(*self.classes)}>())"]
        options += [f'!cast<Base>("{name}").N' for name in self.names[:2]]
        return self.pick(*options)

    def parent(self, argument=None):
        return f"{self.pick(*self.classes)}<{argument or self.number()}>"

    def space(self):
        decoy = f"def {self.pick(*sorted(self.wanted))} : Base<1>;"
        return self.pick(
            *("\n", "\n", "\n", " ", "\n\n"),
            f" // {decoy} [{{ def\n",
            f"\n/* /* }} */\n{decoy}\n*/\n",
            f'\n#ifdef NEVER\n{decoy} }} "\n#endif\n',
        )

    def statements(self, count, depth):
        kinds = [self.plain, self.plain, self.loop, self.condition, self.use, self.use]
        kinds += [self.let, self.include, self.defset] * (depth < 2)
        kinds += [self.subclass, self.multiclass, self.multiclass, self.variable] * (depth == 0)
        return "".join(self.pick(*kinds)(depth) + self.space() for _ in range(count))

    def made(self, *names):
        self.names += names
        self.wanted.update(names)

    def plain(self, _):
        name, parent = self.fresh(), self.parent()
        body = self.pick(
            ";",
            f" {{ let N = {self.number()}; }}",
            f" {{ let Refs = [{', '.join(self.names[-2:])}]; bits<2> B = {{1, 0}}; }}",
            f" {{ code C = [{{ }}\ndef {self.pick(*sorted(self.wanted))} : Base<0>; // }}]; }}",
            ", Late;",
        )
        self.made(name)
        return self.pick(f"def {name}", f'def "{name}"', f"def /**/ {name}") + f" : {parent}{body}"

    def loop(self, _):
        stem, parent = self.fresh(), self.parent(self.pick("i", None))
        form, names = self.pick(
            (f"def {stem}#i", [f"{stem}0", f"{stem}1"]),
            (f'def "" # i # {stem}', [f"0{stem}", f"1{stem}"]),
            (f'defvar v = "{stem}" # i; def v', [f"{stem}0", f"{stem}1"]),
            (f'def !toupper("{stem}" # i)', [f"{stem}0".upper(), f"{stem}1".upper()]),
            (f'def !subst(".", "_", "a.{stem}." # i)', [f"a_{stem}_0", f"a_{stem}_1"]),
        )
        self.made(*[name for name in names if name[0] not in "01"])
        self.wanted.update(names)
        return f"foreach i = {self.pick('0...1', '[0, 1]', '{0-1}')} in {{ {form} : {parent}; }}"

    def condition(self, _):
        yes, no = self.fresh(), self.fresh()
        self.wanted |= {yes, no}
        test = f"!gt({self.number()}, 0)"
        return f"if {test} then def {yes} : {self.parent()}; else {{ def {no} : {self.parent()}; }}"

    def multiclass(self, _):
        self.count += 1
        name, parent = f"M{self.count}", self.parent("n")
        body, rename = self.pick(
            (f"def _a : {parent}; def NAME : {parent};", lambda n: [f"{n}_a", n]),
            (f"def pre_#NAME : {parent};", lambda n: [f"pre_{n}"]),
            (f"def !toupper(NAME) : {parent};", lambda n: [n.upper()]),
            (
                f'defvar v = !subst("q", "z", NAME); def v : {parent};',
                lambda n: [n.replace("q", "z")],
            ),
            (f"foreach j = [1, 2] in def x#j : {parent};", lambda n: [f"{n}x1", f"{n}x2"]),
        )
        if self.multiclasses and self.random.random() < 0.5:
            inner, renamed = self.pick(*self.multiclasses)
            body, rename = self.pick(
                (f"let L = n in defm _in : {inner}<n>;", lambda n: renamed(f"{n}_in")),
                (f"defm out_#NAME : {inner}<n>;", lambda n: renamed(f"out_{n}")),
                (f'defm "" : {inner}<!add(n, 1)>;', renamed),
            )
        self.multiclasses.append((name, rename))
        return f"multiclass {name}<int n> {{ {body} }}"

    def use(self, depth):
        if not self.multiclasses:
            return self.plain(depth)
        (multiclass, rename), name = self.pick(*self.multiclasses), self.fresh()
        text = f"defm {name} : {multiclass}<{self.number()}>{self.pick('', ', Late')};"
        self.made(*rename(name))
        return text

    def let(self, depth):
        return f"let L = {self.number()} in {{\n{self.statements(2, depth + 1)}}}"

    def include(self, depth):
        self.count += 1
        path = f"part{self.count}.td"
        head = self.pick("", "", "let L = 77 in ")
        self.files[path] = self.plain(depth) + "\n" + self.statements(2, depth + 1)
        return f'{head}include "{path}"'

    def defset(self, depth):
        name = self.fresh()
        text = f"defset list<Base> {name} = {{\n{self.statements(2, depth + 1)}}}"
        self.variables.append(f"!size({name})")
        return text

    def subclass(self, _):
        self.count += 1
        text = f"class C{self.count}<int m> : {self.parent('!add(m, 1)')} {{ let L = m; }}"
        self.classes.append(f"C{self.count}")
        return text

    def variable(self, _):
        name = self.fresh()
        text = f"defvar {name} = {self.number()};"
        self.variables.append(name)
        return text
