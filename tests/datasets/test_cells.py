import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from actionvote.datasets.cells import format_number, parse_seconds, protect, unprotect


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        ("12", 12),
        ("1.5", 1.5),
        ("1,5", 1.5),
        (".5", 0.5),
        ("1.5E+02", 150),
        ("2.5 s", 2.5),
        ("3sec", 3),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1:01.1", 61.1),
        ("90:00", 5400),
        ("0:00:02,040", 2.04),
        ("01:02:03", 3723),
    ],
)
def test_times(cell, seconds):
    assert parse_seconds(cell) == seconds


@pytest.mark.parametrize(
    "cell", ["inf", "1e999", "1_0", "1:75", "1:75:00", "00:00:01:12", "1.2.3", "1.234.5", "2 min"]
)
def test_what_is_no_time(cell):
    assert parse_seconds(cell) is None


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", "007", "1-2", "1e5", "TRUE"])
def test_what_a_spreadsheet_would_interpret_is_protected(text):
    assert protect(text).startswith("'")


@pytest.mark.parametrize("text", ["walk", "3", "'tis", "2 hands", "a=b"])
def test_plain_text_stays_plain(text):
    assert protect(text) == unprotect(text) == text


@given(st.text("'= \t1a-"))
@example("'=a")
def test_protected_text_comes_back(text):
    assert unprotect(protect(text).strip()) == text


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_written_numbers_come_back(value):
    assert parse_seconds(format_number(value)) == value
