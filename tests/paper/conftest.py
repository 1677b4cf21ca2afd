import pytest
from paper_samples import RECIPE


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """The options of a run that takes a second."""
    (recipe := tmp_path_factory.mktemp("recipe") / "small.toml").write_text(RECIPE)
    return "--preset=cpu", f"--recipe={recipe}"
