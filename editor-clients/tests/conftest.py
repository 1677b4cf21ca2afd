from pathlib import Path

import pytest

pytest.register_assert_rewrite("editor")

from samples import SAMPLES, Sample  # noqa: E402
from sandbox import Sandbox  # noqa: E402


@pytest.fixture
def sandbox(tmp_path: Path) -> Sandbox:
    return Sandbox(tmp_path)


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.language)
def sample(request: pytest.FixtureRequest) -> Sample:
    return request.param
