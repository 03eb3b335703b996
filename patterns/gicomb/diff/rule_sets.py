"""Finds the rules that make up one side of a comparison."""

from typing import NamedTuple

from gicomb.api import compile_combiners
from gicomb.codegen.generate import Matcher
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import RuleFile, read_combiners
from gicomb.rules.rule import Combiner


class RuleSet(NamedTuple):
    file: RuleFile
    combiner: Combiner

    def matcher(self) -> Matcher:
        book, _, context = self.file
        return compile_combiners(book, [self.combiner], context.order).matchers[0]

    def rules_in(self, name: str) -> list[str]:
        """Gives those of the set's rules that a rule or a group of its input stands for."""
        record = self.file.book.records.lookup(name)
        if not record or not record.is_a("GICombine"):
            return []
        listed = (
            {record} if record.is_a("GICombineRule") else {*self.file.book.listed_rules(record)}
        )
        return [rule.name for rule in self.combiner.rules if rule.record in listed]


def rule_set(file: RuleFile, name: str | None) -> RuleSet:
    """Reads the combiner, group or rule of that name. Raises `InputError`.

    With no name it reads the only combiner, or if the input has none, the rules of the file.
    """
    book, records = file.book, file.book.records
    if name:
        named = records.lookup(name)
        is_combiner = bool(named and named.is_a("GICombiner"))
    else:
        named = None
        is_combiner = records.has_class("GICombiner") and bool(records.derived_from("GICombiner"))
    if is_combiner:
        return RuleSet(file, read_combiners(book, [name] if name else None, file.file)[0])
    rules = chosen_rules(book, [name] if name else None, file=file.file)
    if not named and not rules:  # The file has only empty groups.
        named = records.derived_from("GICombine")[0]
    return RuleSet(file, Combiner(named or rules[0].record, "DiffImpl", "tryCombineAll", rules))
