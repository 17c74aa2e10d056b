import numpy as np
import pytest

from actionvote.errors import UsageError
from actionvote.features.settings import FeatureSettings
from actionvote.model.settings import Settings, choose_settings


def test_the_presets():
    paper = Settings(
        "paper", FeatureSettings("hoghof", 144), "vote", "exact", None, False, False, 0
    )
    default = Settings(
        "default", FeatureSettings("motion", 120), "local-nbnn", "auto", None, True, True, 0
    )
    assert (choose_settings(preset="paper"), choose_settings()) == (paper, default)


def test_options_override_a_preset_and_the_size_follows_the_features():
    settings = choose_settings(features="hof", mirror=False, neighbors=np.int64(5))
    assert settings.features == FeatureSettings("hof", 144)
    assert (settings.mirror, settings.reject, settings.neighbors) == (False, True, 5)
    assert type(settings.neighbors) is int


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "best"}, "preset among default, appearance, paper, got 'best'"),
        ({"features": "sift"}, "features among motion"),
        ({"classifier": "svm"}, "classifier among vote"),
        ({"index": "hnsw"}, "index among auto"),
        ({"neighbors": 0}, "neighbors from 1 to 1000, got 0"),
        ({"neighbors": 1.5}, "neighbors as a whole number"),
        ({"classifier": "nbnn", "neighbors": 5}, "does not apply to nbnn"),
        ({"size": 8}, "size from 32 to 2160, got 8"),
        ({"seed": -1}, "seed from 0"),
        ({"hog3d": "wang"}, "does not apply to motion"),
        ({"classifier": "bow-pmk", "reject": True}, "do not apply to bow-pmk"),
    ],
)
def test_wrong_usage_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        choose_settings(**options)
