"""A real ``actionvote studio`` process, and a browser to look at it."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import sync_playwright

from actionvote.demo.figures import Actor, draw_scene
from actionvote.video.writer import write_video

PATIENCE = 120  # seconds: the first teaching compiles the kernels

_QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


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
def browser_page(size=(1360, 820)):
    """Yield a page, and fail if it met a script error or broke its security policy."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    faults = []
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in _QUIET]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        try:
            yield page
        finally:
            browser.close()
            assert not faults


def save_scene(path, *actors, seconds, size=(256, 128), seed=0):
    """Write a synthetic video of figures, each given as the keywords of an `Actor`."""
    figures = [Actor(**actor) for actor in actors]
    scene = draw_scene(figures, seconds=seconds, size=size, seed=seed, color=True)
    write_video(path, ((number / 25, frame) for number, frame in enumerate(scene.frames)))
    return path
