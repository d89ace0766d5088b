import pytest
from hypothesis import given
from hypothesis import strategies as st

import regnb
from regnb.corpus import Dialogue, Mention, Message
from regnb.corpus.phrases import chunks, tag
from regnb.legacy.best.names import _read, earlier_names, gloss, topic_nouns, words_before


@pytest.fixture
def last_mention(write_corpus):
    def last_mention(*messages):
        rows = "".join(f'1,A,"{message}"\n' for message in messages)
        return regnb.load_corpus(write_corpus(f"dialogue,speaker,text\n{rows}")).targets[-1]

    return last_mention


@pytest.mark.parametrize(
    ("message", "names"),
    [
        ("I like The White One", ["the white one"]),
        ("then the other red car?", ["the red car"]),
        ("the one with silver wheels next", ["the one with silver wheels"]),
        ("a grey van with a ladder", ["the grey van", "the grey van with a ladder"]),
        ("Ferrari", ["the ferrari"]),
        ("it doesn't fit my plan, nor do the two boats or the last one ^^", []),
    ],
)
def test_names(last_mention, message, names):
    assert [name.text for name in earlier_names(last_mention(message, "[it](dog3)"))] == names


def test_nothing_is_read_from_the_mention_on(last_mention):
    mention = last_mention("the pug", "the poodle or [the husky](dog3), not the collie", "the beagle")
    assert [(name.text, name.position) for name in earlier_names(mention)] == [("the pug", 0), ("the poodle", 1)]
    assert [name.text for name in earlier_names(mention, window=0)] == ["the poodle"]
    assert set(topic_nouns(mention)) == {"pug", "poodle"}


@pytest.mark.parametrize(
    ("name", "heard"),
    [
        ("the white one", "the white car"),
        ("the red", "the red car"),
        ("the car with one door", "the car with one door"),
        ("the Ferrari", "the ferrari"),
        ("", ""),
    ],
)
def test_gloss(name, heard):
    assert gloss(name, "car") == heard


WORDS = "the a an it that this one more stack red Left dog dogs added with without in on and very 2 , . ! 😀 's"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join))
def test_a_message_in_pieces_has_the_tags_and_names_of_the_whole(text):
    mention = Mention(Dialogue("1", "1", (Message("A", text),)), 0, 1, len(text), len(text), ())
    assert [token[:2] for token in words_before(mention)] == [token[:2] for token in tag(text)]
    assert [name[:2] for name in earlier_names(mention)] == list(_read(tag(text)))


def test_a_long_run_of_emoji_is_one_phrase():
    assert chunks(tag("the " + "😀" * 2000 + " or it")) == [range(2001), range(2002, 2003)]
