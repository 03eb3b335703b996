"""The records of a TableGen file and its includes, found and evaluated on demand."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from gicomb.source.diagnostics import Diagnostics
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.world import World
from gicomb.tablegen.lookup.budget import END
from gicomb.tablegen.lookup.derived import records_of
from gicomb.tablegen.lookup.finder import MAKERS
from gicomb.tablegen.lookup.name_index import Directory
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.cache import ParseCache
from gicomb.tablegen.syntax.preprocess import Preprocessor, Unit
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.values import Record

__all__ = ["ParseCache", "Records", "deep_stack", "load"]

T = TypeVar("T")


class Records:
    """Errors that are found on the way go to the `Diagnostics` that `load` was given."""

    def __init__(self, files: list[SourceFile], world: World) -> None:
        self.root = files[0]
        self.files = files
        """Every file that was read."""
        self.world = world

    @property
    def skipped_proof(self) -> bool:
        """Whether a name was called unknown without proof, because `exhaustive` was off."""
        return self.world.finder.skipped_proof

    def lookup(self, name: str) -> Record | None:
        """None if there is no such record, or if an error in its statement has been reported."""
        found = self._request(lambda: self.world.finder.find(name, END))
        return found if isinstance(found, Def) and found.layout.sound else None

    def derived_from(
        self, class_name: str, files: Collection[SourceFile] | None = None
    ) -> list[Record]:
        """The records of a class, made by statements in `files` if given, in definition order.

        Those that `Class<...>` expressions make are not among them.
        """
        return list(self._request(lambda: records_of(self.world, class_name, files, END)))

    def has_class(self, name: str) -> bool:
        return bool(self.world.classes.definitions("class", name))

    def names(self, prefix: str = "") -> Iterable[str]:
        """Names that are known at no cost. Some that are computed lack; a few are no records."""
        names = self.world.finder.names()
        return sorted({name for name in names if name.startswith(prefix)})

    @property
    def units(self) -> Sequence[Unit]:
        """Each inclusion of a file, the root first."""
        return self.world.statements.units

    def sites(self, file: SourceFile) -> Iterator[Site]:
        """Every statement written in a file, nested or not, for each time that it is included."""
        within = self.world.statements.within
        return (site for unit in self.units if unit.file is file for site in within(unit))

    def made_by(self, site: Site) -> list[Record]:
        """The records of an outermost statement. A second definition of a name is reported."""
        made = self._request(partial(self.world.finder.run, site)) if site.kind in MAKERS else ()
        return [r for r in made if r.layout.sound and (r.anonymous or self.lookup(r.name))]

    def check_syntax(self, file: SourceFile) -> None:
        """Parses every statement of a file.

        Runs its outermost assertions, and the statements whose names no search would find.
        """
        world = self.world
        units = [unit for unit in self.units if unit.file is file]
        sites = [
            site for unit in units for site in world.statements.check(unit, world.effort.checkpoint)
        ]
        for site in sites:
            is_check = site.kind in ("assert", "dump") and site.top is site
            if is_check or world.finder.hides_name(site):
                self._request(partial(world.finder.run, site.top))

    def _request(self, work: Callable[[], T]) -> T:
        result = self.world.effort.request(lambda _: work(), None)
        self.world.finder.catch_up()
        return result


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
    cache = cache or ParseCache()
    preprocessor = Preprocessor(include_dirs, defines, reader, cache)
    preprocessor.run(path)
    statements = Statements(preprocessor.units, diagnostics)
    directory = Directory(preprocessor.units, cache)
    world = World(statements, directory, diagnostics, exhaustive, checkpoint or (lambda: None))
    records = Records(preprocessor.files, world)
    for file in dict.fromkeys(unit.file for unit in preprocessor.units if unit.is_watched):
        records.check_syntax(file)
    return records
