import pytest
from training_samples import RECIPE, write_project

from salstm.cli import main


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with `sources`, their `corpus`, a `recipe.toml`, and the `model` that 150 steps make of them."""
    folder = tmp_path_factory.mktemp("trained")
    for index in range(6):
        write_project(folder / "sources" / f"project{index}", suffix=".c" if index % 2 else ".py")
    (folder / "recipe.toml").write_text(RECIPE)
    assert main(["corpus", f"{folder}/sources", f"--out={folder}/corpus", "--vocabulary=400", "--jobs=1"]) == 0
    recipe = f"--recipe={folder}/recipe.toml"
    assert main(["train", f"{folder}/corpus", f"--out={folder}/model", recipe, "--steps=150"]) == 0
    return folder
