"""The ways in which building or running a matcher can fail."""

from typing import Literal

import attrs

from gicomb.source.diagnostics import Diagnostic, Note


class HostError(Exception):
    """A matcher could not be built or run.

    `message` and each note are one line. `detail` is what the compiler or llc printed.
    """

    code: str
    """The code of its diagnostic."""

    def __init__(self, message: str, detail: str = "", notes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.detail = detail
        self.notes = notes

    def __str__(self) -> str:
        return "\n".join([self.message, *self.notes, self.detail]).rstrip()

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.code, self.message, None, tuple(map(Note, self.notes)))


class SetupError(HostError):
    """LLVM or a C++ compiler is missing or unfit."""

    code = "toolchain"


class BuildError(HostError):
    """The C++ of the rules or of their helpers does not compile or load."""

    code = "cxx-build"


class ProgramError(HostError):
    """llc rejects the input or its flags, before any rule has run."""

    code = "llc-input"


FailureKind = Literal["endless-rewrite", "invalid-mir", "llc-crash", "llc-timeout"]


@attrs.define(slots=False)
class RuleFailure(HostError):
    """The rules never stopped, made invalid MIR, crashed or hung, in one function."""

    function: int
    """The function's index in `Program.functions`."""
    function_name: str
    event: str
    code: FailureKind
    cause: str = ""
    rules: tuple[str, ...] = ()
    """The rules at fault, where they are known."""
    frame: str | None = None
    """The `file:line` of the user's C++ that was running in a crash or a hang."""
    instruction: str | None = None
    """The instruction that was being combined, where that is known."""
    detail: str = ""
    notes: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        ending = f": {self.cause}" if self.cause else ""
        self.message = f"{self.event} in function '{self.function_name}'{ending}"
        self.summary = self.event + ending
        """The message without the function's name, which means nothing in a generated input."""

    @property
    def complaint(self) -> str:
        """For invalid MIR, the first line of the verifier's report, which names no register."""
        return self.detail.partition("\n")[0] if self.code == "invalid-mir" else ""

    @property
    def symptom(self) -> object:
        """Two failures with equal symptoms are likely to have one cause."""
        return self.code, self.rules, self.frame, self.complaint
