import pytest

from salstm.cli import main
from salstm.runtime import Runtime


@pytest.fixture(scope="session")
def runtime():
    return Runtime()


@pytest.fixture
def salstm(capsys):
    """Run the command. Returns what it printed; with `fails`, its error message."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert status == int(fails), printed.err
        return printed.err if fails else printed.out

    return run
