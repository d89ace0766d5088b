import pytest

import regnb
import regnb.games
from regnb.partner.english import content
from regnb.partner.hearing.reading import question_in
from regnb.partner.models.finder import Found


@pytest.mark.parametrize("correction", ["no, wrong one", "no wait, the other one", "that's not it", "nope"])
def test_a_rejection_undoes_the_link_and_the_name(partner, correction):
    [first] = partner.hear("the red boat")
    partner.hear(correction)
    assert first.pictures == ("boat1",) and partner.names["boat1"] == []
    [second] = partner.hear("the red boat")
    assert second.pictures != ("boat1",) and second.chances["boat1"] < 0.01
    assert partner.say("boat1") != "the red boat"


@pytest.mark.parametrize(("message", "rejects"), [("my mistake", False), ("no, wrong one", True)])
def test_in_a_discussion_only_a_plain_correction_rejects(partner, message, rejects):
    partner.said("I like the blue house")
    partner.hear("I prefer the red boat")
    partner.hear(message)
    assert partner.names["boat1"] == ([] if rejects else ["the red boat"])


def test_the_other_one_is_the_next_best(partner):
    [first] = partner.hear("the boat")
    [second] = partner.hear("no wait, the other one")
    assert {*first.pictures, *second.pictures} == {"boat1", "boat4"}


def test_a_question_of_taste_is_no_puzzlement(partner):
    partner.said(words := partner.say("boat4"))
    partner.hear("which one do you like best?")
    assert partner.names["boat4"] == [words]


def test_after_a_puzzled_answer_it_says_something_new_and_drops_what_was_denied(drawings, details):
    details["boat4"] = ["a black boat with a red flag", "a black boat with a flag on top", "a black ship on the sea"]
    partner = regnb.Partner(drawings, descriptions=details | {"boat4": details["boat4"]})
    partner.said(first := partner.say("boat4"))
    denied = first.split()[-1]
    partner.hear(f"which one? there is no {denied}")
    second = partner.say("boat4")
    assert content(second) - content(first) and denied not in second and partner.names["boat4"] == []


def test_after_a_miss_it_says_something_new_until_it_is_understood(partner):
    said = []
    for picked in ("boat1", "boat1", "boat4", "boat4"):
        said.append(content(partner.reply(target="boat4").text))
        partner.outcome("boat4", picked)
    assert said[1] - said[0] and said[2] - said[1] - said[0] and said[3] <= said[2]


def test_it_tells_apart_the_pictures_that_a_vague_name_fits(partner):
    partner.hear("the house one")
    one, other = (partner.say(name, "Do you mean") for name in ("house1", "house2"))
    assert "red" in one and "blue" in other


def test_ruling_a_picture_out_does_not_part_the_views(partner):
    partner.show(["house1", "house2", "boat1"])
    partner.hear("Have a look at the red boat")
    partner.show(["house1", "house2", "boat1", "boat4"])
    assert not partner._conversation.memory.apart
    assert partner.hear("Have a look at the black boat")[0].pictures == ("boat4",)


@pytest.mark.parametrize(("answer", "place"), [("the first", 0), ("the second one", 1), (None, 1)])
def test_it_asks_when_unsure_and_understands_the_answer(partner, answer, place):
    asked = partner.reply("a house")
    assert asked.pick is None and set(asked.options) == {"house1", "house2"} and ", or " in asked.text
    turn = partner.reply(answer or {"house1": "the red one", "house2": "the blue one"}[asked.options[place]])
    assert turn.pick == asked.options[place]


def test_it_picks_when_sure_and_at_the_latest_after_two_questions(partner):
    assert partner.reply("the boat with black sails").pick == "boat4"
    assert partner.reply("yes, that's it").pick is None and partner.reply("hello, how are you?").pick is None
    first, second, third = (partner.reply(message) for message in ("the colourful drawing", "neither", "hmm"))
    assert (first.pick, second.pick) == (None, None) and third.pick in second.options


def test_it_does_not_ask_the_same_question_twice(partner):
    assert partner.reply("a house").options and partner.reply("a house").pick


def test_a_rejected_pick_is_not_made_again(partner):
    picks = [partner.reply("the boat with black sails").pick]
    for _ in range(2):
        picks.append(partner.reply("no, wrong one").pick or partner.reply("").pick)
    assert len(set(picks)) == 3 and None not in picks


def test_an_outcome_ties_the_whole_description_to_what_was_meant(partner):
    partner.hear("the grumpy one")
    partner.said("do you mean the red house?")
    partner.hear("no, the tall grandmother")
    partner.outcome(meant="boat1", picked="house2")
    assert partner.names["boat1"] == ["the grumpy one", "the tall grandmother"]
    assert partner.reply("grumpy").pick == "boat1"
    texts = list(partner.transcript()["text"])
    assert texts[:3] == [
        "[the grumpy one](boat1)",
        "do you mean [the red house](house1)?",
        "no, [the tall grandmother](boat1)",
    ]


def test_as_director_it_answers_guesses(partner):
    first = partner.reply(target="house2").text
    assert partner.reply("do you mean the blue house?", target="house2").text == "Yes."
    assert partner.reply("the red house, or the blue house?", target="house2").text == "the blue house"
    assert partner.reply("I see a house twice. The red one or the blue one?", target="house2").text == "the blue one"
    wrong = partner.reply("do you mean the red boat?", target="house2").text
    assert wrong.startswith("No, ") and content(wrong[4:]) - content(first)


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("which side is the tree on?", "which side is the tree on?"),
        ("whose lap is it on", "whose lap is it on?"),
        ("can you tell me what colour the roof is?", "what colour the roof is?"),
        ("the sails are what colour?", "the sails are what colour?"),
        ("which one is it?", ""),
        ("which house do you mean?", ""),
    ],
)
def test_an_open_question_is_no_guess(message, question):
    assert question_in(message, Found([])) == question


def test_two_partners_play_a_game_that_names_and_order_do_not_change(drawings, renamed, tmp_path):
    folder, old = renamed(list(drawings.values()))
    board = regnb.games.load_boards(None, folder)[0]
    original = type(board)("", tuple(regnb.Picture(name, path) for name, path in drawings.items()))
    one, other = (regnb.play_games("partner", "partner", [own], rounds=2) for own in (original, board))
    played = ["expression", "target", "pick"]
    assert one["accuracy"].all() and one[played].equals(other[played].replace(old))


def test_a_picture_that_got_a_no_can_still_be_described(partner):
    assert set(partner.reply("a house").options) == {"house1", "house2"}
    partner.hear("neither")
    assert partner.reply("the house with blue walls").pick == "house2"


def test_it_shows_its_doubt_and_takes_small_talk_in_its_stride(partner):
    assert partner.reply("hi there!").text.startswith("Hello")
    assert partner.reply("the boat with black sails").text == "Got it."
    assert partner.reply("thanks!").text == "You're welcome."
    partner.outcome("boat4", "boat4")
    assert partner.reply("a house").options and partner.reply("").text != "Got it."
