import regnb
from regnb.runs.controls import control_expressions, shuffle_histories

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
    said = control_expressions(corpus, corpus.targets, seed=0).set_index(["system", "mention"])["expression"]
    assert list(said["always-it"]) == ["it"] * 6
    assert said["long-caption"].to_dict() == {
        "1:2:1": "the big grey husky",
        "1:4:1": "the big grey husky",
        "2:1:1": "the poodle",
    }
    assert said["other-picture"].drop("2:1:1").to_dict() == {"1:3:1": "the husky", "1:4:1": "the poodle"}


def test_a_shuffled_history_has_the_same_earlier_messages_and_the_same_mention(sample):
    pairs = list(zip(sample.targets, shuffle_histories(sample.targets, seed=0), strict=True))
    for mention, shuffled in pairs:
        assert (shuffled.id, shuffled.expression, shuffled.context) == (mention.id, mention.expression, mention.context)
        assert set(shuffled.dialogue.messages[: mention.position]) == set(mention.dialogue.messages[: mention.position])
    assert any(mention.transcript() != shuffled.transcript() for mention, shuffled in pairs)
