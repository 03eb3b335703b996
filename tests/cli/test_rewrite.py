"""`check --fix` loses no edit, and changes all files or none."""

import errno
import os
import sys
from pathlib import Path

import pytest

import gicomb
from gicomb.cli import main, rewrite
from gicomb.cli.console import CommandError
from gicomb.cli.rewrite import Rewrite, rewrite_files

OLD, NEW, EDIT = b"the old text\n", b"the text, fixed and longer\n", b"THE OLD TEXT\n"
SLIP = (
    'include "gicomb/Prelude.td"\n'
    "def r : GICombineRule<(defs root:$d), (match (G_ABS $d, $x)), (apply [{ go($x); }])>;\n"
)


@pytest.fixture(params=["swapped", "hard link", "no swap", "no lease"])
def files(request, tmp_path, monkeypatch):
    """Two files, for each way of writing them."""
    (tmp_path / "files").mkdir()
    paths = [tmp_path / "files" / name for name in "ab"]
    for path in paths:
        path.write_bytes(OLD)
        if request.param == "hard link":
            os.link(path, tmp_path / path.name)
    if request.param == "no swap":
        monkeypatch.setattr(rewrite, "exchange", lambda *_: False)
    if request.param == "no lease":
        monkeypatch.setattr(sys, "platform", "other")
    return paths


def fix(paths, new=NEW):
    rewrite_files(Rewrite(str(path), OLD, new) for path in paths)


def folder(paths):
    return {path.name: path.read_bytes() for path in paths[0].parent.iterdir()}


@pytest.mark.parametrize("new", [NEW, b"short"])
def test_a_file_stays_the_same_file(files, new):
    for path in files:
        os.utime(path, (1, 1))
        path.chmod(0o640)
        if os.geteuid() == 0:
            os.chown(path, 1234, 4321)

    def identities():
        return [(s.st_uid, s.st_gid, s.st_mode, s.st_nlink) for s in map(os.stat, files)]

    before = identities()
    fix(files, new)
    assert identities() == before and folder(files) == {"a": new, "b": new}
    assert files[0].stat().st_mtime > 1


def test_two_links_to_one_file_are_written_once(tmp_path):
    (tmp_path / "a").write_bytes(OLD)
    os.link(tmp_path / "a", tmp_path / "b")
    fix(paths := [tmp_path / "a", tmp_path / "b"])
    assert folder(paths) == {"a": NEW, "b": NEW} and os.path.samefile(*paths)


def save_in_place(path):
    """Keeps the size and the time. Gives False where an editor would be made to wait."""
    status = path.stat()
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_TRUNC | os.O_NONBLOCK)
    except BlockingIOError:
        return False
    os.write(descriptor, EDIT)
    os.close(descriptor)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return True


def save_by_renaming(path):
    path.with_suffix(".new").write_bytes(EDIT)
    os.replace(path.with_suffix(".new"), path)
    return True


def fix_with_event(files, moment, event):
    """Calls `event` before the line of `rewrite` with that number in its run, if there is one."""
    lines = iter(range(sys.maxsize))

    def trace(frame, kind, _):
        if frame.f_code.co_filename != rewrite.__file__:
            return None
        if kind == "line" and next(lines) == moment:
            event()
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        fix(files)
    except CommandError:
        return False
    finally:
        sys.settrace(before)
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's leases")
@pytest.mark.parametrize("save", [save_in_place, save_by_renaming])
def test_a_save_at_any_moment_survives(files, save, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    other, target = files
    linked, refusals = target.stat().st_nlink > 1, 0
    for moment in range(1000):
        for path in files:
            path.write_bytes(OLD)
        if linked and target.stat().st_nlink == 1:
            os.link(target, target.parent.parent / f"link{moment}")
        seen = []

        def event(seen=seen):
            seen.append((save(target), other.stat().st_size))

        succeeded = fix_with_event(files, moment, event)
        if not seen:
            break
        if not seen[0][0]:
            assert save(target)  # The editor that had to wait goes on.
        assert folder(files) == {target.name: EDIT, other.name: NEW if succeeded else OLD}
        # Only a save that follows the fix leaves the status 0.
        assert not succeeded or seen[0][1] == len(NEW) or not seen[0][0]
        refusals += not succeeded
    assert refusals > 20


@pytest.mark.parametrize("failing", range(2))
def test_a_failure_part_way_leaves_every_file_as_it_was(files, failing, monkeypatch):
    commits, commit, sync = iter(range(2)), rewrite._File.commit, os.fsync

    def fail_once(*_):
        monkeypatch.setattr(os, "fsync", sync)
        raise OSError(errno.ENOSPC, "No space left on device")

    def failing_commit(file):
        if next(commits) == failing:
            monkeypatch.setattr(os, "fsync", fail_once)
            commit(file)
            fail_once()
        commit(file)

    monkeypatch.setattr(rewrite._File, "commit", failing_commit)
    with pytest.raises(CommandError, match="no space left"):
        fix(files)
    assert folder(files) == {"a": OLD, "b": OLD}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's leases")
def test_a_file_that_is_being_written_is_left_alone(tmp_path):
    (path := tmp_path / "a").write_bytes(OLD)
    with path.open("ab") as stream:
        with pytest.raises(CommandError, match="another program has it open"):
            fix([path])
        stream.write(EDIT)
    assert folder([path]) == {"a": OLD + EDIT}


@pytest.mark.parametrize(("mode", "later"), [("rb", b""), ("ab", EDIT)])
def test_a_linked_file_is_fixed_while_it_is_open_elsewhere(tmp_path, mode, later):
    (path := tmp_path / "a").write_bytes(OLD)
    os.link(path, tmp_path / "b")
    with path.open(mode) as stream:
        fix([path])
        if later:
            stream.write(later)
    assert folder([path]) == {"a": NEW + later, "b": NEW + later}


def test_a_file_system_that_denies_leases_and_cannot_swap(tmp_path, monkeypatch):
    """That is how NFS behaves."""

    def deny(*_):
        raise BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "fcntl", deny)
    monkeypatch.setattr(rewrite, "exchange", lambda *_: False)
    (path := tmp_path / "a").write_bytes(OLD)
    fix([path])
    assert folder([path]) == {"a": NEW}


@pytest.mark.parametrize(
    ("name", "edit"),
    [("b.td", SLIP.replace("go", "on")), ("b.td", SLIP.replace("\n", "\r\n")), ("c.td", "// c")],
)
def test_the_command_fails_after_an_edit(tmp_path, monkeypatch, capfd, name, edit):
    monkeypatch.chdir(tmp_path)
    texts = {"a.td": SLIP + 'include "c.td"', "b.td": SLIP, "c.td": ""}
    for each, text in texts.items():
        Path(each).write_text(text)
    check = gicomb.check

    def check_then_edit(*arguments, **keywords):
        report = check(*arguments, **keywords)
        Path(name).write_bytes(edit.encode())
        return report

    monkeypatch.setattr(gicomb, "check", check_then_edit, raising=False)
    assert main.main(["check", "a.td", "b.td", "--fix"]) == 1
    assert "has changed since it was read" in capfd.readouterr().err
    assert {p.name: p.read_bytes().decode() for p in tmp_path.iterdir()} == texts | {name: edit}
