"""Finds how the forms of one rule can share their text."""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.export.tablegen.dags import Arg, Line
from gicomb.export.tablegen.forms import Form
from gicomb.matcher.values import ROOT, Pack, Path


class Unit(NamedTuple):
    """The forms that one def stands for: one, or those of a PatFrag or of a `wip_match_opcode`."""

    forms: list[Form]
    kin: list[Form]
    """All the forms that have the same C++. If they are several defs, those have one class."""


def units_of(forms: Sequence[Form]) -> list[Unit]:
    """Gives the defs of a rule. They keep the order of the forms that have one root opcode."""
    kin: dict[object, list[Form]] = {}
    for form in forms:
        code, is_pattern = form.code, bool(form.match.opcodes)
        kin.setdefault((code.match, code.apply, is_pattern, len(form.apply or ())), []).append(form)
    kin_of = {form: each for each in kin.values() for form in each}
    whole = {each[0] for each in kin.values() if _is_one_def(each)}
    units = [
        Unit(kin_of[form] if form in whole else [form], kin_of[form])
        for form in forms
        if form in whole or kin_of[form][0] not in whole
    ]
    if _by_opcode([form for unit in units for form in unit.forms]) == _by_opcode(forms):
        return units
    return [Unit([form], kin_of[form]) for form in forms]


def _by_opcode(forms: Sequence[Form]) -> list[Form]:
    return sorted(forms, key=lambda form: form.candidate.root.opcode)


def _is_one_def(forms: list[Form]) -> bool:
    if len(forms) == 1 or not forms[0].match.opcodes:
        return True
    first = forms[0]
    # A predicate of the rule is shared by the alternatives that have one root opcode, and so may
    # run before their patterns.
    roots = {form.candidate.root.opcode for form in forms}
    if len(roots) < len(forms) and any(form.needs_patterns_first for form in forms):
        return False
    return not moves_operands(forms) and all(
        _fits_fragment(form) and (form.apply, parameters(form)) == (first.apply, parameters(first))
        for form in forms
    )


def _fits_fragment(form: Form) -> bool:
    """A PatFrag has one root, no pack and no named literal, and shows only its root instruction."""
    match, lines = form.match, lines_of(form)
    args = [arg for line in lines.values() for arg in line.operands]
    inner_labels = (line.label for path, line in lines.items() if path != ROOT)
    copies_flags = any(len(line.operands) < len(line.args) for line in form.apply or ())
    return (
        sum(arg.is_def for arg in lines[ROOT].operands) == 1
        and not any(isinstance(place, Pack) for place in match.operands)
        and not any(arg.name and arg.value is not None for arg in args)
        and not any(inner_labels)
        and not (copies_flags and lines[ROOT].label)
    )


def moves_operands(forms: Sequence[Form]) -> bool:
    """Whether the C++ reads an operand that these forms have in different places."""
    return any(_places_read(form) != _places_read(forms[0]) for form in forms)


def _places_read(form: Form) -> dict[str, tuple[int, int]]:
    """Says where the C++ finds each operand. llvm-tblgen uses the first alternative's in all."""
    numbers = {path: number for number, path in enumerate(form.match.opcodes)}
    return {
        name: (numbers[place.instruction], place[1])
        for place, name in form.match.operands.items()
        if name in form.code.used
    }


def parameters(form: Form) -> list[Arg]:
    """Gives the operands that a rule needs of its PatFrag: the root, other results, then inputs."""
    wanted = names_read(form)
    args = [arg for line in lines_of(form).values() for arg in line.operands]
    root = next(arg.name for arg in form.match.lines[ROOT].operands if arg.is_def)
    results = {arg.name for arg in args if arg.is_def}
    types = {arg.name: arg.type for arg in args if arg.type}
    names = [name for name in form.match.operands.values() if name in wanted or name == root]
    names.sort(key=lambda name: (name != root, name not in results, name))
    return [Arg(name, None, types.get(name), name in results) for name in names]


def names_read(form: Form) -> set[str]:
    """Gives the operands and labels that the apply or the C++ reads."""
    names = {arg.name for line in form.apply or () for arg in line.operands if arg.name}
    if form.apply:
        flags = (getattr(action, "flags", None) for action in form.candidate.rewrite.actions)
        names.update(form.match.labels[at] for each in flags if each for at in each.sources)
    return names | form.code.used


def lines_of(form: Form) -> dict[Path, Line]:
    """Gives the patterns of a match, with just the labels and names of literals that are read."""
    match, read = form.match, names_read(form)
    args = [arg for line in match.lines.values() for arg in line.operands]
    read |= {arg.name for arg in args if arg.name and arg.value is None}

    def tidied(arg: Arg | str) -> Arg | str:
        return arg._replace(name=None) if isinstance(arg, Arg) and arg.name not in read else arg

    labels = {path: label for path, label in match.labels.items() if label in read}
    return {
        path: Line(line.operator, tuple(map(tidied, line.args)), labels.get(path))
        for path, line in match.lines.items()
    }
