import hashlib
import json
import os
import pickle
from collections import Counter
from statistics import fmean

import pytest

import regnb
from regnb.corpus import read_photobook_output, read_rounds
from regnb.corpus.download import PHOTOBOOK_SOURCES
from regnb.corpus.photobook import CHAINS, CHAINS_ARCHIVE, LINKED, LOGS, read_files
from regnb.corpus.photobook.chains import other_games, read_chains, without_doubtful
from regnb.corpus.photobook.spans import describes, description_span
from regnb.metrics import rouge_l


def test_the_targets_and_the_split(photobook):
    assert list(photobook.counts().values()) == pytest.approx([50, 3335, 1625, 1122, 1 / 6])
    assert Counter(mention.dialogue.set for mention in photobook.targets) == {"test": 468, "dev": 210, "train": 444}
    shown = [{p for mention in photobook.only(name).mentions for p in mention.context} for name in photobook.sets]
    assert sum(map(len, shown)) == len(set.union(*shown))


def test_each_player_has_six_pictures_of_their_own(photobook):
    messages = photobook.dialogues[0].messages
    first, reply = (next(message for message in messages if message.speaker == name) for name in "AB")
    assert (first.context, first.hearer_context) == (reply.hearer_context, reply.context)
    assert len(first.context) == 6 and set(first.context) != set(reply.context)


@pytest.mark.parametrize(
    ("message", "description"),
    [
        ("yes. Do you have a green kite over a pier again?", "a green kite over a pier"),
        ("I  also have the tall lighthouse, do you?", "the tall lighthouse"),
        ("I have that one. How about two sheep in fog", "two sheep in fog"),
        ("ok my last one is a pic of a violin on a chair", "a violin on a chair"),
        ("sheep in fog", "sheep in fog"),
        ("yes", "yes"),
    ],
)
def test_the_span_leaves_out_the_lead_in(message, description):
    assert message[slice(*description_span(message))] == description


def test_a_pickle_that_names_anything_else_is_not_run(tmp_path, monkeypatch):
    class Folder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    path = tmp_path / "photobook" / LINKED
    path.parent.mkdir(parents=True)
    path.write_bytes(pickle.dumps(Folder()))
    monkeypatch.setenv("REGNB_DATA", str(tmp_path))
    with pytest.raises(regnb.RegnbError, match="mkdir, which is no part of a game"):
        regnb.load_corpus("photobook")
    assert not (tmp_path / "made").exists()


def test_without_the_files_it_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.setenv("REGNB_DATA", str(tmp_path))
    with pytest.raises(regnb.RegnbError, match="regnb fetch photobook"):
        regnb.load_corpus("photobook")


def test_the_pinned_sources_are_those_of_the_corpus(photobook):
    sources = json.loads(PHOTOBOOK_SOURCES.read_bytes())
    for name, checksum in sources["files"].items():
        assert hashlib.sha256(read_files(name)[name]).hexdigest() == checksum
    logs = {f"{sources['logs_in']}/{name}": checksum for name, checksum in sources["logs"].items()}
    files = read_files(LOGS) | read_files(CHAINS, CHAINS_ARCHIVE)
    assert {name: hashlib.sha256(files[name]).hexdigest() for name in logs | sources["chains"]} == logs | sources[
        "chains"
    ]
    assert {picture.id for mention in photobook.mentions for picture in mention.context} <= set(sources["pictures"])


def test_the_released_output_on_our_test_pictures(photobook):
    items, said = read_photobook_output()
    later = [mention for mention in items.targets if mention.message.round == "later"]
    assert len(items.targets) == 1904 and [len(words) for words in said.values()] == [1904] * 3
    assert fmean(rouge_l(said["ReRef"][m.id], m.expression) for m in later) == pytest.approx(0.386, abs=0.005)


@pytest.mark.parametrize(
    ("message", "kept"),
    [("yes, I have that one", False), ("Nope, I don't", False), ("yes, the kite", True), ("gla*ses?", True)],
)
def test_a_link_must_describe_something(message, kept):
    assert describes(message) == kept


@pytest.mark.slow
def test_the_automatic_links(photobook):
    chains = read_chains("dev")
    assert 6200 < len(chains.targets) < 6383 and len({mention.target for mention in chains.targets}) == 48
    # The same picture, from a link that a program made and one that the authors did, has the same telling words.
    words = {m.target: set(m.expression.lower().split()) - {"a", "the"} for m in photobook.only("dev").targets}

    def agreement(corpus):
        return fmean(bool(words[m.target] & set(m.expression.split())) for m in corpus.targets if m.target in words)

    assert 0.6 < agreement(chains) < agreement(without_doubtful(chains))


@pytest.mark.slow
def test_other_games_hold_none_of_the_marked_ones(photobook):
    dev = photobook.only("dev")
    others, linked = other_games(dev), {game.id for game in read_chains("dev").dialogues}
    marked = {game.id for game in dev.dialogues}
    assert marked & linked and {game.id for game in others.dialogues} == linked - marked
    assert {mention.dialogue for mention in others.targets} <= set(others.dialogues)


def test_a_round_has_the_right_answers_and_the_players_own(photobook):
    games = read_rounds("dev")
    assert list(games) == [game.id for game in photobook.only("dev").dialogues]
    rounds = [round_ for own in games.values() for round_ in own]
    assert sum(len(r.messages) for r in rounds) == sum(len(game.messages) for game in photobook.only("dev").dialogues)
    asked = [(r, player, picture) for r in rounds for player in "AB" for picture in r.highlighted[player]]
    assert len(asked) == 9 * 5 * 2 * 3
    assert 0.9 < fmean(r.verdicts[player, picture] == (picture in r.common) for r, player, picture in asked) < 1
    with pytest.raises(regnb.RegnbError, match="no part 'val'"):
        read_rounds("val")
