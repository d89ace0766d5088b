import pytest
from hypothesis import given
from hypothesis import strategies as st

from regnb import RegnbError
from regnb.situated import Frame, frame_of


@pytest.mark.parametrize(
    "phrase, frame",
    [
        ("it", "none/it/no"),
        ("Her", "none/it/no"),
        ("its", "none/it/no"),
        ("that", "none/that/no"),
        ("THIS!", "none/that/no"),
        ("that one", "that/one/no"),
        ("this button", "that/noun/no"),
        ("that button on the right", "that/noun/yes"),
        ("the one you just pressed", "the/one/yes"),
        ("the one closest to you", "the/one/yes"),
        ("the black and white one", "the/one/yes"),
        ("the most recently added brick", "the/noun/yes"),
        ("the 2nd block", "the/noun/yes"),
        ("the husky", "the/noun/no"),
        ("the samoyed", "the/noun/no"),
        ("the husky's", "the/noun/no"),
        ("the red", "the/none/yes"),
        ("the leftmost", "the/none/yes"),
        ("an orange block", "a/noun/yes"),
        ("one block", "a/noun/no"),
        ("one red block", "a/noun/yes"),
        ("another one", "a/one/no"),
        ("another", "a/none/no"),
        ("one", "none/one/no"),
        ("silver one", "none/one/yes"),
        ("blackberry", "none/noun/no"),
        ("on the left", "none/none/yes"),
        ("", "none/none/no"),
    ],
)
def test_frames(phrase, frame):
    assert str(frame_of(phrase)) == frame


WORDS = st.sampled_from(["the", "a", "that", "one", "it", "red", "block", "on", "'s", "2"])


@given(st.text(max_size=30) | st.lists(WORDS).map(" ".join))
def test_any_text_has_a_frame_of_the_papers_values(text):
    assert Frame.parse(str(frame_of(text))) == frame_of(text)


@pytest.mark.parametrize("text", ["the/noun", "this/noun/no", "the/noun/True"])
def test_a_mistyped_frame_is_told_the_values(text):
    with pytest.raises(RegnbError, match="det is one of a, the, that, none"):
        Frame.parse(text)
