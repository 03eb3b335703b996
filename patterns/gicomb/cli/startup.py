"""A quick start for commands that end in a fraction of a second, of which imports are half."""

import gc
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec

_DEFERRED: dict[str, tuple[str, ...]] = {
    # Their `__init__` loads every part, and with them unittest, pickle, tempfile and more.
    "pyparsing": ("exceptions", "core"),
    "jinja2": ("runtime", "environment", "loaders"),
    # Those two import these, for work that a compile does not ask of them.
    "json": (),
    "pprint": (),
}
"""Modules that run only when they are used, each with the parts whose names it only passes on."""


def start_one_shot() -> None:
    """Prepares a process that has one thread, and will end before its garbage matters."""
    gc.disable()
    for name, parts in _DEFERRED.items():
        _defer(name, parts)


def _defer(name: str, parts: tuple[str, ...]) -> None:
    """Makes `import name` succeed without running the module.

    A class is taken straight from the part that defines it, and a part must be imported by name.
    Asking for anything else runs the module in place, so a class that a later release moves costs
    time and nothing more.
    """
    spec = None if name in sys.modules else find_spec(name)
    if spec is None or (loader := spec.loader) is None:
        return
    module = sys.modules[name] = module_from_spec(spec)

    def resolve(attribute: str) -> object:
        if parts and attribute[0].isupper():
            for part in (f"{name}.{part}" for part in parts):
                found = getattr(import_module(part), attribute, None) if find_spec(part) else None
                if getattr(found, "__module__", None) == part:
                    setattr(module, attribute, found)
                    return found
        elif parts and find_spec(f"{name}.{attribute}"):
            # `from . import nodes` asks the package first, and imports the part if it says no.
            raise AttributeError(attribute)
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = resolve
