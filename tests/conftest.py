import pytest

from salstm.runtime import Runtime


@pytest.fixture(scope="session")
def runtime():
    return Runtime()
