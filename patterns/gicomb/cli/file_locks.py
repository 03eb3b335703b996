"""What the system offers for changing a file that another program may be writing."""

import ctypes
import errno
import os
import signal
import sys

_WORKING_FOLDER, _EXCHANGE = -100, 2
"""Linux's `AT_FDCWD`, and its `RENAME_EXCHANGE`, which has the value of macOS's `RENAME_SWAP`."""
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV, errno.EBUSY, errno.EPERM)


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
    """

    def __init__(self, descriptor: int, *, is_writing: bool) -> None:
        self._descriptor, self._is_held = descriptor, False
        self.was_denied = False
        """On a local disk, this means that the file is open elsewhere. NFS denies most leases."""
        if sys.platform == "linux":
            try:
                import fcntl

                kind = fcntl.F_WRLCK if is_writing else fcntl.F_RDLCK
                # The holder is told of a waiting program by a signal, by default a fatal one.
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, kind)
                self._is_held = True
            except (ImportError, OSError) as error:
                self.was_denied = isinstance(error, BlockingIOError)

    @property
    def has_waiting_writer(self) -> bool:
        if sys.platform == "linux" and self._is_held:
            import fcntl

            return fcntl.fcntl(self._descriptor, fcntl.F_GETLEASE) == fcntl.F_UNLCK
        return False
