"""A compiler for LLVM GlobalISel combiner rules.

Each function here does what the command of its name does, and loads what it needs when called.
None prints or exits: faults in the input raise `gicomb.InputError`.
"""

import os

# `gicomb-tblgen` hands most calls on at once, and `typing` would double the time until it does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gicomb.api import Compilation as Compilation
    from gicomb.api import compile as compile
    from gicomb.api import dump as dump
    from gicomb.codegen.generate import Matcher as Matcher
    from gicomb.diff.driver import Diff as Diff
    from gicomb.diff.driver import diff_rules as diff_rules
    from gicomb.diff.options import RunOptions as RunOptions
    from gicomb.export.driver import Export as Export
    from gicomb.export.driver import export_rules as export_rules
    from gicomb.export.mir_test.options import TestOptions as TestOptions
    from gicomb.lint.driver import Report as Report
    from gicomb.lint.driver import check as check
    from gicomb.prove.prover import verify_rules as verify_rules
    from gicomb.source.diagnostics import Diagnostic as Diagnostic
    from gicomb.source.diagnostics import InputError as InputError

__version__ = "0.1.0"

_HOMES = {
    **dict.fromkeys(("Compilation", "compile", "dump"), "api"),
    **dict.fromkeys(("Report", "check"), "lint.driver"),
    **dict.fromkeys(("Diagnostic", "InputError"), "source.diagnostics"),
    **dict.fromkeys(("Diff", "diff_rules"), "diff.driver"),
    **dict.fromkeys(("Export", "export_rules"), "export.driver"),
    "TestOptions": "export.mir_test.options",
    "RunOptions": "diff.options",
    "Matcher": "codegen.generate",
    "verify_rules": "prove.prover",
}


def include_dir() -> str:
    """The folder that holds `gicomb/Prelude.td` and `gicomb/Extensions.td`."""
    return os.path.join(os.path.dirname(__file__), "include")


def __dir__() -> list[str]:
    return [*_HOMES, "include_dir", "__version__"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'gicomb' has no attribute '{name}'")
    return getattr(import_module(f"gicomb.{_HOMES[name]}"), name)
