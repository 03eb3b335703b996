import asyncio
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from gicomb.lsp.report import check
from gicomb.lsp.worker import Refusal, Worker, WorkerFailed
from gicomb.project.context import Context, search_path
from tests.lsp.editor import HEADER, rule

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_worker_outlives_a_cancelled_job_a_faulty_one_and_its_own_death(tmp_path):
    path, worker = str(tmp_path / "rules.td"), Worker()
    job = partial(check, path, Context(path, tuple(search_path([], None))), None, True)
    slow = "foreach i = 0...299 in foreach j = 0...299 in " + rule("(COPY $d, $a)", name="r#i#_#j")

    async def errors():
        report = await asyncio.wait_for(worker.run(job, {path: HEADER + rule("(G_NO $d)")}), 20)
        return [found.span.text for found in report.diagnostics if found.code == "unknown-name"]

    async def started():
        running = asyncio.ensure_future(worker.run(job, {path: HEADER + slow}))
        await asyncio.sleep(0.1)
        return running

    try:
        assert await errors() == ["G_NO"]
        (await started()).cancel()
        assert await errors() == ["G_NO"]

        with pytest.raises(WorkerFailed, match="TypeError"):
            await worker.run(partial(int, "1"), {})
        running = await started()
        worker.start()[1].kill()
        with pytest.raises(WorkerFailed, match="ended with status"):
            await running
        assert await errors() == ["G_NO"]
    finally:
        worker.stop()


def spin(marker, texts, checkpoint):
    Path(marker).touch()
    while True:
        checkpoint()


def sleep(marker, texts, checkpoint):
    Path(marker).touch()
    time.sleep(600)


def echo(texts, checkpoint):
    return os.getpid(), texts.unsaved


def unpicklable(texts, checkpoint):
    return checkpoint


def refuse(texts, checkpoint):
    raise Refusal("no")


async def under_way(worker, job, marker):
    running = asyncio.ensure_future(worker.run(partial(job, marker), {}))
    while not marker.exists() and not running.done():
        await asyncio.sleep(0.01)
    return running


async def test_cancelling_stops_only_that_job_and_keeps_the_process(tmp_path):
    worker = Worker()
    try:
        endless = await under_way(worker, spin, tmp_path / "started")
        queued = [asyncio.ensure_future(worker.run(echo, {"n": str(n)})) for n in range(3)]
        await asyncio.sleep(0)
        queued.pop(1).cancel()
        endless.cancel()
        pid = worker.start()[1].pid
        assert await asyncio.gather(*queued) == [(pid, {"n": "0"}), (pid, {"n": "2"})]
        with pytest.raises(Refusal, match="no"):
            await worker.run(refuse, {})
        with pytest.raises(WorkerFailed, match="local object"):
            await worker.run(unpicklable, {})
    finally:
        worker.stop()


async def test_stopping_ends_a_job_that_has_no_checkpoint(tmp_path):
    worker = Worker()
    running = await under_way(worker, sleep, tmp_path / "started")
    _, process = worker.start()
    worker.stop()
    with pytest.raises(ProcessLookupError):
        os.kill(process.pid, 0)
    with pytest.raises(WorkerFailed):
        await running


async def test_a_worker_imports_nothing_from_the_users_folder(tmp_path):
    for name in "multiprocessing", "signal", "pickle":
        (tmp_path / f"{name}.py").write_text("open('imported', 'w')")
    script = Path(sys.executable).with_name("gicomb")
    subprocess.run([script, "lsp"], cwd=tmp_path, stdin=subprocess.DEVNULL, timeout=60)
    assert not (tmp_path / "imported").exists()
