import random

import regnb
from regnb.evaluation.judges import questions_of
from regnb.evaluation.systems.controls import shuffled

CHAT = """\
dialogue,set,speaker,text
1,dogs,A,"[the husky](dog3 ""the big grey husky"")"
1,dogs,B,[it](dog3) runs
1,dogs,A,and [the poodle](dog4)
1,dogs,B,[the husky with the very long tail](dog3)
2,dogs,A,[that one](dog4)
3,pets,A,[the small one](dog4)
"""


def test_controls_borrow_within_the_set_and_never_from_later_in_the_dialogue(write_corpus):
    corpus = regnb.load_corpus(write_corpus(CHAT))
    scores = regnb.evaluate(["long-caption", "other-picture", "last-name"], corpus, "none")
    said = scores.groupby("system")["expression"].agg(list)
    grey, small = "the big grey husky", "the small one"
    assert said["long-caption"] == [grey, grey, "the poodle", grey, "the poodle", small]
    assert said["other-picture"][:4] == ["", "", "the husky", "the poodle"] and said["other-picture"][5] == ""
    assert said["last-name"] == ["the husky", "the husky", "the poodle", "the husky", "that one", small]


def test_a_shuffled_history_has_the_same_earlier_messages_and_the_same_mention(sample):
    questions = questions_of(sample, sample.targets, ["it"] * len(sample.targets))
    pairs = [(question.mention, shuffled(question, random.Random(0)).mention) for question in questions]
    for mention, other in pairs:
        assert (other.id, other.expression, other.context) == (mention.id, mention.expression, mention.context)
        assert set(other.dialogue.messages[: mention.position]) == set(mention.dialogue.messages[: mention.position])
    assert any(mention.transcript() != other.transcript() for mention, other in pairs)


def test_shuffled_messages_take_their_links_along(sample):
    [question] = questions_of(sample, sample.targets[5:6], ["it"])
    before, after = (
        [(m.expression, m.referents) for m in q.earlier] for q in (question, shuffled(question, random.Random(0)))
    )
    assert before != after and set(before) == set(after)
