"""The records of a TableGen file and its includes, found and evaluated on demand."""

from collections.abc import Callable, Collection, Iterable, Sequence

from gicomb.source.diagnostics import Diagnostics
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.values import Record


class ParseCache:
    """Work on unchanged files and statements, kept from one `load` to the next."""


class Records:
    root: SourceFile
    files: list[SourceFile]
    """Every file that was read."""
    skipped_proof: bool
    """Whether a name was called unknown without proof, because `exhaustive` was off."""

    def lookup(self, name: str) -> Record | None:
        raise NotImplementedError

    def derived_from(
        self, class_name: str, files: Collection[SourceFile] | None = None
    ) -> list[Record]:
        raise NotImplementedError

    def has_class(self, name: str) -> bool:
        raise NotImplementedError

    def names(self, prefix: str = "") -> Iterable[str]:
        raise NotImplementedError

    def check_syntax(self, file: SourceFile) -> None:
        raise NotImplementedError


def load(
    path: str,
    *,
    include_dirs: Sequence[str] = (),
    defines: Sequence[str] = (),
    diagnostics: Diagnostics,
    reader: Reader = read_text,
    cache: ParseCache | None = None,
    exhaustive: bool = True,
    checkpoint: Callable[[], None] | None = None,
) -> Records:
    raise NotImplementedError
