"""Compares a JSON dump with llvm-tblgen's.

TableGen leaves the names of anonymous records unspecified, so each is compared by its content.
The text of an expression that could not be resolved is not compared either. llvm-tblgen leaves a
`defm` out of `!locs` when it runs a loop, so ours may have more.
"""

import hashlib
import json
import re
from collections import Counter

ANONYMOUS = re.compile(r"anonymous_\d+")


class Canonical:
    def __init__(self, dump, locations=True):
        self.dump = {name: record for name, record in dump.items() if not name.startswith("!")}
        self.classes = sorted(dump["!instanceof"])
        self.ignored = () if locations else ("!locs",)
        self.digests = {}

    def value(self, value):
        if isinstance(value, str):
            return ANONYMOUS.sub("anonymous", value)
        if isinstance(value, list):
            return [self.value(each) for each in value]
        if not isinstance(value, dict):
            return value
        if value["kind"] == "complex":
            return "complex"
        if value["kind"] == "def" and ANONYMOUS.search(value["def"]):
            return self.digest(value["def"])
        return {key: self.value(each) for key, each in value.items()}

    def record(self, name):
        ignored = ("!locs",) if ANONYMOUS.search(name) else self.ignored
        return {k: self.value(v) for k, v in self.dump[name].items() if k not in ignored}

    def digest(self, name):
        if name not in self.digests:
            self.digests[name] = "itself"
            text = json.dumps(self.record(name), sort_keys=True)
            self.digests[name] = hashlib.sha1(text.encode()).hexdigest()
        return self.digests[name]

    def named(self):
        return {name for name in self.dump if not ANONYMOUS.search(name)}

    def anonymous(self):
        return Counter(self.digest(name) for name in self.dump if ANONYMOUS.search(name))

    def example(self, digest):
        return next(self.dump[name] for name, known in self.digests.items() if known == digest)


def differences(ours, theirs, locations=True):
    """Yields `(record, field, our value, their value)`."""
    ours, theirs = Canonical(ours, locations), Canonical(theirs, locations)
    if ours.classes != theirs.classes:
        yield "!instanceof", None, ours.classes, theirs.classes
    mine, other = ours.named(), theirs.named()
    for name in sorted(mine ^ other):
        yield name, None, name in mine, name in other
    for name in sorted(mine & other):
        a, b = ours.record(name), theirs.record(name)
        for field in sorted(a.keys() | b.keys()) if a != b else ():
            if field == "!locs" and set(b[field]) <= set(a[field]):
                continue
            if a.get(field, "absent") != b.get(field, "absent"):
                yield name, field, ours.dump[name].get(field), theirs.dump[name].get(field)
    mine, other = ours.anonymous(), theirs.anonymous()
    for digest in mine - other:
        yield "anonymous", None, ours.example(digest), None
    for digest in other - mine:
        yield "anonymous", None, None, theirs.example(digest)
