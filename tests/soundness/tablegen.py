"""Writes the campaign's rules as TableGen."""

import re
from collections import Counter

from gicomb.target.llt import LLT
from gicomb.target.rows import Role
from tests.soundness.rules import ANY_CONSTANT, REPLACE, ROOT, names_in

COMBINER = "Campaign"
_QUOTED = {Role.INT_PREDICATE: "GIIntPred", Role.FLOAT_PREDICATE: "GIFloatPred"}


def rule_file(texts):
    """Gives a whole file, with a combiner of all the rules.

    LLVM has no value types of odd widths, so the file defines its own, such as `w24` and `v3w8`.
    """
    body = "".join(texts)
    includes = "llvm/Target/Target.td", "llvm/Target/GlobalISel/Combine.td", "gicomb/Extensions.td"
    lines = [f'include "{name}"' for name in includes]
    types = sorted(set(re.findall(r"\b(?:v(\d+))?w(\d+)\b", body)))
    lines += [f"def w{bits} : VTInt<{bits}>;" for bits in sorted({bits for _, bits in types})]
    lines += [f"def v{lanes}w{bits} : VTVec<{lanes}, w{bits}>;" for lanes, bits in types if lanes]
    names = ", ".join(re.findall(r"def (\w+) : GICombineRule", body))
    return "\n".join([*lines, body, f'def {COMBINER} : GICombiner<"{COMBINER}Impl", [{names}]>;\n'])


def rule_text(rule, name, nest=True):
    """`nest` puts instructions inside their users where it can, and a PatFrag inside another."""
    return _Writer(rule, name, nest).text


def canonical(rule):
    """Gives a text that is the same for rules that differ only in names, nesting or legality."""
    numbers = {}
    text = rule_text(rule._replace(mixins=tuple({*rule.mixins} - {"GIOnlyIfLegal"})), "r", False)
    return re.sub(r"\$\w+", lambda name: f"${numbers.setdefault(name[0], len(numbers))}", text)


def _type_text(type):
    if not isinstance(type, LLT):
        return type if isinstance(type, str) else f'GITypeOf<"${type[1]}">'
    if type.address_space is None:
        return f"v{type.lanes}w{type.bits}" if type.lanes else f"w{type.bits}"
    return "GIVector" if type.lanes else f"GIPointerType<{type.address_space}, {type.bits}>"


def _expression(value):
    if isinstance(value, tuple):
        return f"({value[0]} {', '.join(map(_expression, value[1:]))})"
    return f"${value}" if isinstance(value, str) else str(value)


class _Writer:
    def __init__(self, rule, name, nest):
        self.rule, self.name, self.nest = rule, name, nest
        self.introduced, self.fragments, patterns = set(), "", rule.match + rule.apply
        self.uses = Counter(operand for pattern in patterns for operand in pattern.operands)
        self.labelled = {result for pattern in rule.apply for result in pattern.copied}
        self.mentioned = {type[1] for type in rule.types.values() if type[0] == "GITypeOf"}
        for value in *rule.conditions, *rule.values.values():
            self.mentioned.update(names_in(value) if isinstance(value, tuple) else ())
        self.matched = set(rule.names(rule.match))
        match = [*self._side(rule.match), *map(_expression, rule.conditions)]
        sides = f"(match {', '.join(match)}),\n  (apply {', '.join(self._side(rule.apply))})"
        mixins = "".join(f", {mixin}" for mixin in sorted(rule.mixins))
        head = f"def {name} : GICombineRule<(defs root:${ROOT}),"
        self.text = f"{self.fragments}{head}\n  {sides}>{mixins};\n"

    def _side(self, patterns):
        self.in_match = patterns is self.rule.match
        used = {operand for pattern in patterns for operand in pattern.operands}
        self.nested = {
            name: pattern
            for pattern in patterns
            for name in pattern.results
            if self.nest and len(pattern.results) == 1 and name in used
            if name not in self.labelled and name not in self.rule.types
            if self.in_match or name not in self.matched
        }
        return [self._pattern(each) for each in patterns if each.results[0] not in self.nested]

    def _pattern(self, pattern, is_nested=False):
        other = self.rule.alternative
        if self.in_match and other and other.results == pattern.results:
            return self._fragment(pattern, other, is_nested)
        operands = [self._operand(name) for name in pattern.operands]
        results = [] if is_nested else [self._named(name) for name in pattern.results]
        is_labelled = self.in_match and pattern.results[0] in self.labelled
        label = f":$at_{pattern.results[0]}" if is_labelled else ""
        return self._instruction(pattern, [*results, *operands]) + label

    def _instruction(self, pattern, parts):
        flags = [*pattern.flags, *(f"(not {flag})" for flag in pattern.cleared)]
        flags += [f"$at_{result}" for result in pattern.copied]
        listed = [*filter(None, parts)]
        if flags and pattern.opcode != REPLACE:
            listed.append(f"(MIFlags {', '.join(flags)})")
        return f"({pattern.opcode} {', '.join(listed)})"

    def _fragment(self, first, second, is_nested):
        """The PatFrag has a parameter for each operand, and the rule says what the operands are."""
        names = list(dict.fromkeys(first.operands))
        parameters = [f"${name}" for name in names]
        head = f"GICombinePatFrag<(outs root:$made), (ins {', '.join(parameters)})"
        options = [
            self._instruction(each, ["$made", *(f"${name}" for name in each.operands)])
            for each in (first, second)
        ]
        if self.nest:
            self.fragments += f"def {self.name}_in : {head}, [(pattern {options[1]})]>;\n"
            options[1] = f"({self.name}_in $made, {', '.join(parameters)})"
        listed = ", ".join(f"(pattern {option})" for option in options)
        self.fragments += f"def {self.name}_either : {head},\n  [{listed}]>;\n"
        results = [] if is_nested else [self._named(first.results[0])]
        return f"({self.name}_either {', '.join([*results, *map(self._operand, names)])})"

    def _named(self, name):
        if name.startswith("xs"):  # The first name of a pack stands for all of them.
            is_new = name not in self.introduced
            self.introduced.add(name)
            return "" if name != "xs0" else "GIVariadic<2>:$xs" if is_new else "$xs"
        type = None if name in self.introduced else self.rule.types.get(name)
        self.introduced.add(name)
        return f"{_type_text(type)}:${name}" if type else f"${name}"

    def _operand(self, name):
        value, type = self.rule.values.get(name), self.rule.types.get(name)
        if isinstance(value, tuple):
            return _expression(value)
        is_shared = self.uses[name] > 1 or name in self.mentioned
        suffix = f":${name}" if is_shared or value == ANY_CONSTANT else ""
        if name in self.introduced or (value is None and name not in self.nested):
            return self._named(name)
        if self.in_match or value is None:
            self.introduced.add(name)
        else:
            suffix = ""
        if value is None:
            return self._pattern(self.nested[name], is_nested=True) + suffix
        if isinstance(value, int):
            return (f"({_type_text(type)} {value})" if type else str(value)) + suffix
        kind = _QUOTED.get(self.rule.port_of(name).role, "GIFloat")
        return (value if value == ANY_CONSTANT else f"{kind}<{value}>") + suffix
