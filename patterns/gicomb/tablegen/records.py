"""The records of a TableGen file and its includes, found and evaluated on demand."""

from collections.abc import Callable, Collection, Iterable, Sequence

# The grammar comes first, since pyparsing loads much more slowly from deep in a chain of imports.
from gicomb.tablegen.syntax.cache import ParseCache

# isort: split
from gicomb.source.diagnostics import Diagnostics
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.evaluate.evaluator import Evaluator
from gicomb.tablegen.evaluate.world import Progress, World
from gicomb.tablegen.lookup.evaluation import END, MadeRecord
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.preprocess import Preprocessor
from gicomb.tablegen.values import Record

__all__ = ["ParseCache", "Records", "deep_stack", "dump_json", "load"]


class Records:
    """Errors that are found on the way go to the `Diagnostics` that `load` was given."""

    def __init__(self, files: list[SourceFile], world: World) -> None:
        self.root = files[0]
        self.files = files
        """Every file that was read."""
        self._world, self._finder = world, world.finder

    @property
    def skipped_proof(self) -> bool:
        """Whether a name was called unknown without proof, because `exhaustive` was off."""
        return self._finder.skipped_proof

    def lookup(self, name: str) -> Record | None:
        """Finds a record. Gives None if there is none, or if its statement has a reported error."""
        found = self._finder.request(self._finder.find, name, END)
        return found if isinstance(found, MadeRecord) and found.layout.sound else None

    def derived_from(
        self, class_name: str, files: Collection[SourceFile] | None = None
    ) -> list[Record]:
        """Gives the records of a class, made by statements in `files` if given, in order.

        The records that `Class<...>` expressions make are not among them.
        """
        return list(self._finder.request(self._finder.of_class, class_name, END, files))

    def has_class(self, name: str) -> bool:
        return bool(self._world.classes.definitions("class", name))

    def names(self, prefix: str = "") -> Iterable[str]:
        """Gives names to suggest. Some computed names are missing, and a few name no record."""
        return sorted({name for name in self._finder.names() if name.startswith(prefix)})

    def check_syntax(self, file: SourceFile) -> None:
        """Parses every statement of a file.

        Runs its outermost assertions, and the statements whose names no search would find.
        """
        statements, finder = self._world.statements, self._finder
        units = [unit for unit in statements.units if unit.file is file]
        checkpoint = self._world.budget.checkpoint
        for site in [site for unit in units for site in statements.check(unit, checkpoint)]:
            if (site.kind in ("assert", "dump") and site.top is site) or finder.hides_name(site):
                finder.request(finder.run, site.top)


def dump_json(records: Records) -> str:
    """Evaluates every record, and gives the JSON that `llvm-tblgen -dump-json` would.

    Raises `InputError` with all the errors, if there are any.
    """
    from gicomb.tablegen.evaluate import dump  # A compilation has no use for it.

    return dump.dump_json(records._world)


@deep_stack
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
    """Reads a file and its includes. Raises `InputError` only where nothing can go on.

    Without `exhaustive`, a name that is not found quickly is taken to be unknown. `checkpoint` is
    called often during slow work, and may raise to cancel it; the records are then of no more use.
    """
    preprocessor = Preprocessor(include_dirs, defines, reader, cache or ParseCache())
    preprocessor.run(path)
    progress = Progress(checkpoint or (lambda: None))
    world = Evaluator(preprocessor, diagnostics, progress, exhaustive)
    records = Records(preprocessor.files, world)
    for file in dict.fromkeys(unit.file for unit in preprocessor.units if unit.is_watched):
        records.check_syntax(file)
    return records
