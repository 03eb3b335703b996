from pathlib import Path
from types import SimpleNamespace

import pytest

from gicomb.host import Compiler


@pytest.fixture(scope="session")
def reader_23(llvm_release, tmp_path_factory):
    """LLVM 23 for `reference_dump`. Its `tblgen` is built here, from LLVM's TableGen library."""
    llvm, program = llvm_release(23), tmp_path_factory.mktemp("reader") / "dump_json"
    source = Path(__file__).with_name("dump_json.cpp")
    options = ["-std=c++17", "-fno-rtti", f"-I{llvm.include_dir}", f"-L{llvm.prefix / 'lib'}"]
    libraries = ["-lLLVMTableGen", "-lLLVMSupport", "-lLLVMDemangle"]
    done = Compiler.find(llvm).run([*options, source, *libraries, "-o", program])
    assert done.status == 0, done.stderr
    return SimpleNamespace(tblgen=program, include_dir=llvm.include_dir)


@pytest.fixture
def reference(request, llvm_release):
    """`reference(text)` gives the LLVM that a test file is held against: 23 if the file says so."""
    return lambda text: (
        request.getfixturevalue("reader_23") if "// Since LLVM 23." in text else llvm_release(22)
    )
