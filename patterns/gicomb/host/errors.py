"""The ways in which building or running a matcher can fail."""


class HostError(Exception):
    """A matcher could not be built or run.

    `message` is one line. `detail` is what the compiler or llc printed, or may be empty.
    """

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message, detail)
        self.message = message
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.message}\n{self.detail}".rstrip()


class SetupError(HostError):
    """LLVM or a C++ compiler is missing or unfit."""


class BuildError(HostError):
    """The C++ compiler rejected the matcher or its helpers."""
