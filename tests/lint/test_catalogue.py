"""The catalogue lists exactly the codes of the source, and its examples are true."""

import ast
import re
from pathlib import Path

import pytest

import gicomb
from gicomb.cli import main, tblgen
from gicomb.lint.registry import CODES
from tests.support.mir import function

ROOT = Path(__file__).parent.parent.parent
EXAMPLES = [entry for entry in CODES.values() if entry.language == "tablegen"]


def settings_of(entry):
    return {"extended_llt": "checked with `--extended-llt`" in entry.details}


def strings(node):
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.IfExp(_, first, second):
            yield from strings(first)
            yield from strings(second)


def codes_in_source():
    """The strings that reach a parameter, field or variable named `code`."""
    nodes = [
        node
        for path in Path(gicomb.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
    ]
    places = {"Diagnostic": {0}, "Fault": {3}}
    found = set()
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name == "__init__":
                    method.name = node.name
        elif isinstance(node, ast.FunctionDef):
            names = [arg.arg for arg in node.args.args if arg.arg != "self"]
            if "code" in names:
                places.setdefault(node.name, set()).add(names.index("code"))
            defaults = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
            found.update(s for arg, value in defaults if arg.arg == "code" for s in strings(value))
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), args, keywords):
                given = [args[place] for place in places.get(name, ()) if place < len(args)]
                given += [keyword.value for keyword in keywords if keyword.arg == "code"]
                found.update(text for value in given for text in strings(value))
            case ast.Assign([ast.Name("code" | "_CODE")], value) | ast.AnnAssign(
                ast.Name("code"), _, value
            ):
                found.update(strings(value))
            case ast.Assign([ast.Tuple([ast.Name("code"), *_])], ast.Tuple([value, *_])):
                found.update(strings(value))
    return {text for text in found if re.fullmatch(r"[a-z]{2,}(-[a-z]+)*", text)}


def test_it_lists_the_codes_of_the_source():
    assert codes_in_source() == set(CODES)


def test_codes_are_distinct_and_in_order():
    ids = [entry.id for entry in CODES.values()]
    assert ids == sorted(set(ids)) and all(re.fullmatch(r"GC\d{3}", each) for each in ids)


@pytest.mark.parametrize("entry", EXAMPLES, ids=lambda entry: entry.name)
def test_the_bad_example_fires(entry, findings):
    found = findings(entry.bad, select=["default", entry.name], **settings_of(entry))
    assert [(d.code, d.severity) for d in found] == [(entry.name, entry.severity)]
    assert len(findings(entry.bad, **settings_of(entry))) == (entry.by_default != "off")


@pytest.mark.parametrize("entry", EXAMPLES, ids=lambda entry: entry.name)
def test_the_good_example_is_quiet(entry, findings):
    assert findings(entry.good, select=["default", entry.name], **settings_of(entry)) == []


def test_the_examples_of_a_configuration(write, findings):
    write("gicomb.toml", CODES["bad-config"].bad)
    assert [d.code for d in findings("")] == ["bad-config"]
    write("gicomb.toml", CODES["bad-config"].good)
    assert findings("") == []


def test_the_manual_lists_every_code():
    rows = re.findall(
        r"^\| (GC\d+) \| `(.*?)` \| (.*?) \|", (ROOT / "docs/lints.md").read_text(), re.M
    )
    assert sorted(rows) == [(entry.id, entry.name, entry.summary) for entry in CODES.values()]


@pytest.mark.parametrize("name", ["io", "usage", "toolchain", "llc-input"])
def test_the_examples_of_commands(name, write, capfd, request):
    def codes(example):
        write("rules.td", f'include "gicomb/Prelude.td"\n{CODES["unlisted-rule"].good}')
        is_mir = CODES[name].language == "mir"
        write("input.mir", function(example if is_mir else CODES["llc-input"].good))
        line = CODES["toolchain"].good if is_mir else example
        if "llvm-config" in line:
            line = re.sub(r'"\$.*', str(request.getfixturevalue("llvm").prefix), line)
        _, program, *words = line.split()
        status = {"gicomb": main, "gicomb-tblgen": tblgen}[program].main(words)
        return status, re.findall(r"error: .* \[([a-z-]+)\]$", capfd.readouterr().err, re.M)

    status, found = codes(CODES[name].bad)
    assert status and found == [name]
    assert codes(CODES[name].good) == (0, [])
