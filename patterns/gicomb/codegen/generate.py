"""Writes the C++ of one combiner."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from gicomb.codegen.environment import environment, string_literal
from gicomb.codegen.expressions import Expressions, Snippet
from gicomb.codegen.forms import RUNTIME_PARTS, with_callees
from gicomb.codegen.functions import Functions
from gicomb.codegen.identifiers import Identifiers
from gicomb.codegen.trees import Context, Gate, TreeWriter, rules_with_root_sets
from gicomb.matcher.tree import Node
from gicomb.matcher.values import verbatim
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Combiner
from gicomb.tablegen.values import Record
from gicomb.target.flags import LICENCE_FLAGS, POISON_FLAGS, VALUE_FLAGS
from gicomb.target.instructions import Instruction
from gicomb.target.llt import SECOND_FORMATS, USUAL_FORMATS
from gicomb.target.opcodes import opcodes_with, row_of
from gicomb.target.releases import RENAMED
from gicomb.target.rows import Role, Trait
from gicomb.target.target import Predicate


class Matcher(NamedTuple):
    """What a combiner compiles to."""

    name: str
    """The name of the `GICombiner` record."""
    class_name: str
    method_name: str
    subtarget_class: str | None
    """The class of `Subtarget` in its rules' predicates, if the text names one of the target's."""
    rule_names: list[str]
    """The name of each rule, indexed by its number."""
    text: str
    """The file that the combiner pass includes."""
    extended_llt: bool = False
    """Whether its types have kinds, so that it needs LLVM 23 or later."""


def option_prefix(combiner: str) -> str:
    """Gives how the names of a combiner's options start, as in `-NAME-disable-rule`."""
    return combiner.lower()


class _Feature(NamedTuple):
    name: str
    record: Record
    condition: Snippet
    per_function: bool


class _Root(NamedTuple):
    name: str
    opcode: str
    locals: list[str]
    places_builder: bool
    body: str


class Generator:
    """Holds the loaded templates, for any number of combiners."""

    def __init__(self, extended_llt: bool = False) -> None:
        self.extended_llt = extended_llt
        self.templates = environment()
        self.cxx = Expressions(self.templates, extended_llt)
        self.statements = vars(self.templates.get_template("statements.cpp.j2").module)
        self.more_runtime = ""
        """C++ that a subclass's writers need, beyond the usual runtime."""

    def writer(self, context: Context, opcode: str) -> TreeWriter:
        return TreeWriter(context)

    def generate(
        self, combiner: Combiner, trees: dict[Instruction, list[Node]], subtarget_class: str | None
    ) -> Matcher:
        functions, identifiers = Functions(self.cxx), Identifiers()
        used = dict.fromkeys(p for rule in combiner.rules for p in rule.predicates)
        features = {predicate: self._feature(predicate, identifiers) for predicate in used}
        gates = {
            rule: Gate(
                number, functions.place_of(rule), tuple(features[p].name for p in rule.predicates)
            )
            for number, rule in enumerate(combiner.rules)
        }
        shared = rules_with_root_sets(trees.values())
        context = Context(self.cxx, self.statements, functions, gates, shared, {})

        # A pass that names the method itself has code of its own around the call.
        is_wrapped = combiner.method_name != "tryCombineAll"
        with self.cxx.function() as needs:
            roots = [
                self._root(identifiers.make(root.opcode), root, nodes, context, is_wrapped)
                for root, nodes in trees.items()
            ]
        parts = with_callees(needs)

        rule_names = [rule.name for rule in combiner.rules]
        text = self.templates.get_template("matcher.inc.j2").render(
            class_name=combiner.class_name,
            combiner=combiner,
            option_prefix=option_prefix(combiner.name),
            rule_names=map(string_literal, rule_names),
            subtarget=subtarget_class or "TargetSubtargetInfo",
            features=list(features.values()),
            is_wrapped=is_wrapped,
            roots=roots,
            more_runtime=self.more_runtime,
            rewrites=functions.rewrites,
            user_code=functions.user_code,
            attempts=functions.attempts,
            runtime_parts=[RUNTIME_PARTS[part][0] for part in parts],
            has_facts="facts" in parts,
            value_flags=[(n, [*flags]) for n, flags in groupby(VALUE_FLAGS, VALUE_FLAGS.get)],
            renamed_opcodes=_renamed_opcodes(combiner, trees),
            poison_flags=POISON_FLAGS,
            licence_flags=LICENCE_FLAGS,
            constant_casts=opcodes_with(Trait.CASTS_CONSTANT),
            lane_joins=opcodes_with(Trait.JOINS_LANES),
            conditions={o: row_of(o).index_of(Role.BOOL) for o in opcodes_with(Trait.CONDITION)},
            extended_llt=self.extended_llt,
            usual_formats=USUAL_FORMATS.values(),
            second_formats=SECOND_FORMATS,
        )
        named_class = subtarget_class if features else None
        return Matcher(
            combiner.name,
            combiner.class_name,
            combiner.method_name,
            named_class,
            rule_names,
            text,
            self.extended_llt,
        )

    def _root(
        self, name: str, root: Instruction, nodes: list[Node], context: Context, is_wrapped: bool
    ) -> _Root:
        writer = self.writer(context, root.opcode)
        with self.cxx.function() as needs:
            body = writer.block(nodes, "  ", set())
        declared = [*writer.locals, *self.cxx.declarations(needs)]
        places_builder = writer.runs_user_code and not is_wrapped
        return _Root(name, self.cxx.render(root), declared, places_builder, body)

    def _feature(self, predicate: Predicate, identifiers: Identifiers) -> _Feature:
        record, condition, per_function = predicate
        code = self.cxx.snippet(verbatim(condition, record.span))
        return _Feature(identifiers.make(record.name), record, code, per_function)


def _renamed_opcodes(
    combiner: Combiner, roots: Iterable[Instruction]
) -> dict[str, tuple[int, str]]:
    """Finds the opcodes of the prelude that a matcher names, and that some release has renamed.

    An opcode from LLVM's own files already has the name that the headers beside them use.
    """
    patterns = [p for rule in combiner.rules for p in rule.builds]
    patterns += [p for rule in combiner.rules for a in rule.alternatives for p in a.instructions]
    used = {p.instruction for p in patterns if isinstance(p, CodeGenInstructionPattern)}.union(
        roots
    )
    names = {each.name for each in used if each.record.is_a("_Renamed")}
    return {old: change for old, change in RENAMED.items() if old in names}
