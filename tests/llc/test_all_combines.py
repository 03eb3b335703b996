"""Each release's own `all_combines` rewrites real MIR as llvm-tblgen's matcher does."""

from pathlib import Path

import pytest

from gicomb import host
from gicomb.source.files import read_text
from tests.support.compiled import SOURCES, compiled_mir
from tests.support.differential import Comparison, by_poison_alone
from tests.support.installs import Missing
from tests.support.matchers import ALL_COMBINES
from tests.support.mir import AARCH64, without_poison_flags


def comparison(lab):
    return Comparison(lab.gicomb(ALL_COMBINES), lab.table(ALL_COMBINES))


def compare(both, mir, flags, label):
    both.without_poison(mir, flags, label)
    if without_poison_flags(mir) != mir:
        both.with_poison(mir, flags, label)


def summarise(both):
    print(f"{both.functions} functions, {both.fired.total()} firings of {len(both.fired)} rules")
    print("differ by poison flags:", *both.traced, sep="\n  ")
    print("fail with both matchers:", *both.failed, sep="\n  ")


def test_corpus(each_lab, corpus):
    both = comparison(each_lab)
    for row in (corpus / "mir/llc-flags.tsv").read_text().splitlines():
        name, flags = row.split("\t")
        mir = read_text(str(corpus / "mir" / name))
        try:
            compare(both, mir, flags.split(), name)
        except host.ProgramError:
            # The files are one release's, and another's llc may refuse some of their functions.
            for part in readable_functions(both.table, mir, flags.split()):
                compare(both, part, flags.split(), name)
    summarise(both)
    both.check()
    assert both.functions > 1000
    assert len(both.fired) > 90
    assert len(both.failed) < 20


def readable_functions(built, mir, flags):
    """As one file, those functions that llc accepts alone; nothing if there are none."""
    head, *documents = mir.replace("\n---", "\n\0---").split("\0")
    if documents and documents[0].startswith("--- |"):
        head += documents.pop(0)

    def readable(part):
        try:
            built.read(head + "".join(part), flags)
        except host.ProgramError:
            half = len(part) // 2
            return readable(part[:half]) + readable(part[half:]) if half else []
        return part

    if good := readable(documents):
        yield head + "".join(good)


def test_compiled_c_and_cxx(lab, missing):
    both = comparison(lab)
    for source in SOURCES:
        try:
            compare(both, compiled_mir(lab.llvm, source), AARCH64, source.name)
        except Missing as error:
            missing(str(error))
    flag_kept = Path(__file__).parent.parent / "cases/miscompiles/flag-kept.ll"
    compare(both, both.table.read(flag_kept).text, AARCH64, flag_kept.name)
    summarise(both)
    both.check()
    assert "flag-kept.ll: chain" in both.traced
    assert both.functions > 100
    assert both.fired.total() > 2000
    assert not both.failed


@pytest.mark.parametrize("change", ["G_SUB", "nsw G_ADD", "nsz G_ADD"])
def test_the_comparison_sees_a_wrong_rewrite(change):
    """Only a poison flag that gicomb lacks is excused."""
    table = host.Rewrite("f", "", "%r = G_ADD %a, %b", ("r",))
    wrong = table._replace(after=table.after.replace("G_ADD", change))
    assert not by_poison_alone(wrong, table, 22)
    assert by_poison_alone(table, wrong, 22) == (change == "nsw G_ADD")
