"""Reports names that are unknown, used too early, or defined twice."""

from collections.abc import Callable, Iterable

from gicomb.source.diagnostics import Diagnostic, Diagnostics, Edit, Fix, Note
from gicomb.source.files import Span

_Test = Callable[[str], object]
_MOST_GUESSES = 100
"""Later unknown names get no suggestion, since each suggestion reads every known name."""


class NameErrors:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self._guesses = 0
        self._made: dict[tuple[str, Span], Diagnostic] = {}

    def unknown(
        self,
        what: str,
        name: str,
        span: Span,
        known: Iterable[str],
        notes: tuple[Note, ...] = (),
        is_real: _Test = bool,
    ) -> None:
        """Reports an unknown name, and suggests the nearest of `known` that passes `is_real`."""
        if (name, span) not in self._made:
            guess = self._guess(name, known, is_real)
            fixable = span.text == name
            fix = Fix(f"change to '{guess}'", (Edit(span, guess),)) if guess and fixable else None
            advice = f"did you mean '{guess}'?" if guess else None
            message = f"unknown {what} '{name}'"
            self._made[name, span] = Diagnostic("unknown-name", message, span, notes, advice, fix)
        self.diagnostics.add(self._made[name, span])

    def _guess(self, name: str, known: Iterable[str], is_real: _Test) -> str | None:
        from gicomb.source.spelling import closest

        self._guesses += 1
        if self._guesses > _MOST_GUESSES:
            return None
        near = sorted({each for each in known if abs(len(each) - len(name)) <= 3})
        for _ in range(5):
            guess = closest(name, near)
            if guess is None or is_real(guess):
                return guess
            near.remove(guess)
        return None

    def too_early(self, name: str, use: Span, definition: Span) -> None:
        notes = (Note("it is defined here", definition),)
        message = f"'{name}' is used before it is defined"
        self.diagnostics.add(Diagnostic("unknown-name", message, use, notes))

    def redefined(self, name: str, first: Span, again: Span, origin: tuple[Note, ...] = ()) -> None:
        notes = (*origin, Note("it is first defined here", first))
        message = f"'{name}' is already defined"
        self.diagnostics.add(Diagnostic("redefinition", message, again, notes))
