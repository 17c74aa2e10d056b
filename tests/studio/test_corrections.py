"""Correcting in the browser loses and doubles nothing. The model's findings are scripted."""

import json
import shutil
import threading
import zipfile
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.studio.browsing import (
    click,
    download,
    drag,
    expect_frame,
    expect_said,
    go_to,
    on_picture,
    on_timeline,
    press,
    rows,
)
from tests.studio.running import served
from tests.studio.scripted import event

pytestmark = pytest.mark.usefixtures("examples")


class Visit:
    """The page on a studio. `marks` and `export` leave out the examples in ``b.mp4``."""

    def __init__(self, page, folder, open_workspace, script, stack):
        self.page, self.folder, self.script = page, folder, script
        self._open, self._stack = open_workspace, stack

    def start(self, *events, marks=()):
        with (self.folder / "labels.csv").open("a") as table:
            table.writelines("a.mp4,{},{},{},,,,,\n".format(*mark) for mark in marks)
        workspace = self._open(self.folder)
        if events:
            self.script.search(workspace, *events)
        self.page.goto(self._stack.enter_context(served(workspace)))
        expect_frame(self.page, 0)
        return self.page

    def choose(self, lane, second):
        self.page.mouse.click(*on_timeline(self.page, second / 10, lane))

    def mark(self, start, end, key):
        drag(self.page, *(on_timeline(self.page, t / 10) for t in (start + 0.02, end - 0.02)))
        press(self.page, key)
        expect_said(self.page, f"0:0{end}.0")

    def teach_again(self, *events):
        self.script.found["a.mp4"] = events
        press(self.page, "t")
        expect_said(self.page, "Taught again")

    def marks(self):
        return rows(self.folder)[2:]

    def download(self, format):
        press(self.page, "e")
        self.page.get_by_label(format).check()
        return download(self.page, "Download the events", self.folder.parent / "download")

    def export(self):
        records = map(json.loads, self.download("JSON Lines").read_bytes().splitlines())
        return [(e["label"], e["start"], e["end"]) for e in records if e["video"] != "b.mp4"]


@pytest.fixture
def visit(page, folder, open_workspace, script):
    with ExitStack() as stack:
        yield Visit(page, folder, open_workspace, script, stack)


def expect_waiting(page, count):
    step = page.get_by_role("navigation").get_by_role("button", name="Review")
    expect(step.locator(".badge")).to_have_text([str(count)] if count else [])


def test_a_lengthened_event_stays_one_accepted_event(visit):
    page = visit.start(event("wave", 2, 3))
    visit.choose("found", 2.5)
    expect(page.get_by_text("90% confident")).to_be_visible()
    press(page, "z")
    drag(page, on_timeline(page, 0.3, "found"), on_timeline(page, 0.598, "found"))
    click(page, "Save trim")
    expect_said(page, "Accepted")
    visit.teach_again(event("wave", 1.8, 6.2))
    expect_waiting(page, 0)
    assert visit.export() == [("wave", 2, 6)]


def test_a_relabelled_events_neighbour_still_waits(visit):
    page = visit.start(event("wave", 1, 3), event("jump", 3, 5))
    visit.choose("found", 2)
    press(page, "2")
    expect_said(page, "Changed wave to jump")
    visit.teach_again(event("jump", 1, 5))
    expect_waiting(page, 1)
    expect(page.locator(".verdict")).to_contain_text("0:03.0 \N{EN DASH} 0:05.0")
    assert visit.export() == [("jump", 1, 3), ("jump", 3, 5)]


def test_a_shortened_event_has_a_short_bar(visit):
    page = visit.start(event("wave", 1, 7))
    visit.choose("found", 2)
    expect(page.get_by_text("90% confident")).to_be_visible()
    press(page, "Space")
    go_to(page, 2.96)
    press(page, "o", "a")
    expect_said(page, "Accepted")
    timeline, short = page.get_by_role("img", name="Timeline"), "wave, 0:01.0 \N{EN DASH} 0:03.0"
    for lane, share, title in (("marks", 0.2, short), ("marks", 0.5, ""), ("found", 0.5, "")):
        page.mouse.move(*on_timeline(page, share, lane))
        expect(timeline).to_have_attribute("title", title)


def test_marks_are_exported_with_the_users_range_found_or_not(visit):
    visit.start(event("wave", 0.6, 3.4))
    visit.mark(1, 3, "1")
    visit.mark(6, 7, "2")
    assert visit.export() == [("wave", 1, 3), ("jump", 6, 7)]


def test_an_event_under_a_mark_has_one_label(visit):
    page = visit.start(event("wave", 1.2, 3.2), marks=[("wave", 1, 3)])
    expect_waiting(page, 0)
    visit.choose("marks", 2)
    press(page, "2")
    expect_said(page, "Changed to jump")
    visit.teach_again(event("wave", 1.2, 3.2))
    assert visit.script.taught[2:] == [("a.mp4", "jump", 1, 3)]
    assert visit.export() == [("jump", 1, 3)]


def rename(page, old, new):
    click(page, "Rename")
    page.get_by_label(f"Rename {old}").fill(new)
    press(page, "Enter")
    expect_said(page, f"Renamed {old}")
    click(page, "Done")


def test_found_events_follow_an_actions_new_name(visit):
    page = visit.start(event("wave", 1, 2), event("wave", 4, 5))
    rename(page, "wave", "greet")
    visit.choose("found", 1.5)
    press(page, "a")
    expect_said(page, "Accepted greet")
    assert visit.export() == [("greet", 1, 2), ("greet", 4, 5)]


def test_a_copied_folder_exports_the_same_and_a_moved_video_is_named(visit, folder):
    page = visit.start(event("wave", 1, 2, 0.6), event("jump", 4, 5))
    press(page, "n", "a")
    expect_said(page, "Accepted")
    visit.folder = shutil.copytree(folder, folder.with_name("copy"), copy_function=shutil.copy)
    visit.start()
    assert visit.export() == [("wave", 1, 2), ("jump", 4, 5)]

    (visit.folder / "old").mkdir()
    (visit.folder / "b.mp4").rename(visit.folder / "old" / "b.mp4")
    assert visit.export() == [("wave", 1, 2), ("jump", 4, 5)]
    expect_said(page, "b.mp4: is no longer in the folder")
    click(page, "Move their marks too")
    expect_said(page, "Moved 2 marks")
    assert visit.export()[2:] == [("wave", 8, 9), ("jump", 9, 10)]


def test_marks_that_a_spreadsheet_saves_over_come_back_with_one_click(visit, folder):
    page, opened = visit.start(), (folder / "labels.csv").read_text()
    visit.mark(1, 2, "1")
    visit.mark(3, 4, "2")
    (folder / "labels.csv").write_text(opened.replace("8,9", "7,9"))
    expect(page.get_by_role("alert")).to_contain_text("has lost 2 changes")
    click(page, "Bring them back")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert rows(folder) == [("wave", 7, 9), ("jump", 9, 10), ("wave", 1, 2), ("jump", 3, 4)]


def test_an_action_keeps_its_key_and_colour(visit):
    page = visit.start()
    tags = page.get_by_role("region", name="Mark").locator(".choice .tag")
    before = tags.evaluate_all("tags => tags.map(tag => tag.outerHTML)")
    rename(page, "wave", "greet")
    press(page, "Control+z")
    expect_said(page, "Undone: Rename wave")
    press(page, "ArrowDown")
    page.get_by_role("button", name="Delete wave").click()
    expect_said(page, "Deleted wave")
    assert tags.evaluate_all("tags => tags.map(tag => tag.outerHTML)") == before
    visit.mark(1, 2, "1")
    assert rows(visit.folder)[-1] == ("wave", 1, 2)


def test_a_double_click_deletes_one_mark(visit):
    page = visit.start(marks=[("wave", 1, 2), ("wave", 3, 4)])
    page.get_by_role("button", name="Delete wave").first.click()
    expect_said(page, "Deleted wave")
    # The next mark has moved up by the time that the second click comes.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect_said(page, "Deleted wave, 0:01.0")
    assert visit.marks() == [("wave", 3, 4)]


def test_marking_while_a_mark_is_selected_leaves_it_alone(visit):
    page = visit.start(marks=[("wave", 5, 6)])
    visit.choose("marks", 5.5)
    go_to(page, 1)
    press(page, "i", "Shift+ArrowRight", "o", "2")
    expect_said(page, "Marked jump")
    page.locator("button.item").last.click()
    press(page, "w", "Escape")
    expect_said(page, "was not saved")
    assert visit.marks() == [("wave", 5, 6), ("jump", 1, 2.04)]
    page.locator("button.item").last.click()
    press(page, "Shift+ArrowRight", "Shift+O")
    expect_said(page, "Changed to wave")
    assert visit.marks()[0] == ("wave", 5, 6.04)


def test_exports_name_videos_and_their_folders(visit, folder):
    for day in ("monday", "tuesday"):
        (folder / day).mkdir()
        shutil.copy(folder / "a.mp4", folder / day)
    visit.start(event("wave", 1, 2))
    first = json.loads(visit.download("JSON Lines").read_bytes().splitlines()[0])
    assert [clip["video"] for clip in first["evidence"]] == ["b.mp4"]
    with zipfile.ZipFile(visit.download("Subtitles")) as archive:
        assert archive.namelist() == ["a.vtt", "b.vtt", "monday/a.vtt", "tuesday/a.vtt"]


def test_cancelling_keeps_the_model_and_nothing_is_searched_twice(visit, script, folder):
    page, model = visit.start(event("wave", 1, 2)), folder / ".actionvote" / "actions.model"
    earlier, reached, go_on = model.read_bytes(), threading.Event(), threading.Event()
    script.before_video = lambda name: name == "b.mp4" and (reached.set(), go_on.wait(60))
    script.found["a.mp4"], script.searched = (event("jump", 7, 8),), []
    visit.mark(4, 5, "2")
    press(page, "t")
    reached.wait(60)
    click(page, "Cancel")
    expect(page.get_by_text("Stopping…")).to_be_visible()
    go_on.set()
    expect_said(page, "Cancelled")
    assert (model.read_bytes(), visit.export()) == (earlier, [("wave", 1, 2), ("jump", 4, 5)])
    visit.teach_again(event("jump", 7, 8))
    assert script.searched == ["a.mp4", "b.mp4"]
    assert visit.export() == [("jump", 4, 5), ("jump", 7, 8)]


def test_a_reload_keeps_the_options_and_the_place(visit, script):
    page = visit.start(event("wave", 1, 2))
    page.get_by_role("navigation").get_by_role("button", name="Teach").click()
    page.get_by_label("Preset").select_option("paper")
    page.get_by_label("Shortest event").fill("1.5")
    click(page, "Draw a zone")
    drag(page, on_picture(page, (64, 48), 2, 4), on_picture(page, (64, 48), 30, 40))
    expect(page.get_by_label("Rename zone 1")).to_be_visible()
    go_to(page, "0:04")
    page.reload()
    expect_frame(page, 100)
    expect(page.get_by_label("Shortest event")).to_have_value("1.5")
    visit.teach_again()
    assert (script.preset, script.options["min_duration"]) == ("paper", 1.5)
    assert list(script.options["zones"].values()) == [{"zone 1": (2, 4, 30, 40)}] * 2


def test_undo_takes_back_the_step_that_it_names_and_shows_where(visit):
    page = visit.start()
    visit.mark(1, 2, "1")
    with page.expect_response("**/marks"):  # As from another tab, which shows no toast here.
        mark = {"video": page.url.rpartition("/")[2], "label": "jump", "start": 5, "end": 6}
        options = {"method": "POST", "headers": {"Content-Type": "application/json"}}
        page.evaluate("o => fetch('api/marks', o)", options | {"body": json.dumps({"after": mark})})
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect_said(page, "Undone: Mark wave")
    assert visit.marks() == [("jump", 5, 6)]
    press(page, "ArrowDown", "Control+z")
    expect_said(page, "Undone: Mark jump, in a.mp4")
    expect_frame(page, 125)


def test_a_dropped_range_can_be_had_back_and_a_bad_row_stands_out(visit):
    page = visit.start(marks=[("jump", 9, 8)])
    expect(page.locator(".item.faulty")).to_have_attribute(
        "title", "This row: end 8 s is before start 9 s"
    )
    press(page, "i", "Shift+ArrowRight", "o", "ArrowDown")
    click(page, "Bring it back")
    expect(page.get_by_text("1.04 seconds")).to_be_visible()
    press(page, "1")
    expect_said(page, "Marked wave")
    assert visit.marks()[-1] == ("wave", 0, 1.04)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_drag_past_an_edge_scrolls_with_the_time_that_it_is_held(visit, side):
    page = visit.start()
    go_to(page, 5)
    press(page, "+", "+")  # From 3.75 to 6.25 s.
    page.clock.install(time=0)
    page.clock.pause_at(100)
    page.mouse.move(*on_timeline(page, 0.5))
    page.mouse.down()
    page.mouse.move(*on_timeline(page, 0.5 + side * 0.55), steps=12)
    frames = []
    for _ in range(2):
        frames.append(int(page.locator(".time").inner_text().split()[-1]))
        page.clock.run_for(1000)
    assert frames == pytest.approx([125 + side * 31, 125 + side * 50], abs=2)


def test_refused_movement_is_offered_until_the_video_is_fully_scored(visit, script):
    script.refused["a.mp4"] = [event("jump", 4, 5, 0.4), event("jump", 7, 8, 0.2)]
    page = visit.start(event("wave", 1, 2))
    page.get_by_label("Least confidence").fill("0.3")
    expect_waiting(page, 2)
    click(page, "Let the model decide")
    expect_waiting(page, 1)
    page.get_by_role("navigation").get_by_role("button", name="Review").click()
    page.get_by_role("button", name="Refused").click()
    expect(page.get_by_text("Refused at 40%")).to_be_visible()
    press(page, "a")
    expect_said(page, "Accepted jump")
    assert visit.export() == [("wave", 1, 2), ("jump", 4, 5)]
    press(page, "m")
    page.get_by_label("This video is fully scored").click()
    expect_said(page, "1 unreviewed event too")
    expect_waiting(page, 0)
    assert visit.export() == [("jump", 4, 5)]
