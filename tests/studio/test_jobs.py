import threading
import warnings

import pytest

from actionvote.errors import ActionVoteWarning, DataError, UsageError
from actionvote.studio import views
from actionvote.studio.jobs import Job, Jobs
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options
from tests.studio.running import finished


def test_one_job_runs_at_a_time_and_stops_at_its_next_report():
    jobs, reported, go_on = Jobs(), threading.Event(), threading.Event()

    def work(job):
        job.progress(1, 4)
        reported.set()
        go_on.wait()
        job.progress(2, 4)
        return "done"

    jobs.start(work)
    reported.wait()
    assert jobs.last.fraction == 0.25
    with pytest.raises(UsageError, match="cancel it"):
        jobs.start(work)
    jobs.cancel()
    go_on.set()
    assert finished(jobs).state == "cancelled"


def test_warnings_and_errors_reach_the_user():
    def work(job):
        warnings.warn("few points", ActionVoteWarning, stacklevel=1)
        raise DataError(["row 2 is wrong", "row 3 too"])

    jobs = Jobs()
    jobs.start(work)
    assert finished(jobs).state == "failed"
    assert jobs.last.notes == ["few points", "row 2 is wrong", "row 3 too"]


def test_teaching_that_fails_or_is_cancelled_keeps_the_model(
    workspace, open_workspace, key, folder
):
    workspace.labels.edit("Mark", None, Mark(key, "bounce", 0, 2))
    workspace.teach()
    assert finished(workspace.jobs).state == "done"
    model = workspace.teacher.model_file.read_bytes()
    workspace.labels.edit("Mark", None, Mark(key, "other", 3, 5))

    def cancelled_midway(job):
        job.progress = lambda done, total: (workspace.jobs.cancel(), Job.progress(job, done, total))
        workspace.teacher.teach(workspace.labels.teachable(), [], workspace.options, job)

    workspace.jobs.start(cancelled_midway)
    assert finished(workspace.jobs).state == "cancelled"
    with (folder / "labels.csv").open("a") as table:
        table.write("b.mp4,other,20,30\n")
    workspace.teach()
    assert finished(workspace.jobs).state == "failed"
    (note,) = views.pulse(workspace)["job"]["notes"]
    assert note == "labels.csv, row 4: start 20 s is outside b.mp4, which lasts 10 s"
    assert workspace.teacher.model_file.read_bytes() == model
    told = views.summary(open_workspace())["model"]
    assert (told["actions"], told["changes"]) == (["bounce"], 2)


def test_a_video_that_cannot_be_read_does_not_cost_the_model(workspace, folder):
    (folder / "labels.csv").write_text("video,label,start,end\na.mp4,one,0,2\nb.mp4,two,3,5\n")
    workspace.teach()
    assert finished(workspace.jobs).state == "done"
    model = workspace.teacher.model_file.read_bytes()
    (folder / "b.mp4").write_text("not a video")
    workspace.teach()
    assert finished(workspace.jobs).state == "failed"
    assert views.pulse(workspace)["job"]["notes"][0].startswith("b.mp4: ")
    assert workspace.teacher.model_file.read_bytes() == model


def test_a_search_passes_over_what_the_same_model_and_rules_have_finished(
    workspace, open_workspace, key, folder
):
    workspace.labels.edit("Mark", None, Mark(key, "bounce", 0, 2))
    workspace.teach()
    finished(workspace.jobs)

    def searched(keys, **rules):
        again = open_workspace()
        again.choose(Options(**rules))
        before = again.findings.revision
        again.search(keys)
        assert finished(again.jobs).state == "done"
        return again.findings.revision - before

    both = list(workspace.folder.videos)
    assert [searched([key]), searched(both), searched(both, min_gap=1)] == [1, 1, 2]
    assert len(list(folder.glob(".actionvote/journal/*"))) == 2
