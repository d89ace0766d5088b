import json
import random
import shutil
import sys

import pandas as pd
import pytest
from PIL import Image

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


@pytest.mark.parametrize(("reply", "questions"), [(Reply(pick="red"), 0), (Reply(), 0), ("which?", QUESTIONS)])
def test_a_reply_that_names_no_picture_is_a_miss(board, colours, warnings, reply, questions):
    trials = regnb.play_games(colours, matcher(lambda *_: reply), pictures=board, rounds=1)
    assert by_round(trials)[["n", "accuracy", "questions", "failures"]].to_numpy().tolist() == [[4, 0, questions, 0]]
    assert warnings() == ["4 of 4 trials ended with no picture named, and are misses."]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: sys.exit(0), "SystemExit"),
        (lambda *_: {}["x" * 10**6], "KeyError"),
        (lambda *_: None, "gave a NoneType"),
        (lambda *_: "x" * 10_001, "at most 10000"),
    ],
)
def test_a_player_that_always_fails_stops_the_run_with_a_short_error(board, colours, reply, cause):
    with pytest.raises(RegnbError, match=f"Every trial on photos failed.*Matcher: .*{cause}") as caught:
        regnb.play_games(colours, matcher(reply), pictures=board, rounds=1)
    assert len(str(caught.value)) < 400


def test_a_failed_trial_is_in_no_figure_and_a_rerun_plays_it_again(board, colours, tmp_path, warnings):
    (tmp_path / "chat.csv").write_text(TABLE)
    faults = {"the green one": OSError("no space left"), "the white one": KeyboardInterrupt()}

    class Frail(colours):
        def reply(self, message, target=None):
            if fault := faults.get(words := super().reply(message, target)):
                raise fault
            return words

    def play():
        table = by_round(regnb.play_games(Frail, colours, tmp_path / "chat.csv", pictures=board, rounds=1))
        return table[["n", "accuracy", "words", "failures"]].to_numpy().tolist()

    with pytest.raises(KeyboardInterrupt):
        play()
    faults.clear()
    assert play() == [[5, 1, 3, 0]]
    faults["the green one"] = OSError("no space left")
    assert play() == [[4, 1, 3, 1]] and "1 of 5 trials failed" in warnings()[0]


def test_a_picture_that_is_replaced_midway_stops_the_run(board, colours):
    replacing = matcher(lambda *_: Image.new("RGB", (9, 9)).save(board / "red.png") or Reply(pick="1"))
    with pytest.raises(RegnbError, match="red.png was replaced during the games"):
        regnb.play_games(colours, replacing, pictures=board, rounds=1)


def test_two_copies_of_one_picture_share_no_board(board):
    Image.open(board / "red.png").save(board / "same.bmp")
    with pytest.raises(RegnbError, match="red.png and .*same.bmp are copies"):
        load_boards(None, board)


def test_recorded_keeps_the_rounds_that_a_picture_skipped(board, colours, tmp_path):
    rows = ["1,[a red thing](red)", "1,[a blue thing](blue)", "2,[red](red)", "3,[blue](blue)"]
    (tmp_path / "chat.csv").write_text("dialogue,speaker,round,text\n" + "\n".join(f"1,A,{row}" for row in rows))
    trials = regnb.play_games("recorded", colours, tmp_path / "chat.csv", pictures=board)
    assert trials[["round", "expression"]].to_numpy().tolist()[2:] == [[2, "red"], [3, "blue"]]


def test_the_output_has_plain_copies_and_never_moves_the_users_pictures(board, colours, tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "my camera"
    Image.open(board / "red.png").save(board / "red.png", exif=exif)
    for _ in range(2):
        regnb.play_games(colours, colours, pictures=board, rounds=1, output=tmp_path / "out")
    assert not Image.open(tmp_path / "out/pictures/red.png").getexif()
    mine = shutil.copytree(board, tmp_path / "mine/pictures")
    for pictures, output in [(board, mine.parent), (tmp_path / "out/pictures", tmp_path / "out")]:
        with pytest.raises(RegnbError, match="holds your own pictures"):
            regnb.play_games(colours, colours, pictures=pictures, output=output)
    assert len(list(mine.iterdir())) == 4


def test_whatever_a_player_says_is_read_back_from_every_table(board, colours, tmp_path):
    texts = ["#N/A", "=1+1", "cut \ud83d", "a\r\nb,c,d,e,f,g", "[a [b](red)", "NA", "-3", "'-3"]
    said = iter(texts)
    director = type("Odd", (colours,), {"reply": lambda *_, target: next(said)})
    trials = regnb.play_games(director, matcher(lambda *_: Reply(pick="1")), pictures=board, rounds=2, output=tmp_path)
    assert list(trials["expression"]) == [text.replace("\ud83d", "\ufffd") for text in texts]
    assert regnb.read_results(tmp_path / "games.jsonl").equals(trials)
    for name in ("games.csv", "refbank.csv"):
        assert [m.expression for m in regnb.load_corpus(tmp_path / name).targets] == list(trials["expression"])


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
        game.actions.append(seats[side].move())
    seats["A"].follow(), Seat(game, "A", second).follow()
    assert first.told == second.told and [trial.director for trial in game.trials] == [*"AAAABBBB"]


def test_the_command_leaves_a_corpus(board, tmp_path, capsys, tiny_judge):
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
        game.actions.append(game.move(reply))
    trials = trials_of(game, "game1", {"A": "person", "B": "partner"})
    marked = [text for text in as_corpus(trials)["text"] if text.startswith("[")]
    assert list(trials["expression"]) == [expression] and marked == [f"[{expression}]({trials['target'][0]})"]
