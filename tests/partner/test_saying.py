from dataclasses import replace

import pytest

import regnb
from regnb.evaluation.building import build_partner
from regnb.partner.english import content, definite
from regnb.partner.models.parts import shared_parts
from regnb.partner.saying.choice import ranked
from regnb.partner.training.saying import game_slot

LONG = "a small red boat with white sails floating on the blue sea"


@pytest.mark.parametrize(
    ("words", "phrase"),
    [("orange cat", "the orange cat"), ("with a scarf", "the one with a scarf"), ("fluffy", "the fluffy one")],
)
def test_articles(words, phrase):
    assert definite(words) == phrase


def test_after_a_miss_it_keeps_its_words_and_adds_a_detail(drawings):
    partner = regnb.Partner(drawings)
    first = partner.reply(target="boat1").text
    partner.outcome("boat1", "boat4")
    second = partner.reply(target="boat1").text
    assert second.startswith(first) and content(second) > content(first)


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
    settings = regnb.Settings()
    assert build_partner(settings).choose(other, [changed]).equals(build_partner(settings).choose(sample, [mention]))
    # The same wrong link does mislead the variant that reads links.
    told = build_partner(settings, told=True)
    assert told.choose(other, [changed])["source"][0] == "detail" != told.choose(sample, [mention])["source"][0]


def test_the_system_refuses_dialogues_that_it_was_trained_on(agos):
    with pytest.raises(regnb.RegnbError, match="trained on dialogues of cars"):
        regnb.evaluate(["partner"], agos, "none", held_out="cars", mentions=1)


def test_it_names_the_detail_that_tells_a_picture_apart(drawings):
    details = {
        name: ["a boat on the sea", f"a boat with {sails} sails"]
        for name, sails in [("boat1", "white"), ("boat4", "black")]
    }
    partner = regnb.Partner({name: drawings[name] for name in details}, descriptions=details)
    assert partner.say("boat4") == "the boat with black sails"


def test_alone_it_never_says_only_what_a_rival_is_too(drawings):
    partner = regnb.Partner({name: drawings[name] for name in ("house1", "house2")})
    assert all(content(partner.reply(target=name).text) - {"hous"} for name in ("house1", "house2"))


def test_a_detail_loses_ground_once_it_is_another_pictures_name(drawings):
    red, blue = (regnb.Picture(name, drawings[name]) for name in ("house1", "house2"))
    shares = []
    for earlier in ([], ["the house with a door"]):
        slot = game_slot(shared_parts(), (red, blue), red, *earlier)
        slot = replace(slot, target=blue, descriptions=["a house with a door", "a blue house"])
        shares += [share for choice, share in ranked(slot) if "door" in choice.expression]
    assert shares[1] < shares[0]


def test_alone_it_shortens_what_has_worked(drawings):
    details = {
        "house2": ["a blue house with a brown door under the sky"],
        "boat4": ["a dark boat with big black sails"],
    }
    partner, said = regnb.Partner({name: drawings[name] for name in details}, descriptions=details), []
    for name in [*details] * 4:
        said.append(partner.reply(target=name).text)
        partner.outcome(name, name)
    for first, last in zip(said[:2], said[-2:], strict=True):
        assert content(last) < content(first) and len(last.split()) <= 4


def test_it_answers_a_question_by_looking(drawings):
    partner = regnb.Partner(drawings)
    assert partner.reply("is there a boat?", target="boat4").text.startswith("Yes")
    assert partner.reply("is there a giraffe in it?", target="boat4").text.startswith(("No", "There's no"))
    assert partner.reply("what colour is the dog?", target="boat4").text == "There's no dog in mine."
    assert "black" in partner.reply("huh? what colour are the sails?", target="boat4").text.lower()


def test_its_proposers_are_a_speaker_for_the_papers_steps(sample, tiny_listener):
    mention, settings = sample.only("houses").targets[1], regnb.Settings(speaker="partner")
    [beam] = regnb.build_speaker(settings).propose([mention], 3)
    assert beam[0].expression == build_partner(settings).choose(sample, [mention])["expression"][0]
    assert len(beam) > 1 and beam[0].logprob > beam[1].logprob and build_partner(settings).parts is shared_parts()
