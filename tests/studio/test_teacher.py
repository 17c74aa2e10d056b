import shutil
from unittest.mock import Mock

from actionvote import ActionRecognizer
from actionvote.studio.folder import Folder
from actionvote.studio.workspace import Workspace
from tests.footage import frames_of, save


def test_evidence_leads_to_the_taught_video_after_the_folder_has_moved(tmp_path):
    def opened(folder):
        return Workspace(Folder(folder), folder / "labels.csv", ActionRecognizer(jobs=1))

    for action in ("wave", "jump"):
        save(tmp_path / "old" / f"{action}.mp4", frames_of(action, 0))
    (tmp_path / "old" / "labels.csv").write_text("video,label\nwave.mp4,wave\njump.mp4,jump\n")
    workspace = opened(tmp_path / "old")
    workspace.teacher.teach(workspace.labels.teachable(), [], workspace.options, Mock())
    workspace = opened(shutil.move(tmp_path / "old", tmp_path / "new"))
    key = workspace.folder.key(tmp_path / "new" / "wave.mp4")
    workspace.teacher.search([key], workspace.options, Mock())
    assert workspace.findings.by_video[key].events[0].evidence[0].video == key
