"""What checking needs of llc. The caller supplies it, with the rules already built in."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Protocol

from gicomb.mir.function import Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.reader import BodyReader
from gicomb.source.files import SourceFile, Span
from gicomb.validate.environment import Setting


class Rewrite(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def before(self) -> str: ...
    @property
    def after(self) -> str: ...
    @property
    def firings(self) -> Sequence[str]: ...
    @property
    def blocks(self) -> Sequence[int]: ...


class Failure(NamedTuple):
    """llc crashed or hung, or the rules made invalid MIR or never stopped."""

    code: str
    function: int
    message: str
    rules: tuple[str, ...]
    frame: str | None
    """The `file:line` of the C++ that was running."""
    instruction: str | None
    """The one that the rules were being tried on."""
    notes: tuple[str, ...]
    detail: str


class Loaded(Protocol):
    """A file that llc has accepted."""

    @property
    def text(self) -> str:
        """As llc prints it."""

    def run(
        self, only: Collection[int], stop_after: int | None = None
    ) -> Sequence[Rewrite] | Failure:
        """Rewrites the functions at those indices, each up to that many times. Gives them all."""


class Combiner(Protocol):
    def load(self, text: str) -> Loaded | None:
        """None if llc rejects it."""

    def without(self, rules: Collection[str]) -> "Combiner":
        """The same, with those rules turned off."""


class Bodies:
    """Reads the states of functions."""

    def __init__(self, setting: Setting) -> None:
        self._reader = BodyReader(setting.layout)

    def read(self, name: str, body: str, properties: dict[str, str] | None = None) -> Function:
        span = Span(SourceFile(f"<{name}>", body), 0, len(body))
        return Function(name, self._reader.read(span), properties or {})


def standalone(functions: Sequence[Function], setting: Setting) -> str:
    """A file that names its target, of functions that have plain names and need no module."""
    stubs = (f"define void @{function.name}() {{ unreachable }}\n" for function in functions)
    ir = f'target triple = "{setting.triple}"\n' + "".join(stubs)
    return print_module(Module(ir if setting.triple else None, list(functions)))


def load_valid(
    combiner: Combiner, functions: Sequence[Function], setting: Setting, start: int = 0
) -> Iterator[tuple[Loaded, range]]:
    """Files that hold all the functions that llc accepts, each with their indices."""
    if loaded := combiner.load(standalone(functions, setting)):
        yield loaded, range(start, start + len(functions))
    elif half := len(functions) // 2:
        yield from load_valid(combiner, functions[:half], setting, start)
        yield from load_valid(combiner, functions[half:], setting, start + half)


class Step(NamedTuple):
    """One firing, with the removal of what it left dead."""

    function: int
    rule: str
    before: str
    after: str


def steps(
    loaded: Loaded, rewrites: Sequence[Rewrite], wanted: Collection[tuple[int, int]]
) -> Iterator[Step]:
    """`wanted` has functions' indices, each with a position among that function's firings."""
    states = {(index, 0): rewrites[index].before for index, _ in wanted}
    states |= {(index, len(rewrites[index].firings)): rewrites[index].after for index, _ in wanted}
    needed = {(index, position + more) for index, position in wanted for more in (0, 1)} - {*states}
    for count in sorted({count for _, count in needed}):
        only = {index for index, each in needed if each == count}
        # A state that llc will not print is one that a later firing repairs. It is passed over.
        while only and isinstance(done := loaded.run(only, count), Failure):
            only = only - {done.function} if done.function in only else set()
        if only and not isinstance(done, Failure):
            states |= {(index, count): done[index].after for index in only}
    for index, position in sorted(wanted):
        if (index, position) in states and (index, position + 1) in states:
            rule = rewrites[index].firings[position]
            yield Step(index, rule, states[index, position], states[index, position + 1])
