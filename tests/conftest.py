import os
from pathlib import Path

import pytest
from hypothesis import settings

from actionvote import ActionRecognizer
from tests.footage import save_actions

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real videos and reference outputs, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("needs the research data in ../shared/data")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's feature cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACTIONVOTE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip in CI: {report.longrepr}"
    return report
