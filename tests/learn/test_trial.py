import numpy as np
import pytest

from actionvote import ActionRecognizer, load
from actionvote.decode.costs import flat_costs
from actionvote.learn.trial import Decoded
from actionvote.model.review import neediest
from actionvote.score.event_odds import chance, event_terms
from actionvote.score.states import States
from tests.footage import frames_of

STATES = States(np.eye(2, dtype=bool), np.zeros(2))


def leading(activities, leads):
    return (STATES.activities == activities[:, None]) * leads[:, None]


def test_events_are_counted_by_hand():
    truth = np.repeat([0, 2, 1, 2, 0, 2], 10)
    found = np.repeat([0, 2, 1, 2, 1, 2], [8, 12, 4, 16, 10, 10])
    decoded = Decoded(found, truth, leading(found, np.ones(60)), STATES)
    assert [own.tolist() for own in decoded.counts()] == [[2, 1], [1, 0], [0, 2]]
    assert decoded.agreement == pytest.approx((42 / 60 + 2 / 6) / 2)


def test_the_odds_recover_how_often_a_lead_was_right():
    random = np.random.default_rng(0)
    leads = random.choice([0.2, 2.0], 600)
    right = random.random(600) < np.where(leads > 1, 0.9, 0.3)
    found = np.tile(np.repeat([0, 2], 12), 600)
    truth = np.where(right.repeat(24), found, 2)
    weights = Decoded(found, truth, leading(found, leads.repeat(24)), STATES).fit_odds()
    for lead, share in ((0.2, 0.3), (2.0, 0.9)):
        terms = event_terms(leading(np.zeros(12, int), np.full(12, lead)), 12, 0, STATES)
        assert chance(terms, weights) == pytest.approx(share, abs=0.05)


def test_the_trial_finds_the_mislabelled_action_and_is_saved(tmp_path):
    actions = ["jump"] * 3 + ["walk"] * 3 + ["wave", "wave", "walk"]
    labels = ["jump"] * 3 + ["walk"] * 3 + ["wave"] * 3
    clips = [frames_of(action, seed) for seed, action in enumerate(actions)]
    ActionRecognizer().fit(clips, labels).save(tmp_path / "model")
    found = load(tmp_path / "model").info().actions
    assert [(own.tried, own.right) for own in found.values()][::2] == [(3, 3), (3, 2)]
    assert (found["wave"].mistaken_for, found["walk"].false) == ("walk", 1)
    assert neediest({name: found[name] for name in ("jump", "wave")}) == "wave"
    assert neediest({"jump": found["jump"]}) is None


def test_one_action_in_two_recordings_is_two_events():
    truth = np.zeros(24, int)
    values, parts = leading(truth, np.ones(24)), [slice(0, 12), slice(12, 24)]
    decoded = Decoded.of(values, parts, flat_costs(STATES), STATES, truth)
    assert [own[0] for own in decoded.counts()] == [2, 2, 0]
