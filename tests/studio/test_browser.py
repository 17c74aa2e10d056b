"""The studio as a user meets it, in Chromium, on synthetic videos."""

import csv
import zipfile

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import actionvote
from actionvote.cli.app import run
from actionvote.datasets.read import read_examples
from tests.footage import save
from tests.studio.browsing import (
    click,
    download,
    drag,
    expect_frame,
    expect_said,
    name_new_action,
    on_picture,
    on_timeline,
    press,
    rows,
)
from tests.studio.running import Studio, save_scene
from tests.tables import read_table

MARKUP = "<img src=x onerror=alert(1)>"


def test_mark_teach_detect_correct_teach_again_and_export(tmp_path, page):
    folder, size = tmp_path / "videos", (256, 128)
    save_scene(
        folder / "1-lesson.mp4",
        {"acts": [("wave", 0, 2.4), ("jump", 3, 6)], "x": 0.25, "seed": 1},
        {"acts": [("jump", 0, 2.4), ("wave", 3, 6)], "x": 0.75, "seed": 2},
        seconds=6,
    )
    acts = [(action, 4 * n, 4 * n + 2.4) for n, action in enumerate(["wave", "jump"] * 2)]
    save_scene(folder / "2-day.mp4", {"acts": acts, "seed": 1}, seconds=15)

    with Studio(folder) as studio:
        page.goto(studio.address)
        expect_frame(page, 0)

        # By keyboard, with a drawn box.
        press(page, *["ArrowRight"] * 5, "i", "Shift+ArrowRight", "Shift+ArrowRight", "o")
        drag(page, on_picture(page, size, 10, 4), on_picture(page, size, 120, 124))
        name_new_action(page, "wave")
        expect_said(page, "Marked wave")

        # By mouse, with a click on a suggested actor.
        drag(page, on_timeline(page, 3.22 / 6), on_timeline(page, 5.78 / 6))
        expect(page.get_by_text("click a dashed box")).to_be_visible()
        page.mouse.click(*on_picture(page, size, 64, 80))
        expect(page.get_by_text("The actor in the box")).to_be_visible()
        name_new_action(page, "jump")
        expect_said(page, "Marked jump")

    # Killed, not stopped.
    expect(page.get_by_role("alert")).to_contain_text("The studio has stopped")
    assert rows(folder) == [("wave", 0.2, 2.24), ("jump", 3.2, 5.8)]
    drawn, clicked = (example.box for example in read_table(folder / "labels.csv"))
    assert drawn == (10, 4, 120, 124)
    assert clicked[0] < 64 < clicked[2] < 128

    with Studio(folder) as studio:
        page.goto(studio.address)
        expect(page.get_by_text("2 marks in this video")).to_be_visible()
        press(page, "t")
        expect_said(page, "The model is ready")
        page.get_by_title("2-day.mp4").click()
        click(page, "Find actions in this video")
        expect(page.get_by_text("0 of 4 done")).to_be_visible()

        day, queue = studio.key("2-day.mp4"), studio.get("summary")["queues"]["found"]
        assert [e["label"] for e in sorted(queue, key=lambda e: e["start"])] == [
            action for action, _, _ in acts
        ]
        assert queue == sorted(queue, key=lambda event: event["confidence"])
        (details,) = studio.get(f"videos/{day}/overlay", start=1, end=2).values()
        assert len(details["boxes"]) == 25
        assert details["voters"]
        curves = studio.get(f"videos/{day}/curves")
        at_one_second = {name: own[round(1 / curves["step"])] for name, own in curves["actions"]}
        assert at_one_second["wave"] > 50 > at_one_second["jump"]

        # To the taught clip behind the event, and back.
        page.locator("button.clip").first.click()
        expect(page.locator(".title")).to_contain_text("1-lesson.mp4")
        press(page, "Escape")
        expect(page.locator(".title")).to_contain_text("2-day.mp4")

        press(page, "x")
        expect_said(page, "Rejected")
        press(page, "Control+z")
        expect_said(page, "Undone: Reject")
        assert len(rows(folder)) == 2
        press(page, "a")
        expect_said(page, "Accepted")
        press(page, "Space", "r", "Space", *["ArrowRight"] * 10)
        trimmed = int(page.locator(".time").inner_text().split()[-1]) / 25
        press(page, "i")
        click(page, "Save trim")
        expect(page.get_by_text("2 of 4 done")).to_be_visible()
        expect_said(page, "Accepted")
        name_new_action(page, "stretch")
        expect_said(page, "to stretch")

    first, second, third, fourth = ((e["label"], e["start"], e["end"]) for e in queue)
    confirmed = [first, (second[0], trimmed, second[2]), ("stretch", *third[1:])]
    assert trimmed > second[1]
    assert rows(folder)[2:] == confirmed

    with Studio(folder) as studio:
        page.goto(studio.address)
        page.get_by_role("navigation").get_by_role("button", name="Review").click()
        expect(page.get_by_text("3 of 4 done")).to_be_visible()
        click(page, "Reject")
        expect(page.get_by_text("All reviewed")).to_be_visible()
        assert rows(folder)[-1] == ("background", *fourth[1:])

        click(page, "Teach again with 4 changes")
        expect_said(page, "Taught again")
        press(page, "e")
        page.get_by_label("Only those that I have marked or confirmed").check()
        events = download(page, "Download the events", tmp_path / "events.csv")
        model = download(page, "Download the model", tmp_path / "studio.model")

    with events.open() as file:
        exported = [(r["label"], float(r["start"]), float(r["end"])) for r in csv.DictReader(file)]
    assert exported == rows(folder)[:2] + sorted(confirmed, key=lambda event: event[1])
    assert run(["train", str(folder / "labels.csv"), "-o", str(tmp_path / "cli.model")]) == 0
    ours, theirs = (actionvote.load(path).model for path in (model, tmp_path / "cli.model"))
    assert len(ours.clips) == 6
    assert [(c.label, c.digest) for c in ours.clips] == [(c.label, c.digest) for c in theirs.clips]


def test_frames_are_exact_names_stay_text_and_trouble_is_explained(tmp_path, page):
    # No browser plays this format. Each frame's brightness tells its number.
    frames = np.broadcast_to(np.arange(0, 240, 6, np.uint8)[:, None, None], (40, 48, 64)).copy()
    with Studio(tmp_path) as studio:
        page.goto(studio.address)
        expect(page.get_by_text("No videos here yet")).to_be_visible()
        save(tmp_path / f"{MARKUP}.avi", frames, fps=10, codec="ffv1")
        (tmp_path / "broken.mp4").write_bytes(b"not a video")
        click(page, "Look again")

        for keys, frame in ((["End"], 39), (["ArrowLeft"] * 3, 36), (["Shift+ArrowLeft"], 26)):
            expect(page.locator(".time")).to_contain_text("frame")
            press(page, *keys)
            expect_frame(page, frame)
            shot = page.get_by_role("img", name="Video").screenshot()
            grey = cv2.imdecode(np.frombuffer(shot, np.uint8), cv2.IMREAD_GRAYSCALE)
            assert round(np.median(grey) / 6) == frame
        press(page, "i", "Space")
        expect_frame(page, 39)
        press(page, "o")
        name_new_action(page, MARKUP)
        expect_said(page, f"Marked {MARKUP}")
        assert rows(tmp_path) == [(MARKUP, 2.6, 4)]

        page.locator("button.item").click()
        drag(page, on_timeline(page, 2.6 / 4), on_timeline(page, 1.05 / 4))
        expect(page.locator("button.item")).to_contain_text("0:01.0 \N{EN DASH} 0:04.0")
        assert rows(tmp_path) == [(MARKUP, 1, 4)]
        expect(page.locator(".title")).to_contain_text(f"{MARKUP}.avi")
        expect(page.locator("img[onerror]")).to_have_count(0)

        press(page, "ArrowDown")
        expect(page.get_by_text("broken.mp4: not a video")).to_be_visible()
        (tmp_path / "labels.csv").write_text("video,label,start\nbroken.mp4,wave,soon\n")
        expect(page.get_by_role("alert")).to_contain_text("labels.csv, row 2: start 'soon'")


def test_more_like_one_mark_is_found_before_any_teaching_and_cut_out(tmp_path, page):
    folder = tmp_path / "videos"
    acts = [(action, 4 * n, 4 * n + 2.4) for n, action in enumerate(["wave", "jump"] * 2)]
    save_scene(folder / "day.mp4", {"acts": acts, "seed": 1}, seconds=15)
    (folder / "labels.csv").write_text("video,label,start,end\nday.mp4,jump,4,6.4\n")
    with Studio(folder) as studio:
        page.goto(studio.address)
        page.locator("button.item").click()
        click(page, "Find more like this")
        expect(page.get_by_text("Looks like your mark")).to_be_visible()
        press(page, "a")
        expect_said(page, "Accepted jump")
        click(page, "Dismiss the similar moments")
        press(page, "e")
        page.get_by_label("Video clips").check()
        clips = download(page, "Download the clips", tmp_path / "clips.zip")
    assert rows(folder)[1] == ("jump", pytest.approx(12, abs=0.6), pytest.approx(14.4, abs=0.6))
    with zipfile.ZipFile(clips) as archive:
        archive.extractall(tmp_path / "clips")
    assert [example.label for example in read_examples(tmp_path / "clips")] == ["jump"] * 2
