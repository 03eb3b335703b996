"""A command that is told to end leaves no process and no file, whatever it was doing."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory

import pytest

from tests.support.processes import starting_with

RULES = """\
include "gicomb/Prelude.td"
def wrong : GICombineRule<(defs root:$r), (match (G_SUB $r, $x, $y), [{ return wait_here(); }]),
  (apply (GIReplaceReg $r, $x))>;
def other : GICombineRule<(defs root:$r), (match (G_XOR $r, $x, $y), [{ return wait_here(); }]),
  (apply (GIReplaceReg $r, $x))>;
def C : GICombiner<"CImpl", [wrong, other]>;
"""
HELPERS = """\
#include <fcntl.h>
#include <unistd.h>
// This hangs in every run of llc, or only in those after the first.
inline bool wait_here() {
  static bool First = open("ran", O_CREAT | O_EXCL, 0600) >= 0;
  return (First && !getenv("AT_ONCE")) || (write(open("started", O_WRONLY), "!", 1) && sleep(60));
}
"""
FUNCTION = "define i32 @NAME(i32 %x, i32 %y) {\n  %r = sub i32 %x, %y\n  ret i32 %r\n}\n"
COMPILER = """\
#!/bin/sh
# As a real compiler does, this writes temporary files and leaves the work to a child.
[ "$1" = --version ] && exit
for word; do [ "$last" = -o ] && output=$word; last=$word; done
touch "$TMPDIR/cc.s" "$output.tmp"
(printf ! && exec sleep 60) > started &
wait
"""
TRY = "try rules.td in.ll"
ENDINGS = signal.SIGTERM, signal.SIGHUP, signal.SIGINT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "".join(FUNCTION.replace("NAME", name) for name in "fg")
    for name, text in ("rules.td", RULES), ("h.h", HELPERS), ("in.ll", program), ("cxx", COMPILER):
        Path(name).write_text(text)
    Path("cxx").chmod(0o700)
    Path("tmp").mkdir()
    os.mkfifo("started")


def usual_signals():
    for number in ENDINGS:
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def short_path_to(folder):
    """A fork server makes a socket in the temporary folder, and a socket's path must be short."""
    with TemporaryDirectory() as parent:
        os.symlink(os.path.abspath(folder), link := os.path.join(parent, "t"))
        yield link


@contextmanager
def hanging(llvm, line, method="fork", **environment):
    """Gives gicomb once a process below it hangs. At the end, none that hung may be alive."""
    words = [*line.split(), "--triple=aarch64", "--helpers=h.h", f"--llvm={llvm.prefix}"]
    with (
        open(os.open("started", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as started,
        short_path_to("tmp") as temporary,
        subprocess.Popen(
            [*starting_with(method), *words],
            env={**os.environ, "TMPDIR": temporary, **environment},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=usual_signals,
        ) as process,
    ):
        try:
            ready = select([started, process.stderr], [], [], 600)[0]
            assert started in ready and started.read(1) == b"!", ready and process.stderr.read1()
            yield process
        finally:
            process.kill()
        deadline = time.monotonic() + 20
        while started.read(1) != b"":
            assert time.monotonic() < deadline, "a process still holds the pipe"
            time.sleep(0.01)


def assert_ends_cleanly(process, number):
    # Standard error is open while any worker lives.
    assert process.communicate(timeout=30)[1].decode() == ""
    assert process.returncode == (-number if number == signal.SIGINT else 128 + number)
    assert os.listdir("tmp") == []


@pytest.mark.parametrize(
    ("line", "method", "number", "send"),
    [
        (f"{TRY} --verify -j1", "fork", signal.SIGHUP, os.kill),
        (f"{TRY} --verify -j2", "fork", signal.SIGTERM, os.kill),
        ("verify rules.td --run --llc-timeout=60 -j2", "forkserver", signal.SIGINT, os.killpg),
        ("verify rules.td --run --llc-timeout=60 -j2", "spawn", signal.SIGTERM, os.killpg),
    ],
)
def test_a_signal_while_llc_runs(llvm, line, method, number, send):
    with hanging(llvm, line, method) as process:
        send(process.pid, number)
        assert_ends_cleanly(process, number)


def test_llc_does_not_outlive_a_gicomb_that_is_killed(llvm):
    with hanging(llvm, TRY, AT_ONCE="1") as process:
        process.kill()
        assert process.wait() == -signal.SIGKILL


@pytest.mark.parametrize("number", ENDINGS)
@pytest.mark.parametrize("builds_header", [True, False])
def test_a_signal_while_the_compiler_runs(llvm, tmp_path, number, builds_header):
    cache = tmp_path / ("cache" if builds_header else "rules.td")  # No cache fits inside a file.
    with hanging(llvm, f"{TRY} --cxx=./cxx", XDG_CACHE_HOME=str(cache)) as process:
        assert len([*tmp_path.glob("cache/**/*.tmp")]) == builds_header
        process.send_signal(number)
        assert_ends_cleanly(process, number)
    assert not [*tmp_path.glob("cache/**/partial*")]


AWKWARD = """\
import ctypes, os, signal, time
from gicomb.cleanup import held, scratch_folder
from gicomb.cli.signals import ending_cleanly

def stop(*_):
    signal.raise_signal(signal.SIGTERM)

class Term:
    __del__ = stop

class Argument:
    _as_parameter_ = property(stop)

def make():
    os.mkdir("tmp/made")
    stop()
    return "tmp/made"

def release(path):
    stop()
    os.rmdir(path)

with ending_cleanly(), scratch_folder():
    CODE
    time.sleep(60)
"""


@pytest.mark.parametrize(
    "code",
    [
        "Term()",
        "ctypes.CDLL(None).abs(Argument())",
        "(block := held(make, os.rmdir)).__enter__()",
        "with held(lambda: os.mkdir('tmp/made') or 'tmp/made', release): pass",
        "try: stop()\n    finally: stop(), os.mkdir('unwound')",
    ],
    ids=["finalizer", "ctypes", "making", "releasing", "twice"],
)
def test_a_signal_at_an_awkward_moment(code):
    with subprocess.Popen(
        [sys.executable, "-c", AWKWARD.replace("CODE", code)],
        env={**os.environ, "TMPDIR": "tmp"},
        stderr=subprocess.PIPE,
    ) as process:
        assert_ends_cleanly(process, signal.SIGTERM)
    assert os.path.isdir("unwound") == ("unwound" in code)


def test_a_signal_that_is_ignored_stays_so():
    code = AWKWARD.replace("CODE", "stop(); raise SystemExit(7)")
    ignoring = f"import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n{code}"
    assert subprocess.run([sys.executable, "-c", ignoring]).returncode == 7
