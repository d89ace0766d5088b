"""What the partner has learned before a game. No model is loaded."""

import logging

import pytest

import regnb
from regnb import Picture, RegnbError, Settings
from regnb.games.boards import load_boards
from regnb.games.players import entrant
from regnb.partner.memory.experience import Experience, Use


@pytest.fixture
def played(board, colours, tmp_path):
    regnb.play_games({"person": colours}, colours, pictures=board, rounds=1, output=tmp_path / "out")
    return tmp_path / "out"


def test_experience_without_files_goes_by_the_real_ids_and_not_by_seat_numbers(board, tmp_path, caplog, warnings):
    caplog.set_level(logging.INFO, "regnb")
    (tmp_path / "earlier.csv").write_text("dialogue,speaker,text\n1,A,[the brick](red) by [the cloud](2)")
    [dealt] = load_boards(None, board)
    partner = entrant("partner", "matcher", Settings(experience=tmp_path / "earlier.csv"))
    seated = partner.on(dealt).keywords["experience"]
    assert seated.of(Picture("1", board / "red.png")).openings == ["the brick"]
    assert not seated.of(Picture("2", board / "blue.png")).openings
    partner.partner.experience.report(dealt.pictures)
    assert "covers 1 of the 4 pictures" in caplog.text and not warnings()


def test_each_table_of_a_run_is_the_same_experience_of_the_originals(played, board):
    read = [Experience.load(played / name) for name in ("games.csv", "games.jsonl", "refbank.csv")]
    assert len({(own.identity, own.fingerprints) for own in read}) == 1
    assert read[0].of(Picture("renamed", board / "red.png")).openings == ["the red one"]


def test_more_games_leave_the_earlier_experience_alone(played, board, sample):
    earlier, red = Experience.load(played), Picture("red", board / "red.png")
    more = earlier.plus([Use(sample.dialogues[0], red, "the brick")])
    assert (earlier.of(red).openings, more.of(red).openings) == (["the red one"], ["the red one", "the brick"])


def test_a_game_that_is_in_the_experience_is_not_replayed(played):
    with pytest.raises(RegnbError, match="game1 is in the experience"):
        regnb.play_games("recorded", "partner", played / "games.csv", experience=played / "games.jsonl")


@pytest.mark.slow
def test_boards_that_the_weights_learned_from_are_refused(photobook):
    with pytest.raises(RegnbError, match="trained on dialogues of dev.*allow_seen"):
        regnb.play_games("partner", "bare", "photobook:dev", output=__file__)  # where no game could start
