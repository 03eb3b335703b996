"""A quick start for commands that end in a fraction of a second, of which imports are half."""

import gc
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_PACKAGES = {
    "pyparsing": ("exceptions", "core"),
    "jinja2": ("runtime", "environment", "loaders"),
}
"""Packages whose `__init__` loads every part, each with the parts that a compile uses."""

_UNUSED: dict[str, tuple[str, ...]] = {
    "json": (),
    "pprint": (),
    "textwrap": (),
    "hashlib": ("sha1",),
    "random": ("choice", "randrange"),
    "urllib.parse": ("quote_from_bytes",),
    # The templates of a wheel are already compiled.
    "jinja2.compiler": ("CodeGenerator", "generate"),
    "jinja2.lexer": ("Lexer", "TokenStream", "get_lexer"),
    "jinja2.parser": ("Parser",),
}
"""What those parts import for work that a compile does not ask of them, each with the functions
and classes that they take from it by name."""


def start_one_shot() -> None:
    """Prepares a process that has one thread, and will end before its garbage matters."""
    gc.disable()
    for name, parts in _PACKAGES.items():
        _defer(name, parts, ())
    for name, callables in _UNUSED.items():
        _defer(name, (), callables)


class _Forward:
    """Stands for a function or class of a deferred module, which a call loads."""

    def __init__(self, load: Callable[[str], Any], name: str) -> None:
        self._load, self._name = load, name

    def __call__(self, *args: object, **keywords: object) -> object:
        return self._load(self._name)(*args, **keywords)


def _defer(name: str, parts: tuple[str, ...], callables: tuple[str, ...]) -> None:
    """Makes `import name` succeed without running the module.

    A class is taken straight from the part that defines it, and a part must be imported by name.
    Asking for anything else runs the module in place, so a class that a later release moves costs
    time and nothing more.
    """
    spec = None if name in sys.modules else find_spec(name)
    if spec is None or (loader := spec.loader) is None:
        return
    module = sys.modules[name] = module_from_spec(spec)
    if spec.parent and spec.parent != name:
        setattr(sys.modules[spec.parent], name.rpartition(".")[2], module)

    def load(attribute: str) -> object:
        if vars(module).pop("__getattr__", None):
            loader.exec_module(module)
        return getattr(module, attribute)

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
        elif attribute in callables:
            return _Forward(load, attribute)
        elif attribute == "__path__":  # `from module import name` asks, and it is no package.
            raise AttributeError(attribute)
        return load(attribute)

    vars(module)["__getattr__"] = resolve
