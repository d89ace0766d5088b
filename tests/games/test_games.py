import json
import random
import shutil

import pandas as pd
import pytest

import regnb
from regnb import RegnbError, Reply
from regnb.cli import main
from regnb.games import by_round
from regnb.games.boards import load_boards
from regnb.games.game import QUESTIONS, Game, Seat
from regnb.games.record import as_corpus, trials_of

TABLE = """dialogue,speaker,round,text,context
one,A,1,[a red thing](red),red|green|blue
one,A,1,[it](red) is [bright red](red),red|green|blue
one,A,1,[a green thing](green),red|green|blue
one,A,2,[red](red),red|green|blue
two,A,1,[=white <b>](white),red|white
"""


def matcher(reply):
    class Matcher:
        def __init__(self, pictures):
            self.numbers = list(pictures)

        def reply(self, message, target=None):
            return reply(self, message)

        def outcome(self, meant, picked):
            pass

    return Matcher


def test_each_picture_is_the_target_once_a_round_in_orders_that_directors_share(board, colours):
    trials = regnb.play_games({"one": colours, "two": colours}, colours, pictures=board, rounds=3)
    one, two = (own.groupby("round")["target"].agg(tuple).tolist() for _, own in trials.groupby("director"))
    assert one == two and len(set(one)) > 1 and {frozenset(order) for order in one} == {frozenset(one[0])}
    assert len(one[0]) == 4 and trials["accuracy"].all() and set(trials["words"]) == {3}
    assert list(regnb.play_games(colours, colours, pictures=board, rounds=3, seed=1)["target"]) != list(sum(one, ()))


def test_a_side_gets_its_own_order_words_and_outcomes_and_no_name(board, colours):
    director = type("Director", (colours,), {"told": []})
    trials = regnb.play_games(director, colours, pictures=board, rounds=1)
    theirs, ours = director.told[0], colours.told[0]
    assert list(ours) == list(theirs) == ["1", "2", "3", "4"] and ours != theirs
    assert not any(name in path.name for path in ours.values() for name in trials["target"])
    numbers = [colours(ours).numbers[name] for name in trials["target"]]
    assert colours.told[1:9:2] == [(words, None) for words in trials["expression"]]
    assert colours.told[2:9:2] == [(number, number) for number in numbers]


def test_a_matcher_that_guesses_scores_one_in_four(board, colours):
    chooser = random.Random(0)
    for guess in (lambda self, _: Reply(pick=chooser.choice(self.numbers)), lambda self, _: Reply(pick="1")):
        trials = regnb.play_games(colours, matcher(guess), pictures=board, rounds=100)
        assert trials["accuracy"].mean() == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize(
    ("reply", "cause", "questions"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError", 0),
        (lambda *_: Reply(pick="red"), "no picture on the board", 0),
        (lambda *_: None, "gave a NoneType", 0),
        (lambda *_: "x" * 10_001, "at most 10000", 0),
        (lambda *_: "which?", f"after {QUESTIONS} questions", QUESTIONS),
    ],
)
def test_a_player_that_fails_loses_the_trial(board, colours, warnings, reply, cause, questions):
    trials = regnb.play_games(colours, matcher(reply), pictures=board, rounds=1)
    assert list(trials["accuracy"]) == [0] * 4 and set(trials["questions"]) == {questions}
    assert "4 of 4 trials were lost" in warnings()[0] and cause in warnings()[0]


def test_recorded_follows_each_chain_to_its_end_and_does_not_answer(board, colours, tmp_path):
    (tmp_path / "chat.csv").write_text(TABLE)
    asking = matcher(lambda self, message: "which?" if message else Reply(pick="1"))
    trials = regnb.play_games("recorded", asking, tmp_path / "chat.csv", pictures=board)
    assert sorted(zip(trials["board"], trials["round"], trials["expression"], strict=True)) == [
        ("one", 1, "a green thing"),
        ("one", 1, "a red thing"),
        ("one", 2, "red"),
        ("two", 1, "=white <b>"),
    ]
    assert [len(pictures) for pictures in trials["pictures"]] == [3, 3, 3, 2] and set(trials["questions"]) == {1}


def test_a_killed_run_goes_on_after_its_last_whole_game(board, colours, tmp_path):
    (tmp_path / "chat.csv").write_text(TABLE)
    heard, fatal = [], {"the white one"}

    def reply(self, message):
        heard.append(message)
        if message in fatal:
            raise KeyboardInterrupt
        return Reply(pick="1")

    with pytest.raises(KeyboardInterrupt):
        regnb.play_games(colours, matcher(reply), tmp_path / "chat.csv", pictures=board, rounds=1)
    heard.clear(), fatal.clear()
    resumed = regnb.play_games(colours, matcher(reply), tmp_path / "chat.csv", pictures=board, rounds=1)
    assert sorted(heard) == ["the red one", "the white one"]
    assert resumed.equals(regnb.play_games(colours, matcher(reply), tmp_path / "chat.csv", pictures=board, rounds=1))
    assert len(heard) == 2 + 5


def test_a_player_that_joins_a_game_under_way_is_told_all_of_it(board, colours):
    game = Game(load_boards(None, board, chains=False)[0], rounds=2, swapping=True)
    first, second = (type("Own", (colours,), {"told": []}) for _ in range(2))
    seats = {"A": Seat(game, "A", first), "B": Seat(game, "B", colours)}
    while side := game.turn:
        game.act(seats[side].reply())
    seats["A"].follow(), Seat(game, "A", second).follow()
    assert first.told == second.told and [trial.director for trial in game.trials] == [*"AAAABBBB"]


def test_the_command_leaves_a_corpus_and_refbanks_table(board, tmp_path, capsys, tiny_judge):
    (tmp_path / "chat.csv").write_text(TABLE)
    shutil.copytree(board, tmp_path / "pictures")
    out, options = tmp_path / "out", ["--boards", str(tmp_path / "chat.csv"), "--matcher", tiny_judge]
    assert main(["games", "--director", "recorded", *options, "--output", str(out), "--json"]) == 0
    rounds = json.loads(capsys.readouterr().out)
    assert [(row["round"], row["n"], round(row["words"], 2)) for row in rounds] == [(1, 3, 2.67), (2, 1, 1)]
    trials, saved = regnb.read_results(out / "games.jsonl"), regnb.load_corpus(out / "games.csv")
    assert [(m.expression, m.target.id) for m in saved.targets] == list(
        trials[["expression", "target"]].itertuples(False)
    )
    assert list(by_round(trials)["accuracy"].round(6)) == pytest.approx([row["accuracy"] for row in rounds])
    assert list(pd.read_csv(out / "games.csv")["pick"]) == list(trials["pick"])
    refbank = pd.read_csv(out / "refbank.csv").query("game_id == 'game2'")
    assert refbank[["action_type", "role", "option_set", "rep_num"]].to_numpy().tolist() == [
        ["message", "describer", "red;white", 1],
        ["selection", "matcher", "red;white", 1],
    ]
    compare = ["compare", "always-it", "--corpus", str(out / "games.csv"), "--judge", "none"]
    assert main(["check", str(out / "games.csv")]) == main([*compare, "--output", str(tmp_path / "compared")]) == 0
    build = ["study", "build", str(tmp_path / "compared/choices.jsonl"), "--corpus", str(out / "games.csv")]
    assert main([*build, "--output", str(tmp_path / "study")]) == 0


@pytest.mark.parametrize(
    ("director", "other", "options", "message"),
    [
        ("bare", "bare", {}, "can only match"),
        ("recorded", "recorded", {}, "can only direct"),
        ("recorded", "bare", {}, "has no words"),
        ("partner", "folowing", {}, "Did you mean 'following'"),
        ("json:JSONDecoder", "bare", {}, "is no player"),
        ("partner", "bare", {"rounds": 0}, "from 1 to 100"),
        ("partner", "bare", {"boards": "photobook:train"}, "photobook:dev and photobook:test"),
        ("partner", "bare", {"pictures": None}, "Give a folder"),
    ],
)
def test_mistakes_are_named_before_any_game(board, director, other, options, message):
    with pytest.raises(RegnbError, match=message):
        regnb.play_games(director, other, **{"pictures": board} | options)


def test_renamed_and_shuffled_pictures_give_the_same_game(board, renamed, tiny_judge):
    class Borrowing:
        """A director whose words depend on its own numbers, and so on any change of order."""

        def __init__(self, pictures):
            pass

        def reply(self, message, target=None):
            return f"picture {target} of mine"

        def outcome(self, meant, picked):
            pass

    folder, old = renamed(sorted(board.iterdir()))
    one, other = (regnb.play_games(Borrowing, tiny_judge, pictures=own, rounds=3) for own in (board, folder))
    played = ["expression", "target", "pick"]
    assert one[played].equals(other[played].replace(old)) and list(old.values()) != [old[name] for name in sorted(old)]


@pytest.mark.slow
def test_photobooks_boards(photobook):
    boards = load_boards("photobook:dev", None, chains=True)
    assert [len(board.pictures) for board in boards] == [4] * 15 and sum(not board.chains for board in boards) == 3
    assert len(load_boards("photobook:test", None, chains=False)) == 24


@pytest.mark.parametrize(
    ("first", "expression"),
    [
        *((greeting, "the dark one") for greeting in ("hi", "Hello there, how are you?", "ok, let’s go :)", "Thanks!")),
        *((words, words) for words in ("hello kitty", "the good one", "hi, the red one", "evening")),
    ],
)
def test_a_greeting_is_not_the_pictures_expression(first, expression, board):
    game = Game(*load_boards(None, board), rounds=1)
    for reply in (Reply(first), Reply("Which?"), Reply("the dark one"), Reply(pick="1")):
        game.act(reply)
    trials = trials_of(game, "game1", {"A": "person", "B": "partner"})
    marked = [text for text in as_corpus(trials)["text"] if text.startswith("[")]
    assert list(trials["expression"]) == [expression] and marked == [f"[{expression}]({trials['target'][0]})"]
