"""Builds a matcher into a shared object that llc or clang can load."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.codegen.environment import environment
from gicomb.codegen.generate import Matcher, option_prefix
from gicomb.host.errors import BuildError
from gicomb.host.precompiled import HEADER, cache_folder, precompiled_flags
from gicomb.host.settings import DEFAULTS, Settings
from gicomb.host.stages import STAGES, Place
from gicomb.host.toolchain import (
    EXTENDED_LLT_SINCE,
    PIPELINE_SINCE,
    SINGLE_PASS_SINCE,
    Compiler,
    Llvm,
)
from gicomb.source.files import ERRORS

PASS_NAME = "gicomb"

_ALLOWANCE = {"base_firings": 10_000, "firings_per_instruction": 100}
"""Rules that exceed this allowance of firings in one function are taken never to stop."""
_FACTS = {
    "pass_name": PASS_NAME,
    "stages": STAGES,
    "single_pass_since": SINGLE_PASS_SINCE,
    "pipeline_since": PIPELINE_SINCE,
}

_SOURCE_FILE, _MATCHER_FILE = "gicomb-plugin.cpp", "gicomb-matcher.inc"
GENERATED_FILES = (_SOURCE_FILE, _MATCHER_FILE, HEADER)
"""The prefix of these names keeps them from overwriting the user's files in a `--keep` folder."""

_FLAGS = ("-fPIC", "-fvisibility-inlines-hidden", "-g1")
"""Line tables let a crash in a rule's C++ be traced to its `.td` file."""


class Plugin(NamedTuple):
    path: Path
    llvm: Llvm
    rule_names: Sequence[str]
    warnings: str
    """What the C++ compiler printed."""
    option_prefix: str

    @property
    def pass_name(self) -> str:
        return PASS_NAME

    @property
    def folder(self) -> Path:
        """A folder for scratch files."""
        return self.path.parent

    @property
    def llc(self) -> list[str]:
        """The start of a command line that runs llc with the plugin loaded."""
        return [str(self.llvm.llc), f"-load={self.path}"]


def build_plugin(
    matcher: Matcher,
    llvm: Llvm,
    folder: Path,
    *,
    helpers: Sequence[Path] = (),
    compiler: Compiler | None = None,
    flags: Sequence[str] = (),
    name_rules: bool = True,
    cache: bool = True,
    place: Place | None = None,
    settings: Settings = DEFAULTS,
    traced: bool = False,
) -> Plugin:
    """Writes the plugin and its sources into `folder`. Raises `SetupError` or `BuildError`.

    `helpers` are headers to put before the matcher, and `flags` go to the compiler. Without
    `name_rules` the matcher is compiled just as a back end would, so firings have no names.
    Without `cache` LLVM's headers are not precompiled, which suits flags that are used only once.
    With a `place`, the plugin joins the pipeline of any llc or clang that loads it, and there uses
    the worklist of `settings`. Only a plugin that is `traced` can serve `gicomb.host.trace`.
    """
    if matcher.extended_llt:
        llvm.require(EXTENDED_LLT_SINCE, "the use of extended types")
    if place:
        require_pipeline(llvm)
    settings.check(llvm)
    compiler = compiler or Compiler.find(llvm)
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    source, plugin = folder / _SOURCE_FILE, folder / "gicomb-plugin.so"
    (folder / _MATCHER_FILE).write_text(matcher.text, "utf-8", ERRORS)
    template = environment().get_template
    prefix = option_prefix(matcher.name)
    names = {"matcher_file": _MATCHER_FILE, "option_prefix": prefix, "name_rules": name_rules}
    choices = {"matcher": matcher, "place": place, "settings": settings, "traced": traced}
    source.write_text(template("host_plugin.cpp.j2").render(_FACTS, **names, **choices))

    common = [*llvm.cxx_flags(), *_FLAGS, *flags]
    # clang warns of each `assert` in a file whose path is not UTF-8.
    command = [*common, *(["-Wno-invalid-source-encoding"] if compiler.is_clang else [])]
    headers = template("host_headers.h.j2").render(_FACTS, **_ALLOWANCE)
    if cache and (store := cache_folder()):
        command += precompiled_flags(headers, compiler, common, store)
    else:
        (folder / HEADER).write_text(headers)
        command += ["-include", str(folder / HEADER)]
    for header in map(str, map(Path.absolute, [*_intrinsic_headers(matcher, llvm), *helpers])):
        # Compilers paste this name into an #include line, which has no escapes.
        if '"' in header or "\n" in header:
            raise BuildError(f"C++ cannot include '{header}': it has a quote or a line break")
        command += ["-include", header]
    # Binding at load time reports a missing helper whether or not the input reaches it.
    done = compiler.run([*command, "-shared", "-Wl,-z,now", source, "-o", plugin])
    if done.status:
        raise BuildError("the C++ of the rules does not compile", done.stderr)
    return Plugin(plugin, llvm, tuple(matcher.rule_names), done.stderr, prefix)


def require_pipeline(llvm: Llvm) -> None:
    """Raises `SetupError` unless a plugin can join the pipeline of this release."""
    llvm.require(PIPELINE_SINCE, "running rules inside a whole compile")


def _intrinsic_headers(matcher: Matcher, llvm: Llvm) -> list[Path]:
    """Finds the headers that declare the matcher's intrinsics, which a back end would include."""
    names = set(re.findall(r"\bIntrinsic::(\w+_\w+)", matcher.text)) - {"not_intrinsic"}
    headers = sorted(llvm.include_dir.glob("llvm/IR/Intrinsics?*.h")) if names else []
    return [h for h in headers if not names.isdisjoint(re.findall(r"(?m)^ +(\w+)", h.read_text()))]
