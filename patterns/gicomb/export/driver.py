"""`gicomb export` as a function: chooses the rules, and hands them to the writer of a format."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from gicomb.export.mir_test.options import TestOptions
from gicomb.export.results import Written
from gicomb.project.context import Order, StrPath
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.load import RuleFile, open_in_project
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, read_text
from gicomb.tablegen.records import deep_stack
from gicomb.target.releases import DEFAULT_RELEASE

Format: TypeAlias = Literal["tablegen", "test", "alive2"]
FORMATS: tuple[Format, ...] = get_args(Format)


class Export(NamedTuple):
    text: str
    rules: Sequence[str]
    """The rules that the text has."""
    diagnostics: Sequence[Diagnostic]
    """The warnings, and with `keep_going` an error for each rule that was left out."""
    inputs: Sequence[str]
    """Every rule file that was read."""


@deep_stack
def export_rules(
    path: StrPath,
    to: Format,
    rules: Sequence[str] | None = None,
    *,
    test: TestOptions | None = None,
    keep_going: bool = False,
    jobs: int | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order | None = None,
    extended_llt: bool | None = None,
    reader: Reader = read_text,
) -> Export:
    """Writes the named rules and groups, or else those of the file, in one of the `FORMATS`.

    Raises `InputError` if a rule cannot be said, unless `keep_going` is set and another can.
    A MIR test is run in llc, with the options in `test`, and so may raise `host.HostError`.
    """
    if to not in FORMATS:
        raise ValueError(f"'{to}' is not one of the formats {', '.join(FORMATS)}")
    if to == "test":
        test = test or TestOptions(_required_llvm(path, llvm))
        llvm = llvm or test.llvm
    file = open_in_project(
        path, include_dirs, defines, llvm, reader, order, extended_llt=extended_llt
    )
    chosen = _own_rules(file, [rules] if isinstance(rules, str) else rules or ())
    written = export_chosen(chosen, file, to, test, jobs)
    errors = [each for each in written.diagnostics if each.severity == "error"]
    failed = {each.rule for each in errors}
    names = [rule.name for rule in chosen if rule.name not in failed]
    if errors and not (keep_going and names and None not in failed):
        raise InputError(*written.diagnostics)
    inputs = dict.fromkeys(each.path for each in file.book.records.files)
    return Export(written.text, names, written.diagnostics, [*inputs])


def export_chosen(
    rules: Sequence[Rule],
    file: RuleFile,
    to: Format,
    test: TestOptions | None = None,
    jobs: int | None = None,
) -> Written:
    """Writes rules that have been read. A MIR test needs the options in `test`.

    Each writer is loaded here, as two of them need Z3.
    """
    match to:
        case "tablegen":
            from gicomb.export.tablegen.writer import write_tablegen

            release = file.context.release or DEFAULT_RELEASE
            return write_tablegen(rules, file.book, release, file.context.order, whole_file=True)
        case "alive2":
            from gicomb.export.alive2.writer import write_alive2

            return write_alive2(rules, file.book, jobs)
        case "test":
            from gicomb.export.mir_test.writer import write_test

            assert test
            return write_test(rules, file, test._replace(jobs=jobs or test.jobs))


def _own_rules(file: RuleFile, names: Sequence[str]) -> list[Rule]:
    """A group or a combiner often lists LLVM's own rules too, and a patch has no use for those."""
    rules = chosen_rules(file.book, names, None, file.file)
    own = [
        rule
        for rule in rules
        if rule.name in names
        or rule.record.span.file is file.file
        or not is_in_llvms_file(rule.record.span)
    ]
    if own or (names and rules):
        return own or rules
    message = f"'{file.file.path}' has no rules of its own to export"
    help = "to export one of LLVM's, name it with --rule"
    raise InputError(Diagnostic("unknown-name", message, None, help=help))


def _required_llvm(path: StrPath, llvm: StrPath | None) -> StrPath:
    from gicomb.host import SetupError
    from gicomb.project.config import llvm_for

    if found := llvm_for(path, llvm):
        return found
    raise SetupError("no LLVM is named, so there is no llc to give the test's CHECK lines")
