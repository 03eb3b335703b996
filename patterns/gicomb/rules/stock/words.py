"""Finds the records and the forms of dag in a rule that llvm-tblgen does not know.

This reads the dags as they were written, since reading them as patterns hides some of the forms.
"""

from collections.abc import Iterator

from gicomb.rules.builtin_rows import BuiltinKind
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.language import EXTENSIONS_TD, PRELUDE_TD, is_in_llvms_file, is_named
from gicomb.rules.patterns import CXXPattern
from gicomb.rules.read_values import form_of, is_type
from gicomb.rules.rule import Rule
from gicomb.rules.stock.refusal import Cause, Refusal, extension
from gicomb.source.files import Span
from gicomb.tablegen.navigation import tokens
from gicomb.tablegen.values import UNSET, Bits, Dag, DagArg, Record
from gicomb.target import releases
from gicomb.target.fields import field, is_def
from gicomb.target.flags import POISON_FLAGS, flag_name

MIXINS = ("GICommutative", "GIOnlyIfLegal", "GIListed", "GIInheritsNoFlags", "GIReusing")
_EXTENSION_CLASSES = frozenset(
    ("GIOpcodeSet", "GIResize", "GIForm", "GITypeOperator", "GIOperandValue", "GIConstantOperator")
)


def refused_words(rule: Rule, release: int) -> Iterator[Refusal]:
    record = rule.record
    for mixin in filter(record.is_a, MIXINS):
        yield extension(f"'{mixin}'", _mention(record, mixin))
    words = _Words(release)
    for name in ("Match", "Apply") if rule.is_old else ("Action0", "Action1"):
        dag = field(record, name, Dag)
        if is_def(dag.operator, "combine"):
            yield from words.since(releases.COMBINE, "'combine'", dag.operator_span)
        yield from words.patterns(dag, in_fragment=False)
    code = [each for each in rule.apply if isinstance(each, CXXPattern)]
    if release >= releases.FUSED_CODE and len(code) < len(rule.apply):
        spans = [each.span for each in code] + [each.span for each in rule.match_data]
        for span in spans[:1]:
            reason = "only LLVM 18 allows C++ or match data beside the patterns of an apply"
            yield Refusal(Cause.RELEASE, span, reason)


class _Words:
    def __init__(self, release: int) -> None:
        self.release = release
        self._fragments: set[Record] = set()

    def since(self, first: int, what: str, span: Span) -> Iterator[Refusal]:
        if self.release < first:
            yield Refusal(Cause.RELEASE, span, f"{what} came with LLVM {first}")

    def patterns(self, dag: Dag, in_fragment: bool) -> Iterator[Refusal]:
        for arg in dag.args:
            if isinstance(arg.value, Dag) and isinstance(arg.value.operator, Record):
                yield from self._pattern(arg.value, arg.value.operator, in_fragment)

    def _pattern(self, dag: Dag, operator: Record, in_fragment: bool) -> Iterator[Refusal]:
        span = dag.operator_span
        if form_of(operator) or _is_extension(operator):
            yield extension(_named(operator), span)
            return
        if operator.is_a("GICombinePatFrag"):
            if in_fragment:
                yield extension("a PatFrag inside a PatFrag", span)
            if operator not in self._fragments:
                self._fragments.add(operator)
                for alternative in field(operator, "Alternatives", list):
                    yield from self.patterns(alternative, in_fragment=True)
        yield from self._record(operator, span)
        for arg in dag.args:
            yield from self._operand(arg, operator, in_fragment)

    def _operand(self, arg: DagArg, user: Record, in_fragment: bool) -> Iterator[Refusal]:
        value = arg.value
        if isinstance(value, Dag) and form_of(value.operator) == "MIFlags":
            yield from self._flags(value)
        elif isinstance(value, Dag) and is_type(value.operator):
            yield from self._type(value.operator, value.operator_span, in_fragment)
            for inner in value.args:
                yield from self._operand(inner, user, in_fragment)
        elif isinstance(value, Dag):
            operator = value.operator
            if isinstance(operator, Record) and _is_extension(operator):
                yield extension(_named(operator), value.operator_span)
            else:
                yield extension("a pattern in the place of an operand", value.operator_span)
        elif isinstance(value, Record):
            yield from self._type(value, arg.span, in_fragment)
        elif value is not UNSET and user.is_a("GIBuiltinInst") and user.name in BUILTINS:
            yield extension(f"a literal in '{user.name}'", arg.span)
        elif isinstance(value, Bits):
            yield Refusal(Cause.LIMIT, arg.span, "it takes no 'bits' value for an integer")

    def _type(self, record: Record, span: Span, in_fragment: bool) -> Iterator[Refusal]:
        if _is_extension(record):
            yield extension(_named(record), span)
        elif in_fragment and record.is_a("GISpecialType"):
            yield extension(f"{_named(record)} in a PatFrag", span)
        else:
            yield from self._record(record, span)

    def _flags(self, dag: Dag) -> Iterator[Refusal]:
        if not dag.args and form_of(dag.operator) == "MIFlags":
            yield Refusal(Cause.LIMIT, dag.operator_span, "it takes no empty 'MIFlags'")
        for arg in dag.args:
            if isinstance(inner := arg.value, Dag) and is_def(inner.operator, "not"):
                yield from self._flags(inner)
            elif isinstance(inner, Dag) and isinstance(inner.operator, Record):
                yield extension(_named(inner.operator), inner.operator_span)
            elif isinstance(inner, Record) and not inner.anonymous and _is_shipped(inner):
                if first := releases.FLAG_RECORDS.get(inner.name):
                    yield from self.since(first, f"the record '{inner.name}'", arg.span)
                elif not is_in_llvms_file(inner.span):
                    yield extension(f"the record '{inner.name}'", arg.span)
            elif isinstance(inner, Record):
                flag = flag_name(field(inner, "EnumName", str))
                yield from self.since(POISON_FLAGS.get(flag, 0), f"the flag '{flag}'", arg.span)

    def _record(self, record: Record, span: Span) -> Iterator[Refusal]:
        if record.is_a("GIVariadic"):
            yield from self.since(releases.PACKS, "'GIVariadic'", span)
        elif record.is_a("Intrinsic"):
            yield from self.since(releases.INTRINSICS, "an intrinsic in a pattern", span)
        elif record.is_a("GenericInstruction"):
            yield from self.since(releases.first_with(record.name), f"'{record.name}'", span)
            written = span.text if span.text.startswith("G_") else record.name
            if (name := releases.name_in(self.release, written)) not in (None, written):
                yield Refusal(Cause.RELEASE, span, f"its name for '{written}' is '{name}'")


def _is_extension(record: Record) -> bool:
    if not _EXTENSION_CLASSES.isdisjoint(record.classes):
        return True
    if record.is_a("GISpecialType"):
        return not (record.is_a("GITypeOf") or record.is_a("GIVariadic"))
    if not record.is_a("GIBuiltinInst") or is_in_llvms_file(record.span):
        return False
    return record.name not in BUILTINS or BUILTINS[record.name].kind is BuiltinKind.CONDITION


def _is_shipped(record: Record) -> bool:
    """Whether a record stands for the one of that name in whichever release is asked about."""
    return is_named(record.span.file, PRELUDE_TD, EXTENSIONS_TD) or is_in_llvms_file(record.span)


def _named(record: Record) -> str:
    """Names a record by its class if the user did not name it, or named it as they liked."""
    own = [name for name in record.classes if name.startswith("GI")]
    by_class = own and (record.anonymous or not record.name.startswith("GI"))
    return f"'{own[-1] if by_class else record.name}'"


def _mention(record: Record, word: str) -> Span:
    """Finds a word in a record's own statement. It may be in a class instead."""
    file, start, end = record.extent
    for token in tokens.tokenize(file.text, start, end):
        if token.text == word:
            return Span(file, token.start, token.start + len(word))
    return record.span
