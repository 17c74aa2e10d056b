"""A browser, and what a user does in it."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.studio.running import PATIENCE
from tests.tables import read_table

_QUIET = "gpu", "quic", "background-networking", "component-update", "sync"

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in _QUIET]
        with playwright.chromium.launch(executable_path=program, args=flags) as browser:
            yield browser


@contextmanager
def page_in(browser):
    """Yield a page, and fail if it met a script error or broke its security policy."""
    faults = []
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        try:
            yield page
        finally:
            assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_frame(page, frame):
    expect(page.get_by_role("img", name="Video")).to_have_attribute("data-frame", str(frame))


def expect_said(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)
    expect(page.get_by_text("Saving…")).to_be_hidden()


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def on_timeline(page, share, lane="marks"):
    """A point in a lane, at a share of the seconds shown."""
    area = page.get_by_role("img", name="Timeline").bounding_box()
    return area["x"] + share * area["width"], area["y"] + {"marks": 66, "found": 114}[lane]


def on_picture(page, size, x, y):
    """Where a source pixel is on the screen."""
    area = page.get_by_role("img", name="Video").bounding_box()
    scale = min((area["width"] - 32) / size[0], (area["height"] - 32) / size[1])
    centre = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    return centre[0] + (x - size[0] / 2) * scale, centre[1] + (y - size[1] / 2) * scale


def go_to(page, seconds):
    press(page, "g")
    page.keyboard.type(str(seconds))
    press(page, "Enter")


def name_new_action(page, name):
    press(page, "Enter")
    page.keyboard.type(name)
    press(page, "Enter")


def rows(folder):
    return [(e.label, e.start, e.end) for e in read_table(folder / "labels.csv")]


def download(page, name, path):
    with page.expect_download() as started:
        click(page, name)
    started.value.save_as(path)
    return path
