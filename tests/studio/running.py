"""Studios that are running, and videos for them."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx

from actionvote.demo.figures import Actor, draw_scene
from actionvote.studio.server import listen, make_server
from actionvote.video.writer import write_video

PATIENCE = 120  # seconds: the first teaching compiles the kernels


class Studio:
    """Starts the command on a folder, and calls its API."""

    def __init__(self, folder, *options):
        self.folder = folder
        command = [sys.executable, "-m", "actionvote", "studio", folder, "--no-browser", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")
        self.client = httpx.Client(base_url=self.address, timeout=PATIENCE, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.kill()
        self.process.communicate()

    def get(self, path, **query):
        return self.client.get(f"api/{path}", params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.client.post(f"api/{path}", json=body)

    def key(self, name):
        return next(v["key"] for v in self.get("summary")["videos"] if v["name"] == name)

    def finished_job(self):
        deadline = time.monotonic() + PATIENCE
        while (job := self.get("pulse")["job"])["busy"] and time.monotonic() < deadline:
            time.sleep(0.05)
        return job


@contextmanager
def served(workspace):
    """Serve a workspace from a thread of this process, which is quicker, and yield its address."""
    with listen(0) as listener:
        server, address = make_server(workspace, listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


def finished(jobs):
    while jobs.last.busy:
        time.sleep(0.002)
    return jobs.last


def save_scene(path, *actors, seconds, size=(256, 128), seed=0):
    """Write a synthetic video of figures, each given as the keywords of an `Actor`."""
    figures = [Actor(**actor) for actor in actors]
    scene = draw_scene(figures, seconds=seconds, size=size, seed=seed, color=True)
    write_video(path, ((number / 25, frame) for number, frame in enumerate(scene.frames)))
    return path
