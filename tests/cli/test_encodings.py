"""A file in UTF-16 or UTF-32 is an error that names the cause, and never reads as empty."""

import pytest

from gicomb.host.errors import ProgramError
from gicomb.host.program import read_program

CAUSE = "it is UTF-16 or UTF-32"
ENCODINGS = [
    pytest.param((f"utf-{bits}-{order}", mark), id=f"{bits}{order}{'-bom' * bool(mark)}")
    for bits in (16, 32)
    for order in ("le", "be")
    for mark in ("", "\ufeff")
]
COMMANDS = ["compile --combiner A", "check", "verify", "dump --records"]


@pytest.fixture(params=ENCODINGS)
def resave(request):
    codec, mark = request.param
    return lambda path: path.write_bytes((mark + path.read_text()).encode(codec))


@pytest.mark.parametrize("name", ["top.td", "inc/rules.td", "inc/unneeded.td"])
def test_a_rule_file(folder, gicomb_, tblgen_, resave, name):
    (folder / "inc/unneeded.td").write_text("def unneeded;\n")
    with open("top.td", "a") as top:
        top.write('include "unneeded.td"\n')
    resave(folder / name)
    runs = [gicomb_(f"{command} top.td -I inc") for command in COMMANDS]
    runs += [
        tblgen_("-gen-global-isel-combiner -combiners=A top.td -I inc"),
        gicomb_("check . -I inc"),
    ]
    for status, out, err in runs:
        assert status == 1 and f"{name}': {CAUSE}" in out + err


def test_text_that_was_appended_in_utf_16(folder, gicomb_):
    with open("inc/rules.td", "ab") as rules:
        rules.write("def more;\n".encode("utf-16-le"))
    assert CAUSE in gicomb_("compile --combiner A top.td -I inc").err


def test_a_comment_may_be_latin_1_and_a_stray_nul_is_placed(folder, gicomb_):
    rules, line = folder / "inc/rules.td", "compile --combiner A top.td -I inc"
    text = rules.read_bytes()
    rules.write_bytes(b"//\n// cafe\n" + text)
    plain = gicomb_(line)
    rules.write_bytes(b"//\n// caf\xe9\n" + text)
    assert gicomb_(line) == plain and plain.status == 0
    rules.write_bytes(b"//\n// caf\0\n" + text)
    assert "rules.td': line 2 has a NUL byte" in gicomb_(line).err


def test_the_settings(folder, gicomb_, resave):
    (folder / "gicomb.toml").write_text('include-dirs = ["inc"]\n')
    resave(folder / "gicomb.toml")
    for command in "check", "verify", "dump --rules --combiner A":
        status, out, err = gicomb_(f"{command} top.td -I inc")
        assert status == 1 and f"gicomb.toml': {CAUSE}" in out + err
    # A build depends only on its command line.
    status, _, err = gicomb_("compile --combiner A top.td -I inc")
    assert status == 0 and "warning" in err and CAUSE in err


@pytest.mark.parametrize("name", ["in.mir", "in.ll"])
def test_a_program(tmp_path, resave, name):
    (tmp_path / name).write_text("; empty\n")
    resave(tmp_path / name)
    with pytest.raises(ProgramError, match=CAUSE):
        read_program(None, tmp_path / name)
