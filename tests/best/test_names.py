import pytest

import regnb
from regnb.best.names import earlier_names, gloss, topic_nouns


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
