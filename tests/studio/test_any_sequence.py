"""Whatever is edited, taught and restarted, the screen, the table and the exports agree.

Times are whole quarters of a second, so that each can be checked by itself.
"""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest

from actionvote.errors import UsageError
from actionvote.studio import views
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options
from tests.studio.running import finished
from tests.studio.scripted import event, exported
from tests.tables import read_table

QUARTERS, STEPS = 40, 60


def quarters(start, end):
    return set(range(round(4 * start), round(4 * end)))


class User:
    """Works at random on ``a.mp4``, in which there is one actor."""

    def __init__(self, seed, script, open_workspace, key, scratch):
        self.random, self.script, self.open = random.Random(seed), script, open_workspace
        self.workspace, self.key, self.scratch = open_workspace(), key, scratch
        self.table = self.workspace.labels.table.path
        self.events = []
        """The last search's events, as the place of their action and their range."""
        self.at_start = self.rows()

    def screen(self):
        return views.annotations(self.workspace, self.key)

    def rows(self):
        return Counter((e.video.name, e.label, e.start, e.end) for e in read_table(self.table))

    def listed(self):
        return {
            action["name"]: action["place"] for action in views.summary(self.workspace)["actions"]
        }

    def span(self):
        start = self.random.randrange(QUARTERS)
        return start / 4, min(start + self.random.randint(1, 12), QUARTERS) / 4

    def label(self):
        return self.random.choice([*self.listed(), "background"])

    def some_mark(self):
        marks = [Mark(**mark) for mark in self.screen()["marks"] if not mark["filler"]]
        return self.random.choice(marks) if marks else None

    def mark(self):
        label, span = self.label(), self.span()
        self.workspace.labels.edit("Mark", None, Mark(self.key, label, *span))
        self.expect_marked(label, span)

    def change(self):
        if before := self.some_mark():
            start, end = self.random.choice([self.span(), before.span])
            after = replace(before, label=self.label(), start=start, end=end)
            self.workspace.labels.edit("Change", before, after)
            self.expect_marked(after.label, after.span)

    def delete(self):
        if before := self.some_mark():
            self.workspace.labels.edit("Delete", before, None)

    def judge(self):
        if proposals := self.screen()["events"]:
            judged = self.random.choice(proposals)
            label = self.random.choice([judged["label"], self.label()])
            own = judged["start"], judged["end"]
            span = self.random.choice([own, own, self.span()])
            verdict = Mark(self.key, label, *span, judged["box"], own)
            self.workspace.judge(judged["number"], verdict)
            self.expect_marked(label, span)
            if label == judged["label"] or span == own:
                assert judged not in self.screen()["events"]

    def rename(self):
        old, new = self.random.choice(list(self.listed())), f"new {self.random.random()}"
        place = self.listed()[old]
        self.workspace.labels.rename(old, new)
        assert (self.listed()[new], old in self.listed()) == (place, False)

    def undo_and_redo(self):
        before = self.screen(), self.rows(), self.listed()
        if self.workspace.labels.undo():
            self.check()
            self.workspace.labels.redo()
        assert (self.screen(), self.rows(), self.listed()) == before

    def undo(self):
        self.workspace.labels.undo()

    def set_confidence(self):
        self.workspace.choose(Options(min_confidence=self.random.choice([None, 0, 0.5])))

    def teach(self):
        cuts = sorted(self.random.sample(range(QUARTERS + 1), 6))
        spans = [(a / 4, b / 4) for a, b in pairwise(cuts) if self.random.random() < 0.8]
        listed, marks = self.listed(), self.screen()["marks"]
        events = [event(self.random.choice(list(listed)), *s, self.random.random()) for s in spans]
        self.script.search(self.workspace, *events)
        self.events = [(listed[e.label], e.start, e.end) for e in events]
        assert Counter(self.script.taught) == self.rows()
        assert self.screen()["marks"] == marks

    def teach_and_cancel(self):
        before = self.screen(), views.summary(self.workspace)["model"]
        self.script.found["a.mp4"] = [event(next(iter(self.listed())), 0, 10, self.random.random())]
        self.script.before_video = lambda name: name == "b.mp4" and self.workspace.jobs.cancel()
        self.workspace.teach()
        assert finished(self.workspace.jobs).state == "cancelled"
        self.script.before_video = lambda name: None
        assert (self.screen(), views.summary(self.workspace)["model"]) == before

    def restart(self):
        before = self.screen(), self.listed()
        self.workspace, self.at_start = self.open(), self.rows()
        assert (self.screen(), self.listed()) == before

    def expect_marked(self, label, span):
        """Background gives way to actions. Nothing else does."""
        marks = [m for m in self.screen()["marks"] if label in (m["label"], "background")]
        assert quarters(*span) <= set().union(*(quarters(m["start"], m["end"]) for m in marks))

    def check(self):
        screen, rows, listed = self.screen(), self.rows(), self.listed()
        marks = [("a.mp4", m["label"], m["start"], m["end"]) for m in screen["marks"]]
        assert Counter(marks) == Counter(row for row in rows.elements() if row[0] == "a.mp4")

        actions = Counter(row for row in rows.elements() if row[1] != "background")
        found = [e for e in screen["events"] if e["kind"] == "found"]
        waiting = Counter(("a.mp4", e["label"], e["start"], e["end"]) for e in found)
        assert Counter(exported(self.workspace, self.scratch, unreviewed=False)) == actions
        assert Counter(exported(self.workspace, self.scratch)) == actions + waiting

        labels = {quarter: [] for quarter in range(QUARTERS)}
        for _, label, *span in marks:
            for quarter in quarters(*span):
                labels[quarter].append(label)
        for own in labels.values():
            assert len(own) == len(set(own))
            assert "background" not in own or len(own) == 1

        # A proposal is a part of an event, under its action's present name, in unmarked time.
        proposed = set()
        for each in screen["events"]:
            place, start, end = self.events[each["number"]]
            own = quarters(each["start"], each["end"])
            assert (listed[each["label"]], own <= quarters(start, end) - proposed) == (place, True)
            assert not any(labels[quarter] for quarter in own)
            proposed |= own
        # Every second of an event on which nothing was decided is proposed.
        decided = {quarter for quarter, own in labels.items() if own}
        decided = decided.union(
            *(quarters(*m["reviewed"]) for m in screen["marks"] if m["reviewed"])
        )
        for _, start, end in self.events:
            free = quarters(start, end) - decided
            for second in (set(range(first, first + 4)) for first in free):
                assert not second <= free or second <= proposed


@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("seed", [*range(4), 9])
def test_what_is_shown_is_what_is_saved_taught_and_exported(
    seed, script, open_workspace, key, tmp_path
):
    user = User(seed, script, open_workspace, key, tmp_path)
    steps = [user.mark, user.change, user.delete, user.rename, user.undo, user.undo_and_redo]
    steps += [
        user.set_confidence,
        user.teach_and_cancel,
        user.restart,
        *[user.teach, user.judge] * 2,
    ]
    for step in [user.teach, *user.random.choices([*steps, user.judge], k=STEPS)]:
        before = user.rows()
        with suppress(UsageError):
            step()
            before = user.rows()
        assert user.rows() == before  # A refusal changes nothing.
        user.check()
    while user.workspace.labels.undo():
        pass
    assert user.rows() == user.at_start
