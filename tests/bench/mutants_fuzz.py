"""Decides which mutants behave differently from their rules, with no use of any test.

The inputs are random ones from the fuzzer of `gicomb verify --run`, made from the patterns of the
rule and from those of the mutant. A mutant is different if llc fails with it on one, or prints
other code than with the rule.
"""

from collections import defaultdict
from random import Random

from gicomb import host
from gicomb.export.mir_test.runs import are_alike
from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.orders import Generator, Order

ROUNDS = (3, 12, 45, 90, 150)
"""In each round, this many inputs are made from a mutant that has shown no difference yet, and as
many from its rule. Half of them vary earlier inputs on which the rule has fired."""
_BATCH = 300
"""One run of llc gets about this many inputs."""
_STYLES = ("any", "any", "narrow", "wide", "native", "vector", "legalized", "legalized vector")


class Fuzzer:
    def __init__(self, runs, rules, target):
        """The plugin of `runs` has the `rules`, among which are the mutants."""
        self._llc, self._triple = runs.llc, runs.target.triple
        self._generator = Generator(rules, "", find_vocabulary(*runs.llc.with_target(), target))
        self._seeds = defaultdict(list)

    def different(self, mutants):
        found = set()
        for count in ROUNDS:
            left, step = [each for each in mutants if each not in found], _BATCH // (2 * count)
            for start in range(0, len(left), step):
                found |= self._try(left[start : start + step], count)
        return found

    def _inputs(self, mutant, count):
        random = Random(f"{mutant.rule} {mutant.change} {count}")
        for name in filter(self._generator.shapes.__contains__, (mutant.rule, mutant.name)):
            order = Order(name, 0, 0, self._seeds[mutant, name], 0.5, _STYLES)
            made = (
                self._generator.make(order, f"{mutant.name}_{name}_{n}", random)
                for n in range(count)
            )
            yield from ((mutant, each) for each in made if each)

    def _try(self, mutants, count):
        inputs, found = [each for mutant in mutants for each in self._inputs(mutant, count)], set()
        functions = [each.function for _, each in inputs]
        for program, part in self._llc.read_valid(functions, self._triple):
            owners = [mutant for mutant, _ in inputs[part]]
            right = self._llc.alone([mutant.rule for mutant in owners])
            old = host.survey(right.plugin, program, right.settings)
            valid = {*range(len(owners))} - {failure.function for failure in old.failures}
            while True:
                valid = {index for index in valid if owners[index] not in found}
                new = self._llc.alone([mutant.name for mutant in owners]).run(program, valid)
                if not isinstance(new, host.RuleFailure):
                    break
                assert new.function in valid, new
                found.add(owners[new.function])
            for index in sorted(valid):
                mutant, made = inputs[part.start + index]
                if not are_alike(old.functions[index].after, new[index].after):
                    found.add(mutant)
                elif old.functions[index].firings:
                    self._seeds[mutant, made.rule].append(made.seed)
        return found
