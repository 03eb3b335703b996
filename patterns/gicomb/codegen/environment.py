"""Loads the templates, and gives them the filters that keep users' text from being C++.

An install also compiles them to Python, which saves parsing them in every build step. This module
imports nothing of gicomb's, so that the install can load it.
"""

import os
from binascii import crc32
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from jinja2 import BaseLoader, Environment, FileSystemLoader, ModuleLoader, StrictUndefined
from jinja2.runtime import Context

_modules_in = cache(ModuleLoader)
"""A `ModuleLoader` has an entry in `sys.modules`, so there is one for the life of the process."""


class _PlainContext(Context):
    """No function that the templates call takes a context, so this spares each call the search."""

    def call(
        self,
        function: Callable[..., Any],
        /,
        *args: Any,
        _loop_vars: object = None,
        _block_vars: object = None,
        **kwargs: Any,
    ) -> Any:
        return function(*args, **kwargs)


def environment(loader: BaseLoader | None = None) -> Environment:
    if loader is None:
        folder = import_module("gicomb.templates").__path__[0]
        compiled = _compiled_folder(folder)
        loader = _modules_in(compiled) if os.path.isdir(compiled) else FileSystemLoader(folder)
    made = Environment(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    made.context_class = _PlainContext
    made.filters.update(string_literal=string_literal, comment=comment)
    # `Expressions` supplies these two, but Jinja must know of them to compile a template.
    made.filters.update(cxx=_not_supplied, number=_not_supplied)
    return made


def _not_supplied(*_: object, **__: object) -> str:
    raise NotImplementedError


def precompile(folder: str) -> None:
    """Compiles the templates in the folder of `gicomb.templates`."""
    templates = environment(FileSystemLoader(folder))
    templates.compile_templates(_compiled_folder(folder), ["j2"], zip=None, ignore_errors=False)


def _compiled_folder(folder: str) -> str:
    """Names the folder of compiled templates by a checksum, so that an edit is never missed."""
    checksum = 0
    for name in sorted(os.listdir(folder)):
        if name.endswith(".j2"):
            with open(os.path.join(folder, name), "rb") as template:
                checksum = crc32(template.read(), checksum)
    return os.path.join(folder, "compiled", f"tmpl_{checksum:08x}")


_ESCAPES = {byte: f"\\{byte:03o}" for byte in (*range(32), *b'"\\?', *range(127, 256))}


def string_literal(text: str) -> str:
    """Writes a C++ literal with the bytes of `text`. Octal escapes cannot run into what follows."""
    data = text.encode("utf-8", "surrogateescape")
    return f'"{data.decode("latin-1").translate(_ESCAPES)}"'


def comment(text: str) -> str:
    """Makes `text` safe after `//`, so that it neither ends the line nor joins the next to it."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else "?" for c in text)
    return text.replace("??/", "?? /") + "." * text.rstrip().endswith("\\")
