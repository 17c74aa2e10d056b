import numpy as np
import pytest
from scipy.spatial.distance import cdist

from actionvote.classify.voting import VotingClassifier
from actionvote.errors import UsageError

LABELS = ["a", "b", "c", "a", "b", "c"]


@pytest.fixture(scope="module")
def case():
    random = np.random.default_rng(0)
    bags = [random.integers(0, 256, (size, 40), np.uint8) for size in (90, 12, 30, 80, 9, 25)]
    classes = np.repeat([0, 1, 2, 0, 1, 2], [len(bag) for bag in bags])
    queries = random.integers(0, 256, (60, 40), np.uint8)
    return bags, classes, queries, cdist(queries, np.concatenate(bags), "cityblock")


def line(*values):
    return np.array(values, np.uint8)[:, None]


@pytest.mark.parametrize("k", [1, 2, 5])
def test_majority_votes_match_their_twin(case, k):
    bags, classes, queries, distances = case
    nearest = classes[np.argsort(distances, axis=1, kind="stable")[:, :k]].tolist()
    expected = [max(row, key=row.count) for row in nearest]  # `max` keeps the first: the nearer
    votes = VotingClassifier(neighbors=k).fit(bags, LABELS).vote(queries)
    np.testing.assert_array_equal(votes.support, np.eye(3)[expected])
    np.testing.assert_array_equal(votes.distance, distances.min(axis=1))
    assert (votes.source == distances.argmin(axis=1)[:, None]).any(axis=1).all()


def test_nbnn_picks_the_lowest_sum_of_distances(case):
    bags, classes, queries, distances = case
    to_class = np.column_stack([distances[:, classes == c].min(axis=1) for c in range(3)])
    classifier = VotingClassifier(rule="nbnn").fit(bags, LABELS)
    votes = classifier.vote(queries)
    np.testing.assert_array_equal(votes.support, to_class.max(axis=1)[:, None] - to_class)
    np.testing.assert_array_equal(np.take_along_axis(distances, votes.source, 1), to_class)
    assert classifier.judge(votes).label == "abc"[to_class.sum(axis=0).argmin()]


@pytest.mark.parametrize("balance", [False, True])
def test_local_nbnn_matches_its_twin(case, balance):
    bags, classes, queries, distances = case
    sizes = np.bincount(classes)
    handicaps = (sizes / sizes.mean()) ** (0.1 * balance)
    expected = np.zeros((len(queries), 3))
    for point, row in enumerate(distances):
        nearest = np.argsort(row, kind="stable")[:9]
        squared = row[nearest] ** 2 * handicaps[classes[nearest]]
        for label in set(classes[nearest]):
            expected[point, label] = squared.max() - squared[classes[nearest] == label].min()
    classifier = VotingClassifier(rule="local-nbnn", neighbors=8, balance=balance)
    np.testing.assert_allclose(classifier.fit(bags, LABELS).vote(queries).support, expected, atol=9)


@pytest.mark.parametrize("labels", [["a", "b"], ["b", "a"]])
def test_a_tie_goes_to_the_nearer_voters_whatever_their_name(labels):
    verdict = VotingClassifier().fit([line(0), line(100)], labels).decide(line(20, 95))
    assert verdict.label == labels[1]
    assert "ab"[verdict.scores.argmax()] == labels[1]


@pytest.mark.parametrize("rule", ["vote", "nbnn", "local-nbnn"])
def test_no_points_no_label_and_a_class_without_points_never_wins(rule):
    classifier = VotingClassifier(rule=rule, reject=True).fit(
        [line(), line(0, 3, 5), line(200, 210)], ["a", "b", "c"]
    )
    empty = classifier.decide(line())
    assert (empty.label, empty.top, empty.confidence) == (None, None, 0)
    assert classifier.decide(line(1, 2, 4)).top == "b"


@pytest.mark.parametrize("name", ["background", "Background"])
def test_background_is_never_a_label(name):
    classifier = VotingClassifier().fit([line(0), line(100)], [name, "wave"])
    assert classifier.predict([line(5), line(90)]) == [None, "wave"]


@pytest.mark.parametrize("rule", ["vote", "nbnn", "local-nbnn"])
def test_a_restored_classifier_gives_the_same_scores(case, rule):
    bags, _, queries, _ = case
    options = {"rule": rule, "mirror": np.arange(40)[::-1], "balance": True, "reject": True}
    fitted = VotingClassifier(**options).fit(bags, LABELS)
    restored = VotingClassifier(**options).restore(fitted.classes_, fitted.state())
    np.testing.assert_array_equal(restored.decide(queries).scores, fitted.decide(queries).scores)
    assert restored.decide(queries).confidence == fitted.decide(queries).confidence
    with pytest.raises(ValueError, match="no class"):
        VotingClassifier(**options).restore(["a"], fitted.state())


def test_a_mirrored_match_points_to_its_source():
    bags = [np.uint8([[200, 0, 0]]), np.uint8([[0, 90, 0]])]
    classifier = VotingClassifier(mirror=np.array([2, 1, 0])).fit(bags, ["a", "b"])
    votes = classifier.vote(np.uint8([[0, 0, 190], [190, 0, 0]]))
    assert votes.source[:, 0].tolist() == [0, 0]
    assert votes.mirrored[:, 0].tolist() == [True, False]


def test_wrong_usage_is_named():
    with pytest.raises(UsageError, match="expected rule"):
        VotingClassifier(rule="svm").fit([line(1)], ["a"])
    with pytest.raises(UsageError, match="expected motion descriptors"):
        VotingClassifier(project=True).fit([line(1, 2)], ["a"])
    with pytest.raises(UsageError, match="from 0 to 1"):
        VotingClassifier().fit([np.array([[7.0]])], ["a"])
