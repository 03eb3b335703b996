"""The parameters that both functions of a pair have, and the types that registers have in IR."""

from collections.abc import Hashable, Iterable

import z3

from gicomb.export.alive2.ir import Value, floats, integers, is_pointer
from gicomb.export.alive2.pointers import may_change_provenance
from gicomb.export.alive2.scene import Scene
from gicomb.matcher import checks as c
from gicomb.matcher.values import Operand
from gicomb.prove.claim import Claim, Node, Types, Variable
from gicomb.smt.terms import Bits
from gicomb.target.llt import LLT
from gicomb.target.rows import Role, Trait


class Inputs:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.claim, self.code = scene, scene.claim, scene.code
        self._parameters: list[Value] = []
        self._floats = _holding_floats(scene.claim, scene.types)
        self.has_addresses = may_change_provenance(scene.claim, scene.types)
        """Whether pointers are written as integers. A rule knows only their addresses."""
        self.values: dict[Variable, list[Value]] = {}
        """What stands for each operand that no matched instruction defines. A splat has a scalar,
        and an undefined register has each of the values that a read may see."""
        self.masks: dict[Operand, tuple[Value, Value]] = {}
        """The known zeros and the known ones of each register that an expression asks about."""
        self.bounds: dict[tuple[str, Operand], Value] = {}
        self._answers: dict[Hashable, Value] = {}
        defined = {variable for node in self.claim.matched for variable in node.defs}
        contents = {node.memory.source.contents for node in self.claim.matched if node.memory}
        given = [each for each in self.claim.kinds if each not in defined and each not in contents]
        for variable in sorted(given, key=lambda each: each in self.code.constants):
            is_constant = variable in self.code.constants
            self.values[variable] = (self._constant if is_constant else self._register)(variable)

    def in_order(self, nodes: Iterable[Node]) -> list[Value]:
        """Lists the parameters in the order in which instructions read them, constants last."""
        read = (n for node in nodes for each in node.inputs for n in self.values.get(each, ()))
        ordered = dict.fromkeys((*filter(self._parameters.__contains__, read), *self._parameters))
        return sorted(ordered, key=lambda each: each.is_noundef)

    def type_of(self, variable: Variable) -> LLT:
        type = self.scene.types[variable]
        return floats(type) if variable in self._floats else self.as_bits_or_pointers(type)

    def as_bits_or_pointers(self, type: LLT) -> LLT:
        return type if is_pointer(type) and not self.has_addresses else integers(type)

    def name_of(self, variable: Variable) -> str | None:
        """Gives the rule's name for a variable, if it has one."""
        return None if variable in self.claim.unnamed else self.claim.names[variable]

    def known_bits(self, at: Operand) -> tuple[Value, Value]:
        if at not in self.masks:
            zeros, ones = self.code.analyses.masks(at)
            self.masks[at] = self._analysed(at, "zeros", zeros), self._analysed(at, "ones", ones)
        return self.masks[at]

    def bound(self, operator: str, at: Operand) -> Value:
        if (operator, at) not in self.bounds:
            count, what = self.code.analyses.bound(operator, at), operator.removeprefix("GI")
            self.bounds[operator, at] = self._analysed(at, what.lower(), count)
        return self.bounds[operator, at]

    def answer(self, question: Hashable, name: str) -> Value:
        if question not in self._answers:
            self._answers[question] = self._parameter(LLT(1), name, True, is_named=False)
        return self._answers[question]

    def _analysed(self, at: Operand, what: str, term: Bits) -> Value:
        variable, type = self.claim.variables[at], LLT(term.size())
        if variable in self.scene.fixed:
            return Value(type, lanes=(self.scene.solution.number(term),))
        return self._parameter(type, f"{self.name_of(variable) or 'known'}.{what}", True)

    def _parameter(self, type: LLT, name: str, is_noundef: bool, is_named: bool = True) -> Value:
        self._parameters.append(made := Value(type, name, is_named=is_named, is_noundef=is_noundef))
        return made

    def is_literal(self, variable: Variable) -> bool:
        terms = self.code.constants.lanes(variable)
        return variable in self.scene.fixed or all(map(z3.is_bv_value, terms))

    def _constant(self, variable: Variable) -> list[Value]:
        constants = self.code.constants
        terms = constants.by_lane.get(variable) or (constants.single[variable],)
        type = LLT(terms[0].size(), len(terms) if len(terms) > 1 else 0)
        if variable in self._floats:
            type = self.type_of(variable)._replace(lanes=type.lanes)
        if self.is_literal(variable):
            return [Value(type, lanes=tuple(map(self.scene.solution.number, terms)))]
        # The immediate of a matched `G_CONSTANT` may go by the name of its register.
        users = (
            n.defs[0]
            for n in self.claim.matched
            if n.uses == (variable,) and n.row.has_wide_immediate
        )
        name = next(filter(None, map(self.name_of, (variable, *users))), None)
        return [self._parameter(type, name or "C", True, bool(name))]

    def _register(self, variable: Variable) -> list[Value]:
        scene, type, name = self.scene, self.type_of(variable), self.name_of(variable)
        seen = self.code.inputs[variable][: None if variable in scene.undefined else 1]
        # In IR, an access at a literal address has undefined behaviour, as no object is there.
        is_base = variable in scene.addresses and scene.types[variable].address_space is not None
        if scene.is_one_input and not is_base:
            return [Value(type, lanes=scene.solution.lanes(each)) for each in seen]
        suffixes = [f".{n}" for n in range(1, len(seen) + 1)] if len(seen) > 1 else [""]
        return [self._parameter(type, (name or "x") + n, False, bool(name)) for n in suffixes]


def _holding_floats(claim: Claim, types: Types) -> set[Variable]:
    """Finds the variables that are read as floats, and those that they are moved to or from."""
    found = {each for node in claim.nodes for each in node.with_role(Role.FLOAT)}
    found.update(claim.tested_by(c.FloatIs, c.IsFloatConstant))
    found.update(each for each, type in types.items() if type.is_float)
    moves = [n.with_role(Role.ANY) for n in claim.nodes if Trait.MOVES in n.row.traits]
    while joined := [each for each in moves if found.intersection(each) and set(each) - found]:
        found.update(variable for each in joined for variable in each)
    return {v for v in found if types[v].float_format and types[v].address_space is None}
