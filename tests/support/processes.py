"""Starts gicomb as it would start on another system or release of Python."""

import sys


def starting_with(method):
    """The `gicomb` command, with this way of starting workers."""
    choose = f"import multiprocessing; multiprocessing.set_start_method({method!r})"
    return [sys.executable, "-c", f"{choose}; from gicomb.cli.main import run; run()"]
