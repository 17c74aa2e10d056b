import pytest

from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.studio.folder import Folder
from actionvote.studio.workspace import Workspace
from tests.footage import bouncing, save
from tests.studio.browsing import chromium, page_in
from tests.studio.scripted import Script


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
    return lambda at=folder: Workspace(Folder(at), at / "labels.csv", ActionRecognizer(jobs=1))


@pytest.fixture
def workspace(open_workspace):
    return open_workspace()


@pytest.fixture
def key(workspace, folder):
    """The key of ``a.mp4``."""
    return workspace.folder.key(folder / "a.mp4")


@pytest.fixture
def script(monkeypatch):
    """Put a model in the real one's place that finds what the test tells it to."""
    return Script(monkeypatch)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with page_in(browser) as opened:
        yield opened


@pytest.fixture
def examples(folder):
    """A label table that teaches ``wave`` and ``jump`` from the end of ``b.mp4``."""
    header = "video,label,start,end,x1,y1,x2,y2,reviewed\n"
    (folder / "labels.csv").write_text(f"{header}b.mp4,wave,8,9,,,,,\nb.mp4,jump,9,10,,,,,\n")
