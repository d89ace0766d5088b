import pandas as pd
import pytest

import regnb
from regnb.games.boards import load_boards

# As R writes it, with the selections last.
PUBLISHED = """\
game_id,trial_num,rep_num,option_set,target,exclude,action_type,role,text,message_number,message_irrelevant,choice_id
g,10,2,red.png;blue.png,red.png,FALSE,message,describer,red,1,FALSE,NA
g,2,1,red.png;blue.png,red.png,FALSE,message,describer,hello,1,TRUE,NA
g,2,1,red.png;blue.png,red.png,FALSE,message,describer,a red thing,2,FALSE,NA
g,2,1,red.png;blue.png,red.png,FALSE,message,describer,like a brick,3,FALSE,NA
g,2,1,red.png;blue.png,red.png,FALSE,message,matcher,got it,4,FALSE,NA
g,3,1,red.png;blue.png,blue.png,TRUE,message,describer,sorry,1,FALSE,NA
g,2,1,red.png;blue.png,red.png,FALSE,selection,matcher,NA,NA,NA,red.png
g,10,2,red.png;blue.png,red.png,FALSE,selection,matcher,NA,NA,NA,timed_out
Total,8
"""


@pytest.fixture
def published(tmp_path):
    (tmp_path / "published.csv").write_text(PUBLISHED)
    return tmp_path / "published.csv"


def test_it_is_a_corpus_and_boards(published, board):
    corpus = regnb.load_corpus(published, board)
    assert corpus.targets[0].id == "g:2:1"
    assert [m.text for m in corpus.dialogues[0].messages] == ["hello", "a red thing like a brick", "got it", "red"]
    [dealt] = load_boards(published, board)
    assert [picture.id for picture in dealt.pictures] == ["red", "blue"]
    assert dealt.chains == {dealt.pictures[0]: ["a red thing like a brick", "red"]}


def test_it_is_experience_with_its_picks(published):
    from regnb.partner.memory.experience import Experience

    known = Experience.load(published).of(regnb.Picture("red"))
    assert known.openings == ["a red thing like a brick"] and sorted(known.balance.values()) == [-1, 1]


def test_ours_has_just_what_the_validator_asks_for(board, colours, tmp_path):
    class Unsure(colours):
        def reply(self, message, target=None):
            return regnb.Reply() if "red" in message else super().reply(message)

    regnb.play_games(colours, Unsure, pictures=board, rounds=1, output=tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/refbank.csv")
    filled = """condition_label dataset_id full_cite short_cite group_size structure language game_id room_num stage_num
        option_set target trial_num rep_num exclude action_type player_id role"""
    others = "exclusion_reason age gender time_stamp text message_number message_irrelevant choice_id"
    assert set(table) == {*filled.split(), *others.split()} and table[filled.split()].notna().all(axis=None)
    picks = table.query("role == 'matcher'").set_index("target")["choice_id"].to_dict()
    assert picks == {"red": "timed_out", "green": "green", "blue": "blue", "white": "white"}
