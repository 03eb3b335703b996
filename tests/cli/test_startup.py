"""Deferred modules behave as the real ones, and spare a compile what it does not use."""

import subprocess
import sys


def modules_after(code):
    start = "from gicomb.cli.startup import start_one_shot\nstart_one_shot()\n"
    end = "\nimport sys\nprint(*sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", start + code + end], text=True).split()
    )


def test_a_compile_loads_no_extra_and_no_other_command(folder):
    loaded = modules_after(
        "from gicomb.cli.main import main\n"
        "assert main('compile top.td -I inc --combiner A -o a.inc'.split()) == 0"
    )
    assert {"pyparsing.core", "jinja2.environment"} <= loaded
    unwanted = {
        "z3",
        "yaml",
        "networkx",
        "pygls",
        "subprocess",
        "unittest",
        "pickle",
        "json.decoder",
    }
    unwanted |= {f"gicomb.{name}" for name in ("lint", "verify", "mir", "host", "lsp")}
    assert not loaded & unwanted


def test_anything_else_runs_the_whole_module():
    loaded = modules_after(
        """if True:
        import jinja2, pyparsing
        from json import dumps
        import urllib.parse
        from random import choice
        assert choice([7]) == 7 and urllib.parse.quote("a b") == "a%20b"
        early = pyparsing.ParserElement, jinja2.Environment
        assert pyparsing.one_of("a b").parse_string("b")[0] == dumps("b").strip('"')
        assert jinja2.FileSystemBytecodeCache and jinja2.Template("{{ [1] | pprint }}").render()
        assert early == (pyparsing.ParserElement, jinja2.Environment)
        assert not hasattr(jinja2, "Absent")
        """
    )
    assert {"pyparsing.helpers", "jinja2.bccache", "json.decoder"} <= loaded
