import pytest

from gicomb.cli.main import main


@pytest.fixture
def run(llvm, capfd):
    """Gives the exit status and the output of `gicomb verify --run`."""

    def run(path, *options):
        status = main(["verify", str(path), "--run", "--llvm", str(llvm.prefix), *options])
        return status, capfd.readouterr().out

    return run
