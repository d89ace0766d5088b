from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regnb import RegnbError
from regnb.corpus.marks import Mark, read_marks, write_marks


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
        (
            "[a page](https://example.org/a_(b)) on [it](a)",
            "[a page](https://example.org/a_(b)) on it",
            [(39, 41, ("a",), None)],
        ),
        ("[it](a&vert;b) &lbrack; &amp; \\[", "it [ &amp; \\[", [(0, 2, ("a|b",), None)]),
        ("[laughs] (a lot) :]( [", "[laughs] (a lot) :]( [", []),
    ],
)
def test_marks(marked, text, marks):
    assert read_marks(marked) == (text, marks)


@pytest.mark.parametrize("marked", ["[it](dog3", "[it]()", "[it](a||b)", "[it](a (1)", "[the red one [door](a)"])
def test_broken_marks(marked):
    with pytest.raises(RegnbError, match="the (mark|bracket)"):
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


@pytest.mark.parametrize(
    ("text", "marks", "marked"),
    [
        ("[sic] it", [Mark(6, 8, ("IMG 7 (2)", "b"), "a (big) dog")], '[sic] [it](IMG 7 (2)|b "a (big) dog")'),
        ("it, [see](www.example.org)", [Mark(0, 2, ("a",))], "[it](a), [see](www.example.org)"),
        ("it", [Mark(0, 2, ("a|b", "smile :)", 'a "b"'))], '[it](a&vert;b|smile :&rpar;|a &QUOT;b")'),
        ("[it](a)", [], "&lbrack;it&rbrack;(a)"),
    ],
)
def test_only_what_could_be_misread_is_escaped(text, marks, marked):
    assert write_marks(text, marks) == marked


PIECES = [*'[](){}|"“” \n\\&a', "](", "](a)", ' "', '")', "&vert;", "&AMP;", "vert;", "www.", "https://a"]
ODD = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
NAMES = ODD.map(str.strip).filter(bool)
LINKS = st.tuples(st.lists(NAMES, min_size=1, max_size=2, unique=True).map(tuple), st.none() | NAMES)


@settings(max_examples=500)
@given(st.lists(ODD, min_size=5, max_size=5), st.lists(LINKS, min_size=2, max_size=2))
def test_any_text_and_any_id_are_read_as_they_were_written(parts, links):
    text, cuts = "".join(parts), [len("".join(parts[:n])) for n in range(1, 5)]
    marks = [Mark(cuts[0], cuts[3], *links[0]), Mark(cuts[1], cuts[2], *links[1])]
    read, found = read_marks(write_marks(text, marks), {"a", *(name for name in links[0][0] if name not in text)})
    assert read == text and len(found) == 2 and set(found) == set(marks)


def test_crossing_mentions_cannot_be_written():
    with pytest.raises(RegnbError, match="crosses another"):
        write_marks("the red house", [Mark(0, 7, ("a",)), Mark(4, 13, ("b",))])
