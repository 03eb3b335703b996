"""Every record as JSON, in the shape of `llvm-tblgen -dump-json`."""

from gicomb.tablegen.records import Records


def dump_json(records: Records) -> str:
    raise NotImplementedError
