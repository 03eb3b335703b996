"""What the system offers for changing a file that another program may be writing."""

import ctypes
import errno
import os
import signal
import sys
import time

_WORKING_FOLDER, _EXCHANGE = -100, 2
"""Linux's `AT_FDCWD`, and its `RENAME_EXCHANGE`, which has the value of macOS's `RENAME_SWAP`."""
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV, errno.EBUSY, errno.EPERM)
_TRIES, _PAUSE = 25, 0.02
"""A file that another program has open is asked for this often, this many seconds apart."""


def exchange(one: str, other: str) -> bool:
    """Swaps two files in one step. Gives False, and does nothing, where that is not possible."""
    library = ctypes.CDLL(None, use_errno=True) if os.name == "posix" else None
    first, second = os.fsencode(one), os.fsencode(other)
    if call := getattr(library, "renameat2", None):
        failed = call(_WORKING_FOLDER, first, _WORKING_FOLDER, second, _EXCHANGE)
    elif call := getattr(library, "renamex_np", None):
        failed = call(first, second, _EXCHANGE)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code))
    return not failed


class Lease:
    """Makes any program that opens a file for writing wait, until the descriptor is closed.

    Only Linux has leases, and it grants them only to the file's owner. Elsewhere this does nothing.
    Raises `OSError` if another program keeps the file open.
    """

    def __init__(self, descriptor: int, *, is_writing: bool) -> None:
        self._descriptor, self._is_held = descriptor, False
        if sys.platform == "linux":
            try:
                import fcntl
            except ImportError:
                return
            for _ in range(_TRIES):
                try:
                    # The holder is told of a waiting program by a signal, by default a fatal one.
                    fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                    kind = fcntl.F_WRLCK if is_writing else fcntl.F_RDLCK
                    fcntl.fcntl(descriptor, fcntl.F_SETLEASE, kind)
                except BlockingIOError:
                    time.sleep(_PAUSE)
                except OSError:
                    return
                else:
                    self._is_held = True
                    return
            raise OSError(0, "another program has it open")

    @property
    def has_waiting_writer(self) -> bool:
        if sys.platform == "linux" and self._is_held:
            import fcntl

            return fcntl.fcntl(self._descriptor, fcntl.F_GETLEASE) == fcntl.F_UNLCK
        return False
