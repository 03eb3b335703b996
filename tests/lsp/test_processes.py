"""What the server does, over its real protocol, when it or one of its workers is killed."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.bench.editor import Client
from tests.lsp.editor import HEADER, rule

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")

ENDLESS = "foreach i = 0...499 in foreach j = 0...499 in " + rule("(COPY $d, $a)", name="r#i#_#j")
"""No test waits long enough for a check of this text to end."""


@pytest.fixture
def client(tmp_path):
    """A finding has a note in `large.td`, so a report holds that text and overfills a pipe."""
    large = rule("(COPY $d, $a)", name="theirs") + f"// {'x' * 100}\n" * 10_000
    (tmp_path / "large.td").write_text(large)
    shadowed = rule("(COPY $d, $a)", name="ours") + 'def C : GICombiner<"C", [theirs, ours]>;\n'
    (tmp_path / "rules.td").write_text(HEADER + 'include "large.td"\n' + shadowed)
    client = Client(tmp_path / "rules.td", stderr=subprocess.PIPE)
    watchdog = threading.Timer(60, client.process.kill)
    watchdog.start()
    with client.process:
        try:
            client.open()
            assert client.errors() == []
            yield client
        finally:
            watchdog.cancel()
            client.process.kill()


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def wait_for(pid, wanted):
    """The state must last a while: a worker also sleeps briefly between its steps."""
    deadline, seen = time.monotonic() + 20, 0
    while seen < 10:
        assert time.monotonic() < deadline, f"the state is {state(pid)}"
        seen = seen + 1 if state(pid) == wanted else 0
        time.sleep(0.01)


def worker_of(client):
    commands = {pid: Path(f"/proc/{pid}/cmdline").read_text() for pid in client.children()}
    [worker] = [pid for pid, command in commands.items() if "spawn_main" in command]
    return worker


def append(client, text):
    client.replace(len(client.text), len(client.text), text)


def in_a_job(client):
    append(client, ENDLESS)
    wait_for(worker := worker_of(client), "R")
    return worker


def kill_in_a_job(client):
    os.kill(in_a_job(client), signal.SIGKILL)


def kill_in_a_reply(client):
    """While the server is stopped, the worker can write only the first part of its reply."""
    os.kill(worker := worker_of(client), signal.SIGSTOP)
    append(client, "\n")
    wait_for(client.process.pid, "S")
    time.sleep(0.2)  # The server pauses before it sends a job.
    client.process.send_signal(signal.SIGSTOP)
    os.kill(worker, signal.SIGCONT)
    wait_for(worker, "S")
    os.kill(worker, signal.SIGKILL)
    client.process.send_signal(signal.SIGCONT)


def codes(client):
    client.request("gicomb/settled")
    return [each["code"] for each in client.published["diagnostics"] if each["severity"] == 1]


def assert_nothing_is_left(client, children):
    assert client.process.communicate(timeout=20)[1] == b""
    for child in children:
        wait_for(child, "Z")


@pytest.mark.parametrize("kill", [kill_in_a_job, kill_in_a_reply])
def test_the_server_recovers_from_its_workers_death_and_still_exits(client, kill):
    kill(client)
    assert codes(client) == ["internal-error"]
    client.replace(len(HEADER), len(client.text), rule("(G_NO $d, $a)"))
    assert codes(client) == ["unknown-name"]
    children = client.children()
    client.close()
    assert_nothing_is_left(client, children)


@pytest.mark.parametrize("before", [in_a_job, kill_in_a_reply])
def test_the_server_exits_without_waiting_for_a_job(client, before):
    children = client.children()
    before(client)
    client.close()
    assert_nothing_is_left(client, children)


def test_an_edit_cancels_the_check_of_the_text_before_it(client):
    worker = in_a_job(client)
    client.replace(len(HEADER), len(client.text), rule("(G_NO $d, $a)"))
    assert codes(client) == ["unknown-name"]
    assert worker_of(client) == worker


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_the_servers_children_cannot_write_to_the_client_and_die_with_it(client, number):
    in_a_job(client)
    children = client.children()
    replies = os.readlink(f"/proc/self/fd/{client.process.stdout.fileno()}")
    held = {os.readlink(fd) for child in children for fd in Path(f"/proc/{child}/fd").iterdir()}
    assert children and replies not in held
    client.process.send_signal(number)
    assert_nothing_is_left(client, children)
