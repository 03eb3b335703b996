"""Times the language server over its real protocol, on the rule files of an LLVM source tree.

    python -m tests.bench.editor --llvm-src DIR [--llvm PREFIX] [--edits N]

Each file is opened alone. The edits misspell an opcode in one rule after another and put it right
again, and each must bring or clear exactly that error. Times are wall times, in milliseconds.
Memory is that of the server and its workers, and is read from /proc.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from itertools import count, cycle
from pathlib import Path
from statistics import median, quantiles

from tests.packaging.install import clean_environment
from tests.support.installs import Missing, find_llvm

FILES = {
    "include/llvm/Target/GlobalISel/Combine.td": "include/llvm/Target/Target.td",
    "lib/Target/AArch64/AArch64Combine.td": "lib/Target/AArch64/AArch64.td",
    "lib/Target/AMDGPU/AMDGPUCombine.td": "lib/Target/AMDGPU/AMDGPUGISel.td",
}
"""Each with the root that llvm-tblgen would have to read."""
GOAL_FIRST, GOAL_EDIT, GOAL_RATIO = 1000, 25, 20


def since(start):
    return (time.perf_counter() - start) * 1000


class Client:
    """Plain JSON and blocking reads, so that the client's own time is next to nothing."""

    def __init__(self, path, stderr=None):
        command, pipe = [sys.executable, "-m", "gicomb", "lsp"], subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=stderr, env=clean_environment()
        )
        self.document, self.text = {"uri": path.as_uri()}, path.read_text()
        self.numbers, self.version, self.published = count(), 1, None
        self.request("initialize", capabilities={})
        self.notify("initialized")

    def notify(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params or None}
        message |= {"params": {}} if method == "initialized" else {}
        body = json.dumps(message if id is None else {**message, "id": id}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        header = b"".join(iter(lambda: self.process.stdout.readline().strip(), b""))
        message = json.loads(self.process.stdout.read(int(re.search(rb"\d+", header)[0])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published = message["params"]
        return message

    def request(self, method, **params):
        self.notify(method, number := next(self.numbers), **params)
        while (message := self.receive()).get("id") != number:
            pass
        return message["result"]

    def errors(self):
        """Waits for the first diagnostics of the text as it stands."""
        while not self.published or self.published["version"] != self.version:
            self.receive()
        return [d["range"]["start"] for d in self.published["diagnostics"] if d["severity"] == 1]

    def position(self, offset):
        column = offset - self.text.rfind("\n", 0, offset) - 1
        return {"line": self.text.count("\n", 0, offset), "character": column}

    def open(self):
        item = {**self.document, "languageId": "tablegen", "version": 1, "text": self.text}
        self.notify("textDocument/didOpen", textDocument=item)

    def replace(self, start, end, new):
        change = {"range": {"start": self.position(start), "end": self.position(end)}, "text": new}
        self.text, self.version = self.text[:start] + new + self.text[end:], self.version + 1
        named = {**self.document, "version": self.version}
        self.notify("textDocument/didChange", textDocument=named, contentChanges=[change])

    def children(self):
        pid = self.process.pid
        return [*map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]

    def megabytes(self):
        pids = self.process.pid, *self.children()
        statuses = (Path(f"/proc/{each}/status").read_text() for each in pids)
        return sum(int(re.search(r"VmRSS:\s*(\d+)", each)[1]) for each in statuses) * 1024 / 1e6

    def close(self):
        self.request("shutdown")
        self.notify("exit")
        assert self.process.wait() == 0


def start_up(path):
    """From starting the process, and from opening the file, to its diagnostics."""
    launched = time.perf_counter()
    client = Client(path)
    opened = time.perf_counter()
    client.open()
    assert client.errors() == [], client.published
    times = since(launched), since(opened)
    client.close()
    return times


def edits(client):
    """Makes an edit at each step, and gives the time to its diagnostics, and its place."""
    places = [m.end() for m in re.finditer(r"(?m)^ *\(match \((wip_match_opcode )?G_", client.text)]
    for number, place in enumerate(cycle(places)):
        slip = f"Q{number}"  # Never the same text twice, so that no cache can hide a leak.
        for end, new, expected in (place, slip, [place - 2]), (place + len(slip), "", []):
            start = time.perf_counter()
            client.replace(place, end, new)
            errors = client.errors()
            elapsed = since(start)
            assert errors == [*map(client.position, expected)], client.published
            yield elapsed, start, place


def parse_time(tblgen, source, root):
    folders = source / "include", root.parent, source / "lib" / "Target"
    command = [tblgen, "--null-backend", *(f"-I{folder}" for folder in folders), root]
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return since(start)


def verdict(met):
    return "met" if met else "MISSED"


def bench(path, their_time, total):
    print(f"\n{path.name}")
    launch, opening = map(median, zip(*(start_up(path) for _ in range(5)), strict=True))
    print(f"  first diagnostics  {launch:6.0f} from launch, {opening:.0f} from opening", end="")
    print(f"  (goal {GOAL_FIRST} {verdict(launch <= GOAL_FIRST)})")

    client = Client(path)
    client.open()
    client.request("gicomb/settled")
    typing, quick, whole, memory = edits(client), [], [], {}
    requests = {"hover": [], "completion": []}
    for number in range(1, total + 1):
        elapsed, start, place = next(typing)
        quick.append(elapsed)
        if number % 25 == 0:  # A pause, after a wrong edit and a right one in turn.
            client.request("gicomb/settled")
            whole.append(since(start))
            for method, times in requests.items():
                where, start = client.position(place), time.perf_counter()
                client.request(
                    f"textDocument/{method}", textDocument=client.document, position=where
                )
                times.append(since(start))
        if number in (total // 10, total // 2, total):
            memory[number] = client.megabytes()
    client.close()

    edit = median(quick)
    print(
        f"  edit to diagnostics {edit:5.1f} median, {quantiles(quick, n=20)[-1]:.1f} at 95%", end=""
    )
    print(f"  (goal {GOAL_EDIT} {verdict(edit <= GOAL_EDIT)})")
    if their_time:
        ratio = their_time / edit
        print(f"  llvm-tblgen's parse {their_time:5.0f}, {ratio:.0f}x that", end="")
        print(f"  (goal {GOAL_RATIO}x {verdict(ratio >= GOAL_RATIO)})")
    print(f"  edit to all lints  {median(whole):6.0f}")
    for method, times in requests.items():
        print(f"  {method:<19}{median(times):6.1f}")
    print("  memory              " + ", ".join(f"{m:.0f} MB at {n}" for n, m in memory.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--llvm-src", type=Path, required=True, help="the `llvm` folder of a tree")
    parser.add_argument("--llvm", type=Path, help="an install that can read it; by default, 21")
    parser.add_argument("--edits", type=int, default=1000, help="at least 25")
    args = parser.parse_args()
    try:
        tblgen = args.llvm / "bin" / "llvm-tblgen" if args.llvm else find_llvm(21).tblgen
    except Missing as error:
        print(f"no comparison with llvm-tblgen: {error}")
        tblgen = None
    source = args.llvm_src.resolve()
    for name, root in FILES.items():
        theirs = tblgen and median(parse_time(tblgen, source, source / root) for _ in range(3))
        bench(source / name, theirs, args.edits)


if __name__ == "__main__":
    main()
