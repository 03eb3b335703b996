"""Restates a formula on words as one on integers, where a quotient costs the same at any width.

Each word becomes an integer that equals its unsigned value. A term that has no translation becomes
a new variable in its range, which only adds solutions. So every solution of the formula gives one
of the translation, and if the translation has none, neither has the formula.
"""

from typing import NamedTuple

import z3

from gicomb.smt.terms import Bits, Bool, Term, all_of

_CONNECTIVES = (z3.Z3_OP_AND, z3.Z3_OP_OR, z3.Z3_OP_NOT, z3.Z3_OP_XOR, z3.Z3_OP_ITE, z3.Z3_OP_EQ)
DIVISIONS = {
    **dict.fromkeys((z3.Z3_OP_BUDIV, z3.Z3_OP_BUDIV_I), (False, False)),
    **dict.fromkeys((z3.Z3_OP_BUREM, z3.Z3_OP_BUREM_I), (False, True)),
    **dict.fromkeys((z3.Z3_OP_BSDIV, z3.Z3_OP_BSDIV_I), (True, False)),
    **dict.fromkeys((z3.Z3_OP_BSREM, z3.Z3_OP_BSREM_I), (True, True)),
}
"""Whether each division is signed, and whether it gives the remainder."""


class _Integer(NamedTuple):
    term: Term
    most: int
    """The term is between 0 and this bound."""

    def wrapped(self, width: int) -> "_Integer":
        """Leaves out the modulus where the bound shows that nothing wraps."""
        size = 1 << width
        return self if self.most < size else _Integer(self.term % size, size - 1)


class Translation:
    def __init__(self, formula: Bool) -> None:
        self.unknowns: list[tuple[Term, Term]] = []
        """Each word or truth value that has no translation, with the variable that replaces it."""
        self._ranges: list[Bool] = []
        self._truths: dict[int, Bool] = {}
        self._integers: dict[int, _Integer] = {}
        self.formula = all_of([self._truth(formula), *self._ranges])

    def _truth(self, term: Bool) -> Bool:
        if (key := term.get_id()) not in self._truths:
            self._truths[key] = self._translate_truth(term)
        return self._truths[key]

    def _translate_truth(self, term: Bool) -> Bool:
        kind, args = term.decl().kind(), term.children()
        if not args:
            return term
        if kind in _CONNECTIVES and z3.is_bool(args[-1]):
            return term.decl()(*map(self._truth, args))
        if kind in (z3.Z3_OP_EQ, z3.Z3_OP_ULEQ):
            a, b = (self._integer(arg).term for arg in args)
            return a == b if kind == z3.Z3_OP_EQ else a <= b
        self.unknowns.append((term, variable := z3.FreshBool()))
        return variable

    def _integer(self, word: Bits) -> _Integer:
        if (key := word.get_id()) not in self._integers:
            self._integers[key] = self._translate_word(word).wrapped(word.size())
        return self._integers[key]

    def _translate_word(self, word: Bits) -> _Integer:
        """Returns an integer that is not negative, and equals the word once it is wrapped."""
        kind, args, ones = word.decl().kind(), word.children(), (1 << word.size()) - 1
        match kind:
            case z3.Z3_OP_BNUM:
                return _Integer(z3.IntVal(word.as_long()), word.as_long())
            case z3.Z3_OP_ITE:
                a, b = map(self._integer, args[1:])
                return _Integer(z3.If(self._truth(args[0]), a.term, b.term), max(a.most, b.most))
            case z3.Z3_OP_BNOT:
                return _Integer(ones - self._integer(args[0]).term, ones)
            case z3.Z3_OP_EXTRACT:
                whole, low = self._integer(args[0]), word.params()[1]
                return _Integer(whole.term / (1 << low), whole.most >> low) if low else whole
            case z3.Z3_OP_BADD | z3.Z3_OP_BMUL | z3.Z3_OP_CONCAT:
                term, most = self._integer(args[0])
                for arg in args[1:]:
                    other = self._integer(arg)
                    if kind == z3.Z3_OP_BMUL:
                        term, most = term * other.term, most * other.most
                    else:
                        scale = 1 << arg.size() if kind == z3.Z3_OP_CONCAT else 1
                        term, most = term * scale + other.term, most * scale + other.most
                return _Integer(term, most)
            case _ if kind in DIVISIONS:
                return self._divide(*DIVISIONS[kind], *args)
        self.unknowns.append((word, variable := z3.FreshInt()))
        self._ranges += [variable >= 0, variable <= ones]
        return _Integer(variable, ones)

    def _divide(
        self, is_signed: bool, is_remainder: bool, dividend: Bits, divisor: Bits
    ) -> _Integer:
        """Divides magnitudes, as SMT-LIB does. By 0, that gives all ones and the dividend."""
        size = 1 << dividend.size()
        (a, most), (b, _) = self._integer(dividend), self._integer(divisor)
        a_negative, b_negative = a >= size // 2, b >= size // 2
        if is_signed:
            a, b = z3.If(a_negative, size - a, a), z3.If(b_negative, size - b, b)
        result = z3.If(b == 0, a, a % b) if is_remainder else z3.If(b == 0, size - 1, a / b)
        if not is_signed:
            return _Integer(result, most if is_remainder else size - 1)
        is_negative = a_negative if is_remainder else a_negative != b_negative
        return _Integer(z3.If(is_negative, size - result, result), size)
