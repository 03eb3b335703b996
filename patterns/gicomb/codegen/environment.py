"""Loads the templates, and gives them the filters that keep users' text from being C++.

An install also compiles them to Python, which saves parsing them in every build step. This module
imports nothing of gicomb's, so that the install can load it.
"""

import os
from binascii import crc32
from collections.abc import Callable, MutableMapping
from importlib import import_module
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from jinja2 import BaseLoader, Environment, FileSystemLoader, StrictUndefined, Template


class _CompiledLoader(BaseLoader):
    """Jinja's `ModuleLoader` names modules by a hash, and loading OpenSSL for that takes 3 ms."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        module = ModuleType(name)
        module.__file__ = _module_path(self._folder, name)
        SourceFileLoader(name, module.__file__).exec_module(module)
        return Template.from_module_dict(environment, vars(module), globals or {})


def environment(loader: BaseLoader | None = None) -> Environment:
    if loader is None:
        folder = import_module("gicomb.templates").__path__[0]
        compiled = _compiled_folder(folder)
        loader = _CompiledLoader(compiled) if os.path.isdir(compiled) else FileSystemLoader(folder)
    made = Environment(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    filters: dict[str, Callable[[str], str]] = {
        "string_literal": string_literal,
        "comment": comment,
    }
    made.filters.update(filters)
    return made


def precompile(folder: str) -> None:
    """Compiles the templates in the folder of `gicomb.templates`."""
    loader, compiled = FileSystemLoader(folder), _compiled_folder(folder)
    templates = environment(loader)
    os.makedirs(compiled, exist_ok=True)
    for name in templates.list_templates(extensions=["j2"]):
        source, _, _ = loader.get_source(templates, name)
        with open(_module_path(compiled, name), "w", encoding="utf-8") as module:
            module.write(templates.compile(source, name, raw=True, defer_init=True))


def _module_path(folder: str, template: str) -> str:
    return os.path.join(folder, template.replace(".", "_") + ".py")


def _compiled_folder(folder: str) -> str:
    """It is named after the templates' text, so that an edit to one is never missed."""
    checksum = 0
    for name in sorted(os.listdir(folder)):
        if name.endswith(".j2"):
            with open(os.path.join(folder, name), "rb") as template:
                checksum = crc32(template.read(), checksum)
    return os.path.join(folder, "compiled", f"{checksum:08x}")


_PLAIN = frozenset(range(32, 127)).difference(b'"\\?')


def string_literal(text: str) -> str:
    """A C++ literal with the bytes of `text`. An octal escape cannot run into what follows it."""
    data = text.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in data) + '"'


def comment(text: str) -> str:
    """`text` made safe after `//`: it cannot end the line, or join the next to it."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "?" for c in text)
    return text.replace("??/", "?? /") + "." * text.rstrip().endswith("\\")
