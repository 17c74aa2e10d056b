import pytest

from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.studio.folder import Folder
from actionvote.studio.workspace import Workspace
from tests.footage import bouncing, save


@pytest.fixture(scope="session")
def ten_seconds(tmp_path_factory):
    """The content of a small synthetic video."""
    return save(tmp_path_factory.mktemp("video") / "a.mp4", bouncing(250)).read_bytes()


@pytest.fixture
def folder(tmp_path, ten_seconds):
    """A folder with ``a.mp4`` and ``b.mp4``."""
    (tmp_path / "videos").mkdir()
    for name in "ab":
        (tmp_path / "videos" / f"{name}.mp4").write_bytes(ten_seconds)
    return tmp_path / "videos"


@pytest.fixture
def open_workspace(folder):
    """Open the folder, as each start of the studio does."""
    return lambda: Workspace(Folder(folder), folder / "labels.csv", ActionRecognizer(jobs=1))


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


@pytest.fixture
def key(workspace, folder):
    """The key of ``a.mp4``."""
    return workspace.folder.key(folder / "a.mp4")
