"""Writes results so that a failure or an interrupt leaves every earlier file whole."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from gicomb.cli.console import CommandError
from gicomb.cli.stdin import STDIN
from gicomb.source.files import ERRORS
from gicomb.source.wording import reason

STDOUT = "-"


def write_output(path: str, text: str | bytes, *, inputs: Iterable[str] = ()) -> None:
    """Writes one file; see `write_outputs`."""
    write_outputs([(path, text)], inputs=inputs)


def write_outputs(
    outputs: Sequence[tuple[str, str | bytes]],
    *,
    inputs: Iterable[str] = (),
    if_changed: bool = False,
) -> None:
    """Writes each `(path, text)`, in order. No output may be one of `inputs`.

    Each text goes to a new file beside its destination, and only when all are complete are they
    renamed. Symbolic links are followed. A device or a pipe is written to directly.
    """
    streams: list[tuple[str, bytes]] = []
    files: dict[str, tuple[str, bytes, os.stat_result | None]] = {}
    sources = _stats(inputs)
    for path, text in outputs:
        data = text if isinstance(text, bytes) else text.encode("utf-8", ERRORS)
        old = _existing(path, sources)
        if path == STDOUT or _names_a_descriptor(path) or (old and not stat.S_ISREG(old.st_mode)):
            streams.append((path, data))
        elif (real := os.path.realpath(path)) in files:
            raise CommandError(f"cannot write '{path}': it is named as two outputs", code="io")
        else:
            files[real] = path, data, old

    staged: list[tuple[str, str, str]] = []
    try:
        for real, (path, data, old) in files.items():
            with writing(path):
                if if_changed and old and old.st_size == len(data) and _read(real) == data:
                    continue
                # A link that `realpath` left unresolved is part of a loop.
                if os.path.islink(real):
                    os.stat(real)
                scratch = os.path.join(os.path.dirname(real), f".gicomb-{os.urandom(8).hex()}")
                staged.append((path, scratch, real))
                with open(scratch, "xb") as stream:
                    stream.write(data)
                if old:
                    os.chmod(scratch, stat.S_IMODE(old.st_mode))
        for path, data in streams:
            _write_stream(path, data)
        for path, scratch, real in staged:
            with writing(path):
                os.replace(scratch, real)
    except BaseException:
        for _, scratch, _ in staged:
            with suppress(OSError):
                os.unlink(scratch)
        raise


def require_writable(path: str, inputs: Iterable[str]) -> None:
    """Raises the errors of `write_output` that are known before a long job has made its text."""
    if not _existing(path, _stats(inputs)) and path != STDOUT:
        with writing(path):
            os.stat(os.path.dirname(os.path.abspath(path)))


def _stats(inputs: Iterable[str]) -> list[os.stat_result]:
    return [found for path in inputs if (found := _stat(0 if path == STDIN else path))]


def _existing(path: str, sources: Sequence[os.stat_result]) -> os.stat_result | None:
    """Gives what is now at an output's path, and refuses a folder or one of the inputs."""
    if not path:
        raise CommandError("the name of an output is empty", code="io")
    old = _stat(path)
    if path != STDOUT and old and stat.S_ISREG(old.st_mode):
        if any(os.path.samestat(old, source) for source in sources):
            raise CommandError(f"cannot write '{path}': it is also an input", code="io")
    elif path != STDOUT and (os.path.isdir(path) or not os.path.basename(path)):
        raise CommandError(f"cannot write '{path}': it names a folder", code="io")
    return old


def _write_stream(path: str, data: bytes) -> None:
    with writing(path):
        if path == STDOUT:
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        else:
            with open(path, "ab") as stream:
                stream.write(data)


def _names_a_descriptor(path: str) -> bool:
    """Whether a path names a descriptor that the parent holds open, so cannot be replaced."""
    return path in ("/dev/stdout", "/dev/stderr") or path.startswith(("/dev/fd/", "/proc/self/fd/"))


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Turns a failure into an error that names the output."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STDOUT else f"'{path}'"
        raise CommandError(f"cannot write {name}: {reason(error)}", code="io") from None


def _stat(path: str | int) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _read(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read()
