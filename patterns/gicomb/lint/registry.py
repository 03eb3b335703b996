"""Finds the lints. Every module in `checks/` defines one, as `LINT`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from gicomb.lint import checks
from gicomb.source.catalogue import Catalogue

if TYPE_CHECKING:
    from gicomb.lint.definition import Lint


@cache
def lints() -> "list[Lint]":
    """Loads the lints when they are first needed, and gives them in the order of their ids."""
    modules = iter_modules(checks.__path__, prefix=f"{checks.__name__}.")
    found: list[Lint] = [import_module(module.name).LINT for module in modules]
    return sorted(found, key=lambda lint: [entry.id for entry in lint.entries])


CODES = Catalogue(lambda: (entry for lint in lints() for entry in lint.entries))
"""Every code that gicomb reports: the compiler's, the commands' and the lints'."""
