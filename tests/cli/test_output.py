"""Outputs are replaced whole or not at all."""

import os
import stat
import threading
from pathlib import Path

import pytest

from gicomb.cli.console import CommandError
from gicomb.cli.output import write_output, write_outputs


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").write_text("old")
    os.utime("old", (1, 1))
    return Path("old")


def assert_untouched(old, *others):
    assert (old.read_text(), old.stat().st_mtime) == ("old", 1)
    assert sorted(os.listdir()) == sorted(["old", *others])


def test_a_file_is_replaced_and_keeps_its_mode(old):
    old.chmod(0o640)
    with old.open() as reader:
        write_output("old", "new")
        assert reader.read() == "old"
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o640)


def test_a_new_file_has_the_usual_mode_and_any_name(old):
    write_output("n" * 255, "new")
    assert os.stat("n" * 255).st_mode == old.stat().st_mode


def test_bytes_that_are_not_utf8_pass_through(old):
    write_output("old", "\udce9 \xe9\n")
    assert old.read_bytes() == b"\xe9 \xc3\xa9\n"


def test_if_changed(old):
    write_outputs([("old", "old")], if_changed=True)
    assert_untouched(old)
    write_outputs([("old", "odd")], if_changed=True)
    assert old.read_text() == "odd"


@pytest.mark.parametrize("target", ["old", "absent"])
def test_a_link_is_followed(old, target):
    os.symlink(target, "link")
    write_output("link", "new")
    assert (os.readlink("link"), Path(target).read_text()) == (target, "new")


def test_devices_and_pipes_are_written_to(old):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    write_outputs([("pipe", "new"), (os.devnull, "a"), (os.devnull, "b")], if_changed=True)
    reader.join(10)
    assert received == ["new"]
    assert Path("pipe").is_fifo()
    assert Path(os.devnull).is_char_device()


def test_an_open_descriptor_is_written_to(old):
    with old.open("a") as stream:
        write_output(f"/dev/fd/{stream.fileno()}", "er")
    assert old.read_text() == "older"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("absent/file", "no such file or directory"),
        ("old/file", "not a directory"),
        ("", "the name of an output is empty"),
        (".", "it names a folder"),
        ("absent/", "it names a folder"),
        ("./old", "it is named as two outputs"),
        ("loop", "too many levels of symbolic links"),
    ],
)
def test_a_failure_in_a_later_output_leaves_the_first(old, second, message):
    os.symlink("loop", "loop")
    with pytest.raises(CommandError, match=message):
        write_outputs([("old", "new"), (second, "new")])
    assert_untouched(old, "loop")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_overwritten(old, link):
    link("old", "alias")
    with pytest.raises(CommandError, match="it is also an input"):
        write_output("alias", "new", inputs=["absent", "old"])
    assert_untouched(old, "alias")


def test_an_interrupt_leaves_the_old_file_and_no_other(old, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_outputs([("old", "new"), ("other", "new")])
    assert_untouched(old)
