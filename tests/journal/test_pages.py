import numpy as np

from actionvote.journal.pages import JournalPage, PageDraft
from actionvote.journal.recipe import Recipe
from actionvote.results.types import Curves, Finished
from actionvote.runtime.stamps import Stamp


def test_curves_come_back_whole_but_stay_out_of_the_outlines(tmp_path):
    values = np.random.default_rng(0).random((2, 50, 3), np.float32)
    draft = PageDraft()
    draft.add(Finished("a", 8, curves=tuple(map(Curves, "xy", (0.16, 0.16), values))))
    draft.write(tmp_path / "page", Recipe("model", {}), Stamp(1, 2, "head"))
    page = JournalPage(tmp_path / "page")
    (finished,) = page.results()
    assert [(own.zone, own.step) for own in finished.curves] == [("x", 0.16), ("y", 0.16)]
    assert np.array_equal([own.probabilities for own in finished.curves], values)
    assert page.outlines() == [Finished("a", 8)]
