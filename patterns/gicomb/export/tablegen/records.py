"""Refers to the records that a rule names, and declares those that the output's reader may lack."""

import re
from collections import Counter
from collections.abc import Iterable

from gicomb.export.cxx.writer import Cxx
from gicomb.export.tablegen.dags import Block
from gicomb.export.tablegen.names import PREDICATE, Pool, identifier
from gicomb.rules.language import is_in_gicombs_file
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field
from gicomb.target.target import Predicate

STOCK_MATCH_DATA = {
    "Register": "register_matchinfo",
    "int64_t": "int64_matchinfo",
    "APInt": "apint_matchinfo",
    "std::function<void(MachineIRBuilder &)>": "build_fn_matchinfo",
    "unsigned": "unsigned_matchinfo",
}
"""The kinds of match data that every release's `Combine.td` has, by their C++ types."""


def quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    return '"' + "".join(escapes.get(each, each) for each in text) + '"'


def def_name(record: Record) -> str:
    """llvm-tblgen would give the name of an anonymous record to one of its own."""
    return f"unnamed_{record.name.rpartition('_')[2]}" if record.anonymous else record.name


def record_name(record: Record) -> str:
    """Spells the name in a `def`. A computed name may be no identifier, or may be a keyword."""
    name = def_name(record)
    is_word = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    is_plain = is_word and (record.span.text == name or not (name.isalpha() and name.islower()))
    return name if is_plain else quoted(name)


class Declarations:
    def __init__(self, book: RuleBook, in_place: bool = False) -> None:
        """`in_place` says that the output will stand in the rules' own files."""
        records, self._in_place = book.records, in_place
        self.pool = Pool(exists=lambda name: bool(records.lookup(name)) or records.has_class(name))
        """The names of new records."""
        self.lines: list[str] = []
        """The defs that must come before the rules."""
        self._predicates: dict[Record, str] = {}
        self._lambdas: dict[str, str] = {}
        """The `defvar` that has the text of each lambda which several rules use."""

    def share(self, by_rule: Iterable[Iterable[tuple[str, str]]]) -> None:
        """Takes the names and texts of each rule's lambdas, and declares those of several once."""
        counts = Counter(each for lambdas in by_rule for each in dict.fromkeys(lambdas))
        for name, code in (each for each, count in counts.items() if count > 1):
            variable = self._lambdas[code] = self.pool.fresh(f"Declare{name}")
            body = (f"  {line}".rstrip() for line in code.split("\n"))
            self.lines += [*[""] * bool(self.lines), f"defvar {variable} = [{{", *body, "}];"]

    def block(self, code: Cxx) -> Block:
        """Gives match code after its lambdas. A `defvar` stands for each that is shared."""
        variables = [self._lambdas[each] for _, each in code.lambdas if each in self._lambdas]
        own = (each for _, each in code.lambdas if each not in self._lambdas)
        text = "\n".join([*own, code.match])
        # To the right of a `#`, the name of a `defvar` would stand for itself.
        pasted = f"!strconcat({', '.join(variables)})" if variables[1:] else "".join(variables)
        return Block(text, pasted and f"{pasted} # ")

    def match_data(self, rule: Rule) -> list[str]:
        """Declares a rule's match data. A kind that LLVM may lack is made in place."""
        kinds = {arg.name: arg.value for arg in field(rule.record, "Defs", Dag).args}
        texts = []
        for name, type, _ in rule.match_data:
            kind, text = kinds[name], STOCK_MATCH_DATA.get(type)
            if isinstance(kind, Record) and self._is_at_hand(kind, rule):
                text = kind.name
            texts.append(f"{text or f'GIDefMatchData<{quoted(type)}>'}:${name}")
        return texts

    def predicates(self, rule: Rule) -> list[str]:
        return [self._predicate(each, rule) for each in rule.predicates]

    def _predicate(self, predicate: Predicate, rule: Rule) -> str:
        record = predicate.record
        if self._is_at_hand(record, rule):
            return record.name
        if record not in self._predicates:
            # The rule's file may stay beside the output, so the copy needs a name of its own.
            stem = rule.name if record.anonymous else record.name
            name = self._predicates[record] = self.pool.fresh(identifier(stem) + PREDICATE)
            line = f"def {name} : Predicate<{quoted(predicate.condition)}>"
            per_function = [f"{line} {{", "  let RecomputePerFunction = true;", "}"]
            self.lines += [""] * bool(self.lines)
            self.lines += per_function if predicate.per_function else [f"{line};"]
        return self._predicates[record]

    def _is_at_hand(self, record: Record, rule: Rule) -> bool:
        """Whether a record is LLVM's or the target's, and so is there where the output goes."""
        is_own = record.span.file in (rule.record.span.file, rule.root.span.file)
        is_left_behind = is_own and not self._in_place
        return not (record.anonymous or is_left_behind or is_in_gicombs_file(record.span))
