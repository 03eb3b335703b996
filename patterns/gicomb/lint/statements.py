"""The statements of a file that is being checked, in a form that can be compared across edits."""

from typing import NamedTuple

from gicomb.source.files import SourceFile
from gicomb.tablegen.navigation import Navigator, Statement
from gicomb.tablegen.records import Records


class StatementText(NamedTuple):
    """A statement that is not inside a `foreach`, `if` or `multiclass`."""

    start: int
    end: int
    """For a `let` or `defset`, this is the end of its head."""
    name: str
    text: str
    """The text follows the heads of the `let`s around it, so that equal texts mean the same."""


def statements_of(records: Records, file: SourceFile) -> dict[StatementText, Statement]:
    heads: dict[int, str] = {}
    found: dict[StatementText, Statement] = {}
    for statement in Navigator(file, records).statements():
        if statement.stands_alone:
            is_block, parent = statement.kind in ("let", "defset"), statement.parent
            span = statement.head if is_block else statement.extent
            text = (heads.get(parent.position, "") if parent else "") + statement.live_text(span)
            found.setdefault(StatementText(span.start, span.end, statement.name, text), statement)
            if is_block:
                heads[statement.position] = text
    return {key: found[key] for key in sorted(found)}
