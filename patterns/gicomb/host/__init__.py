"""Runs a matcher in a stock llc: builds it as a plugin, and reports what it did.

    plugin = build_plugin(matcher, Llvm.at(prefix), folder)
    outcome = run(plugin, read_program(plugin, path, ["-mtriple=aarch64"]))

Any text that has the five sections of a combiner will do, llvm-tblgen's included. A `StockPass`
takes the place of a plugin, for a combiner that is built into llc.
"""

from gicomb.host.errors import BuildError, HostError, ProgramError, RuleFailure, SetupError
from gicomb.host.outcome import Outcome, Rewrite
from gicomb.host.plugin import Plugin, build_plugin
from gicomb.host.program import Program, read_program
from gicomb.host.runner import Runner
from gicomb.host.running import Llc, run, survey
from gicomb.host.settings import Settings
from gicomb.host.stages import Place
from gicomb.host.stock_pass import StockPass
from gicomb.host.toolchain import Compiler, Llvm

__all__ = ["Compiler", "Llc", "Llvm", "Outcome", "Plugin", "Program", "Rewrite", "Settings"]
__all__ += ["BuildError", "HostError", "ProgramError", "RuleFailure", "SetupError"]
__all__ += ["Place", "Runner", "StockPass", "build_plugin", "read_program", "run", "survey"]
