"""Finds the name that was probably meant."""

from collections.abc import Iterable


def closest(name: str, candidates: Iterable[str]) -> str | None:
    """Gives the candidate nearest to `name`, ignoring case, if it is near enough to be a slip."""
    wanted = name.lower()
    letters = set(wanted)
    best, limit = None, min(3, max(1, len(name) // 3))
    for candidate in candidates:
        if abs(len(candidate) - len(name)) > limit or candidate == name:
            continue
        lowered = candidate.lower()
        if len(letters.difference(lowered)) > limit:
            continue
        distance = _distance(wanted, lowered, limit)
        if distance <= limit and distance < max(len(name), len(candidate)):
            best, limit = candidate, distance - 1
    return best


def _distance(a: str, b: str, limit: int) -> int:
    """Counts the insertions, deletions, changes and swaps that turn `a` into `b`.

    Once the count is over `limit`, it is no longer exact.
    """
    same = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    if same is None:
        return abs(len(a) - len(b))
    if limit <= 0:
        return 1
    a, b = a[same:], b[same:]
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return 1 + min(_distance(x, y, limit - 1) for x, y in rests)
