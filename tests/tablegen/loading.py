"""Loads TableGen from strings, and runs llvm-tblgen on the same files."""

import json
import subprocess

from gicomb.source.diagnostics import Diagnostics, InputError
from gicomb.tablegen.records import dump_json, load


class Loaded:
    """`main.td`, with other files given by name."""

    def __init__(self, text, files=None, **options):
        self.files = {"main.td": text, **(files or {})}
        self.diagnostics = Diagnostics()
        self.records = load("main.td", diagnostics=self.diagnostics, reader=self.read, **options)

    def read(self, path):
        if path not in self.files:
            raise FileNotFoundError(path)
        return self.files[path]

    def __getitem__(self, name):
        return self.records.lookup(name)

    @property
    def errors(self):
        """The code and the underlined text of each error."""
        return marks(self.diagnostics.in_source_order())


def marks(diagnostics):
    return [(d.code, d.span and d.span.text) for d in diagnostics if d.severity == "error"]


def dump(path, include_dirs=(), defines=()):
    """Our records, or the error that refuses them."""
    try:
        records = load(
            str(path), include_dirs=include_dirs, defines=defines, diagnostics=Diagnostics()
        )
        return json.loads(dump_json(records))
    except InputError as error:
        return error


def reference_dump(llvm, path, include_dirs=(), defines=()):
    """llvm-tblgen's records, or what it says when it refuses them."""
    options = [f"-I{each}" for each in include_dirs] + [f"-D{each}" for each in defines]
    command = [llvm.tblgen, "-dump-json", *options, path]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return done.stderr if done.returncode else json.loads(done.stdout)
