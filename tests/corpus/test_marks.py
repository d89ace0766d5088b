from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regnb import RegnbError
from regnb.corpus.marks import read_marks


@pytest.mark.parametrize(
    ("marked", "text", "marks"),
    [
        ("so [the husky](dog3)?", "so the husky?", [(3, 12, ("dog3",), None)]),
        ("[both](dog3 | dog4)", "both", [(0, 4, ("dog3", "dog4"), None)]),
        ('[it](dog3 "the husky")', "it", [(0, 2, ("dog3",), "the husky")]),
        ("[it](dog3 “the husky :)”)", "it", [(0, 2, ("dog3",), "the husky :)")]),
        ("take [](dog3)", "take ", [(5, 5, ("dog3",), None)]),
        ("[it](IMG 7 (copy (2))) (no?)", "it (no?)", [(0, 2, ("IMG 7 (copy (2))",), None)]),
        ("[the one by [him](a)](b)", "the one by him", [(0, 14, ("b",), None), (11, 14, ("a",), None)]),
        ("[the [sic] dog](a)", "the [sic] dog", [(0, 13, ("a",), None)]),
        (":[ 😀 [it](a)", ":[ 😀 it", [(5, 7, ("a",), None)]),
        ("[laughs] (a lot) :]( [", "[laughs] (a lot) :]( [", []),
    ],
)
def test_marks(marked, text, marks):
    assert read_marks(marked) == (text, marks)


@pytest.mark.parametrize("marked", ["[it](dog3", "[it]()", "[it](a||b)", "[it](a (1)"])
def test_broken_marks(marked):
    with pytest.raises(RegnbError, match="the mark"):
        read_marks(marked)


WORDS = st.text(st.characters(exclude_characters="[]"), max_size=8)
IDS = st.from_regex(r"[a-z0-9]{1,4}( \([0-9]\))?", fullmatch=True)


@given(st.lists(st.tuples(WORDS, WORDS, IDS), max_size=4))
def test_writing_then_reading_gives_the_same_spans(parts):
    text, marks = read_marks("".join(f"{before}[{said}]({name})" for before, said, name in parts))
    assert text == "".join(before + said for before, said, _ in parts)
    assert [(text[mark.start : mark.end], mark.ids) for mark in marks] == [(said, (name,)) for _, said, name in parts]


@given(st.text('[]()|" a', max_size=24))
def test_any_text_gives_spans_or_our_error(marked):
    with suppress(RegnbError):
        text, marks = read_marks(marked)
        assert all(0 <= mark.start <= mark.end <= len(text) for mark in marks)
