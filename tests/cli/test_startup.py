"""A command imports only what its job needs, since imports are half of a build step."""

import subprocess
import sys


def modules_after(code):
    end = "\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code + end], text=True).split())


def test_a_compile_loads_no_extra_and_no_other_command(folder):
    loaded = modules_after(
        "from gicomb.cli.main import main\n"
        "assert main('compile top.td -I inc --combiner A -o a.inc'.split()) == 0"
    )
    assert {"pyparsing.core", "jinja2.environment"} <= loaded
    others = ("mir", "simulate", "host", "smt", "prove", "lint", "lsp", "export")
    unwanted = {"z3", "yaml", "networkx", "pygls", "subprocess"}
    assert not loaded & (unwanted | {f"gicomb.{name}" for name in others})


def test_an_export_to_tablegen_needs_no_extra(folder):
    loaded = modules_after(
        "from gicomb.cli.main import main\n"
        "assert main('export top.td -I inc --to tablegen -o a.td'.split()) == 0"
    )
    assert not loaded & {"z3", "yaml", "networkx", "pygls"}


def test_tblgen_hands_over_before_it_imports_a_library():
    at_start = modules_after("")
    at_hand_over = modules_after(
        "import os, sys\n"
        "sys.argv[1:] = '-gen-instr-info -I inc top.td --llvm-tblgen=real'.split()\n"
        "os.execvpe = lambda *_: (print(*sys.modules, flush=True), os._exit(0))\n"
        "from gicomb.cli.tblgen import run\n"
        "run()"
    )
    assert at_hand_over - at_start == {
        *("gicomb", "gicomb.cli", "gicomb.cli.tblgen", "gicomb.cli.tblgen_flags")
    }
