import numpy as np
import pandas as pd
import pytest

import regnb
from regnb.partner import hear_corpus, span_f1
from regnb.partner.memory.state import KEPT
from regnb.partner.models.cards import SHIPPED, has_seen
from regnb.partner.models.finder import INSIDE, ONE, OUTSIDE, PIECE, best_tags
from regnb.partner.models.parts import shared_parts


def heard(partner, text):
    return [(text[found.start : found.end], *found.pictures) for found in partner.hear(text)]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("the red boat lol", ["the red boat"]),
        ("that tall one tbh 😅", ["that tall one"]),
        ("I like the husky🐺, it looks fast", ["the husky", "it"]),
        ("woman on bench w/ umbrella", ["woman on bench w/ umbrella"]),
        ("hey, how is your day going?", []),
        ("😅", []),
        (" ", []),
        ("https://example.org/red-house.html @name", []),
        ("the red house :slightly_smiling_face:", ["the red house"]),
        ("brb, door", []),
        ("I like ‘the red house’", ["the red house"]),
        ("the house by the cafe\u0301", ["the house by the cafe\u0301"]),
        ("I like the red house and the green boat", ["the red house", "the green boat"]),
    ],
)
def test_spans_in_chat_as_people_type_it(text, spans):
    assert [text[span.start : span.end] for span in shared_parts().finder.find(text).spans] == spans


def test_a_mention_begins_before_it_goes_on():
    chances = np.array([[0.3, 0.2, 0.0, 0.5], [0.1, 0.0, 0.0, 0.9], [0.9, 0.0, 0.0, 0.1]])
    assert best_tags(np.log(chances + 1e-9)) == [ONE, INSIDE, OUTSIDE]


def test_it_follows_names_pronouns_and_groups(drawings):
    partner = regnb.Partner(drawings)
    assert heard(partner, "I like the blue house, it looks calm") == [("the blue house", "house2"), ("it", "house2")]
    partner.said("yes, and then the red boat")
    assert heard(partner, "ok, that one is nice") == [("that one", "boat1")]
    assert heard(partner, "I like both boats") == [("both boats", "boat1", "boat4")]
    assert partner.names == {"house1": [], "house2": ["the blue house"], "boat1": ["the red boat"], "boat4": []}


def test_it_follows_a_private_name(drawings):
    partner = regnb.Partner(drawings)
    partner.hear("I like the blue house. Let's call it Gertrude")
    partner.hear("the red boat")
    assert heard(partner, "Gertrude") == [("Gertrude", "house2")]


@pytest.mark.parametrize(
    ("messages", "meant"),
    [
        (["the house that is not red"], ["house2"]),
        (["the boat, not the black one"], ["boat1"]),
        (["the one with a boat", "it has black sails"], ["boat4"]),
        (["the one with a boat", "it is red"], ["boat1"]),
        (["I like the red house and the black boat", "They both look great"], ["house1", "boat4"]),
        (["black pirate ship / blue house with a door"], ["boat4", "house2"]),
        (["a house with blue walls and a brown door"], ["house2"]),
        (["the red house", "and the black boat", "I want the two of them"], ["house1", "boat4"]),
        (["the bleu huose"], ["house2"]),
        (["the red house", "Although it looks scary, I pick the black boat"], ["boat4", "boat4"]),
        (["the red house", "GIF omitted", "https://example.org/blue-boat.html", "I love it"], ["house1"]),
    ],
)
def test_what_people_really_type(drawings, messages, meant):
    partner = regnb.Partner(drawings)
    found = [partner.hear(message) for message in messages][-1]
    assert sorted(name for reference in found for name in reference.pictures) == sorted(meant)
    assert all(reference.chances.keys() == drawings.keys() for reference in found)


def test_a_mention_across_the_finders_seam_stays_whole():
    for filler in (PIECE - 44, PIECE - 4):
        text = ("ok , " * filler)[: 5 * filler // 2] + " I like the boat with the black sails. " + "ok , " * 50
        spans = shared_parts().finder.find(text).spans
        assert [text[span.start : span.end] for span in spans] == ["the boat with the black sails"]


def test_another_language_is_said_back_as_it_was(drawings):
    partner = regnb.Partner(drawings)
    partner.hear("la maison avec les murs bleus")
    partner.outcome("house2", "house2")
    assert partner.say("house2", "I pick") == "la maison avec les murs bleus"


def test_hear_corpus_has_a_row_for_each_mention_and_each_stray_span(write_corpus, drawings):
    table = "dialogue,speaker,text\n1,A,I like [the blue house](house2)\n1,B,and the red boat\n1,A,[hello](boat4)"
    heard = hear_corpus(regnb.load_corpus(write_corpus(table), drawings["house1"].parent))
    assert heard[["position", "target", "exact", "right"]].to_numpy().tolist() == [
        [0, True, True, True],
        [1, False, False, False],
        [2, True, False, False],
    ]


def test_span_f1():
    rows = [("a", True, True), ("b", True, False), ("c", False, True), (None, False, False)]
    heard = pd.DataFrame(rows, columns=["mention", "exact", "right"])
    assert (span_f1(heard), span_f1(heard, with_pictures=True)) == pytest.approx((4 / 6, 2 / 6))


def test_a_picture_out_of_play_is_none_and_a_newcomer_takes_its_name(drawings):
    partner = regnb.Partner(drawings)
    partner.show(["house1", "house2"])
    assert heard(partner, "do you have a boat with black sails?") == [("a boat with black sails",)]
    partner.show(["house1", "boat4"])
    assert partner.names["boat4"] == ["a boat with black sails"]


def test_memory_does_not_grow_with_the_dialogue(drawings):
    partner = regnb.Partner(drawings)
    for _ in range(3 * KEPT):
        partner.hear("the red boat")
    assert len(partner._conversation.memory.names) == KEPT


def test_bad_input_is_named(drawings, tmp_path):
    partner = regnb.Partner(drawings)
    assert partner.hear("") == []
    with pytest.raises(regnb.RegnbError, match="no picture 'boat9'; the nearest id is 'boat"):
        partner.show(["boat9"])
    with pytest.raises(regnb.RegnbError, match="must be text"):
        partner.hear(None)
    with pytest.raises(regnb.RegnbError, match="no pictures"):
        regnb.Partner(tmp_path)
    (tmp_path / "cut.png").write_bytes(b"not a picture")
    with pytest.raises(regnb.RegnbError, match="cut.png: cannot be read"):
        regnb.Partner(tmp_path)
    with pytest.raises(regnb.RegnbError, match="gone.png: there is no such file"):
        regnb.Partner({"gone": tmp_path / "gone.png"})


def test_the_shipped_parts_are_small_and_never_saw_the_held_out_sets(agos, photobook):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15_000_000
    assert {d.set for d in agos.dialogues + photobook.dialogues if not has_seen(d)} == {"dogs", "test"}
    assert not any(map(has_seen, agos.only("dogs").dialogues + photobook.only("test").dialogues))
