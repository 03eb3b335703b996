"""Random programs in which three names are globals, parameters, fields and variables at once."""

import json
from random import Random

from gicomb.tablegen.evaluate.dump import record_json
from gicomb.tablegen.records import dump_json
from tests.tablegen.agreement import differences
from tests.tablegen.loading import Loaded, reference_dump

NAMES = "abc"


class Shadows:
    """Every number is distinct, so a name that takes the wrong meaning gives a wrong value."""

    def __init__(self, random):
        self.random, self.count, self.classes = random, 0, ["K"]
        lines = [f"defvar {name} = {self.number()};" for name in NAMES]
        lines.append("class K<int k> { int Out = k; }")
        for name in ("C", "D"):
            parameters = f"int {self.name()}, int p = {self.value()}"
            lines.append(f"class {name}<{parameters}> : {self.parent()} {self.body()}")
            self.classes.append(name)
        lines.append(f"multiclass M<int {self.name()}> {self.block(1)}")
        lines += [f"defm m : M<{self.value()}>;", self.statement(0)]
        self.text = "\n".join(lines)

    def number(self):
        self.count += 1
        return self.count * 1000 + self.count**2

    def name(self):
        return self.random.choice(NAMES)

    def parent(self):
        return f"{self.random.choice(self.classes)}<{self.name()}>"

    def value(self):
        a, b, c = self.name(), self.name(), self.name()
        looped = f"!head(!foreach({a}, [{b}], {c}))"
        return self.random.choice([a, a, a, self.number(), f"{self.parent()}.Out", looped])

    def body(self):
        items = [f"{self.random.choice(['int', 'defvar'])} {self.name()} = {self.number()};"]
        items.append(f"let Out = {self.value()};")
        self.random.shuffle(items)
        return f"{{ {' '.join(items)} }}"

    def block(self, depth):
        items = [f"defvar {self.name()} = {self.value()};", self.statement(depth + 1)]
        self.random.shuffle(items)
        return f"{{ {' '.join(items)} }}"

    def statement(self, depth):
        match self.random.randrange(4) if depth < 3 else None:
            case 0:
                return f"foreach {self.name()} = [{self.number()}] in {self.block(depth)}"
            case 1:
                test = self.random.randrange(2)
                return f"if {test} then {self.block(depth)} else {self.block(depth)}"
            case 2:
                return f"let Out = {self.value()} in {self.block(depth)}"
        return f"def r{self.number()} : {self.parent()} {self.body()}"


def test_names_mean_what_they_do_in_llvm(llvm, tmp_path):
    compared = 0
    for seed in range(150):
        text = Shadows(Random(seed)).text
        (tmp_path / "main.td").write_text(text)
        theirs = reference_dump(llvm, tmp_path / "main.td")
        if not isinstance(theirs, dict):
            continue
        compared += 1
        ours = json.loads(dump_json(Loaded(text).records))
        assert [d for d in differences(ours, theirs) if d[0] != "anonymous"] == [], text
        for name in ours["!instanceof"]["K"]:
            if not ours[name]["!anonymous"]:
                assert record_json(Loaded(text)[name]) == ours[name], text
    assert compared > 40
