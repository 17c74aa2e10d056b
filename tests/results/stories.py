"""Random scripts, and random ways to cut them into stretches."""

from hypothesis import strategies as st

from tests.results.scripted import CLASSES, Part

FRAMES = 150


@st.composite
def _parts(draw):
    start, x, y = (draw(st.integers(0, most)) for most in (FRAMES - 10, 180, 60))
    box = x, y, x + draw(st.integers(4, 40)), y + draw(st.integers(4, 60))
    label, speed = draw(st.sampled_from([None, *CLASSES])), draw(st.sampled_from([0, 0, 1, -3]))
    return Part(label, start, start + draw(st.integers(2, 80)), box, speed)


stories = st.lists(_parts(), max_size=5)
edges = st.sets(st.integers(1, FRAMES - 1), max_size=30).map(
    lambda cuts: [0, *sorted(cuts), FRAMES]
)
