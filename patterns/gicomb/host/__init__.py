"""Runs a matcher in a stock llc: builds it as a plugin, and reports what it did.

    plugin = build_plugin(matcher, Llvm.at(prefix), folder)
    outcome = run(plugin, read_program(plugin, path, ["-mtriple=aarch64"]))

Any text that has the five sections of a combiner will do, llvm-tblgen's included.
"""

from gicomb.host.errors import BuildError, HostError, ProgramError, RuleFailure, SetupError
from gicomb.host.monitor import Settings
from gicomb.host.plugin import Plugin, build_plugin
from gicomb.host.program import Program, read_program
from gicomb.host.running import Llc, Outcome, Rewrite, run
from gicomb.host.toolchain import Compiler, Llvm

__all__ = ["Compiler", "Llc", "Llvm", "Outcome", "Plugin", "Program", "Rewrite", "Settings"]
__all__ += ["BuildError", "HostError", "ProgramError", "RuleFailure", "SetupError"]
__all__ += ["build_plugin", "read_program", "run"]
