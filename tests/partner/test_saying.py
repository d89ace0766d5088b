from dataclasses import replace

import pytest

import regnb
from regnb.corpus import Candidate
from regnb.partner.captions import noun_phrase
from regnb.partner.shortening import shorter_forms
from regnb.stages import Stages
from regnb.systems.partner import replaying

LONG = "a small red boat with white sails floating on the blue sea"


@pytest.mark.parametrize(
    ("name", "among", "never"),
    [
        ("a man in a blue shirt riding a green bike", "man riding a green bike", "man riding"),
        ("the boy with a woman sitting on the back", "boy with a woman", "boy sitting on the back"),
        ("the other small grey one again?", "grey one", "other small grey one"),
        ("a girl w/ a kite in front of a barn", "girl with a kite", "girl with a kite in front"),
        ("a bike with a boy on the back near a wall", "bike with a boy on the back", "bike with a boy near a wall"),
        ("a woman is holding a cake, she has a hat", "woman holding a cake", "woman holding a cake, she has a hat"),
        ("a light blue old bus", "light blue old bus", "light old bus"),
        ("a red car parked by a wall", "red car", "red car parked"),
    ],
)
def test_a_name_is_cut_only_where_it_stays_true(name, among, never):
    forms = set(shorter_forms(name))
    assert among in forms and never not in forms


@pytest.mark.parametrize(
    ("caption", "phrase"),
    [
        (Candidate("a cat that is sitting on a sofa, possibly at home"), "cat sitting on a sofa"),
        (Candidate("a bus parked on a street with a tall", finished=False), "bus parked on a street"),
        (Candidate('a red shop with a sign "Opem"'), "red shop"),
        (Candidate("a street scene with a man on a bike, wearing a cap"), "man on a bike wearing a cap"),
        (Candidate("a train with the number 4012 on it"), "train"),
        (Candidate("a giraffe in what appears to be a zoo"), "giraffe"),
        (Candidate("a woman in the process of cutting a cake in the foreground"), "woman cutting a cake"),
    ],
)
def test_a_caption_loses_its_guesses(caption, phrase):
    assert noun_phrase(caption) == phrase


def test_a_first_mention_describes_so_that_another_partner_finds_it(drawings):
    partner, other = regnb.Partner(drawings), regnb.Partner(drawings)
    words = partner.say("boat1", lead="I'd pick")
    assert "boat" in words and [found.pictures for found in other.hear(f"I'd pick {words}")] == [("boat1",)]
    assert not any(partner.names.values())
    partner.said(f"I'd pick {words}")
    assert partner.names["boat1"] == [words]


def test_it_takes_up_the_other_sides_name_and_shortens_it(drawings):
    partner = regnb.Partner(drawings)
    partner.hear(f"I like {LONG}")
    lengths = []
    for _ in range(4):
        partner.hear("and the blue house?")
        words = partner.say("boat1", lead="I prefer")
        assert set(words.split()) <= {"the", "one", *LONG.split()}
        partner.said(f"I prefer {words}")
        lengths.append(len(words.split()))
    assert lengths == sorted(lengths, reverse=True) and lengths[-1] <= len(LONG.split()) / 2


def test_a_name_grows_when_a_new_picture_fits_it_too(drawings):
    partner = regnb.Partner(drawings)
    partner.show(["house1", "boat4"])
    for message in ("the boat with black sails", "the house", "the boat", "the house", "the boat", "the house"):
        partner.hear(message)
    assert partner.say("boat4", lead="I'd pick") == "the boat"
    partner.show(["house1", "boat4", "boat1"])
    assert "black" in partner.say("boat4", lead="I'd pick")


def test_only_the_picture_in_focus_gets_a_pronoun(drawings):
    partner = regnb.Partner(drawings)
    partner.hear("the red boat?")
    partner.hear("I like the blue house")
    assert partner.say("house2", lead="ok, let's pick") in ("it", "that one")
    assert partner.say("house2", lead="yes, because of") == "its"
    assert partner.say("boat1", lead="ok, let's pick") == "the red boat"
    assert partner.say(["boat1", "house2"], lead="I like") == "the red boat and the blue house"
    partner.said("I like the red boat")  # not what was offered last
    assert partner.say("house2", lead="and then") == "the blue house"


def test_the_system_reads_neither_links_nor_later_text(sample):
    mention = sample.only("houses").targets[1]
    messages = mention.dialogue.messages
    cut = replace(messages[1], text=messages[1].text[: mention.start] + "the giraffe")
    dialogue = replace(mention.dialogue, messages=(messages[0], cut))
    changed = replace(mention, dialogue=dialogue)
    wrong = replace(sample.mentions[0], dialogue=dialogue, referents=(mention.context[0],))
    other = regnb.Corpus("changed", (dialogue,), (wrong, changed))
    stages = Stages(regnb.Settings(), sample)
    assert replaying(stages).choose(other, [changed]).equals(replaying(stages).choose(sample, [mention]))
    # The same wrong link does mislead the variant that reads links.
    told = replaying(stages, told=True)
    assert told.choose(sample, [mention])["source"][0] == "pronoun" != told.choose(other, [changed])["source"][0]


def test_the_system_refuses_dialogues_that_it_was_trained_on(agos):
    with pytest.raises(regnb.RegnbError, match="trained on dialogues of cars"):
        regnb.evaluate(["partner"], agos, "none", held_out="cars", mentions=1)
