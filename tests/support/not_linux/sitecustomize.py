"""With this folder on PYTHONPATH, every Python process lacks what Windows or macOS does.

Attributes are hidden only from gicomb, since the standard library here is still that of Linux.
"""

import importlib
import multiprocessing
import sys
from types import ModuleType

MODULES = "fcntl grp pty pwd readline resource syslog termios tty"
ATTRIBUTES = {
    "os": """O_CLOEXEC O_DIRECTORY O_NOCTTY O_NOFOLLOW O_NONBLOCK O_PATH O_TMPFILE WNOHANG chown
        fchmod fchown fdatasync fork getegid geteuid getgid getgroups getloadavg getpgid getuid
        getxattr killpg lchown listxattr lockf memfd_create mkfifo nice pathconf pidfd_open pipe2
        pread pwrite register_at_fork removexattr sched_getaffinity setpgid setsid setxattr statvfs
        sysconf uname wait wait4 waitid""",
    "select": "epoll poll",
    "signal": """SIGALRM SIGCHLD SIGCONT SIGHUP SIGIO SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGUSR1
        SIGUSR2 alarm pause pthread_kill pthread_sigmask setitimer sigwait""",
    "socket": "AF_UNIX",
    "time": "clock_gettime tzset",
}


def hide(module, names):
    class Lacking(ModuleType):
        def __getattribute__(self, name):
            if name in names and sys._getframe(1).f_globals["__name__"].startswith("gicomb."):
                raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
            return super().__getattribute__(name)

    module.__class__ = Lacking


sys.modules.update(dict.fromkeys(MODULES.split()))
for name, attributes in ATTRIBUTES.items():
    hide(importlib.import_module(name), set(attributes.split()))
multiprocessing.set_start_method("spawn")
