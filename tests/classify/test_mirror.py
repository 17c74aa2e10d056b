from actionvote import ActionRecognizer, Example
from actionvote.demo.figures import Actor, draw_scene


def test_two_peoples_opposite_walks_stay_two_actions():
    def walk(seed, direction):
        actor = Actor([("walk", 0, 2)], x=0.5 - 0.25 * direction, direction=direction, seed=seed)
        return draw_scene([actor], seconds=2, size=(200, 120), seed=0).frames

    recognizer = ActionRecognizer().fit([Example(walk(1, 1), "in"), Example(walk(2, -1), "out")])
    answers = recognizer.recognize_each(walk(seed, way) for seed in (3, 4) for way in (1, -1))
    assert [answer.top for answer in answers] == ["in", "out"] * 2
