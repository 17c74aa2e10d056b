"""A real Dask scheduler and two worker processes, all on the loopback interface."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

from actionvote import ActionRecognizer, ClusterError, Example, InputError, UsageError, load
from actionvote.runtime import cluster
from tests.footage import assert_same_snippet, bouncing, save
from tests.recordings import long_solo, new_recognizer

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, the workers' processes, and its own. Tests end them in turn."""
    folder = tmp_path_factory.mktemp("dask")
    environment = os.environ | {"ACTIONVOTE_CACHE": str(folder), "DASK_TEMPORARY_DIRECTORY": "."}
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            command += ["--scheduler-file", "scheduler.json"]
            process = subprocess.Popen(command, cwd=folder, env=environment)
            running.callback(process.wait)
            running.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        file = folder / "scheduler.json"
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, scheduler


def test_teaching_on_the_cluster_gives_the_same_file(dask, taught, tmp_path, monkeypatch):
    monkeypatch.chdir(taught)  # The workers have another working folder.
    for name, scheduler in [("local", None), ("cluster", dask[0])]:
        ActionRecognizer(scheduler=scheduler).fit(".").save(tmp_path / name)
    assert (tmp_path / "cluster").read_bytes() == (tmp_path / "local").read_bytes()


def test_the_workers_look_as_this_machine_does(dask, unseen):
    examples = [Example(unseen[0], "jump")]
    local, remote = (
        ActionRecognizer(preset="appearance", scheduler=scheduler).extract_clips(examples)[0]
        for scheduler in (None, dask[0])
    )
    assert len(local.features.looks) > 0
    assert_same_snippet(remote.footage, local.footage)


def test_a_file_that_the_workers_cannot_see_is_explained(dask, paper_model, unseen, tmp_path):
    errors = []
    with unseen[1].open("rb") as file:
        # This name means the video in this process alone.
        ours = f"/dev/fd/{os.dup2(file.fileno(), 200)}"
    videos = [ours, tmp_path / "missing.mp4", unseen[1]]
    answers = list(
        load(paper_model, scheduler=dask[0]).recognize_each(videos, on_error=errors.append)
    )
    os.close(200)
    assert [answer.label for answer in answers] == ["walk"]
    assert all(isinstance(error, InputError) for error in errors)
    assert ["the workers cannot open it" in error.cause for error in errors] == [True, False]


def test_a_worker_of_another_release_is_refused(dask, paper_model, unseen, monkeypatch):
    monkeypatch.setattr(cluster, "_version", lambda: "99")
    with pytest.raises(ClusterError, match=r"a worker has actionvote .*, and this machine 99"):
        load(paper_model, scheduler=dask[0]).predict(unseen)


def test_results_are_the_same_when_a_worker_is_killed_midway(dask, paper_model, taught, tmp_path):
    address, workers, _ = dask
    videos = [*sorted(taught.glob("*/*.mp4")), save(tmp_path / "long.mp4", bouncing(1150))]
    expected = list(load(paper_model).recognize_each(videos, boxes=True))
    answers = load(paper_model, scheduler=address, cache=False).recognize_each(videos, boxes=True)
    recording = save(tmp_path / "recording.mp4", long_solo())
    watching = new_recognizer(scheduler=address, cache=False).watch(recording, boxes=True)
    found, events = [next(answers)], [next(watching)]
    workers[0].kill()
    events += watching
    found += answers
    assert len(events) == 6
    assert events == list(new_recognizer().watch(recording, boxes=True))
    assert found == expected
    np.testing.assert_array_equal(found[-1].voters, expected[-1].voters)


def test_a_cluster_without_workers_is_given_up(dask, paper_model, unseen, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.3)
    for worker in dask[1]:
        worker.kill()
    with pytest.raises(ClusterError, match="has no workers"):
        load(paper_model, scheduler=dask[0]).predict(unseen)


def test_a_lost_scheduler_is_one_line(dask, paper_model, unseen):
    address, workers, scheduler = dask
    for worker in workers:
        worker.kill()
    command = [sys.executable, "-m", "actionvote", "predict", paper_model, *unseen]
    with subprocess.Popen([*command, "--scheduler", address], stderr=subprocess.PIPE) as batch:
        assert b"waiting for a worker" in batch.stderr.readline()
        scheduler.kill()
        assert batch.stderr.read().decode() == f"error: {address}: the scheduler was lost\n"
    assert batch.returncode == 1


def test_an_unreachable_scheduler_is_named(paper_model, unseen, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ClusterError, match=f"{address}: no Dask scheduler answers"):
            load(paper_model, scheduler=address).predict(unseen)
    with pytest.raises(UsageError, match="tcp://HOST:PORT"):
        load(paper_model, scheduler="tcp://127.0.0.1:port").predict(unseen)
