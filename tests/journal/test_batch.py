import os
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from actionvote.errors import ActionVoteWarning, InputError
from actionvote.journal import recipe as recipes
from actionvote.journal.batch import ResumableBatch
from actionvote.journal.recipe import Recipe, load_with_recipe
from actionvote.journal.store import Journal
from actionvote.results.types import Event, Finished
from tests.footage import save
from tests.recordings import new_recognizer, solo

RECIPE, JOURNAL = Recipe("a model", {"min_gap": 1}), Journal(Path("journal"))


@pytest.fixture(autouse=True)
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        Path(name).write_text(name)


class Finder:
    """Finds in each video one event, named by the file's text, and lists what it reads."""

    def __init__(self, losses=()):
        self.read, self.losses = "", losses

    def __call__(self, videos):
        for video in videos:
            self.read += video
            yield Event(video, Path(video).read_text(), 0, 1, 0.5, 0, (0, 0, 4, 4))
            yield Finished(video, 2, self.losses)


def labels(results):
    return "".join(result.label for result in results if isinstance(result, Event))


def run(videos, recipe=RECIPE):
    """Give what had to be read, and the labels found."""
    finder = Finder()
    found = labels(ResumableBatch(JOURNAL, recipe, videos).results(finder))
    return finder.read, found


@pytest.mark.parametrize("method", ["follow", "recognize_each"])
def test_real_results_come_back_with_every_field(method):
    video = str(save(Path("solo.mp4"), solo()))
    found = list(getattr(new_recognizer(), method)([video], boxes=True))
    assert len(found[0].boxes) * len(found[0].voters) * len(found[0].evidence)
    list(ResumableBatch(JOURNAL, RECIPE, [video]).results(lambda _: (r for r in found)))
    replayed = ResumableBatch(JOURNAL, RECIPE, [video]).results(None)
    for first, again in zip(found, replayed, strict=True):
        assert first == again
        for field in fields(first):
            np.testing.assert_equal(getattr(again, field.name), getattr(first, field.name))


def test_a_page_holds_for_one_model_one_set_of_options_and_one_program(monkeypatch):
    assert [run("b"), run("abc"), run("cba")] == [("b", "b"), ("ac", "abc"), ("", "cba")]
    assert run("a", replace(RECIPE, model="another"))[0] == "a"
    assert run("a", replace(RECIPE, options={"min_gap": 2}))[0] == "a"
    assert run("a")[0] == ""
    monkeypatch.setattr(recipes, "_program", lambda: "the next release")
    assert run("a")[0] == "a"


def test_other_footage_of_the_same_size_and_time_is_read():
    run("a")
    shutil.copystat("a", "b")
    Path("b").replace("a")
    assert run("a") == ("a", "b")


def test_a_video_that_changes_while_it_waits_is_not_noted_as_the_original():
    batch = ResumableBatch(JOURNAL, RECIPE, "a")
    Path("a").rename("original")
    shutil.copy("b", "a")
    assert labels(batch.results(Finder())) == "b"
    Path("original").replace("a")
    assert run("a") == ("a", "a")


def test_a_run_that_ends_leaves_another_its_pages():
    run("ab")
    finder = Finder()
    slow = ResumableBatch(JOURNAL, RECIPE, "abc").results(finder)
    first = next(slow)
    run("ab")
    assert (labels([first, *slow]), finder.read) == ("abc", "c")


def test_pages_that_vanish_or_are_damaged_only_cost_time():
    run("abc")
    batch = ResumableBatch(JOURNAL, RECIPE, "abc")
    shutil.rmtree(JOURNAL.folder)
    assert labels(batch.results(Finder())) == "abc"
    for page in JOURNAL.folder.iterdir():
        page.write_bytes(page.read_bytes()[:-30])
    assert run("abc") == ("abc", "abc")
    shutil.rmtree(JOURNAL.folder)
    JOURNAL.folder.touch()
    assert run("abc") == ("abc", "abc")


def test_a_replay_warns_of_the_same_losses():
    list(ResumableBatch(JOURNAL, RECIPE, "a").results(Finder(("a: frame 2 is damaged",))))
    with pytest.warns(ActionVoteWarning, match="frame 2 is damaged"):
        run("a")


def test_only_pages_that_are_long_unused_are_dropped():
    run("ab")
    for page in JOURNAL.folder.iterdir():
        os.utime(page, (0, 0))
    run("a")
    assert run("ab")[0] == "b"


def test_a_recipe_never_names_a_model_that_took_the_loaded_ones_place(monkeypatch):
    monkeypatch.setattr(recipes, "load", lambda path: Path("b").replace(path))
    with pytest.raises(InputError, match="a: was replaced"):
        load_with_recipe(Path("a"), {})
