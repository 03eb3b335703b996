"""Follows functions through the firings of a plugin that was built with `traced=True`."""

from collections.abc import Collection
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from gicomb.host.monitor import llc_command, logged
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program
from gicomb.host.settings import Settings


class State(NamedTuple):
    """A function between two firings. Its hashes ignore register numbers and dead code."""

    hashes: list[str]
    """The hash of the instructions, with each constant read as its value. Three more add, in
    turn, their flags, the instructions that define constants, and the order."""
    tried: list[str]
    """A hash of each instruction that rules were then tried on. Any next firing was on the last."""


def trace(
    plugin: Plugin, program: Program, settings: Settings, only: Collection[int]
) -> dict[int, list[State]]:
    """Gives the states of some functions, by their indices: the first, and one for each firing.

    Each function must have a body. The list of one that is large and has many firings ends early.
    If llc fails, every list is empty.
    """
    settings = settings._replace(skip=set(range(len(program.functions))).difference(only))
    with NamedTemporaryFile("r", dir=plugin.folder) as file:
        command, controls = llc_command(plugin, program), {"GICOMB_HOST_TRACE": file.name}
        llc = logged(plugin, command, settings, controls, program.stdin).llc
        functions = file.read().split("\nfunction")[1:]
    if llc.status or len(functions) != len(only):
        return {index: [] for index in only}
    return {
        index: [State(w[:4], w[4:]) for w in map(str.split, text.split("\nstate")[1:])]
        for index, text in zip(sorted(only), functions, strict=True)
    }
