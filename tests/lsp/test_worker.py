import asyncio
from functools import partial

import pytest

from gicomb.lsp.report import check
from gicomb.lsp.worker import Worker, WorkerFailed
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
        worker.start().kill()
        with pytest.raises(WorkerFailed, match="ended with status"):
            await running
        assert await errors() == ["G_NO"]
    finally:
        worker.stop()
