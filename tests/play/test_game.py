"""The game through its routes, with quick players."""

import gc
import json
import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest

from regnb.play.live import FIRST_MOVE, TURN_SECONDS


def texts(state):
    return [line["text"] for line in state["lines"]]


def wait_for_turns():
    for thread in threading.enumerate():
        if "_take_turn" in thread.name:
            thread.join()


def actions(served):
    return [action for entry in served.store.entries() for action in served.store.game(entry).actions]


def test_a_game_in_both_roles_ends_with_results_questions_and_the_code(host):
    served = host(rounds=4)
    ann = served.person()
    assert "Write nothing about" in served.app.test_client().get("/").text
    assert "Describe the framed" in ann.state["prompt"]
    ann.rate()  # too early
    assert ann.play()["over"] and served.store.ratings(1) == {}
    end = " ".join(ann.client.get(ann.sitting).text.split())
    assert "<td>3</td><td>you</td> <td>4 of 4</td><td>3.0</td>" in end
    assert "<td>4</td><td>your partner</td> <td>4 of 4</td><td>1.0</td>" in end
    assert "<li>a red square</li> <li>red</li> <li>a red square</li> <li>red</li>" in end
    assert "completion code" not in end and ann.rate(6).status_code == 400
    assert "Your completion code is" in ann.rate(4).text and ann.rate(1).status_code == 200
    assert served.store.ratings(1) == {"understood": 4, "adapted": 4, "natural": 4}
    assert "already finished this study" in served.app.test_client().get("/?participant=ann").text


def test_without_participants_the_game_opens_at_once_and_can_be_played_again(host, two_boards):
    served = host(participants=False, source=two_boards, rounds=1)
    ann = served.person()
    first = ann.colours
    assert ann.client.get("/").location == ann.sitting and not (served.folder / "consent.md").exists()
    ann.play()
    assert 'href="./?after=1">Play again' in ann.client.get(ann.sitting).text
    ann.address = ann.client.get("/?after=1").location.replace("sitting-", "game-")
    assert (set(first), set(ann.colours)) == ({"red", "green"}, {"blue", "white"})


def test_a_matcher_may_ask_three_times_and_sees_a_miss(host):
    ann = host(role="matcher").person()
    meant = [colour in texts(ann.state)[-1] for colour in ann.colours].index(True) + 1
    assert "3 questions left" in ann.state["prompt"]
    assert [ann.do("say", "which?").status_code for _ in range(4)] == [200, 200, 200, 409]
    assert ann.state["may"] == ["pick"] and ann.do("pick", 5).status_code == 409
    ann.do("pick", meant % 4 + 1)
    assert f"You picked {meant % 4 + 1}. It was picture {meant}." in texts(ann.state)


def test_nothing_tells_a_matcher_the_target(host):
    """Whichever picture is meant, the page differs only in the partner's words."""
    served, pages, described = host(role="matcher", participants=False), set(), set()
    for _ in range(8):
        person = served.person()
        state = person.state
        described.add(state["lines"].pop()["text"])
        page = json.dumps(state) + person.client.get(person.sitting).text.partition("</header>")[2]
        pages.add(page.replace(person.sitting.removeprefix("sitting-"), ""))
        assert b"secret" not in person.client.get(state["pictures"][0]).data
    assert len(described) > 1 and len(pages) == 1 and "secret" not in pages.pop()


def test_thoughts_are_by_the_persons_numbers(host):
    ann = host(participants=False).person()
    target = ann.state["target"]
    state = ann.play(1)
    assert state["lines"][-1]["chances"] == {str(number): float(number == target) for number in range(1, 5)}
    assert state["names"][str(target)] == [f"a {ann.colours[target - 1]} square"]


def test_participants_get_no_thoughts(host):
    state = host().person().play(1)
    assert not state["names"] and "chances" not in json.dumps(state)


def test_a_move_counts_once(host):
    served = host()
    ann = served.person()
    step = ann.state["step"]
    assert [ann.do("say", text, step).status_code for text in ("red", "red", "blue")] == [200, 200, 409]
    step = ann.play(3)["step"]
    assert [ann.do("pick", number, step).status_code for number in (1, 1, 2)] == [200, 200, 409]
    assert ann.state and [action.side for action in actions(served)].count("A") == 5


def test_a_restart_brings_the_player_up_to_date(host):
    before = host().person().play(4)
    served = host(opened=False)
    [visit] = served.store.visits()
    assert served.app.test_client().get(f"/game-{visit.token}").json == before
    served.lobby.open(served.given)
    ann = served.person("bo")
    ann.address = f"game-{visit.token}"
    assert ann.play(1)["lines"][-1]["text"] in ann.colours  # a new player would say "the red one"


def test_a_move_that_cannot_be_saved_is_not_acknowledged(host):
    served = host()
    ann = served.person()
    before = ann.state
    with closing(sqlite3.connect(served.store.path, isolation_level=None)) as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON actions BEGIN SELECT RAISE(FAIL, 'the disk is full'); END")
        assert ann.do("say", "red").status_code == 503 and ann.state == before
        other.execute("DROP TRIGGER full")
    assert ann.do("say", "red").status_code == 200


def test_long_empty_and_flooding_messages_are_refused(host):
    served = host(role="director")
    ann = served.person()
    assert "at most 500" in ann.do("say", "x" * 501).json["refused"]
    assert "Write something" in ann.do("say", " \x00\n").json["refused"] and actions(served) == []
    assert [ann.do("say", "hm").status_code for _ in range(11)] == [200] * 10 + [409]
    served.clock.now += 10
    assert ann.do("say", "x" * 500).status_code == 200


def test_a_failed_turn_can_be_tried_again_and_then_skipped(host, plain, monkeypatch):
    served = host(["Fragile"])
    ann = served.person()
    ann.do("say", "boom")
    assert ann.state["may"] == ["retry"] and "could not answer" in ann.state["prompt"]
    ann.do("retry")
    assert ann.state["may"] == ["retry", "skip"] and "out of order" not in json.dumps(ann.state)
    ann.do("skip")
    assert ann.state["may"] == ["say"] and texts(ann.state)[-1].startswith("Skipped.")
    ann.do("say", "boom, red")
    assert ann.state["may"] == ["retry"]
    monkeypatch.delattr(plain.Fragile, "reply")
    ann.do("retry")
    assert ann.play()["over"] and actions(served)[3].pick == "secret-red"


def test_a_player_that_exits_has_failed_and_one_that_names_no_picture_has_missed(host):
    served = host(["Fragile"])
    ann, bo = served.person(), served.person("bo")
    ann.do("say", "exit"), bo.do("say", "mumble")
    assert ann.state["may"] == ["retry"] and texts(bo.state)[-1].startswith("No pick.")
    assert not any(action.failure for action in actions(served))


@pytest.fixture
def go(plain, monkeypatch):
    monkeypatch.setattr(plain.Hanging, "go", event := threading.Event())
    yield event
    event.set()


def test_turns_that_hang_hold_up_nobody_and_can_be_given_up(host, go):
    served = host(["Hanging"], role="director", rounds=1)
    stuck = [served.person(f"p{number}") for number in range(5)]
    for person in stuck:
        person.do("say", "wait, red")
    assert served.person().play()["over"]
    patient, other = stuck[:2]
    assert patient.now["may"] == []
    served.clock.now += TURN_SECONDS + 1
    assert patient.now["may"] == other.now["may"] == ["retry"]
    other.do("retry")
    served.clock.now += TURN_SECONDS + 1
    other.do("skip")
    go.set()
    wait_for_turns()
    assert [len(texts(person.state)) for person in (patient, other)] == [3, 3]
    assert "Skipped" in texts(other.state)[-1] and "Skipped" not in texts(patient.state)[-1]


@pytest.mark.parametrize("role", ["director", "matcher"])
def test_a_finished_games_player_is_let_go(host, plain, role):
    plain.Passing = type("Passing", (plain.Colours,), {})
    served = host(["Passing"], role=role, rounds=1)
    assert served.person().play()["over"]
    wait_for_turns()
    gc.collect()
    assert not [thing for thing in gc.get_objects() if type(thing) is plain.Passing]


@pytest.mark.parametrize(("role", "told"), [("director", [1, 0]), ("matcher", [0, 1]), ("both", [1, 1])])
def test_the_instructions_are_for_the_persons_role(host, role, told):
    page = host(role=role).app.test_client().get("/").text
    assert [page.count(words) for words in ("You describe", "Your partner describes")] == told
    assert "three questions" in page and "{%" not in page


def test_the_page_counts_what_the_player_has_still_to_look_at(host, plain, monkeypatch):
    monkeypatch.setattr(plain.Looker, "looked", [])
    served = host(["Looker"], opened=False)
    ann = served.person()
    assert "being sorted" in ann.now["prompt"]
    served.lobby.open(served.given)
    assert ann.now["note"] == "Your partner has 4 pictures still to look at."
    ann.play(3)  # which needs no look
    ann.do("say", "red")
    while ann.now["target"]:
        pass
    assert ann.now["prompt"] == "Your partner has 4 pictures still to look at."
    assert served.lobby.look() and not served.lobby.look() and sorted(plain.Looker.looked) == sorted(plain.COLOURS)
    assert "pick" in ann.state["may"] and not ann.state["note"]


def test_a_look_that_hangs_is_given_up(host, plain, go, monkeypatch, caplog):
    monkeypatch.setattr(plain.Looker, "look", lambda self, pictures: go.wait())
    monkeypatch.setattr("regnb.play.lobby.LOOK_SECONDS", 0)
    monkeypatch.setattr("regnb.play.lobby.LOOKS_AT_ONCE", 1)
    served = host(["Looker"], role="matcher", rounds=1)
    ann = served.person()
    assert "4 pictures still to look at" in ann.now["prompt"]
    assert served.lobby.look() and not served.lobby.look() and "looks ahead no more" in caplog.text
    assert ann.play()["over"]


def test_newcomers_wait_in_order_until_a_game_ends_or_goes_idle(host):
    served = host(places=1, rounds=1)
    ann, bo, cy = map(served.person, ("ann", "bo", "cy"))
    assert ann.state["may"] and "You are next" in bo.now["prompt"] and "1 is before you" in cy.now["prompt"]
    ann.play()
    assert "All places are taken" in cy.now["prompt"] and bo.state["may"]
    bo.play(1)
    served.clock.now += 179
    assert "You are next" in cy.now["prompt"]
    served.clock.now += 2
    assert cy.state["may"] and bo.play()["over"]


@pytest.mark.parametrize("role", ["director", "matcher"])
def test_visitors_who_never_move_soon_give_up_their_places(host, role):
    served = host(places=2, role=role)
    assert all(served.person(name).state["may"] for name in ("ann", "bo"))
    cy = served.person("cy")
    assert "You are next" in cy.now["prompt"]
    served.clock.now += FIRST_MOVE
    assert cy.state["may"]


def test_players_and_their_boards_fill_evenly(host, two_boards):
    served = host(["Colours", "Other"], source=two_boards)
    for number in range(8):
        assert served.person(f"p{number}").state["may"]
        counts = Counter(entry.player for entry in served.store.entries())
        assert max(counts.values()) == number // 2 + 1
    assert list(Counter((entry.player, entry.board) for entry in served.store.entries()).values()) == [2] * 4


def test_a_sitting_keeps_its_player_over_several_boards(host, two_boards):
    served = host(["Colours", "Other"], source=two_boards, boards=2, rounds=1)
    ann = served.person()
    step = ann.play(2)["step"]
    ann.do("next", step=step), ann.do("next", step=step)
    assert ann.state["heading"] == "Board 2 of 2, round 1 of 1" and ann.play()["over"]
    first, second = served.store.entries()
    assert (first.board, second.board) == ("b1", "b2") and first.player == second.player
    assert ann.client.get(ann.sitting).text.count("<img") == 4


@pytest.mark.parametrize("path", ["game-1", "picture-{}-1-5", "picture-{}-2-1", "pictures/secret-red.png", "play.json"])
def test_nothing_else_is_served(host, path):
    ann = host().person()
    assert ann.state and ann.client.get(path.format(ann.sitting.removeprefix("sitting-"))).status_code == 404
