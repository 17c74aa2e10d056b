import pytest

from actionvote import ActionRecognizer
from tests.footage import save_actions


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A folder of three actions, three synthetic clips each."""
    return save_actions(tmp_path_factory.mktemp("taught"), seeds=range(3))


@pytest.fixture(scope="session")
def unseen(tmp_path_factory):
    """One more clip of each action, in order of action."""
    return sorted(save_actions(tmp_path_factory.mktemp("unseen"), seeds=[7]).glob("*/*.mp4"))


@pytest.fixture(scope="session")
def paper_model(taught, tmp_path_factory):
    """A model file that tests may read, but not change."""
    path = tmp_path_factory.mktemp("model") / "paper.model"
    ActionRecognizer(preset="paper", jobs=1).fit(taught).save(path)
    return path
